"""python -m benchmarks.peers.in_crawlee KEYWORDS URL [BROWSER]"""

from __future__ import annotations

import asyncio
import logging
import sys
from typing import Any

from crawlee import ConcurrencySettings
from crawlee.storage_clients import MemoryStorageClient

from benchmarks.peers import AT_ONCE, READ, WAIT_MS, Tally, launch_options


def crawler_options() -> dict[str, Any]:
    return {
        "concurrency_settings": ConcurrencySettings(AT_ONCE, AT_ONCE, desired_concurrency=AT_ONCE),
        "storage_client": MemoryStorageClient(),
        "configure_logging": False,
        "max_request_retries": 0,
    }


def browser_options(browser: str) -> dict[str, Any]:
    return {"browser_launch_options": launch_options(browser), "fingerprint_generator": None}


def read_source(selector: Any) -> tuple[str, list[str]]:
    return selector.xpath("string(/)").get(), selector.xpath("//a/@href").getall()


async def main(keywords: str, seed: str, browser: str | None = None) -> None:
    logging.disable()
    tally = Tally(keywords, seed)

    async def rendered(context: Any) -> None:
        await context.page.wait_for_timeout(WAIT_MS)
        await context.add_requests(tally.note(context.request.url, *await context.page.evaluate(READ)))

    async def static(context: Any) -> None:
        await context.add_requests(tally.note(context.request.url, *read_source(context.selector)))

    if browser:
        from crawlee.crawlers import PlaywrightCrawler

        await PlaywrightCrawler(request_handler=rendered, **browser_options(browser), **crawler_options()).run([seed])
    else:
        from crawlee.crawlers import ParselCrawler

        await ParselCrawler(request_handler=static, **crawler_options()).run([seed])


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
