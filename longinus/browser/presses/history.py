"""What a page's presses have brought so far, and which controls that shows to be not worth another."""

from __future__ import annotations

import re
from collections import Counter

from longinus.browser.presses.control import DEPENDENT, Control, Key, Outcome, PlannedPress
from longinus.rules.controls import NUMBERS, Purpose
from longinus.rules.families import without_numbers

MOST_WITHOUT_NEWS = (
    24  # presses in a row that bring only dates, numbers or their own labels, before a control is dropped
)
_MUTE = 3  # the weight of a press that shows no text at all, beside 1 for one that shows text that we know
_UNTOUCHED = 6  # presses that show that a widget does not depend on another
_REPEATED = (Purpose.HOVER, Purpose.OPENER, Purpose.UNKNOWN)  # in each item of a list
_LINK = "\0"  # leads a text that is a link's address


class PressHistory:
    def __init__(self) -> None:
        self.pressed: set[Key] = set()
        self._texts: set[int] = set()
        self._said: set[str] = set()  # those texts without their numbers
        self._without_news = Counter[tuple[str, Purpose]]()  # presses in a row, by kind
        self._idle = Counter[object]()  # the weight of those that asked for nothing either, by twins
        self._steps = Counter[Key]()  # presses that have brought text
        self._untouched = Counter[tuple[str, tuple[str, Purpose]]]()  # presses without news, by owner and kind
        self._touched: set[tuple[str, tuple[str, Purpose]]] = set()

    def note(self, press: PlannedPress, outcome: Outcome) -> bool:
        """Gives whether the press brought news. Takes from the outcome the texts that an earlier load has shown."""
        control, twins = press.control, _twins(press.control)
        outcome.texts = [text for text in outcome.texts if hash(text) not in self._texts]
        self._texts.update(map(hash, outcome.texts))
        news = self._has_news(control, outcome)
        self.pressed.add(control.key)
        self._without_news[control.kind] = 0 if news else self._without_news[control.kind] + 1
        self._steps[control.key] += bool(outcome.texts)
        if outcome.texts or outcome.links or outcome.requests > len(outcome.holds):
            self._idle[twins] = 0
        else:
            self._idle[twins] += 1 if outcome.inserted or control.facts.hovers else _MUTE
        if press.owner is not None and news:
            self._touched.add((press.owner, control.kind))
        elif press.owner is not None:
            self._untouched[press.owner, control.kind] += 1
        return news

    def without_news(self, control: Control) -> int:
        """How many presses of its kind in a row have brought no news."""
        return self._without_news[control.kind]

    def steps(self, control: Control) -> int:
        """How often it has brought text."""
        return self._steps[control.key]

    def steps_beside(self, control: Control) -> int:
        """How often the other controls of its widget have brought text."""
        return sum(steps for key, steps in self._steps.items() if key[0] == control.widget and key != control.key)

    def is_spent(self, press: PlannedPress) -> bool:
        control, label = press.control, press.control.facts.label
        if press.owner is not None and control.key in self.pressed and self._is_independent(control, press.owner):
            return True
        if control.purpose in _REPEATED and self._idle[_twins(control)] >= MOST_WITHOUT_NEWS:
            return True
        is_one_of_a_list = label and (control.purpose in (Purpose.CHOICE, *NUMBERS) or not without_numbers(label))
        return bool(is_one_of_a_list or control.facts.link) and self.without_news(control) >= MOST_WITHOUT_NEWS

    def _is_independent(self, control: Control, owner: str) -> bool:
        most = _UNTOUCHED if control.purpose in DEPENDENT else MOST_WITHOUT_NEWS
        most *= 2 if control.purpose is Purpose.TAB else 1
        return (owner, control.kind) not in self._touched and self._untouched[owner, control.kind] >= most

    def _has_news(self, control: Control, outcome: Outcome) -> bool:
        said = set(outcome.links)
        for text in outcome.texts:
            said.add(text if text.startswith(_LINK) else without_numbers(text.replace(control.facts.label, "")))
        news = said - self._said - {""}
        self._said |= news
        return bool(news)


def _twins(control: Control) -> object:
    """What the "Compare" buttons of a list's items have in common, or the cards that light up under the mouse."""
    facts = control.facts
    names = re.sub(r"\d+", "", f"{facts.names} {facts.icon}").strip()
    return control.purpose, facts.tag, names, "" if facts.hovers and names else (facts.label, facts.spoken)
