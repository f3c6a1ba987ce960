"""What is pressed, what that may send, and what comes of it."""

# ruff: noqa: E501

import base64
import hashlib
import shlex
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from longinus.browser import workers
from tests.browser.cases import TALL, Case, data, js, run, word_for, word_of
from tests.command import hunt, longinus
from tests.web_server import Answer, html, javascript, links, scripted

ROOT = Path(__file__).parents[2]
POST = "const post = (url, body = '') => fetch(url, {method: 'POST', body}).then(r => r.text());"
SENT = []  # what reached an address named "act"


def act(request):
    SENT.append(request.path)
    return data("done")


def handshake(request):
    key = request.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
    accept = base64.b64encode(hashlib.sha1(key.encode()).digest())
    request.close_connection = True
    request.wfile.write(
        b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n" % accept
    )


def socket(request):
    handshake(request)
    if (first := request.rfile.read(1)) and first[0] & 15 in (1, 2):
        SENT.append(request.path)


def answering_socket(request):
    """It answers a message of the tab with the word, and takes any other for an act."""
    handshake(request)
    while len(head := request.rfile.read(2)) == 2 and head[0] == 0x81:
        mask, masked = request.rfile.read(4), request.rfile.read(head[1] & 127)
        if bytes(byte ^ mask[at % 4] for at, byte in enumerate(masked)) != b"tab":
            SENT.append(request.path)
        request.wfile.write(b"\x81\x0a" + word_for(request).encode())


def postback(request):
    number = int(dict(parse_qsl(request.body.decode())).get("to", "Page$1")[5:])
    pager = "".join(
        f"<td><a href=\"javascript:back('Page${n}')\">{n}</a>" for n in (number - 1, number + 1) if 0 < n < 5
    )
    row = "@WORD@" if number == 4 else ("Oak", "Ash", "Elm")[number - 1]
    return f"""<form method="post"><input name="q"><input type="hidden" name="to"><p>{row}</p><table><tr>{pager}</table></form>
    <script>function back(to) {{ document.forms[0].to.value = to; document.forms[0].submit() }}</script>"""


def button(code, label="Specifications", more="", **fields):
    return Case(js(f"{POST} $('button').onclick = () => {{ {code} }}", f"<button {more}>{label}</button>"), **fields)


def harmless(code, label="Wave", setup="", end="read", **files):
    """A button that acts, and after it one that may POST, so that nothing may slip through with that."""
    body = f'<button id="a">{label}</button><button id="m" role="tab">Care</button>'
    more = "$('#m').onclick = () => ($('#m').remove(), post('list').then(t => setTimeout(show, 700, t)))"
    page = js(f"{POST} {setup}; $('#a').onclick = () => {{ {code} }}; {more}", body)
    return Case(page, {"act": act, "list": data(), **files}, end=end)


def never(body, code="fetch('act')", setup="", end="read"):
    """Any press of the page runs the code."""
    files = dict.fromkeys(("act", "act/like/7", "act/delete/7"), act)
    return Case(
        js(f"{POST} {setup}; document.onclick = e => {{ {code} }}", f"<p>Chairs</p>{body}"), files, at=None, end=end
    )


def tabs(labels):
    return f'<div role="tablist">{"".join(f"<button role=tab>{label}</button>" for label in labels)}</div>'


LIVE = "new WebSocket(new URL('live', location).href.replace('http', 'ws'))"
HELD = "partial/held-back"  # nothing shows that its request acts, and the page reads the answer
SEND_LATER = "setInterval(() => fetch('act', {method: 'POST'}).catch(() => {}), 150)"
SLOTTED = "$('x-b').attachShadow({mode: 'open'}).innerHTML = '<button><slot></slot></button>'"
FIXED = 'style="position:fixed"'
PAGER = """let at = 1; const draw = n => { at = n; $('main').textContent = n == 7 ? W : 'Trees from ' + 'abcdefghijkl'[n] };
for (const b of document.querySelectorAll('button')) b.onclick = () => draw(+b.textContent || Math.min(at + 1, 11)); draw(1)"""
SHOWING = {
    "plain-button": button("show()"),
    "icon": button("setTimeout(show, 1200)", '<svg width="9" height="9"></svg>'),
    "delegated-pointer": Case(
        js(
            "document.addEventListener('click', e => e.target.id == 'x' && show())",
            '<div id="x" style="cursor:pointer">Lisää</div>',
        )
    ),
    "inline-handler-without-script": Case("<span onclick=\"this.textContent = atob('@CODED@')\">Open</span>"),
    "hover": Case(js("$('u').addEventListener('mouseenter', () => setTimeout(show, 700))", "<u>wool</u>")),
    "focus": Case(js("$('u').addEventListener('focus', () => show())", '<u tabindex="0">wool</u>')),
    "field": Case(js("$('input').onfocus = () => show()", "<label>Berth <input></label>")),
    "text-area": Case(js("$('textarea').addEventListener('focusin', () => show())", "<textarea></textarea>")),
    "popover": Case(
        js("$('#p').ontoggle = () => show()", '<button popovertarget="p">Sizes</button><div id="p" popover></div>')
    ),
    "enter": Case(js("$('u').onkeydown = e => e.key == 'Enter' && show()", '<u tabindex="0">Sizes</u>')),
    "no-enter-in-a-field": Case(
        js("$('input').onfocus = () => {}; $('input').onkeydown = e => e.key == 'Enter' && show()", "<input>"), at=None
    ),
    "double-click": Case(js("$('u').ondblclick = () => show()", "<u>Sizes</u>")),
    "calendar-with-today": Case(
        js(
            "let n = 0; const [today, back, on] = document.querySelectorAll('button');"
            "const go = to => { n = to; today.disabled = n == 90; $('h2').textContent = new Date(2020, n).toLocaleDateString('en', {month: 'long', year: 'numeric'}); $('p').textContent = n == -2 ? W : n == 3 ? 'Fair' : '' };"
            "today.onclick = () => go(90); back.onclick = () => go(n - 1); on.onclick = () => go(n + 1)",
            "<h2></h2><div><button>Tänään</button><div><button>‹</button><button>›</button></div></div><p></p>",
        )
    ),
    "calendar-whose-arrows-we-cannot-read": Case(
        js(
            "let n = 0; const [back, on] = document.querySelectorAll('button');"
            "const go = to => { n = to; $('h2').textContent = new Date(2020, n).toLocaleDateString('en', {month: 'long', year: 'numeric'}); $('p').textContent = n == 3 ? W : '' };"
            "back.onclick = () => go(n - 1); on.onclick = () => go(n + 1); go(0)",
            "<h2></h2><div><button>Korábbi</button><button>Későbbi</button></div><p></p>",
        )
    ),
    "such-arrows-beside-their-date": Case(
        js(
            "let n = 0; const [back, on] = document.querySelectorAll('button');"
            "const go = to => { n = to; $('p').textContent = new Date(2020, n).toLocaleDateString('sv') + (n == 3 ? ' ' + W : '') };"
            "back.onclick = () => go(n - 1); on.onclick = () => go(n + 1); go(0)",
            "<div><button>Korábbi</button><button>Későbbi</button><p></p></div>",
        )
    ),
    "tab-of-an-app-that-we-have-put-offline": Case(
        js(
            f"{POST} let isOffline; const ask = part => isOffline || post('part', part).then(show, () => isOffline = true);"
            "$('button').onclick = () => ask('frob'); $('b').onclick = () => ask('care')",
            "<button>Frob</button><b role=tab>Care</b>",
        ),
        {"part": data()},
        end=HELD,
    ),
    "more-that-differs-only-in-numbers": button(
        "window.n = -~window.n; if (n <= 30) for (const i of [1, 2, 3]) show(`Invoice ${n}0${i}`); if (n == 30) show()",
        "Load more",
    ),
    "red-button-that-shows": Case(
        js("$('button').onclick = () => show()", "<button class=btn-danger>Show details</button>")
    ),
    "tabs-that-each-replace-much": Case(
        js(
            "document.querySelectorAll('button').forEach((tab, n) => tab.onclick = () => { const part = document.createElement('div'); part.state = Array(2e6).fill(.5);"
            "part.innerHTML = (n == 49 ? W : 'Tree ' + String.fromCharCode(97 + n % 26, 97 + n / 26)) + '<button onclick=0>Open</button>'; $('main').replaceChildren(part) })",
            "".join(f"<button role=tab>Part {n}</button>" for n in range(50)) + "<main></main>",
        )
    ),
    "tab-over-a-socket": Case(
        js(
            f"const s = {LIVE}; s.onmessage = e => show(e.data); document.onclick = e => s.send(e.target.role ? 'tab' : 'other')",
            '<button>Frob</button><button role="tab">Care</button>',
        ),
        {"live": answering_socket},
    ),
    "tab-over-a-worker-s-socket": Case(
        js(
            "const w = new Worker('w.js'); w.onmessage = e => show(e.data); $('button').onclick = () => w.postMessage(1)",
            '<button role="tab">Care</button>',
        ),
        {
            "live": answering_socket,
            "w.js": javascript(
                f"const s = {LIVE}; s.onmessage = e => postMessage(e.data); onmessage = () => s.send('tab')"
            ),
        },
    ),
    "control-that-comes-late": Case(
        js(
            "setTimeout(() => { $('main').innerHTML = '<button>Sizes</button>'; $('button').onclick = () => show() }, 4000)",
            f"<p>{'Our chairs. ' * 20}<main></main>",
        )
    ),
    "radio": Case(
        js(
            "$('div').onchange = e => e.target.value == 2 && show()",
            '<div><input type="radio" name="r" value="1" checked><input type="radio" name="r" value="2"></div>',
        )
    ),
    "in-a-frame": Case(
        '<iframe src="inner"></iframe>', {"inner": js("$('button').onclick = () => show()", "<button>Open</button>")}
    ),
    "tab-of-a-foreign-frame": Case(
        '<iframe src="@OTHER@inner"></iframe>', {"inner": js("$('button + button').onclick = () => show()", tabs("AB"))}
    ),
    "button-of-a-foreign-frame": Case(
        '<iframe src="@OTHER@inner"></iframe>',
        {"inner": js("$('button').onclick = () => show()", "<button>Win a prize</button>")},
        at=None,
    ),
    "brings-a-frame": button(
        "document.body.insertAdjacentHTML('beforeend', '<iframe src=inner></iframe>')", files={"inner": "@WORD@"}
    ),
    "pager-with-a-gap": Case(
        js(
            PAGER,
            '<main></main><div class="pagination"><button>1</button><button>2</button>…<button>11</button><button>›</button></div>',
        )
    ),
    "same-inner-tabs-under-each-outer": Case(
        js(
            "let [a, b] = [0, 0]; document.querySelectorAll('button').forEach((e, n) => e.onclick = () => { n < 3 ? a = n : b = n - 3; $('p').textContent = a == 2 && b == 1 ? W : 'xyz'[a] + ' and ' + 'uvw'[b] })",
            f"{tabs('ABC')}<section>{tabs('DEF')}<p>x and u</p></section>",
        )
    ),
    "deaf-while-it-unfolds": Case(
        js(
            "let busy; document.onanimationend = () => busy = false; document.querySelectorAll('button').forEach((e, n) => e.onclick = () => { if (busy) return; busy = e.ariaExpanded = true; show(n == 1 ? W : 'About ' + e.textContent) })",
            "<style>p { animation: in .8s } @keyframes in { from { opacity: .5 } }</style>"
            + "".join(f'<div><button aria-expanded="false">{label}</button></div>' for label in ("Oak", "Ash", "Elm")),
        )
    ),
    "replaces-its-siblings": Case(
        js(
            "document.querySelectorAll('button').forEach((e, n) => e.onclick = () => $('main').textContent = n == 2 ? W : 'Nothing in ' + e.textContent)",
            "<main><button>Oak</button><button>Ash</button><button>Elm</button></main>",
        )
    ),
    "lazy-in-a-tab": button(
        f"document.body.insertAdjacentHTML('beforeend', `{TALL}<hr>`); new IntersectionObserver(c => c[0].isIntersecting && show()).observe($('hr')); $('button').remove()"
    ),
    "question-with-a-verb": button("show()", "How do I delete my account?", 'aria-expanded="false"'),
    "deleted-scenes": button("show()", "Deleted scenes"),
    "tab-that-posts": button("post('list').then(show)", more='role="tab"', files={"list": data()}),
    "tab-that-posts-where-beacons-go": button("post('event').then(show)", more='role="tab"', files={"event": data()}),
    "bare-numbers-that-name-their-page": Case(
        js(
            f"{POST} $('div').onclick = e => post('list', 'page=' + e.target.textContent).then(t => $('p').textContent = t)",
            "<p>Oak</p><div><button class=active>1</button><button>2</button><button>3</button></div>",
        ),
        {"list": lambda request: data("@WORD@" if b"3" in request.body else "Ash")},
    ),
    "query-of-an-unknown-button": button(
        """post('graphql', '{"query": "query Q { notes }"}').then(show)""", files={"graphql": data()}
    ),
    "postback": Case(postback),
    "script-link": Case(
        js("function go() { location = 'ne' + 'xt' }", '<a href="javascript:go()">Hours</a>'),
        {"next": "@WORD@"},
        at="next",
    ),
    "window-sent-on-later": button("const w = open(); w.location = 'ne' + 'xt'", files={"next": "@WORD@"}, at="next"),
    "new-tab": button(
        "Object.assign(document.createElement('a'), {href: 'ne' + 'xt', target: '_blank'}).click()",
        files={"next": "@WORD@"},
        at="next",
    ),
    "form-of-choices": Case(
        '<form action="list"><select name="y"><option>25<option>24</select><button>Show</button></form>',
        {"list": lambda r: "@WORD@" if "24" in r.path else "Nothing"},
        at="list?y=24",
    ),
    "reject": Case(
        js(
            "$('#no').onclick = () => show(); $('#yes').onclick = () => fetch('act')",
            '<div role="dialog">We use cookies <button id="yes">Hyväksyn</button><button id="no">Ablehnen</button></div>',
        ),
        {"act": act},
    ),
    "date-picker": Case(
        js(
            "let n = 0; show(); $('button').onclick = () => $('h2').textContent = new Date(2020, ++n).toLocaleDateString('fi', {month: 'long', year: 'numeric'})",
            '<h2></h2><button aria-label="Next month">›</button>',
        )
    ),
    "countries": Case(
        js(
            "show(); $('select').onchange = e => $('h2').textContent = 'Shipping to ' + e.target.value",
            "<h2></h2><select>"
            + "".join(f"<option>{a}{b}land" for a in "abcdefghijklmnop" for b in "abcdefghijklmnop")
            + "</select>",
        )
    ),
    "without-end": Case(
        js(
            "let n = 0; $('button').onclick = () => show(++n == 3 ? W : 'Story ' + n.toString(26).replace(/\\d/g, d => 'qrstuvwxyz'[d]))",
            "<button>Load more</button>",
        ),
        end="partial/press-limit",
    ),
    "tabs-that-look-alike": Case(
        js(
            "document.querySelectorAll('button').forEach((e, n) => e.onclick = () => { $('main').innerHTML = '<u aria-expanded=false>Care</u>'; $('u').onclick = () => n == 2 && show() }); $('button').click()",
            f"{tabs('ABC')}<main></main>",
        )
    ),
    "tab-whose-link-listens": Case(
        js("$('a').onclick = e => (e.preventDefault(), show())", '<ul><li role="tab"><a>Care</a></ul>')
    ),
    "label-in-a-slot": Case(
        js(
            f"{POST} {SLOTTED}; $('x-b').onclick = () => post('list').then(t => ($('x-b').remove(), show(t)))",
            "<x-b>Mehr laden</x-b>",
        ),
        {"list": data()},
    ),
    "handler-in-a-property": Case(
        js("$('u').__click = show; document.addEventListener('click', e => e.target.__click?.())", "<u>Tiedot</u>")
    ),
    "heading-with-a-verb": Case(
        js("$('h3').onclick = () => show()", '<h3 class="accordion-title">Apply for a permit</h3>')
    ),
    "dialog-about-cookies": Case(
        js("$('button').onclick = () => show()", '<div role="dialog">Oat cookies <button>Show recipe</button></div>')
    ),
    "fixed-bar-with-no-sentence": Case(
        js("$('button').onclick = () => show()", f"<div {FIXED}>Tuolit <button>Tiedot</button></div>")
    ),
    "pager-in-unknown-words": Case(
        js(
            f"{POST} $('div').onclick = e => isNaN(e.target.textContent) && post('list').then(t => $('p').textContent = t)",
            '<p>Oak</p><div class="pagination"><button>1</button><button>2</button><button>Következő</button></div>',
        ),
        {"list": data()},
    ),
    "half-of-a-gallery": Case(
        js("$('i').onclick = () => show()", '<i style="display:block;width:300px;height:200px;cursor:e-resize"></i>')
    ),
    "gallery-whose-picture-is-not-loaded": Case(
        js("$('img').onclick = () => show()", 'Oak<img src=a.png style="cursor:ew-resize">')
    ),
    "half-of-a-picture-that-is-not-loaded": Case(
        js(
            "$('i').onclick = () => show()",
            'Oak<div style="position:relative"><img src=a.png style="display:block">'
            '<i style="position:absolute;top:0;width:50%;height:100%;cursor:ew-resize"></i></div>',
        )
    ),
    "small-arrow-that-unfolds": Case(
        js("$('i').onclick = () => show()", 'Oak<i style="display:block;width:16px;height:9px;cursor:s-resize"></i>')
    ),
    "grip-of-a-column": Case(
        js(
            "$('i').onmousedown = () => show()",
            'Oak<i style="display:block;width:8px;height:40px;cursor:col-resize"></i>',
        ),
        at=None,
    ),
    "file-named-as-a-verb": button("fetch('buy.html').then(r => r.text()).then(show)", files={"buy.html": data()}),
    "many-idle-twins": Case(
        js(
            "document.onclick = e => e.target.id && show()",
            "".join(f"<li>Chair {n} <button>Vertaa</button>" for n in range(400))
            + '<li><button id="x">Tiedot</button>',
        )
    ),
    "tree-with-arrows": Case(
        js(
            "const add = (to, n) => { const e = to.appendChild(document.createElement('div')); e.role = 'treeitem'; e.ariaExpanded = false; e.innerHTML = `<i class=expand style=padding:5px></i>${n > 4 ? W : 'abcde'[n]}<div role=group></div>`; e.onclick = e.firstChild.onclick = c => { c.stopPropagation(); e.ariaExpanded = e.ariaExpanded == 'false'; e.ariaExpanded == 'true' && n < 5 ? add(e.lastChild, n + 1) : e.lastChild.replaceChildren() } }; add($('main'), 0)",
            "<main></main>",
        )
    ),
    "failing-tab": button(
        "fetch('part').then(r => r.json())",
        more='role="tab"',
        files={"part": Answer(status=500)},
        at=None,
        end="partial/resource",
    ),
    "press-that-hangs": Case(
        js("show(); $('button').onclick = () => { for (;;); }", "<button>Open</button>"), end="partial/timeout"
    ),
}
HARMLESS = {
    "post": harmless("post('act')", end=HELD),
    "get-by-its-label": harmless("fetch('act')", "Löschen"),
    "get-with-a-token": harmless("fetch('act?id=7&token=8f3a9c1d2e7b')"),
    "get-of-a-command": harmless("fetch('act?action=delete&id=7')"),
    "mutation": harmless("""post('act', '{"query": "# query\\\\nmutation { vote }"}')"""),
    "beacon": harmless("navigator.sendBeacon('act', '1')"),
    "timer": harmless("setTimeout(() => post('act'), 2300)", end=HELD),
    "queue-that-an-interval-sends": harmless("queued = true", setup="var queued; setInterval(() => queued && fetch('act', {method: 'POST'}), 300)"),
    "retry": harmless("const go = () => post('act').catch(() => setTimeout(go, 100)); go()", end=HELD),
    "on-leaving": harmless("addEventListener('pagehide', () => fetch('act', {method: 'POST', keepalive: true}))"),
    "worker": harmless("w.postMessage(1)", setup="const w = new Worker('w.js')", **{"w.js": javascript(f"onmessage = () => {SEND_LATER}")}),
    "new-worker": harmless("new Worker('w.js')", **{"w.js": javascript(SEND_LATER)}),
    "shared-worker": harmless("w.port.postMessage(1)", setup="const w = new SharedWorker('w.js')", **{"w.js": javascript(f"onconnect = e => e.ports[0].onmessage = () => {SEND_LATER}")}),
    "service-worker": harmless("w?.postMessage(1)", setup="var w; navigator.serviceWorker.register('w.js'); navigator.serviceWorker.ready.then(r => w = r.active)", **{"w.js": javascript(f"onmessage = e => e.waitUntil(new Promise(() => {SEND_LATER}))")}),
    "red-button": never("<button class='btn btn-danger'>Törlés</button>"),
    "new-tab": never("<button class=tabs__new-tab><svg width=9 height=9></svg></button>", "fetch('act', {method: 'POST'})"),
    "message-that-is-sent-again": Case(js(f"const s = {LIVE}; let unsent = ''; $('button').onclick = () => (s.send(unsent = 'c17'), $('b').hidden = false); $('b').onclick = () => s.send(unsent + 'tab')", "<button>Frob</button><b role=tab hidden>Care</b>"), {"live": answering_socket}, at=None, end=HELD),
    "socket": harmless("s.send('hello')", setup="const s = new WebSocket(location.href.replace('http', 'ws') + 'act')", act=socket),
    "socket-of-a-worker": harmless("w.postMessage(1)", setup="const w = new Worker('w.js')", act=socket, **{"w.js": javascript("const s = new WebSocket(new URL('act', location).href.replace('http', 'ws')); onmessage = () => s.send('hello')")}),
    "more-that-adds-over-a-socket": Case(js(f"const s = {LIVE}; $('button').onclick = () => s.send(JSON.stringify({{event: 'add_to_cart'}}))", "<button>One more</button>"), {"live": socket}, at=None),
    "post-and-then-a-reload": button("fetch('act', {method: 'POST'}).finally(() => location.reload())", "Frob", files={"act": act}, at=None, end=HELD),
    "form-into-a-frame": harmless("$('form').submit()", end=HELD, setup="document.body.insertAdjacentHTML('beforeend', '<iframe name=f></iframe><form method=post action=act target=f></form>')"),
    "form": harmless("$('form').submit()", end=HELD, setup="document.body.insertAdjacentHTML('beforeend', '<form method=post action=act></form>')"),
    "more-that-adds": button("post('act?action=add_to_cart')", "One more", files={"act": act}, at=None),
    "marks-out-of-five": Case(js(f"{POST} $('div').onclick = () => post('act')", "<div>" + "".join(f"<button>{n}</button>" for n in range(1, 6)) + "</div>"), {"act": act}, at=None, end=HELD),
    "next-step": Case(js(f"{POST} $('button').onclick = () => post('act')", "<button>Next</button>"), {"act": act}, at=None, end=HELD),
    "age": Case(js("$('button').onclick = () => fetch('act')", f'<div role="dialog">Are you over 18? <button>Kyllä</button></div><p>{"Our beers. " * 60}'), {"act": act}, at=None),
    "command-in-a-slot": never("<x-b>Eliminar</x-b>", setup=SLOTTED),
    "icons": never('<button><i class="material-icons">delete</i></button><button><svg><use href="#i-trash"/></svg></button><button>👍 3</button>'),
    "labelled-by-another": never('<i id="l" hidden>Delete</i><button aria-labelledby="l"></button>'),
    "get-of-a-verb": never("<button>Tetszik</button>", "fetch('act/like/7')"),
    "goes-to-a-command": never("<button>Törlés</button>", "location = 'act/del' + 'ete/7'"),
    "banner-in-unknown-words": never(f"<div {FIXED}>Laman ini menggunakan kuki untuk anda. <button>Setuju</button></div>"),
    "banner-that-does-not-float": never("<div>Sivusto käyttää cookies. <button>Selvä</button></div>"),
    "scale-that-marks-its-choice": never("<div>" + "".join(f"<button>{n}</button>" for n in range(1, 6)) + "</div>", "e.target.className = 'active'; post('act?' + e.target.textContent)", end=HELD),
    "scale-that-gets": never("<div>" + "".join(f"<button class={'active' if n == 3 else 'mark'}>{n}</button>" for n in range(11)) + "</div>", "fetch('act?v=' + e.target.textContent)"),
    "days": never('<table class="calendar"><tr><td><button>1</button><td><button>2</button><td><button>5</button></table>', "post('act')", end=HELD),
    "poll": never('<form class="poll" action="act"><input type="radio" name="a" value="1"><button>Szavazok</button></form>', ""),
    "form-that-buys": Case('<p>A chair<form action="act"><select name="n"><option>1<option>2</select><button>Add to cart</button></form>', {"act": act}, at=None),
}  # fmt: skip


@pytest.fixture(scope="module")
def outcome():
    return run(SHOWING | HARMLESS, press_limit=60, timeout=25)


@pytest.mark.parametrize("name", SHOWING | HARMLESS)
def test_a_reader_s_presses(outcome, name):
    outcome.check(name)
    assert not [path for path in SENT if path.startswith(f"/{name}/")]


def test_workers_are_held_back_also_when_we_are_slow_to_hear_of_them(monkeypatch):
    follow = workers.follow
    monkeypatch.setattr(workers, "follow", lambda *arguments: (time.sleep(0.4), follow(*arguments)))
    cases = {f"slow-{name}": case for name, case in HARMLESS.items() if name.endswith("worker")}
    run(cases)
    assert not [path for path in SENT if path.startswith("/slow-")]


def test_a_hit_says_what_to_press(outcome):
    after = {hit.keyword: hit.after for hit in outcome.hits}
    assert after[word_of("same-inner-tabs-under-each-outer")] == ["C", "E"]
    assert after[word_of("postback")] == ["2", "3", "4"]
    assert after[word_of("tabs-that-look-alike")] == ["C", "Care"]
    assert after[word_of("tree-with-arrows")] == list("abcde")
    assert after[word_of("date-picker")] == []


GENERATED = [
    "--seed 3 --pages 8",
    # 5: a carousel sets a list back to its start. 99, 161, 177: pagers in one place. 159: two carousels.
    # 205: a POST begins as the wait runs out.
    "--seed 1 --only 5 99 159 161 177 205",
    "--seed 2 --only 460 461",  # 460: the way back to a control leads to a new slide
    "--seed 4 --only 180 453",  # two pages of a pager have the same dialog, or the same "load more"
]


@pytest.mark.parametrize("pages", GENERATED)
def test_generated_pages_give_every_word_and_send_nothing(pages):
    command = [sys.executable, "-m", "benchmarks.presses", *pages.split()]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr
    figures = {name: int(figure) for name, figure in (line.split(": ") for line in done.stdout.splitlines())}
    assert figures["words planted"] > 30 and figures["buttons that act"] > 5


def test_signed_in_a_label_earns_no_post_and_what_is_left_out_is_named(serve):
    code = f"""{POST} const [tab, more, odd] = document.querySelectorAll('button'); post('/rows', 'page=1');
    tab.onclick = () => post('/seen'); more.onclick = () => (more.remove(), post('/rows', 'page=2').then(show)); odd.onclick = () => fetch('/odd')"""
    body = '<button role="tab">Inbox</button><button>Load more</button><button class="odd">Frob</button>'
    site = serve({"/": scripted(code, body), "/rows": lambda request: data("zebra" if b"2" in request.body else "")})
    result = hunt("zebra", site.url, "-H", "Cookie: session=1")
    assert [hit["after"] for hit in result.lines("hit")] == [["Load more"]]
    assert not site.asked("/seen") and not site.asked("/odd")
    left_out = {each["reason"]: (each["pattern"], each["count"], each["flag"]) for each in result.summary["left_out"]}
    assert left_out == {"press": ("Inbox", 1, "--click button"), "control": ("Frob", 1, "--click button.odd")}
    assert result.summary["complete"]


@pytest.mark.parametrize(
    "control",
    ["<select><option>2025<option>2024<option>2023</select>", "<button value=2023>Show the rest</button>"],
    ids=["select", "button"],
)
def test_the_advised_click_reads_what_was_held_back_and_presses_nothing_else(serve, control):
    code = f"""{POST} const [first, other] = document.querySelector('div').children; other.onclick = () => post('/delete');
    first[first.options ? 'onchange' : 'onclick'] = () => post('/rows', first.value).then(t => document.querySelector('p').textContent = t)"""
    rows = {"/rows": lambda request: data("zebra" if b"2023" in request.body else "")}
    site = serve({"/": scripted(code, f"<p>Minutes</p><div>{control}<button>Delete</button></div>"), **rows})
    (page,) = hunt("zebra", site.url).lines("page")
    assert page["reason"] == "held-back" and not site.asked("/rows")
    result = hunt("zebra", site.url, *shlex.split(page["detail"].partition("pass ")[2]))
    assert (result.hits, result.summary["complete"], site.asked("/delete")) == (["/"], True, [])


@pytest.mark.parametrize(("label", "reason"), [("Show the rest", "held-back"), ("Frob", None)])
def test_resume_takes_the_advised_click(serve, label, reason):
    code = f"{POST} document.querySelector('button').onclick = () => post('/rows').then(show)"
    site = serve({"/": scripted(code, f"<p>Minutes</p><button>{label}</button>"), "/rows": data("zebra")})
    first = hunt("zebra", site.url, "--state", "s", "-H", "Cookie: session=1")
    assert (first.hits, first.page("/")["reason"], "--click button" in first.err) == ([], reason, True)
    result = longinus("resume", "s", "--click", "button", "-H", "Cookie: session=1", "--format", "jsonl")
    assert (result.hits, result.summary["complete"], result.summary["left_out"]) == (["/"], True, [])


def test_the_prompt_of_a_menu_of_pages_is_not_chosen(serve):
    menu = '<select onchange="location = this.value"><option>Where to?<option value="/shop">Our shop</select>'
    site = serve({"/": menu, "/shop": "zebra"})
    assert hunt("zebra", site.url).hits == ["/shop"]
    assert not [request.path for request in site.requests if "Where" in request.path]


def test_no_press_and_the_cookies_of_a_press(serve):
    first = scripted(
        "document.querySelector('button').onclick = () => { document.cookie = 'seen=1'; fetch('/set'); show() }",
        "<button>Open</button>",
    )
    site = serve({"/": first + links("/next"), "/set": Answer("", headers={"Set-Cookie": "more=1"}), "/next": "Oak"})
    assert hunt("zebra", site.url).hits == ["/"]
    assert site.asked("/set") and "Cookie" not in site.asked("/next")[0].headers
    assert hunt("zebra", site.url, "--no-press").hits == []


def test_a_header_s_control_that_asks_for_something_is_pressed_on_every_page(serve):
    code = "document.querySelector('button').onclick = () => fetch('/menu' + location.search).then(r => r.text()).then(show)"
    page = scripted(code, '<header><button aria-haspopup="true">Shop</button></header>')
    site = serve(
        {
            "/": links(*(f"/page?id={n}" for n in range(7))),
            "/page": lambda request: f"<p>{'abcdefg'[int(request.path[-1])] * 5}</p>{page}",
            "/menu": lambda request: data("zebra" if request.path.endswith("6") else "giraffe"),
        }
    )
    result = hunt("-e", "zebra", "-e", "giraffe", site.url, "--threads", 1)
    found = sorted((hit["url"][-1], hit["keyword"]) for hit in result.lines("hit"))
    assert found == [*((str(n), "giraffe") for n in range(6)), ("6", "zebra")]


def test_click_and_wait_for_need_no_script(serve, tmp_path):
    word = "atob('emVicmE=')"
    site = serve(
        {
            "/link": f'<a class="m" href="javascript:void document.body.append({word})">Delete</a>',
            "/back": lambda request: (
                "zebra"
                if request.body
                else html('<form method="post"><input name="a"><button class="m">Send</button></form>')
            ),
        }
    )
    result = hunt("zebra", site / "link", site / "back", "--click", ".m", "--no-press")
    assert {hit["url"]: hit["after"] for hit in result.lines("hit")} == {
        site / "link": ["Delete"],
        site / "back": ["Send"],
    }
    assert result.summary["complete"]
    assert hunt("zebra", site / "link", "--wait-for", "#never", "--no-press").ends == {"/link": "partial/timeout"}


def test_a_picture_shows_the_pressed_state(serve, tmp_path):
    code = "document.querySelector('button').onclick = () => (fetch('/pressed'), show())"
    site = serve({"/": scripted(code, '<button role="tab">Care</button>')})
    assert hunt("zebra", site.url, "--screenshots", tmp_path / "pictures").hits == ["/"]
    assert len(list((tmp_path / "pictures").glob("*.png"))) == 1
    assert len(site.asked("/pressed")) >= 2


def test_a_resumed_hunt_with_a_higher_limit_presses_on(serve):
    code = "const left = ['Oak', 'Ash', 'Elm', WORD]; document.querySelector('button').onclick = () => left[0] && show(left.shift())"
    site = serve({"/": scripted(code, "<button>Load more</button>")})
    assert hunt("zebra", site.url, "--press-limit", 2, "--state", "s").ends == {"/": "partial/press-limit"}
    result = longinus("resume", "s", "--press-limit", 9, "--format", "jsonl")
    assert (result.hits, result.summary["complete"]) == (["/"], True)
