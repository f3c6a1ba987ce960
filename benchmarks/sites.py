"""The sites that are measured, each served on loopback by a process of its own. Every tenth page has WORD."""

from __future__ import annotations

import asyncio
import json
import mimetypes
import os
import random
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

CACHE = Path(os.environ.get("LONGINUS_BENCH_CACHE", ".cache/benchmarks")).resolve()
WORD = "periwinkle"
MANUALS = {"vacuum": "/usr/share/doc/postgresql-doc-15/html", "deprecated": "/usr/share/doc/python3.11/html"}
THREE_MANUALS = {
    "127.0.0.1": MANUALS["deprecated"],
    "127.0.0.2": MANUALS["vacuum"],
    "127.0.0.3": "/usr/share/doc/sqlite3",
}
APACHE_MANUAL = "/usr/share/doc/apache2-doc/manual"
SLOW_HOSTS = 16
CHAOS_PAGES = 120
_WORDS = "amber basket candle district engine feather granite island journey kettle ladder mountain".split()
_DRAW = """async function draw() {
  const page = await (await fetch("/data" + location.pathname)).json();
  await new Promise((done) => setTimeout(done, 300));
  document.getElementById("root").innerHTML =
    page.paragraphs.map((text) => "<p>" + text + "</p>").join("") +
    page.links.map((n) => `<a href="/${n}">${n}</a> `).join("");
}"""
_CONTROLS = """<button onclick="fetch('/act', {method: 'POST'})">Wave</button>
<div role="tablist"><button role="tab" onclick="draw()">Details</button></div>"""
_SCRIPTS = {
    "app": _DRAW + "draw();",
    "modern": _DRAW
    + "new IntersectionObserver(() => {}).observe(document.body); indexedDB.open('a').onsuccess = draw;",
}


class Absent(Exception):
    """This machine does not have the site."""


class Reply(NamedTuple):
    body: str | bytes = ""
    head: str = "Content-Type: text/html; charset=utf-8"
    status: int = 200
    delay: float = 0


Site = Callable[[str, str], Reply]  # of the host and the path


def _content(number: int, pages: int) -> dict[str, list[str] | list[int]]:
    rng = random.Random(number)
    paragraphs = [" ".join(rng.choices(_WORDS, k=22)) for _ in range(30)] + [WORD] * (number % 10 == 0)
    links = [*range(8 * number + 1, min(8 * number + 9, pages)), *rng.choices(range(number + 1), k=12)]
    return {"paragraphs": paragraphs, "links": links}


def _document(body: str) -> Reply:
    return Reply(f"<!doctype html><html><head><title>Site</title></head><body>{body}</body></html>")


def numbered(kind: str, pages: int) -> Site:
    """`static`: 5 KB and 20 links a page. `app`: an empty shell that fetches JSON (20 ms) and draws it 300 ms later.
    `modern`: the same after an observer and IndexedDB. `mixed`: one page in fifteen is as in `app`."""

    def site(host: str, path: str) -> Reply:
        if path == "/app.js":
            return Reply(
                _SCRIPTS.get(kind, _SCRIPTS["app"]), "Content-Type: text/javascript\r\nCache-Control: max-age=3600"
            )
        last = path.rpartition("/")[2]
        if not last.isdigit() or int(last) >= pages:
            return Reply(status=404)
        if path.startswith("/data/"):
            return Reply(json.dumps(_content(int(last), pages)), "Content-Type: application/json", delay=0.02)
        if kind in _SCRIPTS or (kind == "mixed" and int(last) % 15 == 5):
            return _document('<div id="root"></div><script src="/app.js"></script>')
        content = _content(int(last), pages)
        links = " ".join(f'<a href="/{each}">{each}</a>' for each in content["links"])
        page = _document("".join(f"<p>{text}</p>" for text in content["paragraphs"]) + links)
        return page._replace(delay=0.01 * (kind == "mixed"))

    return site


def chaotic(folder: Path) -> Site:
    """As `mixed`, but one page in thirty has its text and links behind a tab, beside a button that acts, and page 60 is
    the folder's scan.pdf. Requests that act are noted in its file `acts`, which outlasts the server."""
    mixed = numbered("mixed", CHAOS_PAGES)

    def site(host: str, path: str) -> Reply:
        if path == "/act":
            with (folder / "acts").open("a") as acts:
                print(path, file=acts)
            return Reply()
        if path == "/60":
            return Reply((folder / "scan.pdf").read_bytes(), "Content-Type: application/pdf")
        if path[1:].isdigit() and int(path[1:]) % 30 == 10:
            return _document(f'<h1>Notes {path[1:]}</h1>{_CONTROLS}<div id="root"></div><script>{_DRAW}</script>')
        return mixed(host, path)

    return site


def delayed(site: Site, seconds: float) -> Site:
    return lambda host, path: (reply := site(host, path))._replace(delay=reply.delay + seconds)


def folder(root: str) -> Site:
    def site(host: str, path: str) -> Reply:
        file = Path(root, unquote(path.partition("?")[0]).lstrip("/") or "index.html")
        file = file / "index.html" if path.endswith("/") and file.is_dir() else file
        if ".." in file.parts or not file.is_file():
            return Reply(status=404)
        return Reply(file.read_bytes(), f"Content-Type: {mimetypes.guess_type(file)[0] or 'application/octet-stream'}")

    return site


def folders(roots: dict[str, str]) -> Site:
    """Each on its own host."""
    sites = {host: folder(root) for host, root in roots.items()}
    return lambda host, path: sites[host.partition(":")[0]](host, path)


def built(root: str, is_shell: bool) -> Site:
    """A framework's files, as a host would serve them. A shell's one page answers for every route."""
    files = folder(root)

    @cache
    def site(host: str, path: str) -> Reply:
        reply = files(host, "/" if is_shell and path.endswith("/") else path)
        if path.startswith("/assets/"):
            return reply._replace(head=f"{reply.head}\r\nCache-Control: max-age=31536000, immutable")
        if isinstance(reply.body, bytes):
            return reply._replace(body=reply.body.replace(b"//origin.invalid", f"//{host}".encode()))
        return reply

    return site


def firm_host(number: int) -> str:
    return f"127.1.{number // 250}.{number % 250 + 1}"


def firm_fate(number: int) -> str:
    return {7: "dead", 17: "slow", 27: "moved"}.get(number % 30, "plain")


def firms(count: int) -> Site:
    """Six pages each. Every third firm has WORD on two. One that has moved is at the host of `number + count`."""
    numbers = {firm_host(number): number for number in range(2 * count)}

    def site(host: str, path: str) -> Reply:
        address, _, port = host.partition(":")
        number = numbers[address]
        if number < count and firm_fate(number) == "moved":
            return Reply(head=f"Location: http://{firm_host(number + count)}:{port}{path}", status=301)
        if path not in ("/", "/1", "/2", "/3", "/4", "/5"):
            return Reply(status=404)
        word = WORD * (number % count % 3 == 0 and path in ("/2", "/5"))
        page = _document(f"<p>{word}</p>" + "".join(f'<a href="/{each}">more</a>' for each in range(1, 6)))
        return page._replace(delay=2.0 * (number < count and firm_fate(number) == "slow"))

    return site


async def _serve(site: Site, hosts: list[str], port: int, at_once: int) -> None:
    turns, waiting, most = asyncio.Semaphore(at_once), 0, 0

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        nonlocal waiting, most
        try:
            while head := (await reader.readuntil(b"\r\n\r\n")).decode("latin-1"):
                reply = site(head.lower().partition("\nhost: ")[2].partition("\r")[0], head.split(" ")[1])
                if reply.delay:
                    waiting += 1
                    most = max(most, waiting)
                    async with turns:
                        await asyncio.sleep(reply.delay)
                    waiting -= 1
                body = reply.body if isinstance(reply.body, bytes) else reply.body.encode()
                writer.write(
                    f"HTTP/1.1 {reply.status} X\r\n{reply.head}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
                )
        except (OSError, asyncio.IncompleteReadError):
            writer.close()

    servers = [await asyncio.start_server(talk, hosts[0], port)]
    port = servers[0].sockets[0].getsockname()[1]
    servers += [await asyncio.start_server(talk, host, port) for host in hosts[1:]]
    print(port, flush=True)
    while await asyncio.get_running_loop().run_in_executor(None, sys.stdin.readline):  # until our parent is gone
        print(most, flush=True)
        most = 0


class Server:
    def __init__(self, kind: str, argument: int | str) -> None:
        if kind == "folder" and not Path(str(argument)).is_dir():
            raise Absent("On Debian 12: apt install python3.11-doc postgresql-doc-15 apache2-doc")
        self._arguments, self.port = [kind, str(argument)], 0
        self._start()
        self.url = f"http://127.0.0.1:{self.port}/" + ("index.html" if kind == "folder" else "0")

    def _start(self) -> None:
        command = [sys.executable, __file__, *self._arguments, str(self.port)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._process.stdout
        self.port = int(self._process.stdout.readline())

    def most_in_flight(self) -> int:
        """The most requests that waited for a delayed reply at once, since the last call."""
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(b"\n")
        self._process.stdin.flush()
        return int(self._process.stdout.readline())

    def restart(self) -> None:
        self.__exit__()
        self._start()

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        with self._process:
            self._process.kill()


def installed(software: type[Any], articles: int = 36) -> Any:
    """A site of `tests.software`, which starts when it is entered."""
    if not software.is_installed():
        raise Absent("It is not installed: .ci/run names the packages.")
    return software(articles)


def main(kind: str, argument: str, port: str) -> None:
    hosts = ["127.0.0.1"]
    if kind == "folder":
        site = folder(argument)
    elif kind == "manuals":
        site, hosts = folders(THREE_MANUALS), list(THREE_MANUALS)
    elif kind in ("built", "shell"):
        site = built(argument, is_shell=kind == "shell")
    elif kind == "chaos":
        site = chaotic(Path(argument))
    elif kind == "firms":
        count = int(argument)
        hosts = [firm_host(n + count) for n in range(count) if firm_fate(n) == "moved"]
        site, hosts = firms(count), hosts + [firm_host(n) for n in range(count) if firm_fate(n) != "dead"]
    elif kind in ("remote", "narrow"):
        site = delayed(numbered("app", int(argument)), 0.1)
    elif kind == "slow-hosts":
        site, hosts = delayed(numbered("static", int(argument)), 0.5), [firm_host(n) for n in range(SLOW_HOSTS)]
    else:
        site = numbered(kind, int(argument))
    asyncio.run(_serve(site, hosts, int(port), at_once=4 if kind == "narrow" else sys.maxsize))


if __name__ == "__main__":
    main(*sys.argv[1:])
