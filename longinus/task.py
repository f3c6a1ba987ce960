"""What the coordinator hands to a worker, and what it gets back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple, get_args

from longinus.evidence import Evidence, Offer, Probe, Role
from longinus.model import Link, Match, NearMiss, Omission, Reason, Ruling, SearchedFile, State

# Each rests on a guess about a site: that its router shows what a load does, or that scrolling, a phone's width or
# the controls of its header bring nothing where they have brought nothing on pages alike.
Shortcut = Literal["router", "scrolling", "phone", "controls"]
SHORTCUTS: frozenset[Shortcut] = frozenset(get_args(Shortcut))


class Origin(IntEnum):
    """Where a seed came from."""

    SEARCH = 0
    TYPED = 1
    BARE = 2  # typed without a scheme, so that its other forms may be tried
    LISTED = 3  # a folder or an archive: it is not visited, but lists its pages


class Seed(NamedTuple):
    url: str
    origin: Origin = Origin.TYPED
    depth: int | None = None  # if not the hunt's
    tag: str | None = None


class Scope(NamedTuple):
    """What a seed's links are measured against."""

    site: str
    folder: str  # as `urls.enclosing` has it, but quoted
    public_only: bool  # the seed is public, so that nothing private is requested on its behalf
    seed_id: int = 0  # where seeds on one site must not share their pages


@dataclass(frozen=True)
class Task:
    id: int
    url: str
    scopes: tuple[Scope, ...] = ()  # of the seeds that have reached it
    seed: Origin | None = None
    embedded: bool = False
    is_listed: bool = False  # by a folder or an archive
    tries: int = 0  # so far
    crashed: bool = False
    address: str | None = None  # to request, if its name lacks a session id
    role: Role | None = None
    signs: int = 0  # the weight of those that it is a view
    referer: str | None = None
    canary: str | None = None  # a page that its host gave before. If that fails too, the fault is the host's.
    member_page: str | None = None  # a page of its site that has shown that it knows the user
    member_offer: Offer | None = None  # what that page offered then
    # A page with one of these offers is compared with the member page or, if there is none, with itself less cookies.
    doubted_offers: tuple[Offer | None, ...] = ()
    may_wait: bool = False  # once it is fetched, for its turn in the browser
    shortcuts: frozenset[Shortcut] = frozenset()  # that may be taken
    had_hits: bool = False  # in the hunt that this one is compared with

    @property
    def is_sitemap(self) -> bool:
        return self.role in (Role.SITEMAP, Role.USUAL_SITEMAP)


class Fetched(NamedTuple):
    """A page that waits between its fetching and its rendering."""

    task: Task
    size: int
    promises: bool  # its source has a word of a keyword
    rest: Callable[[], Visit | Fetched]  # of its visit


@dataclass(frozen=True)
class Step(Evidence):
    """One URL of a visit: the evidence, what was found in it, and the ruling that the coordinator then gives it."""

    ruling: Ruling = Ruling("", State.QUEUED)
    title: str | None = None
    captured_at: float | None = None  # if it was read from an archive
    matches: tuple[Match, ...] = ()
    near: tuple[NearMiss, ...] = ()
    files: tuple[SearchedFile, ...] = field(default=(), repr=False)  # under --look-in data
    omissions: tuple[Omission, ...] = ()
    fragment_links: tuple[Link, ...] = field(default=(), repr=False)  # each keeps its fragment
    anchors: frozenset[str] | None = field(default=None, repr=False)  # what its elements are named, if it was rendered
    html: str | None = field(default=None, repr=False)
    pieces: str | None = field(default=None, repr=False)  # under --keep-html: as the table `texts` has them
    validators: dict[str, str] | None = None  # under --watch: the headers that ask whether it has changed
    within_matched: bool | None = None  # whether an HTML page has an element that --within selects
    shortcuts: frozenset[Shortcut] = frozenset()  # that were taken
    refuted: frozenset[Shortcut] = frozenset()  # those that have proved to miss text on its site
    probe: Probe | None = field(default=None, repr=False)  # in a default hunt, to tell whether sampling would pay

    @property
    def state(self) -> State:
        return self.ruling.state

    @property
    def reason(self) -> Reason | None:
        return self.ruling.reason

    @property
    def was_read(self) -> bool:
        return self.ruling.state in (State.READ, State.PARTIAL)

    @property
    def leads_to(self) -> str:
        """Where a chain ends whose last step this is."""
        is_a_redirect = self.state is State.REDIRECT or (self.state is State.QUEUED and not self.content)
        return self.redirect_to or self.url if is_a_redirect else self.url

    @property
    def is_unanswered(self) -> bool:
        return bool(self.failure and self.failure.unanswered)


@dataclass(frozen=True)
class Visit:
    """A chain of redirects and the page at its end. It has no steps if another visit read it, or its worker left."""

    task: Task
    start: str  # the task's URL, or the form of a bare seed that answered
    steps: tuple[Step, ...]
    public_only: bool
    sitemaps: tuple[str, ...] | None = None  # that its robots.txt names, for a seed whose live site answered
    host_is_down: bool = False  # as its task's canary showed
    needs_canary: bool = False  # it is so unlike its site's pages that the site may be down

    @property
    def retry(self) -> bool:
        return bool(self.steps) and self.steps[-1].ruling.retry
