"""Near misses: written as replies come, and told for each site on which their keyword has no hit."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from longinus.model import NearMiss, Reason, State, shell_word
from longinus.query.keywords import Keyword
from longinus.query.pasted import meanings, meanings_of_query
from longinus.store import site_hits
from longinus.store.database import Database
from longinus.store.shares import KEEPS_TO_SHARES
from longinus.task import Step

Entry = dict[str, Any]  # of a summary's `near` or `notes`
_Grouping = Callable[[int, int], Iterable[Any]]  # gives the groups of a page, by the ids of a scope and of its URL


def write(database: Database, url_id: int, near: Iterable[NearMiss], keywords: Sequence[Keyword]) -> None:
    for keyword, its in groupby(sorted(near, key=attrgetter("keyword")), key=attrgetter("keyword")):
        database.put("near_misses", url_id, keyword, keywords[keyword].text, json.dumps([each[1:] for each in its]))


def of_step(step: Step) -> Iterable[NearMiss]:
    """What stands in a reply that is no page is placed by what became of that, and only a view has a flag."""
    if step.was_read:
        return step.near
    place, found = _place_of(step), []
    in_files = (NearMiss(match.keyword, "data", file=file.url) for file in step.files for match in file.matches)
    for miss in (*step.near, *in_files):
        if miss.place in ("removed", "part"):
            continue
        is_for_a_flag = place == "view" and miss.place != "source"
        flag = ", ".join(filter(None, ("--views", miss.flag))) if is_for_a_flag else None
        found.append(NearMiss(miss.keyword, place, flag, miss.file))
    return found


def _place_of(step: Step) -> str:
    if step.ruling.is_wall and step.state is State.EXCLUDED:
        return "wall"
    if step.state is State.UNREAD:
        return "wall" if step.reason in (Reason.BLOCKED, Reason.LOGIN, Reason.PARKED) else "unread"
    if step.state is State.EXCLUDED:
        return "view" if step.reason is Reason.VIEW else "sitemap" if step.format == "sitemap" else "left-out"
    return "missing" if step.state is State.MISSING else "redirect"


def near_and_notes(database: Database) -> tuple[list[Entry], list[Entry]]:
    """A note is on a match that --without removed. An entry names its site if the hunt has several."""
    if not database.one("SELECT 1 FROM near_misses LIMIT 1"):
        return [], []
    scopes = {row[0]: row[1:] for row in database.execute("SELECT id, site, folder FROM scopes")}
    by_folder = database.get(KEEPS_TO_SHARES)
    sites = {each: (site + folder).rstrip("/") if by_folder else site for each, (site, folder) in scopes.items()}
    own = (hit for hit in site_hits.reached(database) if not hit.is_offsite_for(*scopes[hit.scope_id]))
    found = {(sites[hit.scope_id], hit.keyword) for hit in own}
    has_several = len(set(sites.values())) > 1
    entries = [
        entry | {"site": site if has_several else None}
        for site, entry in _entries(database, lambda scope_id, _: [sites.get(scope_id)], found)
    ]
    notes = [each for each in entries if each["place"] == "removed"]
    return [each for each in entries if each["place"] != "removed"], notes


def groups_with_one(database: Database, groups_of: _Grouping, found: Container[tuple[Any, int]]) -> set[Any]:
    return {group for group, entry in _entries(database, groups_of, found) if entry["place"] != "removed"}


def _entries(
    database: Database, groups_of: _Grouping, found: Container[tuple[Any, int]]
) -> Iterator[tuple[Any, Entry]]:
    """For each group of pages, and each keyword that is not `found` in that group."""
    rows = database.execute(
        "SELECT n.keyword, u.url, coalesce(a.scope_id, s.scope_id), u.id, n.text, n.flags FROM near_misses n "
        "JOIN urls u ON u.id = n.url_id JOIN seeds s ON s.id = u.seed_id LEFT JOIN arrivals a ON a.url_id = u.id"
    ).fetchall()
    misses: dict[tuple[int, str, Any], list[NearMiss]] = defaultdict(list)
    for keyword, url, scope_id, url_id, text, saved in sorted(rows, key=lambda row: row[:2]):
        for group in groups_of(scope_id, url_id):
            if (group, keyword) not in found:
                its = (_miss_from(keyword, each) for each in json.loads(saved))
                misses[keyword, text, group] += (each._replace(file=each.file or url) for each in its)
    for (_, text, group), each in misses.items():
        yield from ((group, entry) for entry in _told(text, each))


def _told(keyword: str, misses: list[NearMiss]) -> list[Entry]:
    """One for each place and flag, and those with a flag first."""
    parts = {miss.part: miss.file for miss in reversed(misses) if miss.part}
    told: dict[tuple[str, str | None], Entry] = {}
    readings = [*meanings_of_query(keyword), *meanings(keyword)] if parts else []
    if meant := next((each for each in readings if all(part in parts for part in each)), None):
        flag = " ".join(f"-e {shell_word(part)}" for part in meant)
        entry = {"keyword": keyword, "flag": flag, "example": parts[meant[0]], "place": "parts", "parts": list(meant)}
        told["parts", flag] = entry
    for miss in sorted(misses, key=lambda each: each.flag is None):
        if not miss.part:
            entry = {"keyword": keyword, "flag": miss.flag, "example": miss.file, "place": miss.place}
            told.setdefault((miss.place, miss.flag), entry)
    return list(told.values())


def _miss_from(keyword: int, saved: str | list[Any]) -> NearMiss:
    """Before format 4, only its flag was saved."""
    if isinstance(saved, str):
        return NearMiss(keyword, saved.rpartition(",")[2] if saved.startswith("--look-in") else "text", saved)
    return NearMiss(keyword, *saved)
