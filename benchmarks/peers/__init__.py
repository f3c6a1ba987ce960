"""The same hunt in other crawlers. Each script prints a JSON line for each page and each hit.

They wait 500 ms after a page has loaded, and those that drive Chromium get our headless shell and 16 pages at once.
They keep nothing on disk, log nothing, and drop repeated links before their schedulers see them, all of which is in
their favour. Commas part the KEYWORDS.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from urllib.parse import urljoin, urlsplit

AT_ONCE = 16
WAIT_MS = 500
READ = "[document.documentElement.textContent, [...document.links].map((link) => link.href)]"
_NO_PAGES = (".svg", ".png", ".css", ".js", ".gz", ".bz2", ".zip")


def launch_options(browser: str) -> dict[str, object]:
    arguments = ["--disable-gpu", "--proxy-server=127.0.0.1:0"]  # nothing but loopback goes round a proxy
    return {"executable_path": browser, "headless": True, "args": arguments, "chromium_sandbox": os.geteuid() != 0}


class Tally:
    def __init__(self, keywords: str, seed: str) -> None:
        self._keywords, self._seen, self._site = keywords.split(","), {seed}, f"http://{urlsplit(seed).netloc}/"
        self._printed: set[str] = set()

    def keywords_in(self, text: str) -> list[str]:
        text = text.lower()
        return [keyword for keyword in self._keywords if keyword in text]

    def note(self, url: str, text: str, hrefs: Iterable[str]) -> list[str]:
        """Gives the links that are new. A page that is read in two ways counts once."""
        hits = [{"type": "hit", "url": url, "keyword": keyword} for keyword in self.keywords_in(text)]
        lines = [line for line in map(json.dumps, [{"type": "page", "url": url}, *hits]) if line not in self._printed]
        self._printed.update(lines)
        print("".join(f"{line}\n" for line in lines), end="", flush=True)
        links = {urljoin(url, href) for href in {each.partition("#")[0] for each in hrefs}} - self._seen
        self._seen |= links
        return sorted(link for link in links if link.startswith(self._site) and not link.endswith(_NO_PAGES))
