"""The live display: on stderr, or in a notebook's cell."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager

from longinus.model import Progress
from longinus.report.verdict import counted, time_in_words

_NOTEBOOK_SECONDS = 0.5  # between two updates

_Line = list[tuple[str, str]]  # its parts, each with its style


def is_interactive() -> bool:
    """Whether somebody is there to see progress: at a terminal, or in a notebook."""
    return _is_in_a_notebook() or bool(sys.stderr and sys.stderr.isatty())


def _is_in_a_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


def progress(
    counts: Callable[[], Mapping[str, int]], left: Callable[[], Progress], with_hits: bool = True
) -> AbstractContextManager[None]:
    """Another thread calls both functions a few times a second."""
    started = time.monotonic()

    def line() -> _Line:
        return _line(counts(), left(), time.monotonic() - started, with_hits)

    return _in_a_notebook(line) if _is_in_a_notebook() else _on_stderr(line)


def _line(counts: Mapping[str, int], left: Progress, seconds: float, with_hits: bool) -> _Line:
    read, problems = counts["read"] + counts["partial"], counts["partial"] + counts["unread"]
    return [
        (f"{counted(counts['hits'], 'hit')} · " if with_hits else "", "bold green"),
        (f"{read:,} read · {_left_in_words(left)}", ""),
        (f" · {counts['ocr']:,} in OCR" if counts["ocr"] else "", ""),
        (f" · {problems:,} not read whole" if problems else "", "yellow"),
        (f" · {read / max(seconds, 1):.0f}/s · {int(seconds) // 60}:{int(seconds) % 60:02}", "dim"),
    ]


def _left_in_words(left: Progress) -> str:
    stages = [("go", left.pages_left, left.seconds_left)]
    if left.pages_to_render:
        stages = [("fetch", left.pages_to_fetch, left.seconds_to_fetch)] if left.pages_to_fetch else []
        stages.append(("render", left.pages_to_render, left.seconds_to_render))
    return " · ".join(
        f"{pages:,} to {verb}" + (f" ({time_in_words(seconds)})" if seconds else "") for verb, pages, seconds in stages
    )


@contextmanager
def _on_stderr(line: Callable[[], _Line]) -> Iterator[None]:
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner = Spinner("dots", style="cyan")

    def drawn() -> Spinner:
        spinner.update(text=Text.assemble(*line()))
        return spinner

    # Results that go to the same terminal are printed above the display. Those that go elsewhere are left alone.
    console, shared = Console(stderr=True, soft_wrap=True), bool(sys.stdout and sys.stdout.isatty())
    with Live(console=console, get_renderable=drawn, transient=True, refresh_per_second=8, redirect_stdout=shared):
        yield


@contextmanager
def _in_a_notebook(line: Callable[[], _Line]) -> Iterator[None]:
    """One output of the cell is written over, which needs no widgets."""
    ended = threading.Event()

    def output() -> dict[str, str]:
        return {"text/plain": "".join(text for text, _ in line())}

    def update() -> None:
        while not ended.wait(_NOTEBOOK_SECONDS):
            handle.update(output(), raw=True)

    handle = sys.modules["IPython"].display.display(output(), raw=True, display_id=True)
    (thread := threading.Thread(target=update, name="longinus-progress", daemon=True)).start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
        handle.update({"text/plain": ""}, raw=True)
