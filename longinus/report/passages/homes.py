"""Which of the pages that show a passage an editor would open: the post, and not the lists that repeat it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache, partial

from longinus import urls
from longinus.late_pattern import late_pattern
from longinus.store import passages
from longinus.store.database import Database
from longinus.store.passages import Source

CANDIDATES = 40  # pages that are compared for one passage

_SAMPLE = 20  # of a site's pages, from which its menus are learnt
_KINDS = (
    "tags?|tagged|categor(?:y|ies|ie|ia|ias)|cat|kategorie|schlagwort|etiquet(?:te|a)s?|labels?|"
    "authors?|autor|auteur|archives?|archiv|taxonomy|search"
)
# A front page, a tag's or an author's page, a later page of a list, or a year, month or day.
_LIST = late_pattern(
    rf"^/(index\.\w+)?$|/({_KINDS})(/[^/?]+){{0,2}}/?($|\?)|[?&]({_KINDS}|paged|m|s|q)=|/page/\d+/?$|[?&]page=\d"
    r"|/(19|20)\d\d(/\d\d?){0,2}/?$",
    re.I,
)
_NUMBERED_PART = late_pattern(r"[?&].*|/?([\w-]*\D)?\d+/?")


class Sites:
    """What the pages of each site, and their links, say of one another."""

    def __init__(self, database: Database) -> None:
        self._sizes = Counter[str]()
        self._samples: dict[str, list[int]] = defaultdict(list)
        for number, url in passages.web_pages(database):
            self._sizes[site := _site_and_target(url)[0]] += 1
            if self._sizes[site] <= _SAMPLE:
                self._samples[site].append(number)
        self.links = lru_cache(256)(partial(passages.links_of, database))
        self._menu = lru_cache(256)(self._read_menu)

    def is_most_of(self, site: str, pages: int) -> bool:
        """On a small site, the lists that repeat one post can be half of all pages."""
        return pages >= max(3, self._sizes[site] * (0.5 if pages >= 30 else 0.8))

    def site_and_list_signs(self, url: str) -> tuple[str, int]:
        """How much a page looks like a list of others: by its address, and less by being in the site's menu."""
        site, target = _site_and_target(url)
        by_address = 2 if _LIST.search(target) else 0
        return site, by_address + (url in self._menu(site))

    def home(self, pages: Sequence[tuple[Source, bool]], site_wide: bool) -> Source:
        """`pages` are in the order of `Folding.pages_with`. Any of them shows what is site-wide."""
        if site_wide:
            return pages[0][0]
        best = [page for page, is_name in pages if is_name == pages[0][1]]
        best = [page for page in best if not any(_is_part_of(page, other) for other in best)]
        fewest_signs = min(page.list_signs for page in best)
        best = [page for page in best if page.list_signs == fewest_signs]
        if len(best) == 1:
            return best[0]
        # Every list links to the post that it repeats, and to many more.
        links = {page.id: self.links(page.id) for page, _ in pages}
        return min(
            best,
            key=lambda page: (
                sum(page.url not in theirs for other, theirs in links.items() if other != page.id),
                len(links[page.id]),
            ),
        )

    def _read_menu(self, site: str) -> frozenset[str]:
        sample = self._samples.get(site, ())
        counts = Counter(url for page in sample for url in self.links(page))
        return frozenset(url for url, count in counts.items() if count >= max(3, 0.8 * len(sample)))


def _site_and_target(url: str) -> tuple[str, str]:
    """Only the origin is split, which a site's pages share, so that `split` remembers it."""
    path = url.find("/", url.find("//") + 2)
    return urls.split(url[:path]).site, url[path:].partition("#")[0]


def _is_part_of(page: Source, other: Source) -> bool:
    """As the second page of a post is, or of its comments, or of a list."""
    if page.url == other.url or not page.url.startswith(other.url):
        return False
    rest = page.url[len(other.url) :]
    if re.fullmatch(r"/?page/\d+/?", rest):
        return True
    is_apart = other.url.endswith("/") or rest[0] in "/?&"
    return is_apart and bool(_NUMBERED_PART.fullmatch(rest)) and _first_words(page) == _first_words(other) != []


def _first_words(page: Source) -> list[str]:
    return page.title.split()[:3]
