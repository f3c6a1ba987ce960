"""Scrolling, --click and --wait-for."""

# ruff: noqa: E501

import pytest

from tests.browser.cases import TALL, Case, data, js, run
from tests.web_server import Answer

MORE = {"more": data("", after=0.03)}
SEEN = "const seen = (e, f) => new IntersectionObserver(c => c.at(-1).isIntersecting && f()).observe(e);"
GROW = """let n = 0, busy; const list = $('main');
const grow = () => { list.insertAdjacentHTML('beforeend', `<p style="height:900px">${++n == AT ? W : 'item ' + n}</p>`) };
const more = async () => { if (busy || n >= LAST) return; busy = 1; await fetch('more?' + n); grow(); busy = 0 };
const low = () => scrollY + innerHeight > document.body.scrollHeight - 100;"""
ROWS = """const draw = top => { const first = top / 40 | 0; $('ul').style.top = first * 40 + 'px';
$('ul').innerHTML = Array.from({length: 22}, (_, i) => `<li style="height:40px">${first + i == 70 ? W : 'row'} ${first + i}`).join('') };
draw(0);"""
TRACK = (
    '<div style="height:6000px;position:relative;overflow:hidden"><ul style="position:absolute;margin:0"></ul></div>'
)
LOW = TALL + '<p id="low">.</p>'


def box(inside, style="height:400px;overflow:auto"):
    return f'<section style="{style}">{inside}</section>'


def feed(code, word_at=3, last=3, body=f"<main>{TALL}</main><hr>", **more):
    return Case(js(SEEN + GROW.replace("AT", str(word_at)).replace("LAST", str(last)) + code, body), MORE, **more)


def lazy(body, code="seen($('#low'), () => $('#low').textContent = W)", **more):
    return Case(js(SEEN + code, body), **more)


SCROLLING = {
    "long-plain-page": Case(js("show()", TALL * 9 + box(TALL))),
    "lazy-section": lazy(LOW + TALL),
    "lazy-after-timer": lazy(LOW + TALL, "seen($('#low'), () => setTimeout(() => $('#low').textContent = W, 400))"),
    "lazy-after-request": lazy(
        LOW + TALL,
        "seen($('#low'), () => fetch('a').then(r => r.text()).then(t => setTimeout(() => $('#low').textContent = t, 200)))",
        files={"a": data(after=0.6)},
    ),
    "lazy-if-it-stays": lazy(
        LOW + TALL,
        "let t; new IntersectionObserver(c => c.at(-1).isIntersecting ? t = setTimeout(() => $('#low').textContent = W, 200) : clearTimeout(t)).observe($('#low'))",
    ),
    "lazy-in-scroller": lazy(box(LOW + TALL)),
    "lazy-in-low-scroller": lazy(TALL + box(LOW) + TALL),
    "lazy-in-nested-scroller": lazy(box(TALL + box(LOW, "height:200px;overflow:auto") + TALL)),
    "lazy-in-body-scroller": lazy(
        "<style>html {overflow:hidden} html, body {height:100%} body {overflow:auto}</style>" + LOW
    ),
    "lazy-sideways": lazy(box('<p id="low" style="margin-left:4000px;width:50px">.</p>', "overflow-x:auto")),
    "lazy-sideways-and-down": lazy(
        box('<p id="low" style="margin-left:4000px;width:50px">.</p>' + '<p style="height:420px">')
    ),
    "lazy-right-to-left": lazy(
        box('<p id="low" style="margin-right:4000px;width:50px">.</p>', "overflow-x:auto;direction:rtl")
    ),
    "lazy-wide-page": lazy('<p id="low" style="margin-left:4000px;width:50px">.</p>'),
    "lazy-in-root": lazy(
        "<div></div>",
        f"const r = $('div').attachShadow({{mode: 'closed'}}); r.innerHTML = `{box(LOW)}`; seen(r.querySelector('p'), () => r.querySelector('p').textContent = W)",
    ),
    "lazy-snapping": lazy(
        "<style>html {scroll-snap-type:y mandatory;scroll-behavior:smooth} p {height:100vh;margin:0;scroll-snap-align:start}</style><p><p><p><p><p id=low>"
    ),
    "lazy-under-locked-page": lazy("<style>body {overflow:hidden}</style>" + LOW),
    "lazy-in-frame": Case(TALL + '<iframe src="@OTHER@a"></iframe>' + TALL, {"a": lazy(LOW).page}),
    "frame-that-waits-to-be-drawn": Case(
        TALL + '<iframe src="@OTHER@a"></iframe>',
        {
            "a": js(
                "setTimeout(() => new ResizeObserver((_, o) => (o.disconnect(), show())).observe($('p')), 200)", "<p>x"
            )
        },
    ),
    "lazy-frame-source": Case(
        js(SEEN + "seen($('iframe'), () => $('iframe').src ||= 'a')", TALL + "<iframe></iframe>"),
        {"a": js("setTimeout(show, 300)")},
    ),
    "lazy-by-attribute": Case(
        js("", f'<div style="height:99px;overflow:auto" onscroll="this.title ||= (show(), 1)">{TALL}</div>')
    ),
    "lazy-by-wheel": Case(js("addEventListener('wheel', () => show(), {once: true})", TALL)),
    "lazy-by-frame-loop": Case(js("(function f() { scrollY > 900 ? show() : requestAnimationFrame(f) })()", TALL)),
    "long-page-with-animation": Case(
        js(
            "let on; const f = () => requestAnimationFrame(f); onscroll = () => { on ||= f(); if (scrollY > 39000) onscroll = show() }",
            TALL * 17,
        )
    ),
    "feed-by-handler": feed("onscroll = () => low() && more()"),
    "feed-by-observer": feed("seen($('hr'), more)"),
    "feed-debounced": feed("let t; onscroll = () => { clearTimeout(t); t = setTimeout(() => low() && more(), 250) }"),
    "feed-throttled": feed(
        "let t = 0; onscroll = () => { if (Date.now() - t > 200) t = Date.now(), low() && more() }", 2, 2
    ),
    "feed-polled": feed("setInterval(() => low() && more(), 200)"),
    "feed-flag-polled": feed(
        "let moved; onscroll = () => moved = 1; setInterval(() => { if (moved) moved = 0, low() && more() }, 250)"
    ),
    "feed-with-slow-timer": feed(
        "onscroll = () => { if (low() && !busy && n < 2) busy = setTimeout(() => (grow(), busy = 0), 1000) }", 2
    ),
    "feed-in-scroller": feed(
        "$('section').onscroll = ({target: s}) => s.scrollTop + 450 > s.scrollHeight && more()",
        body=box(f"<main>{TALL}</main>"),
    ),
    "feed-in-frame": Case(
        TALL + '<iframe src="@OTHER@a"></iframe>', {"a": feed("onscroll = () => low() && more()").page, **MORE}
    ),
    "feed-on-short-page": feed(
        "const o = new IntersectionObserver(c => c[0].isIntersecting && more().then(() => n < 9 && (o.disconnect(), o.observe($('hr'))))); o.observe($('hr'))",
        9,
        9,
        "<style>p {height:150px!important}</style><main></main><hr>",
    ),
    "feed-with-clock": feed(
        "setInterval(() => document.title = Date.now(), 1000); onscroll = () => low() && more()", 8, 8
    ),
    "feed-that-fails": Case(
        js("show(); onscroll = () => fetch('a').then(r => r.json())", TALL),
        {"a": Answer(status=500)},
        end="partial/resource",
    ),
    "feed-that-drops-old-items": feed(
        "onscroll = async () => { low() && await more(); if (list.children.length > 3) list.firstChild.remove() }", 5, 9
    ),
    "feed-upwards": Case(
        js(
            "const s = $('section'); let n = 0; s.scrollTop = 9e3; s.onscroll = () => { if (s.scrollTop < 9 && n < 3) s.insertAdjacentHTML('afterbegin', `<p style=height:900px>${++n == 3 ? W : n}`), s.scrollTop = 900 }",
            box(TALL),
        )
    ),
    "feed-without-end": feed("onscroll = () => low() && more()", last=10**6, end="partial/scroll-limit"),
    "feed-without-end-or-growth": Case(
        js(
            "let n = 0; onscroll = () => { if (scrollY > 1000) $('p').textContent = ++n == 3 ? W : n, scrollTo(0, 500) }",
            "<p></p>" + TALL,
        ),
        end="partial/scroll-limit",
    ),
    "recycled-rows": Case(js(ROWS + "onscroll = () => draw(scrollY)", TRACK)),
    "recycled-rows-in-scroller": Case(
        js(ROWS + "$('section').onscroll = e => requestAnimationFrame(() => draw(e.target.scrollTop))", box(TRACK))
    ),
    "recycled-rows-debounced": Case(
        js(ROWS + "let t; onscroll = () => { clearTimeout(t); t = setTimeout(() => draw(scrollY), 120) }", TRACK)
    ),
    "clock-on-long-page": Case(
        js("onscroll = () => 0; setInterval(() => $('p').textContent = W + ' ' + Date.now(), 20)", "<p></p>" + TALL * 3)
    ),
}

BUTTON = '<button class="more">More</button>'
CLICKING = {
    "nothing-to-press": Case(js("show()")),
    "pressed-until-gone": Case(
        js(
            "let n = 0; $('button').onclick = async e => { await fetch('more'); show(++n == 4 ? W : n); n == 4 && e.target.remove() }",
            BUTTON,
        ),
        MORE,
    ),
    "pressed-while-it-adds": Case(
        js("let n = 0; $('button').onclick = () => n < 3 && setTimeout(show, 300, ++n == 3 ? W : 'item')", BUTTON)
    ),
    "drawn-anew": Case(
        js(
            f"let n = 0; onclick = () => $('div').innerHTML = (n < 3 && ++n == 2 ? W : n) + ' {BUTTON}'",
            f"<div>{BUTTON}</div>",
        )
    ),
    "disabled-meanwhile": Case(
        js(
            "let n = 0; $('button').onclick = async ({target: b}) => { b.disabled = true; await fetch('more'); show(++n == 3 ? W : n); setTimeout(() => b.disabled = n == 3, 200) }",
            BUTTON,
        ),
        MORE,
    ),
    "several-buttons": Case(
        js("onclick = e => e.target == $('button:last-of-type') && !e.target.id && show(e.target.id = W)", BUTTON * 4)
    ),
    "toggle": Case(js("$('button').onclick = () => $('p') ? $('p').remove() : show()", BUTTON)),
    "read-more": Case(
        js("$('button').onclick = () => $('p').textContent = W + ' is a long story'", "<p>@WORD@ is a lo…</p>" + BUTTON)
    ),
    "pressed-forty-times": Case(
        js(
            "let n = 0; onscroll = () => 0; $('button').onclick = () => n < 40 && show(++n == 40 ? W : n)",
            TALL + BUTTON,
        )
    ),
    "link-button": Case(js("", '<a class="more" href="b">More</a>'), {"b": "@WORD@"}, at="b"),
    "button-in-frame": Case(
        '<iframe src="@OTHER@a"></iframe>', {"a": js("$('button').onclick = e => (show(), e.target.remove())", BUTTON)}
    ),
    "button-in-sandbox": Case('<iframe sandbox src="a"></iframe>', {"a": "<p>@WORD@</p>" + BUTTON}),
    "button-in-root": Case(
        js(
            f"const r = $('div').attachShadow({{mode: 'closed'}}); r.innerHTML = '{BUTTON}'; r.firstChild.onclick = () => r.innerHTML = W",
            "<div></div>",
        )
    ),
    "button-after-scrolling": lazy(
        LOW, f"seen($('#low'), () => $('#low').innerHTML = '{BUTTON}'); onclick = e => e.target.replaceWith(W)"
    ),
    "button-that-submits": Case(js("", f'<form action="b">{BUTTON}</form>'), {"b": "@WORD@"}, at="b"),
    "button-without-script": Case(f"<p>@WORD@</p>{BUTTON}<script></script>"),
}

NO_SCROLLING = {"not-scrolled": feed("onscroll = () => low() && more()", 1, at=None)}
TWO_SCROLLS = {
    "within-limit": feed("onscroll = () => low() && more()", 2, 9, end="partial/scroll-limit"),
    "past-limit": feed("onscroll = () => low() && more()", 4, 9, at=None, end="partial/scroll-limit"),
    "ends-at-limit": feed("onscroll = () => low() && more()", 1, 1),
}
WAITING = {
    "there-at-once": Case(js("show()", "<hr>")),
    "comes-late": Case(js("setTimeout(() => document.body.innerHTML = '<hr>' + W, 1500)")),
    "never-comes": Case(js("show()"), end="partial/timeout"),
}
GROUPS = [
    (SCROLLING | CLICKING, {"click": ".more", "timeout": 60}),
    (NO_SCROLLING, {"scroll": 0}),
    (TWO_SCROLLS, {"scroll": 2}),
    (WAITING, {"wait_for": "hr", "timeout": 5}),
]


@pytest.fixture(scope="module")
def outcomes():
    return {}


@pytest.mark.parametrize(
    ("group", "name"), [pytest.param(at, name, id=name) for at, (cases, _) in enumerate(GROUPS) for name in cases]
)
def test_exploring(outcomes, group, name):
    if group not in outcomes:
        outcomes[group] = run(GROUPS[group][0], **GROUPS[group][1])
    outcomes[group].check(name)
