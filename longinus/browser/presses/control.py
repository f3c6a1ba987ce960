"""A control under a name that lasts, a planned press of it, and what comes of that."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from longinus.browser.presses.guard import SEND, Hold
from longinus.rules.controls import NUMBERS, PAGERS, Facts, Purpose, has_letters, purpose_of

ADVANCING = (*PAGERS, Purpose.STEP)  # each press shows a further part
DEPENDENT = (*ADVANCING, Purpose.TAB, Purpose.CHOICE)  # what they show may depend on another widget
_OPENS = (Purpose.DISCLOSURE, Purpose.HOVER, Purpose.OPENER, Purpose.MORE)
CHECK_EVERY = 10  # of the controls that are spared on a guess, one in so many is pressed all the same
_SIBLINGS = 30  # that are enough to tell what a widget is

Key = tuple[str, str, str, bool, int]  # its widget, label and row, whether it hovers, and its place among its like

_purpose_among = lru_cache(1024)(purpose_of)  # most controls are as they were before the last press


class Control(NamedTuple):
    key: Key  # the same when the page draws it anew
    purpose: Purpose
    facts: Facts
    context: int  # of its frame's scripts

    @property
    def widget(self) -> str:
        return self.key[0]

    @property
    def label(self) -> str:
        """By which a person would find it."""
        facts = self.facts
        if has_letters(facts.label):
            return facts.label
        if self.purpose is Purpose.DISCLOSURE and facts.row:
            return facts.row
        beside = "" if self.purpose in ADVANCING else facts.row or facts.near
        return facts.spoken or facts.label or beside or facts.selector

    @property
    def kind(self) -> tuple[str, Purpose]:
        return self.widget if self.purpose is Purpose.CHOICE else self.facts.kind, self.purpose

    @property
    def element(self) -> tuple[object, ...]:
        return self.context, self.facts.number, self.facts.hovers, self.facts.option

    def is_arrow_of(self, node: Control) -> bool:
        return self.purpose is Purpose.DISCLOSURE and not self.facts.label and self.facts.row == node.facts.row

    def is_still(self, earlier: Control) -> bool:
        """Whether it is the same, with only text added to its row. A page may reuse an element for another row."""
        words, earlier_words = self.facts.row.split(), earlier.facts.row.split()
        return self.element == earlier.element and self.key[1] == earlier.key[1] and words[:2] == earlier_words[:2]


def controls_of(found: Sequence[Facts], frame: str, context: int) -> list[Control]:
    widgets = defaultdict[str, list[Facts]](list)
    for facts in found:
        if not facts.hovers and len(widgets[facts.widget]) < _SIBLINGS:
            widgets[facts.widget].append(facts)
    siblings = {widget: tuple(all_of_it) for widget, all_of_it in widgets.items()}
    controls, seen = [], Counter[object]()
    for facts in found:
        purpose = _purpose_among(facts, siblings.get(facts.widget, ()))
        row = "" if purpose in DEPENDENT else facts.row
        name = (frame + facts.widget, f"{facts.label or facts.spoken or facts.kind}", row, facts.hovers)
        seen[name] += 1
        controls.append(Control((*name, seen[name]), purpose, facts, context))
    return controls


def as_before(outcome: Outcome, pressed: Control) -> list[Control]:
    """What merely opens moves other controls and changes labels, and yet they stay the controls that they were."""
    earlier = {each.element: each for each in outcome.before}

    def key(control: Control) -> Key:
        if (was := earlier.get(control.element)) is None:
            return control.key
        # A key holds the control's row, which changes with each widget within it, as on a carousel's slide.
        has_its_row = control.facts.row == was.facts.row or pressed.widget.startswith(f"{control.widget}/")
        is_unchanged = has_its_row and (control.key[:2], control.key[3:]) == (was.key[:2], was.key[3:])
        if pressed.purpose in NUMBERS:  # a pager may put another number on the same button
            return was.key if is_unchanged else control.key
        is_the_same = pressed.purpose in _OPENS or not outcome.inserted or was.element == pressed.element
        return was.key if is_unchanged or is_the_same or was.facts.role == "combobox" else control.key

    return [each._replace(key=key(each)) for each in outcome.controls]


class PlannedPress(NamedTuple):
    """A press that is planned."""

    control: Control
    path: tuple[Control, ...] = ()  # the presses that lead to it
    owner: str | None = None  # if it was pressed before: the widget whose change may have given it more to show
    blank: int = 0  # presses of it in a row that brought no text
    without_news: int = 0  # and that brought no news
    behind: int = 0  # presses that it may need to get back to where it was
    is_a_check: bool = False  # its sort has used up its budget

    @property
    def is_a_repeat(self) -> bool:
        return bool(self.path) and self.path[-1].key == self.control.key

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(each.label for each in (*self.path, self.control))


@dataclass
class Outcome:
    """What came of a press."""

    controls: list[Control] = field(default_factory=list)  # all that the page has now
    before: list[Control] = field(default_factory=list)  # and had until then
    texts: list[str] = field(default_factory=list)  # that it had not shown before
    markup: list[tuple[str, str]] = field(default_factory=list)  # of those, each with its document's address
    links: list[str] = field(default_factory=list)
    inserted: bool = False  # any text at all
    requests: int = 0
    holds: list[Hold] = field(default_factory=list)  # of the requests that were held back
    reloads: bool = False  # the page tried to load itself anew, as after a choice of language
    left: bool = False  # it went to another route, which is a page of its own

    @property
    def is_idle(self) -> bool:
        """A request that only prepares a reload brings nothing, since its cookie is not kept."""
        return not (self.texts or self.links or self.holds or (self.requests and not self.reloads))

    def may_have_switched(self, pressed: Control) -> bool:
        """Not if it only opened or worked a dialog, or if the server that keeps the state has not heard of it."""
        boxes = {each.facts.box.partition("\n")[0] for each in self.before} | {""}
        opened_a_box = any(each.facts.box.partition("\n")[0] not in boxes for each in self.controls)
        if pressed.purpose in (Purpose.UNKNOWN, Purpose.CHOICE) and opened_a_box:
            return False
        if pressed.purpose is Purpose.UNKNOWN and pressed.facts.box:
            return False
        return all(hold.request.method != SEND for hold in self.holds)

    def has_left_shut(self, pressed: Control) -> bool:
        """Whether nothing came of a control that should open something."""
        if pressed.purpose not in (Purpose.DISCLOSURE, Purpose.TAB) or self.texts or self.requests or self.holds:
            return False
        now = {each.key: each.facts for each in self.controls}
        is_as_before = now.keys() == {each.key for each in self.before} and not self.links
        facts = now.get(pressed.key, pressed.facts)
        return is_as_before and not (facts.expanded or facts.selected)
