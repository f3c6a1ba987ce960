"""Pages that hang, fail or misbehave, and browsers that die."""

import signal
import threading

import psutil
import pytest

from longinus import hunt
from longinus.browser import tab
from tests.browser.cases import Case, data, hang, js, run, word_of
from tests.web_server import Answer, javascript, scripted

BUSY = "for (;;);"
LOCAL = "file://" + __file__
STUCK = {"end": "partial/timeout"}


def asks(answer, url="a", **more):
    return Case(js(f"fetch('{url}').then(r => r.text()).catch(() => 0); setTimeout(show, 99)"), {"a": answer}, **more)


def reset(request):
    request.reset()


CASES = {
    "own-request-hangs": asks(hang, end="partial/pending"),
    "foreign-request-hangs": asks(hang, "@OTHER@a"),
    "own-script-hangs": Case('<script src="a"></script>@WORD@', {"a": hang}, end="partial/pending"),
    "foreign-script-hangs": Case('<script src="@OTHER@a"></script>' + js("setTimeout(show, 99)"), {"a": hang}),
    "foreign-style-hangs": Case('<link rel="stylesheet" href="@OTHER@a">' + js("onload = () => show()"), {"a": hang}),
    "foreign-frame-hangs": Case(
        '<iframe src="@OTHER@a"></iframe>' + js("onload = () => show()"), {"a": hang}, end="partial/frame"
    ),
    "hidden-foreign-frame-hangs": Case(
        '<iframe src="@OTHER@a" hidden></iframe>' + js("onload = () => show()"), {"a": hang}
    ),
    "own-frame-hangs": Case('<iframe src="a"></iframe>@WORD@', {"a": hang}, end="partial/pending"),
    "beacon-hangs": Case(js("navigator.sendBeacon('a'); setTimeout(show, 99)"), {"a": hang}),
    "video-hangs": Case(js("setTimeout(show, 99)", '<video src="a" autoplay></video>'), {"a": hang}),
    "event-stream-hangs": Case(js("new EventSource('a'); setTimeout(show, 99)"), {"a": hang}),
    "quick-poll": Case(js("setInterval(() => fetch('a?' + Date.now()), 150); setTimeout(show, 300)"), {"a": data("")}),
    "counting-poll": Case(
        js("let n = 0; setInterval(() => fetch('a?' + n++), 200); setTimeout(show, 300)"), {"a": data("")}
    ),
    "data-500": asks(Answer(status=500), end="partial/resource"),
    "data-404": asks(Answer(status=404)),
    "data-reset": asks(reset, end="partial/resource"),
    "foreign-data-500": asks(Answer(status=500), "@OTHER@a", end="partial/resource"),
    "foreign-data-404": asks(Answer(status=404), "@OTHER@a"),
    "script-500": Case('<script src="a"></script>@WORD@', {"a": Answer(status=500)}, end="partial/resource"),
    "style-500": Case('<link rel="stylesheet" href="a">' + js("show()"), {"a": Answer(status=500)}),
    "worker-500": Case(js("new Worker('a'); show()"), {"a": Answer(status=500)}, end="partial/resource"),
    "worker-404": Case(js("new Worker('a'); new SharedWorker('b'); show()")),
    "worker-data-500": Case(
        js("new Worker('w'); show()"), {"w": javascript("fetch('a')"), "a": Answer(status=500)}, end="partial/resource"
    ),
    "script-throws": Case(js("setTimeout(show, 99); Promise.reject(1); throw 1")),
    "busy": Case(js(BUSY) + "@WORD@", **STUCK),
    "busy-late": Case(js(f"setTimeout(() => {{ show(); {BUSY} }}, 300)"), **STUCK),
    "busy-frame": Case(js("show()", '<iframe src="a"></iframe>'), {"a": js(BUSY)}, **STUCK),
    "busy-after-the-wait": Case(js(f"show(); setTimeout(() => {{ {BUSY} }}, 20000)")),
    "local-file": Case(
        js(
            f"""fetch('{LOCAL}').then(r => r.text()).then(() => show(), () => 0); location = '{LOCAL}'""",
            f'<iframe src="{LOCAL}"></iframe><object data="{LOCAL}"></object>',
        ),
        at=None,
    ),
    "window": Case(js("open('unasked'); $('form').submit(); show()", '<form action="unasked" target="_blank"></form>')),
    "download": Case(
        js(
            "$('a').href = URL.createObjectURL(new Blob(['x'])); $('a').click(); setTimeout(show, 99)",
            '<a download="saved.txt"></a>',
        )
    ),
}


@pytest.fixture(scope="module")
def outcome():
    # Spelled out, so that a page which could read this file would be a hit.
    assert word_of("local-file") == "zq7eb3663e"
    return run(CASES, timeout=15, threads=32)


@pytest.mark.parametrize("name", CASES)
def test_fault(outcome, name):
    outcome.check(name)


def test_no_window_is_opened(outcome):
    assert not [seen.path for seen in outcome.site.requests if "unasked" in seen.path]


LEAVES = """localStorage.a = sessionStorage.a = name = 'x'; history.pushState(0, '', '?a');
onunload = onpagehide = onbeforeunload = () => { localStorage.b = 'x' }; setInterval(() => localStorage.c = 'x', 5)"""
CLEAN = "localStorage.length + sessionStorage.length + name.length || show();"
DATABASE = "indexedDB.open('a').onupgradeneeded = () => %s"


@pytest.mark.parametrize(
    "page",
    [
        Case(js(CLEAN + LEAVES)),
        Case(js("indexedDB.cmp(0, 0); new ResizeObserver(() => 0).observe(document.body);" + CLEAN + LEAVES)),
        Case(js(DATABASE % "show()")),
        Case(js("new Worker('w').onmessage = () => show()"), {"w": javascript(DATABASE % "postMessage(0)")}),
        Case(js(f"show(); onpagehide = onunload = onbeforeunload = () => {{ {BUSY} }}")),
        Case(js(f"show(); for (const type of ['beforeunload', 'unload']) addEventListener(type, () => {{ {BUSY} }})")),
    ],
    ids=["storage", "observer", "database", "worker-database", "busy-on-leaving", "listens-for-it"],
)
def test_a_page_leaves_nothing_to_the_next_in_its_tab(page):
    cases = dict.fromkeys(("one", "two"), page)
    outcome = run(cases, threads=1)
    for name in cases:
        outcome.check(name)


def own_processes(kind):
    """Those of this test's browser: "driver", "browser" or "renderer"."""
    found = []
    for process in psutil.Process().children(recursive=True):
        try:
            line = " ".join(process.cmdline())
        except psutil.Error:
            continue
        is_browser = "--remote-debugging-pipe" in line and "--type=" not in line
        if {"driver": "driver --port" in line, "browser": is_browser, "renderer": "--type=renderer" in line}[kind]:
            found.append(process)
    return found


def strike(kind, number):
    victims = own_processes(kind)
    for process in victims:
        try:
            process.send_signal(number)
        except psutil.NoSuchProcess:
            continue
    return victims


def hunt_with(serve, trigger, **options):
    """Six pages, of which the third asks for `trigger`."""
    pages = {f"/{n}": scripted(f"fetch('{'trigger' if n == 2 else 'a'}').then(() => show())") for n in range(6)}
    site = serve(pages | {"/trigger": trigger, "/a": "ok"})
    with hunt("zebra", [site / path for path in pages], **options) as hits:
        found = sorted(int(hit.url[-1]) for hit in hits)
    return found, {page.url[-1]: (page.state.value, page.reason.value) for page in hits.summary.problems}


@pytest.mark.skipif(not psutil.POSIX, reason="needs signals")
@pytest.mark.parametrize(
    ("kind", "name"), [("renderer", "SIGKILL"), ("browser", "SIGKILL"), ("driver", "SIGKILL"), ("browser", "SIGSTOP")]
)
def test_what_dies_is_replaced(serve, monkeypatch, kind, name):
    monkeypatch.setattr(tab, "_OPEN_SECONDS", 4)
    first, victims = threading.Lock(), []

    def trigger(_):
        if first.acquire(blocking=False):
            victims.extend(strike(kind, getattr(signal, name)))
        return "ok"

    assert hunt_with(serve, trigger, threads=2, timeout=6) == ([0, 1, 2, 3, 4, 5], {})
    assert victims
    assert not own_processes("browser")


@pytest.mark.skipif(not psutil.POSIX, reason="needs signals")
@pytest.mark.long
def test_the_wait_for_a_frozen_tab_is_not_taken_from_its_page(serve, monkeypatch):
    monkeypatch.setattr(tab, "_OPEN_SECONDS", 4)
    page, victims = scripted("show()"), []

    def freeze(_):
        victims.extend(() if victims else strike("browser", signal.SIGSTOP))
        return page

    site = serve({"/": page + '<a href="next">Next</a>', "/next": freeze})
    with hunt("zebra", site.url, timeout=6) as hits:
        assert [hit.url for hit in hits] == [site.url, site / "next"]
    assert victims and hits.summary.complete


@pytest.mark.skipif(not psutil.POSIX, reason="needs signals")
@pytest.mark.long
def test_a_page_that_always_kills_its_tab_is_the_only_one_lost(serve):
    def trigger(_):
        strike("renderer", signal.SIGKILL)
        return "ok"

    assert hunt_with(serve, trigger, threads=3) == ([0, 1, 3, 4, 5], {"2": ("unread", "crash")})


def test_a_wait_that_the_timeout_cuts_short_is_reported():
    chain = "n = 0; setInterval(() => { for (end = Date.now() + 500; Date.now() < end; ); ++n > 20 && show() }, 20)"
    outcome = run({"chain": Case(js(chain), at=None, **STUCK)}, timeout=4)
    outcome.check("chain")
