"""The races of the speed benchmark: each one's site, crawlers and targets."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from http.server import ThreadingHTTPServer
from typing import NamedTuple

from benchmarks import presses, targets
from benchmarks.crawlers import (
    ADAPTIVE,
    BARE_LOOP,
    FLOOR,
    IN_CHROMIUM,
    LIGHTPANDA,
    NO_PRESS,
    OURS,
    SAMPLE,
    VERSION_1,
    Course,
)
from benchmarks.frameworks import content
from benchmarks.frameworks.serve import FRAMEWORKS, Framework, served
from benchmarks.sites import MANUALS, WORD, Server, installed
from tests.software.base import Software
from tests.software.mediawiki import MediaWiki
from tests.software.wordpress import WordPress
from tests.web_server import links

PAGES = 300
WIDGET_PAGES = 30
RENDERING = (LIGHTPANDA, *IN_CHROMIUM)


class Site(NamedTuple):
    course: Course
    hits: set[tuple[str, str]] | None = None  # if they are known
    most_in_flight: Callable[[], int] | None = None


class Race(NamedTuple):
    title: str
    serve: Callable[[], AbstractContextManager[Site]]
    targets: tuple[targets.Target, ...] = ()
    crawlers: tuple[str, ...] = (OURS, *RENDERING)
    short: float = math.inf  # the seconds that a slow peer gets under --short
    endless: bool = False  # a crawler may never end there, so every peer has a cap
    early_hits: bool = False  # shows when most of the hits were out

    def among(self, rivals: Collection[str]) -> Race:
        """The same race with only those crawlers beside ours."""
        crawlers = tuple(name for name in self.crawlers if name == OURS or name in rivals)
        judged = tuple(target for target in self.targets if set(target.needs) <= set(crawlers))
        return self._replace(crawlers=crawlers, targets=judged)


@contextmanager
def _app(kind: str) -> Iterator[Site]:
    with Server(kind, PAGES) as server:
        hits = {(server.url[:-1] + str(number), WORD) for number in range(0, PAGES, 10)}
        yield Site(Course(server.url, [WORD]), hits, server.most_in_flight if kind == "remote" else None)


@contextmanager
def _manual(root: str, word: str, rendered: bool) -> Iterator[Site]:
    with Server("folder", root) as server:
        yield Site(Course(server.url, [word], rendered))


@contextmanager
def _software(software: type[Software]) -> Iterator[Site]:
    with installed(software) as site:
        yield Site(Course(site.url, list(site.words.values())))


@contextmanager
def _widgets() -> Iterator[Site]:
    pages = [presses.Generator(1, number) for number in range(WIDGET_PAGES)]
    with ThreadingHTTPServer(("127.0.0.1", 0), presses.Handler) as server:
        server.socket.listen(256)
        server.pages, server.harm = {f"/{page.number}": page.page() for page in pages}, []
        server.pages["/"] = links(*server.pages)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield Site(Course(f"http://127.0.0.1:{server.server_port}/", [w for page in pages for w in page.words]))
        finally:
            server.shutdown()


@contextmanager
def _framework(framework: Framework) -> Iterator[Site]:
    with served(framework) as origin:
        hits = {(origin + path, word) for word, path, _ in content.planted()}
        yield Site(Course(f"{origin}/", sorted(word for _, word in hits), has_router=framework.has_router), hits)


def _framework_race(framework: Framework) -> Race:
    crawlers = [OURS, *RENDERING, ADAPTIVE, FLOOR]
    wanted = _WITH_A_ROUTER if framework.has_router else _WITH_A_LOAD_EACH
    if framework.is_server_rendered:
        crawlers.insert(1, SAMPLE)
        wanted += _OF_SAMPLE
    title = f"{framework.title}, {content.PAGES} pages"
    return Race(title, partial(_framework, framework), wanted, tuple(crawlers), short=30)


_WITH_A_ROUTER = (
    targets.speed(LIGHTPANDA, 1),
    *(targets.speed(peer, 5) for peer in IN_CHROMIUM),
    targets.speed(ADAPTIVE, 1),
    targets.memory("Scrapy"),
)
_WITH_A_LOAD_EACH = (targets.cpu_over_floor(1.5),)
_OF_SAMPLE = (targets.sample_speed(LIGHTPANDA, 2), targets.sample_speed(ADAPTIVE, 4))
_ON_HEAVY_PAGES = (
    *_WITH_A_LOAD_EACH,
    targets.speed(LIGHTPANDA, 0.6),
    *(targets.speed(peer, 4) for peer in IN_CHROMIUM),
    *map(targets.memory, IN_CHROMIUM),
)
_ON_SOFTWARE = tuple(targets.time_to_end(peer, 0.2) for peer in RENDERING)

# The longest race is last, so that it is the one to lose repeats when time runs out.
RACES = {
    **{name: _framework_race(framework) for name, framework in FRAMEWORKS.items()},
    "app": Race(
        f"App, {PAGES} pages",
        partial(_app, "app"),
        (targets.speed(LIGHTPANDA, 1), targets.cost_of_presses(1.05)),
        (OURS, NO_PRESS, *RENDERING, VERSION_1),
        short=20,
    ),
    "modern": Race(
        f"Modern app, {PAGES} pages", partial(_app, "modern"), _ON_HEAVY_PAGES, (OURS, *RENDERING, FLOOR), short=20
    ),
    "remote": Race("App with 100 ms of latency", partial(_app, "remote"), short=20),
    "narrow": Race("App with 100 ms of latency, served 4 requests at a time", partial(_app, "narrow"), short=20),
    "postgres": Race(
        "PostgreSQL's manual, static",
        partial(_manual, MANUALS["vacuum"], "vacuum", False),
        (targets.speed("Crawlee", 2),),
        (OURS, *IN_CHROMIUM, BARE_LOOP),
    ),
    "wordpress": Race("WordPress", partial(_software, WordPress), _ON_SOFTWARE, short=45, endless=True),
    "mediawiki": Race("MediaWiki", partial(_software, MediaWiki), _ON_SOFTWARE, short=45, endless=True),
    "widgets": Race(f"Widgets, {WIDGET_PAGES} pages", _widgets),
    "python": Race(
        "Python's manual, rendered",
        partial(_manual, MANUALS["deprecated"], "coroutine", True),
        (
            *_ON_HEAVY_PAGES,
            *_OF_SAMPLE,
            targets.early_hits(0.25),
            *map(targets.sooner, RENDERING),
            targets.cost_of_presses(1.25),
        ),
        (OURS, NO_PRESS, SAMPLE, *RENDERING, ADAPTIVE, FLOOR),
        short=60,
        early_hits=True,
    ),
}
