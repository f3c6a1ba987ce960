"""Reads a hunt's pages, hits and summary from its database."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from longinus.model import Hit, Page, Reason, State, Strategy, Summary
from longinus.query.keywords import Keyword
from longinus.store.database import Database
from longinus.store.left_out import left_out
from longinus.task import Origin

_ROUTE = "u.hops, parent.url, seeds.url, seeds.tag"
_WITH_ROUTE = "LEFT JOIN urls parent ON parent.id = u.parent_id JOIN seeds ON seeds.id = u.seed_id"


def pages(database: Database, where: str, *parameters: object) -> Iterator[Page]:
    """`where` is about the table `urls u`."""
    columns = "u.url, u.state, u.reason, u.detail, u.http_status, u.redirect_to, u.via, u.title"
    sql = f"SELECT {columns}, {_ROUTE} FROM urls u {_WITH_ROUTE} WHERE {where} ORDER BY u.id"
    for url, state, reason, *rest in database.stream(sql, parameters):
        yield Page(url, State(state), reason and Reason(reason), *rest)


def hits(
    database: Database, keywords: Sequence[Keyword], where: str, with_text: bool = True
) -> Iterator[tuple[tuple[int, int], Hit]]:
    """Each with its key in the table `hits`."""
    kept = "text, html" if with_text else "NULL, NULL"
    rows = database.stream(
        f"SELECT hits.url_id, hits.keyword, u.url, u.title, count, snippets, marks, {kept}, {_ROUTE} FROM hits "
        f"JOIN urls u ON u.id = hits.url_id {_WITH_ROUTE} LEFT JOIN texts ON texts.url_id = u.id WHERE {where} "
        "ORDER BY hits.url_id, hits.keyword"
    )
    for url_id, keyword, url, title, count, snippets, marks, text, html, hops, parent, seed, tag in rows:
        spans: Any = tuple(map(tuple, json.loads(marks)))
        found = (keywords[keyword].text, title or "", count, json.loads(snippets))
        yield (url_id, keyword), Hit(url, *found, hops, parent, seed, tag, text or "", html, spans)


def summary(database: Database, strategy: Strategy, seconds: float, all_hits: bool = False) -> Summary:
    """It counts the hits that were delivered, or else `all_hits` that the database has."""
    states, reasons = Counter[str](), Counter[str]()
    # A flaw is of the source itself, such as an archive that is cut short.
    spoiled = bool(database.get("flaw") or database.get("lost_rows"))
    counts = database.execute("SELECT state, reason, inside, count(*) FROM urls GROUP BY state, reason, inside")
    for state, reason, inside, count in counts:
        if state == State.EXCLUDED and not reason:  # a sitemap
            continue
        states[state] += count
        reasons[reason] += count
        if state in (State.PARTIAL, State.UNREAD, State.QUEUED):
            spoiled |= bool(inside) or strategy != Strategy.SHALLOW_LINKS
    hits = Counter(dict(database.execute("SELECT delivered, count(*) FROM hits GROUP BY delivered").fetchall()))
    return Summary(
        hits=hits.total() if all_hits else hits[1],
        pages={state.value: states[state] for state in State},
        reasons={reason.value: reasons[reason] for reason in Reason if reasons[reason]},
        complete=states["read"] > 0 and not spoiled and (all_hits or not hits[0]) and not lost_seeds(database),
        seconds=round(seconds, 2),
        problems=list(pages(database, "u.state IN ('partial', 'unread')")),
        left_out=left_out(database),
    )


def lost_seeds(database: Database) -> list[Page]:
    """Where typed seeds ended, if there was nothing to read there."""
    ends = "SELECT final_id FROM seeds WHERE origin != ?"
    return list(pages(database, f"u.id IN ({ends}) AND u.state IN ('missing', 'excluded')", Origin.SEARCH))
