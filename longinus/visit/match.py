"""Looks for the keywords in the parts of a page that the user asked for."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

from longinus.extract import selection
from longinus.model import Unreadable
from longinus.query.keywords import Keyword
from longinus.query.matcher import Matcher
from longinus.query.misses import NearMisses
from longinus.query.sections import carried
from longinus.settings import Settings
from longinus.task import Step
from longinus.visit.read import Reader, Reading


class Searcher:
    def __init__(self, keywords: tuple[Keyword, ...], settings: Settings, reader: Reader) -> None:
        self._keywords, self._settings, self._reader = keywords, settings, reader
        self._matcher, self._misses = Matcher(keywords, settings), NearMisses(keywords, settings)

    def matched(self, step: Step, reading: Reading, seconds: float) -> Step:
        if not self._keywords:
            return step
        settings, content = self._settings, reading.content
        text: str | None = content.text
        if not settings.searches_whole_text:
            text = self._selected(reading, seconds, settings.look_in)
            step = replace(step, within_matched=text is not None) if reading.pieces and settings.within else step
        if text is None:
            return step
        sections = carried(content.sections, content.text, text)
        matches, too_slow = self._matcher.search(text, seconds, content.title, sections)
        if too_slow and step.content and not step.content.gap:
            step = replace(step, content=replace(step.content, gap=too_slow))
        near: tuple[tuple[int, str], ...] = ()
        with suppress(Unreadable):  # a hint is not worth the page
            markup, select = partial(_markup, reading), partial(self._selected, reading, seconds)
            near = self._misses.on_page(matches, text, content.title, markup, select)
        return replace(step, matches=matches, near=near) if matches or near else step

    def _selected(self, reading: Reading, seconds: float, look_in: tuple[str, ...]) -> str | None:
        where = (reading.pieces, reading.others, look_in, self._settings.within, self._settings.without)
        return self._reader.bounded(_markup(reading), seconds, selection.searched_text, *where)


def _markup(reading: Reading) -> str:
    return "".join(piece.html for piece in reading.pieces)
