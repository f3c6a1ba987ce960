"""Whatever way a script takes to show its text, the text is found."""

# ruff: noqa: E501

import base64
import hashlib

import pytest

from tests.browser.cases import Case, data, js, run, word_for
from tests.web_server import Answer, html, javascript, moved

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAYAAAD0In+KAAAADklEQVR4nGP4z8DwHwQBEPgD/U6VwW8AAAAASUVORK5CYII="
)
GET = "const get = u => fetch(u).then(r => r.text());"
BULK = "".join(f"function f{n}(a) {{ return a + {n} }}\n" for n in range(20_000))
XHR = "const x = new XMLHttpRequest();"
ZONE = """const P = Promise, T = setTimeout, A = EventTarget.prototype.addEventListener;
window.Promise = class extends P {}; window.setTimeout = (f, ms) => T.call(window, () => f(), ms);
EventTarget.prototype.addEventListener = function (...a) { return A.apply(this || window, a) };"""
REPLACED = "setTimeout(() => $('b').textContent = W, 50); setTimeout(() => $('b').textContent = 'next', 150)"


def socket(request):
    key = request.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
    accept, word = base64.b64encode(hashlib.sha1(key.encode()).digest()), word_for(request).encode()
    head = b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n"
    request.wfile.write(head % accept + bytes([0x81, len(word)]) + word)
    request.hang()


def stream(kind, text, ends=False):
    def answer(request):
        request.begin(kind)
        request.wfile.write(b"\n" * 2000)
        request.site.closed.wait(0.1)
        request.wfile.write(text.format(word_for(request)).encode())
        if not ends:
            request.hang()

    return answer


def styled(css, code):
    return Case(js(code, f"<style>{css}</style><div>box</div>"))


def legacy(encoding, label, text):
    def answer(template, kind):
        return lambda request: Answer(template.replace("@WORD@", word_for(request)).encode(encoding), kind)

    page = html('<script src="a.js"></script>', head=f'<meta charset="{label}">')
    files = {"a.js": answer(f"document.write('@WORD@{text}')", "text/javascript")}
    return Case(answer(page, "text/html"), files, keyword=f"@WORD@{text}")


def xhtml(body):
    page = f'<html xmlns="http://www.w3.org/1999/xhtml"><head><title>T</title></head><body>{body}</body></html>'
    return Answer(page, "application/xhtml+xml")


CASES = {
    "timer": Case(js("setTimeout(show, 480)")),
    "timer-as-text": Case(js("setTimeout('show()', 100)")),
    "timer-from-load": Case(js("onload = () => setTimeout(show, 490)")),
    "interval": Case(js("let n = 0; setInterval(() => ++n == 8 && show(), 50)")),
    "cancelled-timer": Case(js("clearTimeout(setTimeout(show, 100))"), at=None),
    "frames-and-idle": Case(
        js("let n = 0; (function f() { ++n < 9 ? requestAnimationFrame(f) : requestIdleCallback(() => show()) })()")
    ),
    "message-channel": Case(
        js(
            "const c = new MessageChannel(); let n = 0; c.port1.onmessage = () => ++n < 3000 ? c.port2.postMessage(0) : show(); c.port2.postMessage(0)"
        )
    ),
    "post-task": Case(js("scheduler.postTask(() => show(), {delay: 200, priority: 'background'})")),
    "clock-loop": Case(js("const end = Date.now() + 30; while (Date.now() < end); show()")),
    "request-chain": Case(
        js(GET + "get('a').then(get).then(get).then(t => setTimeout(show, 400, t))"),
        {"a": data("b"), "b": data("c", after=0.1), "c": data()},
    ),
    "requests-between-timers": Case(
        js(GET + "setTimeout(() => get('a').then(u => setTimeout(() => get(u).then(show), 300)), 300)"),
        {"a": data("b"), "b": data()},
    ),
    "slow-request": Case(js(GET + "get('a').then(t => setTimeout(show, 300, t))"), {"a": data(after=2.3)}),
    "timer-beside-slow-request": Case(js(GET + "get('a'); setTimeout(show, 1200)"), {"a": data("", after=1)}),
    "xhr": Case(js(XHR + "x.open('POST', 'a'); x.onload = () => show(x.response); x.send('q')"), {"a": data()}),
    "xhr-blocking": Case(js(XHR + "x.open('GET', 'a', false); x.send(); show(x.response)"), {"a": data(after=0.1)}),
    "xhr-blob": Case(
        js(XHR + "x.open('GET', 'a'); x.responseType = 'blob'; x.onload = () => show(); x.send()"), {"a": data()}
    ),
    "unread-body": Case(js("fetch('a').then(() => setTimeout(show, 100))"), {"a": data("x" * 3_000_000)}),
    "large-body": Case(
        js("fetch('a').then(r => r.json()).then(j => setTimeout(show, 300))"),
        {"a": data("[" + "1," * 1_000_000 + "1]")},
    ),
    "aborted-request": Case(
        js("fetch('a', {signal: AbortSignal.timeout(100)}).catch(() => show())"), {"a": data(after=3)}
    ),
    "foreign-request": Case(
        js(GET + "get('@OTHER@a').then(show)"), {"a": data(after=0.7, headers={"Access-Control-Allow-Origin": "*"})}
    ),
    "modules": Case(
        '<script type="module" src="a.js"></script>',
        {
            "a.js": javascript("import './b.js'"),
            "b.js": javascript("document.body.append((await import('./c.js')).default)"),
            "c.js": javascript("export default '@WORD@'", after=0.1),
        },
    ),
    "added-script": Case(
        js("setTimeout(() => document.head.appendChild(document.createElement('script')).src = 'a.js', 400)"),
        {"a.js": javascript("setTimeout(show, 200)")},
    ),
    "large-scripts": Case(
        js("setTimeout(() => import('./a.js'), 100)"),
        {
            "a.js": javascript(BULK + "document.head.appendChild(document.createElement('script')).src = 'b.js'"),
            "b.js": javascript(BULK + "show()"),
        },
    ),
    "data-module": Case(js("setTimeout(() => import('data:text/javascript,show()'), 400)")),
    "asked-until-ready": Case(
        js(GET + "let n = 0; (function f() { get('a').then(t => ++n < 3 ? setTimeout(f, 200) : show(t)) })()"),
        {"a": data(after=0.2)},
    ),
    "redirected-request": Case(js(GET + "get('a').then(show)"), {"a": moved("b"), "b": data(after=0.6)}),
    "preflighted-request": Case(js("fetch('@OTHER@a', {headers: {'X-A': 1}}).catch(() => setTimeout(show, 99))")),
    "added-style-sheet": Case(
        js(
            "setTimeout(() => document.head.append(Object.assign(document.createElement('link'), {rel: 'stylesheet', href: 'a', onload: () => setTimeout(show, 300)})), 400)"
        ),
        {"a": Answer("p{}", "text/css", after=0.3)},
    ),
    "worker-with-request": Case(
        js("new Worker('w.js').onmessage = e => show(e.data)"),
        {"w.js": javascript(GET + "get('a').then(t => postMessage(t))"), "a": data(after=0.9)},
    ),
    "module-worker": Case(
        js("new Worker('w.js', {type: 'module'}).onmessage = e => show(e.data)"),
        {
            "w.js": javascript("import w from './a.js'; postMessage(w)"),
            "a.js": javascript("export default '@WORD@'", after=0.7),
        },
    ),
    "nested-worker": Case(
        js("new Worker('w.js').onmessage = e => show(e.data)"),
        {
            "w.js": javascript("new Worker('x.js').onmessage = e => postMessage(e.data)"),
            "x.js": javascript(GET + "get('a').then(t => postMessage(t))"),
            "a": data(after=0.9),
        },
    ),
    "shared-worker": Case(
        js("new SharedWorker('w.js').port.onmessage = e => show(e.data)"),
        {
            "w.js": javascript(GET + "onconnect = e => get('a').then(t => e.ports[0].postMessage(t))"),
            "a": data(after=0.9),
        },
    ),
    "shared-worker-that-counts-its-documents": Case(
        js(
            "new SharedWorker('w.js', {type: 'module', name: 'n'}).port.onmessage = e => e.data == 'n2' && show()",
            "<iframe srcdoc=\"<script>new SharedWorker('w.js', {type: 'module', name: 'n'})</script>\"></iframe>",
        ),
        {
            "w.js": javascript(
                "const all = []; if (self instanceof SharedWorkerGlobalScope) addEventListener('connect', e => "
                "{ all.push(e.source); for (const port of all) port.postMessage(name + all.length) })"
            )
        },
    ),
    "worker-whose-first-message-is-held-up": Case(
        js(
            "const w = new Worker('w.js', {type: 'module'}); w.onmessage = e => e.data && setTimeout(show, 5000); "
            "w.postMessage(1)"
        ),
        {"w.js": javascript("onmessage = () => fetch('a').then(() => postMessage(1))"), "a": data()},
    ),
    "shared-worker-that-is-missing": Case(js("new SharedWorker('none.js').onerror = () => show()")),
    "blob-worker": Case(
        js(
            "new Worker(URL.createObjectURL(new Blob(['setTimeout(() => postMessage(1), 100)']))).onmessage = () => show()"
        )
    ),
    "service-worker": Case(
        js("navigator.serviceWorker.register('w.js').then(() => navigator.serviceWorker.ready).then(() => show())"),
        {"w.js": javascript("")},
    ),
    "socket": Case(
        js("new WebSocket(location.href.replace('http', 'ws') + 'a').onmessage = e => show(e.data)"), {"a": socket}
    ),
    "event-stream": Case(
        js("new EventSource('a').onmessage = e => show(e.data)"), {"a": stream("text/event-stream", "data: {}\n\n")}
    ),
    "fetched-stream": Case(
        js("fetch('a').then(async r => { for await (const c of r.body) show(new TextDecoder().decode(c)) })"),
        {"a": stream("application/x-ndjson", "{}\n")},
    ),
    "fetched-plain-stream": Case(
        js("fetch('a').then(async r => { for await (const c of r.body) show(new TextDecoder().decode(c)) })"),
        {"a": stream("text/plain", "{}\n", ends=True)},
    ),
    "xhr-stream": Case(
        js(XHR + "x.open('GET', 'a'); x.onprogress = () => $('p').textContent = x.response; x.send()", "<p></p>"),
        {"a": stream("text/event-stream", "{}\n")},
    ),
    "webassembly": Case(
        js("WebAssembly.instantiate(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])).then(() => show())")
    ),
    "indexeddb": Case(js("indexedDB.open('a').onsuccess = () => setTimeout(show, 100)")),
    "crypto": Case(js("crypto.subtle.digest('SHA-256', new Uint8Array(9)).then(() => show())")),
    "caches": Case(js("caches.open('a').then(() => show())")),
    "locks": Case(js("navigator.locks.request('a', () => show())")),
    "audio": Case(js("new OfflineAudioContext(1, 9, 44100).startRendering().then(() => show())")),
    "media-error": Case(js("const a = new Audio('none'); a.onerror = () => show()")),
    "font-check": Case(js("document.fonts.ready.then(() => show())")),
    "blob": Case(js("new Response(new Blob([W])).text().then(show)")),
    "file-reader": Case(js("const r = new FileReader(); r.onload = () => show(r.result); r.readAsText(new Blob([W]))")),
    "data-url": Case(js(GET + "get('data:,' + W).then(t => setTimeout(show, 200, t))")),
    "mutation-observer": Case(
        js("new MutationObserver(() => show()).observe($('i'), {attributes: true}); $('i').id = 1", "<i></i>")
    ),
    "resize-observer": Case(js("new ResizeObserver((_, o) => (o.disconnect(), show())).observe(document.body)")),
    "intersection-observer": Case(js("new IntersectionObserver(() => show()).observe($('p'))", "<p>x</p>")),
    "css-animation": styled(
        "div {animation: a .1s} @keyframes a {to {opacity: 0}}", "$('div').onanimationend = () => show()"
    ),
    "css-transition": styled(
        "div {transition: opacity .1s}",
        "$('div').addEventListener('transitionend', () => show()); setTimeout(() => { $('div').offsetTop; $('div').style.opacity = 0 }, 50)",
    ),
    "animation-promise": styled(
        "div {animation: a .1s} @keyframes a {to {opacity: 0}}",
        "$('div').getAnimations()[0].finished.then(() => show())",
    ),
    "animation-object": Case(
        js(
            "const a = new Animation(new KeyframeEffect(document.body, {opacity: [0, 1]}, 100)); a.onfinish = () => show(); a.play()"
        )
    ),
    "scroll-event": Case(
        js("addEventListener('scroll', () => show(), {once: true}); scrollTo(0, 99)", '<p style="height:3000px">')
    ),
    "frame-resize": Case(
        js(
            "frames[0].onresize = () => { frames[0].onresize = null; show() }; setTimeout(() => $('iframe').width = 99, 99)",
            "<iframe></iframe>",
        )
    ),
    "selection": Case(
        js(
            "document.addEventListener('selectionchange', () => show(), {once: true}); getSelection().selectAllChildren(document.body)",
            "x",
        )
    ),
    "details-toggle": Case(js("$('details').ontoggle = () => show(); $('details').open = true", "<details></details>")),
    "dialog-close": Case(
        js("const d = $('dialog'); d.onclose = () => show(); d.showModal(); d.close()", "<dialog></dialog>")
    ),
    "autofocus": Case(js("addEventListener('focusin', () => show(), {once: true})") + "<input autofocus>"),
    "image-load": Case(
        js("const i = new Image(); i.onload = () => i.width == 2 && show(); i.src = 'a'"),
        {"a": Answer(PNG, "image/png", after=0.1)},
    ),
    "image-error": Case(js("", '<img src="none" onerror="setTimeout(() => show(), 99)">')),
    "image-error-then-removed": Case(js("", '<img src="none" onerror="this.remove(); setTimeout(() => show(), 99)">')),
    "image-unwatched": Case(js("show()", '<img src="a">'), {"a": Answer(PNG, "image/png", after=9)}),
    "write": Case(js("document.write(W)")),
    "write-after-load": Case(
        js("onload = () => setTimeout(() => { document.write('<p>' + W); document.close() }, 99)")
    ),
    "write-never-closed": Case(
        js("onload = () => setTimeout(() => { document.write('<p>x'); setTimeout(show, 99) }, 99)")
    ),
    "security-policy": Case(
        Answer(
            html('<script src="a.js"></script><script src="@OTHER@a.js"></script>'),
            headers={"Content-Security-Policy": "default-src 'self'; require-trusted-types-for 'script'"},
        ),
        {"a.js": javascript("setTimeout(() => document.body.append('@WORD@'), 99)")},
    ),
    "sandbox-policy": Case(
        Answer(html(js("setTimeout(show, 99)")), headers={"Content-Security-Policy": "sandbox allow-scripts"})
    ),
    "sandbox-without-scripts": Case(
        Answer(html("@WORD@<script>1</script>"), headers={"Content-Security-Policy": "sandbox"})
    ),
    "dialogs": Case(js("alert(1); confirm(2); prompt(3); print(); close(); onbeforeunload = () => 'stay'; show()")),
    "window-size": Case(js("innerWidth + outerWidth + screen.width == 3 * 1280 && show()")),
    "history-back": Case(js("history.pushState(1, '', '?a'); onpopstate = () => show(); history.back()")),
    "history-exit": Case(js("history.back(); setTimeout(show, 99)")),
    "hash-change": Case(js("onhashchange = () => show(); location.hash = 'a'")),
    "hash-route": Case(js("location.hash == '#/b' && show()", '<a href="#/b">b</a>'), at="#/b"),
    "pushed-address": Case(
        js("history.replaceState(0, '', 'deep/'); document.write('<a href=b>b</a>')"), {"deep/b": "@WORD@"}, at="deep/b"
    ),
    "redirect": Case(js("setTimeout(() => location.href = 'b', 300)"), {"b": js("show()")}, at="b"),
    "redirect-while-parsing": Case(js("location.replace('b')"), {"b": "@WORD@"}, at="b"),
    "redirect-by-form": Case(
        js("$('form').submit()", '<form method="post" action="b"></form>'), {"b": "@WORD@"}, at="b"
    ),
    "redirect-to-app": Case(js("location.href = 'mailto:a@example.org'; setTimeout(show, 99)")),
    "reload-once": Case(js("if (sessionStorage.again) show(); else sessionStorage.again = 1, location.reload()")),
    "reload-for-ever": Case(js("show(); setTimeout(() => location.reload(), 99)")),
    "script-url": Case(js("location.href = 'javascript:\"<p>' + W + '\"'")),
    "stopped-load": Case(js("stop(); setTimeout(show, 99)")),
    "zone-patches": Case(js(ZONE + GET + "get('a').then(t => setTimeout(() => show(t), 99))"), {"a": data()}),
    "no-built-ins": Case(
        js(
            REPLACED
            + "; for (const n of 'setTimeout Promise JSON Map Set WeakMap Math Object Array Reflect String performance'.split(' ')) window[n] = null",
            "<b></b>",
        )
    ),
    "own-globals": Case(
        js(
            "function Map() {}; function Set() {}; var navigation = 1, innerHeight = 0, getComputedStyle, URL; onscroll = () => 0;"
            + REPLACED,
            '<b></b><p style="height:2000px">',
        )
    ),
    "old-library": Case(
        js(
            "Array.from = a => [].slice.call(a); Array.prototype.toJSON = Object.prototype.toJSON = () => 'x'; Object.prototype.extend = () => 0; location.href = 'b'"
        ),
        {
            "b": js(
                "Array.from = a => [].slice.call(a); Array.prototype.toJSON = () => 'x'; Object.prototype.extend = () => 0;"
                + REPLACED,
                '<b id="b"></b>',
            )
        },
        at="b",
    ),
    "named-elements": Case(
        js(
            REPLACED.replace("$('b')", "window.b"),
            '<img name="querySelectorAll"><img name="documentElement"><form><input name="attributes"><input name="parentNode"><input name="firstChild"><b id="b"></b></form>',
        )
    ),
    "windows-1251": legacy("cp1251", "windows-1251", "привет"),
    "shift-jis": legacy("shift_jis", "shift_jis", "東京"),
    "xhtml": Case(xhtml("<div/><script>document.body.append(atob('@CODED@'))</script>")),
    "xhtml-with-error": Case(xhtml("<script>1</script><p>a & b<p>@WORD@")),
    "script-made-title": Case(js("document.title = W")),
    "blocks-by-style": Case(
        js("$('a').append(W)", "<style>nav {display: flex}</style><nav><a></a><a>last</a></nav>"), keyword="@WORD@ last"
    ),
    "drop-cap": Case(
        js("$('b').append(W.slice(0, 2)); $('p').append(W.slice(2))", "<style>b {float: left}</style><p><b></b></p>")
    ),
    "field-value": Case(js("$('textarea').value = W", "<textarea></textarea>")),
    "input-value": Case(js("$('input').value = W; $('[type=hidden]').value = W", "<input><input type=hidden>")),
    "beside-the-body": Case(js("document.documentElement.append(W)")),
    "text-in-table": Case(js("$('tr').append(W.slice(0, 4), W.slice(4))", "<table><tr><td>a</td></tr></table>")),
    "block-in-select": Case(
        js("$('select').appendChild(document.createElement('div')).append(W)", "<select></select>")
    ),
    "no-document-element": Case(js("onload = () => document.documentElement.remove()"), at=None),
}


@pytest.fixture(scope="module")
def outcome():
    return run(CASES)


@pytest.mark.parametrize("name", CASES)
def test_script(outcome, name):
    outcome.check(name)
