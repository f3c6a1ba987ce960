"""The pages that were read by a short cut: by their site's router, spared a step, or from their source alone.

Each short cut rests on a guess about the site, which a share of its pages check. If a check refutes the guess, the
pages that were read on it are read again.
"""

from __future__ import annotations

from collections.abc import Iterable

from longinus import urls
from longinus.frontier.queue import Queue
from longinus.frontier.samples import Samples
from longinus.frozen import replace
from longinus.store.database import Database
from longinus.store.facts import SiteFacts
from longinus.task import Step, Task

# The guess behind routing and sparing. Any other is named by the scripts of pages that are thought to need no browser.
_ROUTER = "router"
# The facts of a site.
_REFUTED = "refuted guesses"
_PAGE = "guessed "  # and its URL. The value is its guess, and the state that it was reported with.


class Guesses:
    def __init__(self, database: Database, queue: Queue, facts: SiteFacts, samples: Samples) -> None:
        self._database, self._queue, self._facts, self._samples = database, queue, facts, samples

    def prepared(self, task: Task) -> Task:
        return task if _ROUTER in self._refuted(task.url) else replace(task, may_route=True)

    def is_stale(self, step: Step) -> bool:
        """Its guess was refuted while it was being read."""
        return (guess := _guess_of(step)) is not None and guess in self._refuted(step.url)

    def was_told(self, step: Step) -> bool:
        """Whether it has been reported just so, before it was read again."""
        if not (refuted := self._refuted(step.url)):
            return False
        guess, state = self._facts.get(urls.split(step.url).site, _PAGE + step.url, (None, None))
        return guess in refuted and state == step.state.value

    def note(self, step: Step) -> None:
        """Of a page that is recorded."""
        if guess := _guess_of(step):
            self._facts.set(urls.split(step.url).site, _PAGE + step.url, [guess, step.state.value])

    def take_back(self, steps: Iterable[Step]) -> list[str]:
        """Before a visit is recorded, queues the pages of each newly refuted guess again. Gives their old states."""
        routers = [(urls.split(step.url).site, _ROUTER) for step in steps if step.routing == "refuted"]
        if not (routers or self._samples.has_news):
            return []
        with self._database.whole_or_nothing():
            return [state for site, guess in (*routers, *self._samples.save()) for state in self._refute(site, guess)]

    def _refute(self, site: str, guess: str) -> list[str]:
        if guess in (refuted := self._facts.get(site, _REFUTED, [])):
            return []
        self._facts.set(site, _REFUTED, [*refuted, guess])
        rows = self._database.execute(
            "SELECT u.url, u.state FROM facts f JOIN urls u ON u.url = substr(f.name, ?) "
            "WHERE f.site = ? AND f.name LIKE ? AND f.value LIKE ? AND u.state != 'queued'",
            (len(_PAGE) + 1, site, f"{_PAGE}%", f'["{guess}",%'),
        ).fetchall()
        for url, _ in rows:
            self._queue.requeue(url)
        return [state for _, state in rows]

    def _refuted(self, url: str) -> list[str]:
        return list(self._facts.get(urls.split(url).site, _REFUTED, ()))


def _guess_of(step: Step) -> str | None:
    return _ROUTER if step.routing == "routed" else step.unrendered_as
