"""Regular expressions that many hunts never use. To compile them all would take a tenth of a short hunt."""

from __future__ import annotations

import re
from typing import cast


class _LatePattern:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        """Only the first use of each method comes here."""
        return vars(self).setdefault(name, getattr(re.compile(self._source, self._flags), name))


def late_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """It is compiled when one of its methods is first used."""
    return cast(re.Pattern[str], _LatePattern(source, flags))
