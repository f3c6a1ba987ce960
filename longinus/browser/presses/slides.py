"""A deck keeps its place in the fragment. It is stepped through once, and each slide is no page of its own."""

from __future__ import annotations

from longinus import urls
from longinus.browser.presses.control import Control, Key
from longinus.rules.controls import Purpose
from longinus.settings import Settings


class Slides:
    """The fragments that one page's presses have led to. A slide is one at which a step showed nothing new."""

    def __init__(self, loaded: str, settings: Settings) -> None:
        self._loaded = urls.canonical(loaded)
        self._judges_by_text = not settings.wants_more_than_text
        self._is_slide: dict[str, bool] = {}  # as the first press that led there has shown
        self._ends: dict[Key, str] = {}  # for each control, the new slide that its last press came to

    def note(self, pressed: Control, before: str, now: str, has_brought_more: bool) -> bool:
        """Of each press, with the page's addresses. Gives whether it has come to a slide for the first time."""
        self._ends.pop(pressed.key, None)
        if now == before or _name(now) in self._is_slide or not self._is_in_its_document(now):
            return False
        if has_brought_more or not self._judges_by_text:
            self._is_slide[_name(now)] = False
            return False
        if pressed.purpose is not Purpose.STEP:
            return False
        self._is_slide[_name(now)] = True
        self._is_slide.setdefault(_name(before), True)
        self._ends[pressed.key] = now
        return True

    def stays_at(self, pressed: Control, now: str) -> bool:
        """Whether the address is read as a part of this page. One with no fragment takes in all that its steps show."""
        if pressed.purpose is not Purpose.STEP or not self._is_in_its_document(now):
            return False
        return "#" not in self._loaded or self._is_slide.get(_name(now), False)

    def note_gone(self, pressed: Control) -> None:
        """As an arrow is at the last slide."""
        self._ends.pop(pressed.key, None)

    def unfinished(self) -> list[str]:
        """Where a route's steps were given up before their end. Each is read as a page, whose steps go on."""
        return list(self._ends.values()) if "#" in self._loaded else []

    def read(self) -> set[str]:
        """The addresses that need no visit, however a link spells them."""
        slides = {name for name, is_slide in self._is_slide.items() if is_slide}
        return {name if "#" in name else f"{name}#/" for name in slides}.difference(self.unfinished())

    def _is_in_its_document(self, url: str) -> bool:
        return url.partition("#")[0] == self._loaded.partition("#")[0]


def _name(url: str) -> str:
    """A deck's start has two addresses."""
    return url.removesuffix("#/")
