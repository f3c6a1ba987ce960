"""Puts the parts of a hunt together, and takes them down again."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace
from functools import partial

from longinus import urls
from longinus.crawl import Crawl, Inbox, LocalWorkers
from longinus.frontier.retries import reconsider
from longinus.gate import Gate
from longinus.model import LonginusError
from longinus.record.recorder import Recorder
from longinus.rules.harm import Harm
from longinus.run.plan import Plan
from longinus.run.sources import Sources, open_sources
from longinus.settings import OPTIONS
from longinus.store import kept, watch
from longinus.store.database import Database
from longinus.store.place import is_taken
from longinus.task import Origin
from longinus.visit.shared import LocalClaims, LocalFiles, Shared
from longinus.visit.visit import Config, Visitor
from longinus.web.access import credentials
from longinus.web.client import Client
from longinus.web.cookie_files import SignIn
from longinus.web.cookies import Cookie, Jar
from longinus.web.pace import Pace
from longinus.web.robots import Robots


@dataclass(frozen=True)
class Parts:
    database: Database
    frontier: Recorder
    crawl: Crawl
    save: Callable[[], None]
    seconds: Callable[[], float]  # of all the hunt's runs


def assemble(
    plan: Plan,
    sign_in: SignIn,
    refuses: Callable[[str], object],
    inbox: Inbox,
    stopped: Callable[[], bool],
    stack: ExitStack,
) -> Parts:
    """`stack` closes the parts. The last save is the caller's to make."""
    settings, started = plan.settings, time.monotonic()
    existing = stack.enter_context(closing(Database.resume(plan.save))) if plan.save and _reopens(plan) else None
    typed = [seed.url for seed in plan.start.seeds]
    if existing and plan.resuming:
        typed += [url for (url,) in existing.execute("SELECT given FROM seeds WHERE origin != ?", (Origin.SEARCH,))]
    elif existing:
        _next_round(plan, existing)
    client = stack.enter_context(closing(Client(settings, Jar(), credentials(settings, typed))))
    if settings.login:
        from longinus.visit.login import log_in

        sign_in = log_in(settings.login, settings, client, sign_in)
    gate = Gate(settings, refuses, Harm.of(client.signed_in, typed))
    if existing and plan.resuming:
        reconsider(existing, gate, kept.Kept.read(existing).settings, settings)
    sources = open_sources(plan, typed, client, stopped)
    if sources.archive:
        stack.callback(sources.archive.close)

    fill = partial(_fill, sources, gate, any(urls.split(url).userinfo for url in typed))
    if plan.save and not existing:
        database = stack.enter_context(closing(Database.create(plan.save, fill)))
    else:
        database = existing or stack.enter_context(closing(Database.temporary()))
        fill(database)
        database.save()
    for cookie in (*(Cookie(**each) for each in kept.read_cookies(database)), *sign_in.cookies):
        client.jar.put(cookie)
    earlier: float = database.get("seconds", 0)

    def seconds() -> float:
        return earlier + time.monotonic() - started

    def save() -> None:
        changes = client.jar.take_changes()
        if plan.save and not gate.signed_in:
            kept.write_cookies(database, {key: asdict(cookie) if cookie else None for key, cookie in changes.items()})
        database.set("seconds", seconds())
        database.save()

    frontier = Recorder(database, gate, settings, plan.keywords, plan.recipe)
    files = _files(plan, stack)
    pace = stack.enter_context(closing(Pace(settings, lambda: inbox.put(None))))
    claims = LocalClaims(frontier.queue.was_read, partial(watch.validators, database))
    shared = Shared(pace, Robots(client, pace, settings), claims, files)
    folders = sources.folders if sources.folders.all else None
    config = Config(settings, plan.keywords, sign_in, plan.guarded, folders, sources.archive)
    if settings.cluster:
        from longinus.cluster.join import join

        workers = join(settings.cluster, config, client, gate, shared, inbox)
    else:
        visitor = stack.enter_context(closing(Visitor(config, client, gate, shared)))
        workers = LocalWorkers(visitor.visit, settings.threads, inbox)
    stack.callback(workers.close)  # visits under way are dropped, and their pages stay queued
    crawl = Crawl(settings, frontier, gate, pace, claims, workers, inbox, save)
    return Parts(database, frontier, crawl, save, seconds)


def _reopens(plan: Plan) -> bool:
    return plan.resuming or bool(plan.settings.watch and plan.save and is_taken(plan.save))


def _next_round(plan: Plan, database: Database) -> None:
    before = kept.Kept.read(database)
    if not database.get("round"):
        raise LonginusError(f"{database.path} is a saved hunt, not a watch. Give --watch a new file.")
    if set(before.keywords) != set(plan.keywords):
        watched = ", ".join(repr(keyword.text) for keyword in before.keywords[:10])
        raise ValueError(f"{database.path} is a watch for {watched}. Give the same keywords, or a new file.")
    telling = ["render", *(name for name, option in OPTIONS.items() if option.life == "hunt")]
    same = before.keywords == plan.keywords and all(
        getattr(before.settings, name) == getattr(plan.settings, name) for name in telling
    )
    watch.new_round(database, before.keywords, same)


def _fill(sources: Sources, gate: Gate, password_in_url: bool, database: Database) -> None:
    plan, settings = sources.plan, sources.plan.settings
    needs = tuple(sorted({*settings.secrets(), *["auth"] * password_in_url}))
    if settings.from_common_crawl:  # "latest" may be another crawl by the time that the hunt is resumed
        settings = replace(settings, from_common_crawl=getattr(sources.archive, "name", None))
    kept.Kept(plan.name, settings, plan.keywords, needs, plan.start.folders, plan.recipe).write(database)
    if settings.watch and not database.get("round"):
        database.set("round", 1)
    for role, function in plan.code.items() if plan.save else ():
        kept.write_code(database, role, function)
    sources.plant(database, Recorder(database, gate, settings, plan.keywords).seeding, gate)


def _files(plan: Plan, stack: ExitStack) -> LocalFiles:
    if not plan.settings.warc:
        return LocalFiles(plan.settings.screenshots)
    from longinus.archive.warc_write import WarcWriter

    writer = stack.enter_context(closing(WarcWriter(plan.settings.warc, append=plan.resuming)))
    return LocalFiles(plan.settings.screenshots, writer.write)
