"""Which links come first. An order only sets ranks in the queue, so it changes when a hit is found, never whether."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, SupportsFloat

from longinus.frontier.queue import UNLIMITED, LinkKind, Outlink, Queue, Route, outlinks_in
from longinus.gate import FilterFailed
from longinus.store.database import Database

Priority = Callable[[str, str, str | None], Any]  # (url, text, parent)

FIRST, LAST = -float(UNLIMITED), 1e6  # ranks. The lowest is visited first.
MOST_HOSTS = 1000  # that are asked for room at one time
# SQL on the table `urls`. Seeds and sitemaps have their place whatever the order.
IS_A_LINK = "coalesce(role, '') NOT LIKE '%sitemap' AND NOT EXISTS (SELECT 1 FROM seeds WHERE url_id = urls.id)"

_MAY_BE_READ = f"(state = 'queued' OR reason IN ('repeat', 'view')) AND {IS_A_LINK}"
_RANKED_BY = "ranked_by"  # in the table `meta`
_FARTHEST = 1e300  # PostgreSQL gets its rows as JSON, which has no infinity
_AT_A_TIME = 500


class LinkOrder:
    """--order breadth: the nearest first, and the hosts in turn."""

    name = "breadth"

    def __init__(self, database: Database, queue: Queue) -> None:
        self._database, self._queue = database, queue

    def open(self) -> None:
        """Takes up what the database holds. Ranks that another order gave mean nothing to this one."""
        if self._database.get(_RANKED_BY, self.name) != self.name:
            self._database.execute(f"UPDATE urls SET rank = depth WHERE {_MAY_BE_READ}")
        self._database.set(_RANKED_BY, self.name)

    def rank(self, target: Outlink, route: Route) -> float:
        """Of a URL that is new."""
        if target.kind is LinkKind.SITEMAP:  # a site may have a thousand, and its links lead to most of what they list
            return LAST if route.hops else FIRST
        return self._rank_link(target, route)

    def _rank_link(self, target: Outlink, route: Route) -> float:
        return route.depth

    def learn(self, url_id: int, url: str, times: int, targets: Sequence[Outlink]) -> None:
        """From a URL that has ended with so many matches, once its links are queued."""

    def hosts(self) -> list[str]:
        """Those that have URLs to take, in the order in which they are to get a thread."""
        return list(itertools.islice(self._queue.hosts, MOST_HOSTS))

    def is_strict(self, budget_is_short: bool) -> bool:
        """Whether each page goes to the best host, where otherwise every host gets its share of the threads."""
        return False


class PriorityOrder(LinkOrder):
    """By the user's function. Of several links to one URL, the highest counts."""

    name = "priority"

    def __init__(self, database: Database, queue: Queue, priority: Priority) -> None:
        super().__init__(database, queue)
        self._priority = priority

    def open(self) -> None:
        """The function may be another than the last run's, so it is asked about every link that waits."""
        super().open()
        execute = self._database.execute
        execute(f"UPDATE urls SET rank = ? WHERE {_MAY_BE_READ}", (math.inf,))
        pages = "SELECT id, url, targets FROM links JOIN urls ON id = url_id WHERE id > ? ORDER BY id LIMIT ?"
        page_id = 0
        while rows := execute(pages, (page_id, _AT_A_TIME)).fetchall():
            for _, url, lines in rows:
                self._rate(url, outlinks_in(lines))
            page_id = rows[-1][0]
        parent = "SELECT url FROM urls p WHERE p.id = urls.parent_id"
        unlinked = execute(f"SELECT id, url, ({parent}) FROM urls WHERE rank = ?", (math.inf,)).fetchall()
        self._queue.set_ranks({url_id: self._ask(url, "", parent) for url_id, url, parent in unlinked})

    def _rank_link(self, target: Outlink, route: Route) -> float:
        return self._ask(
            target.url, target.label, self._database.one("SELECT url FROM urls WHERE id = ?", route.parent_id)
        )

    def learn(self, url_id: int, url: str, times: int, targets: Sequence[Outlink]) -> None:
        self._rate(url, targets, but_found_on=url_id)

    def _rate(self, page: str, targets: Sequence[Outlink], but_found_on: int = 0) -> None:
        labels = {target.url: target.label for target in targets}
        linked = list(labels)
        for start in range(0, len(linked), _AT_A_TIME):
            some = linked[start : start + _AT_A_TIME]
            rows = self._database.execute(
                f"SELECT id, url, rank FROM urls WHERE url IN (?{', ?' * (len(some) - 1)}) "
                f"AND coalesce(parent_id, -1) != ? AND {_MAY_BE_READ}",
                (*some, but_found_on),
            ).fetchall()
            asked = ((url_id, rank, self._ask(url, labels[url], page)) for url_id, url, rank in rows)
            self._queue.set_ranks({url_id: new for url_id, old, new in asked if new < old})

    def _ask(self, url: str, label: str, parent: str | None) -> float:
        try:
            value: Any = self._priority(url, " ".join(label.split()), parent)
            is_a_number = isinstance(value, SupportsFloat) and not isinstance(value, complex)
            if not is_a_number or value != value:
                raise TypeError(f"The priority gave {value!r:.100} for {url}. It must return a number for every link.")
            return -float(max(min(value, _FARTHEST), -_FARTHEST))
        except BaseException as error:
            raise FilterFailed(error) from None

    def hosts(self) -> list[str]:
        return self._queue.hosts_by_rank()[:MOST_HOSTS]

    def is_strict(self, budget_is_short: bool) -> bool:
        return True
