"""A hunt's hits as a to-do list: each different passage once, with the page on which to mend it.

    for passage in passages(database, keywords):
        print(passage.url, passage.text, passage.pages)

Passages with the same words are one. `titles.py` takes titles apart, so that a site's name in 900 of them is one too.
`homes.py` picks the page to mend among those that show a passage, and `excerpts.py` folds what a list of posts
quotes of them into the posts' own passages. The work is done in the tables of `store/passages.py`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from longinus.model import IN_TEXT, Row
from longinus.query.keywords import Keyword
from longinus.report.passages import excerpts
from longinus.report.passages.homes import CANDIDATES, Sites
from longinus.report.passages.titles import COMMON, Titles
from longinus.store import passages as stored
from longinus.store import queries, site_hits
from longinus.store.database import Database, explained

COLUMNS = tuple("keyword passage pages url title spread where after ocr other_urls offsite found_in".split())
SITE_WIDE = "site-wide"


class Passage(NamedTuple):
    keyword: str
    text: str
    marks: tuple[int, ...]  # the start and the end of each match
    url: str  # of the page to mend. The next four are that page's.
    title: str
    where: str | None
    after: list[str]
    ocr: bool
    pages: int  # that show it
    site_wide: bool
    others: list[str]  # the URLs of the others
    offsite: bool = False
    found_in: tuple[str, ...] = IN_TEXT

    def as_dict(self) -> dict[str, Any]:
        """The fields of the `passage` line."""
        spread = SITE_WIDE if self.site_wide else None
        place = (self.url, self.title, spread, self.where, self.after, self.ocr)
        values = (self.keyword, self.text, self.pages, *place, self.others, self.offsite, list(self.found_in))
        return dict(zip(COLUMNS, values, strict=True))

    def as_row(self) -> Row:
        return Row("passage", self.as_dict(), self.marks)


def passages(
    database: Database,
    keywords: Sequence[Keyword],
    hits: int | None = None,
    most_urls: int | None = 100,
    only_news: bool = False,
) -> Iterator[Passage]:
    """By keyword, site and page. If the summary counts fewer `hits` than there are, those are the delivered ones."""
    with explained(None), closing(stored.Folding()) as folding:
        sites, offsite, titles = Sites(database), site_hits.offsite_urls(database), Titles(folding)
        for (number, url, title, hops), showings in stored.found(
            database, delivered_only=hits is not None and hits < queries.count_hits(database), only_news=only_news
        ):
            page = stored.Source(number, url, title, hops, *sites.site_and_list_signs(url))
            folding.add_page(page, titles.taken_apart(page, showings))
        folding.index()
        titles.fold(sites)
        for passage, site, pages in folding.shared():
            _settle(folding, sites, passage, sites.is_most_of(site, pages))
        excerpts.fold(folding, sites)
        for passage in folding.strays():
            _settle(folding, sites, passage, site_wide=False)
        for keyword, text, marks, url, title, section, pages, site_wide, others in folding.in_order(most_urls):
            place = (url, title, section.where, list(section.after), section.ocr)
            spread = (pages, site_wide, others)
            yield Passage(keywords[keyword].text, text, marks, *place, *spread, url in offsite, section.found_in)


def _settle(folding: stored.Folding, sites: Sites, passage: int, site_wide: bool) -> None:
    pages = folding.pages_with(passage, CANDIDATES)
    is_heading = 0 < sum(is_name for _, is_name in pages) < COMMON
    folding.settle(passage, sites.home(pages, site_wide), site_wide, is_heading)
