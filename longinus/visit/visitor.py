"""One visit: a chain of redirects, followed to the page at its end."""

from __future__ import annotations

from dataclasses import replace

from longinus import urls
from longinus.extract import walls
from longinus.model import Content, Reason, State
from longinus.task import Origin, Step, Task, Visit
from longinus.visit import sitemaps
from longinus.visit.step import Stepper, Trail
from longinus.web import addresses, failures
from longinus.web.client import Request

MOST_REDIRECTS = 20
_WALLS = (walls.SIGN_IN.detail, walls.CONSENT.detail, walls.BOT_CHECK.detail)


class Visitor:
    def __init__(self, stepper: Stepper) -> None:
        self._stepper, self._commons = stepper, stepper.fetcher.commons
        self._settings, self._gate, self._names = stepper.settings, stepper.gate, stepper.names

    def visit(self, task: Task) -> Visit:
        """Raises only what must end the hunt."""
        if task.is_sitemap:
            guarded, fetcher = self._is_guarded(task, task.url), self._stepper.fetcher
            step = sitemaps.read(task, guarded, self._settings.timeout, fetcher, self._gate, self._names)
            return Visit(task, task.url, (step,), guarded)
        visits = []
        for url in self._forms(task):
            guarded = self._is_guarded(task, url)
            trail = Trail(task, Request(task.address or self._names.address(url), guarded), self._settings.timeout)
            self._follow(trail)
            visits.append(Visit(task, url, _settled(trail.steps), guarded))
            if not _nobody_there(trail.steps):
                return self._with_sitemaps(visits[-1])
        return visits[0]

    def _forms(self, task: Task) -> list[str]:
        forms = [task.url]
        if task.seed == Origin.BARE:
            forms.append(urls.with_www(task.url))
            if not self._gate.signed_in:
                forms += [form.replace("https", "http", 1) for form in forms]
        return list(dict.fromkeys(forms))

    def _is_guarded(self, task: Task, url: str) -> bool:
        if self._settings.allow_private or self._stepper.fetcher.via == "archive":
            return False
        if self._stepper.guarded:
            return True
        if task.seed:
            return not addresses.is_private_host(urls.split(url).host)
        return all(scope.guarded for scope in task.scopes)

    def _follow(self, trail: Trail) -> None:
        steps = trail.steps
        while len(steps) <= MOST_REDIRECTS:
            url = self._names.page(trail.request.url) if steps or trail.task.seed else trail.task.url
            if steps and self._refuses(trail.task, url):
                if wall := walls.wall_at(url):
                    steps.append(Step(url, State.UNREAD, *wall))
                return
            # An earlier run may have queued it under other rules.
            if not steps and trail.task.seed is None and (refusal := self._gate.acts(url)):
                steps.append(Step(url, State.EXCLUDED, *refusal))
                return
            with self._commons.claim(url, bool(steps)) as was_read:
                # A page that was sent on by script stands or falls by what it was sent to.
                if was_read and not any(step.content for step in steps):
                    return
                steps.append(step := self._stepper.step(trail, url))
                if not step.redirect_to:
                    if step.was_read and not step.retry:
                        self._commons.note_read(url, trail.task.id)
                    return
        steps[:] = [Step(steps[0].url, State.UNREAD, Reason.REDIRECT_LOOP, f"more than {MOST_REDIRECTS} redirects")]

    def _refuses(self, task: Task, url: str) -> bool:
        """The frontier asks the gate again, and records its reason."""
        if task.seed is None:
            in_scope = any(self._gate.admits(url, scope, task.embedded) for scope in task.scopes)
            return not in_scope or bool(self._gate.on_url(url))
        same_page = urls.split(url).target.rstrip("/") == urls.split(task.url).target.rstrip("/")
        return not same_page and bool(self._gate.on_url(url, need_include=False))

    def _with_sitemaps(self, visit: Visit) -> Visit:
        settings, fetcher = self._settings, self._stepper.fetcher
        if visit.task.seed is None or not (visit.steps and visit.steps[-1].http_status) or fetcher.via == "archive":
            return visit
        if not settings.reads_sitemaps(limited=settings.depth is not None):
            return visit
        return replace(visit, sitemaps=tuple(self._commons.sitemaps(visit.steps[-1].leads_to, visit.guarded)))


def _nobody_there(steps: list[Step]) -> bool:
    """Whether another form of a bare seed is worth a try. A bad certificate is an answer."""
    if len(steps) != 1 or steps[0].http_status:
        return False
    return steps[0].reason in (Reason.NETWORK, Reason.TIMEOUT) or (steps[0].detail or "").startswith(failures.NO_TLS)


def _settled(steps: list[Step]) -> tuple[Step, ...]:
    """The steps as they are recorded, now that the end of the chain is known."""
    if len(steps) < 2:
        return tuple(steps)
    first, last = steps[0], steps[-1]
    if last.content and walls.is_sent_to_sign_in(first.url, last.url, last.content.text):
        last = Step(last.url, State.UNREAD, *walls.SIGN_IN, last.http_status, via=last.via, title=last.title)
    if last.state == State.UNREAD and (last.detail or "").endswith(_WALLS):
        # It is the page asked for that we could not read, however many others lead to the same wall.
        wall = replace(last, url=first.url, redirect_to=last.url if last.url != first.url else None)
        return (wall,)
    if last.was_read and last.format == "html" and last.http_status != 204 and not last.redirect_to:
        # Otherwise a page that a script sent on stays a page: nothing took its place on the screen.
        steps = [*(step if step.matches else _as_redirect(step) for step in steps[:-1]), last]
    return (*{step.url: step for step in steps if step.url != last.url}.values(), last)


def _as_redirect(step: Step) -> Step:
    """It keeps the links that it showed meanwhile."""
    redirect = Step(step.url, State.REDIRECT, http_status=step.http_status, redirect_to=step.redirect_to, via=step.via)
    return replace(redirect, content=step.content and Content(links=step.content.links))
