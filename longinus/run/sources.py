"""Where a hunt's pages come from: typed sites, a search, folders or an archive."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from longinus import urls
from longinus.frontier.seeding import Seeding
from longinus.gate import Gate, scope_of
from longinus.model import LonginusError, Strategy
from longinus.query.matcher import search_words
from longinus.run.plan import Plan
from longinus.seeds.typed import searched_seeds
from longinus.store.database import Database
from longinus.task import Scope, Seed
from longinus.web import transport
from longinus.web.client import Client
from longinus.web.folder import Folders

if TYPE_CHECKING:
    from longinus.archive.common_crawl import CommonCrawl
    from longinus.archive.warc_read import WarcArchive

log = logging.getLogger("longinus")


@dataclass(frozen=True)
class Sources:
    plan: Plan
    seeds: tuple[Seed, ...]
    folders: Folders
    archive: WarcArchive | CommonCrawl | None

    def plant(self, database: Database, seeding: Seeding, gate: Gate) -> None:
        settings = self.plan.settings
        if settings.seeds or settings.by:
            database.set("apart", True)
        if sheet := self.plan.start.sheet:
            rows = [
                (_without_password(row.cells, row.seed), row.seed and urls.canonical(row.seed.url), row.problem)
                for row in sheet.rows
            ]
            database.set("sheet", {"columns": sheet.columns, "rows": rows})
            database.set("lost_rows", sheet.lost)
        for folder in self.folders.all:
            top = urls.split(folder.name)
            if not (pages := list(folder.pages())):
                raise LonginusError(f"There is no page in {folder.path}. Check the path, or build the site first.")
            whole = folder.path == folder.root
            seed = Seed(folder.name if whole else pages[0], depth=None if whole else 0)
            seeding.plant_list(seed, Scope(top.site, top.path, guarded=False), pages)
        if not self.archive:
            seeding.plant(self.seeds)
        elif not self.plan.resuming:
            self._plant_archive(database, seeding, gate, self.archive)
        seeding.leave_out(self.plan.seen or ())

    def _plant_archive(
        self, database: Database, seeding: Seeding, gate: Gate, archive: WarcArchive | CommonCrawl
    ) -> None:
        strategy = self.plan.settings.strategy
        by_site: dict[str, list[str]] = defaultdict(list)
        for url in archive.urls():
            by_site[urls.split(url).site].append(url)
        if not by_site and not self.seeds:
            raise LonginusError(f"There is no page in {self.plan.settings.from_warc}. Check the archive.")
        for seed in self.seeds or [Seed(urls.split(pages[0]).origin + "/") for pages in by_site.values()]:
            scope = scope_of(seed.url, False, strategy)
            wide = self.seeds and strategy in (Strategy.ONLY_SUBDOMAINS, Strategy.FOLLOW_ALL_LINKS)
            pages = [
                url
                for site in (by_site if wide else [scope.site])
                for url in by_site.get(site, ())
                if gate.inside(url, scope)
            ]
            if pages:
                seeding.plant_list(seed, scope, pages)
            else:
                log.warning("The archive has no page of %s.", urls.canonical(seed.url))
                seeding.plant([seed])  # so that it ends as `missing`
        if problem := archive.problem:
            log.warning("%s", problem)
            database.set("flaw", problem)
            failed = getattr(archive, "unlisted", ())
            database.set(
                "unlisted",
                [urls.canonical(each.url) for each in self.seeds if _index_query(each.url, strategy)[0] in failed],
            )


def _without_password(cells: list[str], seed: Seed | None) -> list[str]:
    secret = seed and urls.split(seed.url).userinfo and urls.split(seed.url).host
    return [
        urls.canonical(seed.url) if seed and secret and "@" in cell and secret in cell.lower() else cell
        for cell in cells
    ]


def open_sources(plan: Plan, typed: list[str], client: Client, stopped: Callable[[], bool]) -> Sources:
    """This is where a search engine or an archive's index is asked. `typed` are the seeds of all the hunt's runs."""
    settings = plan.settings
    archive: WarcArchive | CommonCrawl | None = None
    if settings.from_warc:
        from longinus.archive import warc_read

        archive = warc_read.WarcArchive(settings.from_warc, settings)
    elif settings.from_common_crawl:
        from longinus.archive import common_crawl

        scopes = list(dict.fromkeys(_index_query(url, settings.strategy) for url in typed))
        archive = common_crawl.CommonCrawl(settings.from_common_crawl, scopes, client, settings, stopped)
    seeds = _search(plan, client) if plan.searches else plan.start.seeds
    return Sources(plan, seeds, Folders(plan.start.folders, settings), archive)


def _index_query(url: str, strategy: Strategy) -> tuple[str, str]:
    scope = scope_of(url, False, strategy)
    if scope.folder != "/":
        return scope.site + scope.folder, "prefix"
    return scope.site, "domain" if strategy in (Strategy.ONLY_SUBDOMAINS, Strategy.FOLLOW_ALL_LINKS) else "host"


def _search(plan: Plan, client: Client) -> tuple[Seed, ...]:
    from longinus.seeds import brave
    from longinus.seeds.search import search

    settings = plan.settings
    own = urls.split(urls.resolve(brave.endpoint() if settings.search == "brave" else settings.search) or "")
    is_local = own.host and transport.is_private_host(own.host)
    proxy = None if is_local else client.proxies.pick(own.scheme or "https", own.authority or "search.invalid")
    found = search(
        [search_words(keyword) for keyword in plan.keywords],
        settings.search,
        settings.search_results,
        timeout=settings.timeout,
        proxy=proxy and proxy.given,
        user_agent=settings.user_agent,
    )
    return tuple(searched_seeds(found))
