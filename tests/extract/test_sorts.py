"""Which sources are of one kind."""

import pytest

from longinus.extract.sorts import kind_of

TEMPLATE = """<!doctype html><title>A page</title>{}<script src="/js/site.js"></script>
<header><button>Menu</button><button class="icon">Find</button><div class="shade"></div></header>
<main><h1 id="top">A page</h1><div><p>Some <span>words</span>, <a href="/">a link</a>.</p></div>{}</main>"""


def kind(head="", body="", url="http://a.test/page"):
    return kind_of(TEMPLATE.format(head, body), url)[0]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ('<script nonce="a1">start()</script>', '<script nonce="b2">start()</script>'),
        ('<script>page = {"id": 1, "tags": ["a"]}</script>', '<script>page = {"id": 22, "old": true}</script>'),
        ("<script>push([1, 'a'])</script>", "<script>push([1, 'b'])</script><script>push([2, `c d e f`])</script>"),
        ('<script type="application/json">{"a": 1}</script>', '<script type="application/json">[]</script>'),
        ('<script src="/js/about-3fa9c1d2.js"></script>', '<script src="/js/jobs-77b0e4aa.js"></script>'),
        ('<script src="/js/a.md.D0GZaQZD.lean.js"></script>', '<script src="/js/b.md.BhX5j_kk.lean.js"></script>'),
        ('<script src="/js/page-7.js?v=1"></script>', '<script src="js/page-18.js?v=2"></script>'),
    ],
)
def test_a_pages_own_data_chunk_and_nonce_make_no_other_kind(one, other):
    assert kind(one) == kind(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("", '<script src="/js/widget.js"></script>'),
        ("", "<script>showReviews(7)</script>"),
        ("<script>n = 1</script>", "<script>n = 1</script><script>go(7)</script>"),
        ("<script>track('a')</script>", "<script>track('a'); loadMore()</script>"),
        ('<script src="/js/carousel.js"></script>', '<script src="/js/comments.js"></script>'),
        ("<script src=/1a2b3c.js></script>", "<script src=/1a2b3c.js></script><script src=/9f8e7d.js></script>"),
        ("", '<script type="application/json" id="reviews">[]</script>'),
    ],
)
def test_other_scripts_make_another_kind(one, other):
    assert kind(one).scripts != kind(other).scripts


@pytest.mark.parametrize(
    "body",
    [
        '<iframe src="/more"></iframe>',
        "<button>Show more</button>",
        '<button class="icon">More</button>',
        '<a href="#">More</a>',
        '<p onclick="more()">More</p>',
        "<select><option>One</select>",
        "<details><summary>More</summary></details>",
        "<site-note></site-note>",
        "<div></div>",
        '<div id="reviews">Loading…</div>',
        '<div id="reviews"><p>Loading…</p></div>',
        '<span id="price"></span>',
        '<p>Write to <span class="address">us</span>.</p>',
        '<p data-more="/7.json">The start of a long story, of which a script brings the rest.</p>',
        '<a href="/" hx-get="/more">More</a>',
        '<ul><li data-key="7">One</ul>',
        '<a class="reveal" href="/more">More</a>',
        '<h2 id="offer"></h2>',
        '<pre id="output"></pre>',
        '<p>It costs <b class="price">little</b>.</p>',
        "<template><p>Later</template>",
        "<p hidden>Later</p>",
    ],
)
def test_a_sign_is_a_new_sort(body):
    assert kind(body=body).sorts - kind().sorts


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("", "<h2 id=usage>Use</h2><p>It is <em class=term>plain</em> <abbr title=Hypertext>HTML</abbr>.</p>"),
        ("<div class=highlight-c><pre><span class=k>if</div>", "<div class=highlight-sh><pre><span class=nb>cd</div>"),
        ('<span id="first"></span>', '<span id="second"></span>'),
        ('<section id="a"><h2>A</h2></section>', '<section id="b"><h2>B</h2></section>'),
        ('<article class="post-7 tag-bees"><p>Text</article>', '<article class="post-81 tag-wax"><p>Text</article>'),
        ('<article class="page-one-topic"><p>Text</article>', '<article class="page-other-topic"><p>Text</article>'),
        ('<div data-id="7" data-slug="one"></div>', '<div data-id="8" data-slug="other"></div>'),
        ("<svg><path/></svg>", "<svg><circle/></svg>"),
    ],
)
def test_what_a_page_says_is_no_sort(one, other):
    assert kind(body=one, url="http://a.test/one-topic/") == kind(body=other, url="http://a.test/other-topic.html")


def test_it_gives_what_no_reader_sees():
    page = '<script>show("one")</script><p data-tip="two" title="no">nor this</p><template>three</template>'
    unseen = kind_of(page, "http://a.test/")[1]
    assert all(word in unseen for word in ("one", "two", "three")) and "no" not in unseen
