"""The controls that a page's documents have now. `scripts/listing.js` tells only what has changed."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable

from longinus.browser.devtools import Message
from longinus.browser.presses.control import Control, controls_of
from longinus.rules.controls import LOADERS, PAGERS, Facts, Purpose

# Another site's frame may be an advertisement, a player or a bot check.
_IN_ANY_FRAME = (*LOADERS, *PAGERS, Purpose.DISMISS)


class ControlListing:
    def __init__(self, is_own: Callable[[str], bool]) -> None:
        self._is_own = is_own
        self._told: dict[int, list[Facts]] = {}  # all that each context has ever told
        self._controls: dict[int, list[Control]] = {}

    def is_new(self, context: int) -> bool:
        return context not in self._told

    def update(self, context: int, place: int, listed: Message | None) -> None:
        """`place` is the document's among the page's frames. The page's own has 0."""
        if not listed:
            return
        told = self._told.setdefault(context, [])
        told += (Facts(**each) for each in json.loads(listed["fresh"]))
        found = controls_of([told[number] for number in listed["found"]], f"{place}:", context)
        is_own = not place or self._is_own(str(listed["url"]))
        self._controls[context] = [each for each in found if is_own or each.purpose in _IN_ANY_FRAME]

    def of(self, contexts: Iterable[int]) -> list[Control]:
        return [each for context in contexts for each in self._controls.get(context, ())]
