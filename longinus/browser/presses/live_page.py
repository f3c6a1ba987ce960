"""Works the controls of one load of a page, and waits for what each sets off."""

from __future__ import annotations

from longinus import urls
from longinus.browser.devtools import Message
from longinus.browser.exploring import Endless
from longinus.browser.presses.control import Control, Key, Outcome, PlannedPress, as_before
from longinus.browser.presses.guard import Trigger
from longinus.browser.presses.listing import ControlListing
from longinus.browser.presses.slides import Slides
from longinus.browser.wait import PageWait
from longinus.model import Gap, Reason
from longinus.rules.controls import LOADERS, Purpose
from longinus.settings import Settings

_IN_ROWS = (Purpose.TAB, Purpose.PAGE)
_BOXES = (Purpose.OPENER, Purpose.UNKNOWN, Purpose.DISCLOSURE)  # what may have left a dialog open


class LivePage:
    def __init__(self, page: PageWait, settings: Settings, named: str | None, slides: Slides) -> None:
        """`named` selects controls that may send anything."""
        self._named, self._slides = named, slides
        self.page, self.load, self._settings = page, page.load, settings
        self.trail: list[Control] = []  # what has been pressed in this load
        self.controls: list[Control] = []  # as they are now
        self.hidden_by: dict[Key, Control] = {}  # which may show it again at a second press
        self.gap: Gap | None = None
        self.may_be_moving = False  # the last press put text in, which may still be sliding into its place
        self.is_off_plan = False  # a press on the way to a control has shown what no plan knows of
        self._listing = ControlListing(self.load.traffic.is_own)
        self._guard = self.load.observers.guard
        self._replaced_by: dict[str, Key] = {}  # each widget that another one's press has drawn anew, with new text

    def look(self) -> list[Control]:
        frames = self.load.frames()
        for place, context in enumerate(frames):
            listed = self.load.run(context, "controls", self._named, self._listing.is_new(context))
            self._listing.update(context, place, listed)
        self.controls = self._listing.of(frames)
        return self.controls

    def begin(self, is_new: bool = False) -> Outcome:
        """From now on the guard sees every request. With `is_new`, all that the page shows came of a press."""
        self.load.guard()
        self.load.mute()
        for context in () if is_new else self.load.frames():
            self.load.run(context, "startPressing")
        return self._outcome() if is_new else Outcome(self.controls)

    def find(self, control: Control) -> Control | None:
        """The control as it is now, if the page still has it."""
        by_key = (each for each in self.controls if each.key == control.key)
        by_element = (each for each in self.controls if each.is_still(control))
        found = next(by_key, None) or next(by_element, None)
        # It may have come to say something else, as when "Try it out" becomes "Send".
        return None if found and found.purpose is Purpose.ACTS else found

    def has_replaced(self, press: PlannedPress) -> bool:
        """Whether what stands in its widget's place came of a press that does not lead to it."""
        cause = self._replaced_by.get(press.control.widget)
        return cause is not None and all(each.key != cause for each in press.path)

    def press(self, control: Control, trusted: bool = False) -> Outcome:
        load, guard, facts = self.load, self._guard, control.facts
        if self.trail and self.trail[-1].purpose in _BOXES and load.run(control.context, "escape", facts.number):
            self.page.calm(control.context)
        links, requests, holds = len(load.result.links), load.traffic.requests, len(guard.holds)
        is_fresh = not (self.trail or guard.has_cut_it_off)  # then a socket closes only if the control means it to
        guard.begin(Trigger(control.purpose, control.label), trusted)
        self.trail.append(control)
        how = {
            "option": facts.option,
            "hovers": facts.hovers,
            "alone": control.purpose in (*LOADERS, Purpose.NUMBER),
            "asRow": control.purpose in _IN_ROWS,
        }
        guard.name_click(load.run(control.context, "press", facts.number, how))
        self.page.calm(control.context)
        if control.purpose is Purpose.STEP and load.run(control.context, "isAtRouteWithTimers"):
            self.page.await_late_effects()  # as a visit of that route would, which it may now be spared
        targets = load.result.links[links:]
        elsewhere = [url for url in targets if urls.canonical(url) != urls.canonical(load.job.url)]
        if reloads := len(elsewhere) < len(targets):
            guard.note_reload(guard.holds[holds:])
        load.result.links[links:] = filter(guard.allows_link, elsewhere)
        has_tried_a_request = load.traffic.requests > requests or len(guard.holds) > holds
        before, outcome = self.controls, self._outcome(control, has_tried_a_request)
        outcome.before, outcome.reloads, self.may_be_moving = before, reloads, outcome.inserted
        outcome.controls = self.controls = as_before(outcome, control)
        self._note_changes(control, outcome)
        if not is_fresh:
            guard.note_unsent(bool(outcome.texts), has_asked=load.traffic.requests > requests)
        outcome.links = [*outcome.links, *load.result.links[links:]]
        outcome.requests, outcome.holds = load.traffic.requests - requests, guard.holds[holds:]
        load.note_failures()
        return outcome

    def _note_changes(self, pressed: Control, outcome: Outcome) -> None:
        """Which controls a press has removed, drawn anew or hidden."""
        before = outcome.before
        if not self.find(pressed):
            self._slides.note_gone(pressed)
        if outcome.texts:
            elements = {each.element for each in before}
            kept = {pressed.widget, *(each.widget for each in self.controls if each.element in elements)}
            self._replaced_by |= {each.widget: pressed.key for each in before if each.widget not in kept}
        if pressed.purpose in _BOXES:
            self.hidden_by |= dict.fromkeys(
                {each.key for each in before} - {each.key for each in self.controls}, pressed
            )

    def finish(self) -> Outcome:
        """What has come too late for the press that caused it."""
        return self._outcome() if self.trail else Outcome()

    def _outcome(self, pressed: Control | None = None, has_tried_a_request: bool = False) -> Outcome:
        outcome = Outcome()
        told = self._collect(outcome)
        if pressed and pressed.context in told:
            self._note_address(pressed, told, outcome, has_tried_a_request)
        if pressed and outcome.left:
            self.load.run(pressed.context, "goBack")
            self.page.calm(pressed.context)
            told = self._collect(outcome)
        if self._settings.scroll and not self.gap and any(each["scrolls"] for each in told.values()):
            try:
                with self._guard.scrolling():
                    self.page.scroll()
            except Endless as endless:
                self.gap = Gap(Reason.SCROLL_LIMIT, str(endless))
            told = self._collect(outcome)
        outcome.controls = self.controls = self._listing.of(told)
        return outcome

    def _note_address(
        self, pressed: Control, told: dict[int, Message], outcome: Outcome, has_tried_a_request: bool
    ) -> None:
        """An address that a press has led to is a link, unless it is a slide's."""
        before, now = map(urls.canonical, told[pressed.context]["addresses"])
        has_brought_more = has_tried_a_request or any(each["hasNewWords"] for each in told.values())
        if self._slides.note(pressed, before, now, has_brought_more):
            outcome.texts.append(now)  # so that the step does not pass for a blank one
        if now == before or self._slides.stays_at(pressed, now):
            return
        if self._guard.allows_link(now):
            outcome.links.append(now)
        outcome.left = is_another_page(self.load.job.url, before, now)

    def _collect(self, outcome: Outcome) -> dict[int, Message]:
        told = {}
        for place, context in enumerate(self.load.frames()):
            if not (each := self.load.run(context, "outcome", self._named, self._listing.is_new(context))):
                continue
            told[context] = each
            self._listing.update(context, place, each["controls"])
            outcome.texts += map(str, each["texts"])
            if each["markup"]:
                outcome.markup.append((str(each["url"]), "<br>".join(map(str, each["markup"]))))
            outcome.inserted |= bool(each["inserted"])
            if each["cut"]:
                self.gap = Gap(Reason.TRUNCATED, "its scripts made it larger than --max-size")
        return told


def is_another_page(loaded: str, before: str, now: str) -> bool:
    """Whether a press has led to an address that is explored as a page of its own.

    A pager that only adds ?page=2 is followed to its end, since that address may not show the same when it is loaded.
    But it is not followed again from each of those addresses.
    """
    if urls.segments(before) != urls.segments(now):
        return True
    changed = {name for name, _ in set(urls.parameters(now)) ^ set(urls.parameters(before))}
    return bool(changed & dict(urls.parameters(loaded)).keys())
