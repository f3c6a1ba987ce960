"""Where a reply sends us, by a redirect, a script or a refresh, and which cookies go along."""

from __future__ import annotations

import re
from collections.abc import Sequence

from longinus import urls
from longinus.model import Link, Omission
from longinus.rules import choices
from longinus.rules.measures import LONGEST_FORM, LONGEST_WALL
from longinus.visit.config import Hop
from longinus.visit.read import Reading
from longinus.web.client import Request, Response

_LATEST_REFRESH = 10  # seconds. A page that stays for longer is there to be read.
_REFRESH, _SCRIPT = re.compile(rb"""http-equiv=["']?refresh""", re.I), re.compile(rb"\blocation\b")
_LARGEST_STUB = 2000  # bytes of a page that is nothing but the script that sends its reader on


def may_send_on(response: Response) -> bool:
    """Before it is parsed."""
    is_a_stub = len(response.body) < _LARGEST_STUB and _SCRIPT.search(response.body)
    return bool(response.location or "Refresh" in response.headers or is_a_stub or _REFRESH.search(response.body))


def by_redirect(hop: Hop, response: Response, target: str) -> Hop:
    request = hop.request
    if response.status not in (307, 308):
        request = request._replace(method="GET", body=None, headers={})
    # A cookie that the browser named for one URL is not for the next.
    headers = {name: value for name, value in request.headers.items() if name != "Cookie"}
    return with_cookies(hop._replace(request=request._replace(url=target, headers=headers)), request, response.held)


def by_itself(hop: Hop, response: Response, reading: Reading, times_here: int, seconds: float) -> Hop | None:
    """`times_here`: how often its chain has been at this page before."""
    request, here = hop.request, urls.canonical(hop.request.url)
    onward = request._replace(method="GET", body=None, headers={}, referer=request.url)
    if (navigation := reading.navigation) and (target := urls.resolve(navigation.url)):
        # A page may reload once it has set a cookie. One that always does is read as it is.
        if urls.canonical(target) == here and times_here >= 2:
            return None
        onward = onward._replace(url=target, method=navigation.method, body=navigation.body, headers=navigation.headers)
        return with_cookies(Hop(onward, seconds, reading.storage, hop.held), request, (*response.held, *reading.held))
    longest = LONGEST_WALL if response.held else LONGEST_FORM
    if not (target := _refreshed_to(reading, longest)):
        return None
    # A refresh is a link, but as one it would never take a seed to its new site, nor show what a cookie unlocks.
    moves = urls.split(target).site != urls.split(here).site and request.is_seed
    unlocks = "Set-Cookie" in response.headers and not times_here if urls.canonical(target) == here else response.held
    if not (moves or unlocks):
        return None
    return with_cookies(Hop(onward._replace(url=target), seconds, reading.storage, hop.held), request, response.held)


def by_refresh(hop: Hop, reading: Reading, seconds: float) -> Hop | None:
    """From a page that is little more than a refresh, as a static site leaves behind where a page has moved."""
    target, here = _refreshed_to(reading, LONGEST_FORM), hop.request.url
    if not target or urls.canonical(target) == urls.canonical(here):
        return None
    request = hop.request._replace(url=target, method="GET", body=None, headers={}, referer=here)
    return with_cookies(Hop(request, seconds, reading.storage, hop.held), hop.request, ())


def _refreshed_to(reading: Reading, longest: int) -> str | None:
    if not reading.refresh or reading.refresh[0] > _LATEST_REFRESH or len(reading.content.text) >= longest:
        return None
    return reading.refresh[1]


def with_cookies(hop: Hop, last: Request, set_cookies: Sequence[str]) -> Hop:
    """The choices that were held go along with their chain, for as long as it stays on their site."""
    held, target = (*hop.held, *((last.url, header) for header in set_cookies)), hop.request.url
    pairs = [(url, choices.pair(header)) for url, header in held if urls.split(url).site == urls.split(target).site]
    # A page in one language may insist on that language's cookie. Any other page is wanted in the hunt's own.
    sent = tuple(
        pair
        for url, pair in pairs
        if not choices.is_language(*pair, url)
        or urls.canonical(target) == urls.canonical(url)
        or choices.mentions(target, pair[1])
    )
    return hop._replace(request=hop.request._replace(cookies=sent), held=held)


def other_languages(response: Response, sent: str, leads_to: Sequence[Link]) -> tuple[Omission, ...]:
    """Those that the reply switches to by a cookie, and that the addresses it `leads_to` would not show."""
    return tuple(
        choices.omission(name, value)
        for name, value in map(choices.pair, response.headers.getlist("Set-Cookie"))
        if value
        and choices.is_language(name, value, response.url)
        and f"{name}={value}" not in sent.split("; ")
        and (response.location or choices.mentions(response.url, value))
        and sum(choices.mentions(link.url, value) for link in leads_to) * 2 < len(leads_to)
    )
