"""What --watch, --baseline and `recheck` call gone, new and still there."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import longinus as api
from longinus.store.comparison import paired
from tests.command import hunt, longinus, path_of
from tests.report.hunts import split
from tests.web_server import Answer, javascript, links, moved


@pytest.mark.parametrize(
    ("before", "now", "unknown", "still_there"),
    [
        (["A zebra."], ["A «zebra»."], [], 1),
        (["On Monday. A zebra ran."], ["On Tuesday. A «zebra» ran."], [], 1),
        (["A zebra ran."], ["A «zebra» sat."], [0], 0),
        (["A ZEBRA  ran."], ["A «Zebra» ran."], [], 1),
        (["A zebra. Two zebras."], ["Two «zebra»s."], [], 1),
        (["A zebra."], ["A «zebra». Two «zebra»s."], [0], 1),
        (["A zebra.", "Two zebras."], ["A «zebra». Two «zebra»s."], [], 2),
        (["zebra"], ["Pay to «zebra»"], [0], 0),
        (["Pay to zebra"], ["«zebra»"], [0], 0),
        (["三时。斑马来了。"], ["四时。«斑马»来了。"], [], 1),
        (["a (b) c. x"], ["a «(b)» c. y"], [], 1),
        (["How a page began"], ["«»How it begins now"], [], 1),
        (["A zebra."], [], [], 0),
        ([], ["A «zebra»."], [0], 0),
    ],
)
def test_a_passage_is_known_by_the_sentences_of_its_matches(before, now, unknown, still_there):
    pairing = paired(before, list(zip(*split(now), strict=True)))
    assert (sorted(pairing.unknown), len(pairing.heirs)) == (unknown, still_there)


def counts(result):
    return {change: count for change, count in result.summary["changes"].items() if count}


def statuses(result):
    return sorted((path_of(row["url"]), row["passage"], row["status"]) for row in result.lines("passage"))


@pytest.fixture(params=["watch", "baseline", "recheck"])
def first(request):
    """`first(url, *flags)` hunts, and gives the function that compares the site with that hunt."""

    def start(url, *flags, only_then=()):
        kept = "--watch" if request.param == "watch" else "--state"
        hunt("zebra", url, *flags, *only_then, kept, "s", "-o", "b.jsonl")
        if request.param == "recheck":
            return lambda *more: longinus("recheck", "s", "--format", "jsonl", *more)
        compared = ("--watch", "s") if request.param == "watch" else ("--baseline", "b.jsonl")
        return lambda *more: hunt("zebra", url, *flags, *compared, *more)

    return start


def test_a_sentence_on_an_unlinked_page_is_still_there(serve, first):
    site = serve({"/": links("a", "b"), "/a": "A zebra.", "/b": "A zebra."})
    again = first(site.url)
    site.pages |= {"/": links("a"), "/a": "Mended."}
    result = again()
    assert counts(result) == {"gone": 1, "still_there": 1}
    assert result.err.startswith("0 new, 1 gone, 1 still there. ")


def test_a_page_that_redirects_or_was_deleted_with_its_link_has_lost_its_passage(serve, first):
    site = serve({"/": links("a", "b", "c"), "/a": "A zebra", "/b": "B zebra", "/c": "C zebra"})
    again = first(site.url, "--retries", 0)
    site.pages = {"/": links("a"), "/a": moved("/d"), "/d": "Mended", "/c": moved("/e"), "/e": Answer(status=403)}
    result = again()
    assert counts(result) == {"gone": 2, "not_checked": 1} and "1 not checked" in result.err


def refresh(target, words="Moved"):
    return Answer(f'<meta http-equiv="refresh" content="0; url={target}">{words}')


def test_a_refresh_leads_on_as_a_redirect_does(serve, first):
    site = serve({"/": links(*"abcde")} | {f"/{name}": f"{name} zebra" for name in "abcd"})
    site.pages["/e"] = refresh("/mended", "The zebra has moved")
    again = first(site.url)
    site.pages |= {"/a": refresh("/kept"), "/b": refresh("/mended"), "/c": refresh("/shut"), "/d": refresh("/d")}
    site.pages |= {"/kept": "a zebra", "/mended": "Mended", "/shut": Answer(status=403)}
    assert counts(again()) == {"new": 1, "gone": 2, "still_there": 2, "not_checked": 1}


@pytest.mark.parametrize("first", ["watch", "baseline"], indirect=True)
@pytest.mark.parametrize(("seed", "fate"), [("/", "not_checked"), ("/a", "gone")])
def test_a_site_that_lacks_even_its_front_page_is_down(serve, first, seed, fate):
    site = serve({"/": links("a"), "/a": "A zebra"})
    again = first(site / seed)
    site.pages = {}
    assert counts(again()) == {fate: 1}


@pytest.mark.parametrize("for_a_visitor", ["Little", Answer(status=404)])
def test_stale_cookies_lose_nothing(serve, first, for_a_visitor):
    def answer(request):
        is_member = "good" in request.headers.get("Cookie", "")
        if request.path == "/":
            return f"<button>Log {'out' if is_member else 'in'}</button>" + links("a")
        if request.path != "/a":
            return Answer(status=404)
        return "A zebra" if is_member else for_a_visitor

    site = serve(answer)
    again = first(site.url, only_then=("-H", "Cookie: id=good"))
    assert counts(again("-H", "Cookie: id=stale")) == {"not_checked": 1}
    assert counts(again("-H", "Cookie: id=good")) == {"still_there": 1}


def test_a_script_loses_its_passage_when_it_is_mended_or_no_longer_loaded(serve, first):
    site = serve({f"/{name}.js": javascript(f"var {name} = 'zebra'") for name in "abc"})
    site.pages["/"] = "Text " + "".join(f'<script src="{name}.js"></script>' for name in "abc")
    again = first(site.url, "--look-in", "data")
    site.pages |= {"/a.js": javascript("var a"), "/": site.pages["/"].replace('src="b.js"', "")}
    assert counts(again()) == {"gone": 2, "still_there": 1}


@pytest.mark.parametrize("first", ["watch", "baseline"], indirect=True)
class TestNews:
    def test_the_same_words_on_another_page_are_new(self, serve, first):
        site = serve({"/": links("history", "invoices"), "/history": "<p>zebra</p>", "/invoices": "None"})
        again = first(site.url)
        site.pages |= {"/invoices": "<p>zebra</p>" + links("young"), "/young": "zebra"}
        result = again()
        assert (result.hits, counts(result)) == (["/invoices", "/young"], {"new": 2, "still_there": 1})

    def test_what_a_stopped_hunt_had_not_reached_is_told_but_not_called_new(self, serve, first):
        site = serve({"/": "<p>zebra</p>" + links("a"), "/a": "zebra" + links("b"), "/b": "zebra"})
        result = first(site.url, only_then=("--max-pages", 1))()
        assert (result.hits, counts(result)) == (["/a", "/b"], {"still_there": 1, "first_seen": 2})


class TestWatch:
    def test_what_was_not_checked_is_carried_on_and_a_loss_is_told_once(self, serve, state):
        site = serve({"/": links("a"), "/a": "<p>One zebra</p><p>Two zebras</p>"})
        assert "changes" not in hunt("zebra", site.url, "--watch", state).summary
        site.pages = {"/": "No links", "/a": Answer(status=403)}
        assert counts(hunt("zebra", site.url, "--watch", state)) == {"not_checked": 2}
        site.pages["/a"] = "<p>Two zebras</p>"
        [gone] = hunt("zebra", site.url, "--watch", state).lines("gone")
        assert (gone["snippets"], gone["left"]) == (["One zebra"], 1)
        assert longinus("resume", state, "--format", "jsonl").lines("gone") == []
        assert longinus("report", state).err.startswith("0 new, 1 gone, 1 still there. ")
        assert counts(hunt("zebra", site.url, "--watch", state)) == {"still_there": 1}

    @pytest.mark.addresses
    def test_one_of_format_3_keeps_what_it_could_not_check_and_drops_what_was_reworded(self, serve):
        many = "".join(f"<p>Zebra number {number}.</p>" for number in range(5))
        pages = {"/many": many, "/edited": "A young zebra.", "/broken": "Tomorrow. A Zebra’s foal."}
        site = serve({"/": "No links"} | pages, "127.0.0.86", 18431)
        shutil.copy(Path(__file__).parents[1] / "store/released/format-3-watch.longinus", "w")
        assert counts(longinus("recheck", "w", "--format", "jsonl")) == {"still_there": 7}
        assert counts(hunt("zebra", site.url, "--watch", "w")) == {"still_there": 7}

    @pytest.mark.addresses
    def test_one_of_format_1_knows_what_it_has_told(self, serve):
        site = serve({"/": "A young zebra.", "/kept": "A zebra stays.", "/mended": "Mended."}, "127.0.0.87", 18431)
        shutil.copy(Path(__file__).parents[1] / "store/released/format-1-watch.longinus", "w")
        assert counts(longinus("recheck", "w", "--format", "jsonl")) == {"gone": 1, "still_there": 1}
        result = hunt("zebra", site.url, "--watch", "w")
        assert (result.hits, counts(result)) == (["/"], {"new": 1, "gone": 1, "still_there": 1})

    def test_a_site_with_a_passage_that_was_not_checked_is_no_no(self, serve):
        site, other = serve({"/": links("a"), "/a": "A hidden zebra"}), serve({"/": "None"})
        for flags in ((), ("--exclude", "/a")):
            hunt("zebra", site.url, other.url, "--watch", "w", *flags)
        rows = longinus("report", "w", "--by", "site", "--format", "jsonl").lines("seed")
        assert [(row["answer"], row["reason"], row["not_checked"]) for row in rows] == [
            ("unknown", "not-checked", [f"{site / 'a'}: A hidden zebra"]),
            ("no", None, []),
        ]
        assert "A hidden zebra" in longinus("report", "w", "--by", "site", "--format", "sarif").out

    def test_an_excluded_page_is_not_asked_for(self, serve):
        site = serve({"/": links("a"), "/a": "zebra"})
        hunt("zebra", site.url, "--watch", "w")
        site.pages["/"] = "No links"
        assert counts(hunt("zebra", site.url, "--watch", "w", "--exclude", "/a")) == {"not_checked": 1}
        assert len(site.asked("/a")) == 1


class TestBaseline:
    MANY = "".join(f"<p>Zebra number {number}</p>" for number in range(5))

    def site(self, serve, folder):
        return serve({folder: links("a", "/top"), f"{folder}a": self.MANY, "/top": "A zebra on top"})

    def test_only_a_new_passage_fails_a_build(self, serve):
        site = self.site(serve, "/")
        hunt("zebra", site.url, "-o", "b.jsonl")
        gate = ("zebra", site.url, "--baseline", "b.jsonl", "--expect-none")
        assert (hunt(*gate).status, hunt(*gate).hits) == (0, [])
        site.pages["/a"] += "<p>A young zebra</p>"
        result = hunt(*gate)
        assert (result.status, [hit["passages"] for hit in result.lines("hit")]) == (1, [["A young zebra"]])
        assert [row["passage"] for row in hunt(*gate, "--by", "passage").lines("passage")] == ["A young zebra"]
        for name in ("a.sarif", "a.html", "a.csv"):
            longinus("hunt", *gate, "--by", "passage", "-o", name)
            assert "A young " in Path(name).read_text("utf-8") and "number 1" not in Path(name).read_text("utf-8")
        hits = api.hunt("zebra", site.url, baseline="b.jsonl")
        assert [hit.passages for hit in hits] == [["A young zebra"]] and hits.summary.changes["still_there"] == 6

    @pytest.mark.parametrize(("was", "now"), [("/", "/"), ("/docs/", "/docs/"), ("/pr-1/", "/pr-2/"), ("/v1/", "/")])
    def test_a_site_may_move_to_another_port_and_folder(self, serve, was, now):
        old, new = self.site(serve, was), self.site(serve, now)
        hunt("zebra", old / was, "-o", "b.jsonl")
        old.requests.clear()
        result = hunt("zebra", (new / now).removeprefix("http://"), "--baseline", "b.jsonl", "--expect-none")
        assert (result.status, counts(result), old.requests) == (0, {"still_there": 6}, [])

    def test_a_folder_may_move_or_be_served(self, serve):
        Path("here/site/a").mkdir(parents=True)
        Path("here/site/index.html").write_text(f"<p>A zebra</p>{links('a/')}")
        Path("here/site/a/index.html").write_text(self.MANY)
        hunt("zebra", "./here/site", "-o", "b.jsonl")
        served = serve({"/": f"<p>A zebra</p>{links('a/')}", "/a/": self.MANY})
        served.pages |= {f"{path}index.html": moved(path) for path in served.pages}
        shutil.copytree("here/site", "ci/public")
        for seed in ("./ci/public", served.url):
            assert counts(hunt("zebra", seed, "--baseline", "b.jsonl")) == {"still_there": 6}
        assert hunt("zebra", "./here/site/a", "--baseline", "b.jsonl").hits == []
        Path("ci/public/a/index.html").rename("ci/public/b.html")
        assert counts(hunt("zebra", "./ci/public", "--baseline", "b.jsonl")) == {"new": 5, "gone": 5, "still_there": 1}

    @pytest.mark.parametrize("flags", [("text",), ("csv",), ("html",), ("jsonl",), ("csv", "--by", "passage")])
    def test_what_was_not_checked_is_in_every_file(self, serve, flags):
        site = serve({"/": links("a"), "/a": "A hidden zebra"})
        hunt("zebra", site.url, "-o", "b.jsonl")
        site.pages["/a"] = Answer(status=403)
        assert "A hidden zebra" in longinus("hunt", "zebra", site.url, "--baseline", "b.jsonl", "--format", *flags).out

    def test_a_resumed_hunt_needs_the_file_no_more(self, serve):
        site = self.site(serve, "/")
        hunt("zebra", site.url, "-o", "b.jsonl")
        hunt("zebra", site.url, "--baseline", "b.jsonl", "--state", "s", "--max-pages", 1)
        Path("b.jsonl").unlink()
        result = longinus("resume", "s", "--format", "jsonl", "--expect-none")
        assert (result.status, counts(result)) == (0, {"still_there": 6})

    @pytest.mark.parametrize(
        ("content", "said"),
        [
            ("url,keyword", "Line 1 of the baseline"),
            ('\n{"type":"hit","url":"http://a.example/","keyword":"zebra"}', "Line 2"),
            ('{"type":"passage"}', "Line 1"),
            ("[1]", "Line 1"),
            (json.dumps({"type": "summary", "pages": {}, "changes": {"new": 0}}), "only what was new"),
        ],
    )
    def test_another_kind_of_file_is_refused_before_any_request(self, serve, content, said):
        site = serve({})
        Path("b.jsonl").write_text(content)
        result = hunt("zebra", site.url, "--baseline", "b.jsonl")
        assert (result.status, site.requests) == (2, []) and said in result.err
        assert "overwrite the input" in hunt("zebra", site.url, "--baseline", "b.jsonl", "-o", "b.jsonl").err


class TestRecheck:
    def test_it_reads_only_the_pages_with_hits_until_all_are_mended(self, serve, state):
        site = serve({"/": links("a", "b", "c"), "/a": "A zebra" + links("c"), "/b": "B zebra", "/c": "None"})
        hunt("zebra", site.url, "--state", state, "--retries", 0)
        site.requests.clear()

        def recheck(**pages):
            site.pages |= {f"/{name}": page for name, page in pages.items()}
            result = longinus("recheck", state, "--format", "jsonl")
            return result.status, [status for _, _, status in statuses(result)]

        assert recheck(a="Mended" + links("c")) == (1, ["mended", "still there"])
        assert {seen.path for seen in site.requests} == {"/robots.txt", "/a", "/b"}
        assert recheck(b=Answer(status=403)) == (3, ["mended", "not checked"])
        assert recheck(b="Reworded zebra") == (1, ["mended", "mended", "new"])
        assert recheck(b=Answer(status=404)) == (0, ["mended", "mended"])
        rows = api.recheck(state)
        assert rows.all_mended and [row["status"] for row in rows] == ["mended", "mended"]

    def test_a_footer_is_one_row_with_the_pages_that_still_have_it(self):
        Path("site").mkdir()
        for name in "abcd":
            Path(f"site/{name}.html").write_text(f"<title>{name} - zebra</title><p>Page {name}</p><p>© zebra</p>")
        hunt("zebra", "./site", "--state", "s")
        Path("site/a.html").unlink()
        assert longinus("recheck", "s", "-o", "left.csv").status == 1
        rows = csv.DictReader(Path("left.csv").read_text("utf-8-sig").splitlines())
        assert sorted((row["passage"], row["status"], row["pages"], row["mended_on"][-6:]) for row in rows) == [
            ("zebra", "still there", "3", "a.html"),
            ("© zebra", "still there", "3", "a.html"),
        ]
        assert "would overwrite" in longinus("recheck", "s", "-o", "s").err

    def test_what_was_not_checked_is_in_every_file(self, serve):
        site = serve({"/": links("a"), "/a": "A hidden zebra"})
        hunt("zebra", site.url, "--state", "s")
        site.pages["/a"] = Answer(status=403)
        names = [f"left.{extension}" for extension in ("sarif", "xml", "html", "csv", "jsonl", "txt")]
        assert longinus("recheck", "s", *(f"--output={name}" for name in names)).status == 3
        assert [name for name in names if "A hidden " not in Path(name).read_text("utf-8")] == []

    def test_it_says_if_the_saved_hunt_was_not_complete(self, serve):
        hunt("zebra", serve({"/": "zebra" + links("a")}).url, "--state", "s", "--max-pages", 1)
        assert "The saved hunt was NOT complete" in longinus("recheck", "s").err

    def test_a_hunt_without_hits_leaves_nothing_to_check(self, serve):
        hunt("zebra", serve({"/": "Text"}).url, "--state", "s")
        result = longinus("recheck", "s", "--format", "jsonl")
        assert (result.status, result.summary["complete"]) == (0, True)

    def test_it_refuses_a_map(self, serve):
        longinus("map", serve({"/": "Text"}).url, "--state", "s")
        assert "no hits to check" in longinus("recheck", "s").err
