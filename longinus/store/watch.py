"""--watch: each round is a whole new hunt, which remembers the passages that the earlier rounds told."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from longinus.model import Content, Link, Match, NearMiss, Row, Sign, State, Traits, hit_id
from longinus.query.keywords import Keyword
from longinus.query.passages import sentences
from longinus.store import omissions, outputs
from longinus.store.database import Database
from longinus.store.matches import match_from, sections_from
from longinus.task import Step

_OF_ONE_ROUND = """scopes seeds urls arrivals links texts sections hits hit_passages near_misses variants blocks members
pools facts fragments anchors loaded loaded_texts""".split()  # tables
_GONE = "gone "  # in the table `meta`, it starts the key of each hit that this round has lost


def new_round(database: Database, keywords: tuple[Keyword, ...], same_settings: bool) -> None:
    number = database.get("round", 0)
    _take_back_untold(database, keywords, number)
    database.execute("DELETE FROM meta WHERE key LIKE ?", (f"{_GONE}%",))
    for table in _OF_ONE_ROUND if same_settings else [*_OF_ONE_ROUND, "watched"]:
        database.execute(f"DELETE FROM {table}")
    database.execute("UPDATE twins SET digest = NULL, agreed = 0")  # their pages keep the names that they were told by
    database.set("round", number + 1)
    database.set("seconds", 0)
    omissions.forget(database)


def _take_back_untold(database: Database, keywords: tuple[Keyword, ...], number: int) -> None:
    """What round `number` did not tell is still news. If its outputs were broken off, that is all that it found."""
    broken_off = outputs.were_broken_off(database)
    if broken_off:
        database.execute("DELETE FROM passages WHERE round = ?", (number,))
    untold = database.execute("SELECT url, keyword FROM hits JOIN urls ON id = url_id WHERE delivered = 0").fetchall()
    forget = "DELETE FROM passages WHERE url = ? AND keyword = ? AND round = ?"
    database.execute_many(forget, ((url, keywords[keyword].text, number) for url, keyword in untold))
    for values, passages, is_told in _lost(database):
        if broken_off or not is_told:
            database.execute("DELETE FROM untold WHERE line = ?", (json.dumps(values),))
            for passage, first_seen in passages:
                if first_seen != number:
                    database.add("passages", values["url"], values["keyword"], passage, first_seen)


def told_gone(database: Database) -> list[Row]:
    """The lost hits that this round has told, in all its runs."""
    return [Row("gone", values) for values, _, is_told in _lost(database) if is_told]


def _lost(database: Database) -> Iterator[tuple[dict[str, Any], list[tuple[str, int]], bool]]:
    """Of each hit that this round has lost: its row, the passages that it had, and whether the loss is told."""
    untold = {line for (line,) in database.execute("SELECT line FROM untold")}
    for (saved,) in database.execute("SELECT value FROM meta WHERE key LIKE ? ORDER BY key", (f"{_GONE}%",)).fetchall():
        values, passages = json.loads(saved)
        yield values, passages, json.dumps(values) not in untold


def validators(database: Database, url: str) -> dict[str, str]:
    """The headers that ask for a page only if it has changed. From any thread."""
    kept = database.peek("SELECT validators FROM watched WHERE url = ?", url)
    return dict(json.loads(kept)) if kept else {}


class Watch:
    def __init__(self, database: Database, keywords: tuple[Keyword, ...]) -> None:
        self._database, self._keywords = database, keywords
        self._round = database.get("round")

    def restored(self, step: Step) -> Step:
        """A page that has not changed is what it was."""
        if step.via != "cache":
            return step
        return _restored(step, json.loads(self._database.one("SELECT reading FROM watched WHERE url = ?", step.url)))

    def remember(self, step: Step) -> None:
        """Keeps a page for the next round, if its site can say whether it has changed."""
        if step.via == "cache":
            return
        if step.validators and step.content and step.state is State.READ and step.http_status == 200:
            said = (step.title, step.content.text, step.content.links, step.content.sections, step.matches, step.near)
            form = (step.format, step.html if step.pieces else None, step.pieces, step.traits, step.fragment_links)
            self._database.put("watched", step.url, json.dumps(step.validators), json.dumps([*said, *form]))
        elif step.state != State.UNREAD:
            self._database.execute("DELETE FROM watched WHERE url = ?", (step.url,))

    def told(self, url: str, match: Match) -> set[int]:
        """The places of the passages that have nothing new. The others count as told from now on."""
        keyword = self._keywords[match.keyword].text
        passages = [sentences(*each) for each in zip(match.snippets, match.marks, strict=True)]
        known = self._database.execute("SELECT passage FROM passages WHERE url = ? AND keyword = ?", (url, keyword))
        new = {sentence for passage in passages for sentence in passage} - {sentence for (sentence,) in known}
        self._database.execute_many(
            "INSERT INTO passages VALUES (?, ?, ?, ?)", ((url, keyword, each, self._round) for each in sorted(new))
        )
        return {place for place, passage in enumerate(passages) if new.isdisjoint(passage)}

    def gone(self, step: Step) -> list[Row]:
        """The hits that a page has lost. One that could not be read whole has lost none."""
        if step.state not in (State.READ, State.MISSING):
            return []
        had = self._database.execute("SELECT DISTINCT keyword FROM passages WHERE url = ?", (step.url,)).fetchall()
        lost = sorted({keyword for (keyword,) in had} - {self._keywords[match.keyword].text for match in step.matches})
        return [self._lose(step, keyword) for keyword in lost]

    def _lose(self, step: Step, keyword: str) -> Row:
        database, its = self._database, "FROM passages WHERE url = ? AND keyword = ?"
        values = {"id": hit_id(step.url, keyword), "url": step.url, "keyword": keyword, "title": step.title}
        passages = database.execute(f"SELECT passage, round {its}", (step.url, keyword)).fetchall()
        database.set(f"{_GONE}{values['id']}", [values, passages])
        database.execute(f"DELETE {its}", (step.url, keyword))
        return Row("gone", values)


def _restored(step: Step, reading: list[Any]) -> Step:
    title, text, links, sections, matches, near, format, html, pieces, traits, fragment_links = reading
    content = Content(title, text, tuple(map(_link, links)), sections=sections_from(sections))
    found = tuple(map(match_from, matches))
    step = replace(step, title=title, content=content, matches=found, near=tuple(NearMiss(*each) for each in near))
    step = replace(step, fragment_links=tuple(map(_link, fragment_links)))
    return replace(step, format=format, html=html, pieces=pieces, traits=Traits(*traits))


def _link(saved: list[Any]) -> Link:
    link = Link(*saved)
    return link._replace(sign=link.sign and Sign(link.sign))
