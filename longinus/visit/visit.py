"""The whole story of one URL: request, redirect, read, render, judge, match. Each stage returns a value."""

from __future__ import annotations

import json
import logging
from dataclasses import replace

from longinus import urls
from longinus.extract import notices, walls
from longinus.extract.formats import Format
from longinus.extract.links import merged
from longinus.gate import Gate
from longinus.model import Link, LonginusError, Omission, Reason, State, Unreadable
from longinus.task import Origin, Step, Task, Visit
from longinus.visit import judge, outcome
from longinus.visit.ahead import Ahead
from longinus.visit.config import Config, Hop
from longinus.visit.fetch import Fetcher
from longinus.visit.match import Searcher
from longinus.visit.pictures import Pictures
from longinus.visit.read import Reader, Reading, with_headers
from longinus.visit.shared import Shared
from longinus.visit.view import Viewer
from longinus.web.client import Client, Request, Response

MOST_REDIRECTS = 20
_DOWN = "a sitemap: its site was down"
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}

log = logging.getLogger("longinus")


class Visitor:
    """Any number of threads may visit at once."""

    def __init__(self, config: Config, client: Client, gate: Gate, shared: Shared) -> None:
        self._config, self._settings, self._gate, self._shared = config, config.settings, gate, shared
        warc = shared.files if config.settings.warc else None
        self._fetcher = Fetcher(client, shared.pace, shared.robots, config.folders, config.archive, warc)
        self._reader = Reader(config.settings)
        self._ahead = Ahead(config.keywords)
        self._viewer = Viewer(config, self._fetcher, self._reader, gate)
        self._pictures = Pictures(config.settings, config.keywords, self._reader, bool(config.archive))
        self.recogniser = self._pictures.recogniser
        self._searcher = Searcher(config.keywords, config.settings, self._reader)

    def visit(self, task: Task) -> Visit:
        """A bad page is a value. This raises only what must end the hunt."""
        if task.is_sitemap:
            return self._visit_sitemap(task)
        unanswered = []
        for url in self._spellings(task):
            public_only = self._is_public_only(task, url)
            request = Request(
                task.address or self._fetcher.address(url), public_only, sets_language=task.seed is not None
            )
            first = Hop(
                request._replace(referer=task.referer and self._fetcher.address(task.referer)), self._settings.timeout
            )
            visit = Visit(task, url, outcome.settled(steps := self._follow(task, first)), public_only)
            if task.witness and steps and self._fails_alike(task.witness, visit, steps):
                visit = replace(visit, host_is_down=True)
            if len(steps) != 1 or not steps[0].unanswered:
                return replace(visit, sitemaps=self._sitemaps_of(visit)) if task.seed is not None else visit
            unanswered.append(visit)
        return unanswered[0]

    def _follow(self, task: Task, hop: Hop | None) -> list[Step]:
        """A step for each URL of the chain, as far as the gate lets us go."""
        steps: list[Step] = []
        while hop and len(steps) <= MOST_REDIRECTS:
            url = self._fetcher.name(hop.request.url) if steps or task.seed else task.url
            if steps and walls.is_offered_for_sale(task.url, url):
                return [*steps, Step(url, *notices.PARKED[:3], walled=True)]
            if steps and not self._gate.allows_redirect(task, url):  # the frontier asks again, and records why not
                wall = walls.wall_at(url)
                return [*steps, Step(url, State.UNREAD, *wall, walled=True)] if wall else steps
            # An earlier run may have queued it under other rules.
            if not steps and task.seed is None and (refusal := self._gate.harm_refusal(url)):
                return [Step(url, State.EXCLUDED, refusal.reason, refusal.detail)]
            with self._shared.claims.claim(url, bool(steps)) as was_read:
                # A page that was sent on by script stands or falls by what it was sent to.
                if was_read and not any(step.content for step in steps):
                    return steps
                step, hop = self._step(task, url, hop, times_here=sum(each.url == url for each in steps))
                steps.append(step)
                if step.was_read and not (hop or step.retry or step.notice):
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
            response, seconds = self._ahead.take(url) or self._fetcher.page(request, hop.seconds, task.id)
            status = response.status

            # 2. Redirect, or end here if the reply is not the page.
            if target := response.location:
                step = Step(url, State.REDIRECT, http_status=status, redirect_to=self._fetcher.name(target), via=via)
                step = replace(step, omissions=self._other_languages(response, (Link(target),)))
                return step, Hop(judge.redirected(hop.request, response, target), seconds, hop.storage)
            if status == 304 and validators:
                return Step(url, State.READ, http_status=status, via="cache"), None
            if status in outcome.MISSING and not (wants_page and self._viewer.is_app_shell(response, seconds)):
                step = Step(url, State.MISSING, http_status=status, via=via)
                return outcome.excused(step, wants_page, task.seed is not None), None
            if status != 404:
                outcome.check_status(response)
            if response.format not in wanted and not wants_page:
                raise Unreadable(Reason.SCOPE, "")

            # 3. Read the source. One with scripts may wait, so that those with a keyword are rendered first.
            if (
                task.may_wait
                and url == task.url
                and not times_here
                and (fetched := self._ahead.hold(url, response, seconds))
            ):
                return Step(url, State.QUEUED, fetched=fetched), None
            response = self._reader.inflated(response)
            reading = self._reader.read(response, seconds)

            # 4. Render it, if it has anything to run.
            source, hop = reading, hop._replace(seconds=seconds)
            reading = with_headers(self._viewer.shown(source, response, hop, task), response)
            via = "browser" if reading.rendered else via
            if urls.is_state(urls.split(url).fragment) and not self._viewer.state_counts(
                reading, source, response, hop, task
            ):
                return Step(url, State.EXCLUDED), None

            # 5. Judge it: does it send us on, or does a wall stand in its place?
            onward = judge.onward(reading, hop.request, response, task, times_here)
            if reading.wall and not onward:
                return Step(
                    url, State.UNREAD, *reading.wall, status, via=via, title=reading.content.title, walled=True
                ), None

            # 6. Read its scans and pictures, and match the keywords.
            reading = self._pictures.added_to(reading, seconds)
            step = self._searcher.matched(self._as_step(task, url, response, reading, via), reading, max(seconds, 1))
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

    def _fails_alike(self, witness: str, visit: Visit, steps: list[Step]) -> bool:
        """Whether a page that the host gave before now fails too, or gives the same reply as this visit got."""
        last = steps[-1]
        if not (last.retry or last.notice or (last.content and not last.content.links)):
            return False
        request = Request(self._fetcher.address(witness), visit.public_only)
        seen, _ = self._step(visit.task, witness, Hop(request, self._settings.timeout), 0)
        if seen.retry or (seen.notice and seen.notice.retry) or seen.redirect_to == last.url:
            return True
        return bool(seen.content and last.content and seen.content.text == last.content.text)

    def _other_languages(self, response: Response, leads_to: tuple[Link, ...]) -> tuple[Omission, ...]:
        if "Set-Cookie" not in response.headers:
            return ()
        return judge.other_languages(response, self._fetcher.client.jar.header(response.url) or "", leads_to)

    def _as_step(self, task: Task, url: str, response: Response, reading: Reading, via: str) -> Step:
        content, pieces = reading.content, reading.pieces
        kept = {"pieces": pieces[1:], "others": [each.text for each in reading.others]}
        reason, detail = content.gap or (None, None)
        links = () if self._config.archive else self._links(task, response, reading)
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
            notice=judge.notice(reading, response, task),
            omissions=reading.omissions + self._other_languages(response, links),
        )

    def _links(self, task: Task, response: Response, reading: Reading) -> tuple[Link, ...]:
        links, extra = reading.content.links, reading.extra_links
        if task.seed is not None and not reading.pieces:
            from longinus.visit.sitemaps import entries

            extra += entries(response)
        if extra := extra * self._settings.extra_links + reading.choices * self._settings.press:
            known = {link.url for link in links}
            links += tuple(merged(link for link in extra if link.url not in known).values())
        return self._named(links)

    def _take_pictures(self, step: Step, response: Response, public_only: bool) -> None:
        from longinus.visit.screenshots import take_pictures

        take_pictures(
            self._viewer.browser(),
            self._shared.files,
            self._config.keywords,
            self._settings,
            step,
            response,
            public_only,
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
            not self._fetcher.client.is_private(url) if task.seed else all(scope.public_only for scope in task.scopes)
        )

    def _sitemaps_of(self, seed: Visit) -> tuple[str, ...] | None:
        wanted = self._settings.reads_sitemaps(limited=self._settings.depth is not None) and not self._config.archive
        if not (wanted and seed.steps and seed.steps[-1].http_status):
            return None
        return tuple(self._shared.robots.sitemaps(seed.steps[-1].leads_to, seed.public_only))

    def _visit_sitemap(self, task: Task) -> Visit:
        from longinus.visit.sitemaps import visit_sitemap

        request = Request(task.url, self._is_public_only(task, task.url))
        step = visit_sitemap(task, request, self._settings.timeout, self._fetcher, self._gate)
        if step.content:
            step = replace(step, content=replace(step.content, links=self._named(step.content.links)))
        visit = Visit(task, task.url, (step,), request.public_only)
        if not task.witness:
            return replace(visit, is_doubted=bool(step.content and step.content.text))
        if step.state is State.UNREAD and self._fails_alike(task.witness, visit, [step]):
            step = step if step.retry else replace(step, reason=Reason.HTTP_ERROR, detail=_DOWN, retry=True)
            return replace(visit, steps=(step,), host_is_down=True)
        return visit

    def close(self) -> None:
        self._fetcher.client.close()  # first, so that no visit starts another request meanwhile
        self._viewer.stop()
        self._reader.close()
        self.recogniser.close()
        self._viewer.close()


def _validators(response: Response) -> dict[str, str]:
    return {ask: response.headers[name] for name, ask in _VALIDATORS.items() if name in response.headers}
