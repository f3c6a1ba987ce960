"""Passages and sections, on their way through a save."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from longinus import hunt, load_bot_from_save
from longinus.model import Content, Page, Ruling, Section, State
from longinus.query.keywords import Keyword
from longinus.store.location import parse_location
from longinus.store.matches import section_from
from longinus.store.open import read_save, resume_save
from longinus.store.results import Results, hits
from longinus.task import Step
from tests import command
from tests.extract.documents import lines, pdf
from tests.query.asking import matcher
from tests.web_server import Answer

PAPER = pdf(lines("A fox."), lines("A hen."), *(lines(f"Hen number {number}.") for number in range(3, 7)))


def passages(state, columns):
    with read_save(parse_location(state)) as database:
        return database.execute(f"SELECT {columns} FROM hit_passages ORDER BY url_id, keyword, place").fetchall()


def places(result):
    return [(hit["keyword"], hit["where"]) for hit in result.lines("hit")]


def test_a_hit_and_each_of_its_passages_keep_their_place_in_a_document(serve, state):
    site = serve({"/": Answer(PAPER, "application/pdf")})
    assert places(command.hunt("-e", "fox", "-e", "hen", site.url, "--state", state, "-m", 1)) == [("fox", "page 1")]
    bot, resumed = load_bot_from_save(state), []
    bot.set_callback(resumed.append)
    bot.start()
    assert [(hit.where, len(hit.snippets), hit.count) for hit in resumed] == [("page 2", 3, 5)]
    assert [section_from(each).where for (each,) in passages(state, "section")] == [f"page {n}" for n in range(1, 7)]
    for flags in ((), ("--without", "footer")):
        asked = command.longinus("grep", "numbers 5", state, "--stem", "en", "--format", "jsonl", *flags)
        assert places(asked) == [("numbers 5", "page 5")]


def test_a_watch_tells_where_the_news_is_and_keeps_sections_past_a_304(serve, state):
    def answer(request):
        tag = f'"{len(paper)}"'
        if request.headers["If-None-Match"] == tag:
            return Answer(status=304, headers={"Content-Length": None})
        return Answer(paper, "application/pdf", headers={"ETag": tag})

    site, paper = serve({"/": answer}), pdf(lines("A hen."))
    assert [hit.where for hit in hunt("hen", site.url, watch=state)] == ["page 1"]
    paper = pdf(lines("A hen."), lines("A hen. Another hen."), lines("A fox."))
    assert [(hit.where, hit.snippets) for hit in hunt("hen", site.url, watch=state)] == [
        ("page 2", ["A hen. Another hen."])
    ]
    assert passages(state, "text, fresh") == [("A hen. Another hen.", 1), ("A hen.", 0)]
    assert command.hunt("hen", site.url, "--watch", state).page("/")["via"] == "cache"
    assert places(command.longinus("grep", "fox", state, "--format", "jsonl")) == [("fox", "page 3")]


def test_a_page_that_is_read_again_brings_its_hit_up_to_date_and_does_not_tell_it_twice(serve, state):
    site, keywords = serve({"/": "A hen"}), (Keyword("hen"),)
    list(hunt("hen", site.url, state=state))
    content = Content(
        "", "A fox\nA hen\nA hen 2", sections=(Section(6, None, ("More", "2")), Section(12, None, ("More",), True))
    )
    matches, _ = matcher("hen").search(content.text, sections=content.sections)
    with closing(resume_save(parse_location(state))) as database:
        step, results = (
            Step(site.url, ruling=Ruling("page", State.READ), content=content, matches=matches),
            Results(database, keywords, False),
        )
        assert results.write(1, step, Page(site.url, State.READ)) == results.undelivered() == []
        [(_, hit)] = hits(database, keywords, "true", with_text=False)
        assert (hit.count, hit.snippets, hit.after, hit.ocr) == (2, ["A hen 2", "A hen"], ["More"], True)


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-2-watch"])
def test_the_snippets_of_an_older_save_are_its_passages(name):
    shutil.copy(Path(__file__).parent / "released" / f"{name}.longinus", "s")
    before = Path("s").read_bytes()
    with read_save(Path("s")) as database:
        saved = database.execute("SELECT snippets FROM hits ORDER BY url_id").fetchall()
    expected = [(text,) for (snippets,) in saved for text in json.loads(snippets)]
    assert passages("s", "text") == expected != [] and Path("s").read_bytes() == before
    resume_save(Path("s")).close()
    assert passages("s", "text") == expected
