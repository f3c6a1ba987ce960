"""What was left out of pages on purpose, counted by kind. There are few kinds, so one value of `meta` holds them."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from longinus.model import Omission, Reason
from longinus.store.database import Database

_KEY = "omissions"
_MOST_KINDS = 20  # of one reason. The later ones are counted together.


def add(database: Database, url: str, omissions: Iterable[Omission]) -> None:
    entries = {(each["reason"], each["pattern"]): each for each in left_out(database)}
    for reason, pattern, times, flag in omissions:
        if (reason, pattern) not in entries and sum(kind[0] == reason for kind in entries) >= _MOST_KINDS - 1:
            pattern = ".*"
        entry = {"reason": reason.value, "pattern": pattern, "count": 0, "example": url, "flag": flag}
        entries.setdefault((reason, pattern), entry)["count"] += times
    database.set(_KEY, list(entries.values()))


def left_out(database: Database) -> list[dict[str, Any]]:
    """As entries of the summary's `left_out`."""
    return list(database.get(_KEY, []))


def forget(database: Database, reasons: Collection[Reason] = tuple(Reason)) -> bool:
    """True if there were any."""
    entries = left_out(database)
    kept = [each for each in entries if each["reason"] not in reasons]
    database.set(_KEY, kept)
    return len(kept) < len(entries)
