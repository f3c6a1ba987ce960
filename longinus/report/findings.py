"""What a report says, read from a hunt's database."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from longinus.model import Hit, Row, State, Summary
from longinus.query.keywords import Keyword
from longinus.report.passages import Passage, passages
from longinus.report.relevance import in_order, listed_hits
from longinus.settings import Settings
from longinus.store import queries, results
from longinus.store.database import Database

_LONGEST_ROUTE = 6


class Breadcrumb(NamedTuple):
    """A page on the way from a seed."""

    url: str
    title: str | None


class Handout(NamedTuple):
    """What makes a report one for readers who have no command line."""

    options: str  # in words
    statuses: Mapping[tuple[str, str], str]  # of the passages that have one, by their keyword and text


class ReportContent:
    """With `columns`, the results are the rows that were `written`. A watch's hits, too, are only those.

    `running` says whether the hunt goes on, if that is known.
    """

    def __init__(
        self,
        database: Database,
        keywords: Sequence[Keyword],
        summary: Summary,
        settings: Settings,
        columns: Sequence[str] | None,
        written: Sequence[Hit | Row],
        running: bool | None = None,
        handout: Handout | None = None,
    ) -> None:
        self.running, self.handout = running, handout
        self.settings, self.summary, self.columns = settings, summary, columns
        self.keywords = [keyword.text for keyword in keywords]
        self.seeds = queries.seed_urls(database)
        self.ended_at: float | None = queries.last_visit_time(database)
        self.depths = queries.depths(database)
        self.lost_seeds = results.lost_seeds(database)
        lost = {page.url for page in self.lost_seeds}
        self.missing = [page for page in queries.pages_in(database, State.MISSING) if page.url not in lost]
        self.rows = [row for row in written if isinstance(row, Row) and (columns or row.kind != "passage")]
        self.hits: dict[str, list[Hit]] = {}  # for every keyword
        if columns is None:
            self.hits = {keyword: [] for keyword in self.keywords}
            # As many as the summary counts: those past --max-hits are in the table too.
            for hit in written if settings.tells_only_news else listed_hits(database, keywords, settings, summary.hits):
                if isinstance(hit, Hit):
                    self.hits.setdefault(hit.keyword, []).append(hit)
        self.keywords_found = sum(map(bool, self.hits.values()))
        self.passages: dict[str, list[Passage]] = defaultdict(list)  # by keyword
        if columns is None and not settings.tells_only_news:
            for passage in in_order(passages(database, keywords, summary.hits), database, keywords, settings):
                self.passages[passage.keyword].append(passage)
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
