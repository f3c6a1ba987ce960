"""The floor: bare Chromium is given the addresses, loads each afresh, runs its timers 10 s ahead, and takes its HTML.

It neither scrolls nor presses. python -m benchmarks.peers.floor KEYWORDS URL BROWSER FILE_OF_ADDRESSES
"""

from __future__ import annotations

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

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


def main(keywords: str, seed: str, browser: str, addresses: str) -> None:
    tally, printing, waiting = Tally(keywords, seed), threading.Lock(), iter(Path(addresses).read_text().split())

    def work(address: str) -> None:
        with closing(PlainTab(address)) as tab:
            tab.call("Page.addScriptToEvaluateOnNewDocument", source=Path(__file__).with_suffix(".js").read_text())
            for url in waiting:
                if tab.load(url):
                    html = tab.call("Runtime.evaluate", expression="htmlAfter(10000)", awaitPromise=True)
                    with printing:
                        tally.note(url, html["result"]["value"], [])

    with chromium(browser, *_ARGUMENTS) as address, ThreadPoolExecutor(_TABS) as pool:
        list(pool.map(work, [address] * _TABS))


if __name__ == "__main__":
    main(*sys.argv[1:])
