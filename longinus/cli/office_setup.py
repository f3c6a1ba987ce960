"""For `longinus doctor`: get office-oxide, where pip could not be told beforehand whether its wheel fits."""

from __future__ import annotations

import logging
import subprocess
import sys
from importlib import invalidate_caches

from longinus.extract.documents import legacy

log = logging.getLogger("longinus")

REQUIREMENT = "office-oxide>=0.1.15,<0.2"  # as in pyproject.toml


def install_office() -> None:
    """Only a wheel is taken, so no compiler is needed. To stay without it is no fault."""
    if legacy.lack():
        command = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary", ":all:", REQUIREMENT]
        log.warning("Running: %s", " ".join(command))
        subprocess.run(command, stdout=2)
        invalidate_caches()


def office_state() -> str:
    if lack := legacy.lack():
        return f"off, so such files are reported and not read: {lack}"
    return "works: .doc, .xls, .xlsb and .ppt files are read"
