"""Puts the parts of a hunt together, and takes them down again."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass

from longinus import urls
from longinus.crawl import Crawl, Inbox
from longinus.frontier.queue import Queue, Route
from longinus.frontier.record import Recorder
from longinus.gate import Gate
from longinus.model import Gap, Reason
from longinus.query.matcher import Matcher
from longinus.run.plan import Plan
from longinus.seeds.typed import searched_seeds
from longinus.store import kept
from longinus.store.database import Database
from longinus.task import Origin, Seed
from longinus.visit.fetch import Fetcher
from longinus.visit.ledger import Ledger
from longinus.visit.visitor import Visitor
from longinus.web import addresses
from longinus.web.access import credentials
from longinus.web.client import Client
from longinus.web.cookie_files import SignIn
from longinus.web.cookies import Cookie, Jar
from longinus.web.pace import Pace


@dataclass(frozen=True)
class Parts:
    database: Database
    queue: Queue
    crawl: Crawl
    save: Callable[[], None]
    seconds: Callable[[], float]  # of all the hunt's runs


def assemble(plan: Plan, sign_in: SignIn, refuses: Callable[[str], object], inbox: Inbox, stack: ExitStack) -> Parts:
    """`stack` closes the parts. The last save is the caller's to make."""
    settings, started = plan.settings, time.monotonic()
    database = stack.enter_context(closing(Database.resume(plan.save))) if plan.save and plan.resuming else None
    typed = [seed.url for seed in plan.seeds or ()]
    if database:
        typed += [url for (url,) in database.execute("SELECT url FROM seeds WHERE origin != ?", (Origin.SEARCH,))]
    jar = Jar()
    client = stack.enter_context(closing(Client(settings, jar, credentials(settings, typed))))
    if settings.login:
        from longinus.visit.login import log_in

        sign_in = log_in(settings.login, settings, client, sign_in)
    signed_in = bool(client.credentials or settings.cookies or settings.login)
    gate = Gate(settings, refuses, signed_in)
    seeds = _search(plan, client) if plan.seeds is None else plan.seeds
    needs = {*settings.secrets(), *(["auth"] if any(urls.split(url).userinfo for url in typed) else [])}

    def fill(database: Database) -> None:
        kept.Kept(plan.name, settings, plan.keywords, tuple(sorted(needs))).write(database)
        for role, function in plan.code.items() if plan.save else ():
            kept.write_code(database, role, function)
        _plant(Queue(database, settings), seeds, plan.seen, gate)

    if plan.save and not database:
        database = stack.enter_context(closing(Database.create(plan.save, fill)))
    else:
        database = database or stack.enter_context(closing(Database.temporary()))
        fill(database)
        database.save()
    for cookie in (*(Cookie(**each) for each in kept.read_cookies(database)), *sign_in.cookies):
        jar.put(cookie)
    earlier: float = database.get("seconds", 0)

    def seconds() -> float:
        return earlier + time.monotonic() - started

    def save() -> None:
        changes = jar.take_changes()
        if plan.save and not signed_in:
            kept.write_cookies(database, {key: asdict(cookie) if cookie else None for key, cookie in changes.items()})
        database.set("seconds", seconds())
        database.save()

    was_read = "SELECT 1 FROM urls WHERE url = ? AND state IN ('read', 'partial') AND redirect_to IS NULL"
    ledger = Ledger(lambda url: bool(database.peek(was_read, url)))
    fetcher = Fetcher(client, Pace(settings, lambda: inbox.put(None)), settings)
    matcher = Matcher(plan.keywords, settings)
    visitor = stack.enter_context(closing(Visitor(settings, matcher, gate, fetcher, ledger, sign_in)))
    queue = Queue(database, settings)
    recorder = Recorder(database, queue, gate, settings, plan.keywords)
    crawl = stack.enter_context(closing(Crawl(settings, queue, recorder, gate, visitor, inbox, save)))
    return Parts(database, queue, crawl, save, seconds)


def _search(plan: Plan, client: Client) -> list[Seed]:
    from longinus.seeds.search import search

    settings = plan.settings
    engine = urls.split(urls.resolve(settings.search) or "https://duckduckgo.com/")
    is_local = settings.search != "auto" and addresses.is_private_host(engine.host)
    proxy = None if is_local else client.proxies.pick(engine.scheme, engine.authority)
    found = search(
        [keyword.text for keyword in plan.keywords],
        settings.search,
        settings.search_results,
        timeout=settings.timeout,
        proxy=proxy and proxy.given,
        user_agent=settings.user_agent,
    )
    return searched_seeds(found)


def _plant(queue: Queue, seeds: list[Seed], seen: list[str], gate: Gate) -> None:
    """What the user typed always passes. Their filter has a say in what a search engine found."""
    refused = [seed.url for seed in seeds if seed.origin == Origin.SEARCH and gate.filters(seed.url)]
    queue.add_seeds(seed._replace(url=urls.canonical(seed.url)) for seed in seeds if seed.url not in refused)
    for url in (*refused, *seen):
        if not queue.id_of(url):
            queue.add(url, Route(0, None, 1), 0, Gap(Reason.FILTER, ""))
