"""The one cookie jar that HTTP and the browser share. It follows RFC 6265, as browsers have amended it.

`http.cookiejar` follows the older Netscape rules: it renames `localhost`, knows no public suffixes, and takes a
date before 1970 for no date, so that a deleted cookie lives on.
"""

from __future__ import annotations

import ipaddress
import itertools
import re
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from functools import cache, lru_cache
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

# Chrome's limits, so that the browser keeps whatever we keep.
MAX_BYTES = 4096  # name and value together
MAX_ATTRIBUTE = 1024
MAX_PER_DOMAIN = 180
MAX_SECONDS = 400 * 86400

SAME_SITE = {"strict": "Strict", "lax": "Lax", "none": "None"}

Key = tuple[str, bool, str, str]

_SPACE = " \t"
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_UNSENDABLE = re.compile(r"[\x00-\x1f\x7f;]")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE_PARTS = {
    "time": re.compile(r"(\d\d?):(\d\d?):(\d\d?)(?!\d)"),
    "day": re.compile(r"\d\d?(?!\d)"),
    "month": re.compile("|".join(_MONTHS)),
    "year": re.compile(r"\d{2,4}(?!\d)"),
}


@dataclass(frozen=True)
class Cookie:
    """One cookie. `domain` has no leading dot and no brackets; `expires` is Unix time, or None for the session.

    Bytes that are not UTF-8 are kept as lone surrogates, so that the site gets them back as it sent them.
    `json.dumps` can store those; a text column cannot.

    A pasted cookie comes from the user's `Cookie` header. It has `origins`, and goes to no other.
    """

    name: str
    value: str
    domain: str
    path: str = "/"
    host_only: bool = True
    secure: bool = False
    http_only: bool = False
    same_site: str | None = None
    expires: float | None = None
    origins: tuple[str, ...] | None = None

    @property
    def key(self) -> Key:
        """A new cookie replaces the one that has the same key."""
        return (self.domain, self.host_only, self.path, self.name)

    def expired(self, now: float) -> bool:
        return self.expires is not None and self.expires <= now


class _StoredCookie(NamedTuple):
    serial: int  # the order of creation, which a new value does not change
    cookie: Cookie


class _Destination(NamedTuple):
    host: str
    path: str
    secure: bool
    origin: str


class Jar:
    """Cookies by domain, for any number of threads. `version` grows with each real change."""

    def __init__(self) -> None:
        self.version = 0
        self._domains: dict[str, dict[Key, _StoredCookie]] = {}
        self._changes: dict[Key, Cookie | None] = {}
        self._pasted_hosts: set[str] = set()
        self._serials = itertools.count()
        self.lock = threading.RLock()

    def header(self, url: str) -> str | None:
        """The `Cookie` header for a request, as the latin-1 string that `http.client` sends."""
        if not self._domains or not (target := _target(url)):
            return None
        now = time.time()
        with self.lock:
            entries = [entry for entry in self._near(target.host) if _goes_to(entry.cookie, target, now)]
        set_by_site = {cookie.name for _, cookie in entries if not cookie.origins}
        entries = [entry for entry in entries if not (entry.cookie.origins and entry.cookie.name in set_by_site)]
        entries.sort(key=lambda entry: (-len(entry.cookie.path), entry.serial))
        text = "; ".join(_pair(cookie) for _, cookie in entries)
        return _bytes(text).decode("latin-1") or None

    def less_pasted(self, header: str, url: str) -> str:
        """The browser's `Cookie` header without the pasted cookies of another origin. A browser ignores ports."""
        if not (target := _target(url)):
            return header
        with self.lock:
            near = [cookie for _, cookie in self._near(target.host)]
        withheld = {_pair(each) for each in near if each.origins and target.origin not in each.origins}
        return "; ".join(pair for pair in header.split("; ") if pair not in withheld)

    def receive(self, url: str, set_cookie_headers: list[str]) -> None:
        """Take a reply's `Set-Cookie` headers, as latin-1 strings. Those that a browser would ignore are ignored."""
        if not set_cookie_headers or not (target := _target(url)):
            return
        for header in set_cookie_headers:
            if cookie := _parse(header, target, time.time()):
                with self.lock:
                    if target.secure or not self._shadows_secure(cookie):
                        self.put(cookie)

    def put(self, cookie: Cookie) -> None:
        """Add or replace a cookie. An expired one deletes; one that is not `well_formed` is ignored."""
        now = time.time()
        if not cookie.expired(now) and not well_formed(cookie):
            return
        with self.lock:
            for rival in self._rivals(cookie):
                self.drop(rival.key)
            if cookie.expired(now):
                self.drop(cookie.key)
            else:
                self._store(cookie, now)

    def drop(self, key: Key) -> None:
        with self.lock:
            entries = self._domains.get(key[0], {})
            if entries.pop(key, None):
                self._changed(key, None)
                if not entries:
                    del self._domains[key[0]]

    def all(self) -> list[Cookie]:
        """Every live cookie, oldest first."""
        with self.lock:
            return _live([entry for entries in self._domains.values() for entry in entries.values()])

    def for_host(self, host: str) -> list[Cookie]:
        """Every live cookie that could go to this host or to another of its registered domain, oldest first."""
        host = host.lower().strip("[]")
        with self.lock:
            domains = [domain for domain in self._domains if same_registration(domain, host)]
            return _live([entry for domain in domains for entry in self._domains[domain].values()])

    def take_changes(self) -> dict[Key, Cookie | None]:
        """What changed since the last call. None stands for a cookie that is gone."""
        with self.lock:
            changes, self._changes = self._changes, {}
        return changes

    def _rivals(self, cookie: Cookie) -> list[Cookie]:
        """A pasted cookie does not say for which domain it was set, so its name alone tells what replaces it."""
        if cookie.origins:
            self._pasted_hosts.add(cookie.domain)
        hosts = [host for host in self._pasted_hosts if host.endswith(cookie.domain)]
        others = (other for host in hosts for _, other in self._near(host))
        return [other for other in others if other.key != cookie.key and _competes(cookie, other)]

    def _store(self, cookie: Cookie, now: float) -> None:
        entries = self._domains.setdefault(cookie.domain, {})
        old = entries.get(cookie.key)
        if old and _same(old.cookie, cookie):
            return
        if not old and len(entries) >= MAX_PER_DOMAIN:
            self.drop(min(entries.values(), key=lambda entry: _worth(entry, now)).cookie.key)
        entries[cookie.key] = _StoredCookie(old.serial if old else next(self._serials), cookie)
        self._changed(cookie.key, cookie)

    def _changed(self, key: Key, cookie: Cookie | None) -> None:
        self._changes[key] = cookie
        self.version += 1

    def _near(self, host: str) -> Iterator[_StoredCookie]:
        """The cookies of a host and of the domains above it."""
        while host:
            yield from self._domains.get(host, {}).values()
            host = "" if is_address(host) else host.partition(".")[2]

    def _shadows_secure(self, cookie: Cookie) -> bool:
        """Plain http may not replace, hide or delete a Secure cookie."""
        now = time.time()
        return any(
            old.secure and old.name == cookie.name and _path_matches(cookie.path, old.path) and not old.expired(now)
            for _, old in self._near(cookie.domain)
        )


def well_formed(cookie: Cookie) -> bool:
    """Whether a browser would store it. One that is not makes `Storage.setCookies` refuse its whole list."""
    name, text = cookie.name.lower(), cookie.name + cookie.value
    if not 0 < len(_bytes(text)) <= MAX_BYTES or _UNSENDABLE.search(text + cookie.path) or "=" in name:
        return False
    if not cookie.domain or not cookie.path.startswith("/") or len(quote(_bytes(cookie.path))) > MAX_ATTRIBUTE:
        return False
    if name != name.strip(" ") or cookie.value != cookie.value.strip(" "):
        return False
    if not name:
        return "=" not in cookie.value and not cookie.value.lower().startswith(("__host-", "__secure-"))
    if name.startswith(("__http-", "__host-http-")) and not (cookie.secure and cookie.http_only):
        return False
    if name.startswith("__host-"):
        return cookie.secure and cookie.host_only and cookie.path == "/"
    return cookie.secure or not name.startswith("__secure-")


def to_devtools(cookie: Cookie) -> dict[str, Any]:
    """A `CookieParam` for `Storage.setCookies`."""
    host = f"[{cookie.domain}]" if ":" in cookie.domain else cookie.domain
    param: dict[str, Any] = {
        "name": _bytes(cookie.name).decode(errors="replace"),
        "value": _bytes(cookie.value).decode(errors="replace"),
        "domain": host if cookie.host_only else f".{host}",  # only the dot tells the browser which kind it is
        "path": _bytes(cookie.path).decode(errors="replace"),
        "secure": cookie.secure,
        "httpOnly": cookie.http_only,
    }
    if cookie.same_site and (cookie.secure or cookie.same_site != "None"):  # Chrome drops an insecure None
        param["sameSite"] = cookie.same_site
    if cookie.expires is not None:
        param["expires"] = cookie.expires
    return param


def from_devtools(found: dict[str, Any]) -> Cookie:
    """A cookie as `Storage.getCookies` gives it."""
    expires = found.get("expires")
    return Cookie(
        name=found["name"],
        value=found["value"],
        domain=found["domain"].lstrip(".").strip("[]"),
        path=found.get("path", "/"),
        host_only=not found["domain"].startswith("."),
        secure=found.get("secure", False),
        http_only=found.get("httpOnly", False),
        same_site=found.get("sameSite"),
        expires=None if found.get("session") or expires is None or expires < 0 else float(expires),
    )


@lru_cache(maxsize=4096)
def is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


@lru_cache(maxsize=4096)
def registered_domain(host: str) -> str | None:
    """`example.co.uk` for `www.example.co.uk`. None for an address or a public suffix, which share no cookies."""
    if "." not in host or is_address(host):
        return None
    found: str | None = _public_suffixes().privatesuffix(host)
    return found


@cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


def same_registration(domain: str, host: str) -> bool:
    if domain == host:
        return True
    # The first test spares most hunts the loading of the list.
    if domain.split(".")[-2:] != host.split(".")[-2:]:
        return False
    return (registered_domain(domain) or domain) == (registered_domain(host) or host)


def _target(url: str) -> _Destination | None:
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if not (host := parts.hostname):
        return None
    is_secure = parts.scheme in ("https", "wss") or _is_loopback(host)
    return _Destination(host, parts.path or "/", is_secure, f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}")


@lru_cache(maxsize=4096)
def _is_loopback(host: str) -> bool:
    return ipaddress.ip_address(host).is_loopback if is_address(host) else host.rpartition(".")[2] == "localhost"


def _goes_to(cookie: Cookie, target: _Destination, now: float) -> bool:
    return (
        (not cookie.host_only or cookie.domain == target.host)
        and (target.secure or not cookie.secure)
        and _path_matches(target.path, cookie.path)
        and not cookie.expired(now)
        and (not cookie.origins or target.origin in cookie.origins)
    )


def _competes(one: Cookie, other: Cookie) -> bool:
    """Whether one is pasted, and the site has set the other in its place, perhaps for a wider domain."""
    pasted, own = (one, other) if one.origins else (other, one)
    covers = own.domain == pasted.domain or (not own.host_only and pasted.domain.endswith(f".{own.domain}"))
    return bool(pasted.origins) and not own.origins and own.name == pasted.name and own.path == "/" and covers


def _pair(cookie: Cookie) -> str:
    return f"{cookie.name}={cookie.value}" if cookie.name else cookie.value


def _path_matches(path: str, prefix: str) -> bool:
    return path.startswith(prefix) and (path == prefix or prefix.endswith("/") or path[len(prefix)] == "/")


def _live(entries: list[_StoredCookie]) -> list[Cookie]:
    now = time.time()
    return [cookie for _, cookie in sorted(entries) if not cookie.expired(now)]


def _same(old: Cookie, new: Cookie) -> bool:
    """The browser rounds times, and a cookie that has only been there and back has not changed."""
    if old.expires is not None and new.expires is not None and abs(old.expires - new.expires) < 1:
        return old == replace(new, expires=old.expires)
    return old == new


def _worth(entry: _StoredCookie, now: float) -> tuple[bool, bool, int]:
    """A flood of cookies pushes out the expired, then the oldest, and last those that look like a sign-in."""
    return (not entry.cookie.expired(now), entry.cookie.secure or entry.cookie.http_only, entry.serial)


def _bytes(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:  # half of a UTF-16 pair, which JSON can hold
        return text.encode(errors="replace")


def _parse(header: str, target: _Destination, now: float) -> Cookie | None:
    """The cookie that a `Set-Cookie` header asks for, if this host may set it."""
    text = header.encode("latin-1", "replace").decode(errors="surrogateescape")
    text = re.sub(r"\r?\n[ \t]+", " ", text)  # http.client leaves a folded header folded
    if _CONTROL.search(text):
        return None
    pair, *rest = text.split(";")
    name, value = pair.split("=", 1) if "=" in pair else ("", pair)
    attributes = {
        word.strip(_SPACE).lower(): setting.strip(_SPACE)
        for word, _, setting in (part.partition("=") for part in rest)
        if len(setting) <= MAX_ATTRIBUTE
    }

    secure = "secure" in attributes
    if secure and not target.secure:
        return None
    domain = attributes.get("domain", "").removeprefix(".").lower().strip("[]")
    shared = bool(domain and registered_domain(domain))
    if domain not in ("", target.host) and not (
        shared and target.host.endswith(f".{domain}") and same_registration(domain, target.host)
    ):
        return None
    path = attributes.get("path", "")
    same_site = SAME_SITE.get(attributes.get("samesite", "").lower())
    return Cookie(
        name=name.strip(_SPACE),
        value=value.strip(_SPACE),
        domain=domain or target.host,
        path=path if path.startswith("/") else target.path.rpartition("/")[0] or "/",
        host_only=not shared,
        secure=secure,
        http_only="httponly" in attributes,
        same_site=same_site if secure or same_site != "None" else None,
        expires=_expiry(attributes, now),
    )


def _expiry(attributes: dict[str, str], now: float) -> float | None:
    if re.fullmatch(r"[-+]?[0-9]+", age := attributes.get("max-age", "")):
        return now + min(int(age), MAX_SECONDS) if int(age) > 0 else 0.0
    date = _parse_date(attributes.get("expires", ""))
    return None if date is None else min(date, now + MAX_SECONDS)


def _parse_date(text: str) -> float | None:
    """RFC 6265, 5.1.1: the parts of a date may come in any order, with anything between them."""
    found: dict[str, re.Match[str]] = {}
    for token in re.findall(r"[0-9a-z:]+", text.lower()):
        for part, pattern in _DATE_PARTS.items():
            if part not in found and (match := pattern.match(token)):
                found[part] = match
                break
    if len(found) < len(_DATE_PARTS):
        return None
    year, month, day = int(found["year"][0]), _MONTHS.index(found["month"][0]) + 1, int(found["day"][0])
    year += 2000 if year < 70 and len(found["year"][0]) < 4 else 1900 if 70 <= year < 100 else 0
    hour, minute, second = map(int, found["time"].groups())
    try:
        return datetime(year, month, day, hour, minute, second, tzinfo=timezone.utc).timestamp()
    except ValueError:
        return None
