import re
from pathlib import PureWindowsPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longinus import urls
from longinus.export.names import file_names, folded


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("", "index.html"),
        ("a", "a.html"),
        ("a/", "a/index.html"),
        ("a/b.htm", "a/b.html"),
        ("a.html/b", "a.html_/b.html"),
        ("report.pdf", "report.pdf.html"),
        ("caf%C3%A9", "café.html"),
        ("हिन्दी", "हिन्दी.html"),
        ("list?page=2", "list_page=2~.html"),
        ("#/cart", "index_cart~.html"),
        ("nul.txt", "_nul.txt~.html"),
        ("COM1/a", "_COM1/a.html"),
        ("..%2F..%2Fetc", "_.._etc~.html"),
        (".git./a:b", "git/a_b~.html"),
    ],
)
def test_the_plainest_name(path, name):
    first = file_names(urls.resolve(f"https://example.com/{path}"), "html")[0]
    assert re.sub(r"~[\da-f]{12}", "~", first) == f"example.com/{name}"


def test_a_name_is_the_same_in_every_run():
    assert file_names("http://[::1]:8000/a?b", "txt") == ("___1__8000/a_b~2acc6371385a.txt",)


def test_names_that_a_file_system_confuses_fold_alike():
    assert folded("A/É.html") == folded("a/e\u0301.html") != folded("a/e.html")


_AWKWARD = ["/", "..", "%2e", "%2F", "%5C", "%00", "con", "aux.", " ", ".", "?", "#/", ":", "*", "x" * 300, "日" * 90]


@settings(deadline=None, database=None, derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(_AWKWARD) | st.text(max_size=5), max_size=12).map("".join))
def test_any_url_gets_a_name_that_every_system_takes(path):
    for name in file_names(urls.resolve(f"https://example.com/{path}"), "html"):
        assert name.startswith("example.com/") and len(name.encode()) <= 180
        for part in name.split("/"):
            assert part and not part.startswith(".") and not part.endswith((".", " "))
            assert not re.search(r'[<>:"\\|?*\x00-\x1f]', part)
            assert PureWindowsPath(part).name.partition(".")[0].lower() not in ("con", "aux")
