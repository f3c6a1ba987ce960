"""Keywords that a saved hunt gains are looked for in its texts, with no request."""

from __future__ import annotations

from collections.abc import Sequence

from longinus.query.keywords import Keyword
from longinus.run.grep import SavedTexts
from longinus.settings import Settings
from longinus.store import grep, near
from longinus.store.database import Database


def catch_up(database: Database, keywords: Sequence[Keyword], known: int, settings: Settings) -> None:
    """The first `known` keywords have been looked for. The hits of the others are written, and wait to be delivered."""
    texts = SavedTexts(database, keywords[known:], settings)
    for found in texts.search():
        matches = [match._replace(keyword=match.keyword + known) for match in found.matches]
        misses = [miss._replace(keyword=miss.keyword + known) for miss in found.near]
        near.write(database, found.url_id, misses, keywords)
        grep.add_to_hunt(database, found.url_id, matches, found.gap)
