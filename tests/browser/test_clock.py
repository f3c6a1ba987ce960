"""What a page's timers show after its wait, what they may send, and what it shows at a phone's width."""

# ruff: noqa: E501

import time

import pytest

from longinus.browser.page import PageReader
from longinus.browser.tab import Tab
from longinus.browser.wait import PageWait
from tests.browser import test_exploring, test_hidden
from tests.browser.cases import Case, data, js, run
from tests.browser.test_scripts import socket
from tests.web_server import Answer, javascript

PROSE = "<p>" + "The harbour office is open on weekdays. " * 6 + "</p><h2>Ropes</h2>"
TOOLS = """const get = u => fetch(u).then(r => r.text()), put = t => $('h2').textContent = t;
const post = () => fetch('posted', {method: 'POST'}).then(r => r.json());"""
POSTED = {"posted": data("{}")}
SLIDES = "const slides = ['Sails', 'Berths', 'Courses', 'Moorings', W]; let n = 0;"
RACE = "const limit = setTimeout(() => W = 'too late', 3000), done = () => (clearTimeout(limit), show());"
SPIN = "for (const end = Date.now() + 400; Date.now() < end; );"


def page(code, files=(), body=PROSE, **more):
    return Case(js(TOOLS + code, body), dict(files), **more)


CASES = {
    "banner": page("setTimeout(show, 9900)"),
    "banner-too-late": page("setTimeout(show, 12000)", at=None),
    "rotator": page(SLIDES + "setInterval(() => put(slides[n++ % 5]), 5000)"),
    "rotator-without-end": page("let s = ''; setInterval(() => put((s += 'x').length > 13 ? W : s), 5000)", at=None),
    "clock-is-no-news": page("setInterval(() => put('It is ' + Date.now()), 1000); setTimeout(show, 30000)", at=None),
    "countdown": page("const end = +new Date() + 8000; setInterval(() => Date.now() > end && put(W), 100)"),
    "count-of-ticks": page("let n = 0; setInterval(() => ++n == 200 && show(), 30)"),
    "animation-loop": page("(function f(t) { t > 6000 ? show() : requestAnimationFrame(f) })(0)"),
    "idle-time": page("requestIdleCallback(d => { while (d.timeRemaining() > 0); show() })"),
    "signal-timeout": page("AbortSignal.timeout(4000).onabort = () => show()"),
    "delayed-task": page("scheduler.postTask(() => show(), {delay: 4000})"),
    "long-animation": page("$('h2').animate({opacity: [0, 1]}, 6000).onfinish = () => show()"),
    "event-times": page("setTimeout(() => { const t = performance.now(); new Event('a').timeStamp >= t && show() }, 3000)"),
    "late-request": page("setTimeout(() => get('a').then(t => setTimeout(show, 2000, t)), 3000)", {"a": data(after=0.2)}),
    "late-module": page(f"setTimeout(() => {{ {RACE} import('./a.js').then(done) }}, 2000)", {"a.js": javascript("", after=0.4)}),
    "late-frame": page("setTimeout(() => $('h2').innerHTML = '<iframe src=@OTHER@a></iframe>', 3000)", {"a": js("setTimeout(show, 3000)")}),
    "late-link": page("setTimeout(() => $('h2').innerHTML = '<a href=b>b</a>', 3000)", {"b": "@WORD@"}, at="b"),
    "timer-in-a-worker": page("new Worker('w.js').onmessage = () => show()", {"w.js": javascript("setTimeout(postMessage, 5000, 1)")}),
    "busy-worker": page(RACE + "const w = new Worker('w.js'); w.onmessage = done; w.postMessage(1)", {"w.js": javascript(f"onmessage = () => {{ {SPIN} postMessage(1) }}")}),
    "socket-before-its-timeout": page(RACE + "new WebSocket(location.href.replace('http', 'ws') + 'a').onmessage = done", {"a": socket}),
    "database-before-its-timeout": page(RACE + "indexedDB.open('a').onsuccess = done"),
    "poll": page("show(); setInterval(() => get('polled?' + Date.now()).then(put), 1000)", {"polled": data("Ropes")}),
    "poll-with-news": page(SLIDES + "setInterval(() => get('a').then(() => put(slides[n++ % 5])), 1000)", {"a": data("")}),
    "moves-on": page("show(); setTimeout(() => location = 'b', 2000)", {"b": "Another page"}),
    "moves-on-is-a-link": page("setTimeout(() => location = 'b', 2000)", {"b": "@WORD@"}, at="b"),
    "splash": page("setTimeout(() => location = 'b', 2000)", {"b": "@WORD@"}, "<p>One moment", at="b"),
    "timer-asks-to-show": page("show(); setTimeout(() => post().then(d => put(d.text)), 3000)", POSTED, end="partial/held-back"),
    "timer-reports": page("show(); setTimeout(post, 3000)", POSTED),
    "heartbeat": page("show(); setInterval(() => post().then(d => d.expired), 7000)", POSTED),
    "heartbeat-by-timeouts": page("show(); (function f() { setTimeout(() => (f(), post().then(d => d.expired)), 2000) })()", POSTED),
    "phone-by-query": page("matchMedia('(max-width: 600px)').onchange = () => show()"),
    "phone-by-resize": page("let t; onresize = () => { clearTimeout(t); t = setTimeout(() => innerWidth < 500 && put(W), 200) }"),
}  # fmt: skip


@pytest.fixture(scope="module")
def outcome():
    return run(CASES)


@pytest.mark.parametrize("name", CASES)
def test_late_text(outcome, name):
    outcome.check(name)


def test_a_poll_that_brings_nothing_is_asked_twice(outcome):
    assert sum(seen.path.startswith("/poll/polled") for seen in outcome.site.requests) == 2


def test_no_timer_posts_and_no_page_is_loaded_twice(outcome):
    assert not [seen.path for seen in outcome.site.requests if seen.path.endswith("posted")]
    assert not [line for line in outcome.notes if " again: " in line]


def test_a_jump_and_a_phone_reach_no_other_page():
    changes = (
        "setTimeout(() => { document.cookie = 'late=1; path=/'; localStorage.late = 1 }, 3000); onresize = () => 0;"
    )
    is_clean = "document.cookie || localStorage.late || innerWidth < 1280 || show();"
    outcome = run(dict.fromkeys(("one", "two"), page(is_clean + changes)), threads=1)
    for name in outcome.cases:
        outcome.check(name)


def test_a_signed_in_hunt_reads_guards_and_clocks_frames_in_processes_of_their_own(monkeypatch):
    added, add_frame = [], Tab.add_frame
    monkeypatch.setattr(Tab, "add_frame", lambda *arguments: (added.append(1), add_frame(*arguments)))
    names = "foreign-frame foreign-frame-request nested-frames frame-messages passing-in-frame hidden-frame".split()
    frame = PROSE + '<iframe src="@OTHER@a" width="600" height="400"></iframe>'
    cases = {name: test_hidden.CASES[name] for name in names} | {
        "late-frame": CASES["late-frame"],
        "feed-in-frame": test_exploring.SCROLLING["feed-in-frame"],
        "frame-posts": Case(frame, {"a": page("setTimeout(() => (post(), show()), 3000)").page, **POSTED}),
        "frame-fails": Case("@WORD@" + frame, {"a": Answer(status=503)}, end="partial/frame"),
    }
    outcome = run(cases, header=["Cookie: session=1"])
    for name in cases:
        outcome.check(name)
    assert len(added) >= len(cases)
    assert not [seen.path for seen in outcome.site.other.requests if seen.path.endswith("posted")]


def test_a_slow_timer_s_text_is_not_put_down_to_a_press(monkeypatch):
    calm = PageWait.calm
    monkeypatch.setattr(PageWait, "calm", lambda *arguments: (time.sleep(3), calm(*arguments)))
    code = "setTimeout(show, 3000); $('button').onclick = () => {}"
    outcome = run({"late": Case(js(code, f"{PROSE}<button>Open</button>"))})
    outcome.check("late")
    assert not outcome.hits[0].after


def test_text_that_comes_between_two_of_our_steps_is_kept(monkeypatch):
    """On a busy machine a page's timers fire in real time, after its text is taken and before its clock is run ahead."""
    go_on = PageReader._go_on
    monkeypatch.setattr(PageReader, "_go_on", lambda reader: (time.sleep(1.5), go_on(reader)))
    text, late = "<p>" + "Some words. " * 20, "setTimeout(show, 1000);"
    cases = {
        "before-running-ahead": Case(js(late, text)),
        "before-pressing": Case(js(late + "$('button').onclick = () => show('More')", text + "<button>Open</button>")),
    }
    outcome = run(cases)
    for name in cases:
        outcome.check(name)
    assert not any(hit.after for hit in outcome.hits)
