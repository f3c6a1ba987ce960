"""Families of addresses, such as a shop's filters or a calendar, are read only for as long as they bring news.

A page is *fruitful* if it has text or links that its site has not shown before, and else *barren*. Most links are
followed at once: those from outside a family, those from a fruitful page to a new value, and the next step of a counter
or a calendar. Any other waits in a *pool* as `excluded/repeat`. When its host has nothing else to read, each pool has
some of its members tried, until so many in a row have been barren that its patience is spent.
"""

from __future__ import annotations

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from longinus import urls
from longinus.frontier.own_text import PLENTY, OwnText, PageText
from longinus.frontier.queue import Target
from longinus.frontier.sessions import slots
from longinus.model import shell_word
from longinus.rules.families import DATE, PATH, AddressEcho, Member, Move, is_dated, is_paging, member, move
from longinus.rules.words import joined, listed
from longinus.store.database import Database

BARREN_STEPS = 90  # along a counter or a calendar, each way
# How many barren tries in a row a pool gets.
_NEW_VALUES, _FRUITFUL_VALUES, _DATES, _FRUITFUL_MIXES, _MIXES, _PATHS = 90, 1000, 30, 80, 24, 40
_EARNED = 8  # tries, by each mix of known values that brings news
_BATCH = 48
_LIST = 12  # links
_ANY = "*"  # the counter of a page that may start along any
_EVERY = 50  # pages
_CROWD = 500  # addresses, of the latest twice as many
_ENDLESS = 100  # fruitful mixes, after which those that wait for a try will hardly run dry

log = logging.getLogger("longinus")


class _Row(NamedTuple):
    """How a member was reached. One that has no row in `members` came from outside, or from a fruitful page."""

    pool: str | None = None
    barren: int = 0  # pages in a row on the way to it
    along: str | None = _ANY  # the counter that led to it


class _Page(NamedTuple):
    """The page whose links are sorted."""

    member: Member
    fruitful: bool
    barren: int  # pages in a row, itself included
    along: str | None
    has_id: bool  # that could be a session's


class Sorted(NamedTuple):
    fruitful: bool
    waiting: set[str]  # of its links


class Repeats:
    def __init__(self, database: Database, own_text: OwnText, is_settled: Callable[[str], bool]) -> None:
        """`is_settled(url)`: it is known, and waits in no pool."""
        self._database, self._own_text, self._is_settled = database, own_text, is_settled
        self.hosts = {host for (host,) in database.execute("SELECT DISTINCT host FROM pools")}  # with members that wait

    def sort(self, start: str, url: str, said: PageText, offered: Iterable[Target], has_queries: bool) -> Sorted:
        """Takes in the page at `url`, which was asked for as `start`, with its links."""
        plainly_fruitful = not is_variant(url) and sum(map(len, said.new)) >= PLENTY
        if plainly_fruitful and not self.hosts and not has_queries:
            return Sorted(True, set())  # as most pages are
        here, links = member(url), list(offered)
        fresh = [link.url for link in links if not self._is_settled(link.url)]
        recombined = set() if plainly_fruitful else self._recombined(url, [link.url for link in links])
        fruitful = plainly_fruitful or self._has_news(url, said, links, set(fresh), recombined)
        sql = "SELECT pool, barren, along FROM members WHERE url = ? AND waiting = 0"
        row = _Row(*(self._database.execute(sql, (start,)).fetchone() or ()))
        if fruitful:
            self._credit(start, row)
        page = _Page(here, fruitful, 0 if fruitful else row.barren + 1, row.along, bool(slots(url)))
        if fruitful and not here.is_dated:  # only a query can filter or sort it
            fresh, recombined = [each for each in fresh if "?" in each and member(each).family == here.family], set()
        steps = _nearest(page, [link.url for link in links]) if fresh else {}
        return Sorted(
            fruitful, {each for each in fresh if self._waits(each, page, steps.get(each), each in recombined)}
        )

    def _has_news(self, url: str, said: PageText, links: list[Target], fresh: set[str], recombined: set[str]) -> bool:
        family = member(url).family
        outward = fresh - recombined
        if slots(url):  # a link is no news for having another id, if the page's own address has one too
            outward = {each for each in outward if not slots(each)}
        echo = AddressEcho(url, (link.label for link in links))
        texts = [
            echo.removed(line) for line in (*said.new, *(line for link in links for line in link.label.split("\n")))
        ]
        texts += [echo.removed_from_link(each) for each in outward if member(each).family != family]
        texts += map(echo.removed_from_link, _listed(member(url), fresh))
        return bool(self._own_text.new_of(f"{urls.split(url).site} news", texts))

    def _credit(self, url: str, row: _Row) -> None:
        if "?" in url:
            # A page that came by a pool or a counter speaks only for the parameter that changed.
            names = {name for name, _ in member(url).fields} if row.along == _ANY else {row.along or ""}
            # A family's first page has news whatever its parameters are.
            if not self._own_text.new_of("families", [member(url).family]):
                self._own_text.new_of(f"{member(url).family} fruitful", {*names, *_names_in(row.pool)})
        if row.pool:
            earned = _FRUITFUL_VALUES if _names_in(row.pool) else _EARNED
            self._database.execute(
                "UPDATE pools SET idle = CASE WHEN idle > ? THEN idle - ? ELSE 0 END WHERE name = ?",
                (earned, earned, row.pool),
            )

    def _recombined(self, url: str, targets: list[str]) -> set[str]:
        """The links of a page whose path takes filters. /shop/red/ is one if it links to /shop/red/wool/ and
        /shop/wool/ is a page too, and so for a few more."""
        near, ours = [each for each in targets if _is_near(each, url)], urls.split(url).path.split("/")

        def adds_a_filter(link: str) -> bool:
            parts = urls.split(link)
            added = "/".join(part for part in parts.path.split("/") if part not in ours) + "/" * link.endswith("/")
            starts = ("/".join(ours[:end]) for end in range(2, min(len(urls.segments(url)), 5) + 1))
            return any(self._is_settled(f"{parts.origin}{start}/{added}") for start in starts)

        deeper = [each for each in near if len(urls.segments(each)) > len(urls.segments(url))]
        # A site that answers every address alike leads from /news/ to /news/news/, and so on.
        grows = any(len(set(parts := urls.segments(each))) < len(parts) for each in deeper)
        return set(near) if grows or sum(map(adds_a_filter, deeper[:8])) >= 3 else set()

    def _waits(self, url: str, page: _Page, step: Move | None, recombined: bool) -> bool:
        there, here = member(url), page.member
        inside = there.family == here.family
        if recombined and not (step and step.along == page.along):
            return self._defer(url, page, f"{urls.split(url).site} paths", _PATHS, len(urls.segments(url)))
        site = urls.split(url).site
        if not page.fruitful and page.has_id and any(slot.name.endswith("/") for slot in slots(url)):
            return self._defer(url, page, f"{site} ids", _NEW_VALUES)
        if not there.fields:
            return False
        if not here.fields or (page.fruitful and not inside):
            return self._admit(url, there)
        if page.barren > BARREN_STEPS:
            return True
        added = there.fields - here.fields if inside else there.fields
        names = sorted(name for name, _ in added)
        is_new = len(there.fields) == 1 or DATE in names or PATH in names or not self._knows(there.family, added)
        if step and _goes_on(page, step, is_new):
            return self._admit(url, there, _Row(None, page.barren, step.along))
        if is_new and there.is_dated:
            return self._defer(url, page, f"{there.family} ?{DATE}", _DATES)
        if "?" not in url or (page.fruitful and (is_new or not _is_a_toggle(here, there))):
            return self._admit(url, there, _Row(None, page.barren) if page.barren else None)
        if is_new:
            fruitful = not slots(url) and self._are_fruitful(there.family, names)
            pool = f"{there.family if fruitful or inside else site} ?{'&'.join(names)}"
            self._own_text.new_of(f"{there.family} values", map("=".join, added))
            return self._defer(url, page, pool, _FRUITFUL_VALUES if fruitful else _NEW_VALUES)
        rank = len(there.fields) + 10 * (not page.fruitful) + 20 * (not any(map(is_paging, names)))
        if self._are_fruitful(there.family, [name for name, _ in there.fields if name != PATH]):
            return self._defer(url, page, f"{there.family} fruitful mixes", _FRUITFUL_MIXES, rank)
        return self._defer(url, page, f"{there.family} mixes", _MIXES, rank)

    def _knows(self, family: str, fields: Iterable[tuple[str, str]]) -> bool:
        values = set(map("=".join, fields))
        return self._own_text.known_of(f"{family} values", values) == values

    def _are_fruitful(self, family: str, names: list[str]) -> bool:
        return self._own_text.known_of(f"{family} fruitful", names) == set(names)

    def _admit(self, url: str, there: Member, row: _Row | None = None) -> bool:
        if "?" in url:
            self._own_text.new_of(f"{there.family} values", map("=".join, there.fields))
        if row:
            self._database.put("members", url, *row, False, 0)
        return False

    def _defer(self, url: str, page: _Page, pool: str, patience: int, rank: int = 0) -> bool:
        database, host = self._database, urls.split(url).host
        database.add("pools", pool := f"{host} {pool}", host, patience, 0)
        database.execute("UPDATE pools SET patience = ? WHERE name = ? AND patience < ?", (patience, pool, patience))
        earlier = "SELECT patience, rank, barren FROM members JOIN pools ON name = pool WHERE url = ?"
        was = database.execute(earlier, (url,)).fetchone()
        if not was or (-patience, rank, page.barren) < (-was[0], was[1], was[2]):
            database.put("members", url, pool, page.barren, None, True, rank)
        self.hosts.add(host)
        return True

    def next_tries(self, host: str) -> list[str]:
        """The members that are to be tried, now that the host has nothing else. With none, its families are spent."""
        execute, tries = self._database.execute, []
        pools = "SELECT name, patience - idle FROM pools WHERE host = ? AND idle < patience ORDER BY name"
        for pool, room in execute(pools, (host,)).fetchall():
            waiting = "FROM members m JOIN urls u ON u.url = m.url WHERE pool = ? AND waiting = 1 AND reason = 'repeat'"
            picked = execute(
                f"SELECT u.url {waiting} ORDER BY m.rank, u.id LIMIT ?", (pool, min(room, _BATCH))
            ).fetchall()
            self._database.execute_many("UPDATE members SET waiting = 0 WHERE url = ?", picked)
            execute("UPDATE pools SET idle = idle + ? WHERE name = ?", (len(picked), pool))
            tries += [url for (url,) in picked]
        if not tries:
            self.hosts.discard(host)
        return tries


class Crowds:
    """Tells the user of a family that keeps breeding, and that no rule has been able to stop."""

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
                shell_word(urls.pattern(url) + r"\?"),
            )

    def _bred(self, family: str) -> int:
        """How many of the latest addresses are members that wait, and that a member has led to."""
        latest = self._database.execute(
            "SELECT u.url, parent.url FROM urls u JOIN urls parent ON parent.id = u.parent_id "
            "WHERE u.id > (SELECT max(id) FROM urls) - ? AND (u.state = 'queued' OR u.reason = ?)",
            (2 * _CROWD, "repeat" if self._fruitful_mixes[family] >= _ENDLESS else ""),
        )
        return sum("?" in parent and member(url).family == member(parent).family == family for url, parent in latest)


def is_variant(url: str) -> bool:
    """Whether it has a query or a date, as the members of endless families do."""
    return "?" in url or is_dated(url)


def _is_near(url: str, page: str) -> bool:
    """Whether a link stays in the page's part of the site, as one to another filter in a path would."""
    if "?" in url or urls.split(url).site != urls.split(page).site or is_dated(url):
        return False
    theirs, ours = urls.segments(url), urls.segments(page)
    return len(theirs) > 1 and bool(ours) and len(set(ours) - set(theirs)) <= (len(ours) > 1) and theirs[0] == ours[0]


def _nearest(page: _Page, targets: Iterable[str]) -> dict[str, Move]:
    """The links that go one step along a counter or a calendar: of those that go one way, the shortest."""
    moves = {url: step for url in targets if (step := move(page.member, member(url)))}
    if len(moves) <= 2 and all(step.along.startswith(DATE) for step in moves.values()):
        # "Previous" and "next", even if we take the day for the month.
        along = page.along if page.along and page.along.startswith(DATE) else None
        return {url: step._replace(along=along or step.along) for url, step in moves.items()}
    shortest: dict[tuple[str, bool], str] = {}
    for url, step in sorted(moves.items(), key=lambda each: abs(each[1].distance)):
        shortest.setdefault((step.along, step.distance > 0), url)
    return {url: moves[url] for url in shortest.values()}


def _goes_on(page: _Page, step: Move, is_new: bool) -> bool:
    """Whether a step along a counter is taken at once."""
    if step.along == page.along:
        return True
    if page.fruitful:
        return is_new or is_paging(step.along)
    return is_new and page.along == _ANY


def _listed(here: Member, targets: Iterable[str]) -> list[str]:
    """On a site that is all one script, a list's links are in its own family: many alike, and none of them a filter."""
    alike = defaultdict(list)
    for url in targets:
        there = member(url)
        if "?" in url and there.family == here.family and not there.is_dated and len(there.fields - here.fields) > 1:
            for field in there.fields:
                alike[there.fields - {field}].append(url)
    return [url for each in alike.values() if len(each) >= _LIST for url in each]


def _is_a_toggle(here: Member, there: Member) -> bool:
    """Whether the link only sets, changes or drops one filter of a list."""
    added, dropped = (
        [name for name, _ in fields if not is_paging(name)]
        for fields in (there.fields - here.fields, here.fields - there.fields)
    )
    names = {joined(name) for name, _ in here.fields}
    is_one_thing = names <= listed("families", "identities") or (names == {"path"} and "page" not in here.family)
    return len(added) <= 1 and len(dropped) <= 1 and added != ["id"] and not is_one_thing


def _names_in(pool: str | None) -> list[str]:
    found = re.search(r" \?(\S*)$", pool or "")
    return found[1].split("&") if found else []
