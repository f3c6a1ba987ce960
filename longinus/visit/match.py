"""Looks for the keywords where the user asked, and hands all else that a site sent to the net."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

from longinus import urls
from longinus.activity import LoadedFile
from longinus.extract import selection
from longinus.extract.escapes import unescaped, unescaped_css
from longinus.extract.formats import Format, decode
from longinus.extract.text import tidy
from longinus.frozen import replace
from longinus.model import PASSING, Asides, Content, Gap, Match, Piece, SearchedFile, Unreadable
from longinus.query.keywords import Keyword
from longinus.query.matcher import Matcher
from longinus.query.misses import NearMisses, Received
from longinus.query.searched import IN_DATA, search_page
from longinus.settings import Settings
from longinus.task import Step, Task
from longinus.visit.read import HTML, Reader, Reading
from longinus.web.client import Response

_WRITTEN = (*HTML, Format.XML, Format.SVG, Format.JSON, Format.TEXT)  # the formats whose bytes are text
_FILES_KEPT = 300
_REPLIES_KEPT = 4  # every page may load the same, such as its site's search index


class Searcher:
    def __init__(
        self, keywords: tuple[Keyword, ...], settings: Settings, reader: Reader, name: Callable[[str], str]
    ) -> None:
        self._keywords, self._settings, self._reader, self._name = keywords, settings, reader, name
        self._matcher = Matcher(keywords, settings)
        self._seeks_escapes = any(re.search(r"[\\%&+]", keyword.text) for keyword in keywords)
        self._misses = NearMisses(keywords, settings, self._matcher, partial(self._spelled_out, unescaped))
        self.sieve = self._misses.sieve
        self._files: dict[str, SearchedFile] = {}  # the scripts and style sheets, so that each is searched once
        self.searched = lru_cache(_REPLIES_KEPT)(self._search)

    def matched(self, step: Step, reading: Reading, response: Response, task: Task, seconds: float) -> Step:
        """A step without content ended early, and its reply goes only to the net."""
        if not self._keywords or not (step.content or step.is_wanted):
            return step
        settings, text = self._settings, None
        select = partial(self._selected, step.url, reading, seconds)
        if step.content:
            text, matches, too_slow = search_page(self._matcher, step.content, select, settings, seconds)
            step = replace(step, within_matched=text is not None) if reading.pieces and settings.within else step
            step = _with_gap(replace(step, matches=matches) if matches else step, too_slow)
        if "data" in settings.look_in and reading.files:
            step = _with_gap(replace(step, files=reading.files), *(file.gap for file in reading.files))
        with suppress(Unreadable):  # a hint is not worth the page
            # Seeds on one host may be strangers, so one's hit says nothing of another.
            site = (urls.split(step.url).site, task.scopes if task.seed is None else task.url)
            reply = self._received(step, text, reading, response, seconds)
            if near := self._misses.in_reply(site, step.matches, reply):
                return replace(step, near=near)
        return step

    def hits_in(self, content: Content) -> tuple[Match, ...]:
        """Anywhere in its text, whatever --within selects."""
        return self._matcher.search(content.text, self._settings.timeout, content.title)[0] if self._keywords else ()

    def keywords_in(self, text: str) -> set[int]:
        return {match.keyword for match in self.hits_in(Content(text=text))} if text else set()

    def has_a_keyword_only_in_markup(self, source: Reading) -> bool:
        """A script may then show it, so such a page is spared no work."""
        if not self.sieve.suspects(source.html):
            return False
        return bool(self.keywords_in(unescaped(source.html)) - {each.keyword for each in self.hits_in(source.content)})

    def passages_beyond(self, code: str, matches: tuple[Match, ...]) -> frozenset[str]:
        """Where the keywords stand in a page's code that have no match in its text."""
        found = {match.keyword for match in matches}
        others = (each for each in self.hits_in(Content(text=unescaped(code))) if each.keyword not in found)
        return frozenset(snippet for each in others for snippet in each.snippets)

    def wants_file(self, known: list[SearchedFile], url: str, kind: str) -> bool:
        """One that was searched before is added to `known` instead."""
        if kind != "data" and (file := self._files.get(url)):
            known.append(file)
            return False
        return bool(self._keywords or self._settings.warc)

    def _search(self, file: LoadedFile) -> SearchedFile:
        source, name = decode(file.body, file.content_type, markup=False)[0], self._name(file.url)
        spell = partial(self._spelled_out, unescaped_css if file.kind == "style" else unescaped)
        if "data" in self._settings.look_in:
            text = spell(tidy(source))
            matches, too_slow = self._matcher.search(text, self._settings.timeout, sections=IN_DATA)
            searched = SearchedFile(name, text=text, matches=matches, gap=too_slow)
        else:
            searched = SearchedFile(name, self._misses.in_code(source, spell))
        if file.kind != "data":
            self._files = self._files if len(self._files) < _FILES_KEPT else {}
            self._files[file.url] = searched
        return searched

    def _spelled_out(self, unescape: Callable[[str], str], source: str) -> str:
        """A keyword such as `caf%C3%A9` is also found as it is written."""
        plain = unescape(source).replace(PASSING, "\n")
        return f"{plain}\n{PASSING}{source}" if self._seeks_escapes and plain != source else plain

    def _received(self, step: Step, text: str | None, reading: Reading, response: Response, seconds: float) -> Received:
        source = ""
        if response.format in _WRITTEN and (reading.rendered or not reading.pieces):
            source = decode(response.body, response.content_type)[0]
        if source and not (reading.pieces or reading.others):  # it was never parsed
            is_html = response.format in HTML
            pieces, others = ((Piece("shown", response.url, source),), ()) if is_html else ((), (Content(text=source),))
            reading, source = Reading(Content(text="" if is_html else source), pieces, others), ""
        content = reading.content
        unsearched = content.text if text is not content.text else ""
        asides = step.content.asides if step.content else Asides()
        # A seed's address is not what its site has sent.
        own = [step.url] if step.content and not step.is_seed else []
        addresses = [*own, *asides.addresses, *(link.url for link in content.links)]
        markup = "\n".join([_markup(reading), unsearched, *asides.properties, *addresses])
        select = partial(self._selected, step.url, reading, seconds)
        return Received(text, content.title, markup, select, source, reading.files, asides.phone_links)

    def _selected(
        self, url: str, reading: Reading, seconds: float, look_in: tuple[str, ...], within: str | None
    ) -> selection.ByPlace | None:
        where = (url, reading.pieces, reading.others, look_in, within, self._settings.without)
        return self._reader.bounded(_markup(reading), seconds, selection.by_place, *where)


def _with_gap(step: Step, *gaps: Gap | None) -> Step:
    gap = next(filter(None, gaps), None)
    return (
        replace(step, content=replace(step.content, gap=gap)) if gap and step.content and not step.content.gap else step
    )


def _markup(reading: Reading) -> str:
    return "".join(piece.html for piece in reading.pieces)
