"""What a control is for, by its role, its state and its words. That decides if it is pressed, and what it may send."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from longinus.rules.harm import Harm
from longinus.rules.words import listed, literals, split


class Purpose(Enum):
    """In the order in which a page's controls are pressed: what replaces the most comes last."""

    # It loads, and may POST for that.
    DISCLOSURE = auto()
    # It shows, and may only read.
    HOVER = auto()
    OPENER = auto()
    UNKNOWN = auto()
    STEP = auto()
    MORE = auto()  # loads
    PAGE = auto()  # loads
    NEXT_PAGE = auto()  # loads
    CHOICE = auto()
    TAB = auto()  # loads
    DISMISS = auto()
    NAMED = auto()  # by --click, which may send anything
    # It is never pressed.
    ACTS = auto()
    IDLE = auto()  # it shows nothing: copy, print, play


PAGERS = (Purpose.MORE, Purpose.PAGE, Purpose.NEXT_PAGE)
LOADERS = (Purpose.DISCLOSURE, Purpose.TAB, *PAGERS)


class Facts(NamedTuple):
    """What the page shows of one thing that a reader could press."""

    tag: str  # or an input's type
    label: str = ""
    spoken: str = ""  # what a screen reader or a tooltip says
    role: str = ""
    names: str = ""  # its classes and id
    code: str = ""  # of its javascript: link or its onclick
    around: str = ""  # the names of its parent and its widget
    beside: str = ""  # the text of its widget
    box: str = ""  # the names and the text of the dialog or banner that it is in
    hovers: bool = False
    named: bool = False  # by --click
    expanded: bool | None = None
    popup: bool = False
    selected: bool = False
    submits: str = ""  # "get", "post" or "typing", for a form's button
    link: bool = False  # to an address
    shared: bool = False  # it is in the header, the menu or the footer
    row: str = ""  # the start of the text around it
    widget: str = ""  # the place of what holds it and its like
    kind: str = ""
    selector: str = ""
    number: int = 0
    option: int | None = None


_ARROW = re.compile(r"[<>‹›«»←→◀▶❮❯⟨⟩]{1,2}")
_RANGE = re.compile(r"\d+ ?(?:[-–] ?\d+ ?)?(?:/|of|von|sur|de|di|van|z|из) ?\d+", re.I)
_POSTBACK_PAGE = re.compile(r"Page(?:\$|%24)|pager", re.I)
_CROSS = frozenset("×✕✖✗x╳")


def purpose_of(facts: Facts, siblings: Sequence[Facts] = ()) -> Purpose:
    """`siblings` are the controls of its widget."""
    if facts.hovers or facts.named:
        return Purpose.NAMED if facts.named else Purpose.HOVER
    labels = [label for label in (facts.label, facts.spoken) if label]
    names, around = _words(facts.names), _words(facts.around)
    is_structure = facts.role in ("tab", "treeitem") or facts.tag == "summary" or facts.expanded is not None
    if facts.box and (in_box := _in_a_box(facts, labels, names, is_structure)):
        return in_box
    if facts.option is not None or facts.tag == "radio" or facts.role in ("option", "radio", "menuitemradio"):
        return Purpose.ACTS if _has(names | around, "rating") else Purpose.CHOICE
    commands = any(map(says_it_acts, labels)) or (not facts.label and _has(names, "acting"))
    if facts.submits in ("post", "typing") and not is_structure:
        is_a_pager = facts.submits == "post" and facts.label.isdigit() and _is_in_a_pager(facts, siblings)
        return Purpose.PAGE if is_a_pager else Purpose.ACTS
    if facts.popup or facts.role == "combobox":
        return Purpose.ACTS if commands else Purpose.OPENER
    if is_structure:
        # "Delete" may be a heading of the help, and may as well be what it says.
        return Purpose.OPENER if commands else Purpose.TAB if facts.role == "tab" else Purpose.DISCLOSURE
    if commands or (facts.label.isdigit() and _has(names | around, "rating")):
        return Purpose.ACTS
    if _says(labels, "idle") or (len(facts.label) < 3 and _has(names, "idle_names")):
        return Purpose.IDLE
    return _by_its_words(facts, siblings, labels, names, around)


def turns_back(facts: Facts) -> bool:
    return _has(_words(f"{facts.label} {facts.spoken} {facts.names}"), "back") or facts.label[:1] in tuple("<‹«←◀❮⟨")


def _in_a_box(facts: Facts, labels: list[str], names: frozenset[str], is_structure: bool) -> Purpose | None:
    box = facts.box.lower()
    if any(phrase in box for phrase in literals("notices", "age")) and not is_structure:
        return Purpose.ACTS
    closes = _says(labels, "close") or facts.label.lower() in _CROSS or (not facts.label and _has(names, "close"))
    if not any(word in box for word in listed("controls", "consent")):
        return Purpose.DISMISS if closes and not facts.submits.startswith(("post", "typing")) else None
    said = _words(" ".join(labels))
    rejects = _has(said | names, "reject") or _contains(labels, "reject_unspaced")
    if rejects or (closes and not _has(said | names, "accept")):
        return Purpose.DISMISS
    if facts.role == "tab" or (is_structure and facts.tag != "checkbox") or _has(said, "settings"):
        return Purpose.ACTS if any(map(says_it_acts, labels)) else Purpose.OPENER
    return Purpose.ACTS  # in a language that we do not know, any other may be the one that accepts


def _by_its_words(
    facts: Facts, siblings: Sequence[Facts], labels: list[str], names: frozenset[str], around: frozenset[str]
) -> Purpose:
    said, is_short = _words(" ".join(labels)), len(split(facts.label)) <= 5
    if facts.label.isdigit() or (facts.label in ("...", "…") and _is_in_a_pager(facts, siblings)):
        return Purpose.PAGE if _is_in_a_pager(facts, siblings) else Purpose.UNKNOWN
    turns = (is_short and _has(said, "turn")) or _contains(labels, "turn_unspaced") or _ARROW.fullmatch(facts.label)
    if turns or _has(names, "turn_names"):
        return Purpose.NEXT_PAGE if _is_in_a_pager(facts, siblings) else Purpose.STEP
    if (is_short and _has(said, "more")) or _contains(labels, "more_unspaced") or _has(names, "more_names"):
        # In a row of a table, a bare "More" opens a menu.
        return Purpose.OPENER if _has(said | names, "menu_names") else Purpose.MORE
    if _has(names, "tab_names") or (_has(around, "tab_names") and len(siblings) > 1 and facts.tag != "button"):
        return Purpose.TAB
    if _has(names, "disclosure_names"):
        return Purpose.DISCLOSURE
    if _has(names | around, "carousel_names"):
        return Purpose.STEP
    return Purpose.OPENER if _has(names, "menu_names") or _says(labels, "show", leads=True) else Purpose.UNKNOWN


def _is_in_a_pager(facts: Facts, siblings: Sequence[Facts]) -> bool:
    """Numbers may also be marks out of five, and "Next" may lead through a booking."""
    words = _words(f"{facts.names} {facts.around} {facts.spoken} {facts.label}")
    if _has(words, "step_names") or _has(words, "carousel_names"):
        return False
    if _has(words, "pager_names") or _POSTBACK_PAGE.search(facts.code) or _RANGE.search(facts.beside):
        return not _has(_words(facts.beside), "step_names")
    numbers = sorted({int(each.label) for each in siblings if each.label.isdecimal()})
    has_turns = any(_has(_words(each.label), "turn") or _ARROW.fullmatch(each.label) for each in siblings)
    lacks_one = bool(numbers) and len(numbers) < numbers[-1] <= 3000 and numbers[0] <= 2  # the page that it is on
    return len(numbers) > 1 and (has_turns or lacks_one or any(each.selected for each in siblings))


@lru_cache(4096)
def says_it_acts(label: str) -> bool:
    """Whether a label is a command to buy, send, accept or the like. "Deleted scenes" and "Order history" are not."""
    words = split(label)
    if not words or len(words) > 6 or label.endswith(("?", "？")):
        return False
    if Harm(signed_in=True).by_label(label) or "".join(words) in listed("commands", "cart_labels"):
        return True
    words = [word for word in words if not word.isdigit()]
    starts = {"".join(words[:cut]) for cut in (1, 2, 3)}
    others = [word for word in words if word not in listed("commands", "fillers")]
    return (
        _has(starts, "acts")
        or _has({*starts, *words[-1:]}, "acts_abroad")
        or _has({"".join(others)}, "acts_alone")
        or (len(label) <= 12 and _contains([label], "acts_unspaced"))
    )


@lru_cache(4096)
def _words(text: str) -> frozenset[str]:
    return frozenset(split(text))


def _has(words: frozenset[str] | set[str], name: str) -> bool:
    return not listed("controls", name).isdisjoint(words)


def _says(labels: list[str], name: str, leads: bool = False) -> bool:
    """Whether a label is one of a list's phrases, or with `leads`, starts with one of its words."""
    return _has({"".join(split(label)[: 1 if leads else None]) for label in labels}, name)


def _contains(labels: list[str], name: str) -> bool:
    return any(word in label for label in labels if len(label) <= 20 for word in listed("controls", name))
