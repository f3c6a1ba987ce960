"""Which of a page's requests did not bring what they asked for, over all of its loads."""

from __future__ import annotations

import re
from collections.abc import Callable, Container
from dataclasses import dataclass, replace

from longinus.activity import FailedRequest, RequestKind
from longinus.browser.devtools import Message
from longinus.browser.stand_ins import is_stand_in
from longinus.model import Reason, Unreadable

_KINDS: dict[str, RequestKind] = {
    "Document": "frame",
    "Script": "script",
    "Other": "script",  # a worker's
    "XHR": "data",
    "Fetch": "data",
    "EventSource": "data",
}
_CACHE_BUSTER = re.compile(r"[?&](?:(?:_|t|ts|cb|rnd)=)?[\d.]{10,}(?=&|$)")

_Name = tuple[str, str]  # a request's address and body, which another try has too


@dataclass
class _Attempt:
    name: _Name
    about: FailedRequest
    frame: str | None
    key: str = ""
    is_answered: bool = False


class FailureLog:
    def __init__(self, is_own: Callable[[str], bool]) -> None:
        self._is_own = is_own
        self._attempts: dict[str, _Attempt] = {}
        self._preflights: dict[str, str] = {}  # for a request, the one that asks leave for it
        self._statuses: dict[str, int] = {}  # of errors, also of those that the browser keeps from the page
        self._failed: dict[_Name, _Attempt] = {}
        self._frames_come: set[_Name] = set()
        self._is_read: dict[str, bool] = {}  # by address, as far as the page's script has told
        self._visible: set[str] = set()  # frames

    def on_event(self, method: str, params: Message, stuck: Container[str] = ()) -> None:
        """`stuck` has the addresses that never answered in an earlier load, and are not asked again."""
        key: str = params.get("requestId", "")
        if method == "Network.requestWillBeSent":
            self._begin(key, params)
            if params["request"]["url"] in stuck:
                self.timed_out(key)
        elif method == "Network.responseReceivedExtraInfo" and params["statusCode"] >= 400:
            self._statuses[key] = params["statusCode"]  # it may be told before the request is
        elif key not in self._attempts:
            return
        elif method == "Network.responseReceived":
            self._on_response(self._attempts[key], params["response"])
        elif method == "Network.loadingFailed" and not params.get("canceled"):
            self._frames_come.discard(self._attempts[key].name)  # the browser may refuse a frame that we have fetched
            error = str(params["errorText"])
            is_forbidden = params.get("blockedReason") or params.get("corsErrorStatus")
            no_such_host = error == "net::ERR_NAME_NOT_RESOLVED"
            self._fail(self._attempts[key], 0 if is_forbidden else None, error, no_such_host=no_such_host)

    def timed_out(self, key: str) -> None:
        if attempt := self._attempts.get(key):
            self._fail(attempt, error="no answer in time", timed_out=True)

    def frame_came(self, url: str) -> None:
        self._frames_come.add(request_name(url))

    def failed(self, url: str, kind: RequestKind, failure: Exception, frame: str | None = None) -> None:
        """For what the browser did not fetch itself."""
        said, reason = str(failure), failure.reason if isinstance(failure, Unreadable) else None
        status = int(said[:3]) if re.match(r"[1-5]\d\d\b", said) else None
        about = FailedRequest(url, kind, own_site=self._is_own(url), asked_by_own_script=kind == "data")
        self._fail(
            _Attempt(request_name(url), about, frame),
            status=status,
            error=None if status else said,
            timed_out=reason is Reason.TIMEOUT,
            no_such_host="host name was not found" in said,
        )

    def note_answer(self, url: str, is_read: bool) -> None:
        self._is_read[url] = is_read or self._is_read.get(url, False)

    def look_at_frames(self, is_visible: Callable[[str], bool]) -> None:
        """A frame counts as visible if it ever was, as under one of the page's tabs."""
        frames = {each.frame for each in self._standing() if each.frame and each.about.kind == "frame"}
        self._visible.update(filter(is_visible, frames - self._visible))

    def report(self) -> tuple[FailedRequest, ...]:
        """Where we cannot see whether an answer is read, as in a worker, we take it that it is."""
        return tuple(
            replace(
                self._with_status(each),
                answer_read=self._is_read.get(each.about.url, True),
                visible=each.about.kind == "frame" and each.frame in self._visible,
            )
            for each in self._standing()
        )

    def _standing(self) -> list[_Attempt]:
        answered = self._frames_come | {each.name for each in self._attempts.values() if each.is_answered}
        return [each for name, each in list(self._failed.items()) if name not in answered]

    def _begin(self, key: str, params: Message) -> None:
        request, initiator, kind = params["request"], params.get("initiator", {}), params.get("type", "Other")
        url = request["url"]
        if initiator.get("type") == "preflight":
            self._preflights[initiator.get("requestId", "")] = key
        elif key in self._attempts:
            return  # a redirect, which keeps the address that the page asked for
        elif kind in _KINDS and url.startswith("http") and (kind, initiator.get("type")) != ("Other", "other"):
            # A library from elsewhere may send what the site's own script asks of it.
            callers = [
                initiator.get("url"),
                *(each["url"] for each in initiator.get("stack", {}).get("callFrames", ())),
            ]
            is_asked_by_own = any(map(self._is_own, filter(None, callers)))
            about = FailedRequest(url, _KINDS[kind], own_site=self._is_own(url), asked_by_own_script=is_asked_by_own)
            self._attempts[key] = _Attempt(
                request_name(url, request.get("postData", "")), about, params.get("frameId"), key
            )

    def _on_response(self, attempt: _Attempt, response: Message) -> None:
        if response["status"] >= 400:
            self._fail(attempt, status=response["status"])
        else:  # a frame gets a blank page from us whatever became of it
            attempt.is_answered = attempt.about.kind != "frame" and not is_stand_in(response["headers"])

    def _with_status(self, attempt: _Attempt) -> FailedRequest:
        """An error page seldom has the headers that would let another site's script see it."""
        status = self._statuses.get(attempt.key) or self._statuses.get(self._preflights.get(attempt.key, ""))
        return replace(attempt.about, status=status, error=None) if status else attempt.about

    def _fail(
        self,
        attempt: _Attempt,
        status: int | None = None,
        error: str | None = None,
        timed_out: bool = False,
        no_such_host: bool = False,
    ) -> None:
        attempt.about = replace(
            attempt.about, status=status, error=error, timed_out=timed_out, no_such_host=no_such_host
        )
        attempt.is_answered = False
        self._failed[attempt.name] = attempt


def request_name(url: str, body: str = "") -> _Name:
    return _CACHE_BUSTER.sub("", url.partition("#")[0]), body
