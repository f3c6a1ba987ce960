"""What each seed of a list answers for, where several lie on one host, as firms do on a shared platform."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from longinus import urls
from longinus.store.database import Database
from longinus.task import Origin

WHOLE_HOST = "/"
KEEPS_TO_SHARES = "keeps_to_shares"  # in the table `meta`: a seed's links are followed only within its share

_FRONT_PAGE = re.compile(r"(?<=/)(index|default|home)(\.[a-z]+)?$", re.I)
_FILE = re.compile(r"\.(s?html?|php|aspx?|jsp|cfm|pdf|docx?)$", re.I)
_MOST_REDIRECTS = 30


class Share(NamedTuple):
    """Both are folders as `urls.enclosing` gives them, but quoted.

    They differ for a file that lies beside another seed: the rest of their folder may belong to either.
    """

    own: str
    reach: str


class Landing(NamedTuple):
    """Where a seed's redirects ended. A folder or an archive has no first page, and so no state."""

    id: int
    given: str
    origin: Origin
    scope_id: int | None
    url: str
    state: str | None
    reason: str | None


class _Address(NamedTuple):
    """Equal for the spellings of one page."""

    site: str
    port: str
    path: str  # with a slash at its end
    parameters: tuple[tuple[str, str], ...]


def landings(database: Database) -> Iterator[Landing]:
    seeds = database.execute(
        "SELECT s.id, given, origin, scope_id, coalesce(u.url, given), u.state, u.reason, u.redirect_to FROM seeds s "
        "LEFT JOIN urls u ON u.id = coalesce(s.final_id, s.url_id) ORDER BY s.id"
    ).fetchall()
    onward = "SELECT url, state, reason, redirect_to FROM urls WHERE url = ?"
    for seed_id, given, origin, scope_id, url, state, reason, target in seeds:
        # A seed's visit stops at a page that another visit has claimed, and that page may lead on.
        for _ in range(_MOST_REDIRECTS):
            if state != "redirect" or not (page := database.execute(onward, (target,)).fetchone()):
                break
            url, state, reason, target = page
        yield Landing(seed_id, given, Origin(origin), scope_id, url, state, reason)


class Neighbours:
    """A share only narrows as more seeds land, unless they land on the same page. So a hunt may ask at any time."""

    def __init__(self, database: Database) -> None:
        self._given: dict[int, str] = {}
        self._ends: dict[int, _Address] = {}
        self._ending_at: dict[_Address, set[int]] = defaultdict(set)
        self._ports: dict[str, set[str]] = defaultdict(set)  # by site
        self._within: dict[tuple[str, ...], set[int]] = defaultdict(set)  # by site, port and folder
        self._values: dict[tuple[str, ...], set[str]] = defaultdict(set)  # by site, port, path and parameter
        for each in landings(database):
            # What a search engine found is no list of owners.
            if each.origin != Origin.SEARCH and urls.split(each.given).site:
                self._given[each.id] = each.given
                self._note(each.id, _address(each.given))
                self.land(each.id, each.url)

    def land(self, seed_id: int, final: str) -> None:
        if seed_id not in self._given:
            return
        if seed_id in self._ends:
            self._ending_at[self._ends[seed_id]].discard(seed_id)
        self._ends[seed_id] = end = _address(final)
        self._ending_at[end].add(seed_id)
        self._note(seed_id, end)

    def _note(self, seed_id: int, address: _Address) -> None:
        site, port, path, parameters = address
        self._ports[site].add(port)
        for slash in re.finditer("/", path):
            self._within[site, port, path[: slash.end()]].add(seed_id)
        for name, value in parameters:
            self._values[site, port, path, name].add(value)

    def share_at(self, final: str) -> Share:
        """Of the seeds that have landed there: the whole host, unless others lie on it."""
        if not (same := self._ending_at.get(_address(final))):
            return Share(WHOLE_HOST, WHOLE_HOST)
        url = _widest(final, [self._given[each] for each in same])
        site, port, path, parameters = _address(url)

        def has_others(folder: str, on_port: str = port) -> bool:
            return not self._within[site, on_port, folder] <= same

        has_other_ports = any(has_others("/", each) for each in self._ports[site] if each != port)
        start = f":{port}" if has_other_ports else ""
        folder = _path(url).rpartition("/")[0] + "/"
        if not has_others("/"):
            own = reach = WHOLE_HOST
        elif has_others(path) and (telling := self._telling_parameter(site, port, path, parameters)):
            own = reach = f"{path}?{telling}"
        elif not has_others(folder):
            own = reach = folder
        else:
            own, reach = path, folder if _FILE.search(_path(url)) else path
        return Share(start + quote(own, safe="/?="), start + quote(reach, safe="/?="))

    def _telling_parameter(self, site: str, port: str, path: str, parameters: tuple[tuple[str, str], ...]) -> str:
        """The one by which the seeds on this path differ most, as `id=7`. Empty if they differ by none."""
        counts = {f"{name}={value}": len(self._values[site, port, path, name]) for name, value in parameters}
        return max((each for each, count in counts.items() if count > 1), key=counts.__getitem__, default="")


def _widest(final: str, given: list[str]) -> str:
    """A seed that only leads deeper into its own folder, as to a language or a welcome page, keeps that folder."""
    end = _address(final)
    around = [
        (len(start.path), url)
        for url in given
        if (start := _address(url))[:2] == end[:2] and end.path.startswith(start.path) and not start.parameters
    ]
    return min(around)[1] if around else final


def _path(url: str) -> str:
    return _FRONT_PAGE.sub("", unquote(urls.split(url).path))


def _address(url: str) -> _Address:
    parts = urls.split(url)
    return _Address(parts.site, parts.named_port, _path(url).rstrip("/") + "/", tuple(sorted(urls.parameters(url))))
