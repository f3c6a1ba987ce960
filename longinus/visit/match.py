"""Looks for the keywords in the parts of a page that the user asked for."""

from __future__ import annotations

from dataclasses import replace

from longinus.extract import selection
from longinus.model import State
from longinus.query.keywords import Keyword
from longinus.query.matcher import Matcher
from longinus.query.sections import carried
from longinus.settings import Settings
from longinus.task import Step
from longinus.visit.read import Reader, Reading


class Searcher:
    def __init__(self, keywords: tuple[Keyword, ...], settings: Settings, reader: Reader) -> None:
        self._keywords, self._settings, self._reader = keywords, settings, reader
        self._matcher = Matcher(keywords, settings)

    def matched(self, step: Step, reading: Reading, seconds: float) -> Step:
        if not self._keywords:
            return step
        settings = self._settings
        text: str | None = reading.content.text
        if not settings.searches_whole_text:
            where = (reading.pieces, reading.others, settings.look_in, settings.within, settings.without)
            source = "".join(piece.html for piece in reading.pieces)
            text = self._reader.bounded(source, seconds, selection.searched_text, *where)
            step = replace(step, within_matched=text is not None) if reading.pieces and settings.within else step
        if text is None:
            return step
        sections = carried(reading.content.sections, reading.content.text, text)
        matches, too_slow = self._matcher.search(text, seconds, reading.content.title, sections)
        if too_slow and not step.reason:
            step = replace(step, state=State.PARTIAL, reason=too_slow.reason, detail=too_slow.detail, validators=None)
        return replace(step, matches=matches) if matches else step
