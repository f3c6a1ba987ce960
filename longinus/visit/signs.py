"""Notes the signs that a reply may be something else than its page. They are evidence, and decide nothing."""

from __future__ import annotations

from longinus import urls
from longinus.evidence import Notice, Outline
from longinus.extract import notices, walls
from longinus.extract.account import offer_in
from longinus.extract.formats import Format, decode
from longinus.extract.html import read_html
from longinus.extract.outline import may_be_unfinished, outline_of
from longinus.frozen import replace
from longinus.model import Gap, Reason
from longinus.rules.extensions import PAGE_EXTENSIONS
from longinus.rules.measures import LITTLE
from longinus.rules.pages import MISSING_STATUSES
from longinus.task import Step
from longinus.visit.read import Reading
from longinus.web.client import Response
from longinus.web.failures import status_line

_START = 40_000  # bytes of an error page, which are enough to tell a wall


def wall_in_head(response: Response) -> Gap | None:
    """By its headers and its status, and by the start of an error page."""
    headers, status = response.headers, response.status
    if headers.get("cf-mitigated") == "challenge" or headers.get("x-amzn-waf-action") in ("challenge", "captcha"):
        return walls.BOT_CHECK
    wall = None
    if status >= 400 and status not in MISSING_STATUSES and response.format is Format.HTML:
        wall = read_html(decode(response.body[:_START], response.content_type)[0], response.url).wall
    if wall == walls.BOT_CHECK or (wall == walls.SIGN_IN and status in (403, 451)):
        return wall
    return Gap(Reason.LOGIN, f"{status_line(status)}: {walls.SIGN_IN.detail}") if status == 401 else None


def with_signs(step: Step, reading: Reading, response: Response) -> Step:
    content, html, asked = reading.content, reading.html, step.redirected_from or step.url
    is_a_file = urls.extension(response.url) not in ("", *PAGE_EXTENSIONS)
    if not html.strip() and (is_a_file or len(content.text) >= LITTLE):
        return step
    wall = walls.SIGN_IN if walls.is_sent_to_sign_in(asked, step.url, content.text) else reading.wall
    top, is_front_page = [content.title, *reading.traits.headings[:2]], _is_front_page(step, html)
    has_words = notices.has_words_of_one(content.text, top) and not content.gap
    outline = outline_of(html, content) if has_words or _may_be_no_page(step, reading) else None
    notice = notices.notice_in(outline, top, asked, is_front_page) if outline and has_words else None
    return replace(
        step,
        wall=wall,
        outline=outline,
        notice=Notice("parked") if is_front_page and notices.is_placeholder(html, content) else notice,
        not_found_lines=walls.not_found_lines(content, reading.traits) if html else frozenset(),
        is_empty=not content.text and not response.body.strip(),
        offer="sign-in" if wall == walls.SIGN_IN else offer_in(html) if step.is_signed_in and html else None,
    )


def _is_front_page(step: Step, html: str) -> bool:
    return bool(html) and (step.is_seed or urls.split(step.url).target == "/")


def _may_be_no_page(step: Step, reading: Reading) -> bool:
    had_faults = bool(reading.activity.failures or reading.activity.threw)
    is_unfinished = reading.rendered and may_be_unfinished(reading.html, reading.content, had_faults)
    return is_unfinished or step.http_status in MISSING_STATUSES


def is_app_shell(source: Reading, outline: Outline) -> bool:
    """Whether a page's source leaves all its text to its scripts."""
    has_scripts = source.needs_browser and "<script" in source.html.lower()
    return has_scripts and outline.loading_signs.issuperset(outline.lines) and not outline.says_not_found
