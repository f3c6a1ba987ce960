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
from longinus.task import SHORTCUTS, Step, Task, Visit

# A page that took any shortcut is noted by this name, and is read again when any of them is refuted. Other guesses are
# named by the scripts of pages that are thought to need no browser.
_SHORTCUT = "router"
# The facts of a site.
_REFUTED = "refuted guesses"
_PAGE = "guessed "  # and its URL. The value is its guess, and the state that it was reported with.


class Guesses:
    def __init__(self, database: Database, queue: Queue, facts: SiteFacts, samples: Samples) -> None:
        self._database, self._queue, self._facts, self._samples = database, queue, facts, samples
        self._stale: set[str] = set()  # tasks to be read with no shortcut: they may lead to another site's guesses

    def prepared(self, task: Task) -> Task:
        if task.url in self._stale:
            return task
        return replace(task, shortcuts=SHORTCUTS.difference(self._refuted(task.url)))

    def is_stale(self, visit: Visit) -> bool:
        """One of its guesses was refuted while it was being read."""
        guessed = (step for step in visit.steps if _guess_of(step))
        if all({*step.shortcuts, step.unrendered_as}.isdisjoint(self._refuted(step.url)) for step in guessed):
            return False
        self._stale.add(visit.task.url)
        return True

    def was_told(self, step: Step) -> bool:
        """Whether it has been reported just so, before it was read again."""
        if not (refuted := self._refuted(step.url)):
            return False
        guess, state = self._facts.get(urls.split(step.url).site, _PAGE + step.url, (None, None))
        return guess in map(_noted_as, refuted) and state == step.state.value

    def note(self, step: Step) -> None:
        """Of a page that is recorded."""
        if guess := _guess_of(step):
            self._facts.set(urls.split(step.url).site, _PAGE + step.url, [guess, step.state.value])

    def take_back(self, steps: Iterable[Step]) -> list[str]:
        """Before a visit is recorded, queues the pages of each newly refuted guess again. Gives their old states."""
        refuted = [(urls.split(step.url).site, guess) for step in steps for guess in sorted(step.refuted)]
        if not (refuted or self._samples.has_news):
            return []
        with self._database.whole_or_nothing():
            return [state for site, guess in (*refuted, *self._samples.save()) for state in self._refute(site, guess)]

    def _refute(self, site: str, guess: str) -> list[str]:
        if guess in (refuted := self._facts.get(site, _REFUTED, [])):
            return []
        self._facts.set(site, _REFUTED, [*refuted, guess])
        rows = self._database.execute(
            "SELECT u.url, u.state FROM facts f JOIN urls u ON u.url = substr(f.name, ?) "
            "WHERE f.site = ? AND f.name LIKE ? AND f.value LIKE ? AND u.state != 'queued'",
            (len(_PAGE) + 1, site, f"{_PAGE}%", f'["{_noted_as(guess)}",%'),
        ).fetchall()
        for url, _ in rows:
            self._queue.requeue(url)
        return [state for _, state in rows]

    def _refuted(self, url: str) -> list[str]:
        return list(self._facts.get(urls.split(url).site, _REFUTED, ()))


def _guess_of(step: Step) -> str | None:
    return _SHORTCUT if step.shortcuts else step.unrendered_as


def _noted_as(guess: str) -> str:
    return _SHORTCUT if guess in SHORTCUTS else guess
