"""Pages like those on which scrolling or a phone's width has brought nothing are spared it, and lose no word."""

# ruff: noqa: E501

import json
from collections import Counter

import pytest

import longinus
from tests.web_server import Answer, html

TALL = '<div style="height:3000px"></div>'
SITE_SCRIPT = """
const number = +location.pathname.slice(1), once = new Set();
const tell = (what) => once.size < once.add(what).size && fetch(`/saw/${what}/${number}`);
const add = (to, word) => once.size < once.add(`+${word}`).size && to.append(` ${word}${number}x `);
const has = (what) => document.body.dataset.has === what;
addEventListener("scroll", () => {
  const isInTheMiddle = scrollY > 1000 && scrollY < 2000;
  if (isInTheMiddle) tell("middle");
  if (isInTheMiddle && has("middle")) add(document.body, "middle");
  if (scrollY > 5000 && has("end")) add(document.body, "end");
});
addEventListener("resize", () => {
  if (innerWidth < 500) tell("phone");
  if (innerWidth < 500 && (has("narrow") || document.querySelector("aside"))) add(document.body, "narrow");
});
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting && target.href) tell("link");
    else if (isIntersecting && has("lazy")) add(target, "lazy");
  }
});
for (const each of document.querySelectorAll("section, a")) observer.observe(each);
"""


def hunted(serve, pages, has, more=None, **options):
    """All pages have the same markup, but for `more`. `has` says by a page's number what its data make it show."""
    routes = {"/site.js": Answer(SITE_SCRIPT, "text/javascript")}
    for number in range(pages):
        body = f'<a href="/{(number + 1) % pages}">On</a> <a href="/0">Home</a> <a href="/1">First</a><p>Page {number}. {"Some words. " * 20}{TALL}<section>Soon</section>{TALL}'
        script = f"<script>document.body.dataset.has = '{has.get(number, '')}'</script><script src=/site.js></script>"
        routes[f"/{number}"] = Answer(html(body + (more or {}).get(number, "") + script, f"Title {number}"))
        routes |= {f"/saw/{what}/{number}": "ok" for what in ("middle", "phone", "link")}
    site = serve(routes)
    words = [f"{kind}{number}x" for kind in ("middle", "end", "narrow", "lazy", "menu") for number in range(pages)]
    run = longinus.hunt(words, site / "0", depth=pages, threads=1, sitemaps=False, **options)
    found = Counter(hit.keyword for hit in run for _ in range(hit.count))
    assert run.summary.complete and run.summary.pages["read"] == pages
    return found, {tuple(each.path.split("/")[2:]) for each in site.requests if each.path.startswith("/saw/")}


def test_only_pages_with_something_new_are_scrolled_and_narrowed_in_full(serve):
    found, saw = hunted(serve, 10, {6: "end", 8: "lazy"}, {7: "<aside>Beside</aside>"})
    assert found == Counter(["end6x", "narrow7x", "lazy8x"])
    assert {("middle", "0"), ("phone", "0"), ("link", "0"), ("middle", "7")} <= saw
    assert not {(what, number) for what in ("middle", "phone", "link") for number in "59"} & saw


def test_a_page_is_spared_nothing_if_only_its_markup_has_a_keyword(serve):
    found, saw = hunted(serve, 7, {5: "narrow"}, {5: "<!-- narrow5x -->", 6: "<!-- narrow6x --> narrow6x"})
    assert found == Counter(["narrow5x", "narrow6x"])
    assert ("phone", "6") not in saw


@pytest.mark.parametrize("what", ["middle", "narrow"])
def test_a_check_that_fails_has_the_spared_pages_read_again(serve, monkeypatch, what):
    monkeypatch.setattr("longinus.browser.sparing._CHECK_EVERY", 4)
    found, _ = hunted(serve, 10, dict.fromkeys(range(4, 10), what))
    assert found == Counter(f"{what}{number}x" for number in range(4, 10))


def test_no_page_is_spared_where_more_than_its_text_is_wanted(serve):
    _, saw = hunted(serve, 6, {}, keep_html=True)
    assert {(what, str(number)) for what in ("middle", "phone") for number in range(6)} <= saw


# Each kind is a site's markup and script. Its pages differ only in their data, and `show` adds the last one's word.
SLOT = f"{TALL}<div id=slot class=slot style='min-height:50px'></div>{TALL}"
COMMON = """
const $ = (selector) => document.querySelector(selector), number = () => +location.pathname.slice(1);
const asked = new WeakSet();
async function show(to) {
  if (!to || asked.has(to)) return;
  asked.add(to);
  for (const text of await (await fetch(`/data/${number()}`)).json()) to.append(` ${text} `);
}
const whenSeen = (target, act) => {
  const observer = new IntersectionObserver(([entry]) => entry.isIntersecting && (observer.disconnect(), act()));
  observer.observe(target);
};
const inView = () => { const box = $("#slot").getBoundingClientRect(); if (box.top < innerHeight && box.bottom > 0) show($("#slot")) };
const atEnd = () => scrollY + innerHeight > document.body.scrollHeight - 200 && show($("#slot"));
const debounced = (act, timer) => () => { clearTimeout(timer); timer = setTimeout(act, 150) };
const useMedia = (query, act) => matchMedia(query).addEventListener("change", (event) => act(event.matches));
const isLast = () => $("main").dataset.last === "1";
"""
ROUTER = """
document.addEventListener("click", async (event) => {
  if (!event.target.href) return;
  event.preventDefault();
  history.pushState(null, "", event.target.href);
  const next = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  document.title = next.title;
  $("main").replaceWith(next.querySelector("main"));
  scrollTo(0, 0);
  mount();
});
"""
KINDS = {
    "comments": (SLOT, "whenSeen($('#slot'), () => show($('#slot')))"),
    "nextlink": (f"{SLOT}<a rel=next href=/0>Older</a>", "whenSeen($('[rel=next]'), () => show($('#slot')))"),
    "cards": (
        TALL + "<a class=card href=/0><b>Chair</b> <span class=stock></span></a>" * 8 + TALL,
        "for (const card of document.querySelectorAll('.card')) whenSeen(card, () => card.nextSibling.href || show(card))",
    ),
    "inview": (SLOT, "addEventListener('scroll', inView)"),
    "debounced": (SLOT, "addEventListener('scroll', debounced(inView))"),
    "offsets": (
        SLOT,
        "const top = $('#slot').offsetTop; onscroll = () => top > scrollY && top < scrollY + innerHeight && show($('#slot'))",
    ),
    "throttled": (
        SLOT,
        "let last = 0; addEventListener('scroll', () => { last ||= Date.now(); if (Date.now() - last > 200) (last = Date.now(), atEnd()) })",
    ),
    "flagged": (
        SLOT,
        "let moved; addEventListener('scroll', () => moved = true); setInterval(() => { if (moved) atEnd(); moved = false }, 250)",
    ),
    "inner": (
        f"<div id=box style='height:300px;overflow:auto'>{SLOT}</div>",
        "$('#box').onscroll = ({target}) => target.scrollTop + 400 > target.scrollHeight && show($('#slot'))",
    ),
    "feed": (
        f"{TALL}<div id=slot></div><hr>",
        "new IntersectionObserver(([entry]) => entry.isIntersecting && show($('#slot'))).observe($('hr'))",
    ),
    "handler": (SLOT, "addEventListener('resize', () => {}); if (isLast()) onresize = () => show($('#slot'))"),
    "query": (SLOT, "useMedia(`(max-width: ${isLast() ? 600 : 200}px)`, () => show($('#slot')))"),
    "hook": (
        SLOT,
        "useMedia('(max-width: 600px)', () => {}); if (isLast()) useMedia('(max-width: 600px)', () => show($('#slot')))",
    ),
}


def site_of(serve, host, kind, pages, router=False):
    markup, code = KINDS[kind]
    script = f"{COMMON} function mount() {{ {code} }} mount(); {ROUTER if router else ''}"
    routes = {"/site.js": Answer(script, "text/javascript")}
    for number in range(pages):
        is_last = number == pages - 1
        main = f'<main data-last={int(is_last)}><a href="/{(number + 1) % pages}">On</a><p>Page {number}. {"Some words. " * 20}</p>{markup}</main>'
        routes[f"/{number}"] = Answer(html(f"{main}<script src=/site.js></script>", f"Title {number}"))
        routes[f"/data/{number}"] = Answer(json.dumps([f"{kind}word"] if is_last else []), "application/json")
    return serve(routes, host=host)


@pytest.mark.parametrize("router", [False, pytest.param(True, marks=pytest.mark.long)])
def test_a_spared_page_shows_what_its_like_had_no_data_for(serve, router):
    pages = 8 if router else 4
    seeds = [site_of(serve, f"127.0.0.{at}", kind, pages, router) / "0" for at, kind in enumerate(KINDS, 2)]
    words = [f"{kind}word" for kind in KINDS]
    run = longinus.hunt(words, seeds, depth=pages, threads=3, sitemaps=False)
    assert Counter(hit.keyword for hit in run for _ in range(hit.count)) == Counter(words)
    assert run.summary.complete


MENU = """<header><button aria-haspopup=true>Menu</button></header><script>
document.querySelector('header button').onclick = () => has('menu') && add(document.body, 'menu')</script>"""


@pytest.mark.parametrize("middle", [(), (4, 5, 6)], ids=["alone", "after-another-check-has-failed"])
def test_a_header_s_control_that_proves_to_bring_text_is_pressed_on_the_earlier_pages(serve, monkeypatch, middle):
    monkeypatch.setattr("longinus.browser.sparing._CHECK_EVERY", 2)
    has = dict.fromkeys(middle, "middle") | dict.fromkeys(range(7, 23), "menu")
    found, saw = hunted(serve, 23, has, dict.fromkeys(range(23), MENU))
    assert found == Counter(f"{what}{number}x" for number, what in has.items())
    if not middle:
        assert {("phone", "21"), ("phone", "22")} - saw  # what has not been refuted is still spared


LAST_WORDS = {
    "pagehide": "addEventListener('pagehide', send)",
    "pageswap": "addEventListener('pageswap', send)",
    "unload": "addEventListener('unload', send)",
    "beforeunload": "addEventListener('beforeunload', send)",
    "hidden": "document.addEventListener('visibilitychange', send)",
    "navigate": "navigation.addEventListener('navigate', send)",
    "blur": "addEventListener('blur', send)",
    "later": "fetchLater('/act?later', { method: 'POST' })",
    "timer": "setInterval(send, 20)",
    "messages": "const { port1, port2 } = new MessageChannel(); port1.onmessage = () => (send(), port2.postMessage(0)); port2.postMessage(0)",
    "animation": "const go = () => document.body.animate({}, 30).finished.then(send).then(go); go()",
    "retry": "const go = () => fetch('/act?action=delete', { method: 'POST' }).catch(go); go()",
}


def test_what_a_scroll_has_armed_is_not_sent_as_the_tab_goes_on_to_the_next_page(serve):
    send = "const send = () => navigator.sendBeacon('/act?' + location.pathname, '1')"
    script = "<script>{}; addEventListener('scroll', () => {{ {} }}, {{ once: true }})</script>"
    routes = {f"/{name}": f"<p>{name}{TALL}{script.format(send, code)}" for name, code in LAST_WORDS.items()}
    site = serve(routes | {"/last": "<script>document.write('zeb' + 'ra')</script>"})
    run = longinus.hunt("zebra", [site / path[1:] for path in (*routes, "/last")], threads=1, timeout=5, sitemaps=False)
    assert [hit.url for hit in run] == [site / "last"]
    assert [each.path for each in site.requests if each.path.startswith("/act")] == []
