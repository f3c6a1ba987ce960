"""A list of posts quotes them in its own way: cut short, with paragraphs run together, or after "Continue reading".

Such a passage counts as one more showing of the post's. To fold too much would hide a place that must be mended, so
each of its matches must be accounted for, by a page that the list links to.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from longinus.report.passages.homes import Sites
from longinus.report.passages.titles import is_bare
from longinus.store.passages import Folding, Quote, Source

_SHARED = 15  # characters beside the match that an excerpt has in common with its post, at the least
_NEAR = 5  # characters on one side of a match, by which likely posts are looked up
_MOST_ALIKE = 50
_CUT = re.compile(r"\s*[\[(]?(…|\.\.\.)")
_CUT_BACKWARDS = re.compile(r"\s*[\])]?(…|\.\.\.)")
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
    names = [each.quote for each, _, named in shown if named in links and not is_bare(each.quote)]
    posts: dict[object, list[_Context]] = defaultdict(list)
    for url, quote in folding.at_home_on(page.site, links) if signs else ():
        for context in _contexts(quote) if sites.list_signs(url) < signs else ():
            for key in context.anchors():
                posts[key].append(context)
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


def _contexts(quote: Quote) -> Iterator[_Context]:
    for start, end in zip(quote.marks[::2], quote.marks[1::2], strict=True):
        yield _Context(quote, quote.text[:start], quote.text[start:end], quote.text[end:])


def _name_in(match: _Context, names: Iterable[Quote]) -> Quote | None:
    """The heading with which the passage ends, if the match is in that."""
    text = match.quote.text.rstrip("\"'”’» →")
    left = len(text) - len(match.before)
    fits = (name for name in names if text.endswith(name.text) and len(name.text) >= left)
    return next((name for name in fits if name.keyword == match.quote.keyword), None)


def _alike(one: str, other: str) -> int:
    """How many of their first characters are the same."""
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _quotes(excerpt: _Context, post: _Context) -> bool:
    """Whether the two agree on each side of the match, up to a cut or to the edge of the post's paragraph."""
    left = _alike(excerpt.before[::-1], post.before[::-1])
    right = _alike(excerpt.after, post.after)
    before, post_before = (each.before[: len(each.before) - left] for each in (excerpt, post))
    after, post_after = excerpt.after[right:], post.after[right:]
    starts_alike = (
        not (before or post_before)
        or _CUT_BACKWARDS.match(before[::-1])
        or _CUT_BACKWARDS.match(post_before[::-1])
        or (not post_before and _SENTENCE_END.search(before))
    )
    ends_alike = (
        not (after or post_after)
        or _CUT.match(after)
        or _CUT.match(post_after)
        or (not (after and post_after) and _SENTENCE_END.search(post.after[:right]))
    )
    return bool(left + right >= _SHARED and starts_alike and ends_alike)
