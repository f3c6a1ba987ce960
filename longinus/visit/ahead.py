"""What a page's source promises, which decides how soon it is rendered."""

from __future__ import annotations

from collections.abc import Sequence

from ahocorasick_rs import BytesAhoCorasick

from longinus.extract.formats import Format, decode
from longinus.query.keywords import Keyword, stems_of
from longinus.web.client import Response


class Promise:
    def __init__(self, keywords: Sequence[Keyword]) -> None:
        # A rough test will do, since it changes when a hit is found, and never whether.
        longest = {max(stems, key=len) for each in keywords if (stems := stems_of(each, 12))}
        self._longest = BytesAhoCorasick([each.encode(errors="replace") for each in longest])
        self._is_ascii = all(map(str.isascii, longest))

    def needs_browser(self, response: Response) -> bool:
        is_a_page = response.format is Format.HTML and not response.cut
        return is_a_page and (b"<script" in response.body or b"<SCRIPT" in response.body)

    def has_a_keyword(self, response: Response) -> bool:
        source = response.body.lower()
        if not self._is_ascii:
            source = decode(response.body, response.content_type)[0].casefold().encode(errors="replace")
        return bool(self._longest.find_matches_as_indexes(source))
