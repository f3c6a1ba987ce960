"""What the machine allows us: open files, processes and temporary space.

A hunt keeps within those limits where it can. Where it cannot, it names the limit, and blames no page or browser.
"""

from __future__ import annotations

import errno
import math
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from longinus.model import LonginusError

_FILES_WANTED = 10_240  # the most that macOS grants
_PLENTY = 4096  # processes
# The least that a browser works with, and what each tab adds, with the threads and connections that serve it.
_BROWSER_FILES, _TAB_FILES = 96, 32
_BROWSER_PROCESSES, _TAB_PROCESSES = 56, 32
_BROWSER_BYTES = 2**24
_CGROUPS = Path("/sys/fs/cgroup")

_FILES = "the limit on open files is too low. Raise it with `ulimit -n 4096`, or lower --threads"
_PROCESSES = (
    "the limit on processes and threads is too low. Raise it with `ulimit -u` or a container's --pids-limit, "
    "or lower --threads"
)


class Lapse(NamedTuple):
    """This process ran out of files or threads."""

    number: int
    why: str


_lapse = Lapse(0, "")


def raise_file_limit() -> None:
    """macOS starts a program with 256, and most Linux systems with 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _FILES_WANTED:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < _FILES_WANTED else _FILES_WANTED, hard))


def file_limit() -> float:
    if sys.platform == "win32":
        return math.inf
    import resource

    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return soft if soft >= 0 else math.inf


def processes_left() -> float:
    """Linux counts each thread as a process, against the user's limit and a container's."""
    if sys.platform != "linux":
        return math.inf
    import resource

    left, soft = math.inf, resource.getrlimit(resource.RLIMIT_NPROC)[0]
    if os.getuid() and 0 <= soft < _PLENTY:
        import psutil

        everyone = (each.info for each in psutil.process_iter(["uids", "num_threads"]))
        own = (each for each in everyone if each["uids"] and each["uids"].real == os.getuid())
        left = soft - sum(each["num_threads"] or 1 for each in own)
    for group in _own_cgroups():
        with suppress(OSError, ValueError):  # it has no limit
            left = min(left, int((group / "pids.max").read_text()) - int((group / "pids.current").read_text()))
    return left


def _own_cgroups() -> Iterator[Path]:
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text("latin-1").splitlines():
            _, controller, path = line.split(":", 2)
            if controller in ("", "pids"):
                own = Path(path.lstrip("/"))
                yield from (_CGROUPS / controller / each for each in (own, *own.parents))


def room_for_tabs() -> float:
    """How many a browser that is yet to start could keep open."""
    by_files, by_processes = file_limit() - _BROWSER_FILES, processes_left() - _BROWSER_PROCESSES
    return max(min(by_files / _TAB_FILES, by_processes / _TAB_PROCESSES), 1)


def shortage(browser_runs: bool) -> str | None:
    """What keeps a browser from working, if it is the machine, and what to do."""
    try:
        folder = tempfile.gettempdir()
        is_full = shutil.disk_usage(folder).free < _BROWSER_BYTES
    except OSError:
        return "no temporary folder can be written. Free some space, or set TMPDIR to another folder"
    if is_full:
        return f"the temporary folder {folder} is full. Free some space, or set TMPDIR to another folder"
    if file_limit() < _BROWSER_FILES:
        return _FILES
    return _PROCESSES if processes_left() < (_TAB_PROCESSES if browser_runs else _BROWSER_PROCESSES) else None


def ran_out(error: BaseException) -> str | None:
    """What we ran out of and what to do, if that is what `error` says. It is then noted for `last_lapse`."""
    global _lapse
    if getattr(error, "errno", None) in (errno.EMFILE, errno.ENFILE):
        why = _FILES
    elif isinstance(error, RuntimeError) and "start new thread" in str(error):  # it has no class or number of its own
        why = _PROCESSES
    else:
        return None
    _lapse = Lapse(_lapse.number + 1, why)
    return why


def last_lapse() -> Lapse:
    """If it changes while a page loads, any of that page's requests may have failed for no fault of their own."""
    return _lapse


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError) as error:
        if why := ran_out(error):
            raise LonginusError(f"The hunt cannot go on: {why}.") from None
        raise
