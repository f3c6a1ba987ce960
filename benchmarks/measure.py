"""Runs one command, and measures the whole of it: browsers and helpers included."""

from __future__ import annotations

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from typing import Any

import psutil

LONGINUS = [sys.executable, "-m", "longinus"]


@dataclass(frozen=True)
class Run:
    seconds: float
    out: str
    samples: list[tuple[int, float]]  # bytes of output so far, and memory in MB

    @property
    def peak_mb(self) -> float:
        return max(memory for _, memory in self.samples)

    def lines(self, kind: str) -> list[dict[str, Any]]:
        return [line for line in map(json.loads, self.out.splitlines()) if line["type"] == kind]


def run(*command: object, limit: float = 3600) -> Run:
    samples = []
    with tempfile.TemporaryFile("w+", encoding="utf-8") as out:
        started = time.monotonic()
        process = psutil.Popen(list(map(str, command)), stdout=out)
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
                process.wait(0.1 if len(samples) < 5 else 0.5)
                break
            samples.append((out.tell(), _memory(process)))
            if time.monotonic() - started > limit:
                process.kill()
                raise TimeoutError(f"{command} took more than {limit} s")
        seconds = time.monotonic() - started
        out.seek(0)
        return Run(seconds, out.read(), samples or [(0, 0)])


def longinus(*arguments: object, limit: float = 3600) -> Run:
    return run(*LONGINUS, *arguments, "--format", "jsonl", "--quiet", limit=limit)


def _memory(process: psutil.Process) -> float:
    """Proportional set size, so that pages shared between a browser's processes count once."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                info = each.memory_full_info()
                total += getattr(info, "pss", info.rss)
    return total / 2**20
