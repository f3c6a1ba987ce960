"""Longinus and Scrapy, each on its defaults, on real site software. python -m benchmarks.software"""

from __future__ import annotations

import os

from benchmarks.crawlers import PEERS_PYTHON
from benchmarks.measure import Run, longinus, run
from tests.software.base import OLD, SECRET, Software
from tests.software.code_browsers import Cgit, Gitweb
from tests.software.dokuwiki import DokuWiki
from tests.software.mediawiki import MediaWiki
from tests.software.wordpress import WordPress

_ARTICLES = 36


def _row(site: Software, crawler: str, one: Run, requests: int) -> str:
    hits = [hit["keyword"] for hit in one.lines("hit")]
    read = sum(page["state"] in ("read", "partial") for page in one.lines("page"))
    found = f"{len(set(hits) & set(site.words.values()))} of {len(site.words)}"
    ended = "stopped" if one.lines("summary")[0]["pages"]["queued"] else "by itself"
    cells = (site.name, site.size, crawler, read, requests, found, hits.count(OLD), f"{one.seconds:.1f}", ended)
    return f"| {' | '.join(map(str, cells))} |"


def _as_administrator(site: Software) -> str:
    cookies = site.cookies()
    before = site.content()
    one = longinus("hunt", SECRET, site.url, "--cookies", cookies, "--no-robots", "--no-offsite-documents")
    refused = one.lines("summary")[0]["reasons"].get("action", 0)
    changed = "nothing" if site.content() == before else "SOMETHING"
    return f"| {site.name} | {len(one.lines('page'))} | {refused} | {changed} |"


def main() -> None:
    os.environ["no_proxy"] = "*"
    print(
        "| Site | Its pages | Crawler | Pages read | Requests | Words found | Hits in old versions | Seconds | Ended |"
    )
    print("|---" * 9 + "|")
    signed_in = []
    for software in (WordPress, MediaWiki, DokuWiki, Gitweb, Cgit):
        if not software.is_installed():
            print(f"Left out: {software.name} is not installed.")
            continue
        with software(_ARTICLES) as site:
            words = [*site.words.values(), OLD]
            ours = longinus(
                "hunt", *(part for word in words for part in ("-e", word)), site.url, "--no-offsite-documents"
            )
            requests = len(site.requests())
            print(_row(site, "Longinus", ours, requests))
            theirs = run(PEERS_PYTHON, "-m", "benchmarks.peers.scrapy_defaults", site.url, 10 * requests, *words)
            print(_row(site, "Scrapy", theirs, len(site.requests()) - requests), flush=True)
            signed_in += [_as_administrator(site)] if hasattr(site, "sign_in") else []
    print("\n| Site | Pages | Links refused as acting | Changed |\n|---|---|---|---|", *signed_in, sep="\n")


if __name__ == "__main__":
    main()
