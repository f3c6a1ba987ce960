"""The floor: bare Chromium is given the addresses, loads each afresh, runs its timers 10 s ahead, and takes its HTML.

On a site with a router it presses a link to an address that is still to be read, and loads one only if it has none.
It neither scrolls nor presses anything else.
python -m benchmarks.peers.floor KEYWORDS URL BROWSER FILE_OF_ADDRESSES [routed]
"""

from __future__ import annotations

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.devtools import PlainTab, chromium
from benchmarks.peers import Tally

_TABS = 3
# Those of Longinus's flags that make a load cheaper, without which this would be no floor.
_ARGUMENTS = (
    "--enable-features=NetworkServiceInProcess2",
    "--disable-features=BackForwardCache,RenderDocument,ProactivelySwapBrowsingInstance,ScriptStreaming,"
    "BackgroundResourceFetch,SpareRendererForSitePerProcess,PaintHolding",
    "--js-flags=--invocation-count-for-maglev=10000,--invocation-count-for-maglev-osr=5000,"
    "--invocation-count-for-osr=20000,--invocation-count-for-turbofan=100000",
)


def main(keywords: str, seed: str, browser: str, addresses: str, is_routed: str = "") -> None:
    tally, lock, waiting = Tally(keywords, seed), threading.Lock(), dict.fromkeys(Path(addresses).read_text().split())

    def take_next(linked: list[str]) -> str | None:
        with lock:
            url = next((each for each in (*linked, *waiting) if each in waiting), None)
            waiting.pop(url, None)
            return url

    def work(address: str) -> None:
        with closing(PlainTab(address)) as tab:

            def value_of(expression: str) -> Any:
                answer = tab.call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
                return answer["result"]["value"]

            tab.call("Page.addScriptToEvaluateOnNewDocument", source=Path(__file__).with_suffix(".js").read_text())
            linked: list[str] = []
            while url := take_next(linked):
                if value_of(f"routeTo({json.dumps(url)})") if url in linked else tab.load(url):
                    html = value_of("newHeading().then(() => htmlAfter(10000))" if is_routed else "htmlAfter(10000)")
                    with lock:
                        tally.note(url, html, [])
                linked = value_of("[...document.links].map((link) => link.href)") if is_routed else []

    with chromium(browser, *_ARGUMENTS) as address, ThreadPoolExecutor(_TABS) as pool:
        list(pool.map(work, [address] * _TABS))


if __name__ == "__main__":
    main(*sys.argv[1:])
