"""What a resumed hunt, a report, an export or a server asks about a hunt's seeds, pages and hits."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from longinus.model import Hit, Page, Reason, State, Strategy
from longinus.query.keywords import Keyword
from longinus.store import results
from longinus.store.database import Database
from longinus.task import Origin

_BY_SEED = ("final_url", "state", "reason", "pages", "complete")  # our own columns
_STORED = "FROM urls u JOIN texts t ON t.url_id = u.id WHERE u.state IN ('read', 'partial')"


class Depth(NamedTuple):
    """How many pages there are at one distance from their seeds."""

    hops: int
    with_hits: int
    without: int
    not_read: int


def typed_seeds(database: Database) -> list[str]:
    return [url for (url,) in database.execute("SELECT given FROM seeds WHERE origin != ?", (Origin.SEARCH,))]


def seed_urls(database: Database) -> list[str]:
    return list(dict.fromkeys(url for (url,) in database.execute("SELECT url FROM seeds ORDER BY id")))


def seed_page(database: Database) -> Page | None:
    """The page at which a hunt of one page ended."""
    ends = ("u.state IN ('read', 'partial')", "u.id IN (SELECT final_id FROM seeds)", "u.state != 'redirect'")
    return next((page for where in ends for page in results.pages(database, where)), None)


def pages_in(database: Database, *states: State) -> Iterator[Page]:
    return results.pages(database, f"u.state IN ({', '.join('?' * len(states))})", *states)


def last_visit_time(database: Database) -> Any:
    return database.one("SELECT max(ended_at) FROM urls")


def depths(database: Database) -> list[Depth]:
    rows = database.execute(
        "SELECT hops, count(*) FILTER (WHERE seen AND hit), count(*) FILTER (WHERE seen AND NOT hit), "
        "count(*) FILTER (WHERE NOT seen) FROM (SELECT hops, state IN ('read', 'partial') AS seen, "
        "EXISTS (SELECT 1 FROM hits WHERE url_id = id) AS hit "
        "FROM urls WHERE state IN ('read', 'partial', 'unread', 'queued')) AS counted GROUP BY hops ORDER BY hops"
    )
    return [Depth(*row) for row in rows]


def title_and_parent(database: Database, url: str) -> tuple[str | None, str | None]:
    sql = "SELECT u.title, parent.url FROM urls u LEFT JOIN urls parent ON parent.id = u.parent_id WHERE u.url = ?"
    return database.execute(sql, (url,)).fetchone() or (None, None)


def redirect_of(database: Database, url: str) -> Any:
    return database.one("SELECT redirect_to FROM urls WHERE url = ?", url)


def is_public_only(database: Database, url: str) -> bool:
    """Whether the hunt kept this page from private addresses."""
    sql = "SELECT min(guarded) FROM arrivals a JOIN scopes s ON s.id = scope_id JOIN urls u ON u.id = url_id"
    return bool(database.one(f"{sql} WHERE u.url = ?", url) != 0)


def has_hit(database: Database, url: str) -> bool:
    return bool(database.one("SELECT 1 FROM hits WHERE url_id = (SELECT id FROM urls WHERE url = ?)", url))


def hits(database: Database, keywords: Sequence[Keyword], most: int | None = None) -> Iterator[Hit]:
    """Without their pages' texts. With `most`, those that were not delivered are the first to be left out."""
    order = "1, 2" if most is None else f"delivered DESC, 1, 2 LIMIT {most}"
    return (hit for _, hit in results.hits(database, keywords, "true", with_text=False, order=order))


def count_stored(database: Database) -> int:
    """A page is stored if it was read, and the save has its text."""
    return int(database.one(f"SELECT count(*) {_STORED}"))


def is_stored(database: Database, url: str) -> bool:
    return bool(database.one(f"SELECT 1 {_STORED} AND u.url = ?", url))


def stored_titles(database: Database) -> Iterable[tuple[str, str | None]]:
    """By URL, so that the order does not depend on the timing of the hunt."""
    return database.stream(f"SELECT u.url, u.title {_STORED} ORDER BY u.url")


def stored_text(database: Database, url: str) -> tuple[str, str | None, str | None]:
    """A page's text, and under --keep-html its HTML and its other pieces as JSON."""
    sql = "SELECT text, html, pieces FROM texts WHERE url_id = (SELECT id FROM urls WHERE url = ?)"
    return database.execute(sql, (url,)).fetchone() or ("", None, None)


def seed_columns(database: Database, keywords: Sequence[Keyword]) -> list[str]:
    """For --by seed: the user's, ours, and one for each keyword. Ours keep their names where two would be the same."""
    taken = set(_BY_SEED)

    def free(name: str, prefix: str) -> str:
        while name in taken:
            name = prefix + name
        taken.add(name)
        return name

    counts = [free(keyword.text, "keyword_") for keyword in keywords]
    return [*(free(name, "seed_") for name in _sheet(database)["columns"]), *_BY_SEED, *counts]


def _sheet(database: Database) -> dict[str, Any]:
    sheet: dict[str, Any] = database.get("sheet") or {"columns": ["url"], "rows": []}
    in_sheet = {given for _, given, _ in sheet["rows"]}
    blank = [""] * (len(sheet["columns"]) - 1)
    typed = database.execute("SELECT given, url FROM seeds ORDER BY id").fetchall()
    return sheet | {
        "rows": sheet["rows"] + [[[url, *blank], given, None] for given, url in typed if given not in in_sheet]
    }


def seed_rows(database: Database, keywords: Sequence[Keyword], strategy: Strategy) -> Iterator[dict[str, Any]]:
    """One for each row that the user gave."""
    columns, flawed = seed_columns(database, keywords), bool(database.get("flaw"))
    unlisted = database.get("unlisted", ())  # the archive's index failed before it got to them
    seeds = {
        given: rest
        for given, *rest in database.execute(
            "SELECT given, scope_id, u.url, u.state, u.reason FROM seeds s "
            "LEFT JOIN urls u ON u.id = coalesce(s.final_id, s.url_id)"
        )
    }
    read, spoiled, hits = _by_scope(database, strategy)
    for cells, given, problem in _sheet(database)["rows"]:
        scope, final_url, state, reason = seeds.get(given, (None, None, State.UNREAD.value, problem))
        pages = read.get(scope, 0)
        if given in unlisted:
            state, reason = State.UNREAD.value, Reason.NETWORK.value
        elif state is None:  # a folder or an archive has no first page
            final_url, state = given, (State.READ if pages else State.UNREAD).value
        complete = bool(pages) and state not in (State.MISSING, State.EXCLUDED) and scope not in spoiled and not flawed
        counts = [hits.get((scope, index), 0) if pages else None for index in range(len(keywords))]
        yield dict(zip(columns, [*cells, final_url, state, reason, pages, complete, *counts], strict=True))


def _by_scope(database: Database, strategy: Strategy) -> tuple[dict[int, int], set[int], dict[tuple[int, int], int]]:
    reached = "FROM arrivals a JOIN urls u ON u.id = a.url_id"
    read = database.execute(
        f"SELECT scope_id, count(*) {reached} WHERE picked = 1 AND u.state IN ('read', 'partial') GROUP BY 1"
    )
    counts = "u.inside = 1" if strategy == Strategy.SHALLOW_LINKS else "true"
    spoiled = database.execute(
        f"SELECT scope_id {reached} WHERE {counts} AND (u.state IN ('partial', 'unread', 'queued') OR picked = 0) "
        # A trap or a sitemap has no arrival, and belongs to the seed that first led to it.
        f"UNION SELECT scope_id FROM urls u JOIN seeds s ON s.id = u.seed_id WHERE {counts} AND u.state = 'unread'"
    )
    hits = database.execute(
        "SELECT scope_id, keyword, count(*) "
        "FROM hits h JOIN arrivals a ON a.url_id = h.url_id WHERE picked = 1 GROUP BY 1, 2"
    )
    return dict(read.fetchall()), {scope for (scope,) in spoiled}, {(scope, word): count for scope, word, count in hits}
