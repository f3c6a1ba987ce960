"""What a page is. Each rule is a pure function of the page's evidence and of what its site has shown.

A rule gives a ruling, or None if it has nothing to say. The first of `RULES` that gives one decides, and the ruling is
named after it. To add a rule, write its function here and list it in `RULES`, at the end of this file. Then add to the
table in tests/rules/test_pages.py a row where it fires, and a look-alike where it does not.
"""

from __future__ import annotations

from collections.abc import Callable
from http.client import responses

from longinus import urls
from longinus.activity import FailedRequest
from longinus.evidence import Background, Evidence, Role
from longinus.model import Reason, Ruling, State, shell_word
from longinus.rules import measures, views
from longinus.rules.controls import says_it_acts
from longinus.rules.excuses import excused
from longinus.rules.measures import new_lines, own_lines, size
from longinus.rules.words import listed, split

Rule = Callable[[Evidence, Background], Ruling | None]

NEW_SITE = Background()
MISSING_STATUSES = (404, 410)
_MOST_ADVISED = 10  # buttons in one --click
# The flag that may get past each reason, unless a rule knows a better one.
_FLAGS = {
    Reason.ROBOTS: "--no-robots",
    Reason.TLS: "--insecure",
    Reason.LOGIN: "--cookies",
    Reason.TIMEOUT: "--timeout",
    Reason.TOO_LARGE: "--max-size",
    Reason.PRIVATE_ADDRESS: "--allow-private",
    Reason.SCROLL_LIMIT: "--scroll",
    Reason.PRESS_LIMIT: "--press-limit",
    Reason.NOT_RENDERED: "--render auto",
    Reason.HTTP_ERROR: "--retries",
    Reason.NETWORK: "--retries",
}


def judge(page: Evidence, site: Background = NEW_SITE) -> Ruling:
    for rule in RULES:
        if ruling := rule(page, site):
            return excused(ruling._replace(rule=rule.__name__.replace("_", "-")), page, site)
    return Ruling("page", State.READ, evidence=page.sampling and f"under --render sample, {page.sampling}")


def is_passing_error(status: int | None) -> bool:
    return status is not None and (status in (408, 429) or status >= 500)


def _unread(reason: Reason, evidence: str, flag: str | None = None, retry: bool = False) -> Ruling:
    return Ruling("", State.UNREAD, reason, evidence, flag or _FLAGS.get(reason), retry=retry)


def _partial(reason: Reason, evidence: str, flag: str | None = None, retry: bool = False) -> Ruling:
    return _unread(reason, evidence, flag, retry)._replace(state=State.PARTIAL)


def _wall(reason: Reason, evidence: str, flag: str | None = None, retry: bool = False) -> Ruling:
    return _unread(reason, evidence, flag, retry)._replace(is_wall=True)


def _outage(line: str) -> Ruling:
    return _wall(Reason.HTTP_ERROR, f"it answered 200, but says only “{line[:80].replace(';', ',')}”", retry=True)


_NOTICES = {
    "parked": _wall(Reason.PARKED, "the domain is parked or for sale, or shows its host's placeholder"),
    "age": _wall(
        Reason.BLOCKED, "the site asks for the reader's age; answer in a browser and pass --cookies", "--cookies"
    ),
    "old-browser": _wall(Reason.BLOCKED, "it only says that our browser is not supported", "--user-agent"),
}


# What came in place of a page.


def same_as_canary(page: Evidence, site: Background) -> Ruling | None:
    """This needs no words: a bare reply is an outage if a page that the site gave before now gives it too."""
    if page.canary and is_bare(page, site) and host_is_down(page):
        return _outage(" ".join(page.lines))
    return None


def is_bare(page: Evidence, site: Background) -> bool:
    """Whether a reply has no link, says little, and has none of its site's menus."""
    if not page.content or page.content.links or not 0 < len(page.content.text) < measures.LITTLE:
        return False
    if page.is_sitemap:
        return True
    has_no_menu = site.menu_size >= measures.LEAST_MENU and own_lines(page.lines, site) == page.lines
    return page.format == "html" and has_no_menu


def host_is_down(page: Evidence) -> bool:
    """Whether its canary fails too, or gives the same reply."""
    if not (canary := page.canary):
        return False
    says_so = canary.notice and canary.notice.kind == "outage"
    if judge(canary).retry or says_so or canary.url == page.url:
        return True
    return bool(canary.content and page.content and canary.content.text == page.content.text)


def failure(page: Evidence, site: Background) -> Ruling | None:
    if not page.failure:
        return None
    return _unread(page.failure.reason, page.failure.detail, retry=page.failure.retry)


def redirect(page: Evidence, site: Background) -> Ruling | None:
    if page.redirect_to and not page.content:
        return Ruling("", State.REDIRECT)
    return None


def wall(page: Evidence, site: Background) -> Ruling | None:
    """A page whose script sends us on stands or falls by where that leads."""
    return _wall(*page.wall) if page.wall and not page.redirect_to else None


def error_status(page: Evidence, site: Background) -> Ruling | None:
    status = page.http_status or 200
    if 200 <= status < 300 or status in MISSING_STATUSES or page.via == "cache":
        return None
    status_line = f"{status} {responses.get(status, '')}".strip()
    if status == 407:
        return _unread(Reason.NETWORK, f"{status_line}: check the proxy's user and password", "--proxy")
    if status in (403, 451):
        return _unread(Reason.BLOCKED, f"{status_line}: the site refuses us this page")
    return _unread(Reason.HTTP_ERROR, str(status), retry=is_passing_error(status))


def missing_status(page: Evidence, site: Background) -> Ruling | None:
    """Some hosts answer 404 with an app that then draws its page, and some with a whole article."""
    if page.http_status not in MISSING_STATUSES:
        return None
    if page.content and page.outline:
        did_not_start = page.is_app_shell and (page.content.gap or app_did_not_start(page, site))
        if did_not_start or _has_an_article(page, site):
            return None
    return Ruling("", State.MISSING)


def _has_an_article(page: Evidence, site: Background) -> bool:
    assert page.outline
    lines = [line for line in page.outline.lines if line not in page.outline.loading_signs]
    if page.outline.says_not_found:
        return False
    if page.is_app_shell:
        return bool(new_lines(lines, site))
    if not (usual := page.missing_page):
        return False
    # The rest of a page for what is missing may differ each time, as its suggestions do.
    message = new_lines((line for line in usual.lines if line not in usual.labels), site)[:1]
    own = own_lines((line for line in lines if line not in usual.lines), site)
    return set(message).isdisjoint(lines) and size(own, page.outline.labels) >= measures.LITTLE


def notice(page: Evidence, site: Background) -> Ruling | None:
    """A line that says why a page is not there holds only if the page says next to nothing else."""
    if not page.notice:
        return None
    kind, line, is_heading, others = page.notice
    if line and not new_lines([line], site):  # a real page had it too: it is a banner, or this is that article again
        if page.content and page.content.links:
            return None
    else:
        others = tuple(new_lines(others, site))
    if kind == "old-browser" and not is_heading and _is_part_of_its_site(page, others):
        return None
    enough = measures.BESIDE_A_HEADING if is_heading else measures.BESIDE_A_LINE
    if kind == "parked":
        enough = measures.BESIDE_AN_OFFER
    if line and size(others, page.outline.labels if page.outline else ()) >= enough:
        return None
    return _outage(line) if kind == "outage" else _NOTICES[kind]


def _is_part_of_its_site(page: Evidence, others: tuple[str, ...]) -> bool:
    """Many a theme has a line about old browsers on each page, however short. A wall links only to the new ones."""
    site, links = urls.split(page.url).site, page.content.links if page.content else ()
    shows_more = others or (page.outline and page.outline.shows_media)
    return bool(shows_more) and any(urls.split(link.url).site == site for link in links)


# What is no page of its own.


def sitemap(page: Evidence, site: Background) -> Ruling | None:
    """One that was read is `excluded` for no reason, and so is counted nowhere."""
    if not (page.format == "sitemap" and page.content):
        return None
    if page.content.gap:
        return _unread(*page.content.gap)
    return Ruling("", State.EXCLUDED, evidence="it is a sitemap, whose entries are links", keeps_links=True)


def same_as_plain_page(page: Evidence, site: Background) -> Ruling | None:
    if page.adds_to_plain_page is False:
        return Ruling("", State.EXCLUDED, evidence="it shows nothing that the page does not show without its fragment")
    return None


def says_not_found(page: Evidence, site: Background) -> Ruling | None:
    if site.is_listed or not page.not_found_lines:
        return None
    if not page.redirected_from and "404" in urls.segments(page.url):  # the page is about that error
        return None
    # The site's name may be its first heading. What follows the page's own first one is only a part of the page.
    headings = page.traits.headings
    first_own = new_lines(headings, site)[:1]
    later = headings[headings.index(first_own[0]) + 1 :] if first_own else ()
    said = page.not_found_lines.difference(later) | page.not_found_lines.intersection(page.lines[:1])
    if said and size(set(own_lines(page.lines, site))) < measures.LITTLE:
        return Ruling("", State.MISSING, evidence="the page says that it was not found", keeps_links=True)
    return None


def view(page: Evidence, site: Background) -> Ruling | None:
    if site.wants_views or site.is_listed or page.is_seed or not page.content:
        return None
    if page.role is Role.SIGN_IN:
        is_form = page.traits.asks_for_password and size(set(own_lines(page.lines, site))) < measures.LONGEST_FORM
        return _view(page, "it is the site's form for signing in") if is_form else None
    if page.role is Role.VIEW and not page.redirected_from:
        has_news = bool(new_lines(page.lines, site))
        is_view = views.is_view(page.url, page.view_signs, page.traits, site.is_indexed, says_nothing_new=not has_news)
        return _view(page, "its link and its page both show another page's view") if is_view else None
    return _view(page, "its site's software marks it as a view") if page.traits.is_view else None


def _view(page: Evidence, evidence: str) -> Ruling:
    return views.left_out(page.url, evidence)._replace(keeps_links=True)


# What leaves a doubt that a page was read whole.


def session_ended(page: Evidence, site: Background) -> Ruling | None:
    if has_signed_out(page):
        return _partial(Reason.LOGIN, "the session has ended: a page that had known you no longer does")
    return None


def has_signed_out(page: Evidence) -> bool:
    """A site shows a visitor its member's page with an offer to sign in, with none to sign out, or not at all."""
    if not (member := page.member_page):
        return False
    if member.offer == "sign-in":
        return True
    if member.http_status in (403, *MISSING_STATUSES) and not member.wall:
        return page.offer == "sign-in"
    return page.member_offer == "sign-out" and member.offer is None and judge(member).rule == "page"


def gap(page: Evidence, site: Background) -> Ruling | None:
    """Whatever read the page says that it had to stop, or to pass something by."""
    return _partial(*page.content.gap, retry=page.may_say_more) if page.content and page.content.gap else None


def empty_reply(page: Evidence, site: Background) -> Ruling | None:
    return _partial(Reason.NO_TEXT, "the reply is empty") if page.is_empty and page.http_status == 200 else None


def failed_request(page: Evidence, site: Background) -> Ruling | None:
    """A reader gets nothing from an advertisement's script, a beacon or a request that is answered 404."""
    for request in page.activity.failures:
        if request.kind == "frame" or (request.kind == "data" and not request.answer_read):
            continue
        is_signed_out = request.status == 401 and page.is_signed_in
        is_cut_off = request.status is None and not request.no_such_host
        is_its_data = request.kind == "data" and request.asked_by_own_script
        if (request.own_site and (is_signed_out or is_cut_off)) or (
            (request.own_site or is_its_data) and is_passing_error(request.status)
        ):
            return _partial(Reason.RESOURCE, _told(request), retry=True)
    return None


def failed_frame(page: Evidence, site: Background) -> Ruling | None:
    for frame in page.activity.failures:
        if frame.kind != "frame" or not frame.visible or frame.no_such_host or frame.status in MISSING_STATUSES:
            continue
        may_pass = frame.timed_out or is_passing_error(frame.status)
        if may_pass or frame.own_site:
            return _partial(Reason.FRAME, _told(frame), retry=may_pass)
    return None


def _told(request: FailedRequest) -> str:
    what = "its frame" if request.kind == "frame" else "its request for"
    return f"{what} {request.url} " + (f"answered {request.status}" if request.status else f"failed: {request.error}")


def app_did_not_start(page: Evidence, site: Background) -> Ruling | None:
    """Whole pages have failed requests and errors too, so those count only if the page shows next to nothing."""
    failed = next((each for each in page.activity.failures if each.kind != "frame"), None)
    if not (outline := page.outline) or page.redirect_to or not (failed or page.activity.threw):
        return None
    lines = [line for line in outline.lines if line not in outline.loading_signs]
    prose = size(own_lines((line for line in lines if line not in outline.headings), site), outline.labels)
    if outline.has_empty_mount:
        shows_nothing = prose < measures.BESIDE_AN_EMPTY_APP
    elif outline.is_loading and not outline.shows_media:
        shows_nothing = prose < measures.BESIDE_A_SPINNER
    else:
        shows_nothing = not (lines or outline.shows_media or outline.has_form)
    if not shows_nothing:
        return None
    if failed:
        return _partial(Reason.RESOURCE, f"it shows next to nothing, and {_told(failed)}", retry=True)
    return _partial(Reason.NO_TEXT, f"it shows next to nothing, and its script threw {page.activity.threw}")


def no_text(page: Evidence, site: Background) -> Ruling | None:
    if not (outline := page.outline) or page.via != "browser" or page.redirect_to or outline.shows_media:
        return None
    lines = [line for line in outline.lines if line not in outline.loading_signs]
    if outline.has_canvas and outline.headings.issuperset(lines):
        return _partial(Reason.NO_TEXT, "it is drawn on a canvas, which has no text")
    if outline.is_loading and not lines:
        return _partial(Reason.NO_TEXT, "it shows only a loading sign; --wait gives it longer", "--wait")
    return None


def held_back(page: Evidence, site: Background) -> Ruling | None:
    for request in page.activity.held:
        if request.own_site and request.asks_to_show:
            cause = f"a press on “{request.label[:60]}”" if request.cause == "press" else f"a {request.cause}"
            return _held(f"{cause} asked for {request.method} {request.url[:200]}", request.click)
    return None


def posting_button(page: Evidence, site: Background) -> Ruling | None:
    if not (buttons := [each for each in page.traits.posting_buttons if _only_shows(each.label)]):
        return None
    selectors = ", ".join(each.selector for each in buttons[:_MOST_ADVISED])
    return _held(f"its button “{buttons[0].label[:60]}” would POST its form", selectors)


def _only_shows(label: str) -> bool:
    """As "Show tenders", "Mehr anzeigen" and "一覧を表示" do. "View cart" shows none of the site's own text."""
    words = split(label)
    if not listed("controls", "no_text").isdisjoint(words):
        return False
    has_verb = not listed("controls", "show", "more", "lists").isdisjoint([*words[:1], *words[-1:]])
    has_sign = any(word in label for word in listed("controls", "show_unspaced", "more_unspaced", "lists_unspaced"))
    return (has_verb or has_sign) and not says_it_acts(label.removeprefix("Apply "))


def _held(what: str, selector: str | None) -> Ruling:
    flag = selector and f"--click {shell_word(selector)}"
    advice = f"; if that is harmless, pass {flag}" if flag else ""
    return _partial(Reason.HELD_BACK, f"{what}, which might change the site and was held back{advice}", flag)


def sample(page: Evidence, site: Background) -> Ruling | None:
    """The user chose this, so it spoils nothing. The summary's `left_out` counts these pages by this rule's name."""
    if not page.unrendered_as:
        return None
    return Ruling("", State.READ, evidence=f"under --render sample, {page.sampling}", flag="--render auto")


RULES: tuple[Rule, ...] = (
    # What came in place of a page.
    same_as_canary,
    failure,
    redirect,
    wall,
    error_status,
    missing_status,
    notice,
    # What is no page of its own.
    sitemap,
    same_as_plain_page,
    says_not_found,
    view,
    # What leaves a doubt that a page was read whole.
    session_ended,
    gap,
    empty_reply,
    failed_request,
    failed_frame,
    app_did_not_start,
    no_text,
    held_back,
    posting_button,
    # What was read whole, but for what its scripts might add.
    sample,
)
