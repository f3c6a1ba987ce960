"""python -m benchmarks.peers.in_scrapy KEYWORDS URL [BROWSER]"""

from __future__ import annotations

import sys
from collections.abc import AsyncIterator, Iterator
from typing import Any

import scrapy
from scrapy.crawler import CrawlerProcess

from benchmarks.peers import AT_ONCE, WAIT_MS, Tally, launch_options


def main(keywords: str, seed: str, browser: str | None = None) -> None:
    tally = Tally(keywords, seed)
    settings: dict[str, Any] = {"CONCURRENT_REQUESTS": AT_ONCE, "CONCURRENT_REQUESTS_PER_DOMAIN": AT_ONCE}
    settings |= {"LOG_LEVEL": "CRITICAL", "TELNETCONSOLE_ENABLED": False, "DOWNLOAD_DELAY": 0}
    if browser:
        from scrapy_playwright.page import PageMethod

        settings["DOWNLOAD_HANDLERS"] = {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"}
        settings["PLAYWRIGHT_LAUNCH_OPTIONS"] = launch_options(browser)

    def request(url: str) -> scrapy.Request:
        if not browser or url.endswith((".py", ".txt")):
            return scrapy.Request(url)
        wait = PageMethod("wait_for_timeout", WAIT_MS)
        return scrapy.Request(url, meta={"playwright": True, "playwright_page_methods": [wait]})

    class Spider(scrapy.Spider):
        name = "peer"

        async def start(self) -> AsyncIterator[scrapy.Request]:
            yield request(seed)

        def parse(self, response: Any) -> Iterator[scrapy.Request]:
            text, hrefs = response.xpath("string(/)").get(), response.xpath("//a/@href").getall()
            yield from map(request, tally.note(response.url, text, hrefs))

    process = CrawlerProcess(settings)
    process.crawl(Spider)
    process.start()


if __name__ == "__main__":
    main(*sys.argv[1:])
