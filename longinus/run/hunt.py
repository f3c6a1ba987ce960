"""A hunt as a stream of hits."""

from __future__ import annotations

import logging
import os
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from queue import SimpleQueue
from types import FrameType
from typing import Any

from longinus.crawl import Inbox
from longinus.gate import FilterFailed, default_filter
from longinus.model import Hit, LonginusError, Page, Row, Summary, UsageError
from longinus.query.keywords import looks_like_regex
from longinus.report.output import check_output
from longinus.report.progress import progress, watched
from longinus.report.verdict import why_incomplete
from longinus.run.answer import Answer
from longinus.run.parts import Parts, assemble
from longinus.run.plan import Plan, checked
from longinus.store import results
from longinus.store.database import explained
from longinus.web.access import Proxies
from longinus.web.cookie_files import SignIn, load_cookies

log = logging.getLogger("longinus")


class Hunt:
    """Iterate over it for the hits. Leaving the loop, or the `with` block, ends the hunt and saves it."""

    def __init__(self, plan: Plan, refuses: Callable[[str], object] = default_filter, command: bool = False) -> None:
        """A `command` prints its results even with no format named, and gives its own verdict."""
        plan = checked(plan)
        settings = plan.settings
        check_output(settings, plan.save)
        Proxies(settings.proxy)  # for what it may say of the environment's
        if settings.to:
            from longinus.sinks.outbox import check_sinks

            check_sinks(settings.to)
        if settings.cluster:
            from longinus.cluster.join import check_dask

            check_dask()
        if settings.screenshots:
            _make_folder(settings.screenshots)
        self._sign_in = load_cookies(settings.cookies) if settings.cookies else SignIn([], {})
        self._plan, self._refuses, self._command = plan, refuses, command
        self._inbox: Inbox = SimpleQueue()
        self._stopping = self._ending = False
        self._answer: Answer | None = None
        self._hits: Generator[Hit, None, None] | None = None
        self._summary: Summary | None = None
        self._lost_seeds: list[Page] = []

    @property
    def summary(self) -> Summary:
        if self._summary is None:
            raise LonginusError("A hunt has its summary once it has ended. Loop over its hits first.")
        return self._summary

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The results so far that are not hits: of `by="seed"` and `pages_without`, and the lost hits of a `watch`."""
        return [row.values for row in self._answer.rows] if self._answer else []

    def stop(self) -> None:
        """Ends the hunt after the hit in hand. Safe from any thread, and from a signal handler."""
        self._stopping = True
        self._inbox.put(None)

    def close(self) -> None:
        if self._hits is None:  # it never began: it still owes a summary, and a save
            self.stop()
            next(self, None)
        elif self._hits:
            self._hits.close()

    def __next__(self) -> Hit:
        self._hits = self._hits or self._run()
        return next(self._hits)

    def __iter__(self) -> Iterator[Hit]:
        # Only the loop holds this generator, so that `break` drops it, which closes the hunt.
        self._hits = self._hits or self._run()
        yield from self._hits

    def __enter__(self) -> Hunt:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if self._hits or not error:
            self.close()

    def _call_for_each(self, callback: Callable[[Hit], object]) -> Summary:
        """Unlike a loop's, a hit on which `callback` raises is not delivered, and comes again after a resume."""
        self._hits = hits = self._run()
        try:
            for hit in hits:
                try:
                    callback(hit)
                except BaseException as error:
                    hits.throw(_CallbackFailed(error))
            return self.summary
        except (_CallbackFailed, FilterFailed) as failure:
            own = failure.args[0]
        raise own

    def _run(self) -> Generator[Hit, None, None]:
        with closing(self._events()) as events:
            for event in events:
                if isinstance(event, Hit):
                    try:
                        yield event
                    except _CallbackFailed as failure:
                        events.throw(failure)

    def _events(self) -> Generator[Hit | Page | Row, None, None]:
        plan, settings = self._plan, self._plan.settings
        with ExitStack() as stack:
            stack.enter_context(explained(plan.save))
            stack.enter_context(_saving_on_sigterm())
            parts = assemble(plan, self._sign_in, self._refuses, self._inbox, lambda: self._stopping, stack)
            printed = bool(self._command or settings.output or settings.format or settings.urls_only)
            items = parts.frontier.items
            answer = self._answer = Answer(
                settings, parts.database, plan.keywords, plan.resuming, printed, items.columns if items else None
            )
            answer.send_to(settings.to, lambda: self._stopping)
            stack.callback(answer.close)
            try:
                with ExitStack() as display:
                    if not settings.quiet and (watched() if settings.progress is None else settings.progress):
                        display.enter_context(
                            progress(lambda: Counter(dict(parts.crawl.counts, queued=parts.frontier.queue.waiting)))
                        )
                    yield from self._stream(parts, answer)
            except GeneratorExit:
                self._conclude(parts, answer)
                raise
            except BaseException:
                self._conclude(parts, None)
                raise
            self._conclude(parts, answer)

    def _stream(self, parts: Parts, answer: Answer) -> Iterator[Hit | Page | Row]:
        most = self._plan.settings.max_seconds
        deadline = most and time.monotonic() + most
        for event in parts.crawl.events(lambda: self._stopping or bool(deadline and time.monotonic() > deadline)):
            if event is None:
                answer.tick()
                continue
            answer.add(event)
            try:
                yield event
            except GeneratorExit:
                if not isinstance(event, Page):
                    parts.crawl.delivered()
                raise

    def _conclude(self, parts: Parts, answer: Answer | None) -> None:
        database, settings = parts.database, self._plan.settings
        self._ending = True
        if not database.sound:
            return
        parts.crawl.hold_over()
        parts.save()
        self._summary = summary = results.summary(database, settings.strategy, parts.seconds())
        self._lost_seeds = results.lost_seeds(database)
        if answer:
            try:
                answer.finish(summary)
            finally:
                if settings.to and database.sound:
                    parts.save()  # or a resume would send it all again
            self._warn(parts, summary)

    def _warn(self, parts: Parts, summary: Summary) -> None:
        database, settings = parts.database, self._plan.settings
        if settings.within and parts.commons.within_matched is False:
            log.warning("No page has an element %s, so nothing was searched in them. Check --within.", settings.within)
        for warning in parts.frontier.items.warnings() if parts.frontier.items else ():
            log.warning("%s", warning)
        found = results.found_keywords(database)
        missed = [each for index, each in enumerate(self._plan.keywords) if index not in found]
        if suspects := [each.text for each in missed if looks_like_regex(each, settings)][:3]:
            how = "-E" if self._command else "regex=True"
            log.warning(
                "No hit for %s, taken as plain text. For a regular expression, pass %s.", ", ".join(suspects), how
            )
        if not summary.complete and not self._command:
            why = why_incomplete(summary, self._lost_seeds)
            log.warning("The hunt is not complete, so there may be more hits: %s. See summary.problems.", why)


def _make_folder(path: str) -> None:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot make the folder {path}: {error.strerror}. Name another.") from None


class _CallbackFailed(Exception):
    """Carries the callback's own exception, which must come out as it is."""


@contextmanager
def _saving_on_sigterm() -> Iterator[None]:
    """By default SIGTERM would end the program on the spot. A handler of the program's own is left alone."""

    def leave(number: int, _: FrameType | None) -> None:
        raise SystemExit(128 + number)

    ours = threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    if ours:
        signal.signal(signal.SIGTERM, leave)
    try:
        yield
    finally:
        if ours:
            with suppress(ValueError):  # a hunt that was left open may be closed by another thread
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
