"""The design of Longinus 1.1: four Selenium drivers, each of which loads a page, sleeps 500 ms and parses it.

python -m benchmarks.peers.version_1 KEYWORD URL
"""

from __future__ import annotations

import json
import sys
import threading
import time
from queue import Queue
from urllib.parse import urljoin

from bs4 import BeautifulSoup

from benchmarks.plain_selenium import plain_driver

DRIVERS = 4
WAIT = 0.5


def main(keyword: str, seed: str) -> None:
    queue, seen, lock = Queue[str | None](), {seed}, threading.Lock()

    def work() -> None:
        with plain_driver("--disable-gpu", "--disable-background-networking", "--disable-component-update") as driver:
            while url := queue.get():
                driver.get(url)
                time.sleep(WAIT)
                soup = BeautifulSoup(driver.page_source, "html.parser")
                with lock:
                    for kind in ["page"] + ["hit"] * (keyword in soup.get_text()):
                        print(json.dumps({"type": kind, "url": url, "keyword": keyword}), flush=True)
                    for link in {urljoin(url, str(a["href"])) for a in soup.select("a[href]")} - seen:
                        seen.add(link)
                        queue.put(link)
                queue.task_done()

    queue.put(seed)
    for _ in range(DRIVERS):
        threading.Thread(target=work).start()
    queue.join()
    for _ in range(DRIVERS):
        queue.put(None)


if __name__ == "__main__":
    main(*sys.argv[1:])
