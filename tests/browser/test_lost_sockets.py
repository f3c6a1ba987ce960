"""An app whose socket has closed asks for nothing more. That must not pass for having nothing more to show."""

import pytest

from tests.browser.cases import TALL, Case, js, run, word_for
from tests.browser.test_presses import LIVE, handshake


def server(request):
    """It answers "Care" with the word, hangs up on "bye", and answers any other message with itself."""
    handshake(request)
    while len(head := request.rfile.read(2)) == 2 and head[0] == 0x81:
        mask, masked = request.rfile.read(4), request.rfile.read(head[1] & 127)
        message = bytes(byte ^ mask[at % 4] for at, byte in enumerate(masked))
        if message == b"bye":
            return
        answer = word_for(request).encode() if message == b"Care" else message
        request.wfile.write(bytes([0x81, len(answer)]) + answer)


def app(code, body, **fields):
    start = f"const s = {LIVE}, ask = text => s.readyState == 1 && s.send(text); s.onmessage = e => show(e.data);"
    return Case(js(start + code, body), {"live": server}, **fields)


def on_tabs(code):
    tabs = "".join(f"<button role=tab>{label}</button>" for label in ("Sizes", "Colours", "Care", "Prices"))
    return app(f"document.onclick = ({{ target: {{ textContent: label }} }}) => {{ {code} }}", tabs)


# Each press sets a timer, and the jumps to these add up until the heartbeat seems late.
HEARTBEAT = "window.at ??= Date.now(); setTimeout(() => {}, 1900); Date.now() - at > 1800 ? s.close() : ask(label)"
FEED = "let n = 0; onscroll = () => ++n < 2 ? ask('Oak') : {}"
CASES = {
    "closed-by-the-page": on_tabs(HEARTBEAT),
    "closed-by-the-server": on_tabs("ask(label); if (label != 'Care') ask('bye')"),
    "closed-on-purpose": on_tabs("ask(label); s.onmessage = e => (show(e.data), s.close())"),
    "never-needed": on_tabs("s.close(); show(label == 'Care' ? W : 'About ' + label)"),
    "closed-and-of-no-use": on_tabs("s.close(); if (label == 'Care') show()"),
    "closed-in-a-feed": app(FEED.format("s.close()"), f"Elm{TALL}", at=None, end="partial/held-back"),
    "open-in-a-feed": app(FEED.format("n == 2 && ask('Care')"), f"Elm{TALL}"),
}


@pytest.fixture(scope="module")
def outcome():
    return run(CASES)


@pytest.mark.parametrize("name", CASES)
def test_an_app_that_loses_its_socket(outcome, name):
    outcome.check(name)


def test_a_page_that_does_without_its_socket_is_loaded_once(outcome):
    assert not [line for line in outcome.notes if "never-needed/ again" in line]


def test_one_fresh_load_shows_that_no_control_uses_the_socket(outcome):
    assert sum("of-no-use/ again" in line for line in outcome.notes) == 1
