"""What a reply is: the page itself, a wall in its place or a failure. And what a chain of redirects comes to."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace
from urllib.parse import unquote

from longinus import urls
from longinus.extract import walls
from longinus.extract.formats import READ_WITH, Format, decode, format_named
from longinus.extract.html import read_html
from longinus.model import Content, Gap, Reason, State, Unreadable
from longinus.rules.extensions import DOCUMENT_EXTENSIONS, MEDIA_EXTENSIONS
from longinus.task import Step
from longinus.web import failures
from longinus.web.client import Response

MISSING = (404, 410)


class Wall(Unreadable):
    """A bot check, a sign-in form or the like stands in place of the page."""


def check_status(response: Response) -> None:
    """Raises `Unreadable` unless the response is the page itself. For one that is no redirect and not missing."""
    status = response.status
    if is_challenge(response):
        raise Wall(*walls.BOT_CHECK)
    if status == 401:
        raise Wall(Reason.LOGIN, f"{failures.status_line(status)}: {walls.SIGN_IN.detail}")
    if status == 407:
        raise Unreadable(Reason.NETWORK, f"{failures.status_line(status)}: check the proxy's user and password")
    if status in (403, 451):
        if _wall_in(response) == walls.SIGN_IN:
            raise Wall(*walls.SIGN_IN)
        raise Unreadable(Reason.BLOCKED, f"{failures.status_line(status)}: the site refuses us this page")
    if not 200 <= status < 300:
        raise Unreadable(Reason.HTTP_ERROR, str(status), retry=failures.is_passing_error(status))
    if response.cut and (response.format is Format.DOCUMENT or not response.body):
        raise response.cut


def is_challenge(response: Response) -> bool:
    headers = response.headers
    if headers.get("cf-mitigated") == "challenge" or headers.get("x-amzn-waf-action") in ("challenge", "captcha"):
        return True
    return response.status >= 400 and _wall_in(response) == walls.BOT_CHECK


def _wall_in(response: Response) -> Gap | None:
    if response.format is not Format.HTML:
        return None
    return read_html(decode(response.body[:40_000], response.content_type)[0], response.url).wall


def failed(url: str, failure: Unreadable, status: int | None, via: str) -> Step:
    if failure.reason in (Reason.MEDIA, Reason.SCOPE):
        kind = _kind_of_file(url, failure.detail) if failure.reason == Reason.MEDIA else None
        return Step(url, State.EXCLUDED, failure.reason, kind, status, via=via)
    # A bad certificate is an answer.
    silent = failure.reason in (Reason.NETWORK, Reason.TIMEOUT) or isinstance(failure, failures.NoHandshake)
    step = Step(url, State.UNREAD, failure.reason, failure.detail, status, via=via, retry=failure.retry)
    return replace(step, walled=isinstance(failure, Wall), unanswered=silent and status is None)


def excused(step: Step, wants_page: bool, is_seed: bool, formats: Container[Format] = ()) -> Step:
    """Some links are requested only in case their name misleads. Nothing was promised of those, if they fail.

    `formats` are those that the hunt reads.
    """
    extension, answered = urls.extension(step.url), step.http_status == 200
    if not wants_page and extension not in DOCUMENT_EXTENSIONS and not (answered and step.state == State.UNREAD):
        return Step(step.url, State.EXCLUDED, Reason.SCOPE)
    is_wiki_page = ":" in unquote(urls.split(step.url).path)  # such as File:Logo.png
    kind = format_named(extension)
    if kind and kind not in formats and not (is_wiki_page or answered or is_seed):
        flag = READ_WITH.get(kind, "") if step.state is State.UNREAD else ""
        return Step(step.url, State.EXCLUDED, Reason.MEDIA, _kind_of_file(step.url, flag))
    return step


def _kind_of_file(url: str, flag: str) -> str:
    """A pattern for the addresses like it and, after a tab, the flag that reads it."""
    pattern = rf"\.{extension}\b" if (extension := urls.extension(url)) in MEDIA_EXTENSIONS else urls.pattern(url)
    return f"{pattern}\t{flag}".rstrip()


def settled(steps: list[Step]) -> tuple[Step, ...]:
    """The steps as they are recorded, now that the end of the chain is known."""
    if len(steps) < 2:
        return tuple(steps)
    first, last = steps[0], steps[-1]
    if last.content and walls.is_sent_to_sign_in(first.url, last.url, last.content.text):
        last = Step(
            last.url, State.UNREAD, *walls.SIGN_IN, last.http_status, via=last.via, title=last.title, walled=True
        )
    if last.walled:
        return (last.in_place_of(first.url),)
    if last.was_read and last.format == "html" and last.http_status != 204 and not last.redirect_to:
        # Otherwise a page that a script sent on stays a page: nothing took its place on the screen.
        steps = [*(step if step.matches else _as_redirect(step) for step in steps[:-1]), last]
    return (*{step.url: step for step in steps if step.url != last.url}.values(), last)


def _as_redirect(step: Step) -> Step:
    """It keeps the links that it showed meanwhile."""
    redirect = Step(step.url, State.REDIRECT, http_status=step.http_status, redirect_to=step.redirect_to, via=step.via)
    return replace(redirect, content=step.content and Content(links=step.content.links), omissions=step.omissions)
