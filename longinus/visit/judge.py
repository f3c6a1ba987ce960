"""What a page that was read may be instead: a step on the way to another, a notice, or the door to a language."""

from __future__ import annotations

from collections.abc import Sequence

from longinus import urls
from longinus.extract import notices
from longinus.extract.formats import Format
from longinus.model import Link, Notice, Omission, Reason, State
from longinus.rules import languages
from longinus.rules.extensions import PAGE_EXTENSIONS
from longinus.task import Task
from longinus.visit.read import Reading
from longinus.web.client import Request, Response

_EMPTY = Notice(State.PARTIAL, Reason.NO_TEXT, "the reply is empty")


def onward(reading: Reading, request: Request, response: Response, task: Task, times_here: int) -> Request | None:
    """Where the page sends us by a script or a refresh. `times_here`: how often its chain has been here before."""
    here = urls.canonical(request.url)
    next_one = Request("", request.public_only, referer=request.url, sets_language=request.sets_language)
    if (navigation := reading.navigation) and (target := urls.resolve(navigation.url)):
        # A page may reload once it has set a cookie. One that always does is read as it is.
        if urls.canonical(target) == here and times_here >= 2:
            return None
        return next_one._replace(url=target, method=navigation.method, body=navigation.body, headers=navigation.headers)
    if not reading.refresh or reading.refresh[0] > 10 or len(reading.content.text) >= 1000:
        return None
    # A refresh is a link, but as one it would never take a seed to its new site, nor show what a cookie unlocks.
    target = reading.refresh[1]
    moves = urls.split(target).site != urls.split(here).site and task.seed is not None
    unlocks = "Set-Cookie" in response.headers and urls.canonical(target) == here and not times_here
    return next_one._replace(url=target) if moves or unlocks else None


def redirected(request: Request, response: Response, target: str) -> Request:
    chosen = languages.set_by(response.headers.getlist("Set-Cookie"), request.url).values()
    # A page in one language may insist on that language's cookie. Any other page is wanted in the hunt's own.
    stays = urls.canonical(target) == urls.canonical(request.url)
    language = tuple(pair for pair in chosen if stays or languages.mentions(target, pair[1]))
    if response.status not in (307, 308):
        request = request._replace(method="GET", body=None, headers={})
    # A cookie that the browser named for one URL is not for the next.
    headers = {name: value for name, value in request.headers.items() if name != "Cookie"}
    return request._replace(url=target, headers=headers, language=language)


def notice(reading: Reading, response: Response, task: Task) -> Notice | None:
    """What the page is, unless it proves to have other text of its own."""
    content, html = reading.content, reading.pieces[0].html if reading.pieces else ""
    if not html.strip() and (content.text or response.format is Format.DOCUMENT or reading.rendered):
        is_a_message = len(content.text) < 300 and not _is_a_file(response)
        return notices.by_its_words("", content, reading.traits, task.url, False) if is_a_message else None
    if not html.strip():
        return _EMPTY if response.status == 200 and not response.body.strip() and not _is_a_file(response) else None
    if response.status == 404 and not content.gap:
        found = notices.by_its_status(html, content)
        return (
            found
            if found.others or not reading.failed
            else notices.by_its_gaps(html, content, reading.failed, None) or found
        )
    if content.gap and content.gap.reason != Reason.RESOURCE:
        return None
    is_front_page = task.seed is not None or urls.split(response.url).target == "/"
    found_in_words = notices.by_its_words(html, content, reading.traits, task.url, is_front_page)
    if found_in_words or content.gap or not reading.rendered:
        return found_in_words
    return notices.by_its_gaps(html, content, reading.failed, reading.threw)


def _is_a_file(response: Response) -> bool:
    return urls.extension(response.url) not in ("", *PAGE_EXTENSIONS)


def other_languages(response: Response, sent: str, leads_to: Sequence[Link]) -> tuple[Omission, ...]:
    """Those that the reply switches to by a cookie, and that the addresses it `leads_to` would not show."""
    chosen = languages.set_by(response.headers.getlist("Set-Cookie"), response.url).values()
    return tuple(
        languages.omission(name, value)
        for name, value in chosen
        if value
        and f"{name}={value}" not in sent.split("; ")
        and (response.location or languages.mentions(response.url, value))
        and sum(languages.mentions(link.url, value) for link in leads_to) * 2 < len(leads_to)
    )
