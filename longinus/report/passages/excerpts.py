"""A list of posts quotes them in its own way: cut short, with paragraphs run together, or after "Continue reading".

Such a passage counts as one more showing of the post's. To fold too much would hide a place that must be mended, so
each of its matches must be accounted for, by a page that the list links to.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from longinus.late_pattern import late_pattern
from longinus.report.passages.homes import Sites
from longinus.report.passages.titles import other_words
from longinus.store.passages import Folding, Showing

_SHARED = 15  # characters beside the match that an excerpt has in common with its post, at the least
_NEAR = 5  # characters on one side of a match, by which likely posts are looked up
_MOST_ALIKE = 50
_CUT = late_pattern(r"\s*[\[(]?(…|\.\.\.)")
_CUT_BACKWARDS = late_pattern(r"\s*[\])]?(…|\.\.\.)")
_LINK_WORDS = late_pattern(r"(^|[….])\W*(\w+\W+){0,3}$")
_SENTENCE_END = late_pattern(r"[.!?。！？][\"'”’)»]?\s*$")


class _Context(NamedTuple):
    """One match of a passage."""

    showing: Showing
    before: str
    after: str
    anchors: list[tuple[object, ...]]  # the match with the characters on one side of it


def fold(folding: Folding, sites: Sites) -> None:
    for page in folding.pages_that_may_quote():
        shown, links = folding.shown_on(page), sites.links(page.id) - {page.url}
        # "Acme Corp" in a menu may be the name of a page, but a sentence that ends so is not quoting it.
        names: dict[str, list[Showing]] = defaultdict(list)
        for each, site_wide, named in shown:
            if named and named in links and other_words(each) >= (3 if site_wide else 1):
                names[each.text[-_NEAR:]].append(each)
        posts = _by_anchor(folding.at_home_on(links, page) if page.list_signs else ())
        own = [each for each, site_wide, named in shown if not (site_wide or named or each.is_name)]
        folding.fold(page, [(each, sources) for each in own if (sources := _sources(each, posts, names))])


def _by_anchor(posts: Iterable[Showing]) -> dict[object, list[_Context]]:
    alike: dict[object, list[_Context]] = defaultdict(list)
    for post in posts:
        for context in _contexts(post):
            for anchor in context.anchors:
                alike[anchor].append(context)
    return alike


def _sources(
    showing: Showing, posts: Mapping[object, list[_Context]], names: Mapping[str, list[Showing]]
) -> list[Showing]:
    """The passage that each of its matches quotes. There are none unless all of them quote one."""
    sources = []
    for context in _contexts(showing):
        if not (source := _post_of(context, posts) or _name_in(context, names)):
            return []
        sources.append(source)
    return sources


def _contexts(showing: Showing) -> list[_Context]:
    contexts, text, marks = [], showing.text, showing.marks
    for at in range(0, len(marks), 2):
        start, end = marks[at : at + 2]
        before, match, after = text[:start], text[start:end], text[end:]
        anchors: list[tuple[object, ...]] = []
        if before:
            anchors.append((showing.keyword, match, "<", before[-_NEAR:]))
        if after:
            anchors.append((showing.keyword, match, ">", after[:_NEAR]))
        contexts.append(_Context(showing, before, after, anchors))
    return contexts


def _post_of(excerpt: _Context, posts: Mapping[object, list[_Context]]) -> Showing | None:
    is_cut = _has_cut(excerpt.before)
    for anchor in excerpt.anchors:
        for post in posts.get(anchor, ())[:_MOST_ALIKE]:
            # Without a cut, the excerpt must have the whole start of the post's passage. That is quick to see.
            if (is_cut or excerpt.before.endswith(post.before) or _has_cut(post.before)) and _quotes(excerpt, post):
                return post.showing
    return None


def _has_cut(text: str) -> bool:
    return "…" in text or "..." in text


def _name_in(match: _Context, names: Mapping[str, list[Showing]]) -> Showing | None:
    """The heading that has the match, if the passage ends with a link to that, as in "Continue reading …"."""
    text = match.showing.text.rstrip("\"'”’» →")
    for name in names.get(text[-_NEAR:], ()):
        lead = text.removesuffix(name.text)
        has_match = name.keyword == match.showing.keyword and lead != text and len(lead) <= len(match.before)
        if has_match and _LINK_WORDS.search(lead):
            return name
    return None


def _alike(one: str, other: str) -> int:
    """How many of their first characters are the same."""
    if one.startswith(other):
        return len(other)
    return next(compress(count(), map(ne, one, other)), len(one))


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
