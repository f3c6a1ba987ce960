"""What a save says of one address: its ruling, and the route by which the hunt came to it."""

from __future__ import annotations

from typing import NamedTuple

from longinus.model import Page
from longinus.store import results
from longinus.store.database import Database


class Account(NamedTuple):
    page: Page
    rule: str | None  # None before format 4, and while it is queued
    evidence: str | None
    flag: str | None
    route: list[str]  # from the seed to the page before it
    hits: dict[int, int]  # the count of each keyword that it has
    is_held: bool  # by the quota of its seed


def account_of(database: Database, url: str) -> Account | None:
    """A page that has a session id is known under its address too."""
    address = "address" if database.format >= 3 else "url"
    sql = f"SELECT id, parent_id, held, {results.ruling_columns(database)} FROM urls WHERE url = ? OR {address} = ?"
    if not (row := database.execute(sql, (url, url)).fetchone()):
        return None
    url_id, parent_id, held, rule, evidence, flag = row
    (page,) = results.pages(database, "u.id = ?", url_id)
    hits = dict(database.execute("SELECT keyword, count FROM hits WHERE url_id = ?", (url_id,)).fetchall())
    return Account(page, rule, evidence, flag, _route(database, parent_id), hits, bool(held))


def is_finished(database: Database) -> bool:
    return not database.one("SELECT 1 FROM urls WHERE state = 'queued' LIMIT 1")


def _route(database: Database, parent_id: int | None) -> list[str]:
    route: dict[int, str] = {}
    while parent_id and parent_id not in route:
        row = database.execute("SELECT url, parent_id FROM urls WHERE id = ?", (parent_id,)).fetchone()
        if not row:
            break
        route[parent_id], parent_id = row
    return list(reversed(route.values()))
