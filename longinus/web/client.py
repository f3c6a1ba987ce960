"""One HTTP request, with a deadline and a cap on its size. Redirects are the caller's to follow."""

from __future__ import annotations

import http.client
import time
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from urllib.parse import quote

import urllib3

from longinus import urls
from longinus.extract.formats import NOT_TEXT, SNIFF_BYTES, Format, sniff
from longinus.model import Reason, Unreadable
from longinus.rules import choices
from longinus.settings import Settings
from longinus.web import failures, transport
from longinus.web.access import Proxies, Proxy, pasted_cookies
from longinus.web.cookies import Jar
from longinus.web.private_hosts import PrivateHosts
from longinus.web.transport import Exchange, Transport

READABLE = frozenset(Format) - NOT_TEXT - {Format.UNKNOWN}
_ERRORS = (OSError, http.client.HTTPException, urllib3.exceptions.HTTPError, ValueError)
_ERROR_PAGE_BYTES = 2**18  # enough to tell a bot check
_CERTIFICATE_BYTES, _CERTIFICATE_REDIRECTS = 2**16, 3


class Request(NamedTuple):
    url: str
    public_only: bool  # private addresses are refused
    method: str = "GET"
    body: bytes | None = None
    headers: Mapping[str, str] = {}
    wanted: Container[Format] = READABLE  # of any other body only the start is read
    first_bytes: int | None = None  # read no more than about this, and call that no fault
    referer: str | None = None  # the page that led here
    follows_redirects: bool = False  # as a page's does, which can take a choice along
    keeps_cookies: bool = True  # those of its reply, for the rest of the hunt
    is_seed: bool = False  # so its reply may choose a language or a branch for the whole hunt
    cookies: tuple[tuple[str, str], ...] = ()  # for this request alone, in place of the hunt's of those names
    is_anonymous: bool = False  # it goes without the hunt's cookies


@dataclass(frozen=True)
class Response:
    url: str
    status: int
    headers: urllib3.HTTPHeaderDict
    body: bytes = field(repr=False)
    format: Format
    cut: Unreadable | None = None  # why the body is not whole
    held: tuple[str, ...] = ()  # its Set-Cookie headers that make a choice, and that the hunt has not taken
    captured_at: float | None = None  # if it comes from an archive

    @property
    def content_type(self) -> str:
        return self.headers.get("Content-Type", "")

    @property
    def location(self) -> str | None:
        """Where a redirect leads, if it is one and a browser could follow it."""
        value = self.headers.getlist("Location")
        if not value or self.status not in (301, 302, 303, 307, 308):
            return None
        # http.client reads headers as Latin-1, where a browser escapes their bytes.
        target = urls.resolve("".join(c if c.isascii() else quote(c, encoding="latin-1") for c in value[0]), self.url)
        fragment = urls.split(self.url).fragment
        return f"{target}#{fragment}" if target and fragment and "#" not in target else target


class Client:
    def __init__(self, settings: Settings, jar: Jar, credentials: Mapping[str, Mapping[str, str]]) -> None:
        self.jar = jar
        self.pasted_cookies = pasted_cookies(credentials)  # for whoever fills the jar
        self.credentials = {
            origin: {name: value for name, value in headers.items() if name != "Cookie"}
            for origin, headers in credentials.items()
        }
        self.signed_in = bool(credentials or settings.cookies or settings.login)
        self.proxies = Proxies(settings.proxy)
        self.transport = Transport(settings.threads + settings.per_host, settings.insecure)
        self._settings = settings
        self._behind_proxy = PrivateHosts()
        self._headers = {
            "User-Agent": _on_the_wire(settings.user_agent),
            "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
            "Accept-Language": "en-US,en;q=0.9,*;q=0.5",
            "Accept-Encoding": urllib3.util.make_headers(accept_encoding=True)["accept-encoding"],
        }

    def send(self, request: Request, deadline: float) -> Response:
        """Any status is a response. No response at all is `Unreadable`."""
        try:
            return self._send(request, deadline)
        except failures.NoIssuer:
            if not self._fetch_intermediates(request, deadline):
                raise
        return self._send(request, deadline)

    def _send(self, request: Request, deadline: float) -> Response:
        proxy = self.proxy_for(urls.split(request.url), request.public_only)
        while True:
            exchange = None
            try:
                with self.transport.exchange(request.url, proxy, request.public_only, deadline) as exchange:
                    return self._exchange(request, exchange)
            except _ERRORS as error:
                stale = isinstance(error, urllib3.exceptions.ProtocolError) and request.method == "GET"
                if not (stale and exchange and exchange.reused and not exchange.overdue):
                    raise failures.explain(error, bool(exchange and exchange.overdue), proxy) from None

    def is_private(self, url: str) -> bool:
        parts = urls.split(url)
        if self.proxies.is_for(parts.scheme, parts.authority):
            return self._behind_proxy.is_private(parts.host)
        return transport.is_private_host(parts.host)

    def proxy_for(self, parts: urls.Parts, public_only: bool) -> Proxy | None:
        """A proxy would connect to a private address for us, so that is refused here."""
        proxy = self.proxies.pick(parts.scheme, parts.authority)
        if proxy and public_only and self._behind_proxy.is_private(parts.host):
            raise transport.refusal(parts.host)
        return proxy

    def _exchange(self, request: Request, exchange: Exchange) -> Response:
        with self.transport.send(exchange, request.method, request.body, self._headers_for(request)) as reply:
            if exchange.proxy and reply.status == 401 and "proxy" in reply.headers.get("Server", "").lower():
                reply.status = 407  # what tinyproxy means by it
            held = self._take_cookies(request, reply)
            response = self._read(request, reply, exchange)
            return replace(response, held=held) if held else response

    def _take_cookies(self, request: Request, reply: urllib3.BaseHTTPResponse) -> tuple[str, ...]:
        """Gives those that are held."""
        if not (request.keeps_cookies and (cookies := reply.headers.getlist("Set-Cookie"))):
            return ()
        held = [
            each for each in cookies if choices.is_held(*choices.pair(each), request.url, request.follows_redirects)
        ]
        held = [] if request.is_seed else held
        self.jar.receive(request.url, [each for each in cookies if each not in held])
        return tuple(held)

    def _fetch_intermediates(self, request: Request, deadline: float) -> bool:
        """As a browser does when a server leaves them out. They are fetched under the guards of `request`."""
        from longinus.web.intermediates import find_intermediates

        def fetch(address: str) -> bytes:
            url = urls.resolve(address)
            with suppress(Unreadable):
                for _ in range(_CERTIFICATE_REDIRECTS + 1):
                    if not url or not url.startswith("http:"):
                        break
                    asked = Request(url, request.public_only, wanted=frozenset(Format), first_bytes=_CERTIFICATE_BYTES)
                    if not (url := (response := self._send(asked, deadline)).location):
                        return response.body
            return b""

        found = []
        with suppress(*_ERRORS):
            proxy = self.proxy_for(urls.split(request.url), request.public_only)
            leaf = self.transport.certificate(request.url, proxy, request.public_only, deadline)
            found = find_intermediates(leaf, fetch)
        if found:
            self.transport.trust.add_intermediates(urls.split(request.url).host, found)
        return bool(found)

    def _headers_for(self, request: Request) -> dict[str, str]:
        own = self.credentials.get(urls.split(request.url).origin, {})
        given = {name: _on_the_wire(value) for name, value in (*request.headers.items(), *own.items())}
        given.pop("Cookie", None)
        if cookies := self._cookies_for(request):
            given["Cookie"] = cookies
        if request.referer and (referer := urls.referer(request.referer, request.url)):
            given.setdefault("Referer", referer)
        return self._headers | given

    def _cookies_for(self, request: Request) -> str:
        """A request that we make for the browser brings the browser's own."""
        if "Cookie" in request.headers:
            header = _on_the_wire(self.jar.less_pasted(request.headers["Cookie"], request.url))
        else:
            header = "" if request.is_anonymous else self.jar.header(request.url) or ""
        chosen = dict(request.cookies)
        others = [pair for pair in header.split("; ") if pair and pair.partition("=")[0] not in chosen]
        return "; ".join([*others, *map("=".join, request.cookies)])

    def _read(self, request: Request, reply: urllib3.BaseHTTPResponse, exchange: Exchange) -> Response:
        content_type, extension = reply.headers.get("Content-Type", ""), urls.extension(request.url)
        enough = request.first_bytes if reply.status < 300 else _ERROR_PAGE_BYTES
        body, kind, cut = bytearray(), None, None
        try:
            while chunk := reply.read1(2**16):
                body += chunk
                if kind is None and len(body) >= SNIFF_BYTES:
                    kind = sniff(bytes(body[:SNIFF_BYTES]), content_type, extension)
                if (kind and kind not in request.wanted) or (enough and len(body) >= enough):
                    break
                if not enough and len(body) > self._settings.max_bytes:
                    raise Unreadable(Reason.TOO_LARGE, f"over {self._settings.max_size:g} MB; --max-size allows more")
                if time.monotonic() > exchange.deadline:
                    raise TimeoutError
            # Where a body ends with its connection, the watchdog's cut looks like that end.
            if exchange.overdue and reply.length_remaining != 0:
                raise TimeoutError
            if body and not chunk and _inflates_still(reply):
                cut = Unreadable(Reason.NETWORK, "its compressed body breaks off", retry=True)
        except _ERRORS as error:
            cut = failures.explain(error, exchange.overdue, None)
        kind = kind or sniff(bytes(body), content_type, extension)
        return Response(request.url, reply.status, reply.headers, bytes(body), kind, cut)

    def close(self) -> None:
        self.transport.close()


def _inflates_still(reply: urllib3.BaseHTTPResponse) -> bool:
    """urllib3 takes a gzip or deflate stream that breaks off for a whole one. Junk after a whole one is no fault.

    Only its private parts tell, so its version is bounded, and a test fails if they change.
    """
    decoder = getattr(reply, "_decoder", None)
    return not getattr(decoder, "_state", 0) and not getattr(getattr(decoder, "_obj", None), "eof", True)


def _on_the_wire(value: str) -> str:
    return value if value.isascii() else value.encode(errors="replace").decode("latin-1")
