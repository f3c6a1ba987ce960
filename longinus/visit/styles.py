"""The style sheets of pages that need no browser. Each is fetched once, for what it may do to their words."""

from __future__ import annotations

import threading
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache

from longinus import urls
from longinus.extract.cascade import has_glued_words
from longinus.extract.formats import Format, decode
from longinus.extract.generated import imports_in
from longinus.extract.html import Styles
from longinus.extract.styled import StyleRule, needed_by, rules_in
from longinus.gate import Gate
from longinus.model import Unreadable
from longinus.visit.fetch import Fetcher
from longinus.web.client import Request
from longinus.web.cookies import same_registration

_MOST_SHEETS = 50  # of one host, which may give each page's sheet another address
_MOST_IMPORTS = 3  # in a row, counting redirects
_LARGEST = 2**21  # bytes
_REMEMBERED = 5000
_FOREIGN_SECONDS = 3.0

_inline_rules = lru_cache(64)(rules_in)


@dataclass
class _StyleSheet:
    lock: threading.Lock = field(default_factory=threading.Lock)
    read: tuple[list[StyleRule], list[str]] | None = None  # its rules, and the sheets that it imports


class StyleSheets:
    def __init__(self, fetcher: Fetcher, gate: Gate) -> None:
        self._fetcher, self._gate = fetcher, gate
        self._sheets: dict[str, _StyleSheet] = {}
        self._counts = Counter[str]()

    def rules(self, styles: Styles, html: str, page: Request, seconds: float) -> list[StyleRule]:
        """Those that may change the page's text. A sheet that fails costs the page nothing."""
        rules: list[StyleRule] = []
        wanted = styles.linked
        for _ in range(_MOST_IMPORTS):
            sheets = [
                self._sheet(Request(url, page.public_only, referer=page.url), allowed)
                for url in wanted
                if (allowed := _seconds_for(url, html, page, seconds))
            ]
            rules = [rule for found, _ in sheets for rule in found] + rules  # a sheet overrides those that it imports
            if not (wanted := tuple(url for _, imported in sheets for url in imported)):
                break
        return needed_by(html, rules + _inline_rules(styles.inline))

    def _sheet(self, request: Request, seconds: float) -> tuple[list[StyleRule], list[str]]:
        host = urls.split(request.url).host
        if request.url not in self._sheets:
            if len(self._sheets) > _REMEMBERED:
                self._sheets, self._counts = {}, Counter()
            self._counts[host] += 1
            if self._counts[host] > _MOST_SHEETS:
                return [], []
        sheet = self._sheets.setdefault(request.url, _StyleSheet())
        with sheet.lock:
            sheet.read = sheet.read or self._fetched(request, seconds)
            return sheet.read

    def _fetched(self, request: Request, seconds: float) -> tuple[list[StyleRule], list[str]]:
        if self._gate.harm_refusal(request.url):
            return [], []
        try:
            response = self._fetcher.asset(request._replace(wanted=frozenset(Format), first_bytes=_LARGEST), seconds)
        except Unreadable:
            return [], []
        if response.status != 200:
            return [], [response.location] if response.location else []
        css = decode(response.body, response.content_type)[0]
        return rules_in(css), [url for href in imports_in(css) if (url := urls.resolve(href, request.url))]


def _seconds_for(sheet: str, html: str, page: Request, seconds: float) -> float:
    """Nought for a sheet on another site, unless the page has words that only a sheet could part."""
    if same_registration(urls.split(sheet).host, urls.split(page.url).host):
        return seconds
    return min(seconds, _FOREIGN_SECONDS) if "font" not in sheet and has_glued_words(html) else 0
