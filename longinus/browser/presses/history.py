"""What a page's presses have brought so far, and which sorts of control that shows to be not worth another."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from longinus.browser.presses.control import DEPENDENT, Control, Key, Outcome, PlannedPress
from longinus.rules.controls import NUMBERS, Purpose
from longinus.rules.families import without_numbers

MOST_WITHOUT_NEWS = 24  # presses in a row that bring only dates, numbers or their own labels: two years of months
_MUTE = 3  # what a press costs its twins if it shows no text at all, beside 1 for one that shows text that we know
_UNTOUCHED = dict.fromkeys(DEPENDENT, 6) | {Purpose.TAB: 12}  # presses that show that a widget depends on no other
_MENU_SECTIONS = 8  # that show that a menu has all of its entries from the start
_SECOND_PRESSES = 8  # that show that controls which look alike have only one thing to show each
_REPEATED = (Purpose.HOVER, Purpose.OPENER, Purpose.UNKNOWN)  # in each item of a list
_BATCH = 3  # texts that "Load more" brings are news even if they differ only in numbers, as invoices do
_LINK = "\0"  # leads a text that is a link's address


class Budget(NamedTuple):
    """The presses that the controls of one sort may spend in vain."""

    sort: Hashable
    size: int
    needs_news: bool  # to be refilled. Otherwise any new text or any request will do.
    mute_cost: int = 1


class PressHistory:
    def __init__(self) -> None:
        self.pressed: set[Key] = set()
        self._texts: set[int] = set()
        self._said: set[str] = set()  # those texts without their numbers
        self._spent = Counter[Hashable]()  # of each sort's budget
        self._without_news = Counter[tuple[str, Purpose]]()  # presses in a row, by kind
        self._without_text = Counter[tuple[str, Purpose]]()
        self._steps = Counter[Key]()  # presses that have brought text
        self._touched: set[tuple[str, tuple[str, Purpose]]] = set()  # each owner with a kind that depends on it

    def note(self, press: PlannedPress, outcome: Outcome) -> bool:
        """Gives whether the press brought news. Takes from the outcome the texts that an earlier load has shown."""
        control = press.control
        outcome.texts = [text for text in outcome.texts if hash(text) not in self._texts]
        self._texts.update(map(hash, outcome.texts))
        news = self._has_news(control, outcome)
        self._without_news[control.kind] = 0 if news else self._without_news[control.kind] + 1
        self._without_text[control.kind] = 0 if outcome.texts else self._without_text[control.kind] + 1
        if press.owner is not None and news:
            self._touched.add((press.owner, control.kind))
        had_an_effect = outcome.texts or outcome.links or outcome.requests > len(outcome.holds)
        for budget in self._budgets(press):
            if news or (had_an_effect and not budget.needs_news):
                self._spent[budget.sort] = 0
            elif not press.is_a_check:
                self._spent[budget.sort] += 1 if outcome.inserted or control.facts.hovers else budget.mute_cost
        self.pressed.add(control.key)
        self._steps[control.key] += bool(outcome.texts)
        return news

    def without_news(self, control: Control) -> int:
        """How many presses of its kind in a row have brought no news."""
        return self._without_news[control.kind]

    def without_text(self, control: Control) -> int:
        """How many presses of its kind in a row have brought no text that we did not have."""
        return self._without_text[control.kind]

    def steps(self, control: Control) -> int:
        """How often it has brought text."""
        return self._steps[control.key]

    def steps_in_any_row(self, control: Control) -> int:
        """As `steps`, for one whose key changes with the text around it."""
        return sum(steps for key, steps in self._steps.items() if key[:2] == control.key[:2])

    def steps_beside(self, control: Control) -> int:
        """How often the other controls of its widget have brought text."""
        return sum(steps for key, steps in self._steps.items() if key[0] == control.widget and key != control.key)

    def spent_sort(self, press: PlannedPress) -> Hashable | None:
        """A sort that it belongs to and that has used up its budget."""
        return next((each.sort for each in self._budgets(press) if self._spent[each.sort] >= each.size), None)

    def _budgets(self, press: PlannedPress) -> Iterator[Budget]:
        control, facts = press.control, press.control.facts
        if press.owner is not None and control.key in self.pressed and (press.owner, control.kind) not in self._touched:
            size = _UNTOUCHED.get(control.purpose, MOST_WITHOUT_NEWS)
            yield Budget(("again under", press.owner, control.kind), size, needs_news=True)
        if _is_in_settings(press):
            yield Budget(("in a header's dialog", press.path[0].key), 0, needs_news=True)
        if _is_one_of_a_list(control):
            yield Budget(("listed", control.kind), MOST_WITHOUT_NEWS, needs_news=True)
        if facts.shared and control.purpose in (Purpose.DISCLOSURE, Purpose.OPENER) and not facts.kind.endswith("."):
            yield Budget(("sections of a menu", control.kind), _MENU_SECTIONS, needs_news=False)
        if control.purpose is Purpose.UNKNOWN and press.is_a_repeat and self.steps(control) <= 1:
            yield Budget(("pressed twice", _looks(control)), _SECOND_PRESSES, needs_news=False)
        elif control.purpose is Purpose.TAB and press.owner is None:
            yield Budget(("twins", _looks(control)), MOST_WITHOUT_NEWS, needs_news=False)
        elif control.purpose in _REPEATED:
            yield Budget(("twins", _looks(control)), MOST_WITHOUT_NEWS, needs_news=False, mute_cost=_MUTE)
            # As the cells of a grid are. Its rows, which only answer to a hover, differ in their classes.
            place, kind = re.sub(r"\d+", "", control.widget), facts.tag if facts.hovers else control.kind
            yield Budget(("in like places", place, kind), MOST_WITHOUT_NEWS, needs_news=False)

    def _has_news(self, control: Control, outcome: Outcome) -> bool:
        said = set(outcome.links)
        for text in outcome.texts:
            said.add(text if text.startswith(_LINK) else without_numbers(text.replace(control.facts.label, "")))
        news = said - self._said - {""}
        self._said |= news
        return bool(news) or (control.purpose is Purpose.MORE and len(outcome.texts) >= _BATCH)


def _is_in_settings(press: PlannedPress) -> bool:
    """A dialog behind a menu of the site's header has settings, where each press brings more such text."""
    is_behind_a_menu = len(press.path) > 1 and press.path[0].facts.shared
    return is_behind_a_menu and bool(press.control.facts.box) and press.control.purpose in _REPEATED


def _is_one_of_a_list(control: Control) -> bool:
    """An arrow has no words either, but it has a patience of its own."""
    label, purpose = control.facts.label, control.purpose
    has_no_words = not without_numbers(label) and purpose not in (Purpose.STEP, Purpose.NEXT_PAGE)
    return control.facts.link or bool(label and (has_no_words or purpose in (Purpose.CHOICE, *NUMBERS)))


def _looks(control: Control) -> tuple[object, ...]:
    """What controls that do the same have in common, such as the "Compare" of each item."""
    facts = control.facts
    names = re.sub(r"\d+", "", f"{facts.names} {facts.icon}").strip()
    words = "" if facts.hovers and names else without_numbers(f"{facts.label} {facts.spoken}")
    return control.purpose, facts.tag, names if words or facts.hovers or not facts.labels else facts.kind, words
