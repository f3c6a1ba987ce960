"""Whether a link within a family of addresses, such as a shop's filters or a calendar, is followed at once.

A page is *fruitful* if it has text or links that its site has not shown before. Most links are followed at once: those
from outside a family, those from a fruitful page to a new value, and the next step of a counter or a calendar. Any
other waits in a *pool*, which is tried for as long as its tries are fruitful.
"""

from __future__ import annotations

from typing import NamedTuple

from longinus.rules.families import CounterStep, FamilyAddress, is_paging
from longinus.rules.words import joined, listed

MOST_STEPS = 90  # fruitless ones in a row, along a counter or a calendar: three months by days, seven years by months
ANY = "*"  # the counter of a page that may start along any


class RepeatRule(NamedTuple):
    name: str
    patience: int  # the fruitless tries that its pool gets
    earned: int  # more of them, by each fruitful page
    most: int  # that the pool can save up
    evidence: str


# An id may be the only way to its page, so one fruitful value earns many tries.
VALUES = RepeatRule("new-value", MOST_STEPS, 1000, 1000, "only pages with nothing new link to this member of {}")
# A calendar's steps reach every month anyway, so these are its days and its jumps.
DATES = RepeatRule("date", 30, 30, 30, "it is another date of {}, and no next step")
# One order or filter may show what no other does, so a list is read through for each: six times 30 pages, if in vain.
PAGES = RepeatRule("same-list", 180, 8, 180, "it is a later page of {}, whose other values have shown that page")
# Each filter is read alone anyway. Mixes of them are so many that they must keep earning their tries.
MIXES = RepeatRule("mix", 24, 8, 80, "it only mixes values that other members of {} have")
PATHS = RepeatRule("path-mix", 40, 8, 80, "it only mixes segments that other paths of {} have")
SPENT = RepeatRule("spent-counter", 0, 0, 0, f"the {MOST_STEPS} steps before it in {{}} brought nothing new")
RULES = {rule.name: rule for rule in (VALUES, DATES, PAGES, MIXES, PATHS)}


class FamilyLink(NamedTuple):
    """The evidence on one link."""

    page: FamilyAddress
    target: FamilyAddress
    fruitless: int = 0  # pages in a row, up to the one that has the link
    along: str | None = ANY  # the counter that led to that page
    step: CounterStep | None = None  # if it is the nearest link along a counter
    has_query: bool = True
    has_new_value: bool = False
    is_new_step: bool = False  # one of its other values has not yet been read at this point of the counter
    mixes_paths: bool = False
    passes_an_id_on: bool = False  # it has a random-looking segment, and so has its page

    @property
    def is_inside(self) -> bool:
        return self.page.family == self.target.family


def held_by(link: FamilyLink) -> RepeatRule | None:
    """The rule under which the link waits. With none, it is followed at once."""
    is_fruitful = not link.fruitless
    if link.mixes_paths and not (link.step and link.step.along == link.along):
        return PATHS
    if link.passes_an_id_on and not is_fruitful:
        return VALUES
    if not (link.target.fields and link.page.fields) or (is_fruitful and not link.is_inside):
        return None
    if link.fruitless > MOST_STEPS:
        return SPENT
    if _goes_on(link):
        return None
    if _turns_a_page(link):
        return PAGES
    if link.has_new_value and link.target.is_dated:
        return DATES
    if not link.has_query or (is_fruitful and (link.has_new_value or not _is_a_toggle(link.page, link.target))):
        return None
    return VALUES if link.has_new_value else MIXES


def _goes_on(link: FamilyLink) -> bool:
    """Whether it is a step that is taken at once."""
    if not link.step:
        return False
    if link.step.along == link.along:
        return link.has_new_value or not link.fruitless
    return link.has_new_value and (not link.fruitless or link.along == ANY or is_paging(link.step.along))


def _turns_a_page(link: FamilyLink) -> bool:
    if not link.step or not (is_paging(link.step.along) or link.step.along == link.along):
        return False
    return not link.fruitless or (link.is_new_step and link.step.distance > 0)


def _is_a_toggle(here: FamilyAddress, there: FamilyAddress) -> bool:
    """Whether the link only sets, changes or drops one filter of a list."""
    added, dropped = (
        [name for name, _ in fields if not is_paging(name)]
        for fields in (there.fields - here.fields, here.fields - there.fields)
    )
    names = {joined(name) for name, _ in here.fields}
    is_one_thing = names <= listed("families", "identities") or names == {"path"}
    return len(added) <= 1 and len(dropped) <= 1 and added != ["id"] and not is_one_thing
