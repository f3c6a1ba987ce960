"""Runs the command in a fork of a process that has made its imports, which take most of a small hunt's time."""

import atexit
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_IMPORTED = [
    "longinus.cli.hunts",
    "longinus.visit.visit",
    "longinus.browser.pool",
    "selenium.webdriver.remote.webdriver",
]


def run(arguments, timeout):
    """As `subprocess.run` of `python -m longinus` would, in the caller's folder and environment."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([*_IMPORTED, __name__])
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("out", "err")]
        process = context.Process(target=_main, args=(arguments, dict(os.environ), outputs))
        process.start()
        try:
            process.join(timeout)
            if process.is_alive():
                raise subprocess.TimeoutExpired(arguments, timeout)
        finally:
            process.kill()
            process.join()
        return subprocess.CompletedProcess(arguments, process.exitcode, *(each.read_text("utf-8") for each in outputs))


def _main(arguments, environment, outputs):
    from longinus.cli import main

    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir, sys.argv = None, ["longinus", *arguments]
    for number, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
    try:
        sys.exit(main())
    finally:
        atexit._run_exitfuncs()  # multiprocessing would leave them out
