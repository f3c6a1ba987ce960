"""One visit: a chain of redirects, as far as the gate lets us go, with the evidence on each of its URLs."""

from __future__ import annotations

from functools import partial

from longinus import urls
from longinus.evidence import Failure, Notice
from longinus.extract import walls
from longinus.frozen import replace
from longinus.gate import Gate
from longinus.model import Reason, State
from longinus.rules import choices
from longinus.rules.pages import judge
from longinus.task import Fetched, Origin, Step, Task, Visit
from longinus.visit import onward
from longinus.visit.ahead import Promise
from longinus.visit.comparisons import Comparisons
from longinus.visit.config import Config, Hop
from longinus.visit.fetch import Fetcher
from longinus.visit.shared import Shared
from longinus.visit.stages import Draft, Stages
from longinus.web.client import Client, Request

MOST_REDIRECTS = 20


class Visitor:
    """Any number of threads may visit at once."""

    def __init__(self, config: Config, client: Client, gate: Gate, shared: Shared) -> None:
        self._config, self._settings, self._gate, self._shared = config, config.settings, gate, shared
        warc = None
        if config.settings.warc:
            from longinus.visit.archived import Archiver

            warc = Archiver(shared.files, client, config.sign_in)
        self._fetcher = Fetcher(client, shared.pace, shared.robots, config.folders, config.archive, warc)
        self._stages = Stages(config, self._fetcher, gate, shared)
        self._compare = Comparisons(self._stages, self._fetcher.address, gate.allows_redirect, config.settings.timeout)
        self._promise = Promise(config.keywords)
        self.recogniser = self._stages.pictures.recogniser

    def visit(self, task: Task) -> Visit | Fetched:
        """A page with scripts waits once it is fetched, if its task allows that."""
        unanswered = []
        for url in self._spellings(task):
            visit = self._follow(url, self._first_step(task, url))
            if not (isinstance(visit, Visit) and len(visit.steps) == 1 and visit.steps[0].is_unanswered):
                return visit
            unanswered.append(visit)
        return unanswered[0]

    def _first_step(self, task: Task, url: str) -> Draft:
        request = Request(
            task.address or self._fetcher.address(url),
            self._is_public_only(task, url),
            referer=task.referer and self._fetcher.address(task.referer),
            follows_redirects=not task.is_sitemap,
            is_seed=task.seed is not None,
        )
        name = self._fetcher.name(request.url) if task.seed else task.url
        draft = self._stages.begin(task, name, Hop(request, self._settings.timeout, needs_every_step=False))
        # An earlier run may have queued it under other rules.
        if task.seed is None and (refusal := self._gate.harm_refusal(name)):
            return draft.done(replace(draft.step, ruling=refusal))
        return draft

    def _follow(self, start: str, draft: Draft) -> Visit | Fetched:
        task, public_only = draft.task, draft.hop.request.public_only
        steps: list[Step] = []
        while True:
            with self._shared.claims.claim(draft.step.url, bool(steps)) as was_read:
                if was_read and self._brings_a_choice(draft.hop):
                    draft = self._compare.with_its_choice(draft)
                    if self._compare.is_turned(draft):
                        return Visit(task, start, (self._under_its_link(draft, steps[0]),), public_only)
                # A page that was sent on by script stands or falls by what it was sent to.
                if was_read and not (draft.next_hop or any(step.content for step in steps)):
                    break
                if not draft.step.http_status:
                    draft = self._stages.run(draft, self._stages.fetching)
                if draft.task.may_wait and not (steps or draft.is_done) and self._promise.needs_browser(draft.response):
                    return self._waiting(start, draft)
                draft = draft if draft.is_extra else self._read(draft, is_first=not steps)
                steps.append(draft.step)
            if not (following := self._next_step(steps, draft)):
                break
            draft = following
        self._keep_cookies(draft.next_hop or onward.with_cookies(draft.hop, draft.hop.request, draft.response.held))
        if len(steps) > MOST_REDIRECTS and draft.next_hop:
            steps = [Step(steps[0].url, failure=Failure(Reason.REDIRECT_LOOP, f"more than {MOST_REDIRECTS} redirects"))]
        visit = Visit(task, start, tuple(steps), public_only)
        return replace(visit, sitemaps=self._sitemaps_of(visit)) if task.seed is not None else visit

    def _waiting(self, start: str, draft: Draft) -> Fetched:
        task = replace(draft.task, may_wait=False)
        rest = partial(self._follow, start, replace(draft, task=task))
        return Fetched(task, len(draft.response.body), self._promise.has_a_keyword(draft.response), rest)

    def _read(self, draft: Draft, is_first: bool) -> Draft:
        if not draft.next_hop:
            self._keep_cookies(draft.hop)
        draft = self._stages.run(draft, self._stages.reading)
        draft = self._stages.run(replace(draft, is_done=False), self._stages.matching)  # no reply goes unsearched
        if is_first and draft.next_hop and not draft.next_hop.held:
            draft = self._compare.as_a_reader_comes(draft)
        draft = self._stages.after_its_passages(draft)
        step = self._compare.added_to(draft)
        if step.content and not (draft.next_hop or step.notice):
            ruling = judge(step)
            if ruling.state in (State.READ, State.PARTIAL):
                self._take_pictures(step, draft)
                if not ruling.retry:
                    self._shared.claims.note_read(step.url, draft.task.id)
        return replace(draft, step=step)

    def _next_step(self, steps: list[Step], draft: Draft) -> Draft | None:
        """Where we may not go and look, the address alone may show a wall."""
        if not (hop := draft.next_hop) or len(steps) > MOST_REDIRECTS:
            return None
        task, url = draft.task, self._fetcher.name(hop.request.url)
        following = self._stages.begin(task, url, hop, steps[0].url)
        unseen = replace(following.step, is_wanted=not steps[-1].is_offsite, via=None)
        if walls.is_offered_for_sale(task.url, url):
            return following.done(replace(unseen, notice=Notice("parked")))
        if self._gate.allows_redirect(task, url):
            return replace(following, times_here=sum(step.url == url for step in steps))
        # Else the frontier asks the gate again, and records why not.
        return following.done(replace(unseen, wall=wall)) if (wall := walls.wall_at(url)) else None

    def _brings_a_choice(self, hop: Hop) -> bool:
        """Whether its chain holds a cookie that the hunt lacks, and has not been read with it yet."""
        if not (hop.held and hop.request.keeps_cookies):
            return False
        sent = (self._fetcher.client.jar.header(hop.request.url) or "").split("; ")
        return any("=".join(choices.pair(header)) not in sent for _, header in hop.held)

    def _under_its_link(self, chosen: Draft, link: Step) -> Step:
        step = replace(chosen.step, url=link.url, redirected_from=None, omissions=link.omissions, anchors=None)
        self._take_pictures(step, chosen)
        return step

    def _keep_cookies(self, hop: Hop) -> None:
        if hop.request.keeps_cookies:
            self._stages.keep_cookies(hop.held)

    def _take_pictures(self, step: Step, draft: Draft) -> None:
        if self._settings.screenshots and step.matches:
            from longinus.visit.screenshots import take_pictures

            take_pictures(self._stages.display.browser(), self._shared.files, self._config, step, draft)

    def _spellings(self, task: Task) -> list[str]:
        """A seed that was typed without a scheme is tried in several forms."""
        forms = [task.url]
        if task.seed == Origin.BARE:
            forms.append(urls.with_www(task.url))
            if not self._gate.signed_in:
                forms += [form.replace("https", "http", 1) for form in forms]
        return list(dict.fromkeys(forms))

    def _is_public_only(self, task: Task, url: str) -> bool:
        if self._settings.allow_private or self._config.archive:
            return False
        if self._config.public_only:
            return True
        if task.seed:
            return not self._fetcher.client.is_private(url)
        return all(scope.public_only for scope in task.scopes)

    def _sitemaps_of(self, seed: Visit) -> tuple[str, ...] | None:
        wanted = self._settings.reads_sitemaps(limited=self._settings.depth is not None) and not self._config.archive
        if not (wanted and seed.steps and seed.steps[-1].http_status):
            return None
        return tuple(self._shared.robots.sitemaps(seed.steps[-1].leads_to, seed.public_only))

    def close(self) -> None:
        self._fetcher.client.close()  # first, so that no visit starts another request meanwhile
        self._stages.close()
