"""A title such as "New prices | Acme" is no passage of its own, but two: the page's heading, and the site's name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from longinus.report.passages.homes import Sites
from longinus.store.passages import Folding, Quote, Showing, Source

_SEPARATOR = re.compile(r" (?:[-–—|·•»«›‹/~]|::?) |[｜|]")
_LONGEST = 1000  # characters of a title in which parts are looked for
COMMON = 3  # titles that have a part in the same place, which is then the site's or a section's name


def add(folding: Folding, page: Source, showings: Sequence[Showing]) -> None:
    """Adds a page's passages. Its title waits until all titles are known."""
    breaks = list(_SEPARATOR.finditer(page.title[:_LONGEST]))
    names = {
        page.title,
        *(page.title[: each.start()] for each in breaks),
        *(page.title[each.end() :] for each in breaks),
    }
    for showing in showings:
        text = showing.quote.text
        is_title = text == page.title or (text.strip("…") != text and text.strip("…") in page.title)
        if is_title and breaks:
            folding.put_title_aside(page, showing, [(place, part.text) for place, part in _parts(showing.quote)])
        else:
            folding.add(page, showing._replace(is_name=is_title or text in names))


def fold(folding: Folding, sites: Sites) -> None:
    @lru_cache(256)
    def is_site_wide(site: str, quote: Quote) -> bool:
        return sites.is_most_of(site, folding.count_pages(site, quote))

    for page, title in folding.titles():
        left = len(title.quote.marks)
        own = []
        for place, part in _parts(title.quote):
            if folding.titles_with(page.site, part.keyword, (place, part.text)) >= COMMON:
                folding.add(page, title._replace(quote=part))
                left -= len(part.marks)
            else:
                own.append(part)
        # A logo that says "Acme" is not the heading of a page called "Acme - a history".
        headings = [
            name.text
            for name in (folding.names_on(page) if own else ())
            if name.keyword == title.quote.keyword and (other_words(name) or not is_site_wide(page.site, name))
        ]
        left -= sum(len(part.marks) for part in own if any(part.text in heading for heading in headings))
        if left or not title.quote.marks:
            folding.add(page, title)


def other_words(quote: Quote) -> int:
    """How many it has beside its first match."""
    start, end = quote.marks[:2] or (0, 0)
    return len(re.findall(r"\w+", f"{quote.text[:start]} {quote.text[end:]}"))


def _parts(title: Quote) -> Iterator[tuple[int, Quote]]:
    """Those that have a match. The place of the first is 0, and the others count from the end."""
    spans = list(zip(title.marks[::2], title.marks[1::2], strict=True))
    breaks = [
        each.span()
        for each in _SEPARATOR.finditer(title.text)
        if not any(start < each.end() and each.start() < end for start, end in spans)
    ]
    edges = [0, *(edge for each in breaks for edge in each), len(title.text)]
    for number, (first, last) in enumerate(zip(edges[::2], edges[1::2], strict=True)):
        if marks := tuple(edge - first for span in spans if first <= span[0] < last for edge in span):
            yield number and number - len(breaks) - 1, Quote(title.keyword, title.text[first:last], marks)
