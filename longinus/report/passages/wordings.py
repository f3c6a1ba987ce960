"""What each page of a passage really says, since folding takes titles apart and gives a list its posts' words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from longinus.query.keywords import Keyword
from longinus.report.passages import Passage, passages
from longinus.store.comparison import Comparison
from longinus.store.database import Database


def with_wordings(database: Database, keywords: Sequence[Keyword]) -> Iterator[tuple[Passage, dict[str, str]]]:
    """Each passage, with its wording on each of its pages. The first of them is the page to mend."""
    on_page = Comparison(database, keywords).on_page

    @lru_cache(65536)
    def wordings(url: str, keyword: str) -> dict[str, None]:
        return dict.fromkeys(text for text, _ in on_page(url, keyword))

    for passage in passages(database, keywords, most_urls=None):
        addresses = [passage.url, *passage.others]
        yield passage, {url: _nearest(passage.text, wordings(url, passage.keyword)) for url in addresses}


def _nearest(text: str, wordings: dict[str, None]) -> str:
    if text in wordings:
        return text
    words = set(text.split())
    return max(wordings, key=lambda each: (text in each, len(words.intersection(each.split()))), default=text)


def only_on(passage: Passage, addresses: Iterable[str], title: str = "") -> Passage:
    """The passage as some of its pages show it. `title` is that of the first, if that is not the page to mend."""
    url, *others = addresses
    if url != passage.url:
        passage = passage._replace(url=url, title=title, where=None, after=[])
    is_site_wide = passage.site_wide and len(others) + 1 >= passage.pages / 2
    return passage._replace(pages=len(others) + 1, others=others, site_wide=is_site_wide)
