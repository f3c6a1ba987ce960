"""The rules on pages, as a table of evidence and answers. Each rule has a row where it fires, and a look-alike."""

# ruff: noqa: E501

from collections import Counter

import pytest

from longinus.activity import Activity, FailedRequest, HeldRequest
from longinus.evidence import Background, Evidence, Failure, Notice, Outline, Role
from longinus.model import Button, Content, Gap, Link, Reason, Traits
from longinus.rules.excuses import EXCUSES
from longinus.rules.measures import additions
from longinus.rules.pages import RULES, judge

URL = "https://example.test/news/oak"
MENU = "Oak and Ash Limited, makers of chairs since 1904"
ARTICLE = [f"The {tree} is felled in winter, and then dries for a year for each inch of it." for tree in ("oak", "ash", "elm", "yew", "fir")]  # fmt: skip


def page(*lines, url=URL, links=(), gap=None, **evidence):
    """A reply in HTML with status 200 that shows these lines, unless `evidence` says otherwise."""
    content = Content(text="\n".join(lines), links=tuple(map(Link, links)), gap=gap)
    return Evidence(url, **{"http_status": 200, "format": "html", "via": "http", "content": content, **evidence})


def reply(status, url=URL, **evidence):
    """One whose body was not read."""
    return Evidence(url, http_status=status, **evidence)


def site(*earlier_pages, **background):
    """A site whose earlier pages each had these lines."""
    counts = Counter(line for lines in earlier_pages for line in lines)
    return Background(lambda lines: {line: counts[line] for line in lines if line in counts}, **background)


def failed(kind, **facts):
    return Activity(failures=(FailedRequest("https://other.test/x", kind, **facts),))


def held(**facts):
    return Activity(held=(HeldRequest(URL, "POST", "press", "2025", "select.year", **facts),))


def outline(*lines, **facts):
    return Outline(lines, **facts)


def lost(*lines, **evidence):
    return page(*lines, http_status=404, outline=outline(*lines), **evidence)


def button(label):
    return page(*ARTICLE, traits=Traits(posting_buttons=(Button(label, "#go"),)))


NEW, KNOWN = site(), site(*[[MENU]] * 3, menu_size=len(MENU))
SIGN_IN = Gap(Reason.LOGIN, "the site asks for a sign-in")
DOWN = Failure(Reason.NETWORK, "Connection refused", retry=True)
SORRY = outline("Hups, tyhjää.", "Read about the oak", labels=frozenset(["Read about the oak"]))
LOADING = {"loading_signs": frozenset(["Loading…"]), "is_loading": True}
DATA = {"answer_read": True, "asked_by_own_script": True}

# The name of the rule that decides, the state and the reason that it gives, the evidence, and what the site has shown.
TABLE = [
    ("page", "read", page(*ARTICLE), NEW),

    ("same-as-canary", "unread/http-error", page("Ei toimi", canary=page("Ei toimi", url=f"{URL}/2")), KNOWN),
    ("same-as-canary", "unread/http-error", page("Ei toimi", canary=reply(503, url=f"{URL}/2")), KNOWN),
    ("page", "read", page("Kiitos", canary=page(MENU, *ARTICLE, url=f"{URL}/2")), KNOWN),
    ("page", "read", page(MENU, "Kiitos", canary=reply(503, url=f"{URL}/2")), KNOWN),

    ("failure", "unread/network", reply(None, failure=DOWN), NEW),
    ("redirect", "redirect", reply(301, redirect_to=f"{URL}/"), NEW),
    ("page", "read", page("Your download starts soon", redirect_to=f"{URL}.zip"), NEW),

    ("wall", "unread/login", page("Sign in", wall=SIGN_IN), NEW),
    ("page", "read", page("Signing you in", wall=SIGN_IN, redirect_to=f"{URL}/home"), NEW),

    ("error-status", "unread/http-error", reply(503), NEW),
    ("error-status", "unread/blocked", reply(403), NEW),
    ("page", "read", page(*ARTICLE, http_status=304, via="cache"), NEW),

    ("missing-status", "missing", reply(410), NEW),
    ("missing-status", "missing", lost("Hups, tyhjää.", *ARTICLE, missing_page=SORRY), NEW),
    ("missing-status", "missing", lost("Gone for good.", missing_page=SORRY), NEW),
    ("missing-status", "missing", lost("Hups!", *ARTICLE, missing_page=outline(*ARTICLE)), NEW),
    ("missing-status", "missing", lost(*ARTICLE, missing_page=SORRY), site(*[ARTICLE] * 3)),
    ("page", "read", lost("Read about the oak", *ARTICLE, missing_page=SORRY), NEW),
    ("page", "read", lost("材料は北海道産のナラで、一年かけて乾燥させています。" * 7, missing_page=SORRY), NEW),
    ("page", "read", lost("Guide", is_app_shell=True), NEW),
    ("missing-status", "missing", lost(MENU, is_app_shell=True), KNOWN),

    ("notice", "unread/http-error", page("Be right back", notice=Notice("outage", "Be right back", True)), NEW),
    ("notice", "unread/blocked", page("Are you 18?", notice=Notice("age", "Are you 18?", True, (MENU,))), KNOWN),
    ("notice", "unread/blocked", page("Navigateur obsolète", notice=Notice("old-browser", "Navigateur obsolète")), NEW),
    ("notice", "unread/parked", page(*ARTICLE, notice=Notice("parked")), NEW),
    ("page", "read", page("Update your browser", *ARTICLE, notice=Notice("old-browser", "Update your browser", False, tuple(ARTICLE))), NEW),
    ("page", "read", page("Update your browser", "Call us", links=[URL], notice=Notice("old-browser", "Update your browser", False, ("Call us",))), NEW),
    ("notice", "unread/blocked", page("Update your browser", "Firefox", links=["https://other.test/"], notice=Notice("old-browser", "Update your browser", False, ("Firefox",))), NEW),
    ("page", "read", page("Maintenance tonight", links=[URL], notice=Notice("outage", "Maintenance tonight")), site(["Maintenance tonight"])),

    ("sitemap", "excluded", page(links=[URL], format="sitemap", role=Role.SITEMAP), NEW),
    ("sitemap", "unread/too-large", page(format="sitemap", role=Role.SITEMAP, gap=Gap(Reason.TOO_LARGE, "cut")), NEW),
    ("page", "read", page(*ARTICLE, links=[URL], format="xml"), NEW),

    ("same-as-plain-page", "excluded", page(*ARTICLE, url=f"{URL}#a", adds_to_plain_page=False), NEW),
    ("page", "read", page(*ARTICLE, url=f"{URL}#a", adds_to_plain_page=True), NEW),

    ("says-not-found", "missing", page("Not found", MENU, not_found_lines=frozenset(["Not found"])), KNOWN),
    ("page", "read", page("Not found", *ARTICLE, not_found_lines=frozenset(["Not found"])), KNOWN),
    ("page", "read", page("Not found", url="https://example.test/errors/404", not_found_lines=frozenset(["Not found"])), NEW),
    ("page", "read", page("Oak", "Errors", "Not found", traits=Traits(("Errors", "Not found")), not_found_lines=frozenset(["Not found"])), NEW),

    ("view", "excluded/view", page(*ARTICLE, traits=Traits(is_view=True)), NEW),
    ("view", "excluded/view", page("Name", role=Role.SIGN_IN, traits=Traits(asks_for_password=True)), NEW),
    ("page", "read", page(*ARTICLE, traits=Traits(is_view=True)), site(wants_views=True)),
    ("page", "read", page("How to sign in", role=Role.SIGN_IN), NEW),

    ("session-ended", "partial/login", page(*ARTICLE, offer="sign-in", member_page=page("Oak", offer="sign-in")), NEW),
    ("session-ended", "partial/login", page(*ARTICLE, offer="sign-in", member_page=reply(403)), NEW),
    ("session-ended", "partial/login", page(*ARTICLE, offer="sign-in", member_page=reply(404)), NEW),
    ("session-ended", "partial/login", page(*ARTICLE, member_page=page("My account"), member_offer="sign-out"), NEW),
    ("page", "read", page(*ARTICLE, offer="sign-in", member_page=page("Oak", offer="sign-out"), member_offer="sign-out"), NEW),
    ("page", "read", page(*ARTICLE, offer="sign-in", member_page=page("My account")), NEW),
    ("page", "read", page(*ARTICLE, offer="sign-in", member_page=reply(503), member_offer="sign-out"), NEW),
    ("page", "read", page(*ARTICLE, member_page=reply(404), member_offer="sign-out"), NEW),

    ("gap", "partial/scroll-limit", page(*ARTICLE, gap=Gap(Reason.SCROLL_LIMIT, "still growing")), NEW),
    ("empty-reply", "partial/no-text", page(is_empty=True), NEW),
    ("page", "read", page(is_empty=True, http_status=204), NEW),

    ("failed-request", "partial/resource", page(*ARTICLE, activity=failed("data", status=429, **DATA)), NEW),
    ("failed-request", "partial/resource", page(*ARTICLE, activity=failed("script", status=502, own_site=True)), NEW),
    ("failed-request", "partial/resource", page(*ARTICLE, activity=failed("data", error="reset", own_site=True, **DATA)), NEW),
    ("failed-request", "partial/resource", page(*ARTICLE, is_signed_in=True, activity=failed("data", status=401, own_site=True, **DATA)), NEW),
    ("page", "read", page(*ARTICLE, activity=failed("data", status=401, own_site=True, **DATA)), NEW),
    ("page", "read", page(*ARTICLE, activity=failed("data", status=404, own_site=True, **DATA)), NEW),
    ("page", "read", page(*ARTICLE, activity=failed("data", error="no host", no_such_host=True, own_site=True, **DATA)), NEW),
    ("page", "read", page(*ARTICLE, activity=failed("data", status=503, own_site=True, asked_by_own_script=True)), NEW),
    ("page", "read", page(*ARTICLE, activity=failed("data", status=503, answer_read=True)), NEW),
    ("page", "read", page(*ARTICLE, activity=failed("script", status=503, asked_by_own_script=True)), NEW),

    ("failed-frame", "partial/frame", page(*ARTICLE, activity=failed("frame", status=503, visible=True)), NEW),
    ("failed-frame", "partial/frame", page(*ARTICLE, activity=failed("frame", timed_out=True, visible=True)), NEW),
    ("failed-frame", "partial/frame", page(*ARTICLE, activity=failed("frame", status=403, visible=True, own_site=True)), NEW),
    ("page", "read", page(*ARTICLE, activity=failed("frame", status=503)), NEW),
    ("page", "read", page(*ARTICLE, activity=failed("frame", status=404, visible=True, own_site=True)), NEW),

    ("app-did-not-start", "partial/resource", page(MENU, outline=outline(MENU, has_empty_mount=True), activity=failed("script", status=404)), NEW),
    ("app-did-not-start", "partial/no-text", page(outline=outline(), activity=Activity(threw="TypeError")), NEW),
    ("page", "read", page("Call us", outline=outline("Call us"), activity=Activity(threw="TypeError")), NEW),
    ("page", "read", page(outline=outline(shows_media=True), activity=failed("script", status=404)), NEW),

    ("no-text", "partial/no-text", page("Loading…", via="browser", outline=outline("Loading…", **LOADING)), NEW),
    ("no-text", "partial/no-text", page(via="browser", outline=outline(has_canvas=True)), NEW),
    ("page", "read", page("Sales", via="browser", outline=outline("Sales", has_canvas=True)), NEW),

    ("held-back", "partial/held-back", page(*ARTICLE, activity=held(own_site=True, asks_to_show=True)), NEW),
    ("page", "read", page(*ARTICLE, activity=held(own_site=True)), NEW),
    ("page", "read", page(*ARTICLE, activity=held(asks_to_show=True)), NEW),

    *(("posting-button", "partial/held-back", button(label), NEW) for label in ("Show tenders", "View details", "Ergebnisse anzeigen", "Voir plus", "Mostrar ofertas", "Показать все", "一覧を表示", "查看更多", "Search", "Suchen", "Load results", "Apply filter", "検索")),
    *(("page", "read", button(label), NEW) for label in ("Add to basket", "Log out", "Vote", "Accept all", "Mark as read", "Deutsch", "Abschicken", "カートに追加", "View cart", "Warenkorb anzeigen", "Open an account", "Show less", "Apply now", "Wish list")),

    ("only-guessed", "excluded", reply(404, role=Role.USUAL_SITEMAP), NEW),
    ("error-status", "unread/http-error", reply(503, role=Role.USUAL_SITEMAP), site(wants_sitemaps=True)),
    ("missing-status", "missing", reply(404, role=Role.SITEMAP), NEW),
    ("on-another-site", "excluded/scope", reply(403, is_wanted=False), NEW),
    ("on-another-site", "excluded/scope", reply(404, f"{URL}.pdf", is_wanted=False, is_offsite=True), NEW),
    ("on-another-site", "excluded/scope", reply(None, f"{URL}.pdf", is_wanted=False, is_offsite=True, failure=Failure(Reason.NETWORK, "no such host", True)), NEW),
    ("error-status", "unread/http-error", reply(503, f"{URL}.pdf", is_wanted=False, is_offsite=True), NEW),
    ("failure", "unread/timeout", reply(None, is_wanted=False, is_offsite=True, failure=Failure(Reason.TIMEOUT, "no answer", True)), NEW),
    ("without-text", "excluded/media", reply(500, url=f"{URL}.mp4", named_as_media=""), NEW),
    ("error-status", "unread/http-error", reply(500, url=f"{URL}/File:Oak.png", named_as_media=""), NEW),
    ("error-status", "unread/http-error", reply(500, url=f"{URL}.gz", named_as_media="", role=Role.SITEMAP), NEW),
    ("in-front-of-a-view", "excluded/view", reply(401, wall=SIGN_IN, role=Role.SIGN_IN), NEW),
    ("wall", "unread/login", reply(401, wall=SIGN_IN, role=Role.SIGN_IN, is_seed=True), NEW),
    ("sample", "read", page("Our oaks", unrendered_as="scripts"), NEW),
    ("page", "read", page("Our oaks", via="browser", sampling="it is among the first pages with its scripts"), NEW),
]  # fmt: skip


@pytest.mark.parametrize(("rule", "end", "evidence", "background"), TABLE, ids=[row[0] for row in TABLE])
def test_the_ruling_on_a_page(rule, end, evidence, background):
    ruling = judge(evidence, background)
    assert (ruling.rule, "/".join(filter(None, (ruling.state, ruling.reason)))) == (rule, end)


def test_each_rule_has_a_row():
    assert {each.__name__.replace("_", "-") for each in (*RULES, *EXCUSES)} <= {row[0] for row in TABLE}


def test_a_request_that_was_held_back_names_the_flag_that_sends_it():
    ruling = judge(page(*ARTICLE, activity=held(own_site=True, asks_to_show=True)))
    assert ruling.flag == "--click select.year" and ruling.flag in ruling.evidence


@pytest.mark.parametrize(
    ("plain", "other", "adds"),
    [
        ("Oak\nChoose a report", "Oak\nSales rose", True),
        ("Oak\nChoose a report", "Oak", False),
        ("Oak\nServed at 10:15:01", "Oak\nServed at 10:15:02", False),
        ("Oak\n«", "Oak\n«\n»", False),
        ("Oak", "Oak\n020 7946 0958", True),
    ],
)
def test_whether_a_second_reading_adds_anything(plain, other, adds):
    assert bool(additions(Content(text=plain), Content(text=other))) is adds
