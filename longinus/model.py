"""The values that pass between the parts of a hunt, and out to its user."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import InitVar, dataclass, field, fields
from enum import Enum, IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, TypeVar

if TYPE_CHECKING:
    from bs4 import BeautifulSoup

    T = TypeVar("T")
    _NoField = Annotated[T, InitVar]
else:
    _NoField = InitVar  # an argument and an attribute, of which pandas and `asdict` make no column

VERSION = "2.0.0"

# In a page's text, what follows this character was shown only for a moment.
PASSING = "\f"
IN_TEXT = ("text",)  # the `found_in` of what a reader sees
SNIPPETS = 3  # how many of its passages a hit shows


class LonginusError(Exception):
    """A hunt cannot start or go on. The message says what to do."""


class UsageError(ValueError):
    """The user's own mistake, in an argument or a file. Any other `ValueError` is a fault of ours."""


def how_to_install(extra: str) -> str:
    return f'In the checkout of Longinus, run: pip install ".[{extra}]"'


def shell_word(text: str) -> str:
    """Quoted for a command that we suggest. Both of Windows' shells know double quotes, and cmd no others."""
    if os.name != "nt":
        return shlex.quote(text)
    return text if re.fullmatch(r"[\w.:/\\-]+", text) else '"' + text.replace('"', '""') + '"'


class Strategy(IntEnum):
    """Which links a hunt follows."""

    ONLY_ORIGIN_DOMAIN = 0
    ONLY_SUBDOMAINS = 2
    FOLLOW_ALL_LINKS = 3
    SHALLOW_LINKS = 4
    ONLY_FOLDER = 5


STAY_ON_THEIR_HOST = (Strategy.ONLY_FOLDER, Strategy.ONLY_ORIGIN_DOMAIN)


class _Word(str, Enum):
    def __str__(self) -> str:
        return str(self.value)

    def __repr__(self) -> str:
        return repr(self.value)


class State(_Word):
    """What became of a URL."""

    READ = "read"
    REDIRECT = "redirect"
    MISSING = "missing"
    EXCLUDED = "excluded"
    PARTIAL = "partial"
    UNREAD = "unread"
    QUEUED = "queued"


class Reason(_Word):
    """Why a URL is excluded, partial or unread."""

    SCOPE = "scope"
    DEPTH = "depth"
    FILTER = "filter"
    NOFOLLOW = "nofollow"
    MEDIA = "media"
    LOGOUT = "logout"
    ACTION = "action"
    VIEW = "view"
    REPEAT = "repeat"
    # These name no URL, but a part of a page: see `Omission`.
    PRESS = "press"
    CONTROL = "control"
    LANGUAGE = "language"
    RENDER = "render"  # the scripts of a page that --render sample read from its source

    TIMEOUT = "timeout"
    PENDING = "pending"
    RESOURCE = "resource"
    FRAME = "frame"
    SCROLL_LIMIT = "scroll-limit"
    PRESS_LIMIT = "press-limit"
    TRUNCATED = "truncated"
    NO_TEXT = "no-text"
    NOT_RENDERED = "not-rendered"
    HELD_BACK = "held-back"

    ROBOTS = "robots"
    BLOCKED = "blocked"
    LOGIN = "login"
    PARKED = "parked"
    HTTP_ERROR = "http-error"
    NETWORK = "network"
    TLS = "tls"
    CRASH = "crash"
    TOO_LARGE = "too-large"
    UNSUPPORTED = "unsupported"
    REDIRECT_LOOP = "redirect-loop"
    TRAP = "trap"
    PRIVATE_ADDRESS = "private-address"


class Unreadable(Exception):
    """One page cannot be read. `retry` says that another try might do better."""

    def __init__(self, reason: Reason, detail: str, retry: bool = False) -> None:
        super().__init__(reason, detail, retry)
        self.reason, self.detail, self.retry = reason, detail, retry

    def __str__(self) -> str:
        return self.detail


class Gap(NamedTuple):
    """Why some of a page's text may be missing."""

    reason: Reason
    detail: str


class Ruling(NamedTuple):
    """What a rule says of a URL, and why. The save keeps it, for `longinus why`."""

    rule: str  # its name, such as "sign-in-form"
    state: State
    reason: Reason | None = None
    evidence: str = ""  # what the rule saw, as a clause
    flag: str | None = None  # that would change the answer
    pattern: str = ""  # if the URL is excluded, a regular expression for the addresses of its kind
    retry: bool = False  # another try might do better
    is_wall: bool = False  # the reply stood in place of the page that was asked for, however many others lead to it
    keeps_links: bool = False  # they are followed, though it is no page

    @property
    def detail(self) -> str | None:
        """As a page's line shows it."""
        if self.state is State.READ:
            return None
        return (self.pattern if self.state is State.EXCLUDED else self.evidence) or None


class Omission(NamedTuple):
    """What was left out of a page on purpose. It spoils nothing, and the summary's `left_out` names it."""

    reason: Reason
    pattern: str  # its kind, such as a control's label
    times: int = 1
    flag: str | None = None  # that reads it


class Sign(_Word):
    """What a page shows of one of its links, beyond the link's address and label."""

    ACTS = "acts"  # it asks for confirmation, or carries a token
    POSTS = "posts"  # a script sends it by another method. A plain link to the same address leads to a page.
    VIEW = "view"  # as the site's software is known to spell one
    GUESS = "guess"  # the page has no such link, but its software has a list of all pages there
    SITEMAP = "sitemap"
    DOCUMENT = "document"  # by its `type` or its `download`


class Link(NamedTuple):
    url: str
    embedded: bool = False
    label: str = ""  # the start of its text
    nofollow: bool = False
    sign: Sign | None = None


class Section(NamedTuple):
    """Where a stretch of a text comes from. It runs from the character at `start` to the next section."""

    start: int = 0
    where: str | None = None  # in a document, such as "page 12"
    after: tuple[str, ...] = ()  # the labels to press to see it
    ocr: bool = False  # it was recognised in a picture
    found_in: tuple[str, ...] = IN_TEXT  # the places of --look-in


class Asides(NamedTuple):
    """What is searched beside a text, and cannot be had from a page's saved markup, or is needed without it."""

    properties: tuple[str, ...] = ()  # of a document, such as its author
    addresses: tuple[str, ...] = ()  # a document's name, those of the files in it, and its links that are not http(s)
    phone_links: tuple[str, ...] = ()


@dataclass(frozen=True)
class Content:
    """What a page says. `text` starts with the title, and has one block to a line."""

    title: str = ""
    text: str = ""
    links: tuple[Link, ...] = ()
    gap: Gap | None = None
    sections: tuple[Section, ...] = ()  # in order. What comes before the first is plain text of the page.
    asides: Asides = Asides()


class Button(NamedTuple):
    label: str
    selector: str  # in CSS


class Traits(NamedTuple):
    """What a page shows of its kind, apart from its text."""

    headings: tuple[str, ...] = ()  # the first ones
    noindex: bool = False
    canonical: str | None = None
    asks_for_password: bool = False  # outside its menus and side bars
    is_feed: bool = False
    is_view: bool = False  # as its software is known to mark one
    views_are_marked: bool = False  # among its links, so that any other is a page
    sitemap: str | None = None  # where its software keeps one
    pictures: tuple[str, ...] = ()  # the addresses of those that may hold words
    posting_buttons: tuple[Button, ...] = ()  # each would POST a form that has nothing to type


class Piece(NamedTuple):
    """Some of what a page showed. A page that needs no browser is one piece."""

    role: Literal["shown", "scrolled", "passing"]  # at the end; until we scrolled or clicked; for a moment
    url: str
    html: str
    after: tuple[str, ...] = ()  # the labels of the presses that brought it


class Match(NamedTuple):
    """A keyword, by its place in the hunt's list, found in one text."""

    keyword: int
    times: int
    snippets: tuple[str, ...]  # every different passage
    marks: tuple[tuple[int, ...], ...]  # for each snippet, the start and the end of each match in it
    sections: tuple[Section, ...] = ()  # for each snippet, if the text has any
    found_in: tuple[str, ...] = IN_TEXT  # of all its matches, whichever snippets it keeps

    @property
    def section(self) -> Section:
        """That of the first snippet, which takes the fewest presses."""
        return self.sections[0] if self.sections else Section()

    def only(self, places: Sequence[int]) -> Match:
        """With these of its snippets, in this order."""
        snippets, marks = tuple(self.snippets[at] for at in places), tuple(self.marks[at] for at in places)
        sections = self.sections and tuple(self.sections[at] for at in places)
        return self._replace(snippets=snippets, marks=marks, sections=sections)


class NearMiss(NamedTuple):
    """A keyword, by its place in the hunt's list, that stands in a reply and has no match there."""

    keyword: int
    place: str  # such as "attrs". report/verdict.py has the words for each.
    flag: str | None = None  # that would give it a match
    file: str | None = None  # the address that has it, if that is not the reply's own
    part: str = ""  # what is there, if it is only a part of the keyword


class SearchedFile(NamedTuple):
    """A script, a style sheet or a data reply. It has a text and matches only under --look-in data."""

    url: str
    holds: frozenset[int] = frozenset()  # the keywords that --look-in data would find
    text: str = ""
    matches: tuple[Match, ...] = ()
    gap: Gap | None = None


def hit_id(url: str, keyword: str) -> str:
    return hashlib.sha256(f"{url}\n{keyword}".encode(errors="replace")).hexdigest()[:24]


@dataclass(frozen=True)
class Hit:
    """A page that has a keyword."""

    url: str
    keyword: str
    title: str
    count: int
    snippets: list[str] = field(hash=False)
    hops: int
    parent: str | None
    seed: str
    tag: str | None = None
    text: str = field(default="", repr=False, compare=False)
    _html: _NoField[str | None] = None
    _marks: _NoField[tuple[tuple[int, ...], ...]] = ()
    after: list[str] = field(default_factory=list, hash=False)  # the labels to press to see it
    where: str | None = None  # in a document, such as "page 12"
    ocr: bool = False  # it was recognised in a picture
    offsite: bool = False  # it is in a linked document on another site, which may be a stranger's
    fetched: str | None = field(default=None, compare=False)  # when its page was read: ISO 8601, in UTC
    found_in: list[str] = field(default_factory=lambda: list(IN_TEXT), hash=False)  # the places of --look-in
    # All of them, of which `snippets` are the first. Under a watch or a baseline, only those that are not known.
    passages: list[str] = field(default_factory=list, hash=False)

    def __post_init__(self, *private: object) -> None:
        vars(self).update(zip(("_html", "_marks"), private, strict=True))

    @property
    def id(self) -> str:
        """The same for the same URL and keyword in every run."""
        return hit_id(self.url, self.keyword)

    @cached_property
    def soup(self) -> BeautifulSoup:
        """The page as it was rendered. A page that is not HTML is its text in a `<pre>`."""
        from html import escape

        from bs4 import BeautifulSoup

        return BeautifulSoup(self._html or f"<pre>{escape(self.text)}</pre>", "html.parser")

    def as_dict(self) -> dict[str, Any]:
        """The fields of the `hit` line, as one row of a DataFrame."""
        return {"id": self.id} | {f.name: getattr(self, f.name) for f in fields(self) if f.repr}


@dataclass(frozen=True)
class Page:
    """What became of one URL."""

    url: str
    state: State
    reason: Reason | None = None
    detail: str | None = None
    http_status: int | None = None
    redirect_to: str | None = None
    via: str | None = None
    title: str | None = None
    hops: int = 0
    parent: str | None = None
    seed: str | None = None
    tag: str | None = None

    def as_dict(self) -> dict[str, Any]:
        """The fields of the `page` line."""
        return vars(self) | {"state": self.state.value, "reason": self.reason and self.reason.value}


class PageLink(NamedTuple):
    """A link of a saved page."""

    source: str
    target: str
    text: str


@dataclass(frozen=True)
class Row:
    """Any other result, such as a page of a map or the line of one seed. `kind` is its `type` in JSON Lines."""

    kind: str
    values: dict[str, Any]
    marks: tuple[int, ...] = ()  # if it has a passage, the start and the end of each match in that

    def as_dict(self) -> dict[str, Any]:
        return self.values


class Progress(NamedTuple):
    """What a hunt has left under its limits, of the pages that it has met. Seconds are None until a pace is known."""

    pages_left: int = 0
    seconds_left: float | None = None
    pages_to_fetch: int = 0
    seconds_to_fetch: float | None = None
    pages_to_render: int = 0
    seconds_to_render: float | None = None


@dataclass(frozen=True)
class Summary:
    """How a hunt ended. Only if it is `complete` does no hit mean that the words are not there."""

    hits: int
    pages: dict[str, int]
    reasons: dict[str, int]
    complete: bool
    seconds: float
    problems: list[Page] = field(default_factory=list, repr=False)
    left_out: list[dict[str, Any]] = field(default_factory=list)  # on purpose: reason, pattern, count, example and flag
    near: list[dict[str, Any]] = field(default_factory=list)  # keywords with no hit on a site that sent them somewhere
    notes: list[dict[str, Any]] = field(
        default_factory=list
    )  # keywords with no hit that stand in what --without removed
    offsite: int = 0  # how many of the hits are so marked
    # If it is compared with earlier hunts: how many passages are new, gone, still_there, not_checked and first_seen.
    changes: dict[str, int] | None = None

    def as_dict(self) -> dict[str, Any]:
        """The fields of the `summary` line."""
        return {name: value for name, value in vars(self).items() if name != "problems" and value is not None}
