"""The command line: arguments in, exit status out.

`arguments.py` lists the commands, and `flags.py` makes their flags from `Settings`. `main` imports only the module of
the command that was asked for, so that `--help` is quick. A `UsageError` or a `LonginusError` is printed as it is, and
any other exception as a fault of ours. `ending.py` has the exit statuses.
"""

from __future__ import annotations

import gc
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module

from longinus.cli.arguments import parse
from longinus.cli.ending import FATAL, INTERRUPTED
from longinus.model import LonginusError, UsageError
from longinus.report.lines import printable


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(f"longinus: {printable(record.getMessage())}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    _set_encoding()
    log, handler = logging.getLogger("longinus"), _Warnings(logging.WARNING)
    # Libraries would otherwise print their own warnings, which can hold a server's words.
    logging.getLogger().addHandler(logging.NullHandler())
    if os.environ.get("LONGINUS_DEBUG") == "2":
        log.setLevel(logging.DEBUG)
        handler.setLevel(logging.DEBUG)
    log.addHandler(handler)
    try:
        with _starting() if argv is None else nullcontext():
            arguments = parse(sys.argv[1:] if argv is None else argv)
            module, function = arguments.handler
            command = getattr(import_module(f"longinus.cli.{module}"), function)
        if arguments.options.get("quiet"):
            handler.setLevel(logging.ERROR)
        return int(command(arguments))
    except (LonginusError, UsageError) as error:
        print("longinus:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        return FATAL
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("LONGINUS_DEBUG"):
            raise
        # Python's own status would be 1, which here means "complete, and not found".
        print(f"longinus: failed with {printable(repr(error))}. Set LONGINUS_DEBUG=1 to see where.", file=sys.stderr)
        return FATAL
    finally:
        log.removeHandler(handler)


@contextmanager
def _starting() -> Iterator[None]:
    """What a program imports lasts as long as it does, so Python need not search that for garbage, now or at exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _set_encoding() -> None:
    """Pipes and files get UTF-8 everywhere. A terminal keeps its own encoding."""
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
