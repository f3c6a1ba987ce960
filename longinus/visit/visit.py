"""The whole story of one URL: request, redirect, read, render, judge, match. Each stage returns a value."""

from __future__ import annotations

import json
import logging
import re
import threading
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from longinus import urls
from longinus.browser.job import Storage
from longinus.extract import walls
from longinus.extract.formats import Format
from longinus.gate import Gate
from longinus.model import Content, Gap, Link, LonginusError, Reason, Sign, State, Unreadable
from longinus.query.keywords import Keyword
from longinus.settings import Settings
from longinus.task import Origin, Role, Step, Task, Visit
from longinus.visit import outcome
from longinus.visit.fetch import Archive, Fetcher
from longinus.visit.match import Searcher
from longinus.visit.pictures import Pictures
from longinus.visit.read import Reader, Reading, with_headers
from longinus.visit.shared import Shared
from longinus.web.client import Client, Request, Response
from longinus.web.cookie_files import SignIn
from longinus.web.folder import Folders
from longinus.web.transport import is_private_host

if TYPE_CHECKING:
    from longinus.visit.render import Renderer

MOST_REDIRECTS = 20
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_NEVER = Gap(Reason.NOT_RENDERED, "it has scripts or frames, and --render is never")
_ARCHIVED = Gap(Reason.NOT_RENDERED, "it has scripts or frames, which are not run in an archive")

log = logging.getLogger("longinus")


@dataclass(frozen=True)
class Config:
    """All that a visit needs to know of its hunt. A cluster's workers get a copy."""

    settings: Settings
    keywords: tuple[Keyword, ...]
    sign_in: SignIn
    public_only: bool  # even a typed seed may not be private
    folders: Folders | None
    archive: Archive | None


class Hop(NamedTuple):
    """The next request of a chain of redirects."""

    request: Request
    seconds: float  # that it has
    storage: Storage | None = None  # as the script that sent us here left it


class Visitor:
    """Any number of threads may visit at once."""

    def __init__(self, config: Config, client: Client, gate: Gate, shared: Shared) -> None:
        self._config, self._settings, self._gate, self._shared = config, config.settings, gate, shared
        warc = shared.files if config.settings.warc else None
        self._fetcher = Fetcher(client, shared.pace, shared.robots, config.folders, config.archive, warc)
        self._reader = Reader(config.settings)
        self._pictures = Pictures(config.settings, config.keywords, self._reader, bool(config.archive))
        self.recogniser = self._pictures.recogniser
        self._searcher = Searcher(config.keywords, config.settings, self._reader)
        self._no_scripts = _ARCHIVED if config.archive else _NEVER if config.settings.render == "never" else None
        self._renderer: Renderer | None = None
        self._lock, self._closed = threading.Lock(), False

    def visit(self, task: Task) -> Visit:
        """A bad page is a value. This raises only what must end the hunt."""
        if task.is_sitemap:
            return self._visit_sitemap(task)
        unanswered = []
        for url in self._spellings(task):
            public_only = self._is_public_only(task, url)
            first = Hop(Request(task.address or self._fetcher.address(url), public_only), self._settings.timeout)
            visit = Visit(task, url, outcome.settled(steps := self._follow(task, first)), public_only)
            if len(steps) != 1 or not steps[0].unanswered:
                return replace(visit, sitemaps=self._sitemaps_of(visit)) if task.seed is not None else visit
            unanswered.append(visit)
        return unanswered[0]

    def _follow(self, task: Task, hop: Hop | None) -> list[Step]:
        """A step for each URL of the chain, as far as the gate lets us go."""
        steps: list[Step] = []
        while hop and len(steps) <= MOST_REDIRECTS:
            url = self._fetcher.name(hop.request.url) if steps or task.seed else task.url
            if steps and not self._gate.allows_redirect(task, url):  # the frontier asks again, and records why not
                wall = walls.wall_at(url)
                return [*steps, Step(url, State.UNREAD, *wall, walled=True)] if wall else steps
            # An earlier run may have queued it under other rules.
            if not steps and task.seed is None and (refusal := self._gate.harm_refusal(url)):
                return [Step(url, State.EXCLUDED, *refusal)]
            with self._shared.claims.claim(url, bool(steps)) as was_read:
                # A page that was sent on by script stands or falls by what it was sent to.
                if was_read and not any(step.content for step in steps):
                    return steps
                step, hop = self._step(task, url, hop, times_here=sum(each.url == url for each in steps))
                steps.append(step)
                if step.was_read and not (hop or step.retry):
                    self._shared.claims.note_read(url, task.id)
        loop = Step(steps[0].url, State.UNREAD, Reason.REDIRECT_LOOP, f"more than {MOST_REDIRECTS} redirects")
        return [loop] if hop else steps

    def _step(self, task: Task, url: str, hop: Hop, times_here: int) -> tuple[Step, Hop | None]:
        """What one URL comes to, and where it leads if it does."""
        status, via, wants_page = None, self._fetcher.via, self._gate.wants_page_of(task, url)
        try:
            # 1. Request. Of a link that is wanted only if it is a document, any other body is dropped at its start.
            validators = self._shared.claims.validators(url) if self._settings.watch else {}
            headers, wanted = (
                {**hop.request.headers, **validators},
                self._reader.formats if wants_page else {Format.DOCUMENT},
            )
            request = hop.request._replace(headers=headers, wanted=wanted)
            response, seconds = self._fetcher.page(request, hop.seconds, task.id)
            status = response.status

            # 2. Redirect, or end here if the reply is not the page.
            if target := response.location:
                step = Step(url, State.REDIRECT, http_status=status, redirect_to=self._fetcher.name(target), via=via)
                return step, Hop(_redirected(hop.request, target, status), seconds, hop.storage)
            if status == 304 and validators:
                return Step(url, State.READ, http_status=status, via="cache"), None
            if status in outcome.MISSING:
                step = Step(url, State.MISSING, http_status=status, via=via)
                return outcome.excused(step, wants_page, task.seed is not None), None
            outcome.check_status(response)
            if response.format not in wanted and not wants_page:
                raise Unreadable(Reason.SCOPE, "")

            # 3. Read the source.
            response = self._reader.inflated(response)
            reading = self._reader.read(response, seconds)

            # 4. Render it, if it has anything to run.
            reading = with_headers(self._rendered(reading, response, hop._replace(seconds=seconds), task), response)
            via = "browser" if reading.rendered else via

            # 5. Judge it: does it send us on, or does a wall stand in its place?
            onward = self._onward(reading, response, hop.request.public_only, task, url, times_here)
            if reading.wall and not onward:
                return Step(
                    url, State.UNREAD, *reading.wall, status, via=via, title=reading.content.title, walled=True
                ), None

            # 6. Read its scans and pictures, and match the keywords.
            reading = self._pictures.added_to(reading, seconds)
            step = self._searcher.matched(self._as_step(url, response, reading, via), reading, max(seconds, 1))
            if onward:
                step = replace(step, redirect_to=self._fetcher.name(onward.url), validators=None)
                return step, Hop(onward, self._settings.timeout, reading.storage)
            if self._settings.screenshots and step.matches:
                self._take_pictures(step, response, hop.request.public_only)
            return step, None
        except Unreadable as failure:
            step = outcome.failed(url, failure, status, via)
            return outcome.excused(step, wants_page, task.seed is not None, self._reader.formats), None
        except LonginusError:
            raise
        except Exception as error:
            log.debug("Could not read %s", url, exc_info=True)
            return Step(url, State.UNREAD, Reason.CRASH, f"Longinus failed on it: {error!r:.200}", status), None

    def _rendered(self, reading: Reading, response: Response, hop: Hop, task: Task) -> Reading:
        # To run a bot check's script would be to try to pass it.
        if not reading.pieces or reading.wall == walls.BOT_CHECK or response.cut:
            return reading
        if self._no_scripts and reading.needs_browser:
            return replace(reading, content=replace(reading.content, gap=self._no_scripts))
        if self._no_scripts or not (reading.needs_browser or self._settings.render == "always"):
            return reading
        return self._browser().render(
            reading, response, hop.seconds, hop.request.public_only, hop.storage, task.crashed
        )

    def _onward(
        self, reading: Reading, response: Response, public_only: bool, task: Task, url: str, times_here: int
    ) -> Request | None:
        """Where the page sends us by a script or a refresh."""
        if (navigation := reading.navigation) and (target := urls.resolve(navigation.url)):
            # A page may reload once it has set a cookie. One that always does is read as it is.
            again = self._fetcher.name(target) == url and times_here >= 2
            return (
                None if again else Request(target, public_only, navigation.method, navigation.body, navigation.headers)
            )
        if not reading.refresh or reading.refresh[0] > 10 or len(reading.content.text) >= 1000:
            return None
        # A refresh is a link, but as one it would never take a seed to its new site, nor show what a cookie unlocks.
        target = reading.refresh[1]
        moves = urls.split(target).site != urls.split(url).site and task.seed is not None
        unlocks = "Set-Cookie" in response.headers and self._fetcher.name(target) == url and not times_here
        return Request(target, public_only) if moves or unlocks else None

    def _as_step(self, url: str, response: Response, reading: Reading, via: str) -> Step:
        content, pieces = reading.content, reading.pieces
        kept = {"pieces": pieces[1:], "others": [each.text for each in reading.others]}
        reason, detail = content.gap or (None, None)
        links = () if self._config.archive else self._named(content.links)
        return Step(
            url,
            State.PARTIAL if reason else State.READ,
            reason,
            detail,
            http_status=response.status,
            via=via,
            title=content.title,
            content=replace(content, links=links),
            html=pieces[0].html if pieces else None,
            retry=reading.retry,
            format="html" if pieces else response.format.value,
            pieces=json.dumps(kept) if self._settings.keep_html and pieces else None,
            # An unchanged shell says nothing of the text that its scripts will bring.
            validators=_validators(response) if self._settings.watch and not (reading.rendered or reason) else None,
            traits=reading.traits,
            omissions=reading.omissions,
        )

    def _take_pictures(self, step: Step, response: Response, public_only: bool) -> None:
        from longinus.visit.screenshots import take_pictures

        take_pictures(
            self._browser(), self._shared.files, self._config.keywords, self._settings, step, response, public_only
        )

    def _named(self, links: tuple[Link, ...]) -> tuple[Link, ...]:
        """Unlike a seed or a redirect, a link loses the parameters that the user named."""
        strip, dropped = self._settings.strip_query, self._settings.drop_param
        if not (strip or dropped or self._config.folders):
            return links
        return tuple(link._replace(url=self._fetcher.name(urls.stripped(link.url, strip, dropped))) for link in links)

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
        return (
            not is_private_host(urls.split(url).host) if task.seed else all(scope.public_only for scope in task.scopes)
        )

    def _sitemaps_of(self, seed: Visit) -> tuple[str, ...] | None:
        wanted = self._settings.reads_sitemaps(limited=self._settings.depth is not None) and not self._config.archive
        if not (wanted and seed.steps and seed.steps[-1].http_status):
            return None
        return tuple(self._shared.robots.sitemaps(seed.steps[-1].leads_to, seed.public_only))

    def _visit_sitemap(self, task: Task) -> Visit:
        """A sitemap is no page. One that was read is `excluded` for no reason, and so is counted nowhere."""

        def may_follow(url: str) -> bool:
            # Many sites answer a guess by sending it to their home page.
            is_astray = task.role is Role.USUAL_SITEMAP and not re.search("sitemap|xml", urls.split(url).path, re.I)
            return not is_astray and not self._gate.harm_refusal(url)

        request = Request(task.url, self._is_public_only(task, task.url))
        try:
            response = self._fetcher.file(request, self._settings.timeout, may_follow, task.id)
            step = Step(task.url, State.MISSING, detail="a sitemap", http_status=response.status, via="http")
            step = step if response.status in outcome.MISSING else self._listing(task.url, response)
        except Unreadable as failure:
            step = Step(
                task.url, State.UNREAD, failure.reason, f"a sitemap: {failure}", via="http", retry=failure.retry
            )
        return Visit(task, task.url, (step,), request.public_only)

    def _listing(self, url: str, response: Response) -> Step:
        from longinus.extract.sitemap import read_sitemap

        outcome.check_status(response)
        if response.cut:
            raise response.cut
        sitemap = read_sitemap(response.body, response.url)
        nested = (Link(each, sign=Sign.SITEMAP) for each in sitemap.sitemaps)
        content = Content(links=(*self._named(tuple(map(Link, sitemap.pages))), *nested))
        if sitemap.cut:
            return Step(url, State.UNREAD, Reason.TOO_LARGE, "a sitemap: only its start was read", content=content)
        return Step(url, State.EXCLUDED, content=content)

    def _browser(self) -> Renderer:
        from longinus.visit.render import Renderer  # a hunt of static pages never pays for it

        with self._lock:
            if self._closed:
                raise Unreadable(Reason.CRASH, "the hunt has stopped")
            config = self._config
            self._renderer = self._renderer or Renderer(
                config.settings, self._fetcher, self._reader, self._gate, config.sign_in
            )
            return self._renderer

    def close(self) -> None:
        self._fetcher.client.close()  # first, so that no visit starts another request meanwhile
        with self._lock:
            self._closed = True
        self._reader.close()
        self.recogniser.close()
        if self._renderer:
            self._renderer.close()


def _validators(response: Response) -> dict[str, str]:
    return {ask: response.headers[name] for name, ask in _VALIDATORS.items() if name in response.headers}


def _redirected(request: Request, target: str, status: int) -> Request:
    if status not in (307, 308):
        return Request(target, request.public_only)
    # A cookie that the browser named for one URL is not for the next.
    return request._replace(url=target, headers={k: v for k, v in request.headers.items() if k != "Cookie"})
