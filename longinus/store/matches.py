"""Writes what the matcher has found on a page: hits, their passages, and the sections of its text."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from hashlib import blake2b
from itertools import repeat
from typing import Any

from longinus.model import SNIPPETS, Asides, Match, Section
from longinus.query.passages import sentence
from longinus.query.sections import places_of
from longinus.store.database import Database

_ADD_PASSAGE = "INSERT INTO hit_passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)"


def add_hit(database: Database, url_id: int, match: Match, delivered: int, told: Collection[int] = ()) -> Match | None:
    """Gives the passages that the hit shows, or None if the page had it already. Those at the places `told` go last."""
    places = range(len(match.snippets))
    if told:
        match = match.only(sorted(places, key=told.__contains__))
    fresh = len(places) - len(told)
    shown = match.only(places[:fresh]) if told and fresh else match
    row = (url_id, match.keyword, match.times, *(json.dumps(each[:SNIPPETS]) for each in (shown.snippets, shown.marks)))
    is_new = database.add("hits", *row, delivered)
    if not is_new:
        # A page that is read again may show more than it did. Its hit is brought up to date, but is not told again.
        sql = "SELECT count, delivered FROM hits WHERE url_id = ? AND keyword = ?"
        count, delivered = database.execute(sql, row[:2]).fetchone()
        if told or count >= match.times:
            return None
        forget(database, url_id, match.keyword)
        database.add("hits", *row, delivered)
    write(database, url_id, match, fresh)
    return shown if is_new else None


def write(database: Database, url_id: int, match: Match, fresh: int | None = None) -> None:
    """A hit's passages. So many of the first are `fresh`, or else all."""
    database.execute_many(_ADD_PASSAGE, _rows(url_id, match, fresh))


def passages_of(database: Database, url_id: int, keyword: int) -> Match:
    """All of a hit's, in their order. It does not count the matches."""
    sql = "SELECT text, marks, section FROM hit_passages WHERE url_id = ? AND keyword = ? ORDER BY place"
    rows = database.execute(sql, (url_id, keyword)).fetchall()
    marks, sections = (tuple(json.loads(row[1])) for row in rows), (section_from(row[2]) for row in rows)
    return Match(keyword, 0, tuple(row[0] for row in rows), tuple(marks), tuple(sections))


def texts_of(database: Database, url_id: int, keyword: int, only_fresh: bool) -> list[str]:
    sql = "SELECT text FROM hit_passages WHERE url_id = ? AND keyword = ? AND fresh >= ? ORDER BY place"
    return [text for (text,) in database.execute(sql, (url_id, keyword, int(only_fresh))).fetchall()]


def joined(first: Match, second: Match) -> Match:
    """With the passages of both, each once."""
    both = {
        text: (marks, section)
        for match in (first, second)
        for text, marks, section in zip(match.snippets, match.marks, match.sections or repeat(Section()), strict=False)
    }
    marks, sections = zip(*both.values(), strict=True)
    return first._replace(snippets=tuple(both), marks=marks, sections=sections)


def _rows(url_id: int, match: Match, fresh: int | None) -> Iterable[tuple[Any, ...]]:
    for place, (text, marks) in enumerate(zip(match.snippets, match.marks, strict=True)):
        section = json.dumps(match.sections[place]) if match.sections and match.sections[place] != Section() else None
        digest = int.from_bytes(blake2b(sentence(text, marks).encode(), digest_size=8).digest(), "big", signed=True)
        yield url_id, match.keyword, place, text, str(list(marks)), section, digest, fresh is None or place < fresh


def forget(database: Database, url_id: int, keyword: int) -> None:
    for table in ("hits", "hit_passages"):
        database.execute(f"DELETE FROM {table} WHERE url_id = ? AND keyword = ?", (url_id, keyword))


def from_snippets(database: Database) -> None:
    """The passages of a save before format 3, which has only each hit's snippets."""
    with closing(database.stream("SELECT url_id, keyword, snippets, marks, delivered FROM hits")) as hits:
        for url_id, keyword, snippets, marks, delivered in hits:
            match = Match(keyword, 0, json.loads(snippets), json.loads(marks))
            write(database, url_id, match, 0 if delivered == 2 else None)


def write_sections(database: Database, url_id: int, sections: Sequence[Section]) -> None:
    if sections:
        database.put("sections", url_id, json.dumps(sections))
    else:  # a page that is read again may have had some
        database.execute("DELETE FROM sections WHERE url_id = ?", (url_id,))


def write_asides(database: Database, url_id: int, asides: Asides) -> None:
    if any(asides):
        database.put("asides", url_id, json.dumps(asides))
    else:
        database.execute("DELETE FROM asides WHERE url_id = ?", (url_id,))


def asides_from(saved: Iterable[Sequence[str]]) -> Asides:
    """From what JSON makes of them."""
    return Asides(*map(tuple, saved))


def is_all_plain_text(database: Database) -> bool:
    return not database.one("SELECT 1 FROM hit_passages WHERE section IS NOT NULL LIMIT 1")


def found_in(database: Database, url_id: int, keyword: int) -> tuple[str, ...]:
    """The places of all of a hit's passages."""
    sql = "SELECT DISTINCT section FROM hit_passages WHERE url_id = ? AND keyword = ?"
    return places_of(section_from(saved) for (saved,) in database.execute(sql, (url_id, keyword)).fetchall())


def section_from(saved: str | None) -> Section:
    """From the column `section`."""
    return sections_from([json.loads(saved)])[0] if saved else Section()


def sections_from(saved: Iterable[Sequence[Any]]) -> tuple[Section, ...]:
    """From what JSON makes of them."""
    return tuple(Section(*map(_frozen, each)) for each in saved)


def match_from(saved: Sequence[Any]) -> Match:
    """From what JSON makes of one."""
    keyword, times, snippets, marks, sections, *places = saved
    return Match(
        keyword, times, tuple(snippets), tuple(map(tuple, marks)), sections_from(sections), *map(tuple, places)
    )


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value
