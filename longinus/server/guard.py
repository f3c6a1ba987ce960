"""Stands before the REST routes: only our own name, our own page, the token, and a small body get through."""

from __future__ import annotations

import asyncio
import hmac
import ipaddress
import re
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY, LARGEST_LIST = 2**20, 10 * 2**20
_BODY_SECONDS = 30
DOCS_FILES = "/docs/files"
# A browser cannot send the token for these, and they hold no job.
_OPEN_TO_ALL = re.compile(rf"/|/docs|/openapi\.json|{DOCS_FILES}/[\w.-]+")
_AUTHORITY = re.compile(r"(\[[\da-f:.]+\]|[\w.-]+)(?::\d{1,5})?")


@dataclass(frozen=True)
class Access:
    token: str | None = None
    names: frozenset[str] = frozenset()  # by which clients reach us, besides localhost
    public: bool = False  # we listen on more than loopback

    def knows(self, authority: str) -> bool:
        if not (found := _AUTHORITY.fullmatch(authority)):
            return False
        host = found[1].strip("[]").removesuffix(".")
        try:
            # Unlike a name, an address cannot be pointed at us by somebody else's DNS.
            return ipaddress.ip_address(host).is_loopback or self.public or host in self.names
        except ValueError:
            return host == "localhost" or host in self.names


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        largest = LARGEST_LIST if scope["path"] == "/lists" else LARGEST_BODY
        body = self._refusal(headers, scope["path"]) or await _body(headers, receive, largest)
        if isinstance(body, Response):
            return await body(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def again() -> Message:
            return unread.pop() if unread else await receive()

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                more = [(b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"DENY")]
                message["headers"] = [*message["headers"], *more, (b"cache-control", b"no-store")]
            await send(message)

        await self._app(scope, again, marked)

    def _refusal(self, headers: Headers, path: str) -> Response | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._access.knows(host):
            return _refused(403, "This server does not answer to that Host. If it is ours, add it to LONGINUS_HOSTS.")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return _refused(403, "A page from another Origin may not use this server. Open the server's own page.")
        if self._access.token and not _OPEN_TO_ALL.fullmatch(path):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            right = hmac.compare_digest(given.strip().encode(), self._access.token.encode())
            if scheme.lower() != "bearer" or not right:
                advice = "The token is missing or wrong. Send the header `Authorization: Bearer TOKEN`."
                return _refused(401, advice, {"WWW-Authenticate": "Bearer"})
        return None


async def _body(headers: Headers, receive: Receive, largest: int) -> bytes | Response:
    """Counted as it comes, since a chunked body declares no length."""
    too_large = _refused(413, f"The request is larger than {largest:,} bytes. Split it into several jobs.")
    if int(headers.get("content-length", 0)) > largest:
        return too_large

    async def read() -> bytes | Response:
        body = bytearray()
        while (message := await receive())["type"] == "http.request":
            body += message.get("body", b"")
            if len(body) > largest:
                return too_large
            if not message.get("more_body"):
                return bytes(body)
        return _refused(400, "The request was broken off.")

    try:
        return await asyncio.wait_for(read(), _BODY_SECONDS)
    except asyncio.TimeoutError:
        return _refused(408, f"The request's body did not arrive in {_BODY_SECONDS} s.", {"Connection": "close"})


def _refused(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)
