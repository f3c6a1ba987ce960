"""A link as the frontier is offered it: where it leads, and what its page showed of it."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from longinus.task import Role


class Kind(str, Enum):
    """Each value is the letter by which the table `links` has it."""

    LINK = "l"
    NOFOLLOW = "n"
    EMBEDDED = "e"
    REDIRECT = "r"
    ACTS = "a"
    SIGNS_OUT = "o"
    POSTS = "p"  # a plain link to the same address may still lead to a page
    VIEW = "v"
    REPEAT = "d"
    SITEMAP = "x"
    LISTED = "s"  # by a sitemap
    GIVEN = "g"  # by no page: a seed, a folder's file, or the pick of a seed that has a quota


class Target(NamedTuple):
    kind: Kind
    url: str
    # The rest is needed only when the URL is first met, and is not kept with the link.
    label: str = ""
    pattern: str = ""  # of the addresses that are left out with it
    address: str | None = None  # to request, if its name lacks a session id
    role: Role | None = None
    signs: int = 0  # the weight of those that it is a view

    @property
    def line(self) -> str:
        return self.kind + self.url


def targets_in(lines: str) -> list[Target]:
    return [Target(Kind(line[0]), line[1:]) for line in lines.split("\n") if line]
