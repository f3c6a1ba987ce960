"""Holds the source of the pages that were fetched ahead of the browser, so that none is fetched twice."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ahocorasick_rs import BytesAhoCorasick

from longinus.extract.formats import Format, decode
from longinus.query.keywords import Keyword, stems_of
from longinus.task import Fetched
from longinus.web.client import Response

_SCRIPT = re.compile(rb"<(?:script|SCRIPT)")


class Ahead:
    def __init__(self, keywords: Sequence[Keyword]) -> None:
        self._held: dict[str, tuple[Response, float]] = {}
        # A rough test will do, since it changes when a hit is found, and never whether.
        longest = {max(stems, key=len) for each in keywords if (stems := stems_of(each, 12))}
        self._longest = BytesAhoCorasick([each.encode(errors="replace") for each in longest])
        self._is_ascii = all(map(str.isascii, longest))

    def hold(self, url: str, response: Response, seconds: float) -> Fetched | None:
        """None for a page that is likely to need no browser, and had best be read at once."""
        if response.format is not Format.HTML or response.cut or not _SCRIPT.search(response.body):
            return None
        self._held[url] = response, seconds
        source = response.body.lower()
        if not self._is_ascii:
            source = decode(response.body, response.content_type)[0].casefold().encode(errors="replace")
        return Fetched(len(response.body), bool(self._longest.find_matches_as_indexes(source)))

    def take(self, url: str) -> tuple[Response, float] | None:
        """Its response, and the seconds that its page has left."""
        return self._held.pop(url, None)
