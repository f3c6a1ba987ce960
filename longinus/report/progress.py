"""The live display on stderr."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from longinus.report.verdict import counted


def is_interactive() -> bool:
    """Whether somebody is there to see progress: at a terminal, or in a notebook."""
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


@contextmanager
def progress(counts: Callable[[], Mapping[str, int]], with_hits: bool = True) -> Iterator[None]:
    """Shows `counts()`, which another thread asks for a few times a second."""
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    started, spinner = time.monotonic(), Spinner("dots", style="cyan")

    def line() -> Spinner:
        now, seconds = counts(), time.monotonic() - started
        read = now["read"] + now["partial"]
        parts = [
            (f"{counted(now['hits'], 'hit')} · " if with_hits else "", "bold green"),
            (f"{read:,} read · {max(now['queued'], 0):,} to go", ""),
            (f" · {now['ocr']:,} in OCR" if now["ocr"] else "", ""),
            (f" · {problems:,} not read whole" if (problems := now["partial"] + now["unread"]) else "", "yellow"),
            (f" · {read / max(seconds, 1):.0f}/s · {int(seconds) // 60}:{int(seconds) % 60:02}", "dim"),
        ]
        spinner.update(text=Text.assemble(*parts))
        return spinner

    # Results that go to the same terminal are printed above the display. Those that go elsewhere are left alone.
    console, shared = Console(stderr=True, soft_wrap=True), bool(sys.stdout and sys.stdout.isatty())
    with Live(console=console, get_renderable=line, transient=True, refresh_per_second=8, redirect_stdout=shared):
        yield
