"""The design of Longinus 1.1: four Selenium drivers, each of which loads a page, sleeps 500 ms and parses it.

python -m benchmarks.peers.version_1 KEYWORD URL
"""

from __future__ import annotations

import json
import os
import sys
import threading
import time
from queue import Queue
from urllib.parse import urljoin

from bs4 import BeautifulSoup
from selenium import webdriver

from longinus.browser.find import find_browser

DRIVERS = 4
WAIT = 0.5


def _driver() -> webdriver.Chrome:
    installation, options = find_browser(), webdriver.ChromeOptions()
    options.binary_location = installation.browser
    for argument in ("--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"):
        options.add_argument(argument)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(installation.driver))


def main(keyword: str, seed: str) -> None:
    queue, seen, lock = Queue[str | None](), {seed}, threading.Lock()

    def work() -> None:
        with _driver() as driver:
            while url := queue.get():
                driver.get(url)
                time.sleep(WAIT)
                soup = BeautifulSoup(driver.page_source, "html.parser")
                with lock:
                    for kind in ["page"] + ["hit"] * (keyword in soup.get_text()):
                        print(json.dumps({"type": kind, "url": url}))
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
