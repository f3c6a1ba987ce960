"""The pages that were reached by their site's router. If a load shows that it misses text, they are read again."""

from __future__ import annotations

from longinus import urls
from longinus.frontier.queue import Queue
from longinus.frozen import replace
from longinus.store.database import Database
from longinus.store.facts import SiteFacts
from longinus.task import Step, Task

_REFUTED = "router misses text"
_PAGE = "routed "  # and its URL: a fact of its site, whose value is the state that it was reported with


class RoutedPages:
    def __init__(self, database: Database, queue: Queue, facts: SiteFacts) -> None:
        self._database, self._queue, self._facts = database, queue, facts

    def prepared(self, task: Task) -> Task:
        return task if self._is_refuted(task.url) else replace(task, may_route=True)

    def is_stale(self, step: Step) -> bool:
        """Its site's router was refuted while it was being read."""
        return step.routing == "routed" and self._is_refuted(step.url)

    def was_told(self, step: Step) -> bool:
        """Whether it has been reported just so, before it was read again."""
        told = self._is_refuted(step.url) and self._facts.get(urls.split(step.url).site, _PAGE + step.url)
        return bool(told == step.state.value)

    def note(self, step: Step) -> None:
        """Of a page that is recorded."""
        if step.routing == "routed":
            self._facts.set(urls.split(step.url).site, _PAGE + step.url, step.state.value)

    def withdraw(self, step: Step) -> list[str]:
        """If it refutes its site's router, queues the routed pages again, and gives the states that they had."""
        if step.routing != "refuted" or self._is_refuted(step.url):
            return []
        site = urls.split(step.url).site
        self._facts.set(site, _REFUTED, True)
        rows = self._database.execute(
            "SELECT u.url, u.state FROM facts f JOIN urls u ON u.url = substr(f.name, ?) "
            "WHERE f.site = ? AND f.name LIKE ? AND u.state != 'queued'",
            (len(_PAGE) + 1, site, f"{_PAGE}%"),
        ).fetchall()
        for url, _ in rows:
            self._queue.requeue(url)
        return [state for _, state in rows]

    def _is_refuted(self, url: str) -> bool:
        return bool(self._facts.get(urls.split(url).site, _REFUTED))
