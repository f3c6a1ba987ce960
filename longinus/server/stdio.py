"""Starts the MCP server, whose jobs last only as long as it does."""

from __future__ import annotations

import signal
from contextlib import ExitStack, closing

from longinus.browser.scratch import scratch_folder
from longinus.server.runner import Limits, Runner
from longinus.server.tools import make_server
from longinus.settings import Settings
from longinus.store.jobs import Jobs

_LIMITS = {"hunts": Limits(running=4, queued=10, kept=100), "pages": Limits(running=4, queued=20, kept=100)}


def converse(operator: Settings) -> None:
    """Until stdin closes."""
    # An exception would have to wait for the thread that reads stdin. The janitors clean up after any end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with ExitStack() as stack:
        folder, runners = stack.enter_context(scratch_folder()), []
        for name, limits in _LIMITS.items():
            jobs = stack.enter_context(closing(Jobs(folder / name)))
            runners.append(stack.enter_context(closing(Runner(jobs, operator, limits))))
        make_server(runners[0], runners[1]).run("stdio")
