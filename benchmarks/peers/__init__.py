"""The same hunt in other crawlers. Each script prints a JSON line for each page and each hit.

They get our headless shell, 16 pages at once and a wait of 500 ms. They keep nothing on disk, log nothing, and drop
repeated links before their schedulers see them, all of which is in their favour.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from urllib.parse import urljoin, urlsplit

AT_ONCE = 16
WAIT_MS = 500
_NO_PAGES = (".svg", ".png", ".css", ".js", ".gz", ".bz2", ".zip")


def launch_options(browser: str) -> dict[str, object]:
    arguments = ["--disable-gpu", "--proxy-server=127.0.0.1:0"]  # nothing but loopback goes round a proxy
    return {"executable_path": browser, "headless": True, "args": arguments, "chromium_sandbox": os.geteuid() != 0}


class Tally:
    def __init__(self, keyword: str, seed: str) -> None:
        self._keyword, self._seen, self._site = keyword, {seed}, f"http://{urlsplit(seed).netloc}/"

    def note(self, url: str, text: str, hrefs: Iterable[str]) -> list[str]:
        """Gives the links that are new."""
        for kind in ["page"] + ["hit"] * (self._keyword in text.lower()):
            print(json.dumps({"type": kind, "url": url}), flush=True)
        links = {urljoin(url, href) for href in {each.partition("#")[0] for each in hrefs}} - self._seen
        self._seen |= links
        return sorted(link for link in links if link.startswith(self._site) and not link.endswith(_NO_PAGES))
