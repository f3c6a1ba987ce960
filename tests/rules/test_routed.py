import pytest

from longinus.extract.runnables import runnables_in
from longinus.model import Content, Link, Match
from longinus.rules.routed import lacking, repeats_earlier_page, shows_more


@pytest.mark.parametrize(
    ("source", "shown", "expected"),
    [
        ({"Install it", "Also a footer"}, "Install it", {"Also a footer"}),
        ({"Order 12"}, "Order 13", {"Order 12"}),
        ({"Install it Copy"}, "Copy\nInstall it", set()),
        ({"Next pageInstall"}, "Next page\nInstall", set()),
    ],
)
def test_lacking(source, shown, expected):
    assert lacking(source, Content(text=shown)) == expected


@pytest.mark.parametrize(
    ("loaded", "routed", "expected"),
    [
        (Content(text="Hello\nA banner"), Content(text="Hello"), True),
        (Content(text="Hello\n\fA toast"), Content(text="Hello"), True),
        (Content(links=(Link("http://a/b"),)), Content(), True),
        (Content(text="Made in 12 ms"), Content(text="Made in 9 ms"), False),
        (Content(links=(Link("http://a/b?t=1"),)), Content(links=(Link("http://a/b?t=2"),)), False),
        (Content(text="Hello"), Content(text="Hello\nBack"), False),
        (Content(text="Hello\n\fStarting"), Content(text="Hello"), False),
    ],
)
def test_shows_more(loaded, routed, expected):
    assert shows_more(loaded, routed, common={"Starting"}) == expected


@pytest.mark.parametrize(
    ("line", "common", "expected"),
    [
        ("A zebra ran", set(), True),
        ("You last read: A zebra ran", set(), True),
        ("A zebra", set(), True),
        ("A zebra ran", {"A zebra ran"}, False),
        ("No zebra here", set(), False),
    ],
)
def test_repeats_earlier_page(line, common, expected):
    match = Match(0, 1, ("zebra",), ((0, 5),))
    assert repeats_earlier_page([match], {line, "Menu"}, [{"A zebra ran", "Menu"}], common) == expected


@pytest.mark.parametrize(
    ("one", "other", "are_alike"),
    [
        ('<script>data.push([1,"a \\" b"])</script>', '<script>data.push([22,"c"])</script>', True),
        ("<script src=../app.js></script>", "<script src=/app.js></script>", True),
        ("<script>chart('a')</script>", "<script>banner('a')</script>", False),
        ("<main><script>chart()</script></main>", "<footer><script>chart()</script></footer>", False),
        ("<iframe src=/a></iframe>", "<iframe src=/b></iframe>", False),
    ],
)
def test_scripts_are_alike_by_their_place_and_their_code(one, other, are_alike):
    assert (runnables_in(one, "http://a/b/")[0] == runnables_in(other, "http://a/b/")[0]) == are_alike
