"""Hunts healthy sites, and counts the real pages that end partial, unread or missing.

python -m benchmarks.false_alarms [SITE...]
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from urllib.parse import urlsplit
from urllib.request import urlopen

from benchmarks.measure import longinus
from benchmarks.sites import APACHE_MANUAL, MANUALS, WORD, Absent, Server, installed
from longinus.cli.demo import demo_site
from tests.software.base import Software
from tests.software.mediawiki import MediaWiki
from tests.software.wordpress import WordPress

_ALARMS = ("partial", "unread", "missing")
_TRUE = {("WordPress", "/the-dipper/", "login")}  # that post has a password


@contextmanager
def _manual(root: str) -> Iterator[str]:
    with Server("folder", root) as server:
        yield server.url


@contextmanager
def _software(software: type[Software]) -> Iterator[str]:
    with installed(software) as site:
        yield site.url


SITES = {
    "python": ("Python's manual", partial(_manual, MANUALS["deprecated"])),
    "postgres": ("PostgreSQL's manual", partial(_manual, MANUALS["vacuum"])),
    "apache": ("Apache's manual", partial(_manual, APACHE_MANUAL)),
    "wordpress": ("WordPress", partial(_software, WordPress)),
    "mediawiki": ("MediaWiki", partial(_software, MediaWiki)),
    "demo": ("The demo", demo_site),
}


def _is_served(url: str) -> bool:
    try:
        with urlopen(url, timeout=60):
            return True
    except OSError:
        return False


def check(title: str, url: str, flags: list[str]) -> list[str]:
    """Prints the site's row, and gives its false alarms."""
    one = longinus("hunt", WORD, url, "--no-offsite-documents", *flags)
    states = one.lines("summary")[0]["pages"]
    alarms = [page for page in one.lines("page") if page["state"] in _ALARMS]
    false = [
        f"{title}: {page['url']} is {page['state']} ({page['reason']}): {page['detail']}"
        for page in alarms
        if page["url"].startswith(f"http://{urlsplit(url).netloc}/")
        and (title, urlsplit(page["url"]).path, page["reason"]) not in _TRUE
        and _is_served(page["url"])
    ]
    if not states["read"]:
        sys.exit(f"{title}: no page was read.")
    cells = [title, *(f"{states[state]:,}" for state in ("read", "queued", *_ALARMS)), str(len(false))]
    print(f"| {' | '.join(cells)} |", flush=True)
    return false


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sites", nargs="*", default=list(SITES), help=", ".join(SITES))
    parser.add_argument("--max-pages", help="the most pages of each site")
    arguments, false, absent = parser.parse_args(), [], []
    if unknown := set(arguments.sites) - set(SITES):
        parser.error(f"there is no site {min(unknown)!r}: choose from {', '.join(SITES)}")
    os.environ["no_proxy"] = "*"
    print(f"| Site | Read | Not visited | Partial | Unread | Missing | False alarms |\n{'|---' * 7}|")
    for title, served in (SITES[name] for name in arguments.sites):
        try:
            with served() as url:
                false += check(title, url, ["--max-pages", arguments.max_pages] if arguments.max_pages else [])
        except Absent as error:
            absent.append(f"Left out: {title}. {error}")
    print("", *false, *absent, sep="\n")
    sys.exit(bool(false))


if __name__ == "__main__":
    main()
