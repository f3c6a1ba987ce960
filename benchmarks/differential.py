"""Checks that Longinus finds all that a plain real wait finds, on generated pages.

    python -m benchmarks.differential --pages 1000 --seed 1

Each page plants a few words. A word passes through a random chain of timers, requests, workers and observers, and is
then shown in the page, a shadow root or a frame. The reference loads the page in Selenium, lets its requests answer,
sleeps, and asks the browser for every text node. The sites are on 127.0.0.x, as Linux and Windows allow.
"""

import argparse
import json
import logging
import os
import random
import re
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import longinus
from benchmarks.plain_selenium import plain_driver

WAIT_MS = 500
TIMERS_MS = 400  # in one chain; nearer to the wait, the machine's load would decide what the reference finds
BATCH = 100  # pages in one hunt
SHARED_HOSTS = 5  # for calm pages, which so meet in one tab. Any other has its own, and so must trip by itself.
WORD = re.compile(r"zq\d+x\d+q")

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
FILES = {
    "/add.js": "const add = (tag, more) => document.body.appendChild(Object.assign(document.createElement(tag), more))",
    "/worker.js": "const serve = port => port.onmessage = e => fetch(e.data).then(r => r.text())"
    ".then(t => port.postMessage(t)); serve(self); self.onconnect = e => serve(e.ports[0])",
}


@dataclass
class Page:
    number: int
    calm: bool
    host: int
    words: list = field(default_factory=list)
    documents: dict = field(default_factory=dict)


def generate(seed, number, other_origin):
    rng = random.Random(f"{seed}/{number}")
    calm = rng.random() < 0.6
    page = Page(number, calm, number % SHARED_HOSTS if calm else SHARED_HOSTS + number % BATCH)

    def chain():
        page.words.append(word := f"zq{number}x{len(page.words)}q")
        code, left = f"const W = [...'{word[::-1]}'].reverse().join(''); {rng.choice(ENDS)}", TIMERS_MS
        for _ in range(rng.randint(1, 4)):
            step = rng.choice(CALM_STEPS if calm or rng.random() < 0.6 else OTHER_STEPS)
            left -= (ms := rng.randint(0, left) if "MS" in step else 0)
            slow = f"/{number}/slow?ms={rng.choice((0, 0, 10, 30, 100, 300))}&id={rng.randrange(10**5)}"
            step = step.replace("MS", str(ms)).replace("SLOW", slow).replace("OTHER", other_origin)
            code = f"(go => {{ {step} }})(() => {{ {code} }})"
        return code

    def document(name, depth):
        body = "".join(f"<script>{chain()}</script>" for _ in range(rng.randint(1, 3)))
        if depth < 2 and rng.random() < 0.35:
            body += f'<iframe src="{rng.choice(("", other_origin))}{document(name + "f", depth + 1)}"></iframe>'
        path = f"/{number}/{name}"
        page.documents[path] = f'<!doctype html><title>Page</title><p>Text</p><script src="/add.js"></script>{body}'
        return path

    document("p", 0)
    return page


class Web:
    """Serves every page on every host, and knows which pages have a request open."""

    def __init__(self):
        self.documents, self.open, self._lock, self._origins = {}, Counter(), threading.Lock(), {}

    def origin(self, host):
        if host not in self._origins:
            server = Server((f"127.0.0.{host + 2}", 0), Handler)
            server.web = self
            threading.Thread(target=server.serve_forever, args=(60,), daemon=True).start()
            self._origins[host] = "http://{}:{}".format(*server.server_address)
        return self._origins[host]

    def url(self, page):
        return f"{self.origin(page.host)}/{page.number}/p"

    def answer(self, target):
        url = urlsplit(target)
        if url.path.endswith("/slow"):
            number = int(url.path.split("/")[1])
            with self._lock:
                self.open[number] += 1
            time.sleep(int(dict(parse_qsl(url.query))["ms"]) / 1000)
            with self._lock:
                self.open[number] -= 1
            return "text/javascript", "0"
        if url.path in FILES:
            return "text/javascript", FILES[url.path]
        return "text/html", self.documents.get(url.path, "")


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def server_bind(self):
        self.socket.bind(self.server_address)  # without the base class's reverse look-up
        self.server_address = self.socket.getsockname()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):
            super().handle()

    def do_GET(self):
        kind, body = self.server.web.answer(self.path)
        self.send_response_only(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Access-Control-Allow-Origin", "*")
        self.end_headers()
        self.wfile.write(body.encode())


def reference(web, pages, drivers):
    """The words that a real load and a real wait find."""
    waiting = iter(pages)

    def text(node):
        if node["nodeName"] == "SCRIPT":
            return ""
        inside = [*node.get("shadowRoots", ()), *node.get("children", ()), *filter(None, [node.get("contentDocument")])]
        return node["nodeValue"] + "".join(map(text, inside))

    def work(_):
        found = set()
        with plain_driver("--disable-dev-shm-usage", "--disable-site-isolation-trials") as driver:
            for page in waiting:
                driver.get(web.url(page))
                quiet_since = time.monotonic()
                while time.monotonic() - quiet_since < WAIT_MS / 1000:
                    time.sleep(0.02)
                    quiet_since = time.monotonic() if web.open[page.number] else quiet_since
                tree = driver.execute_cdp_cmd("DOM.getDocument", {"depth": -1, "pierce": True})
                found.update(WORD.findall(text(tree["root"])))
        return found

    with ThreadPoolExecutor(drivers) as pool:
        return set().union(*pool.map(work, range(drivers)))


class Modes(logging.Handler):
    virtual = 0

    def emit(self, record):
        self.virtual += record.getMessage().endswith("in virtual time")


def ours(web, pages):
    """How often we count each word, the pages that we call partial or unread, and how many stayed in virtual time."""
    counts, problems, modes, log = Counter(), [], Modes(), logging.getLogger("longinus")
    log.addHandler(modes)
    log.setLevel(logging.DEBUG)
    for start in range(0, len(pages), BATCH):
        batch = pages[start : start + BATCH]
        words = [word for page in batch for word in page.words]
        with longinus.hunt(words, [web.url(page) for page in batch], wait=WAIT_MS, progress=False) as hits:
            for hit in hits:
                counts[hit.keyword] += hit.count
        problems += hits.summary.problems
    return counts, problems, modes.virtual


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--drivers", type=int, default=6, help="how many the reference uses")
    arguments = parser.parse_args()
    os.environ["no_proxy"] = "*"

    web = Web()
    pages = [generate(arguments.seed, number, web.origin(SHARED_HOSTS + BATCH)) for number in range(arguments.pages)]
    for page in pages:
        web.documents |= page.documents
        web.origin(page.host)
    expected = reference(web, pages, arguments.drivers)
    counts, problems, virtual = ours(web, pages)

    missed, twice = expected - set(counts), [word for word in counts if counts[word] > 1]
    for page in pages:
        if wrong := [word for word in page.words if word in missed or word in twice]:
            print(f"{wrong} on {json.dumps(page.documents, indent=1)}", file=sys.stderr)
    for problem in problems:
        print(f"{problem.url}: {problem.detail}", file=sys.stderr)
    figures = {
        "pages": len(pages),
        "pages read in virtual time": virtual,
        "pages not read whole": len(problems),
        "words planted": sum(len(page.words) for page in pages),
        "found by the reference": len(expected),
        "found by us": len(counts),
        "counted twice": len(twice),
        "missed": len(missed),
    }
    print("\n".join(f"{name}: {figure}" for name, figure in figures.items()))
    return int(bool(missed or twice or problems))


if __name__ == "__main__":
    sys.exit(main())
