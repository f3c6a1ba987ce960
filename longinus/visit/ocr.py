"""Has the scans and pictures of a document recognised, without holding up the rest of the hunt."""

from __future__ import annotations

import hashlib
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from longinus.extract.documents.blocks import Blocks, Picture
from longinus.model import Content, Gap, Reason, Unreadable
from longinus.processes.pool import MAX_HELPERS, HelperPool
from longinus.settings import CORES

if TYPE_CHECKING:
    from longinus.extract.ocr.recognise import Recognised

    Outcome = list[Recognised] | Unreadable

_HELPERS = min(CORES, MAX_HELPERS)
_MOST_WAITING, _MOST_BYTES = 500, 500 * 2**20  # of the documents that wait beside the hunt's threads
_REMEMBERED = 5000  # pictures, since one logo is in many documents and at many addresses
_LEAST_SECONDS = 2.0
_LATE = Unreadable(Reason.TIMEOUT, "time ran out; --timeout allows more")


class Recogniser:
    """It has helpers of its own, which give way to other work. Any thread may use it."""

    def __init__(self, letters: str) -> None:
        """`letters` are those of the keywords that English does not have."""
        self._letters = letters
        self._pool = HelperPool(_HELPERS, background=True)
        self._turns = threading.Semaphore(_HELPERS)
        self._lock = threading.Lock()
        self._known: dict[bytes, Future[Outcome]] = {}
        self._documents = self._bytes = 0
        self.pending = 0  # pictures and pages

    @property
    def waiting(self) -> int:
        """The visits that wait here. Others may start in their place, as long as memory allows."""
        return int(min(self._documents, _MOST_WAITING) * min(_MOST_BYTES / (self._bytes or 1), 1))

    def read(self, pictures: list[Picture], seconds: float) -> Content | None:
        """Their words. None if all are too small to hold any."""
        outcomes = self._all(pictures, max(seconds, _LEAST_SECONDS))
        return _content(list(zip(pictures, outcomes, strict=True))) if any(outcomes) else None

    def _all(self, pictures: list[Picture], seconds: float) -> list[Outcome]:
        """Each helper may spend `seconds` on them. The wait for a helper takes none."""
        outcomes: list[Outcome] = [_LATE] * len(pictures)
        queue, left = deque(enumerate(pictures)), [seconds * _HELPERS]

        def work() -> None:
            with suppress(IndexError):
                while True:
                    n, picture = queue.popleft()
                    if left[0] > 0:
                        outcomes[n], took = self._once(picture, seconds)
                        left[0] -= took
                    self._count(pending=-1)

        with self._counted(pictures):
            others = [threading.Thread(target=work, daemon=True) for _ in pictures[1:_HELPERS]]
            for thread in others:
                thread.start()
            work()
            for thread in others:
                thread.join()
        return outcomes

    def _once(self, picture: Picture, seconds: float) -> tuple[Outcome, float]:
        """What the picture says, and the seconds that this call spent on it."""
        if picture.page is not None:
            return self._recognise(picture, seconds)
        key, mine = hashlib.sha256(picture.file).digest() + bytes(picture.is_scan), Future["Outcome"]()
        with self._lock:
            known = self._known.setdefault(key, mine)
            if len(self._known) > _REMEMBERED:
                del self._known[next(iter(self._known))]
        if known is not mine:
            return known.result(), 0
        try:
            outcome, took = self._recognise(picture, seconds)
        except BaseException as error:
            mine.set_exception(error)
            raise
        mine.set_result(outcome)
        return outcome, took

    def _recognise(self, picture: Picture, seconds: float) -> tuple[Outcome, float]:
        from longinus.extract.ocr.recognise import recognise  # it needs the extra

        with self._turns:
            started = time.monotonic()
            try:
                return self._pool.run(recognise, picture, self._letters, seconds=seconds), time.monotonic() - started
            except Unreadable as failure:
                return _LATE if failure.reason is Reason.TIMEOUT else failure, time.monotonic() - started

    @contextmanager
    def _counted(self, pictures: list[Picture]) -> Iterator[None]:
        size = sum({id(each.source): len(each.file) for each in pictures}.values())
        self._count(1, size, len(pictures))
        try:
            yield
        finally:
            self._count(-1, -size)

    def _count(self, documents: int = 0, size: int = 0, pending: int = 0) -> None:
        with self._lock:
            self._documents += documents
            self._bytes += size
            self.pending += pending

    def close(self) -> None:
        self._pool.close()


def _content(read: Sequence[tuple[Picture, Outcome]]) -> Content:
    from longinus.extract.documents import typeset  # a hunt without scans does not pay for its patterns

    blocks = Blocks()
    lines: list[tuple[str | None, str]] = []
    flaws: list[tuple[str | None, Gap]] = []
    for picture, outcome in read:
        if isinstance(outcome, Unreadable):
            reason = Reason.TIMEOUT if outcome is _LATE else Reason.NO_TEXT
            flaws.append((picture.where, Gap(reason, outcome.detail)))
            continue
        for n, frame in enumerate(outcome, 1):
            is_paged = len(outcome) > 1 and picture.file.startswith((b"II", b"MM"))  # a TIFF
            where = ", ".join(filter(None, [picture.where, f"page {n}" * is_paged])) or None
            lines += [(where, line) for line in frame.lines]
            blocks.enter(where, ocr=True)
            for reading in frame.others:
                blocks.add_other_reading(reading)
            flaws += [(where, Gap(Reason.NO_TEXT, frame.flaw))] if frame.flaw else []
    typeset.add_lines(blocks, lines, ocr=True)
    if flaws:
        # More time would mend the one kind, so that is the one to tell.
        gap = min((gap for _, gap in flaws), key=lambda gap: gap.reason is not Reason.TIMEOUT)
        places = list(dict.fromkeys(where for where, each in flaws if where and each == gap))
        listed = ", ".join(places[:3]) + f" and {len(places) - 3} more" * (len(places) > 3)
        blocks.gap = gap._replace(detail=f"OCR of {listed or 'a picture'}: {gap.detail}")
    return blocks.content()
