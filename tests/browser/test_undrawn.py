"""A page that is loaded in a hidden tab, to save its frames, shows all that it would in a visible one."""

# ruff: noqa: E501

import pytest

from longinus.browser.tab import Tab
from tests.browser.cases import TALL, Case, data, js, run
from tests.web_server import Answer

FADE = "<style>@keyframes f { to { opacity: .5 } } b { animation: f .2s }</style>"
FETCHED = "fetch('text').then(r => r.text()).then(show)"
CASES = {
    "is-visible": Case(js("document.hidden || document.visibilityState != 'visible' || !document.hasFocus() || show()")),
    "never-hears-that-it-is-shown": Case(
        js("onfocus = document.onvisibilitychange = () => show(); new ResizeObserver(() => {}).observe(document.body)", "Oak"),
        at=None,
    ),
    "frames": Case(js("let n = 0; const on = () => ++n > 20 ? show() : requestAnimationFrame(on); on()")),
    "idle": Case(js("requestIdleCallback(() => show())")),
    "size": Case(js("const o = new ResizeObserver(() => (o.disconnect(), show())); o.observe($('b'))", "<b style=display:block>Oak</b>")),
    "in-view": Case(js("new IntersectionObserver(([e]) => e.isIntersecting && show()).observe($('b'))", "<b>Oak</b>")),
    "below": Case(js("new IntersectionObserver(([e], o) => e.isIntersecting && (o.disconnect(), show())).observe($('b'))", f"{TALL}<b>Oak</b>")),
    "paint": Case(js("new PerformanceObserver((_, o) => (o.disconnect(), show())).observe({type: 'paint', buffered: true})", "Oak")),
    "largest-paint": Case(js("new PerformanceObserver((_, o) => (o.disconnect(), setTimeout(show, 2000))).observe({entryTypes: ['largest-contentful-paint']})", "Oak")),
    "own-scroll": Case(js("addEventListener('scroll', () => show(), {once: true}); scrollTo(0, 99)", TALL)),
    "own-focus": Case(js("$('b').addEventListener('focus', () => show(), {once: true}); $('b').focus()", "<b tabindex=-1>Oak</b>")),
    "autofocus": Case(js("", "<b tabindex=-1 autofocus onfocus='this.onfocus = null; show()'>Oak</b>")),
    "animation": Case(js("$('b').addEventListener('animationend', () => show())", f"{FADE}<b>Oak</b>")),
    "animation-by-attribute": Case(js("", f"{FADE}<b onanimationend='show()'>Oak</b>")),
    "animation-by-property": Case(js("$('b').onanimationend = () => show()", f"{FADE}<b>Oak</b>")),
    "animation-by-script": Case(js("$('b').animate({opacity: 0}, 200).finished.then(() => show())", "<b>Oak</b>")),
    "transition": Case(js("$('b').ontransitionend = () => show(); $('b').offsetTop; $('b').style.opacity = 0", "<b style='transition: .2s'>Oak</b>")),
    "view-transition": Case(js("onload = () => document.startViewTransition(() => {}).ready.then(() => show())", "Oak")),
    "dialog": Case(js("$('dialog').onclose = () => show(); $('dialog').show(); $('dialog').close()", "<dialog>Oak</dialog>")),
    "fonts": Case(js("document.fonts.ready.then(() => show())", "Oak")),
    "object": Case(js("", "<object data=part type=text/html></object>"), {"part": "@WORD@"}, at="part"),
    "late-embed": Case(js("setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<embed src=part type=text/html onload=show()>'), 300)", "Oak"), {"part": "Elm"}),
    "lazy-frame": Case(js("", f"{TALL}<iframe loading=lazy src=part></iframe>"), {"part": "@WORD@"}),
    "lazy-image": Case(js("", "Oak<img loading=lazy src=a.svg onload='show()'>"), {"a.svg": Answer('<svg xmlns="http://www.w3.org/2000/svg"/>', "image/svg+xml")}),
    "skipped-content": Case(js("$('div').addEventListener('contentvisibilityautostatechange', () => show(), {once: true})", "<div style='content-visibility: auto'>Oak</div>")),
    "skipped-text": Case(js("setTimeout(() => $('b').innerText && show(), 100)", "<div style='content-visibility: auto'><b>Oak</b></div>")),
    "place": Case(js("navigator.geolocation.getCurrentPosition(() => show(), () => show())", "Oak")),
    "late-timer": Case(js(f"setTimeout(() => {FETCHED}, 4000)", "Oak"), {"text": data()}),
    "press": Case(js(f"$('button').onclick = () => requestAnimationFrame(() => {FETCHED})", "<button>Details</button>"), {"text": data()}),
    "phone": Case(js("matchMedia('(max-width: 500px)').onchange = e => e.matches && show()", "Oak")),
}  # fmt: skip


@pytest.fixture(scope="module")
def outcome():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Tab, "hide_unless_it_needed_frames", lambda tab: tab.show(not tab._one_pixel))
        return run(CASES)


@pytest.mark.parametrize("name", CASES)
def test_a_hidden_page(outcome, name):
    outcome.check(name)


def test_only_a_page_after_one_that_needed_no_frames_is_loaded_hidden(monkeypatch):
    start, was_shown = Tab.hide_unless_it_needed_frames, []
    monkeypatch.setattr(Tab, "hide_unless_it_needed_frames", lambda tab: (start(tab), was_shown.append(tab._is_shown)))
    plain = Case(js("show()"))
    run({"a": plain, "b": plain, "c": CASES["size"], "d": plain, "e": plain}, threads=1, press=False)
    assert was_shown == [True, False, False, True, False]
