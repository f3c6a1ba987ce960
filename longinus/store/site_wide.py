"""Hides from one reading of a save the passages that stand on most pages of their site, as its footer does.

Only a hunt's later pages show which those are, so they cannot be left out while it reads. As in `grep.py`, temporary
tables shadow the saved ones, and the save does not change.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Collection
from typing import NamedTuple

from longinus import urls
from longinus.model import SNIPPETS, NearMiss
from longinus.store import grep
from longinus.store.database import Database

_WITH_HOST = "main.hit_passages p JOIN urls u ON u.id = p.url_id"
_IS_HIDDEN = "(u.host, p.keyword, p.text) IN (SELECT host, keyword, text FROM site_wide)"
_FIRST_LEFT = (
    "SELECT text, marks FROM temp.hit_passages p WHERE (p.url_id, p.keyword) = (h.url_id, h.keyword) "
    f"ORDER BY place LIMIT {SNIPPETS}"
)


class SiteWide(NamedTuple):
    host: str
    keyword: int
    text: str
    url_id: int  # of one page that shows it


def passages(database: Database, is_most_of: Callable[[str, int], bool], known: Collection[str]) -> list[SiteWide]:
    """`is_most_of(site, pages)` says whether so many pages are most of a site. The `known` texts count on any page."""
    shared = database.execute(
        f"SELECT u.host, p.keyword, p.text, min(u.id), min(u.url), count(DISTINCT u.id) AS pages FROM {_WITH_HOST} "
        # A run that reads few pages may find an earlier passage on all of them, and must not call it gone.
        "WHERE p.text NOT IN (SELECT text FROM earlier_passages) GROUP BY 1, 2, 3 HAVING pages >= ?",
        (1 if known else 2,),
    )
    found = ((SiteWide(*row), urls.split(url).site, pages) for *row, url, pages in shared)
    return [each for each, site, pages in found if each.text in known or is_most_of(site, pages)]


def hide(database: Database, keywords: list[str], hidden: list[SiteWide]) -> None:
    """A note tells of what was hidden."""
    if not hidden:
        return
    grep.begin(database)
    database.execute("CREATE TEMP TABLE site_wide (host TEXT, keyword INTEGER, text TEXT, url_id INTEGER)")
    database.execute_many("INSERT INTO site_wide VALUES (?, ?, ?, ?)", hidden)
    database.execute(f"INSERT INTO temp.hit_passages SELECT p.* FROM {_WITH_HOST} WHERE NOT {_IS_HIDDEN}")
    database.execute(
        "INSERT INTO temp.hits SELECT url_id, keyword, sum(json_array_length(p.marks) / 2), "
        f"(SELECT json_group_array(text) FROM ({_FIRST_LEFT})), "
        f"(SELECT json_group_array(json(marks)) FROM ({_FIRST_LEFT})), delivered "
        "FROM main.hits h JOIN temp.hit_passages p USING (url_id, keyword) GROUP BY url_id, keyword"
    )
    database.execute("INSERT INTO temp.near_misses SELECT * FROM main.near_misses")
    for _, keyword, _, url_id in hidden:
        note = json.dumps([NearMiss(keyword, "removed")[1:]])
        database.add("near_misses", url_id, keyword, keywords[keyword], note)
