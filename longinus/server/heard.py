"""Passes the warnings that one thread logs to the client for whom it works."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class _Listener(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.mine = threading.local()

    def emit(self, record: logging.LogRecord) -> None:
        if (tell := getattr(self.mine, "tell", None)) and not getattr(record, "is_verdict", False):
            tell(record.getMessage())


_listener = _Listener()


@contextmanager
def hearing(tell: Callable[[str], object]) -> Iterator[None]:
    """`tell` gets each warning of this thread, such as that a selector matched nothing, but not the verdict."""
    logging.getLogger("longinus").addHandler(_listener)  # once: removing it would race with the other threads
    _listener.mine.tell = tell
    try:
        yield
    finally:
        _listener.mine.tell = None
