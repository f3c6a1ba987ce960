"""Runs one command, and measures the whole of it: browsers and helpers included."""

from __future__ import annotations

import contextlib
import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, TimeoutError
from dataclasses import dataclass
from typing import Any, NamedTuple

import psutil

LONGINUS = [sys.executable, "-m", "longinus"]


class Sample(NamedTuple):
    seconds: float
    written: int  # bytes of output
    mb: float


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu: float  # seconds, of the whole machine less this process and its servers: so nothing else may run
    out: str
    samples: list[Sample]
    stopped: bool = False  # by us, at its cap

    @property
    def peak_mb(self) -> float:
        return max(sample.mb for sample in self.samples)

    def lines(self, kind: str) -> list[dict[str, Any]]:
        return [line for line in map(json.loads, self.out.splitlines()) if line["type"] == kind]

    def timed(self, kind: str) -> Iterator[tuple[float, dict[str, Any]]]:
        """Each line of that kind, with the seconds of the first sample that saw it."""
        written = 0
        for text in self.out.encode().splitlines(keepends=True):
            written += len(text)
            if (line := json.loads(text))["type"] == kind:
                yield next((each.seconds for each in self.samples if each.written >= written), self.seconds), line


def run(*command: object, limit: float = 3600, cap: float = math.inf) -> Run:
    """A command that runs for `cap` seconds is stopped, and counts as far as it got. To pass `limit` is an error."""
    samples, stopped = [], False
    with tempfile.TemporaryFile("w+", encoding="utf-8") as out:
        started, cpu = time.monotonic(), _cpu_of_others(helpers := psutil.Process().children())
        process = subprocess.Popen(list(map(str, command)), stdout=out)
        ended = ThreadPoolExecutor(1).submit(process.wait)  # a wait with a timeout would poll
        while True:
            with contextlib.suppress(TimeoutError):
                ended.result(0.1 if len(samples) < 5 else 0.5)
                break
            samples.append(Sample(time.monotonic() - started, out.tell(), _memory(process.pid)))
            if time.monotonic() - started > limit:
                _kill(process.pid)
                raise TimeoutError(f"{command} took more than {limit} s")
            if stopped := time.monotonic() - started > cap:
                _kill(process.pid)
                break
        seconds = time.monotonic() - started
        ended.result()
        out.seek(0)
        text = out.read()
        whole = text[: text.rfind("\n") + 1] if stopped else text
        return Run(seconds, _cpu_of_others(helpers) - cpu, whole, samples or [Sample(0, 0, 0)], stopped)


def longinus(*arguments: object, limit: float = 3600) -> Run:
    return run(*LONGINUS, *arguments, "--format", "jsonl", "--quiet", limit=limit)


def _family(pid: int) -> list[psutil.Process]:
    try:
        return [process := psutil.Process(pid), *process.children(recursive=True)]
    except psutil.Error:
        return []


def _kill(pid: int) -> None:
    for each in _family(pid):
        with contextlib.suppress(psutil.Error):
            each.kill()


def _cpu_of_others(helpers: list[psutil.Process]) -> float:
    machine = psutil.cpu_times()
    ours = sum(sum(each.cpu_times()[:2]) for each in (psutil.Process(), *helpers))
    return machine.user + machine.nice + machine.system - ours


def _memory(pid: int) -> float:
    """Proportional set size, so that pages shared between a browser's processes count once."""
    total = 0
    for each in _family(pid):
        with contextlib.suppress(psutil.Error):
            info = each.memory_full_info()
            total += getattr(info, "pss", info.rss)
    return total / 2**20
