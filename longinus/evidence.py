"""What a visit found out about one URL, and what its site had shown before. `rules/pages.py` says what that means."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, NamedTuple

from longinus.activity import Activity
from longinus.model import Content, Gap, Reason, Traits

NoticeKind = Literal["outage", "age", "parked", "old-browser"]
Offer = Literal["sign-in", "sign-out"]


class Role(str, Enum):
    """What a URL is, or may prove to be, if not a plain page."""

    SITEMAP = "sitemap"
    USUAL_SITEMAP = "usual-sitemap"  # where sites keep one, though nothing says that this site does
    GUESS = "guess"  # a list of all pages that nothing links to
    VIEW = "view"
    SIGN_IN = "sign-in"
    DOCUMENT = "document"  # as its link shows


class Failure(NamedTuple):
    """Why no reply came, or why it could not be parsed."""

    reason: Reason
    detail: str
    retry: bool = False  # another try might do better
    unanswered: bool = False  # nobody is there, so another spelling of a seed is worth a try


class Notice(NamedTuple):
    """A line that says why a page is not there. A banner or an article may say the same."""

    kind: NoticeKind
    line: str = ""  # empty if it is the page's code that shows it
    is_heading: bool = False
    others: tuple[str, ...] = ()  # the page's other lines, outside its menus and footer


@dataclass(frozen=True)
class Outline:
    """What a page shows between its menus and its footer."""

    lines: tuple[str, ...] = ()  # in frames too, and without the title
    dialogs: tuple[str, ...] = ()  # the lines of what lies over it
    hidden: frozenset[str] = frozenset()  # the lines that its markup hides
    headings: frozenset[str] = frozenset()
    labels: frozenset[str] = frozenset()  # the lines that are nothing but links
    loading_signs: frozenset[str] = frozenset()  # the lines that only stand for what has not come
    says_not_found: bool = False
    shows_media: bool = False
    has_canvas: bool = False
    is_loading: bool = False  # by a spinner or by words
    has_empty_mount: bool = False  # where an app would put its page
    has_form: bool = False  # that takes more than a search or a date


class Kind(NamedTuple):
    """What a page's source is made of, whatever it says."""

    scripts: str  # a digest of them, less each page's own data, chunk and nonces
    sorts: frozenset[str]  # of its frames, controls and elements


class Probe(NamedTuple):
    """What the browser added to a page that was rendered to learn of its kind. Its lines and links are hashes."""

    url: str
    kind: Kind
    digest: int  # of all that it showed
    added: frozenset[int] = frozenset()  # that its source lacks
    others: frozenset[int] = frozenset()  # that its source has, though the browser may add them to other pages
    has_gained: bool = False  # whatever its site's other pages show


@dataclass(frozen=True)
class Evidence:
    url: str

    # How the hunt came to it.
    is_seed: bool = False
    is_signed_in: bool = False
    is_wanted: bool = True  # False if it was asked for only in case it is a document
    is_offsite: bool = False  # and that by default, not by --offsite-documents
    role: Role | None = None
    view_signs: int = 0  # the weight of those that its link gave
    named_as_media: str | None = None  # if its name suggests a file that the hunt does not read: any flag that does
    redirected_from: str | None = None  # the start of its chain of redirects

    # The reply.
    failure: Failure | None = None
    http_status: int | None = None
    redirect_to: str | None = None
    via: str | None = None
    format: str | None = None  # "html", "sitemap", or as extract/formats.py names it
    sampling: str = ""  # under --render sample, why it was rendered or was not
    unrendered_as: str | None = None  # if it was not, the scripts of its kind

    # What it says.
    content: Content | None = field(default=None, repr=False)
    may_say_more: bool = False  # another try might close its content's gap
    traits: Traits = Traits()
    wall: Gap | None = None  # by its headers or its markup
    notice: Notice | None = field(default=None, repr=False)
    outline: Outline | None = field(default=None, repr=False)  # only of a page that may be none
    not_found_lines: frozenset[str] = frozenset()  # its title and headings that say so, and nothing else
    is_empty: bool = False  # its body has no byte but spaces
    is_app_shell: bool = False  # its source leaves all its text to its scripts
    activity: Activity = field(default=Activity(), repr=False)
    offer: Offer | None = None  # only in a hunt that is signed in

    # Comparisons, each made only where the page itself leaves a doubt.
    adds_to_plain_page: bool | None = None  # by its fragment
    cookies_matter: bool | None = None  # it shows less without the user's
    anonymous_offer: Offer | None = None  # what it offers without them
    member_page: Evidence | None = field(default=None, repr=False)  # an earlier page that knew the user, as it is now
    member_offer: Offer | None = None  # what that page had offered
    missing_page: Outline | None = field(default=None, repr=False)  # its site's answer for an address that is none
    canary: Evidence | None = field(default=None, repr=False)  # an earlier page of its site, asked for again

    @property
    def lines(self) -> list[str]:
        return self.content.text.split("\n") if self.content else []

    @property
    def is_sitemap(self) -> bool:
        """Whether it was asked for as one."""
        return self.role in (Role.SITEMAP, Role.USUAL_SITEMAP)


class Background(NamedTuple):
    """What a page's site has shown before it, and what its hunt asks for. The default is a site that is new."""

    # Of some lines, those that earlier pages had, each with the number of those pages.
    pages_with: Callable[[Iterable[str]], Mapping[str, int]] = lambda lines: {}
    menu_size: int = 0  # the characters of all the lines that belong to the site, and to no one page
    is_indexed: bool = False  # some page of it does not say noindex
    wants_views: bool = False
    is_listed: bool = False  # a recipe, a folder or an archive chose the page
    wants_sitemaps: bool = False  # by --sitemaps
