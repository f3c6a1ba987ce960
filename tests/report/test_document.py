"""What a report says."""

from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from longinus.model import Reason, Row
from longinus.report.coverage import WHY
from longinus.report.links import jump
from longinus.report.verdict import LEFT_OUT
from longinus.store.results import FLAGS
from tests.report.hunts import SITE, MadeUp, hit

FOOTER = "© «Zebra» Ltd"
LISTED = "#pages h3"


def read(path):
    return LexborHTMLParser(path.read_text("utf-8"))


def texts(page, selector):
    return [" ".join(node.text().split()) for node in page.css(selector)]


def test_the_verdict_comes_first():
    made = MadeUp("zebra", "okapi", "yak")
    made.hit(made.page("", "one «zebra»"), "an «okapi»", keyword=1)
    made.page("b", "two «zebra»s", count=5)
    made.page("c")
    page = read(made.report(exclude="private", word=True, auth="me:hunter2", header="Key: hunter2"))
    assert page.css_first("main > *").id == "verdict"
    assert texts(page, "h1") == ["Search for “zebra”, “okapi” and “yak”"]
    assert texts(page, "#verdict h2, .badge, #verdict dd") == ["3 passages 3 hits on 2 pages", "Complete", "3", "0"]
    assert texts(page, "#keywords li") == ["zebra 2 passages on 2 pages", "okapi 1 passage on 1 page", "yak no hit"]
    assert texts(page, "#pages-of-0 h3, #pages-of-0 mark") == ["b", "zebra", SITE, "zebra"]
    assert texts(page, "footer code") == ["--strategy site", "--word", "--exclude private"]
    assert "hunter2" not in page.html


def test_not_found_is_told_from_could_not_look():
    made = MadeUp()
    made.page("")
    assert texts(read(made.report()), "#verdict h2") == ["No hits"]
    made.page("a", state="unread", reason="http-error", detail="503 after 3 tries", parent_id=1)
    made.page("b", state="partial", reason="no-text")
    made.page("c", state="missing", http_status=404)
    made.page("d", state="queued")
    made.page("e", state="excluded", reason="depth")
    page = read(made.report())
    assert texts(page, "#verdict h2, .badge") == ["No hits in what was read", "Not complete"]
    for running, words in ((None, "has not finished"), (True, "is still running"), (False, "was stopped")):
        assert f"The hunt {words}, with 1 page to go" in texts(read(made.report(running=running)), "#verdict p")[0]
    assert texts(page, "#gaps summary") == [
        "Not read: the server answered with an error 1 page",
        "Read in part: shows no text to search, as a scan or a blank app does 1 page",
        "Broken link: the page does not exist 1 page",
    ]
    assert texts(page, "#gaps li")[0] == f"{SITE}a 503 after 3 tries · linked from {SITE}"
    assert texts(page, "#left-out summary") == ["1 link that is too deep (--depth)"]


def test_a_missing_seed_is_not_a_clean_result():
    made = MadeUp()
    made.page("", state="missing", http_status=404)
    page = read(made.report())
    assert texts(page, "#verdict h2, #gaps li") == ["No page was read", f"{SITE} HTTP 404"]


def test_every_reason_is_put_in_words():
    assert {*WHY, *LEFT_OUT} == set(Reason) and set(LEFT_OUT) >= set(FLAGS)


def test_hits_past_the_limit_are_left_out():
    made = MadeUp()
    made.hit(made.page("late"), "«zebra»", delivered=False)
    made.page("early", "a «zebra»")
    assert texts(read(made.report()), f"#verdict h2, .badge, {LISTED}") == [
        "1 passage 1 hit on 1 page",
        "Not complete",
        "early",
    ]


def test_a_temporary_table_of_hits_is_the_one_reported():
    made = MadeUp()
    made.page("old", "«zebra»")
    made.database.execute("CREATE TEMP TABLE hits AS SELECT * FROM main.hits WHERE 0")
    made.page("new", "«zebra»")
    assert texts(read(made.report()), LISTED) == ["new"]


def test_it_opens_on_passages_and_hides_nothing():
    made, menu = MadeUp(), ["«Zebra» home", "«Zebra» shop", FOOTER]
    for number in range(6):
        made.page(f"plain{number}", *menu)
    made.page("story", *menu, "the «zebra» ran to the «zebra»s")
    page = read(made.report())
    assert page.css_first(".view").id == "passages"
    assert texts(page, "#passages .passage") == [
        "Zebra home",
        "Zebra shop",
        "© Zebra Ltd",
        "the zebra ran to the zebras",
    ]
    assert texts(page, "#passages .place:last-child :is(mark, h3)") == ["zebra", "zebra", "story"]
    assert texts(page, "#passages summary") == ["site-wide Also on 6 other pages"] * 3
    assert len(texts(page, LISTED)) == 7


def test_the_way_to_a_passage_is_shown_and_a_pdf_opens_at_its_page():
    made = MadeUp()
    made.hit(made.page("a.pdf"), "a «zebra»", where="page 12", ocr=True)
    made.hit(made.page("b"), "the «zebra»", after=("Specs", "Page 3"))
    page = read(made.report())
    ways = ["page 12, read from a picture", "after pressing “Specs” › “Page 3”"]
    assert texts(page, "#passages li .count") == ways
    assert texts(page, "#pages li .count") == [f"1 match · {way}" for way in ways]
    assert {each.attributes["href"] for each in page.css("li[data-result]:first-child a")} == {SITE + "a.pdf#page=12"}


def test_routes_and_depths():
    made, parent = MadeUp(), None
    for hops in range(30):
        parent = made.page(f"p{hops}", *[f"«zebra» {hops}"] * (hops in (0, 2, 29)), hops=hops, parent_id=parent)
    made.page("lost", state="unread", reason="network", hops=1)
    page = read(made.report())
    assert texts(page, ".route") == [
        "A starting page",
        "p0 › p1 › this page",
        "p0 › … › p25 › p26 › p27 › p28 › this page",
    ]
    assert page.css_first("#depths svg").attributes["aria-label"].startswith("depth 0–2: 4 pages; depth 3–5: 3 pages")
    assert texts(page, "#depths rect")[:3] == ["2 with a hit", "1 without", "1 not read"]


def test_a_watch_shows_only_what_changed():
    made = MadeUp()
    made.page("", "old «zebra»", "new «zebra»")
    made.page("same", "same «zebra»")
    changes = {"new": 1, "gone": 1, "still_there": 2, "not_checked": 0, "first_seen": 0}
    gone = Row("gone", {"url": SITE + "x", "keyword": "zebra"})
    page = read(made.report(hit("new «zebra»"), gone, watch="w", changes=changes))
    assert texts(page, "#verdict h2, .passage, #gone h3") == ["1 new, 1 gone, 2 still there", "new zebra", SITE + "x"]
    page = read(made.report(watch="w", changes=changes | {"new": 0, "gone": 0}))
    assert texts(page, "#verdict h2, .passage") == ["0 new, 0 gone, 2 still there"]


def test_rows_are_a_table():
    made = MadeUp()
    made.page("", "«zebra»")
    row = Row("page", {"url": SITE + "a", "<n>": None, "title": "<b>"})
    page = read(made.report(row, columns=["url", "title", "<n>"], pages_without=True))
    assert texts(page, "h1, #verdict h2, .passage") == ["Pages without “zebra”", "1 page without a hit"]
    assert texts(page, "th, td") == ["url", "title", "<n>", SITE + "a", "<b>", ""]
    assert page.css_first("td a").attributes["href"] == SITE + "a"


def test_a_screenshot_is_linked_from_where_the_report_is():
    made = MadeUp()
    made.page("", "«zebra»")
    made.page("without", "a «zebra»")
    for folder in ("out", "shots #1"):
        Path(folder).mkdir()
    Path("shots #1", f"{hit().id}.png").touch()
    page = read(made.report(output="out/report.html", screenshots="shots #1"))
    assert [each.attributes["href"] for each in page.css(".count a")] == [f"../shots%20%231/{hit().id}.png"] * 2


@pytest.mark.parametrize(
    ("url", "passage", "expected"),
    [
        ("u", ("", "zebra", ""), "u#:~:text=zebra"),
        ("u#/route", ("", "a-b,c&d", ""), "u#/route:~:text=a%2Db%2Cc%26d"),
        ("u", ("a b c d auto", "vacuum", "s e f…"), "u#:~:text=b%20c%20d-,autovacuums,-e&text=autovacuums"),
        ("u", ("an ", "", "empty match"), "u"),
    ],
)
def test_jump(url, passage, expected):
    assert jump(url, passage) == expected
