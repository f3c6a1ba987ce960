"""One visit: a chain of redirects, followed to the page at its end."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from longinus import urls
from longinus.browser.job import Storage
from longinus.extract import walls
from longinus.extract.formats import DOCUMENT_EXTENSIONS, MEDIA_EXTENSIONS, Format
from longinus.gate import Gate
from longinus.model import Gap, LonginusError, Reason, State, Unreadable
from longinus.query.matcher import Matcher
from longinus.settings import Settings
from longinus.task import Origin, Step, Task, Visit
from longinus.visit.fetch import MISSING, Fetcher, check_status
from longinus.visit.ledger import Ledger
from longinus.visit.page import PageReader, Shown
from longinus.web import addresses, failures
from longinus.web.client import READABLE, Request, Response
from longinus.web.cookie_files import SignIn

MOST_REDIRECTS = 20
_WALLS = (walls.SIGN_IN.detail, walls.CONSENT.detail, walls.BOT_CHECK.detail)

log = logging.getLogger("longinus")


@dataclass
class _Trail:
    """Where a visit stands."""

    task: Task
    request: Request
    seconds: float
    on_start: Callable[[], None]
    steps: list[Step]
    storage: Storage | None = None


class Visitor:
    def __init__(
        self, settings: Settings, matcher: Matcher, gate: Gate, fetcher: Fetcher, ledger: Ledger, sign_in: SignIn
    ) -> None:
        self._settings, self._matcher, self._gate = settings, matcher, gate
        self._fetcher, self.ledger = fetcher, ledger
        self._reader = PageReader(settings, fetcher, gate, sign_in)

        self.pace = fetcher.pace

    def visit(self, task: Task) -> Visit:
        """The coordinator has booked the task's host. Raises only what must end the hunt."""
        booked = [urls.split(task.url).host]

        def unbook() -> None:
            if booked:
                self.pace.book(booked.pop(), -1)

        try:
            visits = []
            for url in self._forms(task):
                guarded = self._is_guarded(task, url)
                trail = _Trail(task, Request(url, guarded), self._settings.timeout, unbook, [])
                self._follow(trail)
                visits.append(Visit(task, url, _settled(trail.steps), guarded))
                if not _nobody_there(trail.steps):
                    return visits[-1]
            return visits[0]
        finally:
            unbook()

    def _forms(self, task: Task) -> Iterator[str]:
        forms = [task.url]
        if task.seed == Origin.BARE:
            forms.append(urls.with_www(task.url))
            if not self._gate.signed_in:
                forms += [form.replace("https", "http", 1) for form in forms]
        return iter(dict.fromkeys(forms))

    def _is_guarded(self, task: Task, url: str) -> bool:
        if self._settings.allow_private:
            return False
        if task.seed:
            return not addresses.is_private_host(urls.split(url).host)
        return all(scope.guarded for scope in task.scopes)

    def _follow(self, trail: _Trail) -> None:
        steps = trail.steps
        while len(steps) <= MOST_REDIRECTS:
            url = urls.canonical(trail.request.url)
            if steps and self._refuses(trail, url):
                if wall := walls.wall_at(url):
                    steps.append(Step(url, State.UNREAD, *wall))
                return
            with self.ledger.claim(url):
                # A page that was sent on by script stands or falls by what it was sent to.
                by_script = any(step.content for step in steps)
                if not by_script and self.ledger.was_read(url, by_redirect=bool(steps)):
                    return
                steps.append(step := self._step(trail, url))
                if not step.redirect_to:
                    if step.was_read and not step.retry:
                        self.ledger.note_read(url)
                    return
        steps[:] = [Step(steps[0].url, State.UNREAD, Reason.REDIRECT_LOOP, f"more than {MOST_REDIRECTS} redirects")]

    def _refuses(self, trail: _Trail, url: str) -> bool:
        """The frontier asks the gate again, and records its reason."""
        task = trail.task
        if task.seed is None:
            return not any(self._gate.admits(url, scope, task.embedded) for scope in task.scopes) or bool(
                self._gate.on_url(url)
            )
        same_page = urls.split(url).target.rstrip("/") == urls.split(task.url).target.rstrip("/")
        return not same_page and bool(self._gate.on_url(url, need_include=False))

    def _step(self, trail: _Trail, url: str) -> Step:
        task, status = trail.task, None
        welcome = task.seed is not None or any(self._gate.welcomes(url, scope, task.embedded) for scope in task.scopes)
        try:
            request = trail.request._replace(wanted=READABLE if welcome else {Format.DOCUMENT})
            response, trail.seconds = self._fetcher.page(request, trail.seconds, trail.on_start)
            status = response.status
            if location := response.location:
                same = request if status in (307, 308) else Request(location, request.guarded)
                trail.request = same._replace(url=location)
                return Step(url, State.REDIRECT, http_status=status, redirect_to=urls.canonical(location), via="http")
            if status in MISSING:
                step = Step(url, State.MISSING, http_status=status, via="http")
            else:
                check_status(response)
                if not welcome and response.format is not Format.DOCUMENT:
                    raise Unreadable(Reason.SCOPE, "")
                return self._read(trail, url, response)
        except Unreadable as failure:
            state = State.EXCLUDED if failure.reason in (Reason.MEDIA, Reason.SCOPE) else State.UNREAD
            step = Step(url, state, failure.reason, failure.detail, status, via="http", retry=failure.retry)
        except LonginusError:
            raise
        except Exception as error:
            log.debug("Could not read %s", url, exc_info=True)
            return Step(url, State.UNREAD, Reason.CRASH, f"Longinus failed on it: {error!r:.200}", status)
        # We asked only in case the name misled: nothing was promised of a picture, or of a page on another site.
        if not welcome and urls.extension(url) not in DOCUMENT_EXTENSIONS and not (status == 200 and step.detail):
            return Step(url, State.EXCLUDED, Reason.SCOPE)
        if urls.extension(url) in MEDIA_EXTENSIONS and status != 200 and task.seed is None:
            return Step(url, State.EXCLUDED, Reason.MEDIA)
        return step

    def _read(self, trail: _Trail, url: str, response: Response) -> Step:
        guarded = trail.request.guarded
        shown = self._reader.read(response, trail.seconds, guarded, trail.storage, trail.task.crashed)
        onward = self._onward(trail, url, shown)
        if shown.wall and not onward:
            return Step(url, State.UNREAD, *shown.wall, response.status, via=shown.via, title=shown.content.title)
        matches, slow = self._matcher.search(shown.content.text, max(trail.seconds, 1))
        gap: Gap | None = shown.content.gap or slow
        if onward:
            trail.request, trail.storage, trail.seconds = onward, shown.storage, self._settings.timeout
        return Step(
            url,
            State.PARTIAL if gap else State.READ,
            gap.reason if gap else None,
            gap.detail if gap else None,
            http_status=response.status,
            redirect_to=onward and urls.canonical(onward.url),
            via=shown.via,
            title=shown.content.title,
            content=shown.content,
            matches=matches,
            html=shown.html,
            retry=shown.retry,
        )

    def _onward(self, trail: _Trail, url: str, shown: Shown) -> Request | None:
        guarded = trail.request.guarded
        if (departure := shown.departure) and (target := urls.resolve(departure.url)):
            # A page may reload once it has set a cookie. One that always does is read as it is.
            if urls.canonical(target) != url or sum(step.url == url for step in trail.steps) < 2:
                return Request(target, guarded, departure.method, departure.body, departure.headers)
        # A refresh is a link, but as one it would never take a seed to the site that it has moved to.
        elif shown.refresh and trail.task.seed is not None and shown.refresh[0] <= 10:
            if urls.split(shown.refresh[1]).site != urls.split(url).site and len(shown.content.text) < 1000:
                return Request(shown.refresh[1], guarded)
        return None

    def close(self) -> None:
        self.pace.close()
        self._fetcher.client.close()
        self._reader.close()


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
    if last.state == State.UNREAD and (last.detail or "").endswith(_WALLS):
        # It is the page asked for that we could not read, however many others lead to the same wall.
        wall = replace(last, url=first.url, redirect_to=last.url if last.url != first.url else None)
        return (wall,)
    if last.was_read and last.html is not None and not last.redirect_to:
        # Otherwise a page that a script sent on stays a page: nothing took its place on the screen.
        steps = [*map(_as_redirect, steps[:-1]), last]
    return tuple({step.url: step for step in steps if step.url != last.url}.values()) + (last,)


def _as_redirect(step: Step) -> Step:
    return Step(step.url, State.REDIRECT, http_status=step.http_status, redirect_to=step.redirect_to, via=step.via)
