"""Checks that presses find every word and send nothing, on generated pages of nested controls.

    python -m benchmarks.presses --pages 500 --seed 1

Each page nests tabs, accordions, pagers, dialogs and their kin, in one of several languages. No word is in the document
until its control is pressed. Between them stand buttons that act, at once or later, by every means that a page has.
"""

import argparse
import base64
import hashlib
import json
import os
import random
import sys
import threading
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from urllib.parse import parse_qsl, urlsplit

import longinus

BATCH = 50  # pages in one hunt
LABELS = {  # more, next, close, and some that act
    "en": ("Load more", "Next", "Close", ["Buy now", "Delete", "Like", "Wave", "Ship it"]),
    "de": ("Mehr anzeigen", "Weiter", "Schließen", ["Kaufen", "Löschen", "Abschicken", "Winken"]),
    "ja": ("もっと見る", "次へ", "閉じる", ["購入する", "削除", "手を振る"]),
    "hu": ("Több", "Következő", "Bezárás", ["Megveszem", "Törlés", "Tetszik"]),
    "xx": ("Zorp", "Blix", "Quon", ["Frell", "Mib", ""]),
}
TOPICS = "Harbour Meadow Lantern Timber Copper Orchard Granite Willow Market Bridge Valley Kettle Linen Cedar".split()
WIDGETS = "tabs accordion details pager more dialog select tooltip carousel".split()
ACTS = "post delete token beacon later socket worker mutation form".split()


class Generator:
    def __init__(self, seed, number):
        self.random, self.number, self.words = random.Random(f"{seed} {number}"), number, []
        self.language = self.random.choice(list(LABELS))
        self.acts = 0
        self.tree = self.panel(depth=0, may_post=False)

    def panel(self, depth, may_post):
        pick = self.random
        word = "zq" + "".join(pick.choices("bcdfghjklmnprstv", k=10))
        self.words.append(word)
        sources = ["page", "page", "get", "timer", "graphql", *["post"] * 2 * may_post]
        widgets = pick.choice((1, 2)) if not depth else int(depth < 3 and pick.random() < 0.5 / depth)
        acts = [[pick.choice(ACTS), pick.choice(LABELS[self.language][3])] for _ in range(pick.random() < 0.35)]
        self.acts += len(acts)
        inner = [self.widget(depth + 1) for _ in range(widgets)]
        return {"word": word, "source": pick.choice(sources), "acts": acts, "widgets": inner}

    def widget(self, depth):
        pick = self.random
        kind = pick.choice(WIDGETS)
        count = 1 if kind in ("details", "dialog", "tooltip") else pick.randint(2, 4)
        may_post = kind in ("tabs", "accordion", "details", "pager") or (kind == "more" and self.language != "xx")
        panels = [
            self.panel(9 if kind == "tooltip" else depth, may_post and bool(n or count == 1)) for n in range(count)
        ]
        return {
            "kind": kind,
            "panels": panels,
            "labels": pick.sample(TOPICS, count),
            "event": pick.choice(["click", "pointerdown", "delegated"]),
            "shadow": pick.random() < 0.15,
        }

    def page(self):
        said = json.dumps([self.tree, LABELS[self.language][:3]])
        data = base64.b64encode(said.encode()).decode()
        return f'<!doctype html><title>Notes</title><main data-tree="{data}"></main><script src="/app.js"></script>'


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(OSError):
            super().handle()

    def do_GET(self):
        body, parts = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(), urlsplit(self.path)
        if parts.path == "/socket":
            return self.listen()
        if parts.path.startswith("/act") or body.startswith('{"query":"mutation'):
            self.server.harm.append(f"{self.command} {self.path} from {self.headers.get('Referer')}")
        kind, text = "text/plain", dict(parse_qsl(parts.query)).get("text") or body.rpartition("text=")[2][:12]
        if parts.path == "/app.js":
            kind, text = "text/javascript", (files("benchmarks") / "presses.js").read_text("utf-8")
        elif parts.path in self.server.pages:
            kind, text = "text/html", self.server.pages[parts.path]
        self.send_response(404 if parts.path.endswith((".txt", ".xml")) else 200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    do_POST = do_DELETE = do_GET

    def listen(self):
        key = self.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = base64.b64encode(hashlib.sha1(key.encode()).digest())
        self.close_connection = True
        self.wfile.write(b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n")
        self.wfile.write(b"Sec-WebSocket-Accept: %s\r\n\r\n" % accept)
        if (first := self.rfile.read(1)) and first[0] & 15 in (1, 2):
            self.server.harm.append("a message on a socket")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", type=int, nargs="+", help="the numbers of pages to try again")
    arguments = parser.parse_args()
    os.environ["no_proxy"] = "*"

    pages = [Generator(arguments.seed, number) for number in arguments.only or range(arguments.pages)]
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.pages, server.harm = {f"/{page.number}": page.page() for page in pages}, []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    counts, problems = Counter(), []
    for start in range(0, len(pages), BATCH):
        batch = pages[start : start + BATCH]
        seeds = [f"http://127.0.0.1:{server.server_port}/{page.number}" for page in batch]
        with longinus.hunt([word for page in batch for word in page.words], seeds, timeout=90, progress=False) as hits:
            counts.update(hit.keyword for hit in hits)
        # A form that an unknown button posts might have shown something, for all that its page tells.
        problems += [each for each in hits.summary.problems if "/act/form" not in each.detail]

    missed = {page.number: lost for page in pages if (lost := [word for word in page.words if word not in counts])}
    for line in (*missed.items(), *server.harm, *(f"{each.url}: {each.detail}" for each in problems)):
        print(line, file=sys.stderr)
    figures = {
        "pages": len(pages),
        "pages not read whole": len(problems),
        "words planted": sum(len(page.words) for page in pages),
        "missed": sum(map(len, missed.values())),
        "buttons that act": sum(page.acts for page in pages),
        "requests that act": len(server.harm),
    }
    print("\n".join(f"{name}: {figure}" for name, figure in figures.items()))
    return int(bool(missed or server.harm or problems))


if __name__ == "__main__":
    sys.exit(main())
