"""The URLs that a sitemap lists. Real ones are often not well formed, so no XML parser reads them."""

from __future__ import annotations

import re
import zlib
from contextlib import suppress
from dataclasses import dataclass

from longinus import urls
from longinus.extract.formats import decode
from longinus.model import Reason, Unreadable

MAX_BYTES = 50 * 2**20  # the protocol's own limit

_ROOTS = ("urlset", "sitemapindex", "rss", "feed", "rdf")
_PLACES = {("url", "loc"), ("sitemap", "loc"), ("urlset", "loc"), ("item", "link")}
_DEEPEST = 32
_TOKEN = re.compile(
    r"<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<(?P<tag>[^<>]+)>|(?P<text>[^<]+)|<+(?=<)|<", re.S
)
_ATTRIBUTE = re.compile(r"""\s(href|rel)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
# Only XML's own: to HTML, the bare `&copy=1` of a query is a sign.
_ESCAPE = re.compile(r"&(?:(amp|lt|gt|quot|apos)|#(\d{1,7})|#[xX]([\da-fA-F]{1,6}));")
_SIGNS = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}


@dataclass(frozen=True)
class Sitemap:
    pages: list[str]
    sitemaps: list[str]
    cut: bool  # it ends early, so that it may list more


def read_sitemap(body: bytes, url: str) -> Sitemap:
    """Reads XML, an index, a feed or plain text, gzipped or not. Anything else is `Unreadable`."""
    cut = False
    for _ in range(2):  # some servers compress a .gz again
        if body.startswith(b"\x1f\x8b"):
            body, short = _inflate(body)
            cut |= short
    text = decode(body[:MAX_BYTES])[0]
    cut |= len(body) > MAX_BYTES
    sitemap = _read_xml(text, url, cut) or _read_lines(text, cut)
    if sitemap is None:
        raise Unreadable(Reason.UNSUPPORTED, "it is not a sitemap, a feed or a list of URLs")
    return sitemap


def _inflate(body: bytes) -> tuple[bytes, bool]:
    """As much as can be had, and whether that is less than all."""
    out, inflater = bytearray(), zlib.decompressobj(31)
    with suppress(zlib.error):
        for at in range(0, len(body), 4096):
            data = body[at : at + 4096]
            while data:
                if inflater.eof:
                    if not b"\x1f\x8b".startswith(data[:2]):
                        return bytes(out), False
                    inflater = zlib.decompressobj(31)
                out += inflater.decompress(data, MAX_BYTES + 1 - len(out))
                if len(out) > MAX_BYTES:
                    return bytes(out), True
                data = inflater.unused_data
    return bytes(out), not inflater.eof


def _read_xml(text: str, url: str, cut: bool) -> Sitemap | None:
    pages: list[str] = []
    sitemaps: list[str] = []
    path: list[str] = []  # the open elements, without prefixes
    said: list[str] = []
    root = ""
    for token in _TOKEN.finditer(text):
        tag = token["tag"]
        if tag is None:
            said.append(token["cdata"] or _unescape(token["text"] or ""))
            continue
        prefix, _, name = "".join(tag.strip("/").split(None, 1)[:1]).lower().rpartition(":")
        if tag[0] in "?!":
            continue
        if not root and name in ("html", "head", "body"):
            return None
        if prefix in ("image", "video") or not (path or name in _ROOTS):
            pass
        elif tag[0] == "/":
            if tuple(path[-2:]) in _PLACES and path[-1] == name:
                (sitemaps if path[-2] == "sitemap" else pages).append("".join(said))
            while name in path and path.pop() != name:
                pass
        else:
            root = root or name
            if name == "link" and path[-1:] == ["entry"]:
                attributes = {key: _unescape(double or single) for key, double, single in _ATTRIBUTE.findall(tag)}
                if attributes.get("rel", "alternate") == "alternate":
                    pages.append(attributes.get("href", ""))
            if tag[-1] != "/":
                path[_DEEPEST:] = [name]
        said.clear()
    return Sitemap(_resolved(pages, url), _resolved(sitemaps, url), cut or bool(path)) if root else None


def _unescape(text: str) -> str:
    def sign(found: re.Match[str]) -> str:
        return _SIGNS.get(found[1]) or chr(min(int(found[2]) if found[2] else int(found[3], 16), 0x10FFFF))

    return _ESCAPE.sub(sign, text) if "&" in text else text


def _read_lines(text: str, cut: bool) -> Sitemap | None:
    whole = text.rpartition("\n")[0] if cut else text
    lines = [line for line in map(str.strip, whole.splitlines()) if line and not line.startswith("#")]
    listed = [line for line in lines if line.lower().startswith(("http://", "https://"))]
    if not listed or len(listed) < len(lines) / 2 or lines[0].startswith("<"):
        return None
    return Sitemap(_resolved(listed, None), [], cut)


def _resolved(listed: list[str], base: str | None) -> list[str]:
    found = (urls.resolve(href, base) for href in map(str.strip, listed) if href)
    return list(dict.fromkeys(urls.canonical(url) for url in found if url))
