"""One row for each site of a list: what became of it, and how many of its pages have each keyword."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from longinus.model import Reason, State, Strategy
from longinus.query.keywords import Keyword
from longinus.store import near, site_hits
from longinus.store.database import Database

_OURS = ("final_url", "state", "reason", "pages", "complete")
_OUTCOME = "outcome"
NEAR_MISS, OFFSITE = "near-miss", "offsite"  # reasons of a row
# Of a site with no page read, by the reason or else the state of its first.
_OUTCOMES: dict[object, str] = {
    Reason.PARKED: "parked",
    **dict.fromkeys((Reason.NETWORK, Reason.TIMEOUT, Reason.TLS, Reason.HTTP_ERROR, Reason.REDIRECT_LOOP), "down"),
    **dict.fromkeys((Reason.BLOCKED, Reason.ROBOTS, Reason.LOGIN), "blocked"),
    State.MISSING: "missing",
    State.QUEUED: "not visited",
}


def seed_columns(database: Database, keywords: Sequence[Keyword]) -> list[str]:
    """The user's, ours, and one for each keyword. Ours keep their names where two would be the same."""
    ours = [_OUTCOME, *_OURS]
    taken = set(ours)

    def free(name: str, prefix: str) -> str:
        while name in taken:
            name = prefix + name
        taken.add(name)
        return name

    counts = [free(keyword.text, "keyword_") for keyword in keywords]
    return [*(free(name, "seed_") for name in _sheet(database)["columns"]), *ours, *counts]


def seed_rows(database: Database, keywords: Sequence[Keyword], strategy: Strategy) -> Iterator[dict[str, Any]]:
    """One for each row that the user gave."""
    columns, flawed = seed_columns(database, keywords), bool(database.get("flaw"))
    unlisted = set(database.get("unlisted", ()))  # the archive's index failed before it got to them
    seeds = {
        given: rest
        for given, *rest in database.execute(
            "SELECT given, scope_id, u.url, u.state, u.reason FROM seeds s "
            "LEFT JOIN urls u ON u.id = coalesce(s.final_id, s.url_id)"
        )
    }
    read, hits, gaps = _pages_read(database), site_hits.counts(database), _gaps(database, strategy)
    # Why a site that was read whole may yet have a keyword that it shows no hit for.
    doubts = dict.fromkeys(near.scopes_with_one(database), NEAR_MISS)
    doubts |= {scope: OFFSITE for scope, keyword in hits.offsite if not hits.own[scope, keyword]}
    for cells, given, problem in _sheet(database)["rows"]:
        scope, final_url, state, reason = seeds.get(given, (None, None, State.UNREAD.value, problem))
        pages = read.get(scope, 0)
        if given in unlisted:
            state, reason = State.UNREAD.value, Reason.NETWORK.value
        elif state is None:  # a folder or an archive has no first page
            final_url, state = given, (State.READ if pages else State.UNREAD).value
        lost = state in (State.MISSING, State.EXCLUDED)
        complete = bool(pages) and not lost and scope not in gaps and not flawed
        if not complete and not reason:
            reason = gaps[scope] if scope in gaps and not lost else Reason.TRUNCATED.value if flawed else state
        outcome = "no address" if problem else _outcome(state, reason, pages)
        counts = [_count(hits, (scope, index)) if pages else None for index in range(len(keywords))]
        ours = [outcome, final_url, state, reason or doubts.get(scope), pages, complete]
        yield dict(zip(columns, [*cells, *ours, *counts], strict=True))


def _outcome(state: str, reason: str | None, pages: int) -> str:
    """By the site's first page, unless that tells nothing."""
    if known := _OUTCOMES.get(reason if state == State.UNREAD else state):
        return known
    return "read" if pages else _OUTCOMES.get(reason, "unreadable")


def _count(hits: site_hits.SiteHits, key: tuple[Any, int]) -> int | None:
    """Not known, if only another site's document has the keyword."""
    return hits.own[key] or (None if hits.offsite[key] else 0)


def outcomes(database: Database, strategy: Strategy) -> Counter[str]:
    return Counter(row[_OUTCOME] for row in seed_rows(database, (), strategy))


def _sheet(database: Database) -> dict[str, Any]:
    sheet: dict[str, Any] = database.get("sheet") or {"columns": ["url"], "rows": []}
    in_sheet = {given for _, given, _ in sheet["rows"]}
    blank = [""] * (len(sheet["columns"]) - 1)
    typed = database.execute("SELECT given, url FROM seeds ORDER BY id").fetchall()
    return sheet | {
        "rows": sheet["rows"] + [[[url, *blank], given, None] for given, url in typed if given not in in_sheet]
    }


def _pages_read(database: Database) -> dict[int, int]:
    reached = "FROM arrivals a JOIN urls u ON u.id = a.url_id WHERE picked = 1 AND u.state IN ('read', 'partial')"
    return dict(database.execute(f"SELECT scope_id, count(*) {reached} GROUP BY 1").fetchall())


def _gaps(database: Database, strategy: Strategy) -> dict[int, str]:
    """For each scope that was not read whole, the most common reason."""
    counts = "u.inside = 1" if strategy == Strategy.SHALLOW_LINKS else "true"
    why = "CASE WHEN picked = 0 THEN 'max-pages-per-seed' ELSE coalesce(u.reason, u.state) END"
    rows = database.execute(
        f"SELECT scope_id, why, count(*) FROM (SELECT scope_id, u.id, {why} AS why "
        "FROM arrivals a JOIN urls u ON u.id = a.url_id "
        f"WHERE {counts} AND (u.state IN ('partial', 'unread', 'queued') OR picked = 0) "
        # A trap or a sitemap has no arrival, and belongs to the seed that first led to it.
        "UNION SELECT scope_id, u.id, u.reason FROM urls u JOIN seeds s ON s.id = u.seed_id "
        f"WHERE {counts} AND u.state = 'unread') AS gaps GROUP BY 1, 2 ORDER BY 2"
    )
    reasons: dict[int, Counter[str]] = defaultdict(Counter)
    for scope, reason, count in rows:
        reasons[scope][reason] = count
    return {scope: each.most_common(1)[0][0] for scope, each in reasons.items()}
