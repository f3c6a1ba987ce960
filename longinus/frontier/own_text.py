"""What a page says that its site's other pages do not.

Each block of text has a hash, and the table `blocks` counts the pages of the site that have it. Menus and footers are
soon on many pages. A block that is on none yet is news. Only the pages read so far are known, so a doubt always makes
a page seem to say more of its own, never less.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

from longinus.rules.measures import LEAST_MENU, LITTLE, SHARED
from longinus.store.database import Database
from longinus.store.facts import SiteFacts

_REMEMBERED = 200_000
_SAMPLE = 5  # of a page's longest blocks
_WHOLE_PAGES = 20  # of each site, from which its menus are learnt
_KEYS = "SELECT value FROM json_each(?)"


class PageText(NamedTuple):
    """A page's blocks, by how many of the site's pages had them before."""

    new: list[str]  # none
    own: list[str]  # a few at most


class OwnText:
    def __init__(self, database: Database, facts: SiteFacts) -> None:
        self._database, self._facts = database, facts
        self._shared: set[int] = set()  # spares the menus any SQL

    def add(self, site: str, blocks: Sequence[str], whole: bool) -> PageText:
        """Counts a page. Unless it is wanted `whole`, a sample will do once that shows plenty of news."""
        pages = self._facts.get(site, "pages", 0)
        self._facts.set(site, "pages", min(pages + 1, _WHOLE_PAGES))
        new = [] if whole or pages < _WHOLE_PAGES else self._longest_news(site, blocks)
        if sum(map(len, new)) >= LITTLE:
            return PageText(new, new)
        keyed = self._keyed(site, (block for block in blocks if block not in new))
        rest = self._count(keyed)
        menu_size = self._facts.get(site, "menu size", 0) + sum(map(len, keyed.values())) - sum(map(len, rest.own))
        self._facts.set(site, "menu size", min(menu_size, LEAST_MENU))
        return PageText(new + rest.new, new + rest.own)

    def _longest_news(self, site: str, blocks: Sequence[str]) -> list[str]:
        new, size = [], 0
        for block in sorted(blocks, key=len, reverse=True)[:_SAMPLE]:
            if (
                size < LITTLE
                and (key := _key(site, block)) not in self._shared
                and self._database.add("blocks", key, 1)
            ):
                new.append(block)
                size += len(block)
        return new

    def new_of(self, subject: str, texts: Iterable[str]) -> list[str]:
        """Counts other texts than blocks, such as the values of a parameter. Gives those that are new to `subject`."""
        return self._count(self._keyed(subject, texts)).new

    def known_of(self, subject: str, texts: Iterable[str]) -> set[str]:
        """As `new_of`, but it counts nothing, and gives the others."""
        return set(self.pages_with(subject, texts))

    def pages_with(self, site: str, blocks: Iterable[str]) -> dict[str, int]:
        """Those that earlier pages had, each with the number of those pages."""
        blocks = set(blocks)
        keyed = self._keyed(site, blocks)
        counted = {keyed[key]: pages for key, pages in self._counts(keyed).items()}
        return dict.fromkeys(blocks.difference(keyed.values()), SHARED) | counted

    def _keyed(self, subject: str, texts: Iterable[str]) -> dict[int, str]:
        return {key: text for text in texts if text and (key := _key(subject, text)) not in self._shared}

    def _counts(self, keys: Iterable[int]) -> dict[int, int]:
        sql = f"SELECT hash, pages FROM blocks WHERE hash IN ({_KEYS})"
        return dict(self._database.execute(sql, (json.dumps(wanted),)).fetchall()) if (wanted := list(keys)) else {}

    def _count(self, keyed: dict[int, str]) -> PageText:
        counts = self._counts(keyed)
        if len(self._shared) > _REMEMBERED:
            self._shared.clear()
        self._shared.update(key for key, pages in counts.items() if pages >= SHARED)
        own = {key: text for key, text in keyed.items() if key not in self._shared}
        if own:
            self._database.execute(
                "INSERT INTO blocks SELECT value, 1 FROM json_each(?) WHERE true "
                "ON CONFLICT (hash) DO UPDATE SET pages = blocks.pages + 1",
                (json.dumps(list(own)),),
            )
        return PageText([text for key, text in own.items() if key not in counts], list(own.values()))


def _key(subject: str, text: str) -> int:
    """63 bits, which are the same in every run."""
    return (crc32(subject.encode(errors="replace")) >> 1 ^ len(text)) << 32 | crc32(text.encode(errors="replace"))
