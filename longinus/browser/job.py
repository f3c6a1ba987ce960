"""What the browser is asked to do with a page, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from longinus.activity import Activity
from longinus.model import Gap, Link, Omission
from longinus.task import Shortcut

Storage = Mapping[str, Mapping[str, Mapping[str, str]]]  # origin -> "local" or "session" -> its items


class Served(NamedTuple):
    """A response that we fetched, for the browser to take as its own."""

    status: int
    headers: list[tuple[str, str]]
    body: bytes


BLANK = Served(200, [("Content-Type", "text/html")], b"")


class Navigation(NamedTuple):
    """A request for another page."""

    url: str
    method: str = "GET"
    body: bytes | None = None
    headers: Mapping[str, str] = {}
    pressed: bool = False  # it came of a press, so the cookies that it gets are for this page alone


class Mark(NamedTuple):
    before: str
    found: str
    after: str
    caption: str
    presses: tuple[str, ...] = ()  # the labels that lead to it


class Way(Enum):
    """How a document is led to another page of its site."""

    LINK = "link"  # one that it has is pressed
    NEW_LINK = "new link"  # we add one, for a router that hears all clicks
    HISTORY = "history"  # as the Forward button does
    DETOUR = "detour"  # by way of an earlier page that has a link


class RouteRequest(NamedTuple):
    """Asks that a page be reached from an earlier one's document, and that its document be kept for a later one."""

    ways: tuple[Way, ...]  # to try, in order. With none, it is loaded.
    lines: Future[set[str]]  # its text, once the caller has read that
    is_still_wanted: Callable[[], bool]  # while it waits for a tab, other pages may show that there is no router


class Arrival(NamedTuple):
    """What came of leading a document to a page."""

    way: Way
    has_come: bool = False  # else the page was loaded after all
    fetched: frozenset[str] = frozenset()  # the scripts and frames that the document has gained since its load
    pressed: frozenset[str] = frozenset()  # the sorts of control whose presses on earlier pages may still have effect
    earlier: tuple[Future[set[str]], ...] = ()  # the lines of those pages
    give_up_document: Callable[[], None] = lambda: None


@dataclass(frozen=True)
class Job:
    url: str
    reply: Served
    seconds: float
    # Fetches a frame's document, on a thread of its own. It raises `Unreadable` if it may not or cannot.
    frame: Callable[[Navigation], Served]
    # Fetches any other request in the browser's stead, for the origins in `ours` and for those whose certificate only
    # we trust. None leaves it to the browser.
    resource: Callable[[Navigation], Served | None]
    # Posts a page back to its own address. Gives the reply, or the address that it redirects to.
    postback: Callable[[Navigation], Served | str]
    harms: Callable[[str], object]  # whether a GET of an address could change its site
    # Whether the body of a script, style sheet or data reply of the page's site is wanted, by its URL and its kind.
    wants_file: Callable[[str, str], bool] = lambda url, kind: False
    # Fetches what a router asks for at the page's own path, in the host's turn.
    paced: Callable[[Navigation], Served | None] = lambda request: None
    route: RouteRequest | None = None
    shortcuts: frozenset[Shortcut] = frozenset()  # that may be taken. It is read again if a check refutes one.
    presses: bool = False
    signed_in: bool = False
    trackers: bool = False  # their scripts are run
    ours: frozenset[str] = frozenset()
    marks: tuple[Mark, ...] = ()  # each gets a picture
    cookies: list[dict[str, Any]] = field(default_factory=list)
    storage: Storage = field(default_factory=dict)
    credentials: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # headers by origin
    cookie_origins: frozenset[str] = frozenset()  # the only ones that may have the cookies which the user pasted
    proxy: str | None = None
    referer: str | None = None
    alone: bool = False  # it may be what kills the browser, so no other page is open meanwhile


@dataclass(frozen=True)
class Mode:
    """How a page is loaded. It starts on the cheapest, and moves on when that could miss something."""

    images: bool = False  # else each is answered with one pixel, which runs its load handler
    memory: bool = True  # the renderer may keep scripts and styles in its memory
    blocked: frozenset[str] = frozenset()  # foreign URLs that never answered, and kept the page from loading
    distrusted: frozenset[str] = frozenset()  # origins whose issuer the browser does not know, as we may


class Snapshot(NamedTuple):
    """One document of a page: the page itself or a frame."""

    url: str
    html: str
    xml: bool
    scrolled: list[str]  # markup that left it as we scrolled or clicked
    passing: list[str]  # markup that left it by itself


class Shown(NamedTuple):
    """Markup that came of a press."""

    url: str
    html: str
    after: tuple[str, ...]


@dataclass
class PressResults:
    """What presses have brought."""

    shown: list[Shown] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    slides: set[str] = field(default_factory=set)  # addresses that were read as parts of the page

    def add(self, other: PressResults) -> None:
        self.shown += other.shown
        self.links += other.links
        self.omissions += other.omissions
        self.slides |= other.slides


@dataclass
class Rendered:
    snapshots: list[Snapshot] = field(default_factory=list)  # the page's own comes first
    gone: list[Snapshot] = field(default_factory=list)  # frames that were removed or moved on
    findings: PressResults = field(default_factory=PressResults)
    unclicked: list[Snapshot] = field(default_factory=list)  # as `snapshots` were before --click
    parsed: bool = True  # False if the browser never got to the end of the source
    navigation: Navigation | None = None  # where a script sent the page within the wait
    links: list[str] = field(default_factory=list)  # where else it tried to go
    activity: Activity = field(default_factory=Activity)
    arrival: Arrival | None = None  # if a route was tried
    spared: frozenset[Shortcut] = frozenset()  # what has brought nothing on pages like it
    refuted: frozenset[Shortcut] = frozenset()  # what its site's pages were spared, and has proved to bring something
    gap: Gap | None = None  # a limit of our own that was reached
    retry: bool = False  # the machine ran short of something, which may pass
    pictures: list[bytes] = field(default_factory=list)
    cookies: list[dict[str, Any]] | None = None
    storage: Storage = field(default_factory=dict)
    refusals: list[tuple[str, dict[str, str]]] = field(default_factory=list)  # URL and headers of each 429 and 503
