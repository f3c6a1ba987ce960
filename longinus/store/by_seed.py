"""--by seed: one row for each row that the user gave."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from longinus.model import Reason, State, Strategy
from longinus.query.keywords import Keyword
from longinus.store.database import Database

OURS = ("final_url", "state", "reason", "pages", "complete")


def seed_columns(database: Database, keywords: Sequence[Keyword]) -> list[str]:
    """The user's own, ours, and one for each keyword. Ours keep their names where two would be the same."""
    taken = set(OURS)

    def free(name: str, prefix: str) -> str:
        while name in taken:
            name = prefix + name
        taken.add(name)
        return name

    counts = [free(keyword.text, "keyword_") for keyword in keywords]
    return [*(free(name, "seed_") for name in _sheet(database)["columns"]), *OURS, *counts]


def _sheet(database: Database) -> dict[str, Any]:
    sheet: dict[str, Any] = database.get("sheet") or {"columns": ["url"], "rows": []}
    in_sheet = {given for _, given, _ in sheet["rows"]}
    blank = [""] * (len(sheet["columns"]) - 1)
    typed = database.execute("SELECT given, url FROM seeds ORDER BY id").fetchall()
    return sheet | {
        "rows": sheet["rows"] + [[[url, *blank], given, None] for given, url in typed if given not in in_sheet]
    }


def seed_rows(database: Database, keywords: Sequence[Keyword], strategy: Strategy) -> Iterator[dict[str, Any]]:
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
