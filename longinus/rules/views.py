"""The signs that a link leads to another view of a page (its history, its editor, its print form) or to a sign-in.

No one sign is enough, so each has a weight, and a view needs `ENOUGH`. The address must give the first. A link that
falls short is requested, and the page may then show more.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from longinus import urls
from longinus.model import Link, Traits
from longinus.rules.extensions import STATIC_EXTENSIONS
from longinus.rules.words import data, joined, listed, split

ENOUGH = 4
SIGN_IN, FEED = "sign-in", "feed"
_COPIES = ("source", "print", "export", FEED)  # may be all that a site shows of a text
_PLAINLY_TOOLS = ("edit", "diff", "backlinks")  # unlike "history" or "print", which are also subjects of pages
_COMMIT_ID = re.compile(r"(?=.*\d)(?=.*[a-f])(?:[\da-f]{7,20}|[\da-f]{40}|[\da-f]{64})")
_EDITS = re.compile(r"(?<!cr)edit(?!ion|orial)|^(?:draft|submit)$")
_LANGUAGE = ("lang", "language", "locale", "hl", "l")
_FRONT_PAGE = re.compile(r"(?:index|default|home)?(?:\.\w+)?")


class Hint(NamedTuple):
    """What an address suggests."""

    kind: str
    weight: int
    text: str  # the part of it that does
    subject: frozenset[str]  # the rest: its segments, and its parameters' values


class Suspect(NamedTuple):
    kind: str
    weight: int  # of all the signs so far
    text: str  # the part of its address that is one


def suspects(
    links: Sequence[Link], page: str, page_is_a_view: bool, settled: Container[str] = ()
) -> dict[str, Suspect]:
    """Those of a page's links that may be views, less those whose fate is `settled`."""
    fresh = (link for link in links if link.url not in settled)
    hints = {link: found for link in fresh if (found := hint(link.url) or _labelled_sign_in(link.label))}
    if not hints:
        return {}
    own = hint(page)
    subject = own.subject if own and page_is_a_view else _subject(urls.segments(page), urls.parameters(page))
    of_this_page = {link for link, each in hints.items() if subject and _is_about(each.subject, subject)}
    tools = {hints[link].kind for link in of_this_page if hints[link].kind in _PLAINLY_TOOLS}
    nofollow_tells = sum(link.nofollow for link in links) < 0.8 * len(links) or len(links) < 5
    weighed = {}
    for link, (kind, weight, text, _) in hints.items():
        if weight:  # else only a form can show it
            weight += _is_labelled(link.label, kind) + (link.nofollow and nofollow_tells) + page_is_a_view
        if link in of_this_page:
            weight += 1 + bool(tools - {kind})
        elif kind in _COPIES:
            weight = min(weight, ENOUGH - 2)
        weighed[link.url] = Suspect(kind, weight, text)
    return weighed


def repositories(links: Sequence[Link]) -> set[str]:
    """Where a page's links show a code browser to be: they name several commits there."""
    roots = Counter(code_view_in(link.url) for link in links if _names_a_commit(link.url))
    return {root for root, count in roots.items() if root and count >= 3}


@lru_cache(4096)
def code_view_in(url: str) -> str | None:
    """If there is a code browser at the address that this gives, the link leads to an old version, a diff or a copy."""
    origin, segments, tools = urls.split(url).origin, urls.segments(url), listed("views", "code_tools")
    for name, value in urls.parameters(url):
        if name in listed("commands", "parameters") and tools.intersection(split(value)):
            return origin + urls.split(url).path
    for place, segment in enumerate(segments[:4]):
        name, following = segment.removeprefix("raw-"), "".join(segments[place + 1 : place + 2])
        is_old = name in listed("views", "commits", "trees") and _COMMIT_ID.fullmatch(following)
        if is_old or (name in tools and (place or following)):
            return "/".join([origin, *segments[:place]])
    return None


def _names_a_commit(url: str) -> bool:
    return bool((found := hint(url)) and found.weight == ENOUGH and found.kind == "revision")


def is_view(url: str, weight: int, traits: Traits, site_is_indexed: bool, says_nothing_new: bool) -> bool:
    """Whether the page itself, now that it has been read, adds to `weight` what was lacking."""
    if not (found := hint(url)):
        return False
    if found.kind == FEED:
        return traits.is_feed and weight > found.weight and bool(found.subject)
    canonical = traits.canonical
    points_back = bool(canonical and _subject(urls.segments(canonical), urls.parameters(canonical)) == found.subject)
    signs = (traits.noindex and site_is_indexed) + (points_back and bool(found.subject))
    # A word in a path may be the page's subject, and its text is too much to lose for one more sign.
    return weight + signs - (found.weight == 1) + 2 * says_nothing_new >= ENOUGH


def opens_editor(url: str) -> bool:
    """Whether its query asks for an editor, which may lock the page or start a draft in the user's name."""
    commands = listed("commands", "parameters")
    return any(name == "redlink" or (name in commands and _EDITS.search(value)) for name, value in urls.parameters(url))


def hint(url: str) -> Hint | None:
    if "?" not in url and not _any_view_word().search(urls.split(url).path + urls.split(url).fragment):
        return None
    return max(_hints(urls.segments(url), urls.parameters(url), url), key=lambda each: each.weight, default=None)


def _hints(segments: list[str], parameters: tuple[tuple[str, str], ...], url: str) -> Iterator[Hint]:
    kinds = _kinds()
    returns = any(joined(name) in listed("views", "returns") for name, _ in parameters)
    for place, (name, value) in enumerate(parameters):
        key, rest = name.lower(), _subject(segments, parameters[:place] + parameters[place + 1 :])
        kind = kinds.get(joined(value))
        if key in listed("views", "dedicated") and re.fullmatch(r"\d*|yes|true|prev|next|cur", value):
            yield Hint(kinds.get(key, "edit"), 3, f"{name}=", rest)
        elif kind and (key in listed("commands", "parameters") or key in listed("views", "formats")):
            firm = key in listed("commands", "parameters") or kind in ("print", FEED)
            weight = 2 + 2 * returns if kind == SIGN_IN else 1 + bool(firm and rest) * (1 + (kind in _PLAINLY_TOOLS))
            yield Hint(kind, weight, f"{name}={value}", rest)
        elif joined(name) in listed("views", "returns") and not value.isdigit():
            words = split(" ".join([*segments[-1:], *(each for _, each in parameters[:place])]))[-2:]
            is_named = SIGN_IN in (kinds.get("".join(words)), kinds.get("".join(words[-1:])))
            yield Hint(SIGN_IN, 3 if is_named else 0, f"{name}=", frozenset())
        elif (kind := kinds.get(joined(name))) and kind != SIGN_IN and _is_a_switch(kind, value):
            yield Hint(kind, 1 if key in ("version", "quote") else 2, f"{name}=", rest)
    for place in range(max(len(segments) - 3, 0), len(segments)):
        name, after = re.sub(r"\.\w{2,5}$", "", segments[place]), segments[place + 1 :]
        kind = kinds.get(joined(name)) or (SIGN_IN if kinds.get("".join(split(name)[1:])) == SIGN_IN else None)
        rest = _subject(segments[:place] + after, parameters)
        if not kind or urls.extension(url) in STATIC_EXTENSIONS:
            continue
        if kind == SIGN_IN:
            yield from [Hint(kind, 1 + 2 * returns, f"/{segments[place]}", frozenset())] * (not after)
        elif kind in ("history", "revision") and len(after) == 1 and re.fullmatch(r"(?!(19|20)\d\d$)\d+", after[0]):
            yield Hint("revision", 1 + name.startswith("rev"), f"/{name}/", _subject(segments[:place], parameters))
        elif kind != "revision":
            yield Hint(kind, 1 + (name != segments[place] and bool(parameters)), f"/{segments[place]}", rest)
    values = [*segments, *(value for _, value in parameters)]
    if any(map(_COMMIT_ID.fullmatch, values)) and not any(value.startswith(("HEAD", "refs/heads")) for value in values):
        names = (name for name, value in parameters if _COMMIT_ID.fullmatch(value))
        is_whole = any(len(value) == 40 and _COMMIT_ID.fullmatch(value) for value in values)
        for word in listed("views", "commits", *["trees"] * is_whole).intersection([*values, *names]) - {"file"}:
            yield Hint("revision", ENOUGH, word, frozenset())


def _is_a_switch(kind: str, value: str) -> bool:
    """Whether a parameter that is named like a view asks for one. "source=newsletter" does not."""
    if kind in ("revision", "reply"):
        return value.isdigit()
    return kind in ("share", FEED, "export") or value.lower() in ("", "1", "true", "yes", "on")


def _subject(segments: Sequence[str], parameters: Sequence[tuple[str, str]]) -> frozenset[str]:
    """What a page is about, however its address spells that: /wiki/Foo and /wiki/index.php?title=Foo are alike."""
    parts = (*segments, *(part for name, value in parameters if name not in _LANGUAGE for part in value.split("/")))
    return frozenset(part.removesuffix(".html") for part in parts if not _FRONT_PAGE.fullmatch(part))


def _is_about(view: frozenset[str], page: frozenset[str]) -> bool:
    """A view may also name a section or a revision by its number."""
    return view >= page and all(part.isdigit() for part in view - page)


def _labelled_sign_in(label: str) -> Hint | None:
    """Whatever its address, a link that says "Log in" is one if it leads to a form."""
    return Hint(SIGN_IN, 0, "", frozenset()) if len(label) < 40 and _is_labelled(label, SIGN_IN) else None


@lru_cache(4096)
def _is_labelled(label: str, kind: str) -> bool:
    names = listed("view_labels", kind)
    for words in map(split, label.split("\n")):
        if "".join(words) in names or (kind == SIGN_IN and "".join(words[:2]) in names and len(words) > 2):
            return kind != SIGN_IN or len(words) < 5
        if kind != SIGN_IN and 0 < len(words) < 4 and (words[0] in names or words[-1] in names):
            return True
    return False


@cache
def _kinds() -> dict[str, str]:
    return {word: kind for kind, words in data("words")["view_addresses"].items() for word in words.split()}


@cache
def _any_view_word() -> re.Pattern[str]:
    """Spares most addresses a closer look."""
    starts = {word[:3] for word in (*_kinds(), *listed("views", "commits", "trees"))}
    return re.compile(rf"[/_-](?:{'|'.join(sorted(starts))})", re.I)


def pattern(url: str) -> str:
    """A regular expression for the views that are spelled like this one."""
    if found := hint(url):
        return re.escape(found.text)
    names = [name for name, _ in urls.parameters(url)]
    return f"{re.escape(names[-1])}=" if names else urls.pattern(url)
