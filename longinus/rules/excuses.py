"""Some URLs are requested only in case their address misleads. Nothing was promised of those, so none spoils a hunt."""

from __future__ import annotations

from urllib.parse import unquote

from longinus import urls
from longinus.evidence import Background, Evidence, Role
from longinus.model import Reason, Ruling, State
from longinus.rules import views
from longinus.rules.extensions import DOCUMENT_EXTENSIONS, MEDIA_EXTENSIONS


def excused(ruling: Ruling, page: Evidence, site: Background) -> Ruling:
    """The ruling on a page that could not be read, or the one that takes its place."""
    if ruling.state not in (State.UNREAD, State.MISSING):
        return ruling
    for excuse in EXCUSES:
        if found := excuse(ruling, page, site):
            return found._replace(rule=excuse.__name__.replace("_", "-"))
    return ruling._replace(evidence=f"a sitemap: {ruling.evidence or 'not found'}") if page.is_sitemap else ruling


def only_guessed(ruling: Ruling, page: Evidence, site: Background) -> Ruling | None:
    """Asked for by --sitemaps, a sitemap that is down has no excuse."""
    if page.role not in (Role.USUAL_SITEMAP, Role.GUESS) or ruling.reason is Reason.TOO_LARGE:
        return None
    if ruling.retry and page.is_sitemap and site.wants_sitemaps:
        return None
    evidence = f"nothing links to it, and it gave nothing: {ruling.evidence or page.http_status}"
    return Ruling("", State.EXCLUDED, evidence=evidence, retry=ruling.retry)


def on_another_site(ruling: Ruling, page: Evidence, site: Background) -> Ruling | None:
    """A document that came and could not be read has no excuse, nor has one that another try may bring."""
    if page.is_wanted:
        return None
    status = page.http_status or 0
    if page.is_offsite:
        is_down = ruling.reason is Reason.HTTP_ERROR and ruling.retry
        is_promised = is_down or ruling.reason is Reason.TIMEOUT or status == 429 or status >= 500
    else:
        is_promised = urls.extension(page.url) in DOCUMENT_EXTENSIONS
    if (is_promised or status == 200) and ruling.reason is not Reason.SCOPE:
        return None
    why = ruling.evidence or page.http_status if ruling.reason is not Reason.SCOPE else "it is none"
    return Ruling("", State.EXCLUDED, Reason.SCOPE, f"it is on another site, and gave no document: {why}", "--strategy")


def without_text(ruling: Ruling, page: Evidence, site: Background) -> Ruling | None:
    """A picture, a film or an archive, by its first bytes. If there were none, its name must do."""
    is_wiki_page = ":" in unquote(urls.split(page.url).path)  # such as File:Logo.png
    is_named = page.is_seed or page.is_sitemap  # by the user or the site, as something to read
    if ruling.reason is Reason.MEDIA:
        evidence, flag = "its first bytes show a file without text", ruling.evidence
    elif page.named_as_media is not None and not (is_wiki_page or page.http_status == 200 or is_named):
        evidence = f"it is named like a file without text, and gave nothing: {ruling.evidence or page.http_status}"
        flag = page.named_as_media if ruling.state is State.UNREAD else ""
    else:
        return None
    extension = urls.extension(page.url)
    pattern = rf"\.{extension}\b" if extension in MEDIA_EXTENSIONS else urls.pattern(page.url)
    return Ruling("", State.EXCLUDED, Reason.MEDIA, evidence, flag or None, pattern)


def in_front_of_a_view(ruling: Ruling, page: Evidence, site: Background) -> Ruling | None:
    if site.wants_views or page.is_seed or ruling.reason not in (Reason.LOGIN, Reason.ROBOTS):
        return None
    asked = page.redirected_from or page.url
    is_sign_in = page.role is Role.SIGN_IN and (ruling.reason is Reason.LOGIN or page.view_signs > 0)
    is_view = page.role is Role.VIEW and page.view_signs + 1 >= views.ENOUGH and "?" in asked
    if not (is_sign_in or is_view):
        return None
    return views.left_out(asked, f"its link shows a view, and {ruling.evidence}")._replace(is_wall=True)


EXCUSES = (only_guessed, on_another_site, without_text, in_front_of_a_view)
