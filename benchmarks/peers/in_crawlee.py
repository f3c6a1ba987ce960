"""python -m benchmarks.peers.in_crawlee KEYWORDS URL [BROWSER]"""

from __future__ import annotations

import asyncio
import logging
import sys
from typing import Any

from crawlee import ConcurrencySettings
from crawlee.storage_clients import MemoryStorageClient

from benchmarks.peers import AT_ONCE, READ, WAIT_MS, Tally, launch_options


async def main(keywords: str, seed: str, browser: str | None = None) -> None:
    logging.disable()
    tally = Tally(keywords, seed)

    async def rendered(context: Any) -> None:
        await context.page.wait_for_timeout(WAIT_MS)
        await context.add_requests(tally.note(context.request.url, *await context.page.evaluate(READ)))

    async def static(context: Any) -> None:
        text, hrefs = context.selector.xpath("string(/)").get(), context.selector.xpath("//a/@href").getall()
        await context.add_requests(tally.note(context.request.url, text, hrefs))

    options = {
        "concurrency_settings": ConcurrencySettings(AT_ONCE, AT_ONCE, desired_concurrency=AT_ONCE),
        "storage_client": MemoryStorageClient(),
        "configure_logging": False,
        "max_request_retries": 0,
    }
    if browser:
        from crawlee.crawlers import PlaywrightCrawler

        launch = {"browser_launch_options": launch_options(browser), "fingerprint_generator": None}
        await PlaywrightCrawler(request_handler=rendered, **launch, **options).run([seed])
    else:
        from crawlee.crawlers import ParselCrawler

        await ParselCrawler(request_handler=static, **options).run([seed])


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
