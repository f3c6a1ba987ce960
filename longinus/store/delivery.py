"""Keeps a page's text and hits, and which results their user has had."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import NamedTuple

from longinus.model import Hit, Page, Row
from longinus.query.keywords import Keyword
from longinus.query.snippets import SNIPPETS
from longinus.store import results
from longinus.store.database import Database
from longinus.store.watch import Watch
from longinus.task import Step

_WAITING, _DELIVERED, _TOLD_BEFORE = range(3)


class Result(NamedTuple):
    key: tuple[int, ...]  # in the table `hits` or `untold`
    value: Hit | Row


class Results:
    def __init__(self, database: Database, keywords: tuple[Keyword, ...], watch: Watch | None) -> None:
        self._database, self._keywords, self._watch = database, keywords, watch

    def write(self, url_id: int, step: Step, page: Page) -> list[Result]:
        """The hits that are to be delivered."""
        if not (step.content and step.was_read):
            return []
        text, fresh = step.content.text, []
        if self._database.location:
            self._database.put("texts", url_id, text, step.html if step.pieces else None, step.pieces)
        for match in step.matches:
            news = self._watch.news(step.url, match) if self._watch else match
            keyword, times, snippets, marks = news or match
            snippets, marks = snippets[:SNIPPETS], marks[:SNIPPETS]
            row = (url_id, keyword, times, json.dumps(snippets), json.dumps(marks), _WAITING if news else _TOLD_BEFORE)
            # A page that is read again after a resume has had its old hits, but a watch may find news in one.
            if self._watch and news:
                self._database.execute("DELETE FROM hits WHERE url_id = ? AND keyword = ?", (url_id, keyword))
            if self._database.add("hits", *row) and news:
                found = (step.url, self._keywords[keyword].text, step.title or "", times, list(snippets))
                hit = Hit(*found, page.hops, page.parent, page.seed or "", page.tag, text, step.html, marks)
                fresh.append(Result((url_id, keyword), hit))
        return fresh

    def write_rows(self, rows: Iterable[Row]) -> list[Result]:
        written = [(self._database.next_id("untold"), row) for row in rows]
        for key, row in written:
            self._database.put("untold", key, row.kind, json.dumps(row.values))
        return [Result((key,), row) for key, row in written]

    def undelivered(self) -> list[Result]:
        rows = self._database.execute("SELECT id, kind, line FROM untold ORDER BY id").fetchall()
        hits = results.hits(self._database, self._keywords, f"delivered = {_WAITING}")
        return [*(Result((key,), Row(kind, json.loads(line))) for key, kind, line in rows), *map(Result._make, hits)]

    def delivered(self, result: Result) -> None:
        mark = f"UPDATE hits SET delivered = {_DELIVERED} WHERE url_id = ? AND keyword = ?"
        self._database.execute(mark if isinstance(result.value, Hit) else "DELETE FROM untold WHERE id = ?", result.key)

    def hold_over(self, result: Result) -> None:
        """Keeps what a hit needs to be whole when a later run delivers it."""
        if isinstance(result.value, Hit) and result.value._html:
            self._database.execute("UPDATE texts SET html = ? WHERE url_id = ?", (result.value._html, result.key[0]))
