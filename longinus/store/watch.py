"""--watch: each round is a whole new hunt, which is compared with the rounds before, and spares unchanged pages."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

from longinus.model import Content, Link, NearMiss, Sign, State, Traits
from longinus.query.keywords import Keyword
from longinus.store import earlier, omissions, outputs
from longinus.store.comparison import Comparison
from longinus.store.database import Database
from longinus.store.matches import asides_from, match_from, sections_from
from longinus.task import Step

_OF_ONE_ROUND = """scopes seeds urls arrivals links texts sections asides hits hit_passages near_misses variants blocks
members pools facts fragments anchors loaded loaded_texts""".split()  # tables


def new_round(database: Database, keywords: tuple[Keyword, ...], same_settings: bool) -> None:
    """What the last round did not tell is still news. If its outputs were broken off, that is all that it found."""
    broken_off = outputs.were_broken_off(database)
    sql = f"SELECT url, keyword FROM hits JOIN urls ON id = url_id WHERE delivered {'< 2' if broken_off else '= 0'}"
    untold = {(url, keywords[keyword].text) for url, keyword in database.execute(sql)}
    earlier.write(database, Comparison(database, keywords).for_the_next(untold, told_gone=not broken_off))
    for table in _OF_ONE_ROUND if same_settings else [*_OF_ONE_ROUND, "watched"]:
        database.execute(f"DELETE FROM {table}")
    database.execute("UPDATE twins SET digest = NULL, agreed = 0")  # their pages keep the names that they were told by
    database.set("round", database.get("round", 0) + 1)
    database.set("seconds", 0)
    omissions.forget(database)


def validators(database: Database, url: str) -> dict[str, str]:
    """The headers that ask for a page only if it has changed. From any thread."""
    kept = database.peek("SELECT validators FROM watched WHERE url = ?", url)
    return dict(json.loads(kept)) if kept else {}


class Watch:
    def __init__(self, database: Database) -> None:
        self._database = database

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
            reading = json.dumps([*said, *form, step.content.asides])
            self._database.put("watched", step.url, json.dumps(step.validators), reading)
        elif step.state != State.UNREAD:
            self._database.execute("DELETE FROM watched WHERE url = ?", (step.url,))


def _restored(step: Step, reading: list[Any]) -> Step:
    title, text, links, sections, matches, near, format, html, pieces, traits, fragment_links, asides = reading
    content = Content(title, text, tuple(map(_link, links)), None, sections_from(sections), asides_from(asides))
    found = tuple(map(match_from, matches))
    step = replace(step, title=title, content=content, matches=found, near=tuple(NearMiss(*each) for each in near))
    step = replace(step, fragment_links=tuple(map(_link, fragment_links)))
    return replace(step, format=format, html=html, pieces=pieces, traits=Traits(*traits))


def _link(saved: list[Any]) -> Link:
    link = Link(*saved)
    return link._replace(sign=link.sign and Sign(link.sign))
