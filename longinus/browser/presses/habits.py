"""What the controls of a site's header, menu and footer bring. It is the same on every page, as a rule."""

from __future__ import annotations

from typing import NamedTuple

from longinus.browser.job import Findings
from longinus.browser.presses.plan import Control
from longinus.rules.controls import PAGERS, Purpose

_PAGES = 3  # on which a control must have brought the same
_MOST = 2000  # controls of one site


class _Habit(NamedTuple):
    digest: int
    pages: int
    findings: Findings


class Habits:
    def __init__(self) -> None:
        self._known: dict[tuple[str, ...], _Habit] = {}

    def recall(self, control: Control) -> Findings | None:
        """What the control would bring, with all that lies behind it, if that is known."""
        habit = self._known.get(_name(control))
        return habit.findings if habit and habit.pages >= _PAGES and _may_be_shared(control) else None

    def learn(self, control: Control, findings: Findings, texts: frozenset[str]) -> None:
        if not _may_be_shared(control) or len(self._known) >= _MOST:
            return
        digest, earlier = hash((texts, frozenset(findings.links))), self._known.get(_name(control))
        # One that has differed between pages is pressed on all.
        pages = 1 if not earlier else earlier.pages + 1 if earlier.digest == digest and earlier.pages else 0
        self._known[_name(control)] = _Habit(digest, pages, findings)


def _name(control: Control) -> tuple[str, ...]:
    facts = control.facts
    return facts.kind, facts.label, facts.spoken, control.purpose.name, facts.selector, str(control.key[-1])


def _may_be_shared(control: Control) -> bool:
    """Pagers and tabs often stand in a `nav`, and a banner may have to be closed on each page."""
    return control.facts.shared and control.purpose not in (*PAGERS, Purpose.STEP, Purpose.TAB, Purpose.DISMISS)
