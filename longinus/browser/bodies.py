"""Takes from the browser the scripts, style sheets and data replies that a page has loaded from its own site."""

from __future__ import annotations

import base64
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from longinus.activity import FileKind, LoadedFile
from longinus.browser.devtools import DevTools, Message, Overdue, Refused
from longinus.browser.stand_ins import is_stand_in

_KINDS: dict[str, FileKind] = {"Script": "script", "Stylesheet": "style", "XHR": "data", "Fetch": "data"}


class _Kept(NamedTuple):
    """A body that the browser keeps until the tab leaves the page."""

    url: str
    kind: FileKind
    media_type: str
    session: str


class Bodies:
    def __init__(self, is_own: Callable[[str], bool], wants: Callable[[str, str], bool], max_bytes: int) -> None:
        self._is_own, self._wants, self._room = is_own, wants, max_bytes
        self._coming: dict[str, _Kept] = {}
        self._whole: dict[str, _Kept] = {}
        self._taken: dict[LoadedFile, None] = {}  # in their order

    def on_event(self, method: str, params: Message, session: str) -> None:
        if method == "Network.responseReceived" and (kind := _KINDS.get(params["type"])):
            response = params["response"]
            is_the_file = response["status"] < 400 or kind == "data"
            if is_the_file and self._is_own(response["url"]) and not is_stand_in(response["headers"]):
                self._coming[params["requestId"]] = _Kept(response["url"], kind, response["mimeType"], session)
        elif method == "Network.loadingFinished" and params["requestId"] in self._coming:
            self._whole[params["requestId"]] = self._coming.pop(params["requestId"])

    def take(self, devtools: DevTools, deadline: float) -> None:
        """At the end of a load. All are asked for at once, so that they cost one round trip."""
        whole, self._whole = self._whole, {}
        wanted = {each for each in {(kept.url, kept.kind) for kept in whole.values()} if self._wants(*each)}
        asked = [
            (kept, devtools.ask("Network.getResponseBody", {"requestId": key}, kept.session))
            for key, kept in whole.items()
            if (kept.url, kept.kind) in wanted
        ]
        for kept, number in asked:
            with suppress(Refused, Overdue):  # it was larger than --max-size, or its worker has ended
                self._keep(kept, devtools.answer(number, deadline))

    def report(self) -> tuple[LoadedFile, ...]:
        return tuple(self._taken)

    def _keep(self, kept: _Kept, told: Message) -> None:
        if told["base64Encoded"]:
            file = LoadedFile(kept.url, kept.kind, kept.media_type, base64.b64decode(told["body"]))
        else:  # the browser has decoded it
            body = str(told["body"]).encode(errors="replace")
            file = LoadedFile(kept.url, kept.kind, f"{kept.media_type}; charset=utf-8", body)
        if file.body and file not in self._taken and len(file.body) <= self._room:
            self._room -= len(file.body)
            self._taken[file] = None
