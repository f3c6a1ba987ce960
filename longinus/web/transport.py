"""urllib3's connections, made to keep a deadline and to stay off private addresses.

urllib3's own timeouts start again with each byte that arrives, so a watchdog shuts the socket of an overdue request.
The one private part of urllib3 that is used here is `_new_conn`. Should it ever not be called, no request is sent.
"""

from __future__ import annotations

import ipaddress
import socket
import ssl
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, cast

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util.connection import create_connection

from longinus import machine, urls
from longinus.model import LonginusError, Reason, Unreadable
from longinus.threads import on_the_network
from longinus.web.access import Proxy
from longinus.web.head import LenientResponse
from longinus.web.tls import Trust

_current = threading.local()
_NO_RETRIES = urllib3.Retry(False, redirect=False)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_private(address: str) -> bool:
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        ip = ip.ipv4_mapped or ip.sixtofour or (ipaddress.IPv4Address(int(ip) % 2**32) if ip in _NAT64 else ip)
    return not ip.is_global or ip.is_multicast or (isinstance(ip, ipaddress.IPv6Address) and ip.is_site_local)


def lookup(host: str) -> list[str]:
    host = host.strip("[]")
    if host.rstrip(".").endswith(".localhost"):  # as browsers do, whatever the resolver thinks
        host = "localhost"
    try:
        with on_the_network():
            found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except UnicodeError as error:
        raise socket.gaierror(socket.EAI_NONAME, "not a valid host name") from error
    except socket.gaierror:
        socket.socket().close()  # a resolver that can open no file says only that the name is unknown
        raise
    return list(dict.fromkeys(str(info[4][0]) for info in found))


def is_private_host(host: str) -> bool:
    """A name that does not resolve here counts as public: a proxy may know it."""
    try:
        return any(map(is_private, lookup(host)))
    except OSError:
        return False


def refusal(host: str) -> Unreadable:
    return Unreadable(Reason.PRIVATE_ADDRESS, f"{host} is a private address; pass --allow-private to request it")


def connect(host: str, port: int, seconds: float, public_only: bool) -> socket.socket:
    """Connects to the very addresses that were checked, so that a name cannot change its answer in between."""
    addresses = lookup(host)
    if public_only and any(map(is_private, addresses)):
        raise refusal(host)
    options: list[tuple[int, int, int | bytes]] = [(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)]
    with on_the_network():
        for address in addresses[:-1]:
            with suppress(OSError):
                return create_connection((address, port), seconds / len(addresses), socket_options=options)
        return create_connection((addresses[-1], port), seconds / len(addresses), socket_options=options)


@dataclass(eq=False)
class Exchange:
    """One request and its response."""

    url: urls.Parts
    proxy: Proxy | None
    public_only: bool
    deadline: float
    trust: Trust
    wants_certificate: bool = False  # and nothing else: it is not checked, and no request is sent
    sock: Any = None
    reused: bool = True  # a kept connection may have been closed by the server, through no fault of the page

    @property
    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0.001)

    @property
    def overdue(self) -> bool:
        return time.monotonic() >= self.deadline - 0.01


class _Certificate(Exception):
    """Carries it out of urllib3."""


class _Watched(HTTPConnection):
    response_class = LenientResponse

    def __init__(self, host: str, *arguments: Any, **options: Any) -> None:
        super().__init__(host, *arguments, **options)
        self._name = host  # with any final dot, which matters to the look-up

    def _new_conn(self) -> socket.socket:
        exchange: Exchange = _current.exchange
        exchange.reused = False
        public_only = exchange.public_only and not exchange.proxy
        sock = exchange.sock = connect(self._name, self.port, exchange.seconds_left, public_only)
        sock.settimeout(exchange.seconds_left)
        return sock

    def connect(self) -> None:
        _current.exchange.sock = None
        super().connect()
        if not _current.exchange.sock:
            raise LonginusError('Longinus cannot guard this version of urllib3. Run: pip install "urllib3<2.9"')

    def putrequest(self, method: str, url: str, *arguments: Any, **options: Any) -> None:
        """urllib3 has escaped the address anew, and a server may take it for another than the one a browser sends."""
        parts = _current.exchange.url
        exact = parts.target if url.startswith("/") else parts.origin + parts.target
        super().putrequest(method, exact, *arguments, **options)

    def getresponse(self) -> urllib3.HTTPResponse:  # type: ignore[override]
        _current.exchange.sock = getattr(self.sock, "socket", self.sock)  # TLS inside TLS wraps its socket
        return super().getresponse()


class _WatchedTLS(_Watched, HTTPSConnection):
    def connect(self) -> None:
        exchange: Exchange = _current.exchange
        exchange.trust.prepare(self, exchange.url.host if exchange.url.scheme == "https" else self.host)
        super().connect()
        if exchange.wants_certificate:
            raise _Certificate(cast(ssl.SSLSocket, self.sock).getpeercert(binary_form=True))
        self.is_verified = True  # or --insecure would print a warning for each request


class _PlainPool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Watched


class _TLSPool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _WatchedTLS


class Transport:
    def __init__(self, connections: int, insecure: bool) -> None:
        self._connections, self.trust = connections, Trust(insecure)
        self._managers: dict[tuple[Any, ...], urllib3.PoolManager] = {}
        self._open: set[Exchange] = set()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="longinus-watchdog", daemon=True).start()

    @contextmanager
    def exchange(self, url: str, proxy: Proxy | None, public_only: bool, deadline: float) -> Iterator[Exchange]:
        exchange = _current.exchange = Exchange(urls.split(url), proxy, public_only, deadline, self.trust)
        with self._lock:
            if self._closed.is_set():
                raise ConnectionAbortedError("the hunt has stopped")
            self._open.add(exchange)
        try:
            yield exchange
        finally:
            with self._lock:
                self._open.discard(exchange)

    @contextmanager
    def send(
        self, exchange: Exchange, method: str, body: bytes | None, headers: Mapping[str, str]
    ) -> Iterator[urllib3.BaseHTTPResponse]:
        """The reply, with its body still to be read."""
        reply = self._manager(exchange).urlopen(
            method,
            exchange.url.origin + "/",
            body=body,
            headers=headers,
            timeout=exchange.seconds_left,
            redirect=False,
            retries=_NO_RETRIES,
            preload_content=False,
        )
        exchange.reused = False
        try:
            yield reply
        finally:
            reply.close()
            reply.release_conn()

    def certificate(self, url: str, proxy: Proxy | None, public_only: bool, deadline: float) -> bytes:
        """The one that the server of an https URL shows, whether it is valid or not."""
        with self.exchange(url, proxy, public_only, deadline) as exchange:
            exchange.trust, exchange.wants_certificate = Trust(insecure=True), True
            try:
                with self.send(exchange, "GET", None, {}):
                    raise AssertionError("a connection for a certificate was used for a request")
            except _Certificate as certificate:
                return bytes(certificate.args[0])

    def _manager(self, exchange: Exchange) -> urllib3.PoolManager:
        """A request never gets a connection that was made with fewer checks than it needs."""
        proxy = exchange.proxy
        way = (proxy.url, *proxy.headers.values()) if proxy else ()
        key = (exchange.url.scheme, exchange.public_only, exchange.wants_certificate, *way)
        with self._lock:
            if key not in self._managers:
                hosts = max(min(machine.file_limit() / 64, 64), 1)  # whose idle connections are kept
                options: dict[str, Any] = {"num_pools": int(hosts), "maxsize": self._connections}
                if proxy and proxy.url.startswith("https"):
                    options["proxy_ssl_context"] = self.trust.context()
                self._managers[key] = manager = (
                    urllib3.ProxyManager(proxy.url, proxy_headers=proxy.headers, **options)
                    if proxy
                    else urllib3.PoolManager(**options)
                )
                manager.pool_classes_by_scheme = {"http": _PlainPool, "https": _TLSPool}
            return self._managers[key]

    def _watch(self) -> None:
        while not self._closed.wait(0.1):
            self._cut(everything=False)

    def _cut(self, everything: bool) -> None:
        with self._lock:
            for exchange in self._open:
                if exchange.sock and (everything or exchange.overdue):
                    with suppress(OSError):
                        socket.socket.shutdown(exchange.sock, socket.SHUT_RDWR)

    def close(self) -> None:
        self._closed.set()
        self._cut(everything=True)
        for manager in list(self._managers.values()):
            manager.clear()
