"""Under --look-in data: the scripts, style sheets and data replies that pages load."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from hashlib import blake2b
from itertools import groupby
from operator import itemgetter

from longinus import urls
from longinus.model import SearchedFile
from longinus.store.database import Database

_RULE = "loaded-file"
_EVIDENCE = "a page loads it, and it was searched as data"


def add(database: Database, page_id: int, file: SearchedFile, keeps_text: bool) -> int | None:
    """Its id in `urls`, unless this text was written before: an address may answer each page with another.

    There it is counted nowhere, and a link may still make a page of it.
    """
    if not (url_id := database.one("SELECT id FROM urls WHERE url = ?", file.url)):
        url_id = database.next_id("urls")
        database.execute(
            "INSERT INTO urls (id, url, host, state, hops, depth, parent_id, seed_id, rank, admitted, inside, "
            "found_at, rule, evidence) "
            "SELECT ?, ?, ?, 'excluded', hops + 1, depth + 1, id, seed_id, depth + 1, 0, 1, ?, ?, ? "
            "FROM urls WHERE id = ?",
            (url_id, file.url, urls.split(file.url).host, time.time(), _RULE, _EVIDENCE, page_id),
        )
    database.add("loaded", url_id, page_id)
    digest = _digest(file.text)
    if database.one("SELECT 1 FROM loaded_texts WHERE url_id = ? AND digest = ?", url_id, digest):
        return None
    database.put("loaded_texts", url_id, digest, file.text if keeps_text else "")
    return int(url_id)


@lru_cache(64)
def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def texts(database: Database) -> Iterator[tuple[int, str, str]]:
    """The id and URL of each address, and all that it has answered."""
    sql = "SELECT url_id, url, text FROM loaded_texts JOIN urls ON id = url_id ORDER BY url_id, digest"
    with closing(database.stream(sql)) as rows:
        for (url_id, url), its in groupby(rows, itemgetter(0, 1)):
            yield url_id, url, "\n".join(text for _, _, text in its)
