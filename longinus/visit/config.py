"""What a visit is given: the facts of its hunt, and the next request of its chain."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from longinus.browser.job import Storage
from longinus.query.keywords import Keyword
from longinus.settings import Settings
from longinus.visit.fetch import Archive
from longinus.web.client import Request
from longinus.web.cookie_files import SignIn
from longinus.web.folder import Folders


@dataclass(frozen=True)
class Config:
    """All that a visit needs to know of its hunt. A cluster's workers get a copy."""

    settings: Settings
    keywords: tuple[Keyword, ...]
    sign_in: SignIn
    public_only: bool  # even a typed seed may not be private
    folders: Folders | None
    archive: Archive | None


class Hop(NamedTuple):
    """The next request of a chain of redirects."""

    request: Request
    seconds: float  # that it has
    storage: Storage | None = None  # as the script that sent us here left it
    held: tuple[tuple[str, str], ...] = ()  # the Set-Cookie headers that are not yet the hunt's, each with its URL
    needs_every_step: bool = True  # it is loaded afresh, scrolled and narrowed, whatever pages like it have shown
