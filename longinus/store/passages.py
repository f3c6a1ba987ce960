"""The passages of a hunt's hits: read from its database, and folded in a scratch one, so that memory does not grow."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from longinus.model import Section
from longinus.store import sqlite
from longinus.store.database import Database
from longinus.store.matches import section_from

_TABLES = """
CREATE TABLE pages (id INTEGER PRIMARY KEY, url TEXT, title TEXT, hops INTEGER, site TEXT);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, keyword INTEGER, text TEXT, marks TEXT,
    home INTEGER, site_wide INTEGER DEFAULT 0, is_heading INTEGER DEFAULT 0
);
CREATE TABLE shown (
    passage INTEGER, page INTEGER, place INTEGER, section TEXT, is_name INTEGER, PRIMARY KEY (passage, page)
) WITHOUT ROWID;
CREATE TABLE titles (page INTEGER, keyword INTEGER, text TEXT, marks TEXT, section TEXT);
CREATE TABLE title_parts (id INTEGER PRIMARY KEY, pages INTEGER);
CREATE INDEX shown_by_page ON shown (page);
CREATE INDEX pages_by_url ON pages (url);
"""
_REMEMBERED = 50_000
_QUOTE = "p.keyword, p.text, p.marks"
_SOURCE = "g.id, g.url, g.title, g.hops, g.site"


class Source(NamedTuple):
    """A page with a hit."""

    id: int
    url: str
    title: str
    hops: int
    site: str


class Quote(NamedTuple):
    """A passage's words. `marks` are the start and the end of each match."""

    keyword: int
    text: str
    marks: tuple[int, ...]


class Showing(NamedTuple):
    """A passage on one page."""

    quote: Quote
    place: int  # among the page's passages
    section: str | None  # as the hunt's database has it
    is_name: bool = False  # it is what the page's title calls the page


def found(database: Database, delivered_only: bool) -> Iterator[tuple[tuple[int, str, str, int], list[Showing]]]:
    """The id, URL, title and hops of each page with a hit, and its passages."""
    rows = database.stream(
        "SELECT u.id, u.url, coalesce(u.title, ''), u.hops, p.keyword, p.text, p.marks, p.place, p.section "
        "FROM hit_passages p JOIN hits h USING (url_id, keyword) JOIN urls u ON u.id = h.url_id "
        f"WHERE {'delivered = 1' if delivered_only else 'true'} ORDER BY p.url_id, p.keyword, p.place"
    )
    for page, its in groupby(rows, lambda row: row[:4]):
        yield page, [Showing(_quote(*row[4:7]), *row[7:]) for row in its]


def of_hit(database: Database, url: str, keyword: int) -> list[tuple[str, tuple[int, ...], Section]]:
    """The text, marks and section of each passage, but for those that an earlier hunt has told."""
    rows = database.execute(
        "SELECT text, marks, section FROM hit_passages "
        "WHERE url_id = (SELECT id FROM urls WHERE url = ?) AND keyword = ? AND fresh = 1 ORDER BY place",
        (url, keyword),
    )
    return [(text, _marks(marks), section_from(section)) for text, marks, section in rows]


def web_pages(database: Database) -> Iterable[tuple[int, str]]:
    """The id and URL of each page that was read, but for documents, which have no menu or footer of the site's."""
    kinds = "state IN ('read', 'partial') AND coalesce(format, 'html') = 'html'"
    return database.stream(f"SELECT id, url FROM urls WHERE {kinds} ORDER BY id")


def links_of(database: Database, url_id: int) -> frozenset[str]:
    targets = database.one("SELECT targets FROM links WHERE url_id = ?", url_id) or ""
    return frozenset(line[1:].partition("\t")[0] for line in targets.split("\n") if line)


def _quote(keyword: int, text: str, marks: str) -> Quote:
    return Quote(keyword, text, _marks(marks))


@lru_cache(4096)
def _marks(saved: str) -> tuple[int, ...]:
    return tuple(json.loads(saved))


def _key(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest(), "big", signed=True)


@lru_cache(4096)
def _id(site: str, quote: Quote) -> int:
    return _key(site, quote.keyword, quote.text)


class Folding:
    """Which pages show which passage. The same words on two sites are two passages."""

    def __init__(self) -> None:
        self._connection = sqlite.connect("", f"PRAGMA cache_size = -32000; {_TABLES} BEGIN;")
        self._execute = self._connection.execute
        self._recent: set[int] = set()  # spares a footer half of its SQL

    def close(self) -> None:
        self._connection.close()

    def add_page(self, page: Source) -> None:
        self._execute("INSERT INTO pages VALUES (?, ?, ?, ?, ?)", page)

    def add(self, page: Source, showing: Showing) -> None:
        key = _id(page.site, showing.quote)
        if key not in self._recent:
            if len(self._recent) > _REMEMBERED:
                self._recent.clear()
            self._recent.add(key)
            row = (key, *showing.quote[:2], str(list(showing.quote.marks)), page.id)
            self._execute("INSERT OR IGNORE INTO passages (id, keyword, text, marks, home) VALUES (?, ?, ?, ?, ?)", row)
        self._execute("INSERT OR IGNORE INTO shown VALUES (?, ?, ?, ?, ?)", (key, page.id, *showing[1:]))

    def remove(self, page: Source, quote: Quote) -> None:
        self._execute("DELETE FROM shown WHERE passage = ? AND page = ?", (_id(page.site, quote), page.id))

    def put_title_aside(self, page: Source, showing: Showing, parts: Iterable[object]) -> None:
        """Counts its `parts`, for `titles_with`."""
        keyword, text, marks = showing.quote
        row = (page.id, keyword, text, str(list(marks)), showing.section)
        self._execute("INSERT INTO titles VALUES (?, ?, ?, ?, ?)", row)
        count = "INSERT INTO title_parts VALUES (?, 1) ON CONFLICT (id) DO UPDATE SET pages = pages + 1"
        self._connection.executemany(count, [(_key(page.site, keyword, part),) for part in parts])

    def titles(self) -> Iterator[tuple[Source, Showing]]:
        for row in self._execute(f"SELECT {_SOURCE}, {_QUOTE}, section FROM titles p JOIN pages g ON g.id = p.page"):
            yield Source(*row[:5]), Showing(_quote(*row[5:8]), 0, row[8], True)

    def titles_with(self, site: str, keyword: int, part: object) -> int:
        return self._one("SELECT pages FROM title_parts WHERE id = ?", _key(site, keyword, part))

    def count_pages(self, site: str, quote: Quote) -> int:
        return self._one("SELECT count(*) FROM shown WHERE passage = ?", _id(site, quote))

    def shared(self) -> Iterator[tuple[int, str, int]]:
        """The id, site and number of pages of each passage that is on several."""
        counts = "SELECT passage, min(page) AS page, count(*) AS pages FROM shown GROUP BY 1 HAVING count(*) > 1"
        return self._execute(f"SELECT passage, site, c.pages FROM ({counts}) c JOIN pages g ON g.id = c.page")

    def pages_with(self, passage: int, most: int) -> list[tuple[Source, bool]]:
        """And whether it is their name. Those come first, and then the nearest to their seeds."""
        sql = f"SELECT {_SOURCE}, is_name FROM shown JOIN pages g ON g.id = page WHERE passage = ?"
        rows = self._execute(f"{sql} ORDER BY is_name DESC, hops, length(url), url LIMIT ?", (passage, most))
        return [(Source(*row[:5]), row[5]) for row in rows]

    def settle(self, passage: int, home: Source, site_wide: bool, is_heading: bool) -> None:
        sql = "UPDATE passages SET home = ?, site_wide = ?, is_heading = ? WHERE id = ?"
        self._execute(sql, (home.id, site_wide, is_heading, passage))

    def names_on(self, page: Source) -> list[Quote]:
        sql = f"SELECT {_QUOTE} FROM shown JOIN passages p ON p.id = passage WHERE page = ? AND is_name"
        return [_quote(*row) for row in self._execute(sql, (page.id,))]

    def pages_with_own_words(self) -> Iterator[tuple[Source, bool]]:
        """Those that have more than names and what is site-wide, and whether they show another page's heading."""
        self._execute("CREATE INDEX passages_by_home ON passages (home)")
        self._execute(
            "CREATE TABLE worded AS SELECT page, max(is_heading AND home != page) AS shows_headings "
            "FROM shown JOIN passages p ON p.id = passage "
            "GROUP BY page HAVING max(NOT (site_wide OR is_name OR is_heading))"
        )
        rows = self._execute(f"SELECT {_SOURCE}, shows_headings FROM worded JOIN pages g ON g.id = page")
        return ((Source(*row[:5]), row[5]) for row in rows)

    def shown_on(self, page: Source) -> list[tuple[Showing, bool, str | None]]:
        """Each with whether it is site-wide, and the URL of the page whose heading it is."""
        rows = self._execute(
            f"SELECT {_QUOTE}, place, section, is_name, site_wide, CASE WHEN is_heading THEN url END "
            "FROM shown JOIN passages p ON p.id = passage JOIN pages g ON g.id = home WHERE page = ?",
            (page.id,),
        )
        return [(Showing(_quote(*row[:3]), *row[3:6]), row[6], row[7]) for row in rows]

    def at_home_on(self, site: str, addresses: Iterable[str]) -> Iterator[tuple[str, Quote]]:
        """The passages that are to be mended at these URLs, but for those that are site-wide."""
        rows = self._execute(
            f"SELECT url, {_QUOTE} FROM pages g CROSS JOIN passages p ON home = g.id "
            "CROSS JOIN shown ON passage = p.id AND page = home "
            "WHERE url IN (SELECT value FROM json_each(?)) AND site = ? AND NOT site_wide",
            (json.dumps(list(addresses)), site),
        )
        return ((row[0], _quote(*row[1:])) for row in rows)

    def strays(self) -> list[int]:
        """The passages that their home has lost, and that other pages still show."""
        shown = "SELECT 1 FROM shown WHERE passage = p.id"
        sql = f"SELECT id FROM passages p WHERE NOT EXISTS ({shown} AND page = home) AND EXISTS ({shown})"
        return [passage for (passage,) in self._execute(sql)]

    def in_order(self, most_urls: int | None) -> Iterator[tuple[Quote, Source, Section, int, bool, list[str]]]:
        """Each passage with its home, its section there, its number of pages, if it is site-wide, and other URLs."""
        rows = self._execute(
            f"SELECT {_QUOTE}, {_SOURCE}, section, (SELECT count(*) FROM shown WHERE passage = p.id), site_wide, p.id "
            "FROM passages p CROSS JOIN shown ON passage = p.id AND page = home CROSS JOIN pages g ON g.id = home "
            "ORDER BY keyword, site, site_wide DESC, url, place, text"
        )
        others = (
            "SELECT url FROM shown JOIN pages g ON g.id = page WHERE passage = ? AND page != ? ORDER BY url LIMIT ?"
        )
        most = -1 if most_urls is None else most_urls
        for *row, section, pages, site_wide, passage in rows:
            home = Source(*row[3:])
            urls = [url for (url,) in self._execute(others, (passage, home.id, most))] if pages > 1 else []
            yield _quote(*row[:3]), home, section_from(section), pages, bool(site_wide), urls

    def _one(self, sql: str, *parameters: object) -> int:
        return int((self._execute(sql, parameters).fetchone() or (0,))[0])
