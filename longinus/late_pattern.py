"""Regular expressions that most hunts never use, and that are slow to compile, as wide ranges of characters are."""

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
