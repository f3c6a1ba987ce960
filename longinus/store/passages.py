"""The passages of a hunt's hits: read from its database, and folded in a scratch one, so that memory does not grow."""

from __future__ import annotations

import hashlib
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache, partial
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from longinus.model import Section
from longinus.store import sqlite
from longinus.store.database import Database
from longinus.store.matches import section_from

# A page's passages lie together, so they are written in order and read at once. Indexes are made when all are there.
_TABLES = """
CREATE TABLE pages (id INTEGER PRIMARY KEY, url TEXT, title TEXT, hops INTEGER, site TEXT, list_signs INTEGER);
CREATE TABLE shown (
    page INTEGER, keyword INTEGER, text TEXT, marks TEXT, place INTEGER, section TEXT, is_name INTEGER, passage INTEGER,
    is_quoted INTEGER DEFAULT 0, PRIMARY KEY (page, passage)
) WITHOUT ROWID;
-- Only the passages that several pages show. Any other is at home on the page that has it and does not just quote it.
CREATE TABLE settled (passage INTEGER PRIMARY KEY, home INTEGER, site_wide INTEGER, is_heading INTEGER);
CREATE TABLE folded (passage INTEGER);
CREATE TABLE titles (
    page INTEGER, keyword INTEGER, text TEXT, marks TEXT, place INTEGER, section TEXT, is_name INTEGER
);
CREATE TABLE title_parts (id INTEGER PRIMARY KEY, pages INTEGER);
"""
_ADD_PAGE = "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?)"
_ADD = "INSERT OR IGNORE INTO shown VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)"
_ADD_QUOTED = "INSERT OR IGNORE INTO shown VALUES (?, ?, ?, ?, ?, ?, 0, ?, 1)"
_SHOWING = "s.page, s.keyword, s.text, s.marks, s.place, s.section, s.is_name"
_SOURCE = "g.id, g.url, g.title, g.hops, g.site, g.list_signs"
_WITH_SETTLED = "LEFT JOIN settled t ON t.passage = s.passage"
_AT_HOME = "coalesce(t.home = s.page, NOT s.is_quoted)"
_BATCH = 1000  # rows
_FEW = 20  # pages


class Source(NamedTuple):
    """A page with a hit."""

    id: int
    url: str
    title: str
    hops: int
    site: str
    list_signs: int  # how much it looks like a list of other pages


class Showing(NamedTuple):
    """A passage on one page, with its marks and its section as the hunt's database has them.

    It holds only numbers and texts, since sqlite3 takes far longer to bind a bool or a None.
    """

    page: int
    keyword: int
    text: str
    saved_marks: str
    place: int  # among the page's passages
    section: str
    is_name: int  # 1 if it is what the page's title calls the page

    @property
    def marks(self) -> tuple[int, ...]:
        """The start and the end of each match."""
        return _marks(self.saved_marks)


def found(
    database: Database, delivered_only: bool, only_news: bool = False
) -> Iterator[tuple[tuple[int, str, str, int], list[Showing]]]:
    """The id, URL, title and hops of each page with a hit, and its passages."""
    rows = database.stream(
        "SELECT url_id, keyword, text, p.marks, place, coalesce(section, ''), 0 FROM hit_passages p "
        f"JOIN hits h USING (url_id, keyword) WHERE {'delivered = 1' if delivered_only else 'true'} "
        f"AND p.fresh >= {int(only_news)} ORDER BY url_id, keyword, place"
    )
    pages = database.stream(
        "SELECT id, url, coalesce(title, ''), hops FROM urls WHERE id IN (SELECT url_id FROM hits) ORDER BY id"
    )
    with closing(rows), closing(pages):
        waiting = iter(pages)
        for number, its in groupby(rows, itemgetter(0)):
            while (page := next(waiting))[0] != number:
                pass
            yield page, list(map(_showing, its))


def of_hit(database: Database, url: str, keyword: int, only_news: bool) -> list[tuple[str, tuple[int, ...], Section]]:
    """The text, marks and section of each passage."""
    rows = database.execute(
        "SELECT text, marks, section FROM hit_passages "
        "WHERE url_id = (SELECT id FROM urls WHERE url = ?) AND keyword = ? AND fresh >= ? ORDER BY place",
        (url, keyword, int(only_news)),
    )
    return [(text, _marks(marks), section_from(section)) for text, marks, section in rows]


def web_pages(database: Database) -> Iterable[tuple[int, str]]:
    """The id and URL of each page that was read, but for documents, which have no menu or footer of the site's."""
    kinds = "state IN ('read', 'partial') AND coalesce(format, 'html') = 'html'"
    return database.stream(f"SELECT id, url FROM urls WHERE {kinds} ORDER BY id")


def links_of(database: Database, url_id: int) -> frozenset[str]:
    targets = database.one("SELECT targets FROM links WHERE url_id = ?", url_id) or ""
    return frozenset(line[1:].partition("\t")[0] for line in targets.split("\n") if line)


@lru_cache(4096)
def _marks(saved: str) -> tuple[int, ...]:
    return tuple(json.loads(saved))


def _digest(value: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(value).encode(), digest_size=8).digest(), "big", signed=True)


# The scratch database does not outlive its process, so Python's own hash will do if it has 64 bits.
_key: Callable[[object], int] = hash if sys.hash_info.width >= 64 else _digest
_section = lru_cache(256)(section_from)
# This is `Showing._make`, less a call in Python for each of a million rows.
_showing: Callable[[Iterable[Any]], Showing] = partial(tuple.__new__, Showing)


class Folding:
    """Which pages show which passage. The same words on two sites are two passages."""

    def __init__(self) -> None:
        self._connection = sqlite.connect("", f"PRAGMA cache_size = -8000; PRAGMA journal_mode = OFF; {_TABLES} BEGIN;")
        self._execute, self._execute_many = self._connection.execute, self._connection.executemany
        self._pages: list[Source] = []
        self._shown: list[tuple[object, ...]] = []

    def close(self) -> None:
        self._connection.close()

    def add_page(self, page: Source, showings: Iterable[Showing]) -> None:
        """They are written in batches, and the last ones by `index`. Of two with the same words, the first counts."""
        self._pages.append(page)
        self._shown += [(*each, _key((page.site, each.keyword, each.text))) for each in showings]
        if len(self._shown) + len(self._pages) > _BATCH:
            self._write()

    def _write(self) -> None:
        self._execute_many(_ADD_PAGE, self._pages)
        self._execute_many(_ADD, self._shown)
        self._pages, self._shown = [], []

    def index(self) -> None:
        """After the last page."""
        self._write()
        self._execute("CREATE INDEX shown_by_passage ON shown (passage)")
        self._execute("CREATE INDEX pages_by_url ON pages (url)")

    def add(self, site: str, showing: Showing) -> None:
        self._execute(_ADD, (*showing, _key((site, showing.keyword, showing.text))))

    def fold(self, page: Source, excerpts: Sequence[tuple[Showing, Sequence[Showing]]]) -> None:
        """In place of each excerpt, the page then shows the passages that it quotes."""
        gone = [(page.id, _key((page.site, each.keyword, each.text))) for each, _ in excerpts]
        self._execute_many("DELETE FROM shown WHERE page = ? AND passage = ?", gone)
        self._execute_many("INSERT INTO folded SELECT passage FROM shown WHERE passage = ?2 LIMIT 1", gone)
        quoted = [
            (page.id, keyword, text, marks, each.place, each.section, _key((page.site, keyword, text)))
            for each, sources in excerpts
            for _, keyword, text, marks, _, _, _ in sources
        ]
        self._execute_many(_ADD_QUOTED, quoted)

    def put_title_aside(self, site: str, title: Showing, parts: Iterable[object]) -> None:
        """Counts its `parts`, for `titles_with`."""
        self._execute("INSERT INTO titles VALUES (?, ?, ?, ?, ?, ?, ?)", title)
        count = "INSERT INTO title_parts VALUES (?, 1) ON CONFLICT (id) DO UPDATE SET pages = pages + 1"
        self._execute_many(count, [(_key((site, part)),) for part in parts])

    def titles(self) -> Iterator[tuple[str, Showing]]:
        """Those that were put aside, each with its site."""
        rows = self._execute(f"SELECT site, {_SHOWING} FROM titles s JOIN pages g ON g.id = s.page")
        return ((row[0], _showing(row[1:])) for row in rows)

    def titles_with(self, site: str, part: object) -> int:
        return self._one("SELECT pages FROM title_parts WHERE id = ?", _key((site, part)))

    def count_pages(self, site: str, keyword: int, text: str) -> int:
        return self._one("SELECT count(*) FROM shown WHERE passage = ?", _key((site, keyword, text)))

    def shared(self) -> Iterator[tuple[int, str, int]]:
        """The id, site and number of pages of each passage that is on several."""
        counts = "SELECT passage, min(page) AS page, count(*) AS pages FROM shown GROUP BY 1 HAVING count(*) > 1"
        return self._execute(f"SELECT passage, site, c.pages FROM ({counts}) c JOIN pages g ON g.id = c.page")

    def pages_with(self, passage: int, most: int) -> list[tuple[Source, bool]]:
        """And whether it is their name. Those come first, and then the nearest to their seeds."""
        sql = f"SELECT {_SOURCE}, is_name FROM shown JOIN pages g ON g.id = page WHERE passage = ?"
        rows = self._execute(f"{sql} ORDER BY is_name DESC, hops, length(url), url LIMIT ?", (passage, most))
        return [(Source(*row[:-1]), row[-1]) for row in rows]

    def settle(self, passage: int, home: Source, site_wide: bool, is_heading: bool) -> None:
        self._execute("INSERT OR REPLACE INTO settled VALUES (?, ?, ?, ?)", (passage, home.id, site_wide, is_heading))

    def names_on(self, page: int) -> list[Showing]:
        return list(map(_showing, self._execute(f"SELECT {_SHOWING} FROM shown s WHERE page = ? AND is_name", (page,))))

    def pages_that_may_quote(self) -> Iterator[Source]:
        """Those that look like lists or show another page's heading, and have more than names and what is site-wide."""
        headings = "SELECT page FROM settled CROSS JOIN shown USING (passage) WHERE is_heading AND home != page"
        own_words = "NOT (is_name OR coalesce(site_wide OR is_heading, false))"
        self._execute(
            f"CREATE TABLE quoting AS SELECT id FROM pages g WHERE (list_signs OR id IN ({headings})) "
            f"AND EXISTS (SELECT 1 FROM shown s {_WITH_SETTLED} WHERE page = g.id AND {own_words})"
        )
        return map(Source._make, self._execute(f"SELECT {_SOURCE} FROM quoting CROSS JOIN pages g USING (id)"))

    def shown_on(self, page: Source) -> list[tuple[Showing, bool, str | None]]:
        """Each with whether it is site-wide, and the URL of the page whose heading it is."""
        rows = self._execute(
            f"SELECT {_SHOWING}, site_wide, (SELECT url FROM pages WHERE is_heading AND id = home) "
            f"FROM shown s {_WITH_SETTLED} WHERE page = ? ORDER BY keyword, place, text",
            (page.id,),
        )
        return [(_showing(row[:-2]), row[-2], row[-1]) for row in rows]

    def at_home_on(self, addresses: Iterable[str], linking: Source) -> Iterator[Showing]:
        """The passages to mend at those URLs of a page's site that look less like a list. None is site-wide."""
        rows = self._execute(
            f"SELECT {_SHOWING} FROM json_each(?) CROSS JOIN pages g ON url = value CROSS JOIN shown s ON page = g.id "
            f"{_WITH_SETTLED} WHERE site = ? AND list_signs < ? AND {_AT_HOME} AND site_wide IS NOT true",
            (json.dumps(sorted(addresses)), linking.site, linking.list_signs),
        )
        return map(_showing, rows)

    def strays(self) -> Iterator[int]:
        """The passages that their home has lost, and that other pages still show."""
        shown = f"SELECT 1 FROM shown s {_WITH_SETTLED} WHERE s.passage = f.passage"
        self._execute(
            "CREATE TABLE strays AS SELECT DISTINCT passage FROM folded f "
            f"WHERE EXISTS ({shown}) AND NOT EXISTS ({shown} AND {_AT_HOME})"
        )
        return (passage for (passage,) in self._execute("SELECT passage FROM strays"))

    def in_order(
        self, most_urls: int | None
    ) -> Iterator[tuple[int, str, tuple[int, ...], str, str, Section, int, bool, list[str]]]:
        """Each passage's keyword, text and marks; its home's URL, title and section; its number of pages, whether it
        is site-wide, and its other URLs."""
        others = "FROM shown o CROSS JOIN pages ON id = o.page WHERE o.passage = s.passage AND o.page != s.page"
        # Most passages are on a few pages, whose addresses come with their row. The rest take two more questions.
        few = f"SELECT group_concat(url, char(10)) FROM (SELECT url {others} LIMIT {_FEW})"
        rows = self._execute(
            f"SELECT keyword, text, marks, url, title, section, site_wide IS true, s.passage, ({few}) "
            f"FROM shown s {_WITH_SETTLED} CROSS JOIN pages g ON g.id = s.page WHERE {_AT_HOME} "
            "ORDER BY keyword, site, 7 DESC, url, place, text"
        )
        for keyword, text, marks, url, title, section, site_wide, passage, listed in rows:
            urls = sorted(listed.split("\n")) if listed else []
            pages, urls = (
                (len(urls) + 1, urls[:most_urls]) if len(urls) < _FEW else self._spread(passage, url, most_urls)
            )
            yield keyword, text, _marks(marks), url, title, _section(section), pages, bool(site_wide), urls

    def _spread(self, passage: int, home: str, most_urls: int | None) -> tuple[int, list[str]]:
        sql = "SELECT url FROM shown JOIN pages g ON g.id = page WHERE passage = ? AND url != ? ORDER BY url LIMIT ?"
        others = [url for (url,) in self._execute(sql, (passage, home, -1 if most_urls is None else most_urls))]
        return self._one("SELECT count(*) FROM shown WHERE passage = ?", passage), others

    def _one(self, sql: str, *parameters: object) -> int:
        return int((self._execute(sql, parameters).fetchone() or (0,))[0])
