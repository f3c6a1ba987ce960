import pytest

from longinus.extract.selection import by_place
from longinus.model import PASSING, Piece, Section
from longinus.query.sections import SectionedText, joined
from longinus.settings import PLACES
from tests.query.asking import matcher

URL = "http://site.test/"


def match_in(html, keyword="Acme", look_in=PLACES, **options):
    text, sections = joined(by_place(URL, [Piece("shown", URL, html)], [], look_in, None, None))
    (match,), _ = matcher(keyword, **options).search(text, sections=sections)
    return match


@pytest.mark.parametrize(
    ("html", "found_in", "times"),
    [
        ("<title>Acme</title><p title='a > b'>Acme, 1 < 2 Acme", "text", 3),
        ("<input value=Acme>", "text", 1),
        ("<p>Acme<input value=Acme type=hidden>", "text html", 2),
        ('<IMG ALT = "by Acme"><meta content=Acme>', "attrs", 2),
        ('<script type="application/ld+json">{"name": "Acme"}</script>', "attrs", 1),
        ('<a href="../acme">x</a><a href="/acme">x</a><img srcset="a.png 1x, acme.png 2x">', "links", 2),
        ("<style>p { background: url('acme.png') }</style><p style='mask: url(acme.svg)'>", "links", 2),
        ('<meta content="https://acme.test/">', "attrs links", 2),
        ('<p data-longinus-before="Acme ">news', "text", 1),
        ("<!-- Acme -->", "html", 1),
        ("<p>Acme<!-- <b>Acme</b> -->", "text html", 2),
        ('<p class="acme" data-tip="<b>Acme</b>">Acme', "text html", 3),
        ("<p>Acme<script>document.write('<b>Acme</b>')</script><style>.acme {}</style>", "text html", 3),
        ('<a href=/acme>x</a><a href="javascript:acme()">x</a>', "html links", 2),
        ("<p>Acme<noscript><p>Acme</p></noscript><acme-card></acme-card>", "text html", 4),
    ],
)
def test_html_is_named_only_for_a_match_that_no_other_place_has(html, found_in, times):
    match = match_in(html)
    assert (match.found_in, match.times) == (tuple(found_in.split()), times)


def test_markup_is_found_as_markup():
    assert match_in("<b>Acme</b> <b>Acme</b>", "<b>Acme").times == 2
    assert match_in('<p>Acme<img alt="Acme">', look_in=("text", "html")).found_in == ("text", "html")
    assert match_in("<p>Acme", look_in=("html",)).found_in == ("html",)


def test_the_same_words_in_two_places_are_one_passage_and_each_place_shows_early():
    match = match_in('<h1>Acme</h1><p>Acme a<p>Acme b<p>Acme c<img alt="Acme" src="acme.png">')
    assert match.snippets[:2] == ("Acme", f"{URL}acme.png")
    assert [each.found_in for each in match.sections[:3]] == [("text", "attrs"), ("links",), ("text",)]


def test_what_came_and_went_stays_last_and_keeps_its_place():
    whole = SectionedText(f"one\ntwo\n{PASSING}gone", [Section(4, after=("More",))])
    source = joined({"text": whole.text, "attrs": "", "links": f"link\n{PASSING}old"}, whole)
    assert source.text == f"one\ntwo\nlink\n{PASSING}gone\nold"
    sections = [source.section_at(source.text.index(word)) for word in ("one", "two", "link", "gone", "old")]
    assert [(*each.found_in, *each.after) for each in sections] == [
        ("text",),
        ("text", "More"),
        ("links",),
        ("text", "More"),
        ("links",),
    ]
