"""What a report says, read from a hunt's database."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from longinus.model import Hit, Page, Row, Summary
from longinus.query.keywords import Keyword
from longinus.query.snippets import SNIPPETS
from longinus.report.lines import passages
from longinus.settings import Settings
from longinus.store import results
from longinus.store.database import Database

_LONGEST_ROUTE = 6

Passage = tuple[str, str, str]  # before the match, the match, after it


class Stop(NamedTuple):
    """A page on the way from a seed."""

    url: str
    title: str | None


class Depth(NamedTuple):
    hops: int
    with_hits: int
    without: int
    not_read: int


@dataclass(frozen=True)
class Findings:
    settings: Settings
    summary: Summary
    keywords: list[str]
    seeds: list[str]
    ended_at: float | None
    lost_seeds: list[Page]
    missing: list[Page]
    depths: list[Depth]
    hits: dict[str, list[Hit]]  # for every keyword
    routes: dict[str, list[Stop | None]]  # from the seed to each hit's parent. None stands for pages left out.
    columns: Sequence[str] | None
    rows: list[Row]


def gather(
    database: Database,
    keywords: Sequence[Keyword],
    summary: Summary,
    settings: Settings,
    columns: Sequence[str] | None,
    written: Sequence[Hit | Row],
) -> Findings:
    hits: dict[str, list[Hit]] = {}
    if columns is None:
        hits = {keyword.text: [] for keyword in keywords}
        for hit in written if settings.watch else _hits(database, keywords, summary.hits):
            if isinstance(hit, Hit):
                hits.setdefault(hit.keyword, []).append(hit)
    lost_seeds = results.lost_seeds(database)
    lost = {page.url for page in lost_seeds}
    return Findings(
        settings=settings,
        summary=summary,
        keywords=[keyword.text for keyword in keywords],
        seeds=list(dict.fromkeys(url for (url,) in database.execute("SELECT url FROM seeds ORDER BY id"))),
        ended_at=database.one("SELECT max(ended_at) FROM urls"),
        lost_seeds=lost_seeds,
        missing=[page for page in results.pages(database, "u.state = 'missing'") if page.url not in lost],
        depths=_depths(database),
        hits=hits,
        routes=_routes(database, [hit for each in hits.values() for hit in each]),
        columns=columns,
        rows=[row for row in written if isinstance(row, Row)],
    )


def _hits(database: Database, keywords: Sequence[Keyword], most: int) -> Iterator[Hit]:
    """As many as the summary counts: those past --max-hits are in the table too."""
    rows = database.execute(
        "SELECT u.url, h.keyword, u.title, h.count, h.snippets, h.marks, u.hops, parent.url, seeds.url, seeds.tag "
        "FROM hits h JOIN urls u ON u.id = h.url_id LEFT JOIN urls parent ON parent.id = u.parent_id "
        "JOIN seeds ON seeds.id = u.seed_id ORDER BY h.delivered DESC, h.url_id LIMIT ?",
        (most,),
    )
    for url, keyword, title, count, snippets, marks, hops, parent, seed, tag in rows:
        found = (url, keywords[keyword].text, title or "", count, json.loads(snippets))
        yield Hit(*found, hops, parent, seed, tag, _marks=tuple(map(tuple, json.loads(marks))))


def _depths(database: Database) -> list[Depth]:
    rows = database.execute(
        "SELECT hops, count(*) FILTER (WHERE seen AND hit), count(*) FILTER (WHERE seen AND NOT hit), "
        "count(*) FILTER (WHERE NOT seen) FROM (SELECT hops, state IN ('read', 'partial') AS seen, "
        "EXISTS (SELECT 1 FROM hits WHERE url_id = id) AS hit "
        "FROM urls WHERE state IN ('read', 'partial', 'unread', 'queued')) AS counted GROUP BY hops ORDER BY hops"
    )
    return [Depth(*row) for row in rows]


def _routes(database: Database, hits: Sequence[Hit]) -> dict[str, list[Stop | None]]:
    sql = "SELECT u.title, parent.url FROM urls u LEFT JOIN urls parent ON parent.id = u.parent_id WHERE u.url = ?"
    ways: dict[str | None, list[Stop | None]] = {None: []}  # to each page, with itself as the last stop
    for hit in hits:
        climbed: dict[str, Stop] = {}
        url = hit.parent
        while url is not None and url not in ways and url not in climbed:
            title, parent = database.execute(sql, (url,)).fetchone() or (None, None)
            climbed[url], url = Stop(url, title), parent
        way = ways.get(url, [])
        for stop in reversed(climbed.values()):
            way = [*way, stop] if len(way) < _LONGEST_ROUTE else [way[0], None, *way[3:], stop]
            ways[stop.url] = way
    return {hit.url: ways[hit.parent] for hit in hits}


def fold_repeats(hits: Sequence[Hit]) -> tuple[list[tuple[Hit, list[Passage]]], dict[Passage, list[Hit]]]:
    """One keyword's hits: those with more to them than repeats, with their own passages; and each repeat's pages."""
    said = [(hit, tuple(passages(hit))) for hit in sorted(hits, key=lambda hit: (-hit.count, hit.hops, hit.url))]
    pages = defaultdict(list)
    for hit, its in said:
        for passage in dict.fromkeys(its):
            pages[passage].append(hit)
    by_spread = sorted(pages.items(), key=lambda each: -len(each[1]))
    # A heading stands on three or four pages: its own, its neighbours' and the contents. That is not yet many.
    many = 5 if len(hits) > 5 else 3
    repeats = {passage: on for passage, on in by_spread if len(on) >= many}
    fewest = {its: hit.count for hit, its in said}
    alike = Counter((its, hit.count) for hit, its in said)
    listed = []
    for hit, its in said:
        own = [passage for passage in dict.fromkeys(its) if passage not in repeats]
        # A match close behind another has no snippet of its own, as in a footer of two lines.
        usual = 0 < len(its) < SNIPPETS and hit.count == fewest[its] and alike[its, hit.count] >= many
        if own or not (usual or hit.count <= sum(map(_times, its))):
            listed.append((hit, own))
    return sorted(listed, key=lambda each: not each[1]), repeats


def _times(passage: Passage) -> int:
    return "".join(passage).lower().count(passage[1].lower()) if passage[1] else 1
