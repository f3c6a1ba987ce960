"""What style sheets do to the words of a page, whether a browser applies them or we do."""

import pytest

from longinus.extract import cascade, styled
from longinus.extract.combine import combine
from longinus.extract.html import read_html
from longinus.extract.selection import by_place
from longinus.model import PASSING, Piece
from longinus.query.keywords import Keyword
from longinus.query.matcher import Matcher
from longinus.query.sections import joined
from longinus.settings import Settings

TWO = "<p class=box><span class=a>Acme</span><span class=a>Corp</span></p>"
NOTE = '<p>Made by Acme<span class="note"> (a firm)</span> Corp.</p>'
# Each is a sheet, a page, and how often it has the whole words "Acme Corp" and "AcmeCorp".
CASES = {
    "block": (".a{display:block}", TWO, 1, 0),
    "flex": (".box{display:flex}", TWO, 1, 0),
    "grid-by-tag": ("p{display:grid}", TWO, 1, 0),
    "escaped": (r"@layer u{@media (width>=48rem){.md\:block{display:block}}}", TWO.replace("=a", "=md:block"), 1, 0),
    "nested": ('.box{content:"}"; & span{display:block}}', TWO, 1, 0),
    "important": (".a{display:block!important} .box .a{display:inline}", TWO, 1, 0),
    "own-element": ("x-line{display:block}", TWO.replace("span", "x-line"), 1, 0),
    "wrapped": (".a{display:block}", "<p><b><span class=a>Acme</span></b><!-- --><b>Corp</b></p>", 1, 0),
    "empty-block": (".a{display:block}", "<p>Acme<span class=a></span>Corp</p>", 1, 0),
    "fades-in": (".a{display:block;opacity:0}", TWO, 1, 0),
    "items-fade-in": ("", TWO.replace("class=box", "style='display:flex;opacity:0'"), 1, 0),
    "margin": (".a{margin:0 4px}", TWO, 1, 1),
    "separator": ('.a+.a::before{content:" "}', TWO, 1, 1),
    "inline-div": (".a{display:inline}", "<div><div class=a>Acme</div><div class=a>Corp</div></div>", 1, 1),
    "no-rule": (".b{display:block} .other .a{display:block}", TWO, 0, 1),
    "later": (".a{display:block} .a{display:inline}", TWO, 0, 1),
    "more-specific": (".box .a{display:inline} .a{display:block}", TWO, 0, 1),
    "own-style": (".a{display:block}", TWO.replace("=a", "=a style=display:inline"), 0, 1),
    "print": ("@media print{.a{display:block}} /* .a{display:block} */", TWO, 0, 1),
    "margin-above": (".a{margin:4px 0}", TWO, 0, 1),
    "hidden-class": (".note{display:none}", NOTE, 1, 0),
    "for-screen-readers": (".note{position:absolute;clip:rect(0,0,0,0)}", NOTE, 1, 0),
    "hidden-attribute": ("", "<p>Acme <span hidden>and <b>its</b></span> Corp</p>", 1, 0),
    "hidden-block": (".tip{visibility:hidden}", "<div>Acme <div class=tip><p>A firm</p></div> Corp</div>", 1, 0),
    "hidden-in-a-word": ("", '<p>Ac<i style="font-size:0">x</i>me Corp</p>', 1, 0),
    "hidden-in-hidden": ("", "<div hidden>Acme <i hidden>x</i> Corp</div>", 1, 0),
    "beside-a-note": ("", "<p>Acme Corp <i hidden>x</i> and Acme Corp</p>", 2, 0),
    "note-is-shown": (".note{display:none} p .note{display:inline}", NOTE, 0, 0),
}


def needed(page, sheet):
    return styled.needed_by(page, styled.rules_in(sheet), cascade.has_glued_words(page.lower()))


def counts(text):
    matches, _ = Matcher([Keyword("Acme Corp"), Keyword("AcmeCorp")], Settings(word=True)).search(text)
    return [sum(match.times for match in matches if match.keyword == index) for index in (0, 1)]


@pytest.mark.parametrize("name", CASES)
def test_a_page_with_no_script(name):
    sheet, page, *expected = CASES[name]
    rules = needed(page, sheet)
    assert counts(read_html(styled.with_styles(page, rules) or page, "").content.text) == expected


def test_a_rule_for_another_screen_only_adds_a_reading():
    rules = styled.rules_in("@media (max-width: 600px) { .a { display: block } }")
    assert read_html(styled.with_styles(TWO, rules), "").content.text == f"AcmeCorp\n{PASSING}Acme Corp"


def test_an_ordinary_page_is_read_once():
    page = '<ul class="menu"><li><a href="a">One</a></li></ul>\n<p>See (<a href="b">two</a>), <b>three</b>.</p>'
    assert needed(page, ".menu{display:none} a{display:block}") == []
    assert PASSING not in read_html(f"<div hidden>Closed</div>{page}<p><i hidden>Note:</i> four", "").content.text


def test_a_second_reading_stays_behind_all_else():
    page = "<p title='Acme Corp'>Acme Corp <i hidden>x</i> again</p>"
    content = read_html(page, "").content
    assert counts(combine([read_html("other", "").content], [content], [content]).text) == [1, 0]
    assert counts(joined(by_place("", [Piece("shown", "", page)], [], ["text", "attrs"], None, None)).text) == [2, 0]


@pytest.mark.parametrize("junk", ["{", "a{", "}", "/*", '"', "a,", "(", "[", "@media ", "&{display:none;"])
def test_a_sheet_of_junk_ends(junk):
    assert needed("<p>a</p>", junk * 20_000 + "x{display:block}") == []
