"""Scrapy as it comes: python -m benchmarks.peers.scrapy_defaults URL MOST_REQUESTS WORD..."""

from __future__ import annotations

import json
import sys
from typing import Any

from scrapy.crawler import CrawlerProcess
from scrapy.http import TextResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


def main(seed: str, most: str, *words: str) -> None:
    class Spider(CrawlSpider):
        name, start_urls, allowed_domains = "peer", (seed,), ("127.0.0.1",)
        rules = (Rule(LinkExtractor(), callback="parse_start_url", follow=True),)

        def parse_start_url(self, response: Any) -> None:
            print(json.dumps({"type": "page", "state": "read"}))
            text = response.text if isinstance(response, TextResponse) else ""
            for word in words:
                if word in text:
                    print(json.dumps({"type": "hit", "keyword": word}))

    process = CrawlerProcess(
        {"CLOSESPIDER_PAGECOUNT": int(most), "LOG_LEVEL": "CRITICAL", "TELNETCONSOLE_ENABLED": False}
    )
    crawler = process.create_crawler(Spider)
    process.crawl(crawler)
    process.start()
    print(json.dumps({"type": "summary", "pages": {"queued": crawler.stats.get_value("finish_reason") != "finished"}}))


if __name__ == "__main__":
    main(*sys.argv[1:])
