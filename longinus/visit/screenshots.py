"""--screenshots: a picture of each hit, with its match marked."""

from __future__ import annotations

from datetime import datetime, timezone
from html import escape

from longinus.browser.job import Mark, Served
from longinus.extract.formats import decode
from longinus.model import PASSING, Unreadable, hit_id
from longinus.settings import Settings
from longinus.task import Step
from longinus.visit.config import Config
from longinus.visit.frames import page_reply
from longinus.visit.read import HTML
from longinus.visit.render import Renderer
from longinus.visit.shared import Files
from longinus.visit.stages import Draft
from longinus.web.client import Response


def take_pictures(renderer: Renderer, files: Files, config: Config, step: Step, draft: Draft) -> None:
    caption = f"{step.url} · {datetime.now(timezone.utc):%Y-%m-%d %H:%M} UTC"
    firsts = [(match.snippets[0], match.marks[0][0], match.marks[0][1], match.section.after) for match in step.matches]
    marks = tuple(Mark(text[:start], text[start:end], text[end:], caption, after) for text, start, end, after in firsts)
    try:
        pictures = renderer.pictures(draft.hop.request, _reply(step, draft.response, config.settings), marks)
    except Unreadable as failure:
        files.warn(f"No picture of {step.url}: {failure}")
        return
    for match, picture in zip(step.matches, pictures, strict=True):
        files.keep_picture(f"{hit_id(step.url, config.keywords[match.keyword].text)}.png", picture)


def _reply(step: Step, response: Response, settings: Settings) -> Served:
    """A document is shown as its text. So is an archived page, which would fetch its looks from the live site."""
    if response.format in HTML and step.via != "archive":
        reply = page_reply(response, decode(response.body, response.content_type)[1])
    else:
        text = escape(step.content.text[:200_000].replace(PASSING, "") if step.content else "")
        body = f'<pre style="white-space: pre-wrap; font: 16px/1.5 sans-serif; margin: 3em">{text}</pre>'
        reply = Served(200, [("Content-Type", "text/html; charset=utf-8")], body.encode())
    if settings.render == "never":
        reply.headers.append(("Content-Security-Policy", "script-src 'none'"))
    return reply
