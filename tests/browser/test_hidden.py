"""Shadow roots, frames, and text that comes and goes."""

# ruff: noqa: E501

import pytest

from tests.browser.cases import Case, data, js, run, word_for
from tests.extract.documents import lines, pdf
from tests.web_server import Answer, html, moved

ROOT = "const root = (e, html, mode = 'closed') => { const r = e.attachShadow({mode}); r.innerHTML = html; return r };"
LATE = js("setTimeout(show, 300)")
AT = "const at = (ms, f) => setTimeout(f, ms), put = t => $('p').textContent = t;"
ADD = "const add = src => document.body.appendChild(Object.assign(document.createElement('iframe'), {src}));"


def frame(src="a", more=""):
    return f'<iframe src="{src}" {more}></iframe>'


def shadow(code, body="<div></div>", files=(), **more):
    return Case(js(ROOT + code, body), dict(files), **more)


def passing(code, body="<p></p>", files=(), **more):
    return Case(js(AT + code, body), dict(files), **more)


SHADOWS = {
    "closed-to-the-page": shadow(
        "const r = root($('div'), ''); $('div').shadowRoot || r.mode == 'open' || r.append(W)"
    ),
    "open-root": shadow("root($('div'), W, 'open')"),
    "closed-root": shadow("setTimeout(() => root($('div'), W), 300)"),
    "nested-roots": shadow("root(root(root($('div'), '<p>').firstChild, '<span>', 'open').firstChild, W)"),
    "root-on-body": shadow("root(document.body, W)"),
    "custom-element": shadow(
        "customElements.define('x-a', class extends HTMLElement { constructor() { super(); root(this, W) } })",
        "<x-a></x-a><x-a></x-a>",
        count=2,
    ),
    "declared-closed": shadow("", '<div><template shadowrootmode="closed">@WORD@</template></div>'),
    "declared-then-filled": shadow(
        "customElements.define('x-a', class extends HTMLElement { constructor() { super(); this.attachInternals().shadowRoot.append(W) } })",
        '<x-a><template shadowrootmode="closed"></template></x-a>',
    ),
    "declared-by-script": shadow("$('div').setHTMLUnsafe(`<p><template shadowroot${'mode'}=closed>${W}</template>`)"),
    "declared-by-write": shadow("document.write(`<p><template shadowroot${'mode'}=closed>${W}</template></p>`)"),
    "cloned-root": shadow(
        "const p = document.createElement('p'); p.attachShadow({mode: 'closed', clonable: true}).append(W); document.body.append(p.cloneNode(true))"
    ),
    "slots-in-order": shadow(
        "root($('div'), `<slot name=a></slot> ${W} <slot></slot>`)",
        '<div>last<b slot="a">first</b></div>',
        keyword="first @WORD@ last",
    ),
    "slot-through-slot": shadow(
        "root(root($('div'), `<span>${W} <slot></slot></span>`).firstChild, 'first <slot></slot> end')",
        "<div>last</div>",
        keyword="first @WORD@ last end",
    ),
    "slot-by-hand": shadow(
        "const r = $('div').attachShadow({mode: 'open', slotAssignment: 'manual'}); r.innerHTML = `<slot></slot> ${W} <slot></slot>`; r.firstChild.assign($('i')); r.lastChild.assign($('b'))",
        "<div><b>last</b><i>first</i></div>",
        keyword="first @WORD@ last",
    ),
    "slot-fallback": shadow("root($('div'), `<slot>${W}</slot>`)"),
    "hosts-as-blocks": shadow(
        "root($('span'), `<style>:host {display: block}</style>${W}`)", "<span></span>last", keyword="@WORD@ last"
    ),
    "root-style": shadow("root($('div'), `<style>.${W} {}</style>`)", at=None),
    "root-link": shadow("root($('div'), '<a href=b>b</a>')", files={"b": "@WORD@"}, at="b"),
    "root-in-paragraph": shadow(
        "root($('span'), `<div>${W}</div><slot></slot>`)", "<p><span>last</span></p>", keyword="@WORD@ last"
    ),
    "root-with-frame": shadow("root($('div'), '<iframe src=a></iframe>')", files={"a": LATE}),
    "root-made-in-frame": shadow(
        "const p = frames[0].document.createElement('p'); root(p, W); document.body.append(p)", "<iframe></iframe>"
    ),
}

FRAMES = {
    "own-frame": Case(frame(), {"a": LATE}),
    "foreign-frame": Case(frame("@OTHER@a"), {"a": LATE}),
    "foreign-frame-request": Case(
        frame("@OTHER@a"), {"a": js("fetch('b').then(r => r.text()).then(show)"), "b": data(after=0.8)}
    ),
    "foreign-frame-observer": Case(
        frame("@OTHER@a"), {"a": js("new IntersectionObserver(() => show()).observe(document.body)", "x")}
    ),
    "nested-frames": Case(frame("@OTHER@a"), {"a": frame("b"), "b": frame("c"), "c": LATE}),
    "frame-messages": Case(
        js("onmessage = e => show(e.data)", frame("@OTHER@a")),
        {"a": js("setTimeout(() => parent.postMessage(W, '*'), 99)")},
    ),
    "srcdoc": Case('<iframe srcdoc="<p>@WORD@"></iframe>'),
    "srcdoc-link": Case('<iframe srcdoc="<a href=b>b</a>"></iframe>', {"b": "@WORD@"}, at="b"),
    "data-frame": Case(frame("data:text/html,<p>@WORD@")),
    "blob-frame": Case(js(ADD + "add(URL.createObjectURL(new Blob([W], {type: 'text/html'})))")),
    "written-frame": Case(js("const d = frames[0].document; d.write(W); d.close()", "<iframe></iframe>")),
    "filled-frame": Case(js("frames[0].document.body.append(W)", "<iframe></iframe>")),
    "sandboxed": Case(frame(more="sandbox"), {"a": "@WORD@"}),
    "sandboxed-root": Case(frame(more="sandbox"), {"a": '<p><template shadowrootmode="open">@WORD@</template></p>'}),
    "sandboxed-srcdoc": Case('<iframe sandbox srcdoc="@WORD@"></iframe>'),
    "sandboxed-scripts": Case(frame(more='sandbox="allow-scripts"'), {"a": LATE}),
    "sandboxed-real-time": Case(js("indexedDB.open('a')", frame(more="sandbox")), {"a": "@WORD@"}),
    "frameset": Case(
        Answer('<frameset cols="*,*"><frame src="a"><frame src="b"></frameset>'), {"a": "menu", "b": LATE}
    ),
    "object-frame": Case(js("", '<object data="a"></object>'), {"a": "@WORD@"}, at="a"),
    "frame-touched-early": Case(
        js("frames[0].document.body", frame()),
        {"a": js(AT + "at(99, () => put(W)); at(300, () => put('x'))", "<p></p>")},
    ),
    "frame-replaced-by-source": Case(
        js("setTimeout(() => $('iframe').src = '@OTHER@b', 300)", frame()), {"a": "x", "b": LATE}
    ),
    "many-frames": Case(frame() * 30 + frame("b"), {"a": "x", "b": LATE}),
    "late-frame": Case(js(ADD + "setTimeout(add, 450, 'a')"), {"a": Answer(html(LATE), after=0.2)}),
    "lazy-frame": Case('<p style="height:30000px"></p>' + frame(more='loading="lazy"'), {"a": LATE}),
    "hidden-frame": Case(frame("@OTHER@a", "hidden"), {"a": js("requestAnimationFrame(() => show())")}),
    "removed-frame": Case(
        js("$('iframe').onload = e => setTimeout(() => e.target.remove(), 99)", frame()), {"a": "@WORD@"}
    ),
    "moving-frame": Case(frame(), {"a": js("show(); setTimeout(() => location = 'b', 99)"), "b": "@WORD@"}),
    "reloading-frame": Case(frame(), {"a": js("show(); setTimeout(() => location.reload(), 200)")}),
    "redirected-frame": Case(frame(), {"a": moved("@OTHER@b"), "b": LATE}),
    "frame-link": Case(frame("in/a"), {"in/a": '<a href="b">b</a>', "in/b": "@WORD@"}, at="in/b"),
    "frame-that-breaks-out": Case("@WORD@" + frame("@OTHER@a"), {"a": js("top.location = 'b'"), "b": "other"}),
    "frame-in-itself": Case(js("self == top && show()", frame("?again"))),
    "same-frame-twice": Case(frame() + frame(), {"a": "@WORD@"}, count=2),
    "frame-refuses-framing": Case(frame("@OTHER@a"), {"a": Answer("@WORD@", headers={"X-Frame-Options": "DENY"})}),
    "frame-fallback-text": Case('<iframe src="a">@WORD@</iframe>', {"a": "x"}, at=None),
    "missing-frame": Case("@WORD@" + frame()),
    "failing-own-frame": Case("@WORD@" + frame(), {"a": Answer(status=500)}, end="partial/frame"),
    "failing-foreign-frame": Case("@WORD@" + frame("@OTHER@a"), {"a": lambda request: request.reset()}),
    "forbidden-own-frame": Case(frame("forbidden"), {"forbidden": "@WORD@"}, at=None, end="partial/frame"),
    "forbidden-foreign-frame": Case(frame("@OTHER@forbidden"), {"forbidden": "@WORD@"}, at=None),
    "script-frame": Case(js(ADD + "add(`javascript:'<p>${W}'`)")),
    "empty-frame": Case("@WORD@" + frame(), {"a": Answer(status=204)}),
    "picture-frame": Case("@WORD@" + frame(), {"a": Answer(b"GIF89a\1\0\1\0\0\0\0;", "image/gif")}),
    "posted-frame": Case(
        js("$('form').submit()", '<iframe name="f"></iframe><form method="post" action="a" target="f"></form>'),
        {"a": LATE},
    ),
    "refreshed-frame": Case(frame(), {"a": '<meta http-equiv="refresh" content="0; url=@OTHER@b">', "b": LATE}),
    "frame-for-others-only": Case(
        "@WORD@" + frame(),
        {"a": Answer("x", headers={"Content-Security-Policy": "frame-ancestors 'none'"})},
        end="partial/frame",
    ),
    "frame-of-an-app": Case("@WORD@" + frame("app://open")),
    "srcdoc-closed-root": Case(
        '<iframe srcdoc="&lt;p>&lt;template shadowrootmode=closed>@WORD@&lt;/template>"></iframe>'
    ),
    "text-frame": Case(frame(), {"a": data()}),
    "pdf-frame": Case(frame(), {"a": lambda request: Answer(pdf(lines(word_for(request))), "application/pdf")}),
}

PASSING = {
    "replaced": passing("at(100, () => put(W)); at(200, () => put('next'))"),
    "replaced-at-once": passing("at(0, () => put('next'))", "<p>@WORD@</p>"),
    "edited": passing(
        "at(100, () => $('p').firstChild.data = W); at(200, () => $('p').firstChild.data = 'b')", "<p>a</p>"
    ),
    "flipping": passing("let n = 0; setInterval(() => put(n++ % 2 ? 'other' : W + ' ' + n), 40)"),
    "typed": passing("let n = 0; setInterval(() => put((W + ' and more').slice(0, ++n)), 10)"),
    "moved": passing("at(100, () => $('div').append($('p')))", "<p>@WORD@</p><div></div>"),
    "drawn-again": passing(
        "at(100, () => $('div').innerHTML += '<p>more</p>')", "<div><p>@WORD@</p><p>@WORD@</p></div>", count=2
    ),
    "phrase-over-tags": passing(
        "at(100, () => $('b').textContent = W); at(200, () => $('b').textContent = 'x')",
        "<p>first <b></b> last</p>",
        keyword="first @WORD@ last",
    ),
    "passing-title": passing("at(100, () => document.title = W); at(200, () => document.title = 'next')"),
    "passing-link": passing("at(100, () => $('a').remove())", '<a href="b">b</a>', {"b": "@WORD@"}, at="b"),
    "passing-script": passing("at(100, () => $('script').remove()) // @WORD@", at=None),
    "passing-in-root": passing(
        "const r = $('p').attachShadow({mode: 'closed'}); r.append(W); at(100, () => r.innerHTML = 'x')"
    ),
    "passing-declared-root": passing(
        "$('p').shadowRoot.innerHTML = 'x'", '<p><template shadowrootmode="open">@WORD@</template></p>'
    ),
    "passing-cell": passing(
        "at(100, () => $('tr').remove())", "<table><tr><td>@WORD@</td><td>b</td></tr></table>", keyword="@WORD@ b"
    ),
    "passing-in-frame": Case(frame("@OTHER@a"), {"a": js(AT + "put(W); at(100, () => put('x'))", "<p></p>")}),
    "written-over": passing(
        "onload = () => at(100, () => { document.write('next'); document.close() })", "<p>@WORD@</p>"
    ),
}

CASES = SHADOWS | FRAMES | PASSING


@pytest.fixture(scope="module")
def outcome():
    return run(CASES)


@pytest.mark.parametrize("name", CASES)
def test_hidden_text(outcome, name):
    outcome.check(name)
