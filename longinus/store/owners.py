"""Which pages answer for which seed. Mostly those are all that its scope has reached, but seeds may share a scope."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from longinus import urls
from longinus.model import STAY_ON_THEIR_HOST, Strategy
from longinus.rules import documents
from longinus.store import links
from longinus.store.database import Database
from longinus.store.shares import WHOLE_HOST, Landing, Neighbours, Share, landings


class Owner(NamedTuple):
    """The seeds that have landed on one page. A common one stands for what several of them may own."""

    scope_id: int
    site: str
    folder: str
    is_common: bool = False


class _Reached(NamedTuple):
    id: int
    format: str | None
    is_sitemap: bool


class Owners:
    def __init__(self, database: Database, strategy: Strategy) -> None:
        self._database = database
        self.seeds = {each.given: each for each in landings(database)}
        self.by_seed: dict[str, Owner] = {}  # of those that have been visited
        self.commons: dict[Owner, Owner] = {}
        self._of_scopes: dict[int, list[Owner]] = defaultdict(list)  # who own all of it
        self._of_pages: dict[tuple[int, int], list[Owner]] = defaultdict(list)  # by the ids of scope and URL
        self._sharing: dict[int, set[Owner]] = defaultdict(set)  # by scope
        scopes = {row[0]: row[1:] for row in database.execute("SELECT id, site, folder FROM scopes")}
        for seeds, share in self._groups():
            owner = _owner_of(seeds, share, scopes)
            self.by_seed |= dict.fromkeys((each.given for each in seeds), owner)
            is_exact = scopes[owner.scope_id][1] == share.own and strategy in STAY_ON_THEIR_HOST
            if share.own != WHOLE_HOST and not is_exact:
                self._sharing[owner.scope_id].add(owner)
            elif owner not in self._of_scopes[owner.scope_id]:
                self._of_scopes[owner.scope_id].append(owner)
            if share.reach != share.own:
                self.commons[owner] = owner._replace(folder=share.reach, is_common=True)
        for scope_id, reached in self._reached().items():
            self._divide(scope_id, reached)

    def of(self, scope_id: int, url_id: int | None) -> Sequence[Owner]:
        return [*self._of_scopes.get(scope_id, ()), *self._of_pages.get((scope_id, url_id or 0), ())]

    @property
    def page_column(self) -> str:
        """SQL on `scope_id` and `urls u`, for `of`. It is NULL where the page makes no difference, to count by it."""
        return f"CASE WHEN {self._is_shared} THEN u.id END"

    @property
    def _is_shared(self) -> str:
        return f"scope_id IN ({', '.join(map(str, (0, *self._sharing)))})"

    def _groups(self) -> Iterator[tuple[list[Landing], Share]]:
        neighbours, groups = Neighbours(self._database), defaultdict(list)
        for each in self.seeds.values():
            if each.scope_id:
                groups[each.url].append(each)
        return ((seeds, neighbours.share_at(url)) for url, seeds in groups.items())

    def _reached(self) -> dict[int, dict[str, _Reached]]:
        """Of each scope that is shared, by URL. A trap has no arrival, and goes with the seed that first led to it."""
        pages: dict[int, dict[str, _Reached]] = defaultdict(dict)
        columns = "scope_id, u.url, u.id, format, coalesce(role, '') LIKE '%sitemap'"
        sql = (
            f"SELECT {columns} FROM arrivals JOIN urls u ON u.id = url_id WHERE {self._is_shared} UNION ALL "
            f"SELECT {columns} FROM urls u JOIN seeds s ON s.id = seed_id WHERE {self._is_shared} AND state = 'unread'"
        )
        for scope_id, url, *rest in self._database.execute(sql) if self._sharing else ():
            pages[scope_id][url] = _Reached(*rest)
        return pages

    def _divide(self, scope_id: int, reached: dict[str, _Reached]) -> None:
        """Each owner gets the pages under its own address, and what those bring with them."""
        sharing = self._sharing[scope_id]
        owners = {(each.site, unquote(each.folder)): each for each in sharing}
        commons = {(each.site, unquote(each.folder)): each for each in map(self.commons.get, sharing) if each}
        pages: dict[Owner, set[str]] = defaultdict(set)
        for url, page in reached.items():
            places = [(urls.split(url).site, folder) for folder in urls.enclosing(url)]
            its = set(sharing) if page.is_sitemap else {owners[place] for place in places if place in owners}
            if not any(each in self.commons for each in its):  # a seed's own file is not common
                its.update(commons[place] for place in places if place in commons)
            for owner in its:
                pages[owner].add(url)
        for owner, own in pages.items():
            for url in self._with_attachments(owner.site, own, reached):
                self._of_pages[scope_id, reached[url].id].append(owner)

    def _with_attachments(self, site: str, own: set[str], reached: dict[str, _Reached]) -> set[str]:
        """With their frames, their documents, the pages of other sites that they link to, and where those lead."""
        found, waiting = set(own), [url for url in own if not reached[url].is_sitemap]
        while waiting:
            url = waiting.pop()
            for target, is_part in links.targets(self._database, reached[url].id):
                if target in found or target not in reached:
                    continue
                is_a_document = reached[target].format not in (None, "html") or documents.shown_by_address(target)
                if is_part or (url in own and (is_a_document or urls.split(target).site != site)):
                    found.add(target)
                    waiting.append(target)
        return found


def _owner_of(seeds: list[Landing], share: Share, scopes: dict[int, tuple[str, str]]) -> Owner:
    """Seeds on one page may have several scopes. They all get the answer of the one that fits their share best."""
    site = urls.split(seeds[0].url).site

    def misfit(scope_id: int) -> tuple[bool, bool, int]:
        its_site, folder = scopes[scope_id]
        return its_site != site, folder != share.reach, len(folder)

    return Owner(min((each.scope_id for each in seeds if each.scope_id), key=misfit), site, share.own)
