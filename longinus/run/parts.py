"""Puts a hunt together: its database, the sources of its first pages, and the workers that read them."""

from __future__ import annotations

import logging
import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from longinus import machine, urls
from longinus.crawl import Crawl, Inbox, LocalWorkers
from longinus.frontier import revision
from longinus.frontier.earlier_pages import MOVED
from longinus.frontier.seeding import Seeding
from longinus.gate import Gate, scope_of
from longinus.model import VERSION, LonginusError, Strategy, UsageError
from longinus.query.keywords import search_words
from longinus.record.recorder import Recorder
from longinus.rules.harm import Harm
from longinus.run.files import OwnFiles, inputs_of
from longinus.run.plan import HuntPlan
from longinus.run.remembered import remember, seen_from
from longinus.settings import OPTIONS, USER_AGENT
from longinus.store import earlier, metadata, outputs, queries, results, site_hits, sqlite, watch
from longinus.store.database import Database
from longinus.store.open import create_save, resume_save, save_exists
from longinus.store.outputs import OutputState
from longinus.store.shares import KEEPS_TO_SHARES
from longinus.task import Origin, Scope, Seed
from longinus.visit.config import Config
from longinus.visit.shared import LocalClaims, LocalFiles, Shared
from longinus.visit.visit import Visitor
from longinus.web.access import credentials
from longinus.web.client import Client
from longinus.web.cookie_files import SignIn
from longinus.web.cookies import Cookie, Jar
from longinus.web.folder import Folders
from longinus.web.politeness import Pace, Robots

if TYPE_CHECKING:
    from longinus.archive.common_crawl import CommonCrawl
    from longinus.archive.warc_read import WarcArchive
    from longinus.archive.warc_write import WarcWriter

_MOST_AWAITING_PROBES = 64  # visits in whose place others start. Each holds its page in memory.

log = logging.getLogger("longinus")


@dataclass(frozen=True)
class Components:
    database: Database
    recorder: Recorder
    crawl: Crawl
    save: Callable[[], None]
    before_save: list[Callable[[], None]]  # each puts on disk what the save is about to count as done
    seconds: Callable[[], float]  # of all the hunt's runs
    in_ocr: Callable[[], int]  # the scanned pages and pictures that are still to be read here

    def counts(self) -> Counter[str]:
        """For the display of progress."""
        return Counter(dict(self.crawl.counts, ocr=self.in_ocr()))


def assemble(
    plan: HuntPlan,
    sign_in: SignIn,
    refuses: Callable[[str], object],
    inbox: Inbox,
    stopped: Callable[[], bool],
    stack: ExitStack,
    storage: ExitStack,
) -> Components:
    """`storage` closes the database, and `stack` the other parts. The last save is the caller's to make."""
    settings, started = plan.settings, time.monotonic()
    machine.raise_file_limit()
    stack.enter_context(machine.explained())
    existing = _open_existing(plan, storage)
    typed = [seed.url for seed in plan.start.seeds]
    if existing and plan.resuming:
        typed += queries.typed_seeds(existing)
    client = stack.enter_context(closing(Client(settings, Jar(), credentials(settings, typed))))
    if settings.login:
        from longinus.visit.login import log_in

        sign_in = log_in(settings.login, settings, client, sign_in)
    gate = Gate(settings, refuses, Harm.of(client.signed_in, typed))
    sources = Sources(plan, typed, client, stopped)
    if sources.archive:
        stack.callback(sources.archive.close)
    warc = _open_warc(settings.warc, stack) if settings.warc else None
    fill = partial(_fill, sources, gate, any(urls.split(url).userinfo for url in typed))
    database = _filled(plan, existing, fill, storage)
    saved_cookies = metadata.read_cookies(existing) if existing else []
    for cookie in (*(Cookie(**each) for each in saved_cookies), *client.pasted_cookies, *sign_in.cookies):
        client.jar.put(cookie)
    earlier: float = database.get("seconds", 0)

    def seconds() -> float:
        return earlier + time.monotonic() - started

    before_save: list[Callable[[], None]] = [warc.sync] if warc else []

    def start_save() -> None:
        for prepare in before_save if plan.save else ():
            prepare()
        changes = client.jar.take_changes()
        if plan.save and not gate.signed_in:
            metadata.write_cookies(database, changes)
        database.set("seconds", seconds())
        database.set("progress", crawl.forecaster.progress._asdict())
        database.start_save()

    def save() -> None:
        start_save()
        database.await_save()

    recorder = Recorder(database, gate, settings, plan.keywords, plan.recipe, plan.code.get("priority"))
    files = LocalFiles(settings.screenshots, warc.add if warc else None)
    pace = stack.enter_context(closing(Pace(settings, lambda: inbox.put(None))))
    claims = LocalClaims(partial(results.was_read, database), partial(watch.validators, database))
    shared = Shared(pace, Robots(client, pace, settings), claims, recorder.samples, files)
    config = Config(settings, plan.keywords, sign_in, plan.public_only, sources.folders, sources.archive)
    recogniser = None
    if settings.cluster:
        from longinus.cluster.join import join

        workers = join(settings.cluster, config, client, gate, shared, inbox)
    else:
        visitor = stack.enter_context(closing(Visitor(config, client, gate, shared)))
        recogniser = visitor.recogniser

        def aside() -> int:
            return visitor.recogniser.waiting + min(recorder.samples.waiting, _MOST_AWAITING_PROBES)

        workers = LocalWorkers(visitor.visit, settings.threads, inbox, aside)
    stack.callback(workers.close)  # visits under way are dropped, and their pages stay queued
    crawl = Crawl(settings, recorder, gate, pace, claims, workers, inbox, start_save)
    return Components(
        database, recorder, crawl, save, before_save, seconds, lambda: recogniser.pending if recogniser else 0
    )


def _open_existing(plan: HuntPlan, storage: ExitStack) -> Database | None:
    """The save to go on with, or that of a watch, ready for its next round."""
    if not (plan.save and (plan.resuming or (plan.settings.watch and save_exists(plan.save)))):
        return None
    database = storage.enter_context(closing(resume_save(plan.save)))
    if not plan.resuming:
        _next_round(plan, database)
    return database


def _filled(
    plan: HuntPlan, existing: Database | None, fill: Callable[[Database], None], storage: ExitStack
) -> Database:
    if plan.save and not existing:
        return storage.enter_context(closing(create_save(plan.save, fill)))
    database = existing or storage.enter_context(closing(sqlite.temporary()))
    fill(database)
    database.save()
    return database


def _next_round(plan: HuntPlan, database: Database) -> None:
    before = metadata.Metadata.read(database)
    if not database.get("round"):
        raise LonginusError(f"{database.location} is a saved hunt, not a watch. Give --watch a new file.")
    if set(before.keywords) != set(plan.keywords):
        watched = ", ".join(repr(keyword.text) for keyword in before.keywords[:10])
        raise UsageError(f"{database.location} is a watch for {watched}. Give the same keywords, or a new file.")
    telling = ["render", "click", *(name for name, option in OPTIONS.items() if option.life in ("hunt", "links"))]
    same = before.keywords == plan.keywords and all(
        getattr(before.settings, name) == getattr(plan.settings, name) for name in telling
    )
    watch.new_round(database, before.keywords, same)
    database.set("flaw", None)


def _fill(sources: Sources, gate: Gate, password_in_url: bool, database: Database) -> None:
    plan, settings = sources.plan, sources.plan.settings
    recorder = Recorder(database, gate, settings, plan.keywords, plan.recipe if plan.resuming else None)
    if plan.resuming:
        _revise(plan, database, recorder)
    else:
        revision.note_new(database)
    if plan.save:
        needs = tuple(sorted({*settings.secrets(), "auth"} if password_in_url else settings.secrets()))
        if settings.from_common_crawl:  # "latest" may be another crawl by the time that the hunt is resumed
            settings = replace(settings, from_common_crawl=getattr(sources.archive, "name", None))
        metadata.Metadata(plan.name, settings, plan.keywords, needs, plan.start.folders, plan.recipe).write(database)
        remember(database, settings, (*inputs_of(settings), *plan.inputs))
        if not plan.resuming:
            names = (seen_from(plan.save, path) for path in settings.output)
            outputs.write(database, dict.fromkeys(names, OutputState.WAITING))
        if settings.watch and not database.get("round"):
            database.set("round", 1)
        for role, function in plan.code.items():
            metadata.write_code(database, role, function)
    else:
        database.set("folders", plan.start.folders)  # by which an output names the file of a page
    if not plan.resuming:
        _note_earlier(sources, database, recorder)
    sources.plant(database, recorder.seeding, gate)


def _note_earlier(sources: Sources, database: Database, recorder: Recorder) -> None:
    plan, baseline = sources.plan, sources.baseline
    if plan.earlier:
        earlier.write(database, plan.earlier)
    if baseline:
        folders = [folder.name for folder in sources.folders.all] if sources.folders else []
        earlier.write(database, baseline.earlier)
        database.set("baseline", os.path.abspath(str(plan.settings.baseline)))
        database.set(MOVED, baseline.moves([*(urls.canonical(seed.url) for seed in sources.seeds), *folders]))
        for folder in folders:
            recorder.earlier_pages.follow_seed(folder, folder)


def _revise(plan: HuntPlan, database: Database, recorder: Recorder) -> None:
    """In one transaction with the new keywords and settings, so that no save has those without their effects."""
    before = metadata.Metadata.read(database)
    known = len(before.keywords)
    if plan.keywords[:known] != before.keywords:
        raise LonginusError(f"{database.location} has gained keywords since it was loaded. Load it again.")
    if len(plan.keywords) > known:
        from longinus.run.more_keywords import catch_up

        catch_up(database, plan.keywords, known, plan.settings)
    recorder.revision.apply(before.settings, has_new_hits=len(plan.keywords) > known)


def _open_warc(path: str, stack: ExitStack) -> WarcWriter:
    from longinus.archive.warc_write import WarcWriter

    # The plan's checks have refused any file that the hunt may not add to.
    return stack.enter_context(closing(WarcWriter(path, append=True)))


class Sources:
    """Where a hunt's pages come from: typed sites, a search, folders or an archive."""

    def __init__(self, plan: HuntPlan, typed: list[str], client: Client, stopped: Callable[[], bool]) -> None:
        """This is where a search engine or an archive's index is asked. `typed` are the seeds of all runs so far."""
        self.plan, settings = plan, plan.settings
        self.baseline = None
        if settings.baseline and not plan.resuming:
            from longinus.run.baseline import read_baseline

            self.baseline = read_baseline(str(settings.baseline), plan.keywords)
        self.archive: WarcArchive | CommonCrawl | None = None
        if settings.from_warc:
            from longinus.archive import warc_read

            self.archive = warc_read.WarcArchive(settings.from_warc, settings)
        elif settings.from_common_crawl:
            from longinus.archive import common_crawl

            scopes = list(dict.fromkeys(_index_query(url, settings.strategy) for url in typed))
            self.archive = common_crawl.CommonCrawl(settings.from_common_crawl, scopes, client, settings, stopped)
        self._gaps: list[str] = []  # in what the search gave
        self.seeds = _search(plan, client, self._gaps.append) if plan.searches else plan.start.seeds
        self._own = OwnFiles(settings, plan.save, plan.callback_files)
        self.folders = Folders(plan.start.folders, settings, self._own) if plan.start.folders else None

    def plant(self, database: Database, seeding: Seeding, gate: Gate) -> None:
        settings = self.plan.settings
        answers_each_seed = bool(settings.by == "site" or settings.max_hits_per_seed)
        if settings.seeds or answers_each_seed:
            database.set("apart", True)
        if not self.plan.resuming:
            database.set(KEEPS_TO_SHARES, answers_each_seed)
        site_hits.note_settings(database, settings)
        if self.plan.rechecks:
            self._plant_recheck(seeding, self.plan.rechecks[1])
            return
        for gap in self._gaps:
            log.warning("%s", gap)
            database.set("flaw", gap)
        if sheet := self.plan.start.sheet:
            rows = [
                (_without_password(row.cells, row.seed), row.seed and urls.canonical(row.seed.url), row.problem)
                for row in sheet.rows
            ]
            database.set("sheet", {"columns": sheet.columns, "rows": rows})
            database.set("lost_rows", sum(not row.seed for row in sheet.rows))
            database.set("lost_sheets", sheet.others)
        for folder in self.folders.all if self.folders else ():
            top = urls.split(folder.name)
            if not (pages := list(folder.pages(but=self._own))):
                raise LonginusError(f"There is no page in {folder.path}. Check the path, or build the site first.")
            whole = folder.path == folder.root
            seed = Seed(folder.name if whole else pages[0], depth=None if whole else 0)
            seeding.plant_list(seed, Scope(top.site, top.path, public_only=False), pages)
        if not self.archive:
            seeding.plant(self.seeds)
        elif not self.plan.resuming:
            self._plant_archive(database, seeding, gate, self.archive)
        seeding.leave_out(self.plan.seen or ())

    def _plant_recheck(self, seeding: Seeding, scopes: dict[str, Scope]) -> None:
        """Its seeds only lend their scopes to the earlier pages. With cookies they are read, to show if those count."""
        seeding.plant(self.seeds if self.plan.settings.has_cookies and not self.folders else ())
        for url, scope in scopes.items():
            seeding.plant_list(Seed(url), scope, ())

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
                if gate.in_scope(url, scope)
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


def _index_query(url: str, strategy: Strategy) -> tuple[str, str]:
    scope = scope_of(url, False, strategy)
    if scope.folder != "/":
        return scope.site + scope.folder, "prefix"
    return scope.site, "domain" if strategy in (Strategy.ONLY_SUBDOMAINS, Strategy.FOLLOW_ALL_LINKS) else "host"


def _search(plan: HuntPlan, client: Client, on_gap: Callable[[str], object]) -> tuple[Seed, ...]:
    from longinus.seeds import brave
    from longinus.seeds.search import search

    settings = plan.settings
    own = urls.split(urls.resolve(brave.endpoint() if settings.search == "brave" else settings.search) or "")
    is_local = own.host and client.is_private(own.origin)
    proxy = None if is_local else client.proxies.pick(own.scheme or "https", own.authority or "search.invalid")
    found = search(
        [search_words(keyword) for keyword in plan.keywords],
        settings.search,
        settings.search_results,
        timeout=settings.timeout,
        proxy=proxy and proxy.given,
        # SearXNG's limiter expects more of a client that names a browser, and none is used here.
        user_agent=f"Longinus/{VERSION}" if settings.user_agent == USER_AGENT else settings.user_agent,
        on_gap=on_gap,
    )
    return tuple(Seed(urls.canonical(url), Origin.SEARCH) for url in map(urls.resolve, found) if url)
