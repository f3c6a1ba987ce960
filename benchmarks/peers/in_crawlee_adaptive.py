"""Crawlee's adaptive crawler, which learns from the pages that it reads both ways whether a page needs the browser.

python -m benchmarks.peers.in_crawlee_adaptive KEYWORDS URL BROWSER
"""

from __future__ import annotations

import asyncio
import logging
import sys
from typing import Any
from urllib.parse import urljoin

from crawlee import service_locator
from crawlee.crawlers import AdaptivePlaywrightCrawler

from benchmarks.peers import READ, WAIT_MS, Tally
from benchmarks.peers.in_crawlee import browser_options, crawler_options, read_source


async def main(keywords: str, seed: str, browser: str) -> None:
    logging.disable()
    tally = Tally(keywords, seed)

    async def handle(context: Any) -> None:
        try:
            page = context.page
        except RuntimeError:  # this is how Crawlee says that it chose no browser
            text, hrefs = read_source(context.parsed_content)
        else:
            await page.wait_for_timeout(WAIT_MS)
            text, hrefs = await page.evaluate(READ)
        url = context.request.url
        # Crawlee compares the data of the two ways, so it must hold all that a hunt needs from a page.
        links = sorted({urljoin(url, href).partition("#")[0] for href in hrefs})
        await context.push_data({"keywords": tally.keywords_in(text), "links": links})
        await context.add_requests(tally.note(url, text, links))

    options = crawler_options()
    service_locator.set_storage_client(options["storage_client"])  # or what it learns would be kept on disk
    crawler = AdaptivePlaywrightCrawler.with_parsel_static_parser(
        playwright_crawler_specific_kwargs=browser_options(browser), **options
    )
    crawler.router.default_handler(handle)
    await crawler.run([seed])


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
