"""The HTTP server of a sink. Being the user's own, it may have a private address."""

from __future__ import annotations

import base64
import time
from collections.abc import Mapping
from http.client import HTTPException
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

import urllib3

from longinus import urls
from longinus.model import VERSION, Reason
from longinus.rules.pages import is_passing_error
from longinus.sinks.sink import ANSWER_SECONDS, Outage, Refusal
from longinus.web import failures
from longinus.web.access import Proxies
from longinus.web.transport import Transport

_LONGEST_ANSWER = 2**24


class Answer(NamedTuple):
    status: int
    body: bytes
    retry_after: float | None


class Endpoint:
    def __init__(self, url: str, takes_api_key: bool = False) -> None:
        if not (resolved := urls.resolve(url)):
            raise ValueError("is not a valid URL")
        self.parts = urls.split(resolved)
        self._headers = {"User-Agent": f"Longinus/{VERSION}"}
        user, _, password = (userinfo := self.parts.userinfo).partition(":")
        if takes_api_key and user == "ApiKey":
            self._headers["Authorization"] = f"ApiKey {quote(unquote_to_bytes(password), '/+=')}"
        elif userinfo:
            pair = unquote_to_bytes(userinfo if ":" in userinfo else f"{userinfo}:")
            self._headers["Authorization"] = f"Basic {base64.b64encode(pair).decode()}"
        self._proxy = Proxies(()).pick(self.parts.scheme, self.parts.authority)
        self._transport: Transport | None = None

    def ask(self, method: str, target: str, body: str, headers: dict[str, str]) -> Answer:
        """Any status is an answer. A redirect is never followed: it could take the password, or the results, away."""
        transport = self._transport = self._transport or Transport(1, insecure=False)
        deadline = time.monotonic() + ANSWER_SECONDS
        with transport.exchange(self.parts.origin + target, self._proxy, False, deadline) as exchange:
            try:
                with transport.send(exchange, method, body.encode(), self._headers | headers) as reply:
                    return Answer(reply.status, reply.read(_LONGEST_ANSWER), failures.retry_after(reply.headers))
            except (urllib3.exceptions.HTTPError, HTTPException, OSError) as error:
                failure = failures.explain(error, exchange.overdue, self._proxy)
        what = failure.detail.partition(";")[0]  # the advice after it is for pages
        if failure.reason == Reason.TLS:
            raise Refusal(f"{what}. Check http or https in --to, or set SSL_CERT_FILE to its issuer's certificate")
        raise Outage(what)

    def close(self) -> None:
        if self._transport:
            self._transport.close()


def check_status(answer: Answer, advice: Mapping[int, str], why: str = "") -> None:
    """`advice` is what to add for a status."""
    if 200 <= (status := answer.status) < 300:
        return
    what = f"it answered {failures.status_line(status)}{why and f' ({why})'}"
    if is_passing_error(status):
        raise Outage(what, answer.retry_after)
    if 300 <= status < 400:
        raise Refusal(f"{what}, and no redirect is followed. Give --to the address that it has moved to")
    suspect = "the user and password" if status in (401, 403) else "the address"
    raise Refusal(f"{what}. Check {suspect} in --to{advice.get(status, '')}")
