"""urllib3's connections, made to keep a deadline and to stay off private addresses.

urllib3's own timeouts start again with each byte that arrives, so a watchdog shuts the socket of an overdue request.
"""

from __future__ import annotations

import http.client
import ipaddress
import os
import socket
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util.connection import create_connection

from longinus.model import Reason, Unreadable
from longinus.web.access import Proxy

_current = threading.local()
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
        return list(dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)))
    except UnicodeError as error:
        raise socket.gaierror(socket.EAI_NONAME, "not a valid host name") from error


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
    for address in addresses[:-1]:
        try:
            return create_connection((address, port), seconds / len(addresses), socket_options=options)
        except OSError:
            continue
    return create_connection((addresses[-1], port), seconds / len(addresses), socket_options=options)


@dataclass(eq=False)
class Exchange:
    """One request and its response."""

    deadline: float
    public_only: bool
    sock: Any = None
    reused: bool = True  # a kept connection may have been closed by the server, through no fault of the page

    @property
    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0.001)

    @property
    def overdue(self) -> bool:
        return time.monotonic() >= self.deadline - 0.01


class _FinalResponse(http.client.HTTPResponse):
    """http.client skips only a 100. After a 103, the connection's next request would get this one's answer."""

    def _read_status(self) -> tuple[str, int, str]:
        version, status, reason = super()._read_status()  # type: ignore[misc]
        return version, 100 if status < 200 else status, reason


class _Watched(HTTPConnection):
    response_class = _FinalResponse

    def _new_conn(self) -> socket.socket:
        exchange: Exchange = _current.exchange
        exchange.reused = False
        sock = exchange.sock = connect(self._dns_host, self.port, exchange.seconds_left, exchange.public_only)
        sock.settimeout(exchange.seconds_left)
        return sock

    def getresponse(self) -> urllib3.HTTPResponse:  # type: ignore[override]
        _current.exchange.sock = getattr(self.sock, "socket", self.sock)  # TLS inside TLS wraps its socket
        return super().getresponse()


class _WatchedTLS(_Watched, HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Watched


class _TLSPool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _WatchedTLS

    def _validate_conn(self, conn: Any) -> None:
        # As urllib3's, less the warning for each request that --insecure would print.
        if conn.is_closed:
            conn.connect()


class Transport:
    def __init__(self, connections: int, insecure: bool) -> None:
        self._connections, self._insecure = connections, insecure
        self._managers: dict[tuple[Any, ...], urllib3.PoolManager] = {}
        self._open: set[Exchange] = set()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="longinus-watchdog", daemon=True).start()

    @cached_property
    def tls(self) -> ssl.SSLContext:
        context = urllib3.util.create_urllib3_context(cert_reqs=ssl.CERT_NONE if self._insecure else None)
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # browsers accept what this would refuse
        if not self._insecure:
            import certifi

            context.load_default_certs()
            bundle = os.environ.get("REQUESTS_CA_BUNDLE", "")
            if os.path.isfile(bundle) or not context.cert_store_stats()["x509_ca"]:
                context.load_verify_locations(bundle if os.path.isfile(bundle) else certifi.where())
        return context

    def manager(self, scheme: str, proxy: Proxy | None, public_only: bool) -> urllib3.PoolManager:
        """A request that is `public_only` never gets a connection that was made without that check."""
        key = (scheme, public_only, proxy and proxy.url, *(proxy.headers.values() if proxy else ()))
        with self._lock:
            if key not in self._managers:
                options: dict[str, Any] = {"num_pools": 64, "maxsize": self._connections}
                if scheme == "https" or (proxy and proxy.url.startswith("https")):
                    options |= {"ssl_context": self.tls, "cert_reqs": self.tls.verify_mode}
                if proxy and scheme == "https" and proxy.url.startswith("https"):
                    options["proxy_ssl_context"] = self.tls
                self._managers[key] = manager = (
                    urllib3.ProxyManager(proxy.url, proxy_headers=proxy.headers, **options)
                    if proxy
                    else urllib3.PoolManager(**options)
                )
                manager.pool_classes_by_scheme = {"http": _Pool, "https": _TLSPool}
            return self._managers[key]

    @contextmanager
    def exchange(self, deadline: float, public_only: bool) -> Iterator[Exchange]:
        exchange = _current.exchange = Exchange(deadline, public_only)
        with self._lock:
            if self._closed.is_set():
                raise ConnectionAbortedError("the hunt has stopped")
            self._open.add(exchange)
        try:
            yield exchange
        finally:
            with self._lock:
                self._open.discard(exchange)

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
