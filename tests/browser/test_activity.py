"""What the browser reports of a page: its failed requests, those that we held back, and the files that it loaded."""

# ruff: noqa: C408, E501

import json
from dataclasses import replace

import pytest

from longinus.browser.pool import Pool
from tests.browser.cases import TALL, Case, data, js, run
from tests.command import hunt
from tests.web_server import Answer, javascript, links, scripted

CORS = {"Access-Control-Allow-Origin": "*"}
POST = "{method: 'POST', body: 'year=2024'}"
# As a library does it: every answer is read and parsed, whether or not its caller looks at it.
LIBRARY = """const ask = url => new Promise((done, fail) => { const x = new XMLHttpRequest(); x.open('POST', url);
x.onloadend = () => x.status == 200 ? done({data: JSON.parse(x.responseText)}) : fail(); x.send('year=2024') });"""
XHR = "const x = new XMLHttpRequest(); x.open('POST', 'rows');"


def chosen(code, setup="", **files):
    select = "<p>Minutes</p><select id='year'><option>2025<option>2024</select>"
    return Case(js(f"{setup}; $('select').onchange = () => {{ {code} }}", select), files)


HELD = {
    "text": (chosen(f"fetch('rows', {POST}).then(r => r.text()).then(show)"), True),
    "json": (chosen(f"fetch('rows', {POST}).then(r => r.ok && r.json()).then(j => show(j.rows))"), True),
    "stream": (chosen(f"fetch('rows', {POST}).then(r => r.body.getReader().read())"), True),
    "xhr": (chosen(f"{XHR} x.onload = () => show(x.responseText); x.send()"), True),
    "xhr-json": (chosen(f"{XHR} x.responseType = 'json'; x.onload = () => show(x.response.rows); x.send()"), True),
    "library": (chosen("ask('rows').then(r => r.data.forEach(show))", LIBRARY), True),
    "form": (chosen("$('form').submit()", "document.body.insertAdjacentHTML('beforeend', '<form method=post></form>')"), True),
    "worker": (chosen("w.postMessage(1)", "var w = new Worker('w'); w.onmessage = e => show(e.data)", w=javascript(f"onmessage = () => fetch('rows', {POST}).then(r => r.text()).then(postMessage)")), True),
    "beacon": (chosen(f"fetch('rows', {POST})"), False),
    "awaited-beacon": (chosen(f"(async () => (await fetch('rows', {POST})).ok)()"), False),
    "parsed-beacon": (chosen(f"fetch('rows', {POST}).then(r => r.json()).catch(() => 0)"), False),
    "xhr-beacon": (chosen(f"{XHR} x.onload = () => x.status; x.send()"), False),
    "library-beacon": (chosen("ask('rows')", LIBRARY), False),
    "worker-beacon": (chosen("w.postMessage(1)", "var w = new Worker('w')", w=javascript(f"onmessage = () => fetch('rows', {POST})")), False),
    "like": (chosen(f"fetch('likes', {POST}).then(r => r.json()).then(j => show(j.count))"), False),
}  # fmt: skip


def asks(code, answer):
    return Case(js(code, "<p>Reviews</p>"), {"a": answer})


def framed(attributes):
    return Case(f'<p>Jobs</p><iframe src="@OTHER@a" {attributes}></iframe>', {"a": Answer(status=503)})


def busy_once(request, seen=set()):  # noqa: B006
    return data("") if request.path in seen else seen.add(request.path) or Answer(status=503)


BUSY, BUSY_FOR_ALL = Answer(status=429), Answer(status=429, headers=CORS)
FAILED = {
    "read": (asks("fetch('@OTHER@a').then(r => r.json())", BUSY_FOR_ALL), dict(kind="data", status=429, own_site=False, asked_by_own_script=True, answer_read=True)),
    "unread": (asks("fetch('@OTHER@a').then(() => 0)", BUSY_FOR_ALL), dict(answer_read=False)),
    "kept-from-the-page": (asks("(async () => (await fetch('@OTHER@a')).json())()", BUSY), dict(status=429, error=None, answer_read=True)),
    "kept-and-unawaited": (asks("fetch('@OTHER@a').catch(() => 0)", BUSY), dict(status=429, answer_read=False)),
    "preflight": (asks("fetch('@OTHER@a', {headers: {'X-Key': 1}}).then(r => r.json())", BUSY), dict(answer_read=True)),
    "xhr-read": (asks("const x = new XMLHttpRequest(); x.open('GET', '@OTHER@a'); x.addEventListener('load', () => x.response); x.send()", BUSY), dict(status=429, answer_read=True)),
    "xhr-unread": (asks("const x = new XMLHttpRequest(); x.open('GET', '@OTHER@a'); x.send()", BUSY), dict(answer_read=False)),
    "of-another-script": (Case('<p>Oak</p><script src="@OTHER@s"></script>', {"s": javascript("fetch('@OTHER@a').then(r => r.json())"), "a": BUSY_FOR_ALL}), dict(asked_by_own_script=False)),
    "script": (Case('<p>Oak</p><script src="a"></script>'), dict(kind="script", status=404, own_site=True)),
    "reset": (asks("fetch('a').then(r => r.json())", lambda request: request.reset()), dict(status=None, timed_out=False, no_such_host=False)),
    "asked-again": (asks("fetch('a').then(r => r.ok || fetch('a'))", busy_once), None),
    "frame": (framed('width="900" height="700"'), dict(kind="frame", status=503, visible=True)),
    "tiny-frame": (framed('width="1" height="1"'), dict(visible=False)),
    "hidden-frame": (framed('width="900" height="700" style="visibility:hidden"'), dict(visible=False)),
    "frame-off-the-page": (framed('style="position:absolute;left:-9999px"'), dict(visible=False)),
    "advertisement": (framed('width="300" height="250"'), dict(visible=False)),
}  # fmt: skip
FILES = Case(
    '<link rel="stylesheet" href="s"><script src="j"></script><script src="unwanted"></script><script src="@OTHER@j"></script>'
    + js("fetch('d').then(r => r.text()); $('button').onclick = () => fetch('late').then(r => r.text())", "<button>Open</button>"),
    {"s": Answer("p { color: red }", "text/css"), "j": javascript("1"), "unwanted": javascript("2"), "d": Answer('"Tromsø"', "application/json"), "late": data("Elm")},
)  # fmt: skip


@pytest.fixture(scope="module")
def reported():
    """The activity of each case, by its name, and the hunt's outcome."""
    activities = {}

    def render(pool, job, usual=Pool.render):
        rendered = usual(pool, replace(job, wants_file=lambda url, kind: "unwanted" not in url))
        activities[job.url.split("/")[3]] = rendered.activity
        return rendered

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Pool, "render", render)
        outcome = run({name: case for name, (case, _) in (HELD | FAILED).items()} | {"files": FILES}, timeout=60)
    return activities, outcome


@pytest.mark.parametrize("name", HELD)
def test_a_held_request_asks_to_show_if_the_page_uses_its_answer(reported, name):
    activities, outcome = reported
    held = [(each.method, each.cause, each.click, each.own_site, each.asks_to_show) for each in activities[name].held]
    assert held == [("POST", "press", "#year", True, HELD[name][1])]
    assert not outcome.site.asked(f"/{name}/rows") + outcome.site.asked(f"/{name}/likes")
    assert not activities[name].failures and not [each for each in activities[name].loaded if each.kind == "data"]


@pytest.mark.parametrize("name", FAILED)
def test_failures(reported, name):
    expected, failures = FAILED[name][1], reported[0][name].failures
    assert [{field: getattr(each, field) for field in expected or ()} for each in failures] == [expected] * bool(
        expected
    )


def test_the_files_of_its_own_site(reported):
    loaded = {each.url.rpartition("/")[2]: (each.kind, each.body.decode()) for each in reported[0]["files"].loaded}
    assert loaded == {
        "s": ("style", "p { color: red }"),
        "j": ("script", "1"),
        "d": ("data", '"Tromsø"'),
        "late": ("data", "Elm"),
    }
    assert len(reported[0]["files"].loaded) == 4


@pytest.mark.parametrize("sign_in", [(), ("-H", "Cookie: session=1")], ids=["anyone", "signed-in"])
def test_a_scroll_reads_on_by_post_and_changes_nothing(serve, sign_in):
    code = """let cursor = null; const post = (url, body) => fetch(url, {method: 'POST', body: JSON.stringify(body)});
    const more = () => post('/feed', {list: {topic: 7, cursor}}).then(r => r.json()).then(j => (cursor = j.next, show(j.text)));
    more().then(() => new IntersectionObserver(([seen]) => {
      if (!seen.isIntersecting) return;
      document.cookie = 'seen=1'; localStorage.seen = 1; post('/messages/7/mark-read', {}); cursor && more();
    }).observe(document.querySelector('hr')))"""

    def feed(request):
        if json.loads(request.body)["list"]["cursor"]:
            return Answer('{"text": "zebra"}', "application/json", headers={"Set-Cookie": "far=1"})
        return Answer('{"text": "Oak", "next": "b2Fr"}', "application/json")

    site = serve({"/": scripted(code, f"{TALL}<hr>{links('/next')}"), "/feed": feed, "/next": "Elm"})
    result = hunt("zebra", site.url, *sign_in)
    assert (result.hits, result.summary["complete"]) == (["/"], True)
    assert not site.asked("/messages/7/mark-read")
    assert site.asked("/next")[0].headers.get("Cookie") == ((sign_in and "session=1") or None)
