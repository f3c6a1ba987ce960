"""Carries out the plan for one page: finds its way back to each control, presses it, and keeps what it brings."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from longinus.browser import cores
from longinus.browser.job import PressResults, Served, Shown
from longinus.browser.presses.control import DEPENDENT, Control, Key, Outcome, PlannedPress
from longinus.browser.presses.guard import PAGE, SEND, Hold
from longinus.browser.presses.live_page import LivePage
from longinus.browser.presses.plan import PressPlan
from longinus.browser.presses.shared_controls import SharedControls
from longinus.browser.presses.slides import Slides
from longinus.browser.wait import PageWait
from longinus.model import Gap, Link, Omission, Reason, Unreadable, shell_word
from longinus.rules.controls import LOADERS, Purpose, looks_dangerous, may_agree
from longinus.settings import Settings

_IDLE_PRESSES = 5  # that neither ask for anything nor bring anything, for each that --press-limit allows
_MOST_RELOADS = 40  # of one page, each of which repeats its scripts' requests
_RELOADS_IN_DOUBT = 10  # where the way back to a control is unsure, as when one pager has taken another's place
_VAIN_RELOADS = 4  # in a row that lead to no new text, after which only what is known to load gets one
_LAST_SECONDS = 1.5  # of a page's time, in which no press is begun

log = logging.getLogger("longinus")


@dataclass
class _Branch:
    """A control that was there at once, with all that lies behind it."""

    control: Control
    is_idle: bool = True


class Presser:
    def __init__(
        self,
        page: PageWait,
        reload: Callable[[Served | None], PageWait],
        shared: SharedControls,
        settings: Settings,
    ) -> None:
        """`reload` opens the page anew, from its first reply or from another."""
        self._named = settings.click
        self._reload, self._shared, self._settings = reload, shared, settings
        self._job = page.load.job
        self._slides = Slides(self._job.url, settings)
        self._live = LivePage(page, settings, self._named, self._slides)
        self._guard, self._result = page.load.observers.guard, page.load.result
        self.findings = PressResults()
        self.gap: Gap | None = None
        self._unpressed: set[object] = set()
        self._on_a_banner: set[Key] = set()
        controls = self._look()
        self._checks = shared.checks_among(controls)
        self._plan = PressPlan(controls, self._is_wanted)
        self._loaders: set[str] = set()  # the labels of those that have had their way
        self._reloads = self._vain_reloads = self._presses = self._idle_presses = 0
        self._may_reload = True

    def _look(self) -> list[Control]:
        controls = self._live.look()
        all_facts = [each.facts for each in controls]
        self._on_a_banner |= {each.key for each in controls if each.facts.box and may_agree(each.facts, all_facts)}
        return controls

    def __bool__(self) -> bool:
        """Whether there is anything to press."""
        return bool(self._plan)

    def _is_wanted(self, control: Control) -> bool:
        if not (self._job.presses or control.purpose is Purpose.NAMED):
            return False
        if control.key not in self._checks and self._spares(control):
            return False
        if control.purpose is Purpose.UNKNOWN and self._is_too_risky(control):
            if self._unpressed.isdisjoint((control.key, control.element)):
                self.findings.omissions.append(_omission(Reason.CONTROL, control))
            self._unpressed.update((control.key, control.element))
            return False
        return control.purpose not in (Purpose.ACTS, Purpose.IDLE)

    def _is_too_risky(self, unknown: Control) -> bool:
        return self._job.signed_in or unknown.key in self._on_a_banner or looks_dangerous(unknown.facts)

    def _spares(self, control: Control) -> bool:
        if self._shared.name not in self._job.shortcuts or not self._shared.spares(control):
            return False
        self._result.spared |= {self._shared.name}
        return True

    def press_new(self) -> None:
        """Presses what the page has gained by itself since. A fresh load would not have it, so none is made."""
        if self.gap:
            return
        self._may_reload = False
        self._plan.add(self._look())
        if self._plan:
            self.press_all()

    def press_all(self) -> None:
        self._live.begin()
        branch: _Branch | None = None
        while self._plan and self._is_within_limit() and self._has_time():
            press = self._plan.pop()
            if not (branch and press.path):
                self._learn(branch)
                branch = _Branch(press.control)
            self._carry_out(press, branch)
        if branch and self._has_time():
            self._keep(press, self._live.finish(), branch)
        self.findings.links += map(Link, self._slides.unfinished())
        self.findings.slides = self._slides.read()
        if not self._plan.has_more_to_give():
            self._learn(branch)
        else:
            self._note_limit()

    def _is_within_limit(self) -> bool:
        limit = self._settings.press_limit
        return self._presses < limit and self._idle_presses < _IDLE_PRESSES * limit

    def _carry_out(self, press: PlannedPress, branch: _Branch) -> None:
        if not (control := self._reach(press)):
            if not self._has_time() or self._reloads >= _MOST_RELOADS:
                self.gap = self.gap or Gap(Reason.PRESS_LIMIT, f"we could not get back to “{press.control.label}”")
            return
        if control.purpose is Purpose.DISCLOSURE and control.facts.expanded:
            return  # another control has opened it
        outcome = self._press(control, press)
        self._keep(press, outcome, branch)
        if self._plan.note(press, outcome) or outcome.requests:
            self._presses += 1
        else:
            self._idle_presses += 1
        if control.purpose in LOADERS and not outcome.holds:
            self._loaders.add(control.label)
        if outcome.texts:
            self._vain_reloads = 0
        if outcome.texts or cores.are_busy():  # then it is we who are slow, and the page is not stuck
            self._live.load.extend()

    def _note_limit(self) -> None:
        if self._has_time():
            self.gap = Gap(
                Reason.PRESS_LIMIT, f"it had more to press after {self._presses} presses; --press-limit allows more"
            )
        else:
            self.gap = Gap(Reason.PRESS_LIMIT, "it had more to press when its time ran out; --timeout allows more")

    def replay(self, labels: Sequence[str]) -> PageWait:
        """Brings a page that has not been pressed to the state that these labels lead to, as far as they do."""
        self._live.begin()
        for label in labels:
            alike = [each for each in self._live.controls if each.label == label and self._is_wanted(each)]
            for control in sorted(alike, key=lambda each: not each.facts.hovers):
                self._press_once(control, trusted=True)
        return self._live.page

    def _has_time(self) -> bool:
        return self._live.load.seconds_left > _LAST_SECONDS + self._settings.wait / 1000

    def _learn(self, branch: _Branch | None) -> None:
        if branch:
            self._shared.learn(self._job.url, branch.control, branch.is_idle)

    def _reach(self, press: PlannedPress) -> Control | None:
        """The control, once the page shows it. None for one that no longer comes, such as a passing message's."""
        live = self._live
        is_in_doubt = live.is_off_plan or (self._plan.may_have_a_double(press.control) and live.has_replaced(press))
        if is_in_doubt and self._may_reload and self._reloads < _RELOADS_IN_DOUBT and self._plan.is_worth_a_load(press):
            return self._afresh(press)
        if press.control.purpose is Purpose.DISMISS:
            return live.find(press.control)  # nothing is opened only to be closed
        if self._is_on_its_path(press):
            if control := live.find(press.control):
                return control
            toggle = live.hidden_by.get(press.control.key)
            if toggle and toggle.facts.role == "treeitem" and press.control.is_arrow_of(toggle):
                return None  # the node has proved to be a leaf
            held = len(self._guard.holds)
            control = self._walk_back(press, toggle)
            needing_a_load = list(filter(self._guard.would_pass_afresh, self._guard.holds[held:]))
            if control and not needing_a_load:
                return control
            self._guard.withdraw(needing_a_load)  # each control on the way has had its own turn
        is_hopeful = press.control.purpose in (*LOADERS, *DEPENDENT) or self._vain_reloads < _VAIN_RELOADS
        return self._afresh(press) if is_hopeful and self._plan.is_worth_a_load(press) else live.find(press.control)

    def _is_on_its_path(self, press: PlannedPress) -> bool:
        trail = iter(each.key for each in self._live.trail)
        return all(each.key in trail for each in press.path)

    def _walk_back(self, press: PlannedPress, toggle: Control | None) -> Control | None:
        """By the `toggle` that has hidden it, or from the last control on its path that is still there."""
        if toggle and (control := self._walk([toggle], press.control)):
            return control
        nearest = next((at for at in reversed(range(len(press.path))) if self._live.find(press.path[at])), None)
        return None if nearest is None else self._walk(press.path[nearest:], press.control)

    def _afresh(self, press: PlannedPress) -> Control | None:
        if self._reloads >= _MOST_RELOADS or not self._has_time() or not self._may_reload:
            return None
        if press.control.key in self._checks and self._spares(press.control):
            return None  # a later page will check it
        self._reloads += 1
        self._vain_reloads += 1
        log.debug("Loading %s again, to press “%s”", self._job.url, press.control.label)
        self._open(None)
        return self._walk(press.path, press.control)

    def _walk(self, path: Sequence[Control], goal: Control) -> Control | None:
        is_a_shortcut, has_shown_more = bool(self._live.trail), False
        for step in path:
            if (control := self._live.find(step)) and self._has_time():
                outcome = self._press_once(control, trusted=True)
                self._keep_text(outcome, tuple(each.label for each in path))
                has_shown_more |= bool(outcome.texts)
        self._live.is_off_plan |= is_a_shortcut and has_shown_more
        return self._live.find(goal)

    def _open(self, reply: Served | None) -> Outcome:
        trail, self.gap = self._live.trail, self.gap or self._live.gap
        self._live = LivePage(self._reload(reply), self._settings, self._named, self._slides)
        if reply:
            self._live.trail = trail
        else:
            self._live.look()
        return self._live.begin(is_new=bool(reply))

    def _press(self, control: Control, press: PlannedPress) -> Outcome:
        was_moving, outcome = self._live.may_be_moving, self._press_once(control)
        if was_moving and outcome.has_left_shut(control) and (again := self._live.find(control)):
            outcome = self._press_again(again, outcome)  # some widgets take no press while they move
        if self._plan.may_have_retraced(press, outcome, self._live.trail) and (again := self._afresh(press)):
            outcome = self._press_again(again, outcome)
        needs_a_load = any(map(self._guard.would_pass_afresh, outcome.holds))
        if needs_a_load and self._vain_reloads >= _VAIN_RELOADS and control.label in self._loaders:
            self._guard.withdraw(outcome.holds)
            outcome.holds = []
        elif needs_a_load and (again := self._afresh(press)):
            self._guard.withdraw(outcome.holds)
            outcome = self._press_again(again, outcome, trusted=True)
        self.gap = self.gap or self._live.gap
        return outcome

    def _press_again(self, control: Control, first: Outcome, trusted: bool = False) -> Outcome:
        outcome = self._press_once(control, trusted)
        outcome.markup += first.markup
        return outcome

    def _press_once(self, control: Control, trusted: bool = False) -> Outcome:
        outcome, load = self._live.press(control, trusted), self._live.load
        said = (control.label, control.purpose.name.lower(), self._job.url, len(outcome.texts), len(outcome.holds))
        log.debug("Pressed “%s” (%s) on %s: %d new texts, %d requests held back", *said)
        posted, load.posted = load.posted, None
        if not posted:
            return outcome
        if hold := self._guard.check(posted, PAGE):
            outcome.holds.append(hold)
            return outcome
        try:
            reply = self._job.postback(posted)
        except Unreadable as failure:
            load.observers.failures.failed(posted.url, "data", failure)
            return outcome
        if isinstance(reply, str):
            outcome.links.append(reply)
            return outcome
        shown = self._open(reply)
        shown.markup, shown.before, shown.requests = outcome.markup + shown.markup, outcome.before, 1
        return shown

    def _keep(self, press: PlannedPress, outcome: Outcome, branch: _Branch) -> None:
        self.findings.links += [Link(url, label=press.control.facts.label) for url in outcome.links]
        self._keep_text(outcome, press.labels)
        if any(map(self._is_left_out, outcome.holds)):
            self.findings.omissions.append(_omission(Reason.PRESS, press.control))
        if not outcome.is_idle:
            branch.is_idle = False
        if outcome.texts or outcome.links:
            self._shared.note_news(branch.control)
        if press.path and not press.is_a_repeat:
            self._shared.learn_of_its_sort(press.control, outcome.is_idle)

    def _is_left_out(self, hold: Hold) -> bool:
        """A beacon holds nothing, and what the page's own site was asked to show is more than an omission."""
        if hold.asks_to_show:
            return not self._live.load.observers.is_own(hold.request.url)
        return hold.ruling.reason is not Reason.PRESS or hold.request.method == SEND

    def _keep_text(self, outcome: Outcome, labels: tuple[str, ...]) -> None:
        self.findings.shown += [Shown(url, markup, labels) for url, markup in outcome.markup]


def _omission(reason: Reason, control: Control) -> Omission:
    return Omission(reason, control.label[:60], flag=f"--click {shell_word(control.facts.selector)}")
