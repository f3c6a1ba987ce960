"""--watch: each round is a whole new hunt, which remembers the passages that the earlier rounds told."""

from __future__ import annotations

import json
import re
from dataclasses import replace
from typing import Any

from longinus.model import Content, Link, Match, Row, Sign, State, Traits, hit_id
from longinus.query.fold import fold
from longinus.query.keywords import Keyword
from longinus.query.matcher import SNIPPETS
from longinus.store import omissions
from longinus.store.database import Database
from longinus.task import Step

_OF_ONE_ROUND = "scopes seeds urls arrivals links texts hits variants blocks members pools".split()  # tables
_SENTENCE_END = re.compile(r"[.!?|·•]\s|[。！？]")


def new_round(database: Database, keywords: tuple[Keyword, ...], same_settings: bool) -> None:
    number = database.get("round", 0)
    # What the last round found and was stopped from telling is still news.
    untold = database.execute("SELECT url, keyword FROM hits JOIN urls ON id = url_id WHERE delivered = 0").fetchall()
    forget = "DELETE FROM passages WHERE url = ? AND keyword = ? AND round = ?"
    database.execute_many(forget, ((url, keywords[keyword].text, number) for url, keyword in untold))
    for table in _OF_ONE_ROUND if same_settings else [*_OF_ONE_ROUND, "watched"]:
        database.execute(f"DELETE FROM {table}")
    database.execute("UPDATE twins SET digest = NULL, agreed = 0")  # their pages keep the names that they were told by
    database.set("round", number + 1)
    database.set("seconds", 0)
    omissions.forget(database)


def validators(database: Database, url: str) -> dict[str, str]:
    """The headers that ask for a page only if it has changed. From any thread."""
    kept = database.peek("SELECT validators FROM watched WHERE url = ?", url)
    return dict(json.loads(kept)) if kept else {}


class Watch:
    def __init__(self, database: Database, keywords: tuple[Keyword, ...]) -> None:
        self._database, self._keywords = database, keywords
        self._round = database.get("round")

    def remembered(self, step: Step) -> Step:
        """A page that has not changed is what it was. Any other is kept for the next round."""
        if step.via == "cache":
            return _restored(
                step, json.loads(self._database.one("SELECT reading FROM watched WHERE url = ?", step.url))
            )
        if step.validators and step.content:
            said = (step.title, step.content.text, step.content.links, step.matches)
            form = (step.format, step.html if step.pieces else None, step.pieces, step.traits)
            self._database.put("watched", step.url, json.dumps(step.validators), json.dumps([*said, *form]))
        elif step.state != State.UNREAD:
            self._database.execute("DELETE FROM watched WHERE url = ?", (step.url,))
        return step

    def news(self, url: str, match: Match) -> Match | None:
        """`match` with only the passages that were not told before, if it has any."""
        new = []
        for snippet, mark in zip(match.snippets, match.marks, strict=True):
            row = (url, self._keywords[match.keyword].text, _passage(snippet, *mark), self._round)
            if self._database.add("passages", *row):
                new.append((snippet, mark))
        if not new:
            return None
        snippets, marks = zip(*new[:SNIPPETS], strict=True)
        return match._replace(snippets=snippets, marks=marks)

    def gone(self, step: Step) -> list[Row]:
        """The hits that a page has lost. One that could not be read whole has lost none."""
        if step.state not in (State.READ, State.MISSING):
            return []
        had = self._database.execute("SELECT DISTINCT keyword FROM passages WHERE url = ?", (step.url,)).fetchall()
        lost = sorted({keyword for (keyword,) in had} - {self._keywords[match.keyword].text for match in step.matches})
        self._database.execute_many(
            "DELETE FROM passages WHERE url = ? AND keyword = ?", ((step.url, each) for each in lost)
        )
        return [
            Row("gone", {"id": hit_id(step.url, each), "url": step.url, "keyword": each, "title": step.title})
            for each in lost
        ]


def _restored(step: Step, reading: list[Any]) -> Step:
    title, text, links, matches, format, html, pieces, traits = reading
    found = tuple(Match(word, n, tuple(lines), tuple(map(tuple, marks))) for word, n, lines, marks, _ in matches)
    step = replace(step, title=title, content=Content(title, text, tuple(map(_link, links))), matches=found)
    return replace(step, format=format, html=html, pieces=pieces, traits=Traits(*traits))


def _link(saved: list[Any]) -> Link:
    link = Link(*saved)
    return link._replace(sign=link.sign and Sign(link.sign))


def _passage(snippet: str, start: int, end: int) -> str:
    """The match's own sentence, so that a date in the next one is no news."""
    if start == end:  # a query that holds by what is absent
        return ""
    before, after = _SENTENCE_END.split(snippet[:start])[-1], _SENTENCE_END.split(snippet[end:] + " ")[0]
    return fold(before + snippet[start:end] + after).strip()
