import pytest

from longinus.export.css import css_parts, sheet_text
from longinus.export.markup import HEAD, page_parts
from longinus.export.references import filled

BASE = "http://site.test/a/"


def shown(parts):
    return "".join(filled(parts, lambda each: f"{each.role}:{each.url.removeprefix('http://site.test')}"))


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("a{b:URL( x.png )}", 'a{b:url("file:/a/x.png")}'),
        ("@import 'x.css' print;a{content:'y'}", "@import url(\"style:/a/x.css\") print;a{content:'y'}"),
        ("@import url(/x.css);a{b:url('y')}", '@import url("style:/x.css");a{b:url("file:/a/y")}'),
        (r"a{b:url(x\29 \(.png)}", 'a{b:url("file:/a/x)(.png")}'),
        ('a{b:image-set("x" type("a/b"),"y" 2x)}', 'a{b:image-set(url("file:/a/x") type("a/b"),url("file:/a/y") 2x)}'),
        ("/* url(x) */a{content:'url(x)';b:url(#f);c:url(data:,x)}@namespace url(http://x.test/);", None),
        ("a{}\r\n\f@media x{a{b:url(x", None),
        ("a{}\r\n\f@media x{a{b:url(x)", 'a{}\r\n\f@media x{a{b:url("file:/a/x")'),
        (r"a{content:'\3c /style>';b:\75rl(x)}", r"""a{content:'\3c /style>';b:url("file:/a/x")}"""),
        pytest.param("(" * 5000 + "url(x)", "(" * 5000 + 'url("file:/a/x")', id="deep"),
        pytest.param("a{b:%s}" % ("9" * 5000), None, id="long number"),
    ],
)
def test_css(css, expected):
    assert shown(css_parts(css, BASE)) == (expected or css)


def test_a_sheet_becomes_utf8():
    assert sheet_text('@charset "koi8-r";/*да*/'.encode("koi8-r"), "text/css") == '@charset "utf-8";/*да*/'


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('<a href="x?a&amp;b#c" onclick="f()">1 &lt; 2</a>', '<a href="link:/a/x?a&amp;b#c">1 &lt; 2</a>'),
        ('<base href="/b/"><a href="x"></a>', '<a href="link:/b/x"></a>'),
        ('<a href=" java\tscript:f()">x</a><script>f()</script><noscript>y</noscript>', "<a>x</a>"),
        ('<a href="#top"></a><a href="mailto:a@b.test"></a>', None),
        ('<a href="#/cart"></a>', '<a href="link:/a/#/cart"></a>'),
        ('<img srcset="x,y.png 1x,z.png, data:,q 3x">', '<img srcset="file:/a/x,y.png 1x, file:/a/z.png, data:,q 3x">'),
        ('<p style="b:url(x)"></p>', '<p style="b:url(&quot;file:/a/x&quot;)"></p>'),
        ('<p></p><link rel="stylesheet" href="x" integrity="y">', '<p></p><link rel="stylesheet" href="style:/a/x">'),
        (
            '<link rel="preload" href="x"><meta charset="koi8-r"><a href="?q=да"></a>',
            '<a href="link:/a/?q=%C4%C1"></a>',
        ),
        ("<svg><style>&lt;img src=x></style></svg>", r"<svg><style>\3c img src=x></style></svg>"),
        ('<object width="9" data="x.svg">y</object>', '<img width="9" src="file:/a/x.svg">'),
        ('<embed type="application/pdf" src="x.pdf">', '<embed src="frame:/a/x.pdf">'),
        ("<pre>\n\nx</pre>", None),
        (
            '<p><template shadowrootmode="open"><a href="x" onfocus="f()"></a><script></script></template></p>',
            '<p><template shadowrootmode="open"><a href="link:/a/x"></a></template></p>',
        ),
        ('<meta http-equiv="Refresh" content="0; url=x">', '<p><a href="link:/a/x">Go on to the next page</a></p>'),
    ],
)
def test_markup(source, expected):
    assert shown(page_parts(source, BASE)) == f"<!doctype html><html><head>{HEAD}</head><body>{expected or source}"


def test_a_document_in_an_attribute_is_treated_as_a_page():
    result = shown(page_parts("<iframe srcdoc='<a href=x?a&amp;amp;b></a><script>f()</script>'></iframe>", BASE))
    assert "link:/a/x?a&amp;amp;b" in result
    assert "f()" not in result


def test_deep_nesting():
    assert shown(page_parts("<span>" * 3000 + "x", BASE)).count("<span>") == 3000
