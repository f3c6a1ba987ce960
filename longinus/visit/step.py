"""One step of a visit: a request, and what its response comes to."""

from __future__ import annotations

import json
import logging
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from longinus import urls
from longinus.browser.job import Storage
from longinus.extract.formats import Format
from longinus.gate import Gate
from longinus.model import LonginusError, Reason, State, Unreadable
from longinus.rules.extensions import DOCUMENT_EXTENSIONS, MEDIA_EXTENSIONS
from longinus.settings import Settings
from longinus.task import Step, Task
from longinus.visit.fetch import MISSING, Fetcher, check_status
from longinus.visit.names import Names
from longinus.visit.page import PageReader
from longinus.visit.search import Searcher
from longinus.visit.shown import Shown
from longinus.web.client import READABLE, Request, Response

_ASKS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}

log = logging.getLogger("longinus")


@dataclass
class Trail:
    """Where a visit stands."""

    task: Task
    request: Request  # the next one
    seconds: float
    steps: list[Step] = field(default_factory=list)
    storage: Storage | None = None


@dataclass(frozen=True)
class Stepper:
    settings: Settings
    gate: Gate
    fetcher: Fetcher
    reader: PageReader
    searcher: Searcher
    names: Names
    guarded: bool  # even a typed seed may not be private

    def step(self, trail: Trail, url: str) -> Step:
        """If the step leads on, `trail.request` is the next request."""
        task, status, via = trail.task, None, self.fetcher.via
        welcome = task.seed is not None or any(self.gate.welcomes(url, scope, task.embedded) for scope in task.scopes)
        try:
            asks = self.fetcher.commons.validators(url) if self.settings.watch else {}
            request = trail.request._replace(
                wanted=READABLE if welcome else {Format.DOCUMENT}, headers={**trail.request.headers, **asks}
            )
            response, trail.seconds = self.fetcher.page(request, trail.seconds, task.id)
            status = response.status
            if location := response.location:
                same = trail.request if status in (307, 308) else Request(location, request.guarded)
                # A cookie that the browser named for one URL is not for the next.
                trail.request = same._replace(
                    url=location, headers={k: v for k, v in same.headers.items() if k != "Cookie"}
                )
                return Step(url, State.REDIRECT, http_status=status, redirect_to=self.names.page(location), via=via)
            if status == 304 and asks:
                return Step(url, State.READ, http_status=status, via="cache")
            if status in MISSING:
                step = Step(url, State.MISSING, http_status=status, via=via)
            else:
                check_status(response)
                if not welcome and response.format is not Format.DOCUMENT:
                    raise Unreadable(Reason.SCOPE, "")
                return self._read(trail, url, response)
        except Unreadable as failure:
            state = State.EXCLUDED if failure.reason in (Reason.MEDIA, Reason.SCOPE) else State.UNREAD
            detail = _kind_of_file(url) if failure.reason == Reason.MEDIA else failure.detail
            step = Step(url, state, failure.reason, detail, status, via=via, retry=failure.retry)
        except LonginusError:
            raise
        except Exception as error:
            log.debug("Could not read %s", url, exc_info=True)
            return Step(url, State.UNREAD, Reason.CRASH, f"Longinus failed on it: {error!r:.200}", status)
        # We asked only in case the name misled: nothing was promised of a picture, or of a page on another site.
        if (
            not welcome
            and urls.extension(url) not in DOCUMENT_EXTENSIONS
            and not (status == 200 and step.state == State.UNREAD)
        ):
            return Step(url, State.EXCLUDED, Reason.SCOPE)
        is_wiki_page = ":" in unquote(urls.split(url).path)  # such as File:Logo.png
        if urls.extension(url) in MEDIA_EXTENSIONS and not is_wiki_page and status != 200 and task.seed is None:
            return Step(url, State.EXCLUDED, Reason.MEDIA, _kind_of_file(url))
        return step

    def _read(self, trail: Trail, url: str, response: Response) -> Step:
        guarded = trail.request.guarded
        shown = self.reader.read(response, trail.seconds, guarded, trail.storage, trail.task.crashed)
        via, content = "browser" if shown.rendered else self.fetcher.via, shown.content
        onward = self._onward(trail, url, shown, "Set-Cookie" in response.headers)
        if shown.wall and not onward:
            return Step(url, State.UNREAD, *shown.wall, response.status, via=via, title=content.title)
        matches, slow = self.searcher.search(shown, max(trail.seconds, 1))
        reason, detail = content.gap or slow or (None, None)
        if onward:
            trail.request, trail.storage, trail.seconds = onward, shown.storage, self.settings.timeout
        elif self.settings.screenshots and matches:
            self.searcher.take_pictures(url, response, shown, matches, guarded)
        # An unchanged shell says nothing of the text that its scripts will bring.
        lasting = self.settings.watch and not (shown.rendered or reason or onward)
        return Step(
            url,
            State.PARTIAL if reason else State.READ,
            reason,
            detail,
            http_status=response.status,
            redirect_to=onward and self.names.page(onward.url),
            via=via,
            title=content.title,
            content=replace(content, links=() if via == "archive" else self.names.links(content.links)),
            matches=matches,
            html=shown.pieces[0].html if shown.pieces else None,
            retry=shown.retry,
            format="html" if shown.pieces else response.format.value,
            pieces=_kept_pieces(shown) if self.settings.keep_html and shown.pieces else None,
            validators=_validators(response) if lasting else None,
            traits=shown.traits,
        )

    def _onward(self, trail: Trail, url: str, shown: Shown, sets_cookie: bool) -> Request | None:
        guarded = trail.request.guarded
        if (departure := shown.departure) and (target := urls.resolve(departure.url)):
            # A page may reload once it has set a cookie. One that always does is read as it is.
            again = self.names.page(target) == url and sum(step.url == url for step in trail.steps) >= 2
            return None if again else Request(target, guarded, departure.method, departure.body, departure.headers)
        if not shown.refresh or shown.refresh[0] > 10 or len(shown.content.text) >= 1000:
            return None
        # A refresh is a link, but as one it would never take a seed to its new site, nor show what a cookie unlocks.
        target = shown.refresh[1]
        moves = urls.split(target).site != urls.split(url).site and trail.task.seed is not None
        unlocks = sets_cookie and self.names.page(target) == url and all(step.url != url for step in trail.steps)
        return Request(target, guarded) if moves or unlocks else None


def _kind_of_file(url: str) -> str:
    return rf"\.{extension}\b" if (extension := urls.extension(url)) in MEDIA_EXTENSIONS else urls.pattern(url)


def _validators(response: Response) -> dict[str, str]:
    return {ask: response.headers[name] for name, ask in _ASKS.items() if name in response.headers}


def _kept_pieces(shown: Shown) -> str:
    return json.dumps({"pieces": shown.pieces[1:], "others": [each.text for each in shown.others]})
