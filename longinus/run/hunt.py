"""One run of a plan, from its last checks to its summary."""

from __future__ import annotations

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from queue import SimpleQueue
from typing import Any

from longinus.crawl import Inbox
from longinus.gate import FilterFailed, default_filter
from longinus.model import Hit, Page, Summary, UsageError
from longinus.query.keywords import looks_like_regex
from longinus.report.formats import check_outputs
from longinus.report.lines import Event
from longinus.report.progress import is_interactive, progress
from longinus.report.verdict import near_advice, near_words, why_incomplete
from longinus.run.files import check_files
from longinus.run.parts import Components, assemble
from longinus.run.plan import HuntPlan, checked
from longinus.run.reporter import Reporter
from longinus.store import comparison, results
from longinus.store.database import Database, explained
from longinus.store.outputs import OutputState
from longinus.web.access import Proxies
from longinus.web.cookie_files import SignIn, load_cookies

log = logging.getLogger("longinus")


class Run:
    """Making one checks the plan. Its `events` do the work."""

    def __init__(
        self,
        plan: HuntPlan,
        refuses: Callable[[str], object] = default_filter,
        command: bool = False,
        warns: bool = True,
    ) -> None:
        """A `command` prints its results even with no format named, and gives its own verdict.

        Unless it `warns`, a run does not say at its end what its keywords may have missed.
        """
        plan = checked(plan)
        settings = plan.settings
        check_files(
            settings,
            plan.rechecks[0] if plan.rechecks else plan.save,
            plan.start.folders,
            (*plan.inputs, *plan.remembered.inputs),
        )
        check_outputs(settings)
        self._notifier = None
        if settings.notify:
            from longinus.report.notify import Notifier

            self._notifier = Notifier(settings.notify)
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
        self._warns = warns
        self._inbox: Inbox = SimpleQueue()
        self._stopping = False
        self.reporter: Reporter | None = None  # once it has started, if it has one
        self.ending = False  # it is making its last save, and must not be broken off
        self.summary: Summary | None = None
        self.lost_seeds: list[Page] = []
        self.used_up_quota = False  # only a higher quota for each seed would read more
        self.database: Database | None = None  # once it has started

    def stop(self) -> None:
        """Ends the run after the result in hand. Safe from any thread, and from a signal handler."""
        self._stopping = True
        self._inbox.put(None)

    def events(
        self, rows: list[dict[str, Any]] | None = None, lasting: ExitStack | None = None
    ) -> Generator[Event, None, None]:
        """Closing it ends the run and saves it.

        The results that are rows are added to `rows`. A temporary database stays open until `lasting` is closed.
        """
        plan = self._plan
        with explained(plan.save), _saving_on_sigterm(), ExitStack() as own:
            storage = own if plan.save or lasting is None else lasting
            with ExitStack() as stack:
                parts = assemble(
                    plan, self._sign_in, self._refuses, self._inbox, lambda: self._stopping, stack, storage
                )
                self.database = parts.database
                if plan.is_unasked:
                    log.warning("Going on with the interrupted hunt in %s. To start anew, remove that.", plan.save)
                self._open_reporter(parts, rows, stack)
                yield from self._hunt(parts)
            # This comes last of all, since a watch that is killed after it has told its news for good.
            if self.reporter and plan.save and parts.database.sound and not self._stopping:
                self.reporter.note_outputs(OutputState.DONE)
                parts.database.save()

    def _hunt(self, parts: Components) -> Iterator[Event]:
        settings = self._plan.settings
        try:
            with ExitStack() as display:
                if not settings.quiet and (is_interactive() if settings.progress is None else settings.progress):
                    shown = progress(parts.counts, lambda: parts.crawl.forecaster.progress, bool(self._plan.keywords))
                    display.enter_context(shown)
                yield from self._crawl(parts)
        except BaseException as error:
            self._conclude(parts, failed=not isinstance(error, GeneratorExit))
            raise
        self._conclude(parts, failed=False)

    def call_for_each_hit(self, callback: Callable[[Hit], object]) -> Summary:
        """Unlike a loop's, a hit on which `callback` raises is not delivered, and comes again after a resume."""
        try:
            with closing(self.events()) as events:
                for hit in (event for event in events if isinstance(event, Hit)):
                    try:
                        callback(hit)
                    except BaseException as error:
                        events.throw(_CallbackFailed(error))
            assert self.summary
            return self.summary
        except (_CallbackFailed, FilterFailed) as failure:
            own = failure.args[0]
        raise own

    def _open_reporter(self, parts: Components, rows: list[dict[str, Any]] | None, stack: ExitStack) -> None:
        plan, settings, items = self._plan, self._plan.settings, parts.recorder.items
        printed = self._command or settings.output or settings.format or settings.urls_only
        compares = settings.tells_only_news or plan.rechecks
        if not (printed or settings.to or settings.notify or settings.by or settings.pages_without or compares):
            return  # the events are all that the caller wants
        reporter = Reporter(settings, parts.database, plan.keywords, items, plan.rechecks and plan.rechecks[0])
        reporter.rows, reporter.notifier, reporter.running = rows, self._notifier, False
        self.reporter = stack.enter_context(closing(reporter))
        if printed:
            reporter.start_printing(plan.resuming)
            parts.before_save.append(reporter.sync)
        if settings.to:
            reporter.start_sending(lambda: self._stopping)

    def _crawl(self, parts: Components) -> Iterator[Event]:
        most = self._plan.settings.max_seconds
        deadline = most and time.monotonic() + most
        for event in parts.crawl.events(lambda: self._stopping or bool(deadline and time.monotonic() > deadline)):
            if event is None:
                if self.reporter:
                    self.reporter.tick()
                continue
            if self.reporter:
                self.reporter.add(event)
            try:
                yield event
            except GeneratorExit:
                if not isinstance(event, Page):
                    parts.crawl.delivered()
                raise

    def _conclude(self, parts: Components, failed: bool) -> None:
        database, settings = parts.database, self._plan.settings
        self.ending = True
        # A result that an output has not taken must come again, so the hunt falls back to its last save.
        if not database.sound or (self.reporter and self.reporter.failed):
            return
        parts.crawl.hold_over()
        parts.save()
        self.summary = results.summary(database, settings.strategy, parts.seconds())
        self.summary = replace(self.summary, changes=comparison.changes(database, self._plan.keywords))
        if self._plan.rechecks:  # it follows no link, so none is too deep
            has_no_passage = not any((self.summary.changes or {}).values())  # and so needs to read no page
            complete = self.summary.complete or has_no_passage
            self.summary = replace(self.summary, complete=complete, left_out=[], near=[], notes=[])
        self.lost_seeds = results.lost_seeds(database)
        self.used_up_quota = bool(settings.quotas and results.only_beyond_quota(database))
        if failed:
            return
        try:
            if self.reporter:
                self.reporter.finish(self.summary)
        finally:
            if (settings.to or self.summary.changes) and database.sound:
                parts.save()  # or a resume would send and tell it all again
        if self._notifier and self.reporter:
            self._notifier.send(self.summary, self.reporter.listing.nouns, settings.tells_only_news, self._stopping)
        if self._warns and not self._plan.rechecks:
            self._warn(parts, self.summary)

    def _warn(self, parts: Components, summary: Summary) -> None:
        settings = self._plan.settings
        if settings.within and parts.crawl.within_matched is False:
            log.warning("No page has an element %s, so nothing was searched in them. Check --within.", settings.within)
        for warning in parts.recorder.items.warnings() if parts.recorder.items else ():
            log.warning("%s", warning)
        found = results.found_keywords(parts.database)
        missed = [each for index, each in enumerate(self._plan.keywords) if index not in found]
        if suspects := [each.text for each in missed if looks_like_regex(each, settings)][:3]:
            how = "-E" if self._command else "regex=True"
            log.warning(
                "No hit for %s, taken as plain text. For a regular expression, pass %s.", ", ".join(suspects), how
            )
        if self._command:
            return
        for each in summary.near[:3]:
            log.warning("%s. %s: see summary.near.", near_words(each), near_advice(each), extra={"is_verdict": True})
        if not summary.complete:
            what, why = "items" if parts.recorder.items else "hits", why_incomplete(summary, self.lost_seeds)
            advice = " See summary.problems." if summary.problems else ""
            message = "The hunt is not complete, so there may be more %s: %s.%s"
            log.warning(message, what, why, advice, extra={"is_verdict": True})


def _make_folder(path: str) -> None:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot make the folder {path}: {error.strerror}. Name another.") from None


class _CallbackFailed(Exception):
    """Carries the callback's own exception, which must come out as it is."""


_open_on_main_thread: set[object] = set()  # one token for each run. They may overlap, and end in any order.


@contextmanager
def _saving_on_sigterm() -> Iterator[None]:
    """By default SIGTERM would end the program on the spot. A handler of the program's own is left alone."""
    token = object()
    if threading.current_thread() is threading.main_thread():
        _open_on_main_thread.add(token)
        if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            signal.signal(signal.SIGTERM, _on_sigterm)
    try:
        yield
    finally:
        _open_on_main_thread.discard(token)
        if not _open_on_main_thread and signal.getsignal(signal.SIGTERM) is _on_sigterm:
            with suppress(ValueError):  # on another thread. The handler stays then, and does as the default would.
                signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _on_sigterm(number: int, _: object) -> None:
    if _open_on_main_thread:
        raise SystemExit(128 + number)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
