"""What earlier hunts knew: each page's passages, and which pages they had read whole.

It comes from a watch's last round, a baseline, the save of a recheck, or a server's run before. A hunt keeps it in its
own save, so that a resumed one compares as an unbroken one does.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from longinus.store.database import Database

_KEY = "earlier"  # in the table `meta`


class EarlierPage(NamedTuple):
    is_known: bool = True  # all its passages are, so that any other is new
    # The rest is kept only of a page with passages, which must be asked for again.
    title: str = ""
    seed: str = ""
    is_embedded: bool = False
    is_document: bool = False
    loaded_by: tuple[str, ...] = ()  # the pages that loaded it, if it is a script, a style sheet or a data reply


@dataclass(frozen=True)
class Earlier:
    passages: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # by URL and keyword
    pages: dict[str, EarlierPage] = field(default_factory=dict)
    came_to_an_end: bool = False  # a hunt has met every page, so one that is not among `pages` is new

    def add(self, url: str, keyword: str, texts: Iterable[str]) -> None:
        if joined := list(dict.fromkeys([*self.passages.get((url, keyword), ()), *texts])):
            self.passages[url, keyword] = joined

    def as_json(self) -> list[Any]:
        return [[[*key, texts] for key, texts in self.passages.items()], self.pages, self.came_to_an_end]

    @classmethod
    def from_json(cls, saved: list[Any]) -> Earlier:
        passages, pages, came_to_an_end = saved
        by_key = {(url, keyword): texts for url, keyword, texts in passages}
        return cls(by_key, {url: _page_from(page) for url, page in pages.items()}, came_to_an_end)


def write(database: Database, earlier: Earlier) -> None:
    for table in ("earlier_passages", "earlier_pages"):
        database.execute(f"DELETE FROM {table}")
    write_passages(database, earlier)
    rows = ((url, json.dumps(page)) for url, page in earlier.pages.items())
    database.execute_many("INSERT INTO earlier_pages VALUES (?, ?)", rows)
    database.set(_KEY, {"came_to_an_end": earlier.came_to_an_end})


def write_passages(database: Database, earlier: Earlier) -> None:
    database.execute_many(
        "INSERT INTO earlier_passages VALUES (?, ?, ?, ?, 0)",
        ((*key, place, text) for key, texts in earlier.passages.items() for place, text in enumerate(texts)),
    )


def is_compared(database: Database) -> bool:
    return bool(database.get(_KEY))


def came_to_an_end(database: Database) -> bool:
    return bool(database.get(_KEY, {}).get("came_to_an_end"))


def passages_on(database: Database, url: str, keyword: str) -> list[str]:
    """A folder and its index file are one page, which a built site and a served one call differently."""
    twin = url.removesuffix("index.html") if url.endswith("/index.html") else f"{url}index.html"
    sql = "SELECT text FROM earlier_passages WHERE url IN (?, ?) AND keyword = ?"
    return [text for (text,) in database.execute(sql, (url, twin, keyword))]


def had_passages(database: Database, url: str) -> bool:
    return bool(database.one("SELECT 1 FROM earlier_passages WHERE url = ? LIMIT 1", url))


def all_passages(database: Database) -> Iterator[tuple[str, str, dict[str, bool]]]:
    """Each URL and keyword with its passages, and whether each has been told to be gone."""
    rows = database.execute("SELECT url, keyword, text, told_gone FROM earlier_passages ORDER BY url, keyword, place")
    for (url, keyword), its in groupby(rows, lambda row: row[:2]):
        yield url, keyword, {text: bool(told) for _, _, text, told in its}


def note_told_gone(database: Database, url: str, keyword: str, texts: Iterable[str]) -> None:
    its, gone = "url = ? AND keyword = ?", set(texts)
    rows = database.execute(f"SELECT place, text FROM earlier_passages WHERE {its}", (url, keyword)).fetchall()
    told = ((url, keyword, place) for place, text in rows if text in gone)
    database.execute_many(f"UPDATE earlier_passages SET told_gone = 1 WHERE {its} AND place = ?", told)


def page_at(database: Database, url: str) -> EarlierPage | None:
    saved = database.one("SELECT page FROM earlier_pages WHERE url = ?", url)
    return _page_from(json.loads(saved)) if saved else None


def all_pages(database: Database) -> Iterator[tuple[str, EarlierPage]]:
    return ((url, _page_from(json.loads(page))) for url, page in database.execute("SELECT * FROM earlier_pages"))


def to_ask_for(database: Database) -> dict[str, EarlierPage]:
    """The pages that had passages, and those that loaded a file with some."""
    pages: dict[str, EarlierPage] = {}
    for (url,) in database.execute("SELECT DISTINCT url FROM earlier_passages").fetchall():
        page = page_at(database, url) or EarlierPage()
        pages |= dict.fromkeys(page.loaded_by or [url], page)
    return pages


def move(database: Database, old: str, new: str) -> None:
    """The site whose addresses started with `old` is now at `new`. A passage may show one of them, too."""
    is_moved = "length(?2) > length(?1) AND substr(url, 1, length(?2)) = ?2"  # for another seed of that site
    for table, words in (("earlier_passages", "text"), ("earlier_pages", "page")):
        database.execute(
            f"UPDATE OR IGNORE {table} SET url = ?2 || substr(url, length(?1) + 1), {words} = replace({words}, ?1, ?2) "
            f"WHERE substr(url, 1, length(?1)) = ?1 AND NOT ({is_moved})",
            (old, new),
        )


def _page_from(saved: list[Any]) -> EarlierPage:
    page = EarlierPage(*saved)
    return page._replace(loaded_by=tuple(page.loaded_by))
