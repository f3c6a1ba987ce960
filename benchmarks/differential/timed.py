"""Pages whose words come after a chain of timers, requests, workers and observers: within the wait, or long after."""

from __future__ import annotations

import random
from collections.abc import Callable

from benchmarks.differential.page import OTHER_ORIGIN, PATIENCE_MS, Page, spelled

EARLY_MS = 400  # in one chain; nearer to the wait, the machine's load would decide what the reference finds
LATE_MS = PATIENCE_MS - 1500  # in one chain, which leaves time for its requests
SHARED_SITES = 5  # for calm pages, which so meet in one tab. Any other has its own, and so must trip by itself.
OWN_SITES = 100

# Each step calls `go` once. MS is a timer's delay, and SLOW a URL that takes a while to answer.
CALM_STEPS = [
    "setTimeout(go, MS)",
    "const t = setInterval(() => (clearInterval(t), go()), MS)",
    "requestAnimationFrame(() => requestAnimationFrame(go))",
    "requestIdleCallback(go, {timeout: 20})",
    "Promise.resolve().then(go)",
    "const c = new MessageChannel(); c.port1.onmessage = go; c.port2.postMessage(0)",
    "fetch('SLOW').then(r => r.text()).then(go)",
    "fetch('OTHER' + 'SLOW').then(r => r.json()).then(go)",
    "const x = new XMLHttpRequest(); x.open('GET', 'SLOW'); x.onload = go; x.send()",
    "import('SLOW').then(go)",
    "const s = add('script'); s.onload = go; s.src = 'SLOW'",
    "const e = add('i'); new MutationObserver(go).observe(e, {attributes: true}); e.id = 'a'",
    "document.readyState == 'complete' ? go() : addEventListener('load', go)",
    "const f = add('iframe', {src: 'SLOW'}); f.onload = go",
]
OTHER_STEPS = [
    "const w = new Worker('/worker.js'); w.onmessage = go; w.postMessage('SLOW')",
    "const w = new Worker('/worker.js', {type: 'module'}); w.onmessage = go; w.postMessage('SLOW')",
    "const w = new SharedWorker('/worker.js', 'SLOW').port; w.onmessage = go; w.postMessage('SLOW')",
    "const o = new IntersectionObserver(() => (o.disconnect(), go())); o.observe(document.body)",
    "const o = new ResizeObserver(() => (o.disconnect(), go())); o.observe(document.body)",
    "indexedDB.open('a').onsuccess = go",
    "crypto.subtle.digest('SHA-256', new Uint8Array(9)).then(go)",
    "WebAssembly.instantiate(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])).then(go)",
    "new Blob(['a']).text().then(go)",
    "add('p').animate({opacity: [0, 1]}, 20).onfinish = go",
    "add('img', {src: 'SLOW', onerror: go})",
]
ENDS = [
    "add('p').append(W)",
    "add('p').innerHTML = W.slice(0, 3) + '<b>' + W.slice(3) + '</b>'",
    "add('div').attachShadow({mode: 'open'}).append(W)",
    "add('div').attachShadow({mode: 'closed'}).append(W)",
    "const r = add('div').attachShadow({mode: 'closed'}); r.innerHTML = '<p></p>';"
    "r.firstChild.attachShadow({mode: 'closed'}).append(W)",
    "add('div', {textContent: W}).attachShadow({mode: 'open'}).innerHTML = '<p><slot></slot></p>'",
    "add('iframe', {srcdoc: W})",
    "add('iframe').contentDocument.body.append(W)",
    "const p = add('p', {textContent: W}); setTimeout(() => p.remove(), 30)",
]
# A page may not open a socket once the clock runs ahead, so these only begin a chain.
SOCKET_STEPS = [
    "new WebSocket('ws://' + location.host + 'SLOW').onmessage = go",
    "const s = new EventSource('SLOW'); s.onmessage = () => (s.close(), go())",
]
# What goes on beside a late page's timers, and shows no word.
COMPANIONS = [
    "new Worker('/worker.js')",
    "new Worker('/ticking-worker.js').onmessage = () => {}",
    "new SharedWorker('/worker.js').port.start()",
    "new IntersectionObserver(() => {}).observe(document.body)",
    "new ResizeObserver(() => {}).observe(document.body)",
    "indexedDB.open('b').onupgradeneeded = e => e.target.result.createObjectStore('s')",
    "new WebSocket('ws://' + location.host + 'SLOW')",
    "new EventSource('SLOW')",
    "setInterval(() => {}, 50)",
    "const frame = () => requestAnimationFrame(frame); frame()",
]


class _Writer:
    """Each method that plants a word gives the script that shows it."""

    def __init__(self, page: Page, rng: random.Random, is_calm: bool) -> None:
        self._page, self._rng, self._is_calm = page, rng, is_calm

    def document(self, name: str, depth: int, script: Callable[[], str]) -> str:
        rng = self._rng
        body = "".join(f"<script>{script()}</script>" for _ in range(rng.randint(1, 3)))
        if depth < 2 and rng.random() < 0.35:
            origin = rng.choice(("", OTHER_ORIGIN))
            body += f'<iframe src="{origin}{self.document(name + "f", depth + 1, script)}"></iframe>'
        path = f"/{self._page.number}/{name}"
        head = '<!doctype html><title>Page</title><p>Text</p><script src="/add.js"></script>'
        self._page.documents[path] = head + body
        return path

    def early(self) -> str:
        code, left = self._end(), EARLY_MS
        for _ in range(self._rng.randint(1, 4)):
            step = self._step()
            left -= (ms := self._rng.randint(0, left) if "MS" in step else 0)
            code = self._after(step, code, ms)
        return code

    def late(self) -> str:
        write = self._rng.choice((self._banner, self._rotator, self._countdown, self._chain, self._chain, self._race))
        if self._is_calm:
            return write()
        companion = self._after(self._rng.choice(COMPANIONS), "")
        return f"{companion}; {write()}"

    def _banner(self) -> str:
        return self._after("setTimeout(go, MS)", self._end(), self._rng.choice((600, 1000, 3000, 5000, PATIENCE_MS)))

    def _rotator(self) -> str:
        slides = ", ".join(spelled(self._page.plant()) for _ in range(5))
        turn = self._rng.choice(("setInterval(turn, MS)", "(function on() { setTimeout(() => (turn(), on()), MS) })()"))
        code = f"const slides = [{slides}], p = add('p'); let n = 0; const turn = () => p.textContent = slides[n++ % 5]"
        return self._after(f"{code}; turn(); {turn}", "", self._rng.choice((1000, 1500, 2000, 2400)))

    def _countdown(self) -> str:
        now = self._rng.choice(("Date.now()", "performance.now()", "new Date().getTime()"))
        step = (
            f"const end = {now} + MS, p = add('p'), t = setInterval(() => {{ const left = end - {now};"
            "p.textContent = Math.ceil(left / 1000) + ' s left'; if (left <= 0) clearInterval(t), go() }, 500)"
        )
        return self._after(step, self._end(), self._rng.randint(1000, LATE_MS))

    def _chain(self) -> str:
        code, left = self._end(), LATE_MS
        for _ in range(self._rng.randint(1, 3)):
            left -= (ms := self._rng.randint(0, left))
            timer = self._rng.choice(CALM_STEPS[:2])
            code = self._after(timer, self._after(self._step(), code), ms)
        if not self._is_calm and self._rng.random() < 0.4:
            code = self._after(self._rng.choice(SOCKET_STEPS), code)
        return code

    def _race(self) -> str:
        """A clock that jumps while a reply is on its way shows the page's timeout in the reply's place."""
        step = self._step() if self._is_calm else self._rng.choice(OTHER_STEPS + SOCKET_STEPS)
        give_up = f"over = true; add('p').append({spelled(self._page.plant_decoy())})"
        reply = self._after(step, f"if (over) return; clearTimeout(limit); {self._end()}")
        return f"{{ let over; const limit = setTimeout(() => {{ {give_up} }}, {LATE_MS}); {reply} }}"

    def _end(self) -> str:
        return f"const W = {spelled(self._page.plant())}; {self._rng.choice(ENDS)}"

    def _step(self) -> str:
        return self._rng.choice(CALM_STEPS if self._is_calm or self._rng.random() < 0.6 else OTHER_STEPS)

    def _after(self, step: str, code: str, ms: int = 0) -> str:
        delay = self._rng.choice((0, 0, 10, 30, 100, 300))
        slow = f"/{self._page.number}/slow?ms={delay}&id={self._rng.randrange(10**5)}"
        step = step.replace("MS", str(ms)).replace("SLOW", slow).replace("OTHER", OTHER_ORIGIN)
        return f"(go => {{ {step} }})(() => {{ {code} }})"


def timed_pages(seed: int, numbers: range, kind: str) -> list[Page]:
    pages = []
    for number in numbers:
        rng = random.Random(f"{seed}/{number}")
        is_calm = rng.random() < (0.6 if kind == "early" else 0.3)
        page = Page(number, kind, f"calm {number % SHARED_SITES}" if is_calm else f"own {number % OWN_SITES}")
        writer = _Writer(page, rng, is_calm)
        writer.document("p", 0, writer.early if kind == "early" else writer.late)
        pages.append(page)
    return pages
