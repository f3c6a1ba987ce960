"""What the coordinator hands to a worker, and what it gets back."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum
from typing import NamedTuple

from longinus.model import Content, Match, Notice, Omission, Reason, State, Traits


class Origin(IntEnum):
    """Where a seed came from."""

    SEARCH = 0
    TYPED = 1
    BARE = 2  # typed without a scheme, so that its other forms may be tried
    LISTED = 3  # a folder or an archive: it is not visited, but lists its pages


class Role(str, Enum):
    """What a URL is, or may prove to be, if not a plain page."""

    SITEMAP = "sitemap"
    USUAL_SITEMAP = "usual-sitemap"  # where sites keep one, though nothing says that this site does
    GUESS = "guess"  # a list of all pages that nothing links to
    VIEW = "view"
    SIGN_IN = "sign-in"


class Seed(NamedTuple):
    url: str
    origin: Origin = Origin.TYPED
    depth: int | None = None  # if not the hunt's
    tag: str | None = None


class Scope(NamedTuple):
    """What a seed's links are measured against."""

    site: str
    folder: str
    public_only: bool  # the seed is public, so that nothing private is requested on its behalf
    seed_id: int = 0  # where seeds on one site must not share their pages


@dataclass(frozen=True)
class Task:
    id: int
    url: str
    scopes: tuple[Scope, ...] = ()  # of the seeds that have reached it
    seed: Origin | None = None
    embedded: bool = False
    tries: int = 0  # so far
    crashed: bool = False
    address: str | None = None  # to request, if its name lacks a session id
    role: Role | None = None
    signs: int = 0  # the weight of those that it is a view
    may_wait: bool = False  # once it is fetched, for its turn in the browser
    is_fetched: bool = False  # and has waited
    referer: str | None = None
    witness: str | None = None  # a page that its host gave before. If that fails too, the fault is the host's.

    @property
    def is_sitemap(self) -> bool:
        return self.role in (Role.SITEMAP, Role.USUAL_SITEMAP)


class Fetched(NamedTuple):
    """What is known of a page that waits for the browser."""

    size: int
    promises: bool  # its source has a word of a keyword


@dataclass(frozen=True)
class Step:
    """What became of one URL of a visit."""

    url: str
    state: State
    reason: Reason | None = None
    detail: str | None = None
    http_status: int | None = None
    redirect_to: str | None = None
    via: str | None = None
    title: str | None = None
    content: Content | None = field(default=None, repr=False)
    matches: tuple[Match, ...] = ()
    near: tuple[tuple[int, str], ...] = ()  # keywords without a match, each with a flag that would give it one
    omissions: tuple[Omission, ...] = ()
    html: str | None = field(default=None, repr=False)
    retry: bool = False
    format: str | None = None
    pieces: str | None = field(default=None, repr=False)  # under --keep-html: as the table `texts` has them
    validators: dict[str, str] | None = None  # under --watch: the headers that ask whether it has changed
    traits: Traits = Traits()
    walled: bool = False  # a bot check, a sign-in form or the like stood in its place
    notice: Notice | None = field(default=None, repr=False)  # it may be no page
    fetched: Fetched | None = None  # it is still `queued`, and its visit is to go on later
    unanswered: bool = False  # nobody is there, so another spelling of a seed is worth a try
    within_matched: bool | None = None  # whether an HTML page has an element that --within selects

    @property
    def was_read(self) -> bool:
        return self.state in (State.READ, State.PARTIAL)

    def in_place_of(self, asked: str) -> Step:
        """For a wall. It is the page asked for that we could not read, however many others lead to the same wall."""
        return replace(self, url=asked, redirect_to=self.url if self.url != asked else None)

    @property
    def leads_to(self) -> str:
        """Where a chain ends whose last step this is."""
        return self.redirect_to or self.url if self.state == State.REDIRECT else self.url


@dataclass(frozen=True)
class Visit:
    """A chain of redirects and the page at its end. It has no steps if another visit read it, or its worker left."""

    task: Task
    start: str  # the task's URL, or the form of a bare seed that answered
    steps: tuple[Step, ...]
    public_only: bool
    sitemaps: tuple[str, ...] | None = None  # that its robots.txt names, for a seed whose live site answered
    host_is_down: bool = False  # as its task's witness showed
    is_doubted: bool = False  # it is so unlike its site's pages that a witness should be asked

    @property
    def fetched(self) -> Fetched | None:
        return self.steps[0].fetched if self.steps else None

    @property
    def retry(self) -> bool:
        return bool(self.steps) and self.steps[-1].retry
