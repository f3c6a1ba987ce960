"""What a report says, read from a hunt's database. Its results wait on disk, so that memory does not grow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from longinus.model import Hit, Row, State, Summary
from longinus.query.keywords import Keyword
from longinus.report.passages import Passage, passages
from longinus.report.relevance import in_order, listed_hits
from longinus.settings import Settings
from longinus.store import queries, results
from longinus.store.database import Database
from longinus.store.spool import Spool, SpooledList

_LONGEST_ROUTE = 6
_REMEMBERED_ROUTES = 5000


class Breadcrumb(NamedTuple):
    """A page on the way from a seed."""

    url: str
    title: str | None


class Handout(NamedTuple):
    """What makes a report one for readers who have no command line."""

    options: str  # in words
    note: Callable[[Mapping[str, Any]], str]  # says where on its page a hit or a passage is, from its fields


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
        written: Iterable[Hit | Row],
        spool: Spool,
        running: bool | None = None,
        handout: Handout | None = None,
    ) -> None:
        self.running, self.handout, self._database = running, handout, database
        self.statuses: Mapping[tuple[str, str], str] = {}  # on a server's list, by a passage's keyword and text
        self.settings, self.summary, self.columns = settings, summary, columns
        self.keywords = [keyword.text for keyword in keywords]
        self.seeds = queries.seed_urls(database)
        self.ended_at: float | None = queries.last_visit_time(database)
        self.depths = queries.depths(database)
        self.lost_seeds = results.lost_seeds(database)
        lost = {page.url for page in self.lost_seeds}
        self.missing = [page for page in queries.pages_in(database, State.MISSING) if page.url not in lost]
        self._routes: dict[str, list[Breadcrumb | None]] = {}  # to each page, with itself as the last stop
        self.rows: SpooledList[Row] = spool.new_list()
        # These three are by keyword. `hits` has every keyword, and puts the most matches first.
        self.hits: dict[str, SpooledList[Hit]] = {each: spool.new_list() for each in self.keywords if columns is None}
        self.passages: dict[str, SpooledList[Passage]] = {}
        self.matches = Counter[str]()
        self.pages_with_hits: SpooledList[None] = spool.new_list()
        for result in written:
            if isinstance(result, Row) and (columns or result.kind != "passage"):
                self.rows.add(result)
            elif isinstance(result, Hit) and columns is None and settings.tells_only_news:
                self._add(result)
        if columns is None and not settings.tells_only_news:
            self._read_hits(keywords, spool)
        self.keywords_found = sum(map(bool, self.hits.values()))

    def _read_hits(self, keywords: Sequence[Keyword], spool: Spool) -> None:
        """As many as the summary counts: those past --max-hits are in the table too."""
        database, most = self._database, self.summary.hits
        for hit in listed_hits(database, keywords, self.settings, most):
            self._add(hit)
        for passage in in_order(passages(database, keywords, most), database, keywords, self.settings):
            if passage.keyword not in self.passages:
                self.passages[passage.keyword] = spool.new_list()
            self.passages[passage.keyword].add(passage)

    def _add(self, hit: Hit) -> None:
        self.hits[hit.keyword].add(hit, key=f"{10**12 - hit.count:013} {hit.hops:010} {hit.url}")
        self.pages_with_hits.add(None, key=hit.url)
        self.matches[hit.keyword] += hit.count

    def route_to(self, url: str | None) -> list[Breadcrumb | None]:
        """From the seed. None stands for pages left out."""
        if len(self._routes) > _REMEMBERED_ROUTES:
            self._routes.clear()
        climbed: dict[str, Breadcrumb] = {}
        while url is not None and url not in self._routes and url not in climbed:
            title, parent = queries.title_and_parent(self._database, url)
            climbed[url], url = Breadcrumb(url, title), parent
        route = self._routes.get(url or "", [])
        for stop in reversed(climbed.values()):
            route = [*route, stop] if len(route) < _LONGEST_ROUTE else [route[0], None, *route[3:], stop]
            self._routes[stop.url] = route
        return route
