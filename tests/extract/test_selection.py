import pickle

import pytest

from longinus.extract.html import read_html
from longinus.extract.selection import by_place
from longinus.model import PASSING, Content, Link, Piece
from longinus.query.sections import joined
from longinus.settings import Settings

URL = "http://site.test/docs/"
PAGE = """<title>Title</title><meta name=description content="Described"><nav><a href=/home title=Tip>Home</a></nav>
<main><h1>Head</h1><p>One <b>bold</b>word<img alt="Logo &amp; name"></p><div><div>Inner</div></div></main>
<footer><p>Foot</p><input placeholder=Search aria-label=Box value=Typed></footer><script>code()</script><!-- note -->"""


def searched_text(*arguments):
    texts = by_place(URL, *arguments)
    return None if texts is None else joined(texts).text


def seen(html, look_in="text", within=None, without=None, more=(), others=()):
    return searched_text([Piece("shown", URL, html), *more], others, look_in.split(","), within, without)


def test_when_the_whole_text_is_searched():
    assert Settings().changed({"look_in": "text", "unless": "x"}).searches_whole_text
    for options in ({"look_in": "text,attrs"}, {"within": "p"}, {"without": "p"}):
        assert not Settings().changed(options).searches_whole_text


def test_all_of_the_text_is_what_the_extractor_gives():
    text = read_html(PAGE, URL).content.text
    assert seen(PAGE) == seen(PAGE, within="html") == seen(PAGE, within="*") == seen(PAGE, without="aside") == text


@pytest.mark.parametrize(
    ("within", "without", "expected"),
    [
        ("main", None, "Head\nOne boldword\nInner"),
        ("div", None, "Inner"),
        ("h1, main > h1, footer", None, "Head\nFoot\nTyped"),
        ("title", None, "Title"),
        (None, "nav, footer, footer p", "Title\nHead\nOne boldword\nInner"),
        ("p", "footer", "One boldword"),
        ("main", "p, div", "Head"),
        ("h1 + p", "h1", "One boldword"),
        ("footer p", "footer", ""),
        ("main", "main", ""),
        (None, "html", ""),
        (None, "body", "Title"),
        ("script", None, ""),
        ("aside", None, None),
    ],
)
def test_selectors(within, without, expected):
    assert seen(PAGE, within=within, without=without) == expected


def test_selecting_glues_no_words_and_keeps_lines():
    assert seen("<b>a</b><b>b</b>c<b>d</b>", within="b") == "a\nb\nd"
    assert seen("a<p>b</p>c", without="p") == "a\nc"
    assert seen("<pre>x<code>a\nb</code></pre>", within="code") == "a\nb"
    assert seen("<table><tr><td>a<td class=x>b<td class=x>c</table>", within=".x") == "b\nc"


def test_attributes():
    assert seen(PAGE, "attrs") == "Described\nTip\nLogo & name\nBox\nSearch"
    assert seen(PAGE, "text,attrs", "main", "div, h1") == "One boldword\nLogo & name"
    assert seen("<p title=outer><b title=inner alt>x</b>", "attrs", "b") == "inner"


def test_links():
    html = """<base href="/b/"><a href="café menu?utm_source=x#top">x</a><a href="mailto:a%40b@acme.test">x</a>
    <a href="tel:+1-555">x</a><a href="tel:+1-555">x</a><a href="javascript:go()">x</a><a href="//bücher.test">x</a>
    <a href="http://[broken">x</a><embed src=a.pdf><p onclick="location='next'">x</p>"""
    assert seen(html, "links").split("\n") == [
        URL,
        "http://site.test/b/",
        "http://site.test/b/caf%C3%A9%20menu?utm_source=x#top",
        "http://site.test/b/café menu?utm_source=x#top",
        "mailto:a%40b@acme.test",
        "mailto:a@b@acme.test",
        "tel:+1-555",
        "http://xn--bcher-kva.test/",
        "http://bücher.test/",
        "http://[broken",
        "http://site.test/b/a.pdf",
        "http://site.test/b/next",
    ]
    assert seen(html, "links", "embed") == "http://site.test/b/a.pdf"
    assert seen(PAGE, "links", without="nav") == URL


def test_every_address_that_a_page_names_is_among_its_links():
    html = """<link rel=canonical href=/a><meta property=og:image content=//cdn.test/b><meta name=x content=words>
    <style>p { background: URL( "c" ) }</style><script src=d></script><img src="data:image/png;base64,AAAA" data-src=e
    srcset="f,w_1.png 1x,g 2x, h"><form action=i><button formaction=j></form><video poster=k style="mask: url(l)">"""
    named = {line.rpartition("/")[2] for line in seen(html, "links").split("\n")}
    assert named == {"", "f,w_1.png", *"abcdeghijkl"}


def test_json_ld_gives_its_values_even_if_it_is_broken():
    script = r"""<script type="application/LD+json">{"name" : "M\u00fcller &amp; \"Co\"", "a": ["b", 12],}</script>"""
    assert seen(f"{script}<script>['no']</script>", "attrs") == 'Müller & "Co"\nb\n12'


def test_html():
    assert seen(PAGE, "html") == PAGE
    assert seen(PAGE, "html", "div") == "<div><div>Inner</div></div>"
    assert "Foot" not in seen(PAGE, "html", without="footer") and "<!-- note -->" in seen(
        PAGE, "html", without="footer"
    )
    assert PASSING not in seen(f"a{PASSING}b", "html")


def test_shadow_roots():
    html = "<x-card><template shadowrootmode=open><h2 title=t>In</h2><p><slot></slot></p></template>Slotted</x-card>Out"
    assert seen(html, within="x-card") == "In\nSlotted"
    assert seen(html, "text,attrs", "h2") == "In\nt"
    assert seen(html, without="h2") == "Slotted\nOut"


def test_what_came_and_went():
    more = [
        Piece("scrolled", URL, "<html><body><main><p>Now</p><p>Earlier</p></main><nav>Menu</nav></body></html>"),
        Piece("passing", URL, "<html><body><main>Loading</main></body></html>"),
    ]
    assert seen("<main>Now</main>", within="main", more=more) == f"Now\nEarlier\n{PASSING}Loading"
    assert seen("<p>x", within="nav", more=more) == "Menu"


def test_a_frame_goes_with_the_element_that_holds_it():
    html = "<main>Page<iframe src=a></iframe></main><footer><iframe src=b></iframe></footer>"
    more = [Piece("shown", URL + "a", "<p>A"), Piece("shown", URL + "b", "<h1>Head</h1><p>B")]
    assert seen(html, within="main", more=more) == "Page\nA"
    assert seen(html, without="footer", more=more) == "Page\nA"
    assert seen(html, within="h1", more=more) == "Head"
    assert seen(html, within="main", more=[Piece("shown", URL + "moved", "<p>A"), more[1]]) == "Page\nA"


def test_what_is_not_html_is_searched_whole():
    others = [Content(text="data\u00ad\nbase", links=(Link("http://site.test/a%20b"),))]
    assert searched_text([], others, ["text"], "main", "p") == "data\u00ad\nbase"
    assert searched_text([], others, ["links"], None, None) == f"{URL}\nhttp://site.test/a%20b\nhttp://site.test/a b"
    assert searched_text([], others, ["attrs"], None, None) == ""
    assert seen("<p>x", within="main", others=others) == "data\u00ad\nbase"


def test_it_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(by_place)) is by_place
