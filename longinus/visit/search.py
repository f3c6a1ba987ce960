"""Looks for the keywords in what a page showed, and takes the pictures of its hits."""

from __future__ import annotations

from datetime import datetime, timezone

from longinus.browser.job import Mark
from longinus.extract import lens
from longinus.model import Gap, Match, Unreadable, hit_id
from longinus.query.keywords import Keyword
from longinus.query.matcher import Matcher
from longinus.settings import Settings
from longinus.visit.commons import Commons
from longinus.visit.page import PageReader
from longinus.visit.shown import Shown
from longinus.web.client import Response


class Searcher:
    def __init__(self, keywords: tuple[Keyword, ...], settings: Settings, reader: PageReader, commons: Commons) -> None:
        self._keywords, self._settings, self._reader, self._commons = keywords, settings, reader, commons
        self._matcher = Matcher(keywords, settings)

    def search(self, shown: Shown, seconds: float) -> tuple[tuple[Match, ...], Gap | None]:
        settings = self._settings
        text: str | None = shown.content.text
        if not self._keywords:
            return (), None
        if not lens.is_plain(settings):
            focus = (shown.pieces, shown.others, settings.look_in, settings.within, settings.without)
            source = "".join(piece.html for piece in shown.pieces)
            text = self._reader.parser.bounded(source, seconds, lens.searched_text, *focus)
            if shown.pieces and settings.within:
                self._commons.note_within(text is not None)
        return self._matcher.search(text, seconds, shown.content.title) if text is not None else ((), None)

    def take_pictures(
        self, url: str, response: Response, shown: Shown, matches: tuple[Match, ...], guarded: bool
    ) -> None:
        caption = f"{url} · {datetime.now(timezone.utc):%Y-%m-%d %H:%M} UTC"
        firsts = [(match.snippets[0], *match.marks[0]) for match in matches]
        marks = tuple(Mark(text[:start], text[start:end], text[end:], caption) for text, start, end in firsts)
        try:
            pictures = self._reader.pictures(response, shown.content, marks, guarded)
        except Unreadable as failure:
            self._commons.warn(f"No picture of {url}: {failure}")
            return
        for match, picture in zip(matches, pictures, strict=True):
            self._commons.keep_picture(f"{hit_id(url, self._keywords[match.keyword].text)}.png", picture)
