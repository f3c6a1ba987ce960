"""The style sheets of pages that need no browser. Each is fetched once, and searched."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from longinus import urls
from longinus.activity import LoadedFile
from longinus.extract.formats import Format, decode
from longinus.extract.generated import imports_in
from longinus.extract.html import Styles
from longinus.extract.styled import StyleRule, needed_by, rules_in
from longinus.gate import Gate
from longinus.model import Gap, Reason, SearchedFile, Unreadable
from longinus.rules.pages import is_passing_error
from longinus.visit.fetch import Fetcher
from longinus.visit.match import Searcher
from longinus.web.client import Request
from longinus.web.cookies import same_registration

_MOST_SHEETS = 50  # of one host, which may give each page's sheet another address
_MOST_IMPORTS = 3  # in a row, counting redirects
_LARGEST = 2**21  # bytes
_REMEMBERED = 5000
_FOREIGN_SECONDS = 3.0

_inline_rules = lru_cache(64)(rules_in)


class _SheetContent(NamedTuple):
    rules: Sequence[StyleRule] = ()
    imports: Sequence[str] = ()
    url: str = ""
    file: SearchedFile | None = None


@dataclass
class _StyleSheet:
    lock: threading.Lock = field(default_factory=threading.Lock)
    read: _SheetContent | None = None


class StyleSheets:
    def __init__(self, fetcher: Fetcher, gate: Gate, searcher: Searcher, takes_all: bool) -> None:
        """With `takes_all`, neither their number nor their size has a limit of its own."""
        self._fetcher, self._gate, self._searcher, self._takes_all = fetcher, gate, searcher, takes_all
        self._sheets: dict[str, _StyleSheet] = {}
        self._counts = Counter[str]()

    def of_page(
        self, styles: Styles, html: str, page: Request, seconds: float
    ) -> tuple[list[StyleRule], tuple[SearchedFile, ...]]:
        """The rules that may change its text, and its own site's sheets. One that fails costs the page nothing."""
        read: list[_SheetContent] = []
        wanted = styles.linked
        for _ in range(_MOST_IMPORTS):
            sheets = [
                self._sheet(Request(url, page.public_only, referer=page.url), allowed)
                for url in wanted
                if (allowed := _seconds_for(url, styles, page, seconds))
            ]
            read = sheets + read  # a sheet overrides those that it imports
            if not (wanted := tuple(url for sheet in sheets for url in sheet.imports)):
                break
        rules = [rule for sheet in read for rule in sheet.rules] + _inline_rules(styles.inline)
        files = tuple(each.file for each in read if each.file and _is_own(each.url, page))
        return needed_by(html, rules, styles.is_glued), files

    def _sheet(self, request: Request, seconds: float) -> _SheetContent:
        host = urls.split(request.url).host
        if request.url not in self._sheets:
            if len(self._sheets) > _REMEMBERED:
                self._sheets, self._counts = {}, Counter()
            self._counts[host] += 1
            if self._counts[host] > _MOST_SHEETS and not self._takes_all:
                return _SheetContent()
        sheet = self._sheets.setdefault(request.url, _StyleSheet())
        with sheet.lock:
            sheet.read = sheet.read or self._fetched(request, seconds)
            return sheet.read

    def _fetched(self, request: Request, seconds: float) -> _SheetContent:
        if self._gate.harm_refusal(request.url):
            return _SheetContent()
        first_bytes = None if self._takes_all else _LARGEST
        try:
            response = self._fetcher.asset(request._replace(wanted=frozenset(Format), first_bytes=first_bytes), seconds)
        except Unreadable as error:
            return _lost(request, error.detail)
        if is_passing_error(response.status) or (response.cut and self._takes_all):
            return _lost(request, str(response.cut or response.status))
        if response.status != 200:
            return _SheetContent(imports=[response.location] if response.location else [])
        css = decode(response.body, response.content_type)[0]
        imports = [url for href in imports_in(css) if (url := urls.resolve(href, request.url))]
        file = self._searcher.searched(LoadedFile(request.url, "style", response.content_type, response.body))
        return _SheetContent(rules_in(css), imports, request.url, file)


def _lost(request: Request, why: str) -> _SheetContent:
    """Only under --look-in data does that leave a gap in its page."""
    gap = Gap(Reason.RESOURCE, f"its style sheet {request.url[:200]} could not be searched: {why}")
    return _SheetContent(url=request.url, file=SearchedFile(request.url, gap=gap))


def _is_own(sheet: str, page: Request) -> bool:
    return same_registration(urls.split(sheet).host, urls.split(page.url).host)


def _seconds_for(sheet: str, styles: Styles, page: Request, seconds: float) -> float:
    """Nought for a sheet on another site, unless the page has words that only a sheet could part."""
    if _is_own(sheet, page):
        return seconds
    return min(seconds, _FOREIGN_SECONDS) if "font" not in sheet and styles.is_glued else 0
