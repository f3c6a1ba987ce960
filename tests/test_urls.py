import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longinus import urls
from longinus.seeds.typed import typed_seed
from longinus.task import Origin

BASE = "http://example.com/a/b.html?q=1"


@pytest.mark.parametrize(
    ("href", "page"),
    [
        ("c", "http://example.com/a/c"),
        (" \n../c\t", "http://example.com/c"),
        ("\\\\other.example\\x", "http://other.example/x"),
        ("HTTP://EXAMPLE.com:80/%7e", "http://example.com/%7e"),
        ("//bücher.example/é b", "http://xn--bcher-kva.example/%C3%A9%20b"),
        ("#top", BASE),
        ("#/route?x=1", BASE + "#/route?x=1"),
        ("#!route", BASE + "#!route"),
        ("?utm_source=x&id=2&gclid=1&fbclid=2&PHPSESSID=3&b=", "http://example.com/a/b.html?id=2&b="),
        ("?utm_medium=x", "http://example.com/a/b.html"),
        ("?my_utm_x=1&gclids=2", "http://example.com/a/b.html?my_utm_x=1&gclids=2"),
        ("c;jsessionid=AB12?x=1", "http://example.com/a/c?x=1"),
        ("http://user:secret@example.com/", "http://example.com/"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("/@name", "http://example.com/@name"),
    ],
)
def test_a_link_has_one_name(href, page):
    assert urls.canonical(urls.resolve(href, BASE)) == page


@pytest.mark.parametrize(
    "href", ["mailto:a@b.example", "javascript:x()", "http://[oops", "file:///etc/hosts", "ftp://a/"]
)
def test_what_is_no_link(href):
    assert urls.resolve(href, BASE) is None


def test_a_query_is_written_in_the_encoding_of_its_page():
    assert urls.resolve("é?q=é", BASE, "cp1252") == "http://example.com/a/%C3%A9?q=%E9"


def test_a_site_is_a_host_name():
    sites = {urls.split(url).site for url in ("http://www.example.com/", "https://example.com:8443/x")}
    assert sites == {"example.com"}


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*"/?#&=;@:.%\\ !é\0", "utm_a", "jsessionid=1", "http:", "..", "x"]) | st.text(max_size=3))
)
def test_a_name_is_its_own_name(pieces):
    if url := urls.resolve("".join(pieces), BASE):
        name = urls.canonical(url)
        assert urls.canonical(name) == name
        assert urls.split(name).origin == urls.split(url).origin
        assert name.isascii()


@pytest.mark.parametrize(
    ("typed", "url", "origin"),
    [
        ("example.com", "https://example.com/", Origin.BARE),
        (" localhost:8000/x ", "https://localhost:8000/x", Origin.BARE),
        ("HTTP://Example.com", "http://example.com/", Origin.TYPED),
    ],
)
def test_seeds_as_typed(typed, url, origin):
    assert typed_seed(typed)[:2] == (url, origin)


@pytest.mark.parametrize("typed", ["", "two words", "ftp://example.com", "mailto:a@example.com", "http://", 5])
def test_what_is_no_seed(typed):
    with pytest.raises(ValueError, match="not a web address"):
        typed_seed(typed)


@pytest.mark.parametrize(
    "base",
    [
        "http://a.test",
        "HTTP://u:p@A.test:80/b/c.html?d=/e#/f/g",
        "https://a.test/b/..",
        "https://a.test\\b\\c",
        "file:///b/",
    ],
)
def test_a_plain_path_is_resolved_as_any_other(base):
    for href in ("x", "/", "/x/", "x/y.z", "-/_", "x./y..", "x/../y", "./x", "/.", "//x", "x//y", "c:", "x\n", "x:1/y"):
        assert urls.resolve(href, base) == urls.resolve(f" {href}", base), href
