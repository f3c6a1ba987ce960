"""What a report says."""

from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from longinus.model import Reason, Row
from longinus.report.coverage import WHY
from longinus.report.markup import jump
from longinus.report.verdict import LEFT_OUT
from longinus.store.results import FLAGS
from tests.report.hunts import SITE, MadeUp, hit

FOOTER = "© «Zebra» Ltd"
LISTED = "section.group > .hits h3"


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
    assert texts(page, "#verdict h2, .badge, #verdict dd") == ["3 hits on 2 pages", "Complete", "3", "0"]
    assert texts(page, "#keywords li") == ["zebra 2 pages · 6 matches", "okapi 1 page · 1 match", "yak no hit"]
    assert texts(page, "#keyword-0 h3, #keyword-0 mark") == ["b", "zebra", SITE, "zebra"]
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
    assert "still running or was stopped, with 1 page to go" in texts(page, "#verdict p")[0]
    assert texts(page, "#gaps summary") == [
        "Not read: the server answered with an error 1 page",
        "Read in part: a scan, with no text to search 1 page",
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
    assert {*WHY, *LEFT_OUT} == set(Reason) and set(LEFT_OUT) == set(FLAGS)


def test_hits_past_the_limit_are_left_out():
    made = MadeUp()
    made.hit(made.page("late"), "«zebra»", delivered=False)
    made.page("early", "a «zebra»")
    assert texts(read(made.report()), f"#verdict h2, .badge, {LISTED}") == ["1 hit on 1 page", "Not complete", "early"]


def test_a_temporary_table_of_hits_is_the_one_reported():
    made = MadeUp()
    made.page("old", "«zebra»")
    made.database.execute("CREATE TEMP TABLE hits AS SELECT * FROM main.hits WHERE 0")
    made.page("new", "«zebra»")
    assert texts(read(made.report()), LISTED) == ["new"]


def test_a_footer_is_shown_once_and_hides_nothing():
    made = MadeUp()
    for number in range(6):
        made.page(f"plain{number}", FOOTER, count=2)
    made.page("story", "the «zebra» ran", FOOTER, count=3)
    made.page("more", FOOTER, count=3)
    page = read(made.report())
    assert texts(page, ".passage") == ["the zebra ran", "© Zebra Ltd"]
    assert texts(page, LISTED) == ["story", "more"]
    assert texts(page, ".repeat summary") == ["On 8 pages"]
    assert len(page.css(".repeat li")) == 8


def test_a_page_whose_snippets_were_used_up_by_a_menu_is_still_listed():
    made, menu = MadeUp(), ["«Zebra» home", "«Zebra» shop", "«Zebra» news"]
    for number in range(5):
        made.page(f"p{number}", *menu, count=3 + (number == 2))
    assert texts(read(made.report()), LISTED) == ["p2"]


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
    page = read(made.report(hit("new «zebra»"), Row("gone", {"url": SITE + "x", "keyword": "zebra"}), watch="w"))
    assert texts(page, "#verdict h2, .passage, #gone h3") == ["1 new hit, 1 gone", "new zebra", SITE + "x"]
    assert texts(read(made.report(watch="w")), "#verdict h2, .passage") == ["Nothing new"]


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
    assert [each.attributes["href"] for each in page.css(".count a")] == [f"../shots%20%231/{hit().id}.png"]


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
