"""What lets a request in: the user's headers and passwords, and their proxies."""

from __future__ import annotations

import base64
import ipaddress
import itertools
import logging
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from longinus import urls
from longinus.model import UsageError
from longinus.settings import Settings, proxy_url
from longinus.web.cookies import MAX_BYTES, Cookie, well_formed

_HAS_SYSTEM_PROXY = sys.platform in ("darwin", "win32")

log = logging.getLogger("longinus")


def _basic(user_and_password: str) -> str:
    return "Basic " + base64.b64encode(user_and_password.encode(errors="surrogateescape")).decode()


def credentials(settings: Settings, typed: Iterable[str]) -> dict[str, dict[str, str]]:
    """The headers for each origin that may have them: those typed, and their https and `www.` forms."""
    common = {name.strip().title(): value.strip() for name, _, value in (h.partition(":") for h in settings.header)}
    if settings.auth:
        common["Authorization"] = _basic(settings.auth)
    by_origin: dict[str, dict[str, str]] = {}
    for parts in map(urls.split, typed):
        own = unquote(parts.userinfo)
        headers = common | ({"Authorization": _basic(own if ":" in own else f"{own}:")} if own else {})
        for origin in (parts.origin, f"https://{parts.authority}") if headers else ():
            by_origin[origin] = by_origin[urls.with_www(origin)] = by_origin.get(origin, {}) | headers
    return by_origin


def pasted_cookies(by_origin: Mapping[str, Mapping[str, str]]) -> list[Cookie]:
    """Those of the user's `Cookie` header, for each host that may have them."""
    origins: dict[tuple[str, str], list[str]] = defaultdict(list)
    for origin, headers in by_origin.items():
        if header := headers.get("Cookie"):
            origins[urls.split(origin).host.strip("[]"), header].append(origin)
    found: dict[tuple[str, str], Cookie] = {}
    for (host, header), allowed in origins.items():
        for pair in filter(str.strip, header.split(";")):
            cookie = _pasted_cookie(pair, host, tuple(allowed))
            found.setdefault((host, cookie.name), cookie)  # of two, a browser puts the more specific first
    return list(found.values())


def _pasted_cookie(pair: str, host: str, origins: tuple[str, ...]) -> Cookie:
    name, value = map(str.strip, pair.split("=", 1) if "=" in pair else ("", pair))
    has_prefix = name.lower().startswith(("__secure-", "__host-", "__http-"))
    cookie = Cookie(
        name,
        value,
        host,
        secure=has_prefix or all(origin.startswith("https:") for origin in origins),
        http_only=name.lower().startswith(("__http-", "__host-http-")),
        origins=origins,
    )
    if not well_formed(cookie):
        raise UsageError(
            f"No browser would keep the cookie {name[:40]!r} of the Cookie header: it is malformed, "
            f"or over {MAX_BYTES:,} bytes. Copy the header again."
        )
    return cookie


class Proxy(NamedTuple):
    url: str  # without its password
    headers: dict[str, str]
    given: str

    @classmethod
    def parse(cls, url: str) -> Proxy:
        scheme, _, rest = url.partition("://")
        userinfo, _, authority = rest.rpartition("@")
        headers = {"Proxy-Authorization": _basic(unquote(userinfo))} if userinfo else {}
        return cls(f"{scheme.lower()}://{authority.rstrip('/')}/", headers, url)


class Proxies:
    """The proxy for each request: those of `--proxy` in turn, else the environment's, else the system's."""

    def __init__(self, given: Iterable[str]) -> None:
        self._given = [Proxy.parse(url) for url in given]
        self._turn = itertools.count()
        self._by_scheme = {} if self._given else {scheme: _from_environment(scheme) for scheme in ("http", "https")}
        self._except = _variable("no_proxy")
        self._is_direct: Callable[[str], bool] = lambda _: False
        if _HAS_SYSTEM_PROXY and not self and not self._except:
            self._by_scheme = {scheme: _from_system(scheme) for scheme in ("http", "https")}
            self._is_direct = lru_cache(4096)(_system_excepts)

    def __bool__(self) -> bool:
        return bool(self._given or any(self._by_scheme.values()))

    def is_for(self, scheme: str, authority: str) -> bool:
        if self._given:
            return True
        return bool(self._by_scheme[scheme]) and not (
            _is_excepted(authority, self._except) or self._is_direct(authority)
        )

    def pick(self, scheme: str, authority: str) -> Proxy | None:
        if self._given:
            return self._given[next(self._turn) % len(self._given)]
        return self._by_scheme[scheme] if self.is_for(scheme, authority) else None


def _variable(name: str) -> str:
    return os.environ.get(name) or os.environ.get(name.upper()) or ""


def _from_environment(scheme: str) -> Proxy | None:
    name = next((name for name in (f"{scheme}_proxy", "all_proxy") if _variable(name)), None)
    try:
        return Proxy.parse(proxy_url(_variable(name))) if name else None
    except ValueError as error:
        raise UsageError(f"The environment variable {name} {error}. Mend it, or pass --proxy.") from None


def _from_system(scheme: str) -> Proxy | None:
    """Only a fixed proxy is known here. A proxy script (PAC) is not read."""
    from urllib.request import getproxies

    try:
        return Proxy.parse(proxy_url(url)) if (url := getproxies().get(scheme)) else None
    except ValueError:
        log.warning("The system's proxy for %s is no HTTP proxy, and is not used. Name one with --proxy.", scheme)
        return None


def _system_excepts(authority: str) -> bool:
    """A browser never asks a proxy for this machine, whatever the list says."""
    from urllib.request import proxy_bypass

    return _is_excepted(authority, "localhost 127.0.0.0/8 ::1") or bool(proxy_bypass(authority))


def _is_excepted(authority: str, exceptions: str) -> bool:
    host = urls.split(f"http://{authority}/").host.strip("[]")
    for entry in exceptions.lower().replace(",", " ").split():
        name = entry.lstrip("*.")
        if entry == "*" or name in (host, authority) or host.endswith(f".{name}"):
            return True
        try:
            if ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False):
                return True
        except ValueError:
            continue
    return False
