import json
from contextlib import closing
from pathlib import Path

import pytest

from longinus import hunt
from longinus.model import Reason, State
from longinus.query.keywords import keywords_from
from longinus.run.grep import regrep
from longinus.settings import Settings
from longinus.store import results
from longinus.store.open import read_save, resume_save
from tests import command
from tests.web_server import Answer, links

SAVE = Path("saved.longinus")
PAGES = {
    "/": Answer("<title>Home</title><main>A fox and a hen.</main><a href=/a>a</a> <a href=/notes.txt>b</a>"),
    "/a": Answer(f"<title>Fox</title><img alt=Owl><a href=mailto:elk@site.test>m</a><footer>hen {'a' * 80}!</footer>"),
    "/notes.txt": Answer("One hen.", "text/plain"),
}


@pytest.fixture
def saved(serve):
    def make(with_html=False):
        site = serve(PAGES)
        list(hunt("fox", site.url, state=SAVE, threads=1))
        if with_html:
            with closing(resume_save(SAVE)) as writer:
                for path in ("/", "/a"):
                    url_id = writer.one("SELECT id FROM urls WHERE url = ?", site / path)
                    writer.execute("UPDATE urls SET format = 'html' WHERE id = ?", (url_id,))
                    writer.execute("UPDATE texts SET html = ? WHERE url_id = ?", (PAGES[path].body, url_id))
                writer.save()
        return site

    return make


def grep(*given, **options):
    settings = Settings().changed(options)
    keywords = keywords_from(given, settings)
    with read_save(SAVE) as database:
        hits = list(regrep(database, keywords, settings))
        assert hits == [hit for _, hit in results.hits(database, keywords, "delivered")]
        return hits, results.summary(database, settings.strategy, 0)


def names(*given, **options):
    return sorted(hit.url.rpartition("/")[2] for hit in grep(*given, **options)[0])


def test_it_answers_as_a_hunt_would_and_leaves_the_save_alone(saved):
    site = saved()
    before = SAVE.read_bytes()
    hits, summary = grep("hen", query="fox NEAR/2 hen NOT owl")
    assert set(hits) == set(hunt("hen", site.url, query="fox NEAR/2 hen NOT owl"))
    assert (summary.hits, summary.complete, summary.pages["read"]) == (5, True, 3)
    assert hits[0].text.startswith("Home\nA fox") and hits[0]._marks == ((12, 15),)
    assert SAVE.read_bytes() == before and list(Path().iterdir()) == [SAVE]


def test_titles_are_known(saved):
    saved()
    assert names(query="title:fox") == ["a"]


def test_one_connection_can_ask_twice(saved):
    saved()
    with read_save(SAVE) as database:
        for word, settings, expected in (("hen", Settings(max_hits=1), (1, False)), ("owl", Settings(), (0, True))):
            list(regrep(database, keywords_from([word], settings), settings))
            summary = results.summary(database, settings.strategy, 0)
            assert (summary.hits, summary.complete) == expected


def test_a_hunt_may_be_writing(saved):
    saved()
    with closing(resume_save(SAVE)) as writer:
        writer.execute("UPDATE texts SET text = 'owl'")
        assert len(names("hen")) == 3
        writer.save()
        assert names("hen") == []


@pytest.mark.parametrize(("most", "queued", "complete"), [(1, 2, False), (3, 1, False), (5, 0, True)])
def test_max_hits(saved, most, queued, complete):
    saved()
    hits, summary = grep("hen", "fox", max_hits=most)
    assert (len(hits), summary.hits, summary.pages["queued"], summary.complete) == (most, most, queued, complete)


def test_stopping_early_is_not_complete(saved):
    saved()
    with read_save(SAVE) as database:
        with closing(regrep(database, keywords_from(["fox", "hen"], Settings()), Settings())) as hits:
            next(hits)
        assert not results.summary(database, Settings().strategy, 0).complete


def test_a_regex_that_runs_out_of_time_makes_its_page_partial(saved):
    saved()
    _, summary = grep("(a|aa)+$", regex=True, timeout=0.05)
    [page] = summary.problems
    assert (page.url[-2:], page.state, page.reason, summary.complete) == ("/a", State.PARTIAL, Reason.TIMEOUT, False)


@pytest.mark.parametrize("options", [{"look_in": "attrs"}, {"look_in": "html"}, {"within": "p"}, {"without": "p"}])
def test_a_lens_needs_the_html(saved, options):
    saved()
    with read_save(SAVE) as database, pytest.raises(ValueError, match="--keep-html"):
        regrep(database, keywords_from(["x"], Settings()), Settings().changed(options))


def test_links_are_there_without_the_html(saved, caplog):
    saved()
    assert names("notes.txt", look_in="links") == ["", "notes.txt"]  # the page that links to it, and its own address
    assert names("hen", look_in="links") == []
    assert len(names("hen", look_in="text,links")) == 3
    assert "mailto:" in caplog.text


def test_lenses_on_kept_html(saved):
    saved(with_html=True)
    assert names("owl", look_in="attrs") == names("elk@", look_in="links") == ["a"]
    assert names("hen", without="footer") == names("hen", within="main") == ["", "notes.txt"]
    assert names(query="NOT owl", within="main") == ["", "notes.txt"]


def test_kept_frames_are_searched(saved):
    site = saved(with_html=True)
    pieces = {"pieces": [["shown", site / "frame", "<main>yak</main>"]], "others": ["emu"]}
    with closing(resume_save(SAVE)) as writer:
        writer.execute("UPDATE texts SET pieces = ? WHERE text LIKE 'Home%'", (json.dumps(pieces),))
        writer.save()
    assert names(query="yak emu fox", within="main") == [""]


def test_near_misses_are_in_the_summary_of_a_hunt_its_save_and_a_new_question(serve, state):
    site = serve({"/": '<img alt="Acme Zeta">café, Zeta' + links("a"), "/a": '<img alt="Zeta"><a href="tel:555">x</a>'})
    near = [
        {"keyword": "Acme", "flag": "--look-in text,attrs", "example": site / "", "place": "attrs", "site": None},
        {"keyword": "cafe", "flag": "--ignore-accents", "example": site / "", "place": "text", "site": None},
    ]
    keywords = ("-e", "Acme", "-e", "cafe", "-e", "Zeta")
    assert command.hunt(*keywords, site.url, "--state", state, "--keep-html").summary["near"] == near
    assert command.longinus("report", state, "--format", "jsonl").summary["near"] == near
    asked = command.longinus("grep", "tel:555", state, "--format", "jsonl").summary["near"]
    assert asked == [
        {"keyword": "tel:555", "flag": "--look-in text,links", "example": site / "a", "place": "links", "site": None}
    ]
