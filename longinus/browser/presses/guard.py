"""Passes or holds back each request that a page makes once we have begun to scroll or to press."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

from longinus import payload, urls
from longinus.activity import Cause, HeldRequest
from longinus.browser.job import Navigation
from longinus.model import Reason, Ruling, State
from longinus.rules import harm, reads
from longinus.rules.controls import LOADERS, PAGERS, Purpose, says_it_shows
from longinus.rules.harm import Caution, Deed
from longinus.rules.words import phrases

PAGE = "Page"  # the kind of a request for another page. The others have the browser's names.
SEND = "SEND"  # in place of a method, for a message on a socket
_FILES = ("Script", "Stylesheet", "Font", "Media")
_DATA = ("XHR", "Fetch")
_POST_BACK = (Purpose.PAGE, Purpose.NEXT_PAGE, Purpose.TAB)
# What an app calls any message that tells its server the new state of a widget.
_NEW_STATE = re.compile(rb'"(?:update|set|change|sync|patch)"', re.IGNORECASE)
_OVERRIDES = ("X-Http-Method-Override", "X-Http-Method", "X-Method-Override")


def _unproven(rule: str, evidence: str, retry: bool = False) -> Ruling:
    """For a request that shows no sign of acting, and too little sign of only reading."""
    return Ruling(rule, State.EXCLUDED, Reason.PRESS, evidence, retry=retry)


_BEACON = _unproven("beacon", "it takes no answer")
_TOKEN = _unproven("guarded-address", "its address has a token, or lies where a hunt does not go")
_SIGNED_IN = _unproven("signed-in-post", "the page did not ask for the like of it while it loaded")
_NOT_A_LOADER = _unproven("post-of-no-loader", "it came of a control that is not known to load")
_MAY_BE_A_MARK = _unproven("number-of-no-pager", "nothing shows that its number is a page's", retry=True)
_MAY_BE_A_BEACON = _unproven("may-be-a-beacon", "it is named as beacons are", retry=True)
_MAY_BE_LATE = _unproven("may-be-an-earlier-press", "an earlier press may have caused it", retry=True)
_SOCKET = _unproven("socket", "it is a message on a socket")


class Trigger(NamedTuple):
    """What we did last."""

    purpose: Purpose
    label: str = ""
    click: str | None = None
    cause: Cause = "press"


SCROLL = Trigger(Purpose.MORE, cause="scroll")
TIMER = Trigger(Purpose.OPENER, cause="timer")
CLICK = Trigger(Purpose.NAMED)


@dataclass
class Hold:
    """A request that was held back."""

    request: Navigation
    trigger: Trigger
    ruling: Ruling
    may_show: bool  # for all that can be told before it has an answer
    is_read: bool  # the page has used its answer, or would have
    stand_in: int | None = None  # the number of the answer that it gets in place of its own

    @property
    def asks_to_show(self) -> bool:
        return self.may_show and self.is_read


class RequestGuard:
    """A request cannot be traced to the press that caused it: a timer or a worker may send it much later.

    So a POST passes only while nothing but loading controls have been pressed in this load of the page, or if its
    endpoint has passed in such a load before.
    """

    def __init__(self, url: str, harms: Callable[[str], object], signed_in: bool) -> None:
        self._url, self._harms, self._signed_in = url, harms, signed_in
        self._asked: dict[tuple[str, str, bytes | None], Navigation] = {}  # by the page itself
        self._passed: set[str] = set()  # endpoints
        self._read: set[str] = set()  # endpoints whose stand-in answer the page has used
        self._refused: set[tuple[str, bytes | None]] = set()
        self._stood_in: list[Hold] = []
        self._trigger = SCROLL
        self._tainted = self._trusted = False
        self._may_talk = True  # on a socket: only what loads has been pressed since the load, or since a trusted press
        self._held_in_this_load: list[Hold] = []  # also those that were withdrawn
        self.has_a_socket = False
        self._answers_by_socket = False  # a press or a scroll has made it send a message to its own site
        self._has_doubted_its_socket = False
        self.lost_socket: str | None = None  # one to its own site, that has closed since this load came under guard
        self.holds: list[Hold] = []
        self.polled: set[str] = set()  # addresses that a repeating timer has asked for

    def loaded(self, asked: Iterable[Navigation]) -> None:
        """A load of the page comes under guard. `asked` is what it has requested by itself."""
        self._asked |= {(each.method, each.url, each.body): each for each in asked}
        self._trigger, self._tainted, self._trusted = SCROLL, False, False
        self._may_talk, self._held_in_this_load, self.lost_socket = True, [], None

    def begin(self, trigger: Trigger, trusted: bool = False) -> None:
        """`trusted`: only what leads to this control has been pressed in this load, so no load could be any fresher."""
        self._tainted |= self._trigger.cause == "press" and self._trigger.purpose not in (*LOADERS, Purpose.NAMED)
        self._trigger, self._trusted = trigger, trusted
        if trigger.cause == "press":
            self._may_talk = trigger.purpose in (*LOADERS, Purpose.NAMED) and (trusted or self._may_talk)

    def name_click(self, click: str | None) -> None:
        """The page tells the selector of what we have pressed only with the press, when its first requests are out."""
        unnamed, self._trigger = self._trigger, self._trigger._replace(click=click)
        for hold in self.holds:
            if hold.trigger is unnamed:
                hold.trigger = self._trigger

    @contextmanager
    def scrolling(self) -> Iterator[None]:
        """For a scroll that follows a press. What comes late may be the press's again."""
        trigger, trusted = self._trigger, self._trusted
        self.begin(SCROLL, trusted and trigger.purpose in LOADERS)
        try:
            yield
        finally:
            self.begin(trigger, trusted)

    def check(self, request: Navigation, kind: str) -> Hold | None:
        """None if it may leave."""
        is_named = self._trigger.purpose is Purpose.NAMED
        if (is_named and (self._trusted or not self._tainted)) or not (ruling := self._ruling(request, kind)):
            return None
        if is_named:  # the user has vouched for this control, and not for those before it
            ruling = _MAY_BE_LATE
        hold = self._hold(request, ruling, is_read=kind in (PAGE, "Document") or _endpoint(request) in self._read)
        if hold.may_show and not hold.is_read and kind in _DATA:
            hold.stand_in = len(self._stood_in)
            self._stood_in.append(hold)
        return hold

    def allows_link(self, url: str) -> bool:
        """For an address that the last press would go to. As a link, it would be requested."""
        if self._trigger.purpose in (*LOADERS, Purpose.NAMED) or not harm.names_a_thing(url):
            return True
        if ruling := harm.acts(Deed(url), Caution.PRESS):
            self._hold(Navigation(url), ruling, is_read=False)
        return not ruling

    def passes_message(self, message: Navigation, is_own: bool, is_provoked: bool) -> bool:
        """For one on a socket. What the page sends by itself, such as a heartbeat, is dropped without a word."""
        self.has_a_socket = True
        self._answers_by_socket |= is_own and is_provoked
        ruling = self._of_a_message(message, is_own)
        if ruling and is_provoked:
            self._hold(message, ruling, is_read=self._trigger.purpose in LOADERS)
        return not ruling

    @property
    def has_cut_it_off(self) -> bool:
        """Whether this load may be waiting for an answer that we have kept from it."""
        return bool(self.lost_socket) or any(each.ruling is not _BEACON for each in self._held_in_this_load)

    def note_unsent(self, has_brought_text: bool, has_asked: bool) -> None:
        """A page that takes itself for offline sends nothing, so we never see what a press or a scroll asks for.

        That counts as held back, and a press is then made again in a fresh load.
        """
        if self._trigger.purpose not in LOADERS:
            return
        of_presses = (each for each in self._held_in_this_load if each.trigger.cause == "press")
        failed = [each.request for each in of_presses if each.is_read and each.request.method == "POST"]
        if self.lost_socket and self._answers_by_socket:
            self._hold(Navigation(self.lost_socket, SEND), _MAY_BE_LATE, is_read=True)
        elif self.lost_socket and not (has_brought_text or self._has_doubted_its_socket):
            self._has_doubted_its_socket = True  # one fresh load shows whether its controls use it
            self._hold(Navigation(self.lost_socket, SEND), _MAY_BE_LATE, is_read=False)
        elif failed and not has_asked:
            self._hold(Navigation(failed[0].url, SEND), _MAY_BE_LATE, is_read=False)

    def note_reload(self, holds: list[Hold]) -> None:
        """The page has tried to load itself anew after these, and would then have shown what came of them."""
        for hold in holds:
            hold.is_read = True

    def note_stand_in(self, number: int, is_read: bool) -> None:
        for hold in self._stood_in[number : number + 1]:
            hold.is_read = is_read
            if is_read:
                self._read.add(_endpoint(hold.request))
            else:
                self._read.discard(_endpoint(hold.request))

    def would_pass_afresh(self, hold: Hold) -> bool:
        """Whether it would leave if the page were loaded again, and its control pressed first."""
        return hold.ruling.retry and hold.trigger.cause == "press" and (hold.is_read or hold.ruling is _MAY_BE_LATE)

    def withdraw(self, holds: list[Hold]) -> None:
        """Their press has been made again."""
        self.holds = [each for each in self.holds if not any(each is hold for hold in holds)]

    def report(self, is_own: Callable[[str], bool]) -> tuple[HeldRequest, ...]:
        held = []
        for hold in self.holds:
            url, (_, label, click, cause) = hold.request.url, hold.trigger
            asks_to_show = hold.asks_to_show and not self._is_a_poll(hold)
            held.append(HeldRequest(url, hold.request.method, cause, label, click, is_own(url), asks_to_show))
        return tuple(dict.fromkeys(held))

    def _is_a_poll(self, hold: Hold) -> bool:
        """Whether a timer asks again and again, as a heartbeat does. That brings no more than the page has had."""
        if hold.trigger.cause != "timer":
            return False
        request = hold.request
        alike = [each for each in self.holds if each.trigger.cause == "timer" and each.request[:3] == request[:3]]
        return request.url in self.polled or len(alike) > 1

    def _hold(self, request: Navigation, ruling: Ruling, is_read: bool) -> Hold:
        self.holds.append(Hold(request, self._trigger, ruling, self._may_show(request, ruling), is_read))
        self._held_in_this_load.append(self.holds[-1])
        return self.holds[-1]

    def _may_show(self, request: Navigation, ruling: Ruling) -> bool:
        purpose = self._trigger.purpose
        if ruling is _BEACON or purpose is Purpose.DISMISS:
            return False
        # A list of bookmarks or of notifications has a verb's name, and also pages.
        if ruling.reason is not Reason.PRESS:
            is_by_its_words = ruling.rule not in ("other-method", "graphql-mutation")
            names_a_part = purpose in PAGERS and bool(_position(request))
            if request.method == SEND:
                return is_by_its_words and self._only_loads()
            return is_by_its_words and (names_a_part or (purpose in LOADERS and self._has_posted_to(request)))
        # A poll brings what the page has had. A pager may leave it to the server to know which part comes next.
        is_a_repeat = (request.method, request.url, request.body) in self._asked
        return not is_a_repeat or (purpose in PAGERS and self._trigger.cause == "press")

    def _ruling(self, request: Navigation, kind: str) -> Ruling | None:
        if kind == "Ping":
            return _BEACON
        method = next((request.headers[name] for name in _OVERRIDES if name in request.headers), request.method)
        deed = Deed(request.url, method=method.upper(), body=request.body)
        is_a_query = reads.graphql_operations(request.url, request.body) == {"query"} and deed.method == "POST"
        if request.method in ("GET", "HEAD", "OPTIONS"):
            return self._of_a_get(request, deed, kind)
        if is_a_query:
            return _TOKEN if self._is_guarded(request.url) else None
        if self._is_the_way_to_load(request):
            deed = deed._replace(url=urlsplit(request.url)._replace(path="/").geturl())
        if ruling := harm.acts(deed, Caution.POST):
            return ruling
        return None if self._is_another_part(request) else self._of_a_post(request, kind)

    def _of_a_get(self, request: Navigation, deed: Deed, kind: str) -> Ruling | None:
        is_guarded, purpose = self._is_guarded(request.url), self._trigger.purpose
        if (is_guarded or not (purpose in LOADERS or kind in _FILES)) and (ruling := harm.acts(deed, Caution.PRESS)):
            return ruling
        if deed.method != request.method:
            return harm.acts(deed, Caution.ANYONE)
        if is_guarded:
            return None if self._is_another_part(request) else _TOKEN
        if purpose is not Purpose.NUMBER or kind not in _DATA or _position(request):
            return None
        endpoints = {_endpoint(each) for each in self._asked.values() if each.method == "GET"}
        if _endpoint(request) in endpoints or (_endpoint(request) in self._read and not self._signed_in):
            return None
        return _MAY_BE_A_MARK._replace(retry=not self._signed_in)

    def _of_a_post(self, request: Navigation, kind: str) -> Ruling | None:
        """For one that shows no sign of acting, and is not like any that the page sent by itself."""
        purpose, endpoint = self._trigger.purpose, _endpoint(request)
        if self._is_guarded(request.url):
            return _TOKEN
        names_its_page = purpose is Purpose.NUMBER and self._trigger.label in _position(request)
        if self._is_a_postback(request, kind):
            is_earned = names_its_page or purpose in _POST_BACK or (purpose is Purpose.MORE and not self._signed_in)
        elif self._signed_in:
            return _SIGNED_IN
        else:
            is_earned = (names_its_page or purpose in LOADERS) and kind != PAGE
        if not is_earned:
            self._refused.add((request.url, request.body))
        if (request.url, request.body) in self._refused:  # a page may try again what we held back
            return _NOT_A_LOADER
        if phrases("beacons", "addresses").search(request.url) and endpoint not in self._read:
            return _MAY_BE_A_BEACON
        if self._tainted and not (self._trusted or endpoint in self._passed):
            return _MAY_BE_LATE
        self._passed.add(endpoint)
        return None

    def _of_a_message(self, message: Navigation, is_own: bool) -> Ruling | None:
        """All of a page's messages go to one address, so none is known to be like one that has passed before."""
        purpose = self._trigger.purpose
        if purpose is not Purpose.NAMED:
            if self._signed_in or not is_own or purpose not in LOADERS:
                return _SOCKET
            # Some protocols put the kind of a packet before its JSON.
            body = (message.body or b"").lstrip(b"0123456789")
            if self._only_loads():
                body = _NEW_STATE.sub(b'""', body)
            if ruling := harm.acts(Deed(message.url, method="POST", body=body), Caution.POST):
                return ruling
            if self._has_held_a_message_for(urls.split(message.url).origin):
                return _MAY_BE_LATE
        return None if self._may_talk else _MAY_BE_LATE

    def _has_held_a_message_for(self, origin: str) -> bool:
        """The page may send it again along with its next, also on a new socket."""
        held = (each.request for each in self._held_in_this_load)
        return any(each.method == SEND and urls.split(each.url).origin == origin for each in held)

    def _is_the_way_to_load(self, request: Navigation) -> bool:
        """Whether the page got its first view by a POST to this endpoint, whose path is then no sign of acting."""
        return not self._signed_in and self._only_loads() and self._has_posted_to(request)

    def _only_loads(self) -> bool:
        """A bare "More" may also raise a quantity."""
        purpose, label = self._trigger[:2]
        return purpose in LOADERS and (purpose is not Purpose.MORE or says_it_shows(label))

    def _has_posted_to(self, request: Navigation) -> bool:
        return any(each.method == "POST" and _endpoint(each) == _endpoint(request) for each in self._asked.values())

    def _is_guarded(self, url: str) -> bool:
        """Whether the hunt would not follow it as a link. What loads may use a token that the page itself has used."""
        if self._harms(url):
            return True
        if not harm.guarded_by_token([url], self._url):
            return False
        tokens = {harm.plain_token(each.url) for each in self._asked.values()}
        return not (self._trigger.purpose in (*LOADERS, Purpose.NUMBER) and harm.plain_token(url) in tokens)

    def _is_another_part(self, request: Navigation) -> bool:
        by_a_pager, endpoint = self._trigger.purpose in (Purpose.PAGE, Purpose.NEXT_PAGE), _endpoint(request)
        return any(
            reads.is_another_part(request.url, request.body, (each.url, each.body), by_a_pager)
            for each in self._asked.values()
            if each.method == request.method and _endpoint(each) == endpoint
        )

    def _is_a_postback(self, request: Navigation, kind: str) -> bool:
        """Whether the page posts itself to its own address: as a whole, or by a script with the state of its form."""
        here, there = urls.split(self._url), urls.split(request.url)
        if (here.origin, here.path) != (there.origin, there.path) or self._trigger.cause != "press":
            return False
        names = map(payload.name_of, payload.arguments(request.url, request.body))
        return kind == PAGE or any("viewstate" in name.lower() for name in names)


def _endpoint(request: Navigation) -> str:
    """What a request calls, whatever its arguments."""
    return " ".join(
        [urls.split(request.url).origin, urls.pattern(request.url), *harm.commands(request.url, request.body)]
    )


def _position(request: Navigation) -> set[str]:
    return reads.position(request.url, request.body)
