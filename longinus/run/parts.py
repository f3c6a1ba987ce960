"""Puts the parts of a hunt together, and takes them down again."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace
from functools import partial

from longinus import urls
from longinus.crawl import Crawl, Inbox, LocalWorkers
from longinus.frontier.record import Frontier
from longinus.frontier.retries import reconsider
from longinus.gate import Gate
from longinus.model import LonginusError, UsageError
from longinus.rules.harm import Harm
from longinus.run.plan import Plan
from longinus.run.sources import Sources, open_sources
from longinus.settings import OPTIONS
from longinus.store import metadata, queries, results, sqlite, watch
from longinus.store.database import Database
from longinus.store.open import create_save, resume_save, save_exists
from longinus.visit.brief import Brief
from longinus.visit.commons import Commons
from longinus.visit.ledger import Ledger
from longinus.web.access import credentials
from longinus.web.client import Client
from longinus.web.cookie_files import SignIn
from longinus.web.cookies import Cookie, Jar
from longinus.web.pace import Pace


@dataclass(frozen=True)
class Parts:
    database: Database
    frontier: Frontier
    crawl: Crawl
    commons: Commons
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
    existing = stack.enter_context(closing(resume_save(plan.save))) if plan.save and _reopens(plan) else None
    typed = [seed.url for seed in plan.start.seeds]
    if existing and plan.resuming:
        typed += queries.typed_seeds(existing)
    elif existing:
        _next_round(plan, existing)
    client = stack.enter_context(closing(Client(settings, Jar(), credentials(settings, typed))))
    if settings.login:
        from longinus.visit.login import log_in

        sign_in = log_in(settings.login, settings, client, sign_in)
    gate = Gate(settings, refuses, Harm.of(client.signed_in, typed))
    if existing and plan.resuming:
        reconsider(existing, gate, metadata.Metadata.read(existing).settings, settings)
    sources = open_sources(plan, typed, client, stopped)
    if sources.archive:
        stack.callback(sources.archive.close)

    fill = partial(_fill, sources, gate, any(urls.split(url).userinfo for url in typed))
    if plan.save and not existing:
        database = stack.enter_context(closing(create_save(plan.save, fill)))
    else:
        database = existing or stack.enter_context(closing(sqlite.temporary()))
        fill(database)
        database.save()
    for cookie in (*(Cookie(**each) for each in metadata.read_cookies(database)), *sign_in.cookies):
        client.jar.put(cookie)
    earlier: float = database.get("seconds", 0)

    def seconds() -> float:
        return earlier + time.monotonic() - started

    def save() -> None:
        changes = client.jar.take_changes()
        if plan.save and not gate.signed_in:
            metadata.write_cookies(
                database, {key: asdict(cookie) if cookie else None for key, cookie in changes.items()}
            )
        database.set("seconds", seconds())
        database.save()

    commons = _commons(plan, client, database, inbox, stack)
    brief = Brief(settings, plan.keywords, sign_in, plan.guarded, sources.folders, sources.archive)
    frontier = Frontier(database, gate, settings, plan.keywords, plan.recipe)
    if settings.cluster:
        from longinus.cluster.join import join

        workers = join(settings.cluster, brief, client, gate, commons, inbox)
    else:
        workers = LocalWorkers(brief.visitor(client, gate, commons, stack).visit, settings.threads, inbox)
    stack.callback(workers.close)  # visits under way are dropped, and their pages stay queued
    crawl = Crawl(settings, frontier, gate, commons, workers, inbox, save)
    return Parts(database, frontier, crawl, commons, save, seconds)


def _reopens(plan: Plan) -> bool:
    return plan.resuming or bool(plan.settings.watch and plan.save and save_exists(plan.save))


def _next_round(plan: Plan, database: Database) -> None:
    before = metadata.Metadata.read(database)
    if not database.get("round"):
        raise LonginusError(f"{database.location} is a saved hunt, not a watch. Give --watch a new file.")
    if set(before.keywords) != set(plan.keywords):
        watched = ", ".join(repr(keyword.text) for keyword in before.keywords[:10])
        raise UsageError(f"{database.location} is a watch for {watched}. Give the same keywords, or a new file.")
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
    metadata.Metadata(plan.name, settings, plan.keywords, needs, plan.start.folders, plan.recipe).write(database)
    if settings.watch and not database.get("round"):
        database.set("round", 1)
    for role, function in plan.code.items() if plan.save else ():
        metadata.write_code(database, role, function)
    sources.plant(database, Frontier(database, gate, settings, plan.keywords).seeding, gate)


def _commons(plan: Plan, client: Client, database: Database, inbox: Inbox, stack: ExitStack) -> Commons:
    settings, write_record = plan.settings, None
    if settings.warc:
        from longinus.archive.warc_write import WarcWriter

        write_record = stack.enter_context(closing(WarcWriter(settings.warc, append=plan.resuming))).write
    pace = stack.enter_context(closing(Pace(settings, lambda: inbox.put(None))))
    ledger = Ledger(partial(results.was_read, database))
    return Commons(settings, client, pace, ledger, partial(watch.validators, database), write_record)
