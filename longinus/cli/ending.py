"""How a command that reports results ends: its verdict, and its exit status."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence

from longinus.model import Summary
from longinus.settings import Settings

FOUND, NOT_FOUND, FATAL, INCOMPLETE, INTERRUPTED = 0, 1, 2, 3, 130


def conclude(settings: Settings, summary: Summary, verdict: Sequence[str], found_rows: bool) -> int:
    nothing_read = not summary.pages["read"] + summary.pages["partial"]
    if not settings.quiet or nothing_read:
        print(*verdict, sep="\n", file=sys.stderr)
    if settings.expect_none:
        found = found_rows if settings.pages_without else summary.hits - summary.offsite
        return 0 if summary.complete and not found else 1
    if found_rows or (summary.hits and not settings.pages_without):
        return FOUND
    return FATAL if nothing_read else NOT_FOUND if summary.complete else INCOMPLETE


def conclude_recheck(settings: Settings, summary: Summary, verdict: Sequence[str]) -> int:
    if not settings.quiet:
        print(*verdict, sep="\n", file=sys.stderr)
    left = {change for change, count in (summary.changes or {}).items() if count} - {"gone"}
    if left == {"not_checked"}:
        return INCOMPLETE
    return 1 if left else 0


def pipe_closed(settings: Settings, found: bool) -> int:
    # Python flushes stdout once more on its way out, and would complain.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 1 if settings.expect_none else FOUND if found else INCOMPLETE
