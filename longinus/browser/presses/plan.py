"""Which control to press next: depth first, for as long as presses bring new text, links or controls."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from longinus.rules.controls import PAGERS, Facts, Purpose, purpose_of, turns_back
from longinus.rules.families import without_numbers

BARREN = 24  # presses in a row that bring only dates, numbers or their own labels, before a control is dropped
_BLANK_STEPS = 3  # of a carousel, whose slides need not all have text
_UNTOUCHED = 6  # presses that show that a widget does not depend on another
_TURNS = (*PAGERS, Purpose.STEP)
_SWITCHES = (Purpose.TAB, Purpose.CHOICE, Purpose.PAGE, Purpose.NEXT_PAGE, Purpose.STEP, Purpose.UNKNOWN)
_DEPENDENT = (*_TURNS, Purpose.TAB, Purpose.CHOICE)

Key = tuple[str, str, str, bool, int]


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
        has_words = re.search(r"[^\W\d_]", facts.label)
        if self.purpose is Purpose.DISCLOSURE and not has_words and facts.row:
            return facts.row
        return (
            facts.label
            if has_words
            else facts.spoken or facts.label or ("" if self.purpose in _TURNS else facts.row) or facts.selector
        )

    @property
    def kind(self) -> tuple[str, Purpose]:
        return self.widget if self.purpose is Purpose.CHOICE else self.facts.kind, self.purpose

    @property
    def element(self) -> tuple[object, ...]:
        return self.context, self.facts.number, self.facts.hovers, self.facts.option


def controls_of(found: Sequence[Facts], frame: str, context: int) -> list[Control]:
    widgets = defaultdict[str, list[Facts]](list)
    for facts in found:
        widgets[facts.widget] += [facts] * (not facts.hovers and len(widgets[facts.widget]) < 30)
    controls, seen = [], Counter[object]()
    for facts in found:
        purpose = purpose_of(facts, widgets[facts.widget])
        row = "" if purpose in _DEPENDENT else facts.row
        name = (frame + facts.widget, f"{facts.label or facts.spoken or facts.kind}", row, facts.hovers)
        seen[name] += 1
        controls.append(Control((*name, seen[name]), purpose, facts, context))
    return controls


def as_before(controls: Sequence[Control], before: Sequence[Control], pressed: Control) -> list[Control]:
    """What merely opens moves other controls and changes labels, and yet they stay the controls that they were."""
    opens = pressed.purpose in (Purpose.DISCLOSURE, Purpose.HOVER, Purpose.OPENER, Purpose.MORE)
    keys = {each.element: each.key for each in before if opens or each.element == pressed.element}
    if pressed.purpose is Purpose.PAGE:  # a pager may put another number on the same button
        keys = {}
    return [each._replace(key=keys.get(each.element, each.key)) for each in controls]


class Turn(NamedTuple):
    """A press that is planned."""

    control: Control
    path: tuple[Control, ...] = ()  # the presses that lead to it
    owner: str | None = None  # if it was pressed before: the widget whose change may have given it more to show
    blank: int = 0  # presses of it in a row that brought no text
    barren: int = 0  # and that brought no news

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(each.label for each in (*self.path, self.control))


@dataclass
class Outcome:
    """What came of a press."""

    controls: list[Control] = field(default_factory=list)  # all that the page has now
    texts: list[str] = field(default_factory=list)  # that it had not shown before
    markup: list[tuple[str, str]] = field(default_factory=list)  # of those, each with its document's address
    links: list[str] = field(default_factory=list)
    inserted: bool = False  # any text at all
    requests: int = 0
    held: int = 0
    left: bool = False  # it went to another route, which is a page of its own


class Plan:
    def __init__(self, controls: Iterable[Control], is_wanted: Callable[[Control], bool]) -> None:
        self._is_wanted = is_wanted
        self._stack: list[Turn] = []
        self._known: set[Key] = set()
        self._planned: set[tuple[tuple[Key, ...], Key]] = set()
        self._pressed: set[Key] = set()
        self._texts: set[int] = set()
        self._said: set[str] = set()  # those texts without their numbers
        self._barren = Counter[tuple[str, Purpose]]()  # presses in a row, by kind
        self._steps = Counter[tuple[str, Key]]()  # that have brought text
        self._untouched = Counter[tuple[str, tuple[str, Purpose]]]()
        self._push(Turn(each) for each in controls)

    def __bool__(self) -> bool:
        while self._stack and self._is_dropped(self._stack[-1]):
            self._stack.pop()
        return bool(self._stack)

    def pop(self) -> Turn:
        return self._stack.pop()

    def has_more_to_give(self) -> bool:
        """Whether any control is left whose kind has not proved barren."""
        return any(self._barren[turn.control.kind] < BARREN and not self._is_dropped(turn) for turn in self._stack)

    def is_worth_a_load(self, turn: Turn) -> bool:
        """For a control that the page no longer shows."""
        control = turn.control
        is_idle = control.purpose is Purpose.HOVER and self._barren[control.kind] >= _BLANK_STEPS
        is_idle |= control.purpose is Purpose.NEXT_PAGE and self._has_been_paged(control.widget)
        return not (
            is_idle or control.purpose is Purpose.DISMISS or (turn.owner is not None and control.key in self._pressed)
        )

    def _has_been_paged(self, widget: str) -> bool:
        numbers = {int(key[1]) for key in self._known if key[0] == widget and key[1].isdecimal()} | {1}
        return 1 < len(numbers) >= max(numbers)

    def note(self, turn: Turn, before: Sequence[Control], outcome: Outcome) -> bool:
        """Plans what a press has made possible. Gives whether it brought news."""
        control = turn.control
        outcome.texts = [text for text in outcome.texts if hash(text) not in self._texts]  # a page may be loaded anew
        self._texts.update(map(hash, outcome.texts))
        news = self._has_news(control, outcome)
        self._pressed.add(control.key)
        self._barren[control.kind] = 0 if news else self._barren[control.kind] + 1
        self._steps[control.widget, control.key] += bool(outcome.texts)
        if turn.owner is not None:
            self._untouched[turn.owner, control.kind] += -1000 if news else 1
        if outcome.left:
            return news
        path = (*turn.path, control)
        siblings = [each for each in outcome.controls if each.widget == control.widget]
        self._stack += self._again(turn, outcome, news)
        self._push(Turn(each, path, turn.owner) for each in siblings if self._is_new_sibling(each, turn))
        self._push(self._children(path, before, outcome, news))
        return news

    def _has_news(self, control: Control, outcome: Outcome) -> bool:
        label = control.facts.label
        said = {
            without_numbers(text.replace(label, "") if label else text) for text in outcome.texts if text[0] != "\0"
        }
        said |= {*outcome.links, *(text for text in outcome.texts if text[0] == "\0")}
        news = said - self._said - {""}
        self._said |= news
        return bool(news)

    def _again(self, turn: Turn, outcome: Outcome, news: bool) -> list[Turn]:
        control = turn.control
        still = next((each for each in outcome.controls if each.key == control.key), None)
        if (
            not still
            or control.purpose not in (*_TURNS, Purpose.UNKNOWN, Purpose.NAMED)
            or control.facts.label.isdigit()
        ):
            return []
        blank, barren = 0 if outcome.texts else turn.blank + 1, 0 if news else turn.barren + 1
        if blank >= self._patience(control, outcome) or barren >= BARREN:
            return []
        return [Turn(still, (*turn.path, control), turn.owner, blank, barren)]

    def _patience(self, control: Control, outcome: Outcome) -> int:
        """A carousel or a pager may pass over what has no text, or over what we have seen by another way."""
        if control.purpose not in _TURNS or self._has_been_paged(control.widget):
            return 1
        if control.purpose is Purpose.MORE:
            return _BLANK_STEPS if outcome.requests else 1
        seen = sum(
            steps for (widget, key), steps in self._steps.items() if widget == control.widget and key != control.key
        )
        return BARREN if outcome.inserted and control.purpose is Purpose.NEXT_PAGE else _BLANK_STEPS + seen

    def _is_new_sibling(self, control: Control, turn: Turn) -> bool:
        """A pager that is pressed anew under another tab has its later numbers pressed anew too."""
        if control.purpose in _TURNS and turn.control.purpose in _TURNS and turns_back(control.facts):
            self._known.add(control.key)
            return False  # it leads to where we have come from
        return control.key not in self._known or (turn.owner is not None and control.purpose in _DEPENDENT)

    def _children(
        self, path: tuple[Control, ...], before: Sequence[Control], outcome: Outcome, news: bool
    ) -> Iterable[Turn]:
        pressed, above = path[-1], {each.widget for each in path}
        elements = {each.key: each.element for each in before}
        is_later = False
        for each in outcome.controls:
            is_later |= each.widget == pressed.widget
            if each.widget == pressed.widget:
                continue
            if each.key not in self._known:
                yield Turn(each, path)
            elif each.widget not in above and (news or outcome.texts):
                appeared, redrawn = each.key not in elements, elements.get(each.key) != each.element
                depends = each.purpose in _DEPENDENT and pressed.purpose in (
                    Purpose.TAB,
                    Purpose.CHOICE,
                    Purpose.UNKNOWN,
                )
                depends = depends and (is_later or each.purpose in _TURNS) and not each.facts.shared
                if appeared or (news and pressed.purpose in _SWITCHES and (redrawn or depends)):
                    yield Turn(each, path, owner=pressed.widget)

    def _push(self, turns: Iterable[Turn]) -> None:
        fresh = []
        for turn in turns:
            control = turn.control
            place = (tuple(each.key for each in turn.path if each.widget != control.widget), control.key)
            is_open = control.facts.expanded and not control.facts.hovers
            is_chosen = control.purpose is Purpose.CHOICE and control.facts.selected
            if place not in self._planned and not (is_open or is_chosen) and self._is_wanted(control):
                self._planned.add(place)
                fresh.append(turn)
            self._known.update([control.key] * (not is_open))
        self._stack += _in_order(fresh)[::-1]

    def _is_dropped(self, turn: Turn) -> bool:
        control = turn.control
        if turn.owner is not None and control.key in self._pressed:
            most = _UNTOUCHED if control.purpose in _DEPENDENT else BARREN
            if self._untouched[turn.owner, control.kind] >= most * (2 if control.purpose is Purpose.TAB else 1):
                return True
        is_one_of_a_list = control.purpose in (Purpose.CHOICE, Purpose.PAGE) or not without_numbers(control.facts.label)
        is_one_of_a_list = is_one_of_a_list and bool(control.facts.label)
        return (is_one_of_a_list or control.facts.link) and self._barren[control.kind] >= BARREN


def _in_order(turns: list[Turn]) -> list[Turn]:
    # Of two widgets that switch the page, the later one may lie within the earlier, and so goes first.
    widgets = {turn.control.widget: -number for number, turn in enumerate(turns)}
    last: dict[str, int] = {}  # of each pager's first run of numbers

    def rank(turn: Turn) -> tuple[int, int, int]:
        control, label = turn.control, turn.control.facts.label
        if control.purpose in (Purpose.CHOICE, Purpose.TAB):
            return Purpose.TAB.value, widgets[control.widget], control.facts.selected
        if control.purpose not in (Purpose.PAGE, Purpose.NEXT_PAGE):
            return control.purpose.value, 0, 0
        # In "1 2 3 … 50", it may take "Next" to get from 3 to 50.
        follows = label.isdecimal() and int(label) <= last.setdefault(control.widget, int(label)) + 2
        if follows:
            last[control.widget] = int(label)
        return (
            Purpose.PAGE.value,
            widgets[control.widget],
            0 if follows else 2 if label.isdecimal() or turns_back(control.facts) else 1,
        )

    return sorted(turns, key=rank)
