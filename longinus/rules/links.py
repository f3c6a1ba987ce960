"""What a link is, by its address, its label, its markup and the user's options.

To add a rule, write a function like those below and list it in `RULES`. Then give it a row that it must refuse and a
row that it must not in tests/rules/test_links.py. Views and repeats need their site, and are in `views` and `repeats`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from urllib.parse import unquote

from longinus import urls
from longinus.model import Link, LonginusError, Reason, Ruling, Sign, State, shell_word
from longinus.rules.harm import Harm
from longinus.rules.views import opens_editor
from longinus.rules.words import joined, listed
from longinus.settings import Settings

LONGEST_URL = 8192  # servers refuse longer ones
LONGEST_HOST = 255  # and so does DNS
MOST_REPEATS = 3  # of a run of segments. /docs/api/docs/api is a real path, but a broken relative link has no end.
MOST_VARIANTS = 10_000  # of one path's query: the last resort against a family that always seems to have news
MOST_SITEMAPS, MOST_NESTING = 1000, 5  # of one seed. They hold 50 million addresses.


def not_included(link: Link, settings: Settings) -> Ruling | None:
    if not settings.include or matching(settings.include, link.url):
        return None
    evidence = f"it matches no --include: {' '.join(settings.include)}"
    return Ruling("not-included", State.EXCLUDED, Reason.FILTER, evidence, f"--include {_exactly(link.url)}")


def excluded(link: Link, settings: Settings) -> Ruling | None:
    if not (pattern := matching(settings.exclude, link.url)):
        return None
    flag = f"without --exclude {shell_word(pattern)}"
    return Ruling("excluded", State.EXCLUDED, Reason.FILTER, f"it matches --exclude {pattern}", flag)


def too_long(link: Link, settings: Settings) -> Ruling | None:
    if len(link.url) > LONGEST_URL:
        return trap("too-long", f"the URL is longer than {LONGEST_URL} characters")
    if len(urls.split(link.url).host) > LONGEST_HOST:
        return trap("too-long", "its host's name is longer than any can be")
    return None


def endless_path(link: Link, settings: Settings) -> Ruling | None:
    segments = urls.split(link.url).path.removesuffix("/").split("/")[1:]
    for length in range(1, len(segments) // (MOST_REPEATS + 1) + 1):
        same = 0
        for this, later in zip(segments, segments[length:], strict=False):
            same = same + 1 if this == later else 0
            if same >= length * MOST_REPEATS:
                return trap("endless-path", f"its path repeats itself more than {MOST_REPEATS} times")
    return None


# They are asked in this order about each new URL that is in scope. The first answer stands for good.
RULES: tuple[Callable[[Link, Settings], Ruling | None], ...] = (not_included, excluded, too_long, endless_path)


def refusal(link: Link, settings: Settings) -> Ruling | None:
    for rule in RULES:
        if ruling := rule(link, settings):
            return ruling
    return None


def acts_by_address(url: str, harm: Harm) -> Ruling | None:
    if found := harm.ruling(url):
        return found._replace(flag=f"--follow {_exactly(url)}")
    return action("editor", url, "it opens an editor in your name") if harm.signed_in and opens_editor(url) else None


def acts_by_its_page(link: Link, harm: Harm) -> Ruling | None:
    if link.sign is Sign.POSTS:
        return action("posts", link.url, "a script sends it by another method than GET")
    if found := harm.ruling(label=link.label):
        return action(found.rule, link.url, found.evidence)._replace(reason=found.reason)
    if link.sign is Sign.ACTS:
        return action("acts-by-markup", link.url, "it asks for confirmation, or carries a token")
    return action("buys", link.url, f"its label is {link.label!r}") if _says_it_buys(link) else None


def _says_it_buys(link: Link) -> bool:
    """Whether a link with a query says only "Add to cart" or the like. A product's own page may be linked so too."""
    return "?" in link.url and all(joined(line) in listed("commands", "cart_labels") for line in link.label.split("\n"))


def action(rule: str, url: str, evidence: str) -> Ruling:
    return Ruling(rule, State.EXCLUDED, Reason.ACTION, evidence, f"--follow {_exactly(url)}", urls.pattern(url))


def trap(rule: str, evidence: str, flag: str | None = None) -> Ruling:
    return Ruling(rule, State.UNREAD, Reason.TRAP, evidence, flag)


def matching(patterns: tuple[str, ...], url: str) -> str | None:
    """The first that matches. People write a pattern as they see the URL, which may be with or without its escapes."""
    for pattern in patterns:
        import regex  # unlike `re`, it can be given a time limit

        try:
            if any(regex.search(pattern, form, timeout=2) for form in {url, unquote(url)}):
                return pattern or ".*"
        except TimeoutError:
            raise LonginusError(f"The pattern {pattern} takes too long on {url}. Simplify it.") from None
    return None


def _exactly(url: str) -> str:
    """A pattern for this address alone, so that the flag that we suggest lets no other link through."""
    return shell_word(f"{re.escape(urls.split(url).target)}$")
