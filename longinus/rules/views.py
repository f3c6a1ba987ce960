"""The signs that a link leads to another view of a page (its history, its editor, its print form) or to a sign-in.

No one sign is enough, so each has a weight, and a view needs `ENOUGH`. The address must give the first. A link that
falls short is requested, and the page may then show more.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from longinus import urls
from longinus.model import Link, Reason, Ruling, Sign, State, Traits
from longinus.rules.extensions import DOCUMENT_EXTENSIONS, MEDIA_EXTENSIONS, STATIC_EXTENSIONS
from longinus.rules.words import data, joined, listed, split

Parameters = tuple[tuple[str, str], ...]

ENOUGH = 4  # more than any address but a commit's gives, and more than a page named "History" gets with its label
SIGN_IN, FEED, COMMIT = "sign-in", "feed", "commit"
_FILES = tuple(f".{each}" for each in DOCUMENT_EXTENSIONS | MEDIA_EXTENSIONS)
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
    hint: Hint
    signs: dict[str, int]  # each in words, with its weight

    @property
    def weight(self) -> int:
        return sum(self.signs.values())


def suspects(
    links: Sequence[Link], page: str, page_is_a_view: bool, known: Callable[[str], bool]
) -> dict[str, Suspect]:
    """Those of a page's links that may be views. `known` is true of the `lessons` of the site's pages."""
    candidates = filter(may_be_one, links)
    hints = {link: found for link in candidates if (found := _in_repository(link.url, known) or hint_of(link))}
    own = hint(page)
    subject = own.subject if own and page_is_a_view else _subject(urls.segments(page), urls.parameters(page))
    of_this_page = {link for link, each in hints.items() if subject and _is_about(each.subject, subject)}
    tools = {hints[link].kind for link in of_this_page if hints[link].kind in _PLAINLY_TOOLS}
    nofollow_tells = sum(link.nofollow for link in links) < 0.8 * len(links) or len(links) < 5

    def signs(link: Link, found: Hint) -> dict[str, int]:
        seen = {
            "its label says the same": _is_labelled(link.label, found.kind),
            "it is nofollow": link.nofollow and nofollow_tells,
            "a view links to it": page_is_a_view,
            "it is about the page that has it": link in of_this_page,
            "that page links to other views of itself": link in of_this_page and bool(tools - {found.kind}),
        }
        weights = {f"its address has {found.text}": found.weight} | {sign: 1 for sign in seen if seen[sign]}
        if found.kind in _COPIES and link not in of_this_page:
            weights = {f"its address has {found.text}": min(sum(weights.values()), ENOUGH - 2)}
        if found.kind != SIGN_IN and "=" in found.text and known(found.text):
            weights["that has led to a view before"] = 1
        return weights

    return {link.url: Suspect(found, signs(link, found) if found.weight else {}) for link, found in hints.items()}


@lru_cache(8192)
def may_be_one(link: Link) -> bool:
    """Spares most links a closer look."""
    return "?" in link.url or bool(_any_view_word().search(link.url, len(urls.split(link.url).origin)) or hint_of(link))


def ruling_on(link: Link, suspect: Suspect | None) -> Ruling | None:
    if link.sign is Sign.VIEW:
        return left_out(link.url, "its site's software is known to spell a view so", "software-view")
    return left_out(link.url, "; ".join(suspect.signs)) if suspect and suspect.weight >= ENOUGH else None


def lessons(found: dict[str, Suspect]) -> set[str]:
    """The commands that lead to views, and the addresses of repositories, under which commits are named in full."""
    commands = {each.hint.text for each in found.values() if each.weight >= ENOUGH and "=" in each.hint.text}
    commits = (url for url, each in found.items() if each.hint.kind == COMMIT and re.search(r"[\da-f]{12}", url))
    return commands | {_before(found[url].hint.text, url) for url in commits}


def _before(tool: str, url: str) -> str:
    path = "/".join([urls.split(url).origin, *urls.segments(url), ""])
    return path.rpartition(f"/{tool}/")[0] or path.removesuffix("/")


def _in_repository(url: str, known: Callable[[str], bool]) -> Hint | None:
    """Right under a repository's own address, the name of a tool leads to an old version, a diff or a copy."""
    origin, segments, tools = urls.split(url).origin, urls.segments(url), listed("views", "code_tools")
    commands = (value for name, value in urls.parameters(url) if name in listed("commands", "parameters"))
    for place, word in [*enumerate(segments), *((len(segments), word) for each in commands for word in split(each))]:
        is_old = word in listed("views", "trees") and any(map(_COMMIT_ID.fullmatch, segments[place + 1 : place + 2]))
        is_tool = word.removeprefix("raw-") in tools and (place != len(segments) - 1 or word == COMMIT)
        if (is_old or is_tool) and known("/".join([origin, *segments[:place]])):
            return Hint("revision", ENOUGH, word, frozenset())
    return None


def is_file_to_read(url: str) -> bool:
    """Whether it is an attachment, or the copy of a document. No page shows their text, so neither is a view."""
    segments = urls.segments(url)
    values = [value for name, value in urls.parameters(url) if joined(name) not in listed("views", "returns")]
    is_a_file = any(each.lower().endswith(_FILES) for each in (*segments[-1:], *values))
    signs = listed("views", "attachments", "copies") if is_a_file else listed("views", "attachments")
    words = [word for each in (*segments[:-1], *values) for word in split(each.lower())]
    first = next((place for place, word in enumerate(words) if word in signs), None)
    # After a tool's name, such a word is only a folder's. The word right before it may be a repository's name.
    return first is not None and not {*listed("views", "commits"), "edit", "delete"} & {*words[:first][:-1]}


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
    """Whether its address asks for an editor, which may lock the page or start a draft in the user's name."""
    if re.search(r"/(?:\w+-new|customize|site-editor)\.php|[?&](?:page|p)=admin(?:&|$)", url):
        return True
    commands = listed("commands", "parameters")
    return any(name == "redlink" or (name in commands and _EDITS.search(value)) for name, value in urls.parameters(url))


@lru_cache(4096)
def hint(url: str) -> Hint | None:
    if "?" not in url and not _any_view_word().search(urls.split(url).path + urls.split(url).fragment):
        return None
    segments, parameters = urls.segments(url), urls.parameters(url)
    returns = any(joined(name) in listed("views", "returns") for name, _ in parameters)
    found = [*_in_query(segments, parameters, returns), *_of_commits(segments, parameters)]
    if urls.extension(url) not in STATIC_EXTENSIONS:
        found += _in_path(segments, parameters, returns)
    return max(found, key=lambda each: each.weight, default=None)


def _in_query(segments: list[str], parameters: Parameters, returns: bool) -> Iterator[Hint]:
    kinds = _kinds()
    for place, (name, value) in enumerate(parameters):
        key, rest = name.lower(), _subject(segments, parameters[:place] + parameters[place + 1 :])
        kind = kinds.get(joined(value))
        if key in listed("views", "dedicated") and re.fullmatch(r"\d*|yes|true|prev|next|cur", value):
            yield Hint(kinds.get(key, "edit"), 3, f"{name}=", rest)
        elif kind and (key in listed("commands", "parameters") or key in listed("views", "formats")):
            is_firm = bool(rest) and (key in listed("commands", "parameters") or kind in ("print", FEED))
            weight = 1 if not is_firm else 3 if kind in _PLAINLY_TOOLS else 2
            yield Hint(kind, (ENOUGH if returns else 2) if kind == SIGN_IN else weight, f"{name}={value}", rest)
        elif joined(name) in listed("views", "returns") and not value.isdigit():
            words = split(" ".join([*segments[-1:], *(each for _, each in parameters[:place])]))[-2:]
            is_named = SIGN_IN in (kinds.get("".join(words)), kinds.get("".join(words[-1:])))
            yield Hint(SIGN_IN, 3 if is_named else 0, f"{name}=", frozenset())
        elif kind := _switched_on(name, value):
            yield Hint(kind, 1 if key in ("version", "quote") else 2, f"{name}=", rest)


def _in_path(segments: list[str], parameters: Parameters, returns: bool) -> Iterator[Hint]:
    for place in range(max(len(segments) - 3, 0), len(segments)):
        name, after = re.sub(r"\.\w{2,5}$", "", segments[place]), segments[place + 1 :]
        kind, text = _kinds().get(joined(name)), f"/{segments[place]}"
        if SIGN_IN in (kind, kind or _kinds().get("".join(split(name)[1:]))):
            if not after:
                yield Hint(SIGN_IN, 3 if returns else 1, text, frozenset())
        elif kind in ("history", "revision") and re.fullmatch(r"(?!(19|20)\d\d$)\d+", "/".join(after)):
            yield Hint("revision", 2 if name[:3] == "rev" else 1, f"/{name}/", _subject(segments[:place], parameters))
        elif kind and kind != "revision":
            is_a_program = name != segments[place] and bool(parameters)
            yield Hint(kind, 2 if is_a_program else 1, text, _subject(segments[:place] + after, parameters))


def _of_commits(segments: list[str], parameters: Parameters) -> Iterator[Hint]:
    values = [*segments, *(value for _, value in parameters)]
    ids = list(filter(_COMMIT_ID.fullmatch, values))
    if ids and not any(value.startswith(("HEAD", "refs/heads")) for value in values):
        lists = ("commits", "trees") if 40 in map(len, ids) else ("commits",)
        names = (name for name, value in parameters if value in ids)
        for word in sorted(listed("views", *lists).intersection([*values, *names]) - {"file"}):
            yield Hint(COMMIT, ENOUGH, word, frozenset())


def _switched_on(name: str, value: str) -> str | None:
    """The view that a parameter asks for by its name, as "print=1" does and "source=newsletter" does not."""
    kind = _kinds().get(joined(name))
    if kind in ("revision", "reply"):
        return kind if value.isdigit() else None
    is_on = kind in ("share", FEED, "export") or value.lower() in ("", "1", "true", "yes", "on")
    return kind if is_on and kind != SIGN_IN else None


def _subject(segments: Sequence[str], parameters: Parameters) -> frozenset[str]:
    """What a page is about, however its address spells that: /wiki/Foo and /wiki/index.php?title=Foo are alike."""
    parts = (*segments, *(part for name, value in parameters if name not in _LANGUAGE for part in value.split("/")))
    return frozenset(part.removesuffix(".html") for part in parts if not _FRONT_PAGE.fullmatch(part))


def _is_about(view: frozenset[str], page: frozenset[str]) -> bool:
    """A view may also name a section or a revision by its number."""
    return view >= page and all(part.isdigit() for part in view - page)


def hint_of(link: Link) -> Hint | None:
    """Whatever its address, a link that says "Log in" is one if it leads to a form."""
    is_sign_in = len(link.label) < 40 and _is_labelled(link.label, SIGN_IN)
    return hint(link.url) or (Hint(SIGN_IN, 0, "", frozenset()) if is_sign_in else None)


@lru_cache(4096)
def _is_labelled(label: str, kind: str) -> bool:
    names = listed("view_labels", "revision" if kind == COMMIT else kind)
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
    starts = {word[:3] for word in (*_kinds(), *listed("views", "commits", "trees", "code_tools"))}
    return re.compile(rf"[/_-](?:{'|'.join(sorted(starts))})", re.I)


def left_out(url: str, evidence: str, rule: str = "view") -> Ruling:
    return Ruling(rule, State.EXCLUDED, Reason.VIEW, evidence, "--views", pattern(url))


def pattern(url: str) -> str:
    """A regular expression for the views that are spelled like this one."""
    if found := hint(url):
        return re.escape(found.text)
    names = [name for name, _ in urls.parameters(url)]
    return f"{re.escape(names[-1])}=" if names else urls.pattern(url)
