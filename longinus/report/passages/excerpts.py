"""A list of posts quotes them in its own way: cut short, with paragraphs run together, or after "Continue reading".

Such a passage counts as one more showing of the post's. To fold too much would hide a place that must be mended, so
each of its matches must be accounted for, by a page that the list links to.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from longinus.report.passages.homes import Sites
from longinus.report.passages.titles import other_words
from longinus.store.passages import Folding, Quote, Source

_SHARED = 15  # characters beside the match that an excerpt has in common with its post, at the least
_NEAR = 5  # characters on one side of a match, by which likely posts are looked up
_MOST_ALIKE = 50
_CUT = re.compile(r"\s*[\[(]?(…|\.\.\.)")
_CUT_BACKWARDS = re.compile(r"\s*[\])]?(…|\.\.\.)")
_LINK_WORDS = re.compile(r"(^|[….])\W*(\w+\W+){0,3}$")
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)»]?\s*$")


class _Context(NamedTuple):
    """One match of a passage."""

    quote: Quote
    before: str
    match: str
    after: str

    def anchors(self) -> list[tuple[object, ...]]:
        sides = (("<", self.before[-_NEAR:]), (">", self.after[:_NEAR]))
        return [(self.quote.keyword, self.match, *side) for side in sides if side[1]]


def fold(folding: Folding, sites: Sites) -> None:
    for page, shows_names in folding.pages_with_own_words():
        if (signs := sites.list_signs(page.url)) or shows_names:
            _fold_page(folding, sites, page, signs)


def _fold_page(folding: Folding, sites: Sites, page: Source, signs: int) -> None:
    shown, links = folding.shown_on(page), sites.links(page.id) - {page.url}
    # "Acme Corp" in a menu may be the name of a page, but a sentence that ends so is not quoting it.
    names: dict[str, list[Quote]] = defaultdict(list)
    for each, site_wide, named in shown:
        if named and named in links and other_words(each.quote) >= (3 if site_wide else 1):
            names[each.quote.text[-_NEAR:]].append(each.quote)
    posts = _posts(folding, sites, page, links, signs) if signs else {}
    for showing, site_wide, named in shown:
        if site_wide or named or showing.is_name:
            continue
        sources = []
        for context in _contexts(showing.quote):
            alike = (post for key in context.anchors() for post in posts.get(key, ())[:_MOST_ALIKE])
            sources.append(next((post.quote for post in alike if _quotes(context, post)), _name_in(context, names)))
        if sources and all(sources):
            folding.remove(page, showing.quote)
            for source in filter(None, sources):
                folding.add(page, showing._replace(quote=source))


def _posts(
    folding: Folding, sites: Sites, page: Source, links: frozenset[str], signs: int
) -> dict[object, list[_Context]]:
    """The matches on the linked pages that look less like a list than this one, by their anchors."""
    posts: dict[object, list[_Context]] = defaultdict(list)
    for url, quote in folding.at_home_on(page.site, links):
        for context in _contexts(quote) if sites.list_signs(url) < signs else ():
            for key in context.anchors():
                posts[key].append(context)
    return posts


def _contexts(quote: Quote) -> Iterator[_Context]:
    for start, end in zip(quote.marks[::2], quote.marks[1::2], strict=True):
        yield _Context(quote, quote.text[:start], quote.text[start:end], quote.text[end:])


def _name_in(match: _Context, names: Mapping[str, list[Quote]]) -> Quote | None:
    """The heading that has the match, if the passage ends with a link to that, as in "Continue reading …"."""
    text = match.quote.text.rstrip("\"'”’» →")
    for name in names.get(text[-_NEAR:], ()):
        lead = text.removesuffix(name.text)
        has_match = name.keyword == match.quote.keyword and lead != text and len(lead) <= len(match.before)
        if has_match and _LINK_WORDS.search(lead):
            return name
    return None


def _alike(one: str, other: str) -> int:
    """How many of their first characters are the same."""
    for at, (mine, theirs) in enumerate(zip(one, other, strict=False)):
        if mine != theirs:
            return at
    return min(len(one), len(other))


def _quotes(excerpt: _Context, post: _Context) -> bool:
    """Whether the two agree on each side of the match, up to a cut or to the edge of the post's paragraph."""
    left = _alike(excerpt.before[::-1], post.before[::-1])
    before, post_before = excerpt.before[: len(excerpt.before) - left], post.before[: len(post.before) - left]
    if not (
        _CUT_BACKWARDS.match(before[::-1])
        or _CUT_BACKWARDS.match(post_before[::-1])
        or (not post_before and (not before or _SENTENCE_END.search(before)))
    ):
        return False
    right = _alike(excerpt.after, post.after)
    after, post_after = excerpt.after[right:], post.after[right:]
    return left + right >= _SHARED and bool(
        not (after or post_after)
        or _CUT.match(after)
        or _CUT.match(post_after)
        or (not (after and post_after) and _SENTENCE_END.search(post.after[:right]))
    )
