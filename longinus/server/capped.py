"""Cuts results down to the size of a reply, and says so."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any


def size(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False))


def clipped(result: dict[str, Any], characters: int) -> dict[str, Any]:
    """A result that is too large loses the ends of its longest texts and lists, and gains `truncated`."""
    cut, most = result, characters
    while size(cut) > characters and most:
        cut = {name: _cut(value, most) for name, value in result.items()} | {"truncated": True}
        most //= 2
    return cut


def first(results: Iterable[dict[str, Any]], most: int, characters: int) -> list[dict[str, Any]]:
    """As many as fit, which is at least one."""
    taken: list[dict[str, Any]] = []
    room = characters
    for result in results:
        result = clipped(result, characters // 4)
        if taken and (len(taken) == most or size(result) > room):
            break
        room -= size(result)
        taken.append(result)
    return taken


def _cut(value: Any, most: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= max(most, 100) else value[: max(most, 100)] + "…"
    if isinstance(value, list):
        return [_cut(each, most) for each in value[: most // 10 + 1]]
    if isinstance(value, dict):
        return {_cut(name, most): _cut(each, most) for name, each in list(value.items())[:most]}
    return value
