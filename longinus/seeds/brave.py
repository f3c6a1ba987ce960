"""Brave's search API."""

from __future__ import annotations

import itertools
import json
import os
import re
from collections.abc import Callable, Mapping
from time import sleep
from typing import Any
from urllib.parse import urlencode

from longinus.model import LonginusError, UsageError
from longinus.rules.pages import is_passing_error
from longinus.web import failures

KEY_HEADER = "X-Subscription-Token"

# Takes a URL and headers, and gives the status, headers and body.
Get = Callable[[str, dict[str, str]], tuple[int, Mapping[str, str], bytes]]

_PAGES, _PAGE_SIZE = 10, 20  # the most that it gives
_TRIES = 4
_LONGEST_WAIT = 60


def endpoint() -> str:
    return os.environ.get("LONGINUS_BRAVE_URL") or "https://api.search.brave.com/res/v1/web/search"


class Brave:
    def __init__(self, get: Get) -> None:
        self._get, self._key = get, os.environ.get("BRAVE_API_KEY", "").strip()
        if not re.fullmatch(r"[!-~]+", self._key):
            fault = "has characters that no key has" if self._key else "is not set"
            raise UsageError(
                f"--search brave needs a key in the environment variable BRAVE_API_KEY, which {fault}. "
                "Get one at https://brave.com/search/api/, or use --search auto, which needs none."
            )
        self._wait = 0.0
        self._finished: set[str] = set()

    def ask(self, keyword: str, page: int) -> list[Any]:
        if page > _PAGES or keyword in self._finished:
            return []
        # Left on, the spelling check would search for another word.
        query = {"q": keyword, "count": _PAGE_SIZE, "offset": page - 1, "spellcheck": "false"}
        body = self._request(f"{endpoint()}?{urlencode(query)}", keyword)
        try:
            reply = json.loads(body)
            if (reply.get("query") or {}).get("more_results_available") is False:
                self._finished.add(keyword)  # each request is paid for
            return [row.get("url") for row in (reply.get("web") or {}).get("results") or ()]
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise LonginusError("Brave did not answer with its JSON. Check any proxy, or try again later.") from None

    def _request(self, url: str, keyword: str) -> bytes:
        for tries in itertools.count(1):
            sleep(self._wait)
            status, headers, body = self._get(url, {KEY_HEADER: self._key})
            resets = _resets(headers)
            self._wait = max((reset for reset in resets if reset <= _LONGEST_WAIT), default=0)
            if status == 200:
                break
            asked = max(*resets, failures.retry_after(headers) or 0, 0) if status == 429 else 0
            if asked > _LONGEST_WAIT:
                raise LonginusError(
                    f"Brave answered 429: the key's quota is used up for the next {asked / 3600:.1f} hours. "
                    "Wait, change the plan, or use --search auto."
                )
            if tries == _TRIES or not is_passing_error(status):
                raise LonginusError(f"Brave answered {failures.status_line(status)}. {_advice(status, body, keyword)}.")
            self._wait = max(self._wait, asked, 2 ** (tries - 1))
        return body


def _resets(headers: Mapping[str, str]) -> list[float]:
    """The seconds until each limit that is used up starts again. A limit of 0 is none."""
    limits, left, resets = (
        re.findall(r"\d+(?:\.\d+)?", headers.get(f"X-RateLimit-{name}", "")) for name in ("Limit", "Remaining", "Reset")
    )
    windows = zip(limits or itertools.repeat(""), left, resets, strict=False)
    return [float(reset) for limit, remaining, reset in windows if remaining == "0" and limit != "0"]


def _advice(status: int, body: bytes, keyword: str) -> str:
    """Never quotes the reply, which may repeat the key."""
    if status in (401, 402, 403) or (status == 422 and b"token" in body.lower()):
        return "It refuses the key: check BRAVE_API_KEY, and that its plan covers web search"
    if status == 422:
        return f"It refuses the key or the search for {keyword[:60]!r}: check BRAVE_API_KEY, or use fewer words"
    return "Try again later, or use --search auto"
