"""A scrape's items: which pages each still needs, and when it is whole. All of it is in the hunt's database."""

from __future__ import annotations

import hashlib
import json
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from longinus import urls
from longinus.extract.recipe import Level, Selector, column, parse_recipe
from longinus.extract.recipe_page import RecipeReading, RecipeValues, Value, read_page
from longinus.model import Row, State
from longinus.store.database import Database
from longinus.task import Step


class _Chain(NamedTuple):
    """How far an item's links can be followed through the pages read so far."""

    parts: list[RecipeValues]
    urls: list[str]
    lacks: str | None  # the page that it needs next


class Items:
    def __init__(self, database: Database, recipe: Mapping[str, Any]) -> None:
        self._database, self._recipe = database, parse_recipe(recipe)
        self.columns = ["id", "url", *map(column, self._recipe.names)]
        database.define("items.sql")
        for url in self._recipe.pages:
            database.add("lists", urls.canonical(url))

    def record(self, steps: Sequence[Step]) -> list[str]:
        """Takes in one visit, and gives the URLs to visit next."""
        execute = self._database.execute
        self._keep(steps)
        lists = [step.url for step in steps if self._database.one("SELECT 1 FROM lists WHERE url = ?", step.url)]
        onward = self._read_lists(lists)
        for step in steps:
            execute("UPDATE items SET fresh = 1 WHERE number IN (SELECT item FROM needs WHERE url = ?)", (step.url,))
        details = []
        for number, part in execute("SELECT number, part FROM items WHERE fresh = 1 ORDER BY number").fetchall():
            followed = self._follow(json.loads(part))
            for url in followed.urls:
                self._database.add("needs", url, number)
            details += [followed.lacks] if followed.lacks else []
        return list(dict.fromkeys([*details, *onward]))

    def ready(self, final: bool) -> list[Row]:
        """The items that wait for nothing more. One comes again only if a page that is tried again adds to it."""
        execute, rows = self._database.execute, []
        which = "fresh = 1 OR told IS NULL" if final else "fresh = 1"
        sql = f"SELECT number, id, url, part, told FROM items WHERE {which} ORDER BY number"
        for number, item_id, url, part, told in execute(sql).fetchall():
            followed = self._follow(json.loads(part))
            if followed.lacks and not final and self._may_come(followed.lacks):
                continue
            fields = self._fields(followed)
            self._note_parts(zip(self._recipe.levels[1:], followed.parts[1:], strict=False))
            if (digest := _digest(fields)) != told:
                execute("UPDATE items SET told = ? WHERE number = ?", (digest, number))
                rows.append(Row("item", {"id": item_id, "url": url, "fields": fields}))
        execute("UPDATE items SET fresh = 0 WHERE fresh = 1")
        return rows

    def told(self) -> Iterator[Row]:
        """The items that have come out, in all runs."""
        sql = "SELECT id, url, part FROM items WHERE told IS NOT NULL ORDER BY number"
        for item_id, url, part in self._database.stream(sql):
            yield Row("item", {"id": item_id, "url": url, "fields": self._fields(self._follow(json.loads(part)))})

    def count_told(self) -> int:
        return int(self._database.one("SELECT count(*) FROM items WHERE told IS NOT NULL"))

    def _fields(self, followed: _Chain) -> dict[str, Value]:
        fields: dict[str, Value] = dict.fromkeys(self._recipe.names)
        for each in followed.parts:
            fields |= each["fields"]
        return fields

    def warnings(self) -> list[str]:
        """Of the selectors that were tried: with no item, that one selector is the news, and not each field's."""
        recipe = self._recipe
        missed = {key for (key,) in self._database.execute("SELECT key FROM selectors WHERE matched = 0")}
        links = [recipe.next, *(level.follow for level in recipe.levels)]
        fields = [each for level in recipe.levels for each in level.fields.values()]
        return [
            f"The recipe's `{each.key}`, {each.given!r}, matched {'no link' if each in links else 'nothing'} "
            "on any page. Check the selector."
            for each in (recipe.item, *fields, *links)
            if each and each.key in missed
        ]

    def _keep(self, steps: Sequence[Step]) -> None:
        """A redirect is kept with the end of its chain: a step on the way may lead each visitor somewhere else."""
        end = steps[-1].leads_to
        for step in reversed(steps):
            if step.was_read:
                end = step.url
                if step.html is not None:
                    reading = json.dumps(read_page(self._recipe, step.html, step.url))
                    self._database.put("readings", step.url, None, reading)
            elif step.state == State.REDIRECT:
                self._database.add("readings", step.url, end, None)

    def _known(self, url: str) -> tuple[str | None, RecipeReading | None]:
        row = self._database.execute("SELECT leads_to, reading FROM readings WHERE url = ?", (url,)).fetchone()
        return (row[0], row[1] and json.loads(row[1])) if row else (None, None)

    def _read_lists(self, visited: list[str]) -> list[str]:
        """Gives the lists that they lead to and that are still to be visited. No URL becomes a list twice."""
        waiting, unknown = deque(visited), []
        while waiting:
            onward, reading = self._known(url := waiting.popleft())
            if reading:
                self._add_items(url, reading)
                onward = reading["next"]
            elif not onward and url not in visited:
                unknown.append(url)
            if onward and self._database.add("lists", onward):
                waiting.append(onward)
        return unknown

    def _add_items(self, url: str, reading: RecipeReading) -> None:
        equals = Counter[str]()
        for part in reading["items"]:
            equals[same := _digest(part)] += 1
            item_id = _digest([url, same, equals[same]])
            if not self._database.one("SELECT 1 FROM items WHERE id = ?", item_id):
                row = (self._database.next_id("items", "number"), item_id, url, json.dumps(part))
                self._database.execute("INSERT INTO items (number, id, url, part) VALUES (?, ?, ?, ?)", row)
        self._note([(self._recipe.item, bool(reading["items"])), (self._recipe.next, bool(reading["next"]))])
        self._note_parts((self._recipe.levels[0], part) for part in reading["items"])

    def _follow(self, listed: RecipeValues) -> _Chain:
        parts, passed = [listed], list[str]()
        while url := parts[-1]["link"]:
            chain, reading = set(), None
            while not reading:
                if url in chain:  # two visits were each sent to the other's page
                    return _Chain(parts, passed, None)
                chain.add(url)
                passed.append(url)
                leads_to, reading = self._known(url)
                if not (leads_to or reading):
                    return _Chain(parts, passed, url)
                url = leads_to or url
            parts.append(reading["details"][len(parts) - 1])
        return _Chain(parts, passed, None)

    def _may_come(self, url: str) -> bool:
        """Whether it is queued, or refused in a way that a better route would lift."""
        return bool(self._database.one("SELECT state = 'queued' OR admitted = 0 FROM urls WHERE url = ?", url) != 0)

    def _note_parts(self, parts: Iterable[tuple[Level, RecipeValues]]) -> None:
        tried: set[tuple[Selector | None, bool]] = set()
        for level, part in parts:
            tried.update((each, part["fields"][name] not in (None, [])) for name, each in level.fields.items())
            tried.add((level.follow, bool(part["link"])))
        self._note(tried)

    def _note(self, tried: Iterable[tuple[Selector | None, bool]]) -> None:
        for selector, matched in tried:
            if selector:
                (self._database.put if matched else self._database.add)("selectors", selector.key, matched)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
