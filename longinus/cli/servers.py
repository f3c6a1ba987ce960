"""`longinus serve` and `longinus mcp`."""

from __future__ import annotations

import os
import re
from importlib.util import find_spec
from pathlib import Path

from longinus.cli.arguments import Arguments
from longinus.model import LonginusError, UsageError, how_to_install
from longinus.settings import Settings


def serve(arguments: Arguments) -> int:
    _need("serve", "fastapi", "fastapi_offline", "uvicorn")
    from longinus.server.listen import access_for, listen

    host, port = (arguments.own["host"] or "127.0.0.1").strip("[]"), arguments.own["port"] or "8000"
    if not re.fullmatch(r"[0-9]{1,5}", port) or int(port) > 65535:
        raise UsageError(f"--port must be a number from 0 to 65535, not {port!r}.")
    token = os.environ.pop("LONGINUS_TOKEN", "").strip() or None  # taken out, so that no browser inherits it
    access = access_for(host, token, os.environ.get("LONGINUS_HOSTS", "").replace(",", " ").split())
    folder = Path(arguments.own["data"] or "longinus-data")
    listen(host, int(port), folder, _operator(arguments), access, arguments.own["open"])
    return 0


def mcp(arguments: Arguments) -> int:
    _need("mcp", "mcp.server.mcpserver")
    from longinus.server.stdio import converse

    converse(_operator(arguments))
    return 0


def _operator(arguments: Arguments) -> Settings:
    os.environ.pop("LONGINUS_AUTH", None)  # a hunt would send it to whatever site a client names
    return arguments.settings()


def _need(extra: str, *modules: str) -> None:
    for module in modules:
        try:
            found = find_spec(module)
        except ImportError:
            found = None
        if not found:
            raise LonginusError(
                f"`longinus {extra}` needs {module.partition('.')[0]}, which is not installed or is too old. "
                + how_to_install(extra)
            )
