"""What happens to one URL, as a list of stages that go one way. Each takes a draft, and gives a fuller one."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from urllib3 import HTTPHeaderDict

from longinus import urls
from longinus.archive.entries import ReplyEntry
from longinus.evidence import Failure
from longinus.extract.asides import asides_of
from longinus.extract.formats import READ_WITH, Format, format_named
from longinus.extract.fragments import anchors_in
from longinus.extract.links import merged
from longinus.extract.outline import outline_of
from longinus.frozen import replace
from longinus.gate import Gate
from longinus.model import Content, Link, LonginusError, Omission, Reason, Sign, Unreadable
from longinus.rules import choices
from longinus.rules.measures import LITTLE, size
from longinus.rules.pages import MISSING_STATUSES
from longinus.task import Step, Task
from longinus.visit import onward, signs, sitemaps
from longinus.visit.config import Config, Hop
from longinus.visit.display import Display
from longinus.visit.fetch import Fetcher
from longinus.visit.match import Searcher
from longinus.visit.pictures import Pictures
from longinus.visit.read import HTML, Reader, Reading, with_headers
from longinus.visit.replay import replay_of
from longinus.visit.routing import is_ordinary
from longinus.visit.sampling import Sampling
from longinus.visit.shared import Shared
from longinus.web.client import Response
from longinus.web.failures import NoHandshake

_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}

log = logging.getLogger("longinus")


@dataclass(frozen=True)
class Draft:
    """A step in the making, with what only the later stages need."""

    task: Task
    hop: Hop
    step: Step
    times_here: int = 0  # how often its chain has been at this URL before
    is_extra: bool = False  # it is not the URL's own reading, so no archive or watch hears of it
    response: Response = Response("", 0, HTTPHeaderDict(), b"", Format.TEXT)
    reading: Reading = Reading(Content())
    next_hop: Hop | None = None
    is_done: bool = False

    @property
    def address(self) -> str:
        """Where its reply came from, with a fragment only if that names the page."""
        _, sign, fragment = self.step.url.partition("#")
        return self.response.url.partition("#")[0] + sign + fragment

    def done(self, step: Step | None = None, next_hop: Hop | None = None) -> Draft:
        return replace(self, step=step or self.step, next_hop=next_hop, is_done=True)


Stage = Callable[[Draft], Draft]


class Stages:
    def __init__(self, config: Config, fetcher: Fetcher, gate: Gate, shared: Shared) -> None:
        self._config, self._settings, self._gate, self._claims = config, config.settings, gate, shared.claims
        self._fetcher, self._reader = fetcher, Reader(config.settings)
        self._searcher = Searcher(config.keywords, config.settings, self._reader, fetcher.name)
        self.display = Display(config, fetcher, self._reader, gate, self._searcher)
        self._sampling = Sampling(config, self._reader, self._searcher, shared.samples)
        self._replay = replay_of(config, self._reader, self._searcher)
        self.pictures = Pictures(config.settings, config.keywords, self._reader, bool(config.archive))
        # A page may wait between these two lists, so that those with a keyword are rendered first.
        self.fetching: tuple[Stage, ...] = (self._request, self._check_reply)
        self.reading: tuple[Stage, ...] = (
            self._parse,
            self._render,
            self._note_signs,
            self._read_scans,
            self._archive,
            self._keep,
        )
        self.matching: tuple[Stage, ...] = (self._match,)

    def begin(self, task: Task, url: str, hop: Hop, first: str | None = None) -> Draft:
        """`first` is the start of its chain."""
        kind = format_named(urls.extension(url))
        is_wanted = task.is_sitemap or self._gate.wants_page_of(task, url)
        step = Step(
            url,
            is_seed=task.seed is not None,
            is_signed_in=self._gate.signed_in,
            is_wanted=is_wanted,
            is_offsite=not (is_wanted or self._settings.offsite_documents),
            role=task.role,
            view_signs=task.signs,
            named_as_media=READ_WITH.get(kind, "") if kind and kind not in self._reader.formats else None,
            redirected_from=first if first != url else None,
            via=self._fetcher.via,
        )
        return Draft(task, hop, step)

    def run(self, draft: Draft, stages: Iterable[Stage]) -> Draft:
        """A bad page is a value. This raises only what must end the hunt."""
        try:
            for stage in stages:
                draft = draft if draft.is_done else stage(draft)
            return draft
        except Unreadable as error:
            # A bad certificate is an answer.
            is_silent = error.reason in (Reason.NETWORK, Reason.TIMEOUT) or isinstance(error, NoHandshake)
            failure = Failure(error.reason, error.detail, error.retry, is_silent and not draft.step.http_status)
        except LonginusError:
            raise
        except Exception as error:
            log.debug("Could not read %s", draft.step.url, exc_info=True)
            failure = Failure(Reason.CRASH, f"Longinus failed on it: {error!r:.200}")
        return draft.done(replace(draft.step, failure=failure))

    def after_its_passages(self, draft: Draft) -> Draft:
        """A page that has lost its hits to a refresh leads on, since a recheck follows no link."""
        step = draft.step
        if not (draft.task.had_hits and step.content) or step.matches or draft.next_hop or draft.times_here:
            return draft
        if not (hop := onward.by_refresh(draft.hop, draft.reading, self._settings.timeout)):
            return draft
        return replace(draft, step=replace(step, redirect_to=self._fetcher.name(hop.request.url)), next_hop=hop)

    def keep_cookies(self, held: Iterable[tuple[str, str]]) -> None:
        """Cookies that were held, each with its URL, become the hunt's, but for a language."""
        for url, header in held:
            if not choices.is_language(*choices.pair(header), url):
                self._fetcher.client.jar.receive(url, [header])

    def _request(self, draft: Draft) -> Draft:
        """Of a link that is wanted only if it is a document, any other body is dropped at its start."""
        task, hop = draft.task, draft.hop
        if task.is_sitemap:
            response, seconds = sitemaps.fetch(task, hop, self._fetcher, self._gate), hop.seconds
        else:
            validators = self._claims.validators(draft.step.url) if self._watches(draft) else {}
            wanted = self._reader.formats if draft.step.is_wanted else {Format.DOCUMENT}
            request = hop.request._replace(headers={**hop.request.headers, **validators}, wanted=wanted)
            response, seconds = self._fetcher.page(request, hop.seconds, task.id)
            if not draft.is_extra:
                self._fetcher.keep(ReplyEntry(response, fragment=draft.step.url.partition("#")[2]), wanted)
        if response.held and not onward.may_send_on(response):
            self.keep_cookies((response.url, header) for header in response.held)
            response = replace(response, held=())
        step = replace(draft.step, http_status=response.status, captured_at=response.captured_at)
        return replace(draft, hop=hop._replace(seconds=seconds), step=step, response=response)

    def _check_reply(self, draft: Draft) -> Draft:
        """Ends the step unless the reply has a body that may be the page."""
        step, response = draft.step, draft.response
        if target := response.location:
            languages = self._other_languages(response, (Link(target),))
            step = replace(step, redirect_to=self._fetcher.name(target), omissions=languages)
            return draft.done(step, onward.by_redirect(draft.hop, response, target))
        if response.status == 304 and self._watches(draft) and self._claims.validators(step.url):
            return draft.done(replace(step, via="cache"))
        if wall := signs.wall_in_head(response):
            return draft.done(replace(step, wall=wall, offer="sign-in" if wall.reason is Reason.LOGIN else None))
        if response.status in MISSING_STATUSES:
            return draft if step.is_wanted and response.format in HTML and not step.is_sitemap else draft.done()
        if not 200 <= response.status < 300:
            return draft.done()
        if response.cut and (response.format is Format.DOCUMENT or not response.body or step.is_sitemap):
            raise response.cut
        if not step.is_wanted and response.format is not Format.DOCUMENT:
            raise Unreadable(Reason.SCOPE, "")
        return draft.done(self._named(sitemaps.read(step, response))) if step.is_sitemap else draft

    def _parse(self, draft: Draft) -> Draft:
        response = self._reader.inflated(draft.response)
        source = self._reader.read(response, draft.hop.seconds)
        draft = replace(draft, response=response, reading=source)
        if response.status not in MISSING_STATUSES:
            return draft
        # A host of static files answers each route of an app with 404, and some sites answer so with an article.
        outline = outline_of(source.html, source.content)
        can_be_shown = not self._config.archive or bool(self._replay and self._replay.has(draft.address))
        step = replace(draft.step, is_app_shell=signs.is_app_shell(source, outline) and can_be_shown)
        may_be_a_page = step.is_app_shell or (size(outline.lines) >= LITTLE and not outline.says_not_found)
        return replace(draft, step=step) if may_be_a_page else draft.done(replace(step, outline=outline))

    def _render(self, draft: Draft) -> Draft:
        held = draft.response.held
        hop = onward.with_cookies(draft.hop, draft.hop.request, held) if held else draft.hop
        if self._replay and self._replay.has(draft.address):
            shown = self._replay.reading(draft.address, draft.reading.encoding, hop.seconds)
        elif self._may_sample(draft, hop):
            render = partial(self.display.shown, draft.reading, draft.response, task=draft.task)
            shown, why, unrendered_as, probe = self._sampling.read(draft.step.url, draft.reading, hop, render)
            draft = replace(draft, step=replace(draft.step, sampling=why, unrendered_as=unrendered_as, probe=probe))
        else:
            shown = self.display.shown(draft.reading, draft.response, hop, draft.task)
        return replace(draft, reading=with_headers(self._less_clicked(shown, hop.seconds), draft.response))

    def _may_sample(self, draft: Draft, hop: Hop) -> bool:
        """Only a script can make a page of a fragment. A comparison needs all that a page shows, or a passage that a
        script brings would be called gone."""
        source, response = draft.reading, draft.response
        if not (source.needs_browser or (source.has_handlers and self._settings.press)):
            return False
        is_compared = draft.is_extra or draft.task.had_hits
        is_special = is_compared or response.cut or "#" in draft.address or self._config.archive
        return not is_special and is_ordinary(source, response, hop)

    def _less_clicked(self, shown: Reading, seconds: float) -> Reading:
        """A button that --click has pressed leaves no doubt."""
        if not (self._settings.click and shown.rendered):
            return shown
        left = tuple(
            button
            for button in shown.traits.posting_buttons
            if not self._reader.selects(shown.pieces[0], f"{button.selector}:is({self._settings.click})", seconds)
        )
        return replace(shown, traits=shown.traits._replace(posting_buttons=left))

    def _note_signs(self, draft: Draft) -> Draft:
        reading, response = draft.reading, draft.response
        step = replace(
            signs.with_signs(draft.step, reading, response),
            via="browser" if reading.rendered and not self._replay else draft.step.via,
            title=reading.content.title,
            shortcuts=reading.shortcuts,
            refuted=reading.refuted,
        )
        if next_hop := onward.by_itself(draft.hop, response, reading, draft.times_here, self._settings.timeout):
            return replace(
                draft, step=replace(step, redirect_to=self._fetcher.name(next_hop.request.url)), next_hop=next_hop
            )
        return draft.done(step) if step.wall else replace(draft, step=step)

    def _read_scans(self, draft: Draft) -> Draft:
        return replace(draft, reading=self.pictures.added_to(draft.reading, draft.hop.seconds))

    def _archive(self, draft: Draft) -> Draft:
        if self._fetcher.warc and draft.reading.rendered and not draft.is_extra:
            self._fetcher.warc.keep_shown(draft.address, draft.reading, self._fetcher.name)
        return draft

    def _keep(self, draft: Draft) -> Draft:
        """Puts into the step what the coordinator needs of the reading."""
        reading, response, pieces = draft.reading, draft.response, draft.reading.pieces
        links = () if self._config.archive else self._links(reading, response)
        kept = {"pieces": pieces[1:], "others": [each.text for each in reading.others]}
        # An unchanged shell says nothing of the text that its scripts will bring.
        has_scripts = reading.rendered or bool(draft.step.unrendered_as)
        must_be_read = has_scripts or draft.next_hop or "data" in self._settings.look_in
        # Nor would a 304 say whether its site still knows the user.
        may_be_skipped = self._watches(draft) and not (must_be_read or draft.step.offer)
        step = replace(
            draft.step,
            format="html" if pieces else response.format.value,
            content=replace(reading.content, links=links, asides=asides_of(pieces, reading.others)),
            may_say_more=reading.retry,
            traits=reading.traits,
            activity=replace(reading.activity, loaded=()),
            omissions=reading.omissions + self._other_languages(response, links),
            fragment_links=() if self._config.archive else reading.fragment_links,
            anchors=anchors_in(reading.html) if has_scripts else None,
            html=reading.html if pieces else None,
            pieces=json.dumps(kept) if self._settings.keep_html and pieces else None,
            validators=_validators(response) if may_be_skipped else None,
        )
        return replace(draft, step=self._named(step))

    def _match(self, draft: Draft) -> Draft:
        step = self._searcher.matched(draft.step, draft.reading, draft.response, draft.task, max(draft.hop.seconds, 1))
        return replace(draft, step=step)

    def _watches(self, draft: Draft) -> bool:
        return bool(self._settings.watch) and not draft.is_extra

    def _links(self, reading: Reading, response: Response) -> tuple[Link, ...]:
        links, more = reading.content.links, reading.head_links
        if not self._settings.reads_sitemaps(limited=self._settings.depth is not None):
            more = tuple(link for link in more if link.sign is not Sign.SITEMAP)
        wants_sitemaps = self._settings.sitemaps is not False
        more += tuple(link for link in sitemaps.entries(response) if wants_sitemaps or link.sign is not Sign.SITEMAP)
        if self._settings.press:
            more += reading.choices
        known = {link.url for link in links} if more else ()
        return links + tuple(merged(link for link in more if link.url not in known).values())

    def _named(self, step: Step) -> Step:
        """Unlike a seed or a redirect, a link loses the parameters that the user named."""
        strip, dropped = self._settings.strip_query, self._settings.drop_param
        if not (step.content and (strip or dropped or self._config.folders)):
            return step

        def named(link: Link) -> Link:
            return link._replace(url=self._fetcher.name(urls.stripped(link.url, strip, dropped)))

        fragments = (
            each._replace(url=urls.with_fragment_of(each.url, named(each).url)) for each in step.fragment_links
        )
        content = replace(step.content, links=tuple(map(named, step.content.links)))
        return replace(step, content=content, fragment_links=tuple(fragments))

    def _other_languages(self, response: Response, leads_to: tuple[Link, ...]) -> tuple[Omission, ...]:
        if "Set-Cookie" not in response.headers:
            return ()
        return onward.other_languages(response, self._fetcher.client.jar.header(response.url) or "", leads_to)

    def close(self) -> None:
        self.display.stop()
        self._reader.close()
        self.pictures.recogniser.close()
        self.display.close()


def _validators(response: Response) -> dict[str, str]:
    return {ask: response.headers[name] for name, ask in _VALIDATORS.items() if name in response.headers}
