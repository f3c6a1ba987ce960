"""Writes a visit into the database, and says what is new in it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from longinus import urls
from longinus.evidence import Role
from longinus.frontier import retries
from longinus.frontier.earlier_pages import EarlierPages
from longinus.frontier.fragments import Fragments
from longinus.frontier.guesses import Guesses
from longinus.frontier.learning import LearningOrder
from longinus.frontier.order import LinkOrder, Priority, PriorityOrder
from longinus.frontier.own_text import OwnText
from longinus.frontier.queue import UNLIMITED, Admission, Entry, LinkKind, Outlink, Queue
from longinus.frontier.quota import Quota
from longinus.frontier.repeats import is_variant
from longinus.frontier.revision import Revision
from longinus.frontier.routes import Arrival, Referrer, Routes
from longinus.frontier.samples import Samples
from longinus.frontier.seeding import Seeding
from longinus.frozen import replace
from longinus.gate import Gate
from longinus.model import Page, Reason, Sign, State
from longinus.query.keywords import Keyword
from longinus.record.judge import Judge
from longinus.record.links import LinkSorter
from longinus.record.sign_in import SignInWatch
from longinus.settings import Settings
from longinus.store import earlier, omissions
from longinus.store.database import Database
from longinus.store.facts import SiteFacts
from longinus.store.results import Result, Results
from longinus.store.watch import Watch
from longinus.task import Step, Task, Visit

if TYPE_CHECKING:
    from longinus.store.items import Items


@dataclass
class News:
    pages: list[Page] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    untold: list[Page] = field(default_factory=list)  # they count now, and are reported at another time
    withdrawn: list[str] = field(default_factory=list)  # the states of pages that are queued again, and count no more


class _Linked(NamedTuple):
    step: Step
    targets: list[Outlink]


class Recorder:
    """It also puts the frontier together, since it alone feeds it."""

    def __init__(
        self,
        database: Database,
        gate: Gate,
        settings: Settings,
        keywords: tuple[Keyword, ...],
        recipe: dict[str, Any] | None = None,
        priority: Priority | None = None,
    ) -> None:
        self._database, self._gate, self._settings = database, gate, settings
        self.queue = Queue(database)
        self.order = LinkOrder(database, self.queue)
        if priority:
            self.order = PriorityOrder(database, self.queue, priority)
        elif settings.order == "best" and keywords:
            self.order = LearningOrder(database, self.queue, keywords)
        self._routes = Routes(database, self.queue, gate, self.order, settings)
        self.seeding = Seeding(database, self.queue, self._routes, gate, settings)
        self.revision = Revision(database, self.queue, self._routes, self.seeding, gate, settings)
        facts = SiteFacts(database)
        self._own_text = OwnText(database, facts)
        self._judge = Judge(self._own_text, facts, gate, settings)
        self._links = LinkSorter(database, gate, self._routes, settings, self._own_text)
        self._fragments = Fragments(database, self.queue, self._routes, facts, gate)
        self.samples = Samples(database)
        self._guesses = Guesses(database, self.queue, facts, self.samples)
        self.sign_in = SignInWatch(database, facts, settings.has_cookies) if gate.signed_in else None
        self._watch = Watch(database) if settings.watch else None
        self.results = Results(database, keywords, settings.tells_only_news, settings.keep_html)
        self._compares = earlier.is_compared(database)
        # An archive that lacks a page does not show that the page is gone.
        can_ask = self._compares and not (settings.from_warc or settings.from_common_crawl)
        self.earlier_pages = EarlierPages(database, self.queue, self._routes, gate, can_ask)
        self.items: Items | None = None
        if recipe:
            from longinus.store import items

            self.items = items.Items(database, recipe)
            self._routes.counts_variants = False  # product?id=N is what a recipe is there for
        self._quota = Quota(database, self._routes, self.seeding, settings, len(keywords)) if settings.quotas else None

    def open(self) -> None:
        """Takes up what the database holds."""
        self.queue.open()
        self.order.open()
        self._try_repeats(set(self._links.repeats.hosts))  # new rules may have admitted nothing else
        if self._quota:
            self._quota.review(list(self.queue.scopes))
        self.earlier_pages.ask_at_the_end()

    def prepared(self, task: Task) -> Task:
        """With what its visit must know of its site. A recipe reads the head of a page, which a router leaves stale."""
        task = self._guesses.prepared(task)
        if self.items:
            task = replace(task, shortcuts=task.shortcuts & {"controls"})
        if self._compares and earlier.had_passages(self._database, task.url):
            task = replace(task, had_hits=True)
        return self.sign_in.prepared(task) if self.sign_in else task

    def judged(self, visit: Visit) -> Visit:
        task = visit.task
        steps = tuple(map(self._watch.restored, visit.steps)) if self._watch else visit.steps
        if task.role and not self.queue.has_role(task.id):  # a sitemap has vouched for it meanwhile
            steps = tuple(replace(step, role=None) for step in steps)
        return self._judge.judged(replace(visit, steps=steps), is_listed=bool(self.items) or task.is_listed)

    def record(self, visit: Visit) -> News:
        news, task = News(withdrawn=self._guesses.take_back(visit.steps)), visit.task
        if self._guesses.is_stale(visit):
            self.queue.give_back(task, still_queued=True)
            return news
        with self._database.whole_or_nothing():
            if visit.start != task.url:
                self.seeding.respell(visit)
            if task.seed is not None and visit.steps:
                self.earlier_pages.follow_seed(task.url, visit.steps[-1].leads_to)
            first = self.queue.row(visit.start)
            assert first
            chain = self._with_targets(visit)
            written = [(row, each) for each in chain if (row := self._write(each.step, first, visit.start, news))]
            # Only now, or a redirect would queue the step that follows it.
            anchored = self._offer_links(visit, first, [step for step, _ in chain], written)
            if self.items and chain:
                self._follow(self.items.record([step for step, _ in chain]), first, chain)
                news.results += self.results.write_rows(self.items.ready(final=False))
            self._try_repeats({urls.split(url).host for url in (task.url, *(step.url for step, _ in chain))})
            if self._quota:
                self._quota.review(anchored)
                for row, (step, _) in written:
                    self._quota.pick([each.scope_id for each in self._routes.arrivals(row.id)], _found_in(step))
            self.earlier_pages.ask_at_the_end()
        self.queue.give_back(task, still_queued=all(row.id != first.id for row, _ in written))
        return news

    def _offer_links(
        self, visit: Visit, first: Entry, steps: list[Step], written: list[tuple[Entry, _Linked]]
    ) -> list[int]:
        """Gives the scopes of the seeds that have now found their place."""
        referrers = [each for row, page in written for each in self._keep_links(row, page, steps, visit.start)]
        self._routes.spread(*referrers)
        anchored = self._anchor(visit, first, steps, [(row, each.step) for row, each in written])
        for row, each in written:
            self.order.learn(row.id, row.url, sum(match.times for match in each.step.matches), each.targets)
            if not self.items:
                self._fragments.note(row, each.step, visit.task.url)
        return anchored

    def _with_targets(self, visit: Visit) -> list[_Linked]:
        """A scrape, a folder and an archive choose their own pages, so their links are taken as they are."""
        if visit.task.is_sitemap:
            return [_as_sitemap(step) for step in visit.steps]
        if self.items or visit.task.is_listed or not visit.steps:
            return list(map(self._as_given, visit.steps))
        *before, last = self._links.sessions.renamed(visit.steps, visit.start)
        return [*map(self._as_given, before), self._by_its_site(last, visit.task)]

    def _as_given(self, step: Step) -> _Linked:
        return _Linked(step, [self._links.target(link) for link in step.content.links] if step.content else [])

    def _by_its_site(self, step: Step, task: Task) -> _Linked:
        if not step.content or step.state is State.REDIRECT:
            return self._as_given(step)
        self._judge.learn(step)
        self._routes.recall(link.url for link in step.content.links)
        self._links.learn(step, task)
        said = self._own_text.add(urls.split(step.url).site, step.lines, whole=is_variant(step.url))
        links = step.content.links
        if step.state is State.MISSING:  # its relative links would lead one level deeper each time
            folder = step.url.partition("?")[0].rpartition("/")[0]
            links = tuple(link for link in links if folder.count("/") == 2 or not link.url.startswith(f"{folder}/"))
        return _Linked(step, self._links.sorted(links, step, task, said))

    def _try_repeats(self, hosts: set[str]) -> None:
        """In the transaction of the host's last page, so that no save has an empty queue and an open family."""
        repeats = self._links.repeats
        for host in hosts & repeats.hosts:
            for url in repeats.next_tries(host) if self.queue.is_dry(host) else ():
                self._routes.lift(url)

    def _follow(self, wanted: list[str], page: Entry, chain: list[_Linked]) -> None:
        """A recipe's links, which are the only ones that a scrape follows."""
        # A seed that redirects has its scope at the end of its chain.
        arrivals = self._routes.arrivals(page.id) or [Arrival(self.seeding.scope_id(page.route.seed_id), UNLIMITED, 0)]
        shown = {target.url: target for each in chain for target in each.targets}
        links = [shown.get(each) or Outlink(LinkKind.LINK, each) for each in wanted]
        self._routes.spread(*(Referrer(page.id, page.url, page.route, each, links, False) for each in arrivals))

    def pages_left(self) -> int:
        """Of those that the hunt has met."""
        return self._quota.pages_left() if self._quota else max(self.queue.waiting, 0)

    def last_pages(self) -> list[Page]:
        """At the end of a run."""
        if self.sign_in:
            self.sign_in.doubt_seeds()
        return self.queue.unreported()

    def last_results(self) -> list[Result]:
        """Once nothing is left to visit: the items that were waiting for a page that never came."""
        if not self.items or not self.queue.is_empty():
            return []
        with self._database.whole_or_nothing():
            return self.results.write_rows(self.items.ready(final=True))

    def _anchor(self, visit: Visit, first: Entry, steps: list[Step], written: list[tuple[Entry, Step]]) -> list[int]:
        scope_ids = []
        for row, step in written:
            if row.fresh_seed and row is not first:
                scope_ids += self.seeding.anchor(row.id, step.url, visit.public_only)
        if visit.task.seed is not None and steps:
            scope_ids += self.seeding.anchor(first.id, steps[-1].leads_to, visit.public_only, _sitemaps(visit))
        return scope_ids

    def _write(self, step: Step, first: Entry, start: str, news: News) -> Entry | None:
        row = first if step.url == start else self.queue.row(step.url)
        if row is None:
            url_id = self.queue.add(step.url, first.route, 0, Admission(inside=False))
            row = first._replace(id=url_id, url=step.url, state=State.QUEUED, fresh_seed=False)
        if not self._may_write(step, row, row is first):
            return None
        # With a new sign-in, a resumed hunt may get further.
        again = step.reason in retries.ALWAYS or (step.reason == Reason.LOGIN and self._gate.signed_in)
        again = again or (step.ruling.retry and step.state is not State.EXCLUDED)
        if self.sign_in:
            self.sign_in.note(step)
        is_untold = bool(self.sign_in and self.sign_in.may_yet_doubt(step))
        page = self.queue.end(row, step, again, reported=not is_untold)
        if step.state is not State.EXCLUDED:
            (news.untold if is_untold or self._guesses.was_told(step) else news.pages).append(page)
        self._guesses.note(step)
        if step.omissions:
            omissions.add(self._database, step.url, step.omissions)
        if self._watch:
            self._watch.remember(step)
        news.results += self.results.write(row.id, step, page)
        return row

    def _may_write(self, step: Step, row: Entry, is_first: bool) -> bool:
        if step.was_read:
            return row.state not in (State.READ, State.PARTIAL)
        if row.fresh_seed and not is_first:
            return False  # its own visit may follow redirects that this one could not
        if step.reason == Reason.SCOPE:  # it was no document, but meanwhile a seed may have come that wants it anyway
            scopes, arrivals = self.queue.scopes, self._routes.arrivals(row.id)
            if any(self._gate.wants_page(step.url, scopes[each.scope_id], each.embedded) for each in arrivals):
                return False
        return row.state in (State.QUEUED, State.EXCLUDED)

    def _keep_links(self, row: Entry, page: _Linked, chain: list[Step], start: str) -> list[Referrer]:
        step, targets = page.step, [] if self.items else list(page.targets)
        roles: dict[str, Role] = {each.url: Role.DOCUMENT for each in chain if each.is_offsite}
        if step.redirect_to and step.state not in (State.UNREAD, State.EXCLUDED):
            targets.append(Outlink(LinkKind.REDIRECT, step.redirect_to, role=roles.get(step.redirect_to)))
        # A step on the way may be recorded already as leading elsewhere, such as one that only sets a cookie.
        if step.url == start:
            later = (each.url for each in chain if each.url not in (start, step.redirect_to))
            targets += [Outlink(LinkKind.REDIRECT, url, role=roles.get(url)) for url in later]
        return self._routes.keep_links(row, targets, bool(step.matches)) if targets else []


def _found_in(step: Step) -> set[int]:
    return {match.keyword for match in (*step.matches, *(match for file in step.files for match in file.matches))}


def _sitemaps(visit: Visit) -> list[Outlink]:
    """Those of a seed's site."""
    if visit.sitemaps is None:
        return []
    last = visit.steps[-1]
    origin, softwares = urls.split(last.leads_to).origin, last.traits.sitemap or ""
    usual = [f"{origin}/sitemap.xml", softwares] if softwares.startswith(f"{origin}/") else [f"{origin}/sitemap.xml"]
    if last.format != "html" and last.content and any(link.sign is Sign.SITEMAP for link in last.content.links):
        usual = []  # the seed is their index, so there is nothing to guess
    roles = dict.fromkeys(usual, Role.USUAL_SITEMAP) | dict.fromkeys(visit.sitemaps, Role.SITEMAP)
    return [Outlink(LinkKind.SITEMAP, url, role=role) for url, role in roles.items()]


def _as_sitemap(step: Step) -> _Linked:
    links = step.content.links if step.content else ()
    nested = [Outlink(LinkKind.SITEMAP, link.url, role=Role.SITEMAP) for link in links if link.sign is Sign.SITEMAP]
    return _Linked(step, [*(Outlink(LinkKind.LISTED, link.url) for link in links if not link.sign), *nested])
