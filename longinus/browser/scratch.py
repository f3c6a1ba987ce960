"""A temporary folder that is removed even after `kill -9`."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from longinus.model import LonginusError


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """The browser's janitor makes it, and removes it when the block ends or this process is gone."""
    command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("janitor.py"))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as janitor:
        assert janitor.stdout
        if not (folder := os.fsdecode(janitor.stdout.readline().strip())):
            raise LonginusError("No temporary folder could be made. Free some space, or set TMPDIR.")
        yield Path(folder)
