"""What a control is for, by its role, its state and its words. That decides if it is pressed, and what it may send."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from longinus.late_pattern import late_pattern
from longinus.rules.harm import Caution, Deed, acts
from longinus.rules.words import listed, literals, split


class Purpose(Enum):
    """In the order in which a page's controls are pressed: what loads and replaces nothing comes first.

    What loads may POST for that. What only shows may only read.
    """

    DISCLOSURE = auto()  # loads
    MORE = auto()  # loads
    HOVER = auto()
    OPENER = auto()
    STEP = auto()
    UNKNOWN = auto()  # after the steps, since it may set their view back
    PAGE = auto()  # loads
    NEXT_PAGE = auto()  # loads
    NUMBER = auto()  # in a row that may be a pager, a scale or a quantity. Only its request can tell.
    CHOICE = auto()
    TAB = auto()  # loads
    DISMISS = auto()
    NAMED = auto()  # by --click, which may send anything
    # It is never pressed.
    ACTS = auto()
    IDLE = auto()  # it shows nothing: copy, print, play


NUMBERS = (Purpose.PAGE, Purpose.NUMBER)
PAGERS = (Purpose.MORE, Purpose.NEXT_PAGE, *NUMBERS)
LOADERS = (Purpose.DISCLOSURE, Purpose.TAB, Purpose.MORE, Purpose.PAGE, Purpose.NEXT_PAGE)


class Facts(NamedTuple):
    """What the page shows of one thing that a reader could press."""

    tag: str  # or an input's type
    label: str = ""
    spoken: str = ""  # what a screen reader or a tooltip says
    near: str = ""  # the nearest text, if it has no label
    icon: str = ""  # the names of its pictures
    role: str = ""
    names: str = ""  # its classes and id
    code: str = ""  # of its javascript: link or its onclick
    around: str = ""  # the names of its parent and its widget
    beside: str = ""  # the text of its widget
    box: str = ""  # the names of the dialog or banner that it is in, and on a second line its text
    hovers: bool = False
    named: bool = False  # by --click
    expanded: bool | None = None
    toggles: bool = False  # it stays pressed, as "Like" does
    popup: bool = False
    selected: bool = False
    submits: str = ""  # "get", "post" or "typing", for a form's button
    was_disabled: bool = False
    link: bool = False  # to an address
    shared: bool = False  # it is in the header, the menu, the footer or a form for searching
    row: str = ""  # the start of the text around it
    widget: str = ""  # the place of what holds it and its like
    kind: str = ""
    selector: str = ""
    number: int = 0
    option: int | None = None

    @property
    def labels(self) -> list[str]:
        return [label for label in (self.label, self.spoken) if label]

    @property
    def is_structure(self) -> bool:
        """Whether its markup says that it opens a part of the page."""
        return self.role in ("tab", "treeitem") or self.tag == "summary" or self.expanded is not None


_ARROW = late_pattern(r"[<>‹›«»←→◀▶❮❯⟨⟩]{1,2}")
_RANGE = late_pattern(r"\d+ ?(?:[-–] ?\d+ ?)?(?:/|of|von|sur|de|di|van|z|из) ?\d+", re.I)
_PAGE_LIST = late_pattern(r"Page(?:\$|%24)|pager|page[-_]?(?:num|link|list|item|nav|button)", re.I)
_GAP = late_pattern(r"\d ?(?:…|\.\.\.) ?\d")
_SENTENCE = late_pattern(r".{30}[^\W\d][.?!](?:\s|$)|.{12}[。？؟।]")
_BUTTONS_OF_A_BANNER = 4
_CROSS = frozenset("×✕✖✗x╳")


def purpose_of(facts: Facts, siblings: Sequence[Facts] = ()) -> Purpose:
    """`siblings` are the controls of its widget."""
    if facts.hovers or facts.named:
        return Purpose.NAMED if facts.named else Purpose.HOVER
    if facts.box and (in_box := _in_a_box(facts)):
        return in_box
    if facts.option is not None or facts.tag == "radio" or facts.role in ("option", "radio", "menuitemradio"):
        return Purpose.ACTS if _gives_a_mark(facts) or _has(_names_near(facts), "poll") else Purpose.CHOICE
    is_a_vote = facts.submits and _has(_names_near(facts), "poll")
    if is_a_vote or (facts.submits in ("post", "typing") and not facts.is_structure):
        is_a_pager = facts.submits == "post" and facts.label.isdigit() and _is_in_a_pager(facts, siblings)
        return Purpose.PAGE if is_a_pager else Purpose.ACTS
    purpose = _of_a_button(facts, siblings)
    return _among_tabs(facts, siblings) if purpose is Purpose.TAB else purpose


def _among_tabs(facts: Facts, siblings: Sequence[Facts]) -> Purpose:
    """A row of tabs may also have buttons that add one or close one. Those look the same, but must not POST."""
    if facts.selected and len(siblings) == 1:
        return Purpose.IDLE
    is_a_sign = facts.label.lower() in _CROSS or facts.label.startswith("+")
    has_a_name = any(map(str.isalnum, facts.label))
    if facts.role == "tab":
        words = _words(f"{facts.names} {facts.icon} {facts.spoken}")
        is_a_tab = has_a_name or not (_has(words, "tab_editing") or _has(words, "tab_adding_icons"))
    else:
        is_a_tab = has_a_name and not _has(_words(facts.selector), "tab_editing")
    return Purpose.TAB if is_a_tab and not is_a_sign else Purpose.OPENER


def _of_a_button(facts: Facts, siblings: Sequence[Facts]) -> Purpose:
    commands = any(map(says_it_acts, facts.labels)) or _pictures_an_act(facts)
    if facts.popup or facts.role == "combobox":
        return Purpose.ACTS if commands else Purpose.OPENER
    if facts.is_structure:
        # "Delete" may be a heading of the help, and may as well be what it says.
        return Purpose.OPENER if commands else _by_its_state(facts)
    if commands or _gives_a_mark(facts):
        return Purpose.OPENER if _is_a_heading(facts) else Purpose.ACTS
    if _says(facts.labels, "idle") or (not has_letters(facts.label) and _has(_words(facts.names), "idle_names")):
        return Purpose.IDLE
    if facts.label.isdigit() or (facts.label in ("...", "…") and _is_in_a_pager(facts, siblings)):
        return _of_a_number(facts, siblings)
    purpose = _by_its_words(facts, siblings) or _by_its_names(facts, siblings)
    return Purpose.OPENER if facts.toggles and purpose in (Purpose.MORE, Purpose.DISCLOSURE) else purpose


def turns_back(facts: Facts) -> bool:
    return _has(_words(f"{facts.label} {facts.spoken} {facts.names}"), "back") or facts.label[:1] in tuple("<‹«←◀❮⟨")


def may_agree(facts: Facts, all_of_the_page: Sequence[Facts]) -> bool:
    """Whether a button that we cannot read answers a banner that we cannot read: a sentence, and a few buttons."""
    prose = facts.box.partition("\n")[2]
    if not _SENTENCE.search(prose) or not has_letters(facts.label):
        return False
    return sum(each.box == facts.box and not each.hovers for each in all_of_the_page) <= _BUTTONS_OF_A_BANNER


def looks_dangerous(facts: Facts) -> bool:
    """As the red buttons of most design systems are named, in any language. On some sites every button is red."""
    return _has(_words(facts.names), "danger_names")


def has_letters(label: str) -> bool:
    return any(map(str.isalpha, label))


def _names_near(facts: Facts) -> frozenset[str]:
    return _words(facts.names) | _words(facts.around)


def _gives_a_mark(facts: Facts) -> bool:
    """Such as a star, or a number out of five. The pager of a list of ratings gives none."""
    names = _names_near(facts)
    is_bare = not has_letters(facts.label) and not _has(names, "pager_names") and not _has(names, "turn_names")
    return is_bare and (_has(names, "rating") or _has(names, "poll"))


def _pictures_an_act(facts: Facts) -> bool:
    if has_letters(facts.label):
        return False
    names = _words(facts.icon) if facts.label else _words(f"{facts.icon} {facts.names}")
    return _has(names, "acting") or _has(set(facts.label), "acting_signs")


def _is_a_heading(facts: Facts) -> bool:
    """Such as "Apply for a permit", in an accordion that has no roles."""
    names = _words(facts.names)
    is_named_so = _has(names, "disclosure_names") or _has(names, "tab_names")
    return is_named_so and len(split(facts.label)) > 2 and not _has(names, "acting")


def _by_its_state(facts: Facts) -> Purpose:
    if facts.role == "tab":
        return Purpose.TAB
    names = _words(facts.names)
    floats = _has(names, "floating_names") and not _has(names, "disclosure_names") and facts.role != "treeitem"
    return Purpose.OPENER if floats or facts.toggles else Purpose.DISCLOSURE


def _in_a_box(facts: Facts) -> Purpose | None:
    box, names = facts.box.lower(), _words(facts.names)
    if any(phrase in box for phrase in literals("notices", "age")) and not facts.is_structure:
        return Purpose.ACTS
    closes = _says(facts.labels, "close") or facts.label.lower() in _CROSS or (not facts.label and _has(names, "close"))
    if any(word in box for word in listed("controls", "consent")):
        return _on_a_consent_banner(facts, closes)
    if closes and facts.submits not in ("post", "typing"):
        return Purpose.DISMISS
    return Purpose.ACTS if _has(_words(facts.box.partition("\n")[0]), "confirming_names") else None


def _on_a_consent_banner(facts: Facts, closes: bool) -> Purpose:
    said, names = _words(" ".join(facts.labels)), _words(facts.names)
    commands = any(map(says_it_acts, facts.labels))
    if _has(said, "reject") or _contains(facts.labels, "reject_unspaced"):
        return Purpose.DISMISS
    if (_has(said, "only_needed") or (_has(names, "only_needed") and not commands)) and not _has(said, "besides"):
        return Purpose.DISMISS
    if _has(names, "reject") or (closes and not _has(said | names, "accept")):
        return Purpose.DISMISS
    shows = _has(said, "settings") or _has(said, "more") or _says(facts.labels, "show", leads=True)
    if (shows or (facts.is_structure and facts.tag != "checkbox")) and not (commands or _has(said, "accept")):
        return Purpose.OPENER
    return Purpose.ACTS  # in a language that we do not know, any other may be the one that accepts


def _of_a_number(facts: Facts, siblings: Sequence[Facts]) -> Purpose:
    if _is_in_a_pager(facts, siblings):
        return Purpose.PAGE
    is_a_row = sum(each.label.isdecimal() for each in siblings) > 1 and not _counts_something_else(facts)
    return Purpose.NUMBER if is_a_row else Purpose.UNKNOWN


def _by_its_words(facts: Facts, siblings: Sequence[Facts]) -> Purpose | None:
    label, labels, names = facts.label, facts.labels, _words(facts.names)
    said = _words(" ".join(labels)) if len(split(label)) <= 5 else frozenset()
    if _ARROW.fullmatch(label) and _has(said | names, "folding"):
        return Purpose.OPENER
    if _has(said, "turn") or _contains(labels, "turn_unspaced") or _ARROW.fullmatch(label) or _has(names, "turn_names"):
        return Purpose.NEXT_PAGE if _is_in_a_pager(facts, siblings) else Purpose.STEP
    # French has one word for "more" and for the sign that raises a quantity.
    if (_has(said, "more") and label != "+") or _contains(labels, "more_unspaced") or _has(names, "more_names"):
        # In a row of a table, a bare "More" opens a menu.
        return Purpose.OPENER if _has(said | names, "menu_names") else Purpose.MORE
    # What stands among a pager's numbers turns its pages, in any language.
    is_among_numbers = sum(each.label.isdecimal() and each.tag == facts.tag for each in siblings) > 1
    if (is_among_numbers or _has(said, "ends")) and _has(_names_near(facts), "pager_names"):
        return Purpose.NEXT_PAGE if _is_in_a_pager(facts, siblings) else None
    return None


def _by_its_names(facts: Facts, siblings: Sequence[Facts]) -> Purpose:
    names, around = _words(facts.names), _words(facts.around)
    if _has(names, "acting_names") or _has(names | around, "confirming_names"):
        return Purpose.ACTS
    if _has(names, "tab_names") or (_has(around, "tab_names") and len(siblings) > 1 and facts.tag != "button"):
        return Purpose.TAB
    if _has(names, "disclosure_names"):
        return Purpose.DISCLOSURE
    if _has(names | around, "carousel_names") and facts.role not in ("group", "tabpanel"):  # which a slide is
        return Purpose.STEP
    return Purpose.OPENER if _has(names, "menu_names") or _says(facts.labels, "show", leads=True) else Purpose.UNKNOWN


def _counts_something_else(facts: Facts) -> bool:
    """Numbers may also be days or slides, and "Next" may lead through a booking."""
    words = _words(f"{facts.names} {facts.spoken} {facts.label} {facts.around}")
    is_a_step = _has(words | _words(facts.beside), "step_names")
    return is_a_step or _has(words, "carousel_names") or _has(words, "calendar_names")


def _is_in_a_pager(facts: Facts, siblings: Sequence[Facts]) -> bool:
    """Whether the page shows that it is. A marked or a missing number does not, since a scale has those too."""
    if _counts_something_else(facts):
        return False
    own = f"{facts.names} {facts.spoken} {facts.label}"
    if _has(_words(f"{own} {facts.around}"), "pager_names") or _PAGE_LIST.search(f"{facts.code} {facts.around}"):
        return True
    numbers = [each for each in siblings if each.label.isdecimal()]
    # What holds a whole page is often named "page" too, so only the controls' own names count.
    if _has(_words(" ".join([own, *(each.names for each in numbers)])), "page"):
        return True
    if _RANGE.search(facts.beside) and not facts.label.isdigit():  # beside numbers, "3 of 5" may be the mark
        return True
    has_arrows = any(_has(_words(each.label), "turn") or _ARROW.fullmatch(each.label) for each in siblings)
    return len(numbers) > 1 and (has_arrows or bool(_GAP.search(facts.beside))) and numbers[0].label != "0"


def says_it_shows(label: str) -> bool:
    """As "Load more" does, and "One more" does not."""
    return _has(_words(label), "show") or _has(_words(label), "lists") or _contains([label], "show_unspaced")


def says_it_acts(label: str) -> bool:
    """A question, such as "Can I cancel?", is a heading."""
    return not label.endswith(("?", "？")) and bool(acts(Deed(label=label), Caution.PRESS))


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
