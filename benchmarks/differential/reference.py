"""What a plain browser shows when it loads each page afresh and really waits."""

from __future__ import annotations

import hashlib
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.devtools import PlainTab, chromium
from benchmarks.differential.page import PATIENCE_MS, WAIT_MS, WORD, Page
from benchmarks.differential.web import FILES, Web
from longinus.browser.setup.find import find_browser

_LOOK_SECONDS = 0.5  # each slide of a rotator stays for twice as long
_LATE_SECONDS = (WAIT_MS + PATIENCE_MS) / 1000


def reference(web: Web, pages: list[Page], tabs: int, cache: Path) -> dict[int, set[str]]:
    """The words of each page, by its number. A page is not loaded again if the cache has it as it is now."""
    known = json.loads(cache.read_text()) if cache.exists() else {}
    unknown = [page for page in pages if _key(page) not in known]
    waiting = iter(unknown)

    def work(address: str) -> None:
        with closing(PlainTab(address)) as tab:
            for page in waiting:
                if not tab.load(web.url(page)):
                    raise ConnectionError(f"The plain browser could not load {web.url(page)}.")
                known[_key(page)] = sorted(_after_wait(tab, web, page) if page.kind == "early" else _watch(tab, page))

    if tabs := min(tabs, len(unknown)):
        with chromium(find_browser().browser) as address, ThreadPoolExecutor(tabs) as pool:
            list(pool.map(work, [address] * tabs))
        cache.parent.mkdir(parents=True, exist_ok=True)
        cache.write_text(json.dumps(known))
    return {page.number: set(known[_key(page)]) for page in pages}


def _key(page: Page) -> str:
    return hashlib.sha256(json.dumps([page.kind, page.documents, FILES]).encode()).hexdigest()


def _after_wait(tab: PlainTab, web: Web, page: Page) -> set[str]:
    quiet_since = time.monotonic()
    while time.monotonic() - quiet_since < WAIT_MS / 1000:
        time.sleep(0.02)
        if web.open[page.number]:
            quiet_since = time.monotonic()
    return _words(tab)


def _watch(tab: PlainTab, page: Page) -> set[str]:
    """Looks again and again, since text may come and go, until it has seen every word or the time is over."""
    seen, end = set[str](), time.monotonic() + _LATE_SECONDS
    while (left := end - time.monotonic()) > 0 and not seen >= set(page.words):
        time.sleep(min(_LOOK_SECONDS, left))
        seen |= _words(tab)
    return seen


def _words(tab: PlainTab) -> set[str]:
    root = tab.call("DOM.getDocument", depth=-1, pierce=True)["root"]
    return set(WORD.findall(_text(root)))


def _text(node: dict[str, Any]) -> str:
    if node["nodeName"] == "SCRIPT":
        return ""
    inside = [*node.get("shadowRoots", ()), *node.get("children", ()), *filter(None, [node.get("contentDocument")])]
    return node["nodeValue"] + "".join(map(_text, inside))
