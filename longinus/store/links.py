"""Reads the table `links` for those who only ask what a page links to. frontier/queue.py has its layout."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing

from longinus.model import PageLink
from longinus.store.database import Database

_NO_LINKS = "rxs"  # the kinds of a redirect, a sitemap, and what a sitemap lists
_PARTS = "er"  # of a frame and a redirect
_ACTING = "aop"  # of the links whose label or markup says that they act


def page_links(database: Database, with_acting: bool = True) -> Iterator[PageLink]:
    """One for each different text with which a page links to an address. Before format 4, no text was saved."""
    with closing(database.stream("SELECT url, targets FROM links JOIN urls ON id = url_id ORDER BY id")) as pages:
        for source, lines in pages:
            for line in lines.split("\n"):
                if line and line[0] not in _NO_LINKS and (with_acting or line[0] not in _ACTING):
                    target, labels, *_ = f"{line[1:]}\t".split("\t")
                    for text in dict.fromkeys(filter(None, labels.split("\r"))) or [""]:
                        yield PageLink(source, target, text)


def targets(database: Database, url_id: int) -> Iterator[tuple[str, bool]]:
    """What one page leads to, each with whether a reader gets there without following a link."""
    for line in (database.one("SELECT targets FROM links WHERE url_id = ?", url_id) or "").split("\n"):
        if line:
            yield line[1:].partition("\t")[0], line[0] in _PARTS
