"""URLs as a browser reads them, and the one spelling under which a hunt knows each page."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote, unquote_plus

from ada_url import join_url, normalize_url

_PARTS = re.compile(r"(https?|file)://(?:([^/]*)@)?((\[[^\]]*\]|[^/:]*)[^/]*)([^?#]*)(?:\?([^#]*))?(?:#(.*))?", re.S)
_TRACKING = re.compile(r"(?:utm_[^=]*|gclid|fbclid|jsessionid|phpsessid|cfid|cftoken)(?:=|$)", re.I)
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*", re.I)
_MAY_CHANGE = re.compile(r"[?#;@]")
# As most links are: it has nothing that a browser would escape or drop, so it is only added to its folder or its root.
_PLAIN_PATH = re.compile(r"/?(?:[\w-][\w.-]*(?:/|\Z))*", re.ASCII)
_SURROGATE = re.compile("[\ud800-\udfff]")


class Parts(NamedTuple):
    scheme: str
    userinfo: str
    authority: str  # the host and its port
    host: str
    path: str
    query: str
    fragment: str
    site: str  # the host, less a leading www.

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def named_port(self) -> str:
        """Empty for its scheme's usual one."""
        return self.authority[len(self.host) + 1 :]

    @property
    def port(self) -> int:
        return int(self.named_port or (443 if self.scheme == "https" else 80))

    @property
    def target(self) -> str:
        return f"{self.path}?{self.query}" if self.query else self.path


@lru_cache(16384)
def split(url: str) -> Parts:
    """The parts of a URL that `resolve` gave, or of a file. Those of any other kind of URL are empty."""
    found = _PARTS.match(url)
    if not found:
        return Parts(*[""] * 8)
    return Parts._make((*found.groups(""), found[4].removeprefix("www.").removesuffix(".")))


def resolve(href: str, base: str | None = None, encoding: str = "utf-8") -> str | None:
    """The http(s) URL that a browser would request for `href` on a page at `base`, or None."""
    if base and href and _PLAIN_PATH.fullmatch(href) and (start := _start(base, "/" if href[0] == "/" else "./")):
        return start + href.removeprefix("/")
    if not href.isascii():
        href = _SURROGATE.sub("\ufffd", href)
        if not encoding.startswith("utf"):
            href = _in_legacy_encoding(href, encoding)
    return _joined(base, href)


def _joined(base: str | None, href: str) -> str | None:
    try:
        url = join_url(base, href) if base else normalize_url(href)
    except ValueError:
        return None
    return url if url.startswith(("http://", "https://")) else None


_start = lru_cache(256)(_joined)


def _in_legacy_encoding(href: str, encoding: str) -> str:
    """A browser writes a query, unlike a path, in the encoding of the page."""

    def escaped(run: re.Match[str]) -> str:
        return quote(run[0].encode(encoding, "xmlcharrefreplace"), safe="")

    rest, sharp, fragment = href.partition("#")
    path, mark, query = rest.partition("?")
    return path + mark + re.sub(r"[^\x00-\x7f]+", escaped, query) + sharp + fragment


def canonical(url: str) -> str:
    """A resolved URL less what does not change its page: a password, tracking, and a fragment that is no route."""
    if not _MAY_CHANGE.search(url):
        return url
    parts = split(url)
    query = "&".join(pair for pair in parts.query.split("&") if not _TRACKING.match(pair))
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    return parts.origin + _PATH_SESSION.sub("", parts.path) + (query and f"?{query}") + (route and f"#{route}")


def is_for_tracking(fragment: str) -> bool:
    return fragment.startswith("xtor=") or bool(_TRACKING.match(fragment))


def with_fragment_of(link: str, page: str) -> str:
    return f"{page}#{link.partition('#')[2]}"


def stripped(url: str, whole_query: bool, names: Container[str]) -> str:
    """A canonical URL without its query, or without some of its parameters."""
    if "?" not in url:
        return url
    parts = split(url)
    pairs = [] if whole_query else parts.query.split("&")
    query = "&".join(pair for pair in pairs if unquote_plus(pair.partition("=")[0]) not in names)
    return parts.origin + parts.path + (query and f"?{query}") + (parts.fragment and f"#{parts.fragment}")


def referer(page: str, url: str) -> str | None:
    """What a browser tells `url` of the page that led there: all of its address, its origin alone, or nothing."""
    here, there = split(page), split(url)
    if here.scheme not in ("http", "https") or (here.scheme, there.scheme) == ("https", "http"):
        return None
    return here.origin + (here.target if here.origin == there.origin and len(page) <= 4096 else "/")


def segments(url: str) -> list[str]:
    """Those of its path and then of its route, decoded."""
    parts = split(url)
    return [unquote(each) for each in f"{parts.path}/{parts.fragment.lstrip('!').partition('?')[0]}".split("/") if each]


@lru_cache(4096)
def parameters(url: str) -> tuple[tuple[str, str], ...]:
    """The names and values of its query and then of its route's, decoded. Some programs part them by semicolons."""
    parts = split(url)
    pairs = (pair.partition("=") for pair in re.split("[&;]", f"{parts.query}&{parts.fragment.partition('?')[2]}"))
    return tuple((unquote_plus(name), unquote_plus(value)) for name, _, value in pairs if name)


@lru_cache(4096)
def enclosing(url: str) -> frozenset[str]:
    """The folders of its host in which it lies, decoded. Its own path counts as one.

    A folder may be narrowed to one port and to one parameter, as `:8080/profile.php/?id=7` is. `:/` has the usual port.
    """
    parts = split(url)
    path = unquote(f"{parts.path}/")
    return frozenset(
        port + path[: slash.end()] + query
        for port in ("", f":{parts.named_port}")
        for slash in re.finditer("/", path)
        for query in ("", *(f"?{name}={value}" for name, value in parameters(url)))
    )


def lies_in(url: str, folder: str) -> bool:
    return folder == "/" or unquote(folder) in enclosing(url)


def pattern(url: str) -> str:
    """A regular expression for the addresses of its kind: the same path, whatever its numbers and its query."""
    parts = split(url)
    return re.sub(r"%[\dA-F]{2}|(\d+)", lambda run: r"\d+" if run[1] else run[0], re.escape(parts.path[:200]))


def is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return False
    return True


def with_www(url: str) -> str:
    """The `www.` form of a URL, if its host can have one."""
    host = split(url).host
    return url if host.startswith("www.") or is_address(host) else url.replace("://", "://www.", 1)


def extension(url: str) -> str:
    name = split(url).path.rpartition("/")[2]
    return name.rpartition(".")[2].lower() if "." in name else ""
