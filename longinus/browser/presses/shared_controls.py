"""What the controls of a site's header, menu and footer bring. It is the same on every page, as a rule."""

from __future__ import annotations

from typing import NamedTuple

from longinus.browser.job import PressResults
from longinus.browser.presses.control import Control
from longinus.rules.controls import PAGERS, Purpose

_PAGES = 3  # on which a control must have brought the same
_MOST = 2000  # controls of one site


class _Brought(NamedTuple):
    digest: int
    pages: frozenset[str]  # that it has brought this on. Empty if it has differed.
    findings: PressResults


class SharedControls:
    def __init__(self) -> None:
        self._known: dict[tuple[str, ...], _Brought] = {}

    def recall(self, control: Control) -> PressResults | None:
        """What the control would bring, with all that lies behind it, if that is known."""
        brought = self._known.get(_name(control))
        return brought.findings if brought and len(brought.pages) >= _PAGES and _may_be_shared(control) else None

    def learn(self, url: str, control: Control, findings: PressResults, texts: frozenset[str]) -> None:
        if not _may_be_shared(control) or len(self._known) >= _MOST:
            return
        digest, earlier = hash((texts, frozenset(findings.links))), self._known.get(_name(control))
        # One that has differed between pages is pressed on all.
        differs = earlier is not None and not (earlier.pages and earlier.digest == digest)
        is_own_next = control.purpose is Purpose.STEP and bool(texts or findings.links)
        pages = frozenset(() if differs or is_own_next else (url, *(earlier.pages if earlier else ())))
        self._known[_name(control)] = _Brought(digest, pages, findings)


def _name(control: Control) -> tuple[str, ...]:
    facts = control.facts
    labels = ("", "") if facts.role == "combobox" else (facts.label, facts.spoken)  # it shows the page's own choice
    return facts.kind, *labels, control.purpose.name, facts.selector, str(control.key[-1])


def _may_be_shared(control: Control) -> bool:
    """Pagers and tabs often stand in a `nav`, and a banner may have to be closed on each page."""
    return control.facts.shared and control.purpose not in (*PAGERS, Purpose.TAB, Purpose.DISMISS)
