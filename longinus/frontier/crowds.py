"""Tells the user of a family of addresses that keeps breeding, and that no rule has been able to stop."""

from __future__ import annotations

import logging
import shlex
from collections import Counter

from longinus import urls
from longinus.rules.families import member
from longinus.store.database import Database

_EVERY = 50  # pages
_CROWD = 500  # addresses, of the latest twice as many
_FRUITFUL_MIXES = 100  # after which those that wait for a try will hardly run dry

log = logging.getLogger("longinus")


class Crowds:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._pages, self._warned = 0, False
        self._fruitful_mixes = Counter[str]()

    def note(self, url: str, fruitful: bool) -> None:
        """Of each page with a query that is read."""
        family, fields = member(url)
        self._pages += 1
        self._fruitful_mixes[family] += fruitful and len(fields) > 1
        if self._pages % _EVERY == 0 and not self._warned and self._bred(family) > _CROWD:
            self._warned = True
            log.warning(
                "Most of the queue is addresses like %s, which may have no end. To leave them out, pass --exclude %s",
                url[:200],
                shlex.quote(urls.pattern(url) + r"\?"),
            )

    def _bred(self, family: str) -> int:
        """How many of the latest addresses are members that wait, and that a member has led to."""
        latest = self._database.execute(
            "SELECT u.url, parent.url FROM urls u JOIN urls parent ON parent.id = u.parent_id "
            "WHERE u.id > (SELECT max(id) FROM urls) - ? AND (u.state = 'queued' OR u.reason = ?)",
            (2 * _CROWD, "repeat" if self._fruitful_mixes[family] >= _FRUITFUL_MIXES else ""),
        )
        return sum("?" in parent and member(url).family == member(parent).family == family for url, parent in latest)
