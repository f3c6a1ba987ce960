"""A run's results as Python iterates over them."""

from __future__ import annotations

import inspect
import weakref
from collections.abc import AsyncIterator, Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from longinus.gate import FilterFailed, default_filter
from longinus.model import Hit, LonginusError, Summary
from longinus.report.lines import HIT_COLUMNS, Event
from longinus.report.passages import passages
from longinus.run.hunt import Run
from longinus.run.plan import HuntPlan
from longinus.store import queries
from longinus.store.database import Database
from longinus.store.open import read_save

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

    from pandas import DataFrame

T = TypeVar("T")
S = TypeVar("S", bound="Stream[Any]")


class Stream(Generic[T]):
    """A run's results, for a loop or a `with` block. `pick` gives the result that an event is, if it is one."""

    def __init__(self, run: Run, events: Generator[Event, None, None], pick: Callable[[Event], T | None]) -> None:
        self._run, self._events, self._pick = run, events, pick
        self._thread: ThreadPoolExecutor | None = None  # on which it runs under `async`

    @property
    def summary(self) -> Summary:
        if self._run.summary is None:
            raise LonginusError("A hunt has its summary once it has ended. Loop over its hits first.")
        return self._run.summary

    def stop(self) -> None:
        """Ends it after the result in hand. Safe from any thread, and from a signal handler."""
        self._run.stop()

    def close(self) -> None:
        if inspect.getgeneratorstate(self._events) == inspect.GEN_CREATED:  # it still owes a summary, and a save
            self.stop()
            next(self, None)
        self._events.close()

    def __next__(self) -> T:
        try:
            return next(result for result in map(self._pick, self._events) if result is not None)
        except FilterFailed as failure:
            own = failure.args[0]
        raise own

    def __iter__(self) -> Iterator[T]:
        # Only the loop holds this generator, so that `break` drops it, which closes the run.
        with closing(self._events):
            yield from iter(self.__next__, None)

    def __enter__(self: S) -> S:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self._events.close() if error else self.close()

    async def __aiter__(self) -> AsyncIterator[T]:
        try:
            while (result := await self._aside(next, self, None)) is not None:
                yield result
        finally:
            await self.aclose()

    async def aclose(self) -> None:
        self.stop()  # it may be waiting for a page
        await self._aside(self.close)

    async def __aenter__(self: S) -> S:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _aside(self, function: Callable[..., Any], *arguments: object) -> Any:
        """On the coordinator's one thread, which must not be the loop's. To cancel the task drops no call."""
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        self._thread = self._thread or ThreadPoolExecutor(1, "longinus-coordinator")
        return await asyncio.shield(asyncio.wrap_future(self._thread.submit(function, *arguments)))


def dataframe(hits: Iterable[Hit]) -> DataFrame:
    try:
        import pandas
    except ImportError:
        raise LonginusError("to_dataframe() needs pandas. Run: pip install pandas") from None
    columns = [*(name for name in HIT_COLUMNS if name != "type"), "passages"]
    frame = pandas.DataFrame([hit.as_dict() for hit in hits], columns=columns)
    return frame.assign(fetched=pandas.to_datetime(frame["fetched"], utc=True))


class Hunt(Stream[Hit]):
    """Iterate over it for the hits. Leaving the loop, or the `with` block, ends the hunt and saves it."""

    def __init__(self, plan: HuntPlan, refuses: Callable[[str], object] = default_filter) -> None:
        run, self._plan = Run(plan, refuses), plan
        # The results so far that are not hits: of `by` and `pages_without`, and the lost hits of a `watch`.
        self.rows: list[dict[str, Any]] = []
        lasting = ExitStack()  # a hunt that is not saved keeps its temporary file for as long as it may be asked
        super().__init__(run, run.events(self.rows, lasting), lambda event: event if isinstance(event, Hit) else None)
        weakref.finalize(run, lasting.close).atexit = False  # the run outlives its events, which may still need it

    def passages(self) -> list[dict[str, Any]]:
        """Runs the hunt to its end, if it has not ended, and gives the rows of `--by passage`."""
        with self._ended() as database:
            return [each.as_dict() for each in passages(database, self._plan.keywords, self.summary.hits)]

    def to_dataframe(self) -> DataFrame:
        """Runs the hunt to its end, if it has not ended, and gives a row for each hit since its start."""
        dataframe([])  # without pandas it fails now, and not after the hunt
        with self._ended() as database:
            return dataframe(queries.hits(database, self._plan.keywords, self.summary.hits))

    def _ended(self) -> AbstractContextManager[Database]:
        for _ in self:
            pass
        if not self._run.summary:
            raise LonginusError("This hunt failed, and has no results. Start a new one.")
        assert self._run.database
        return read_save(self._plan.save) if self._plan.save else nullcontext(self._run.database)
