"""Animations move with the page's clock, and what their ends bring is read."""

# ruff: noqa: E501

import pytest

from tests.browser.cases import TALL, Case, js, run

TAB = "<button role=tab>Care</button><b style=display:block>Oak</b>"
FADE = "<style>@keyframes f { to { opacity: 0; visibility: hidden } }</style>"
TOAST = f"{FADE}<p>{'Oak, ash and elm. ' * 20}</p><aside style='animation: f .3s 8s forwards'><button>Show more</button></aside>{TALL}"
WORDS = "<style>@keyframes w { 0% { content: 'makers' } 90% { content: '@WORD@' } } b::after { content: ''; RULE }</style><b>We are </b>"
CASES = {
    "of-no-length": Case(js("$('button').onclick = () => $('b').animate([], 0).onfinish = () => show()", TAB)),
    "chain": Case(js("const on = n => n ? $('b').animate({opacity: 0}, n % 2 * 400).onfinish = () => on(n - 1) : show(); $('button').onclick = () => on(6)", TAB)),
    "endless-chain": Case(js("const on = () => $('b').animate({opacity: 0}, 400).onfinish = on; $('button').onclick = () => (on(), show())", TAB)),
    "endless-chain-of-no-length": Case(js("const on = () => $('b').animate([], 0).onfinish = on; on(); $('button').onclick = () => fetch('a').then(() => show())", TAB)),
    "cancelled": Case(js("onunhandledrejection = () => show(); $('b').animate({opacity: 0}, 400).cancel()", "<b>Oak</b>"), at=None),
    "in-a-drawing": Case(js("$('path').onanimationend = () => show()", f"{FADE}<svg><path d='M0 0L9 9' style='animation: f .2s'/></svg>")),
    "polled": Case(js("const t = setInterval(() => getComputedStyle($('b')).opacity == 0 && (clearInterval(t), show()), 300)", f"{FADE}<b style='animation: f 3s forwards'>Oak</b>")),
    "toast": Case(js("onscroll = () => {}; $('button').onclick = () => show()", TOAST)),
    "toast-that-is-heard": Case(js("onscroll = onanimationend = () => {}; $('button').onclick = () => show()", TOAST)),
    "words-of-keyframes": Case(js("", WORDS.replace("RULE", "animation: w 9s infinite step-end"))),
    "words-of-unused-keyframes": Case(js("", WORDS.replace("RULE", "")), at=None),
}  # fmt: skip


@pytest.fixture(scope="module")
def outcome():
    return run(CASES)


@pytest.mark.parametrize("name", CASES)
def test_an_animated_page(outcome, name):
    outcome.check(name)
