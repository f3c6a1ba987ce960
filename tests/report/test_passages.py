"""--by passage. Each rule that folds has a look-alike that must stay a row of its own."""

import csv
import io

import pytest

from longinus.report.passages import passages
from tests.command import hunt, longinus
from tests.report.hunts import SITE, MadeUp
from tests.web_server import Answer, html, links

POST = "We bought a «zebra» at the spring fair in town."
HEADING = "A «zebra» for sale"


def rows(made, **more):
    found = passages(made.database, made.keywords, **more)
    return [(each.text, each.url.removeprefix(SITE), each.pages, each.site_wide) for each in found]


def plain(text):
    return text.replace("«", "").replace("»", "")


def blog(pages=8):
    made = MadeUp()
    made.page("start")
    for number in range(pages):
        made.page(f"filler{number}")
    return made


def test_a_footer_is_one_row_and_what_follows_it_is_not_lost():
    made, menu = MadeUp(), ["«Zebra» home", "«Zebra» shop", "© «Zebra» Ltd"]
    made.page("deep/page", *menu, POST, hops=2)
    for number in range(8):
        made.page(f"p{number}", *menu, hops=number != 5)
    assert rows(made) == [*((plain(each), "p5", 9, True) for each in menu), (plain(POST), "deep/page", 1, False)]
    first = next(passages(made.database, made.keywords, most_urls=2))
    assert (first.others, first.as_dict()["spread"]) == ([SITE + "deep/page", SITE + "p0"], "site-wide")


def test_the_same_words_are_a_row_for_each_site_and_keyword():
    made = MadeUp("zebra", "fair")
    made.hit(made.page("a", POST), plain(POST).replace("fair", "«fair»"), keyword=1)
    made.page("http://www.other.localhost/", POST)
    made.page("https://other.localhost/b", POST)
    assert [row[1:3] for row in rows(made)] == [("a", 1), ("https://other.localhost/b", 2), ("a", 1)]


@pytest.mark.parametrize(
    ("post", "other"),
    [
        ("2024/05/a-long-name-of-a-post/", ""),
        ("2024/05/a-long-name-of-a-post/", "tag/x/"),
        ("2024/05/a-long-name-of-a-post/", "2024/05/"),
        ("2024/05/a-long-name-of-a-post/", "blog/page/2/"),
        ("index.php?p=12345", "?cat=3"),
        ("post/", "post/comment-page-1/"),
        ("?p=5", "?p=5&cpage=1"),
        ("category/x/", "category/x/page/2/"),
    ],
)
def test_the_address_tells_the_post_from_its_lists(post, other):
    made = blog()
    made.page(other, POST, title="Same title", hops=0)
    made.page(post, POST, title="Same title", hops=3, links=["a", "b"])
    assert rows(made) == [(plain(POST), post, 2, False)]


def test_links_tell_the_post_from_its_lists_in_any_language():
    made = blog()
    made.page("a", POST, links=["kirjoitus", "b"])
    made.page("b", POST, links=["kirjoitus", "filler0", "filler1", "filler2"])
    made.page("kirjoitus", POST, links=["a", "b", "start"], hops=5)
    assert rows(made) == [(plain(POST), "kirjoitus", 3, False)]


def test_a_title_is_its_heading_and_the_name_of_its_site():
    made = MadeUp()
    for name in "abcd":
        made.page(name, f"{name} | «Zebra» Ltd", title=f"{name} | Zebra Ltd")
    made.page("sale", f"{HEADING} | «Zebra» Ltd", HEADING, title="A zebra for sale | Zebra Ltd")
    made.page("a/b", HEADING, f"So it goes… Continue reading {HEADING}", links=["sale"])
    assert rows(made) == [("Zebra Ltd", "a", 5, True), ("A zebra for sale", "sale", 2, False)]


def test_a_title_that_says_more_than_the_logo_is_a_row():
    made = MadeUp()
    for name in "abc":
        made.page(name, "«Zebra»")
    made.page("history", "«Zebra» - a history", "«Zebra»", title="Zebra - a history")
    assert [row[0] for row in rows(made)] == ["Zebra", "Zebra - a history"]


@pytest.mark.parametrize(
    "excerpt",
    [
        f"It was May. {POST} Then we left.",
        "We bought a «zebra» at the spring […]",
        "We bought a «zebra» at the spring fair… Read more",
    ],
)
def test_an_excerpt_counts_for_its_post(excerpt):
    made = blog()
    made.page("post", POST)
    made.page("tag/x", excerpt, links=["post"])
    assert rows(made) == [(plain(POST), "post", 2, False)]


@pytest.mark.parametrize(
    ("url", "text", "linked"),
    [
        ("tag/x", f"It was May. {POST}", False),
        ("another-post", f"It was May. {POST}", True),
        ("tag/x", "We bought a «zebra» at the spring fair in Leeds.", True),
        ("tag/x", f"Nobody believes that {POST}", True),
        ("tag/x", f"{POST} Call «Zebra» Ltd.", True),
        ("another-post", f"See also {HEADING}", True),
    ],
)
def test_what_only_resembles_an_excerpt_is_a_row(url, text, linked):
    made = blog()
    made.page("post", HEADING, POST, title=plain(HEADING))
    made.page(url, text, links=["post"] * linked)
    assert (plain(text), url, 1, False) in rows(made) and len(rows(made)) == 3


@pytest.mark.parametrize("titles", [["Zebra Ltd"], ["Zebra Ltd", "a | Zebra Ltd", "b | Zebra Ltd"]])
def test_a_sentence_that_ends_with_the_name_of_the_site_is_a_row(titles):
    made = MadeUp()
    for number, title in enumerate([*titles, "Other"]):
        made.page(f"p{number}", "«Zebra» Ltd", *[title.replace("Zebra", "«Zebra»")] * ("|" in title), title=title)
    made.page("contact", "«Zebra» Ltd", "Write to «Zebra» Ltd", links=["p0"])
    assert [row[0] for row in rows(made)] == ["Zebra Ltd", "Write to Zebra Ltd"]


def test_each_passage_of_a_document_has_its_own_page():
    made = MadeUp()
    made.hit(made.page("a.pdf", format="pdf"), POST, where="page 3", ocr=True)
    (row,) = passages(made.database, made.keywords)
    assert row.as_dict().items() >= {"where": "page 3", "ocr": True, "after": [], "spread": None}.items()


def test_from_the_command_line_and_from_a_save(serve, state):
    def page(title, body):
        return Answer(html(f"{body}<footer>Kept by Zebra Ltd</footer>", f"{title} – Zebra Notes"))

    story = "<p>One zebra met another zebra.</p>"
    site = serve({"/": page("Home", story + links("post", "a")), "/post": page("Post", story), "/a": page("A", "")})
    result = hunt("zebra", site.url, "--by", "passage", "--state", state)
    found = [(row["passage"], row["pages"], row["url"], row["spread"]) for row in result.lines("passage")]
    assert found == [
        ("Zebra Notes", 3, site.url, "site-wide"),
        ("Kept by Zebra Ltd", 3, site.url, "site-wide"),
        ("One zebra met another zebra.", 2, site / "post", None),
    ]
    assert (result.status, result.lines("hit")) == (0, []) and result.err.startswith("3 passages (3 hits) in 3 pages")
    table = list(csv.DictReader(io.StringIO(longinus("grep", "met", state, "--by", "passage").out)))
    assert [(row["url"], row["other_urls"]) for row in table] == [(site / "post", site.url)]


def test_hits_past_the_limit_have_no_rows():
    made = MadeUp()
    made.hit(made.page("late"), "«zebra»", delivered=False)
    made.page("early", "a «zebra»")
    assert ([row[1] for row in rows(made, hits=1)], len(rows(made))) == (["early"], 2)
