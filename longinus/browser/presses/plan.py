"""Which control to press next: depth first, for as long as presses bring new text, links or controls."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

from longinus.browser.presses.control import ADVANCING, CHECK_EVERY, DEPENDENT, Control, Key, Outcome, PlannedPress
from longinus.browser.presses.history import MOST_WITHOUT_NEWS, PressHistory
from longinus.rules.controls import NUMBERS, PAGERS, Purpose, turns_back

_BLANK_STEPS = 3  # of a carousel, whose slides need not all have text
_BLANK_LOADS = 6  # presses of one kind that bring no text, after which no more of it are worth a load
_SELECTS = (Purpose.TAB, Purpose.CHOICE, Purpose.UNKNOWN)  # what other widgets may depend on
_SWITCHES = (*_SELECTS, *NUMBERS, Purpose.NEXT_PAGE, Purpose.STEP)  # what may replace a part of the page


class PressPlan:
    def __init__(self, controls: Iterable[Control], is_wanted: Callable[[Control], bool]) -> None:
        self._is_wanted = is_wanted
        self._stack: list[PlannedPress] = []
        self._known: set[Key] = set()
        self._planned: set[tuple[tuple[Key, ...], Key]] = set()  # each control with the presses that lead to it
        self._history = PressHistory()
        self._spared = defaultdict[Hashable, list[PlannedPress]](list)  # by the sort whose budget is used up
        self._last: Key | None = None  # pressed
        self.add(controls)

    def add(self, controls: Iterable[Control]) -> None:
        """Plans those that we have not seen yet, which the page shows with no press."""
        self._stack += self._planned_of([PlannedPress(each) for each in controls if each.key not in self._known])

    def __bool__(self) -> bool:
        while self._stack and not self._stack[-1].is_a_check and (sort := self._history.spent_sort(self._stack[-1])):
            press = self._stack.pop()
            self._spared[sort].append(press)
            if _is_checked(len(self._spared[sort])):
                self._stack.append(press._replace(is_a_check=True))
        return bool(self._stack)

    def pop(self) -> PlannedPress:
        return self._stack.pop()

    def has_more_to_give(self) -> bool:
        """Whether any control is left whose kind may still bring news."""
        history = self._history
        return any(
            history.without_news(press.control) < MOST_WITHOUT_NEWS and not history.spent_sort(press)
            for press in self._stack
        )

    def is_worth_a_load(self, press: PlannedPress) -> bool:
        """For a control that the page no longer shows."""
        control = press.control
        if press.is_a_check:
            return False
        if control.purpose is Purpose.DISMISS or (press.owner is not None and control.key in self._history.pressed):
            return False
        if control.purpose is Purpose.UNKNOWN and press.is_a_repeat:
            return not press.without_news and not press.blank
        is_a_number = control.purpose in (Purpose.UNKNOWN, Purpose.NUMBER) and control.facts.label.isdigit()  # or a day
        if control.purpose is Purpose.HOVER or is_a_number:
            return self._history.without_news(control) < _BLANK_STEPS
        if control.purpose in (Purpose.UNKNOWN, Purpose.OPENER):
            return self._history.without_text(control) < _BLANK_LOADS
        return not (control.purpose is Purpose.NEXT_PAGE and self._has_been_paged(control.widget))

    def may_have_a_double(self, control: Control) -> bool:
        """Whether another tab or page may have a control that looks the same, in the same place."""
        return control.purpose in PAGERS or control.key in self._history.pressed

    def may_have_retraced(self, press: PlannedPress, outcome: Outcome, trail: Iterable[Control]) -> bool:
        """Whether a control that we cannot read has shown only what we know, after its neighbour has led far away.

        So does the second arrow of a calendar, until it has undone all the steps of the first.
        """
        control = press.control
        if control.purpose is not Purpose.UNKNOWN or outcome.texts or not outcome.inserted:
            return False
        if any(each.widget == control.widget for each in press.path):
            return False  # a fresh load would take the same steps first
        neighbours = (each for each in trail if each.widget == control.widget and each.purpose is Purpose.UNKNOWN)
        return any(self._history.steps_in_any_row(each) >= _BLANK_STEPS for each in neighbours)

    def note(self, press: PlannedPress, outcome: Outcome) -> bool:
        """Plans what a press has made possible. Gives whether it brought news."""
        control = press.control
        is_first = control.key not in self._history.pressed
        news = self._history.note(press, outcome)
        resumes = press.is_a_repeat and control.key != self._last
        self._last = control.key
        self._take_back()
        if outcome.left:
            return news
        path = (*press.path, control)
        siblings = [each for each in outcome.controls if each.widget == control.widget]
        brought = [
            PlannedPress(each, path, press.owner) for each in siblings if self._is_new_sibling(each, press, news)
        ]
        # Two tabs may look the same until something in them is opened.
        switches = news or (is_first and control.purpose is Purpose.TAB and outcome.inserted)
        children = list(self._children(path, outcome, switches and outcome.may_have_switched(control)))
        self._stack[:0] = self._planned_of(each for each in brought + children if _may_reset(each.control, control))
        self._stack += self._again(press, outcome, news, resumes)
        self._stack += self._planned_of(brought)
        self._stack += self._planned_of(children)
        return news

    def _take_back(self) -> None:
        """What was spared is pressed after all, once its sort has brought something."""
        for sort, spared in list(self._spared.items()):
            if not self._history.spent_sort(spared[0]):
                del self._spared[sort]
                self._stack += [each for number, each in enumerate(spared, 1) if not _is_checked(number)][::-1]

    def _has_been_paged(self, widget: str) -> bool:
        """Whether a pager has shown a button for each of its pages."""
        numbers = {int(key[1]) for key in self._known if key[0] == widget and key[1].isdecimal()} | {1}
        return len(numbers) > 1 and len(numbers) >= max(numbers)

    def _again(self, press: PlannedPress, outcome: Outcome, news: bool, resumes: bool) -> list[PlannedPress]:
        """`resumes`: other controls were pressed since its last press, and may have set it back to its start."""
        control = press.control
        still = next((each for each in outcome.controls if each.key == control.key), None)
        repeats = control.purpose in (*ADVANCING, Purpose.UNKNOWN, Purpose.NAMED) and not control.facts.label.isdigit()
        blank = 0 if outcome.texts else press.blank + 1
        # To pass again over what we have seen, as "Next" does after "Previous", uses up the patience for blanks.
        without_news = 0 if news else press.without_news + bool(outcome.texts)
        behind = self._history.steps(control) if resumes else press.behind
        if outcome.texts or not outcome.inserted:
            behind = 0
        if (
            not (still and repeats)
            or blank >= behind + self._patience(control, outcome)
            or without_news >= MOST_WITHOUT_NEWS
        ):
            return []
        return [PlannedPress(still, (*press.path, control), press.owner, blank, without_news, behind)]

    def _patience(self, control: Control, outcome: Outcome) -> int:
        """A carousel or a pager may pass over what has no text, or over what we have seen by another way."""
        if control.purpose not in ADVANCING or self._has_been_paged(control.widget):
            return 1
        if control.purpose is Purpose.MORE:
            return _BLANK_STEPS if outcome.requests else 1
        if control.purpose is Purpose.NEXT_PAGE and outcome.inserted:
            return MOST_WITHOUT_NEWS
        return _BLANK_STEPS + self._history.steps_beside(control)

    def _is_new_sibling(self, control: Control, press: PlannedPress, news: bool) -> bool:
        """A pager that is pressed anew under another tab has its later numbers pressed anew too."""
        if control.purpose in ADVANCING and press.control.purpose in ADVANCING and turns_back(control.facts):
            self._known.add(control.key)
            return False  # it leads to where we have come from
        if control.key not in self._known or (news and control.purpose in PAGERS):
            return True
        return press.owner is not None and control.purpose in DEPENDENT

    def _children(self, path: tuple[Control, ...], outcome: Outcome, switches: bool) -> Iterator[PlannedPress]:
        """The controls of other widgets that a press has brought, or may have given more to show."""
        pressed, above = path[-1], {each.widget for each in path if each.purpose is not Purpose.MORE}
        elements = {each.key: each.element for each in outcome.before}
        is_later = False  # in the page, than the widget that was pressed
        for each in outcome.controls:
            if each.widget == pressed.widget:
                is_later = True
            elif each.key not in self._known:
                yield PlannedPress(each, path)
            elif each.widget not in above and (switches or outcome.texts):
                is_back, is_redrawn = each.key not in elements, elements.get(each.key) != each.element
                may_differ = pressed.purpose in _SWITCHES and (is_redrawn or _may_depend(each, pressed, is_later))
                if is_back or (switches and may_differ):
                    yield PlannedPress(each, path, owner=pressed.widget)

    def _planned_of(self, presses: Iterable[PlannedPress]) -> list[PlannedPress]:
        """Those that are wanted and not planned yet, with the one to be pressed first at the end."""
        fresh = []
        for press in presses:
            control = press.control
            if control.facts.expanded and not control.facts.hovers:
                continue  # a press would close it. It is new to us if it ever closes.
            place = (tuple(each.key for each in press.path if each.widget != control.widget), control.key)
            is_chosen = control.purpose is Purpose.CHOICE and control.facts.selected
            if place not in self._planned and not is_chosen and self._is_wanted(control):
                self._planned.add(place)
                fresh.append(press)
            self._known.add(control.key)
        return _in_order(fresh)[::-1]


def _is_checked(number: int) -> bool:
    """Whether a sort's control is pressed though so many have been spared: one in ten, and later one in a hundred."""
    return number % (CHECK_EVERY if number < CHECK_EVERY**2 else CHECK_EVERY**2) == 0


def _may_reset(control: Control, pressed: Control) -> bool:
    """As "Today" does, which a calendar's first step brings to life beside its arrows."""
    is_beside = control.facts.was_disabled or f"{pressed.widget}/".startswith(f"{control.widget}/")
    return pressed.purpose is Purpose.STEP and control.purpose is Purpose.UNKNOWN and is_beside


def _may_depend(control: Control, pressed: Control, is_later: bool) -> bool:
    """As a pager does on the tab above it, though it looks the same under each."""
    if control.purpose not in DEPENDENT or pressed.purpose not in _SELECTS or control.facts.shared:
        return False
    return is_later or control.purpose in ADVANCING


def _in_order(presses: list[PlannedPress]) -> list[PlannedPress]:
    # Of two widgets that switch the page, the later one may lie within the earlier, and so goes first.
    widgets = {press.control.widget: -number for number, press in enumerate(presses)}
    last: dict[str, int] = {}  # of each pager's first run of numbers

    def rank(press: PlannedPress) -> tuple[int, int, int]:
        control, label = press.control, press.control.facts.label
        if control.purpose in (Purpose.CHOICE, Purpose.TAB):
            return Purpose.TAB.value, widgets[control.widget], control.facts.selected
        if control.purpose is Purpose.STEP:
            return control.purpose.value, 0, turns_back(control.facts)
        if control.purpose not in (*NUMBERS, Purpose.NEXT_PAGE):
            return control.purpose.value, 0, 0
        # In "1 2 3 … 50", it may take "Next" to get from 3 to 50.
        follows = label.isdecimal() and int(label) <= last.setdefault(control.widget, int(label)) + 2
        if follows:
            last[control.widget] = int(label)
        jumps = label.isdecimal() or turns_back(control.facts)
        return Purpose.PAGE.value, widgets[control.widget], 0 if follows else 1 + jumps

    return sorted(presses, key=rank)
