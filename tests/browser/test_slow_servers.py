"""A server may take its time to answer on a socket. The page is waited for while it shows that it is waiting."""

import time

import pytest

from tests.browser.cases import TALL, Case, js, run, word_for
from tests.browser.test_presses import LIVE, handshake

SPINNER = (
    "<style>@keyframes s { to { rotate: 1turn } }</style><div class=spinner style='animation: s 1s infinite'>·</div>"
)
BUSY, DONE = "$('main').classList.add('is-busy')", "$('main').classList.remove('is-busy')"


def slow(request):
    """It says at once that it has heard, and answers later than a silent socket is waited for."""
    handshake(request)
    while len(head := request.rfile.read(2)) == 2 and head[0] == 0x81:
        request.rfile.read(4 + (head[1] & 127))
        request.wfile.write(b"\x81\x02ok")
        time.sleep(2)
        request.wfile.write(b"\x81\x0a" + word_for(request).encode())


def app(code, done="", body="", **fields):
    start = f"const s = {LIVE}; s.onmessage = e => {{ if (e.data != 'ok') {{ show(e.data); {done} }} }};"
    return Case(js(start + code, f"<main>Oak</main>{body}"), {"live": slow}, **fields)


def at_first(sign, *arguments, **fields):
    return app(f"s.onopen = () => {{ s.send('view'); {sign} }}", *arguments, **fields)


CASES = {
    "class": at_first(BUSY, DONE),
    "attribute": at_first("$('main').ariaBusy = true", "$('main').ariaBusy = false"),
    "spinner": at_first("", "$('.spinner').remove()", SPINNER),
    "tab": app(f"$('button').onclick = () => {{ s.send('tab'); {BUSY} }}", DONE, "<button role=tab>Care</button>"),
    "busy-with-what-we-held-back": app(
        f"show(); $('button').onclick = () => {{ s.send('c17'); {BUSY} }}", body="<button>Frob</button>"
    ),
    "busy-for-ever": at_first(BUSY, end="partial/pending"),
    "wrapper-named-so": app("show(); $('div').classList.add('wide')", body="<div class=nested-loading>Elm</div>"),
    "status-of-an-order": app("show(); $('span').className = 'pending'", body="<span>Open</span>"),
    "broken-picture": app("show(); $('img').className = 'is-loading'", body="<img alt=Elm>"),
    "bar-with-a-value": app("show()", body=SPINNER.replace("class=spinner", "role=progressbar aria-valuenow=75")),
    "spinner-in-a-closed-drawer": app("show()", body=f"<aside style='position:fixed;left:100%'>{SPINNER}</aside>"),
    "spinner-out-of-sight": app("show()", body=TALL + SPINNER),
    "busy-with-no-socket": Case(js(f"show(); {BUSY}", "<main>Oak</main>")),
}


@pytest.fixture(scope="module")
def outcome():
    return run(CASES, patience=5)


@pytest.mark.parametrize("name", CASES)
def test_a_slow_answer(outcome, name):
    outcome.check(name)


def test_a_page_that_shows_no_sign_gets_its_wait_in_real_time():
    run({"no-sign": at_first("")}, wait=3500).check("no-sign")
