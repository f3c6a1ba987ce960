"""The two measures that the rules on pages share: how much a page says of its own, and whether any of it is new.

Every size is in characters. One of Chinese, Japanese or Korean says as much as two others.
"""

from __future__ import annotations

from collections.abc import Container, Iterable

from longinus.evidence import Background
from longinus.late_pattern import late_pattern
from longinus.model import Content
from longinus.rules.families import without_numbers

# A line that so many other pages have belongs to the site, as its menu does. Two pages often share a teaser.
SHARED = 3
# About a paragraph. A page that has less of its own says little, and may be a message in place of a page.
LITTLE = 300
# What makes a page of a reply that has a notice. A notice in a heading brings a paragraph of apology with it, one in a
# plain line brings a sentence, and a parked domain brings a sales pitch.
BESIDE_A_HEADING, BESIDE_A_LINE, BESIDE_AN_OFFER = 400, 120, 700
# What makes a page of an app that failed: more than a cookie note if its place is empty, else more than a few words.
BESIDE_AN_EMPTY_APP, BESIDE_A_SPINNER = 200, 40
# The most that a bot check or a sign-in form says, with its help and its small print.
LONGEST_FORM = 1200
# The most that any wall or notice says, with its site's menus. A longer page is spared a closer look.
LONGEST_WALL = 5000
# The least that a site's pages share, before a page that has none of it stands out.
LEAST_MENU = 40
# A link counts for a part of its length, since markup does not always show that it belongs to a menu.
_LINK_SHARE = 4
_WIDE = late_pattern("[\u3040-\u9fff\uac00-\ud7a3]")


def own_lines(lines: Iterable[str], site: Background, most_pages: int = SHARED - 1) -> list[str]:
    """Those that at most so many earlier pages had. With `most_pages` 0, they are the new ones."""
    lines = [line for line in lines if line]
    pages = site.pages_with(lines)
    return [line for line in lines if pages.get(line, 0) <= most_pages]


def new_lines(lines: Iterable[str], site: Background) -> list[str]:
    return own_lines(lines, site, most_pages=0)


def size(lines: Iterable[str], links: Container[str] = ()) -> int:
    return sum((len(line) + len(_WIDE.findall(line))) // (_LINK_SHARE if line in links else 1) for line in lines)


def additions(plain: Content, other: Content) -> set[str]:
    """The links of a second reading of a page that the first lacks, and its lines. A clock's new time is none."""
    before, after = _worded_lines(plain), _worded_lines(other)
    lines = set(map(without_numbers, after - before)) - set(map(without_numbers, before - after))
    return lines | ({link.url for link in other.links} - {link.url for link in plain.links})


def _worded_lines(content: Content) -> set[str]:
    """An arrow that a press has turned round says nothing."""
    return {line for line in content.text.split("\n") if any(map(str.isalnum, line))}
