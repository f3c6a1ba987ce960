"""Words that a style sheet hides or parts, and frames that wait for consent."""

import pytest

from tests.browser.cases import Case, js, run

NOTE = "<p>by @WORD@<span> (a firm)</span> Corp</p>"
TWO = "<p><span>@WORD@</span><span>Corp</span></p>"
FILES = {"a": "@WORD@"}


def styled(sheet, body, **more):
    return Case(js("", f"<style>{sheet}</style>{body}"), keyword="@WORD@ Corp", **more)


def waiting(attributes, **more):
    return Case(f"<p>Allow cookies to see this.</p><iframe {attributes}></iframe>", FILES, **more)


CASES = {
    "hidden-note": styled("span {display: none}", NOTE),
    "note-for-screen-readers": styled("span {position: absolute; clip: rect(0, 0, 0, 0)}", NOTE),
    "hidden-block": styled("div div {visibility: hidden}", "<div>@WORD@ <div><p>A firm</p></div> Corp</div>"),
    "shown-note": styled("span {color: red}", NOTE, at=None),
    "counted-once": styled("span {display: none}", "<p>@WORD@ Corp <span>x</span> again</p>"),
    "margin": styled("span {margin-right: 4px}", TWO),
    "no-margin": styled("span {margin-top: 4px}", TWO, at=None),
    "consent": waiting('data-src="@OTHER@a" width="800"'),
    "consent-by-any-name": waiting('src="about:blank" data-poster="@OTHER@b" data-blocked="@OTHER@a" hidden'),
    "consent-relative": waiting('data-cookieblock-src="a" loading="lazy" style="display: none"'),
    "consent-late": Case(
        js("setTimeout(() => $('p').innerHTML = '<b><iframe data-src=a></iframe>', 100)", "<p>"), FILES
    ),
    "tracker": waiting('data-src="a" width="0" height="0"', at=None),
    "shows-another": Case('<iframe src="b" data-src="a"></iframe>', FILES | {"b": "Our hours"}, at=None),
}


@pytest.fixture(scope="module")
def outcome():
    return run(CASES)


@pytest.mark.parametrize("name", CASES)
def test_it_is_read_as_it_is_seen(outcome, name):
    outcome.check(name)
