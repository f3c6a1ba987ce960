"""What a report says, read from a hunt's database."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from longinus.model import SNIPPETS, Hit, Row, State, Summary
from longinus.query.keywords import Keyword
from longinus.report.lines import passages
from longinus.settings import Settings
from longinus.store import queries, results
from longinus.store.database import Database

_LONGEST_ROUTE = 6

Passage = tuple[str, str, str]  # before the match, the match, after it


class Breadcrumb(NamedTuple):
    """A page on the way from a seed."""

    url: str
    title: str | None


class Findings:
    """With `columns`, the results are the rows that were `written`. A watch's hits, too, are only those."""

    def __init__(
        self,
        database: Database,
        keywords: Sequence[Keyword],
        summary: Summary,
        settings: Settings,
        columns: Sequence[str] | None,
        written: Sequence[Hit | Row],
    ) -> None:
        self.settings, self.summary, self.columns = settings, summary, columns
        self.keywords = [keyword.text for keyword in keywords]
        self.seeds = queries.seed_urls(database)
        self.ended_at: float | None = queries.last_visit_time(database)
        self.depths = queries.depths(database)
        self.lost_seeds = results.lost_seeds(database)
        lost = {page.url for page in self.lost_seeds}
        self.missing = [page for page in queries.pages_in(database, State.MISSING) if page.url not in lost]
        self.rows = [row for row in written if isinstance(row, Row)]
        self.hits: dict[str, list[Hit]] = {}  # for every keyword
        if columns is None:
            self.hits = {keyword: [] for keyword in self.keywords}
            # As many as the summary counts: those past --max-hits are in the table too.
            for hit in written if settings.watch else queries.hits(database, keywords, summary.hits):
                if isinstance(hit, Hit):
                    self.hits.setdefault(hit.keyword, []).append(hit)
        self.routes = _routes(database, [hit for each in self.hits.values() for hit in each])


def _routes(database: Database, hits: Sequence[Hit]) -> dict[str, list[Breadcrumb | None]]:
    """From the seed to each hit's parent. None stands for pages left out."""
    ways: dict[str | None, list[Breadcrumb | None]] = {None: []}  # to each page, with itself as the last stop
    for hit in hits:
        climbed: dict[str, Breadcrumb] = {}
        url = hit.parent
        while url is not None and url not in ways and url not in climbed:
            title, parent = queries.title_and_parent(database, url)
            climbed[url], url = Breadcrumb(url, title), parent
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
