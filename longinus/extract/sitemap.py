"""The URLs that a sitemap or a feed lists. Real ones are often not well formed, so no XML parser reads them."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from longinus import urls
from longinus.extract.formats import GZIP, decode
from longinus.model import Reason, Unreadable

MAX_BYTES = 50 * 2**20  # the protocol's own limit

_ROOTS = ("urlset", "sitemapindex", "rss", "feed", "rdf")
# By the names of its parent and itself: an element whose text is a page's address, or that has one in an attribute.
_IN_TEXT = {("url", "loc"), ("urlset", "loc"), ("item", "link"), ("item", "comments"), ("item", "origlink")}
_IN_ATTRIBUTE = {
    ("item", "enclosure"): "url",
    ("item", "content"): "url",
    ("entry", "content"): "src",
    ("rdf", "item"): "about",
    ("seq", "li"): "resource",
}
_TO_A_PAGE = ("alternate", "enclosure", "related", "via", "replies", "amphtml")  # kinds of link, unlike "edit"
_TO_MORE_ENTRIES = ("next", "prev-archive")
_HEAD = 4096  # bytes, by which a sitemap is known
_SITEMAP_ROOT = re.compile(
    r"(?:\s|<\?[^<>]*>|<!--(?:[^-]|-(?!->))*-->|<![^-<>][^<>]*>)*<(?:[\w-]+:)?(?:urlset|sitemapindex)[\s/>]"
)
_ONLY_ADDRESSES = re.compile(r"\s*(?:https?://\S+[ \t]*[\r\n]\s*)+", re.I)
_DEEPEST = 32
_TOKEN = re.compile(
    r"<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<(?P<tag>[^<>]+)>|(?P<text>[^<]+)|<+(?=<)|<", re.S
)
_ATTRIBUTE = re.compile(r"""\s(?:[\w-]+:)?([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
# Only XML's own: to HTML, the bare `&copy=1` of a query is a sign.
_ESCAPE = re.compile(r"&(?:(amp|lt|gt|quot|apos)|#(\d{1,7})|#[xX]([\da-fA-F]{1,6}));")
_SIGNS = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}


@dataclass(frozen=True)
class Sitemap:
    pages: list[str]
    sitemaps: list[str]
    cut: bool  # it ends early, so that it may list more


class _Element(NamedTuple):
    parent: str
    name: str  # in lower case and without its prefix, as the others are
    attributes: dict[str, str]
    base: str
    text: str = ""


def is_sitemap(body: bytes) -> bool:
    """By its start alone: a list of pages or of sitemaps, in XML or plain text, gzipped or not. A feed is none."""
    head = body[:_HEAD]
    for _ in range(2):
        if head.startswith(GZIP):
            with suppress(zlib.error):
                head = zlib.decompressobj(31).decompress(head, _HEAD)
    # What tells is ASCII, also in UTF-16.
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("latin-1")
    whole_lines = start + "\n" if len(head) < _HEAD else start[: max(start.rfind("\n"), start.rfind("\r")) + 1]
    return bool(_SITEMAP_ROOT.match(start) or _ONLY_ADDRESSES.fullmatch(whole_lines))


def read_sitemap(body: bytes, url: str) -> Sitemap:
    """Reads XML, an index, a feed or plain text, gzipped or not. Anything else is `Unreadable`."""
    cut = False
    for _ in range(2):  # some servers compress a .gz again
        if body.startswith(GZIP):
            body, short = _inflate(body)
            cut |= short
    text = decode(body[:MAX_BYTES])[0]
    cut |= len(body) > MAX_BYTES
    sitemap = _read_json_feed(text, url) or _read_xml(text, url, cut) or _read_lines(text, cut)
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
                    if not GZIP.startswith(data[:2]):
                        return bytes(out), False
                    inflater = zlib.decompressobj(31)
                out += inflater.decompress(data, MAX_BYTES + 1 - len(out))
                if len(out) > MAX_BYTES:
                    return bytes(out), True
                data = inflater.unused_data
    return bytes(out), not inflater.eof


def _read_xml(text: str, url: str, cut: bool) -> Sitemap | None:
    start = _root_in(text)
    if start is None:
        return None
    pages: list[str | None] = []
    sitemaps: list[str | None] = []
    unclosed: list[_Element] = []
    for element in _elements(text, start, url, unclosed):
        if page := _page_in(element).strip():
            pages.append(urls.resolve(page, element.base))
        elif sitemap := _sitemap_in(element).strip():
            sitemaps.append(urls.resolve(sitemap, element.base))
    return Sitemap(_each_once(pages), _each_once(sitemaps), cut or bool(unclosed))


def _root_in(text: str) -> int | None:
    """Where it starts. A program's warnings may stand before it."""
    for token in _TOKEN.finditer(text):
        name = _name_in(token["tag"] or "")[1]
        if name in ("html", "head", "body"):
            return None
        if name in _ROOTS and token["tag"][0] != "/":
            return token.start()
    return None


def _name_in(tag: str) -> tuple[str, str]:
    """Its prefix and its name."""
    prefix, _, name = "".join(tag.strip("/").split(None, 1)[:1]).lower().rpartition(":")
    return prefix, name


def _elements(text: str, start: int, url: str, path: list[_Element]) -> Iterator[_Element]:
    """Each as it starts, if it has attributes, and with its text as it ends. `path` holds those that are open."""
    said: list[str] = []
    for token in _TOKEN.finditer(text, start):
        tag = token["tag"]
        if tag is None:
            said.append(token["cdata"] or _unescape(token["text"] or ""))
            continue
        if tag[0] in "?!":
            continue
        prefix, name = _name_in(tag)
        if prefix in ("image", "video") or not (path or name in _ROOTS):
            pass
        elif tag[0] == "/":
            yield from _close(name, "".join(said), path)
        else:
            element = _open(tag, name, path[-1] if path else _Element("", "", {}, url))
            if element.attributes:
                yield element
            if tag[-1] != "/":
                path[_DEEPEST:] = [element]
        said.clear()


def _open(tag: str, name: str, parent: _Element) -> _Element:
    attributes = {key.lower(): _unescape(double or single) for key, double, single in _ATTRIBUTE.findall(tag)}
    base = urls.resolve(attributes["base"], parent.base) if "base" in attributes else None
    return _Element(parent.name, name, attributes, base or parent.base)


def _close(name: str, text: str, path: list[_Element]) -> Iterator[_Element]:
    if path and path[-1].name == name:
        yield path.pop()._replace(text=text)
    elif any(each.name == name for each in path):
        while path.pop().name != name:
            pass


def _page_in(element: _Element) -> str:
    parent, name, attributes, _, text = element
    if name == "link" and "href" in attributes and parent in ("url", "item", "entry"):
        return attributes["href"] if attributes.get("rel", "alternate") in _TO_A_PAGE else ""
    if name == "guid":
        is_address = attributes.get("ispermalink", "").lower() != "false" and re.match(r"\s*(https?:/)?/", text, re.I)
        return text if is_address else ""
    if attribute := _IN_ATTRIBUTE.get((parent, name)):
        return attributes.get(attribute, "")
    return text if (parent, name) in _IN_TEXT else ""


def _sitemap_in(element: _Element) -> str:
    parent, name, attributes, _, text = element
    if name == "link" and parent in ("feed", "channel") and attributes.get("rel") in _TO_MORE_ENTRIES:
        return attributes.get("href", "")
    return text if (parent, name) == ("sitemap", "loc") else ""


def _read_json_feed(text: str, url: str) -> Sitemap | None:
    if not text.lstrip().startswith("{") or "jsonfeed.org" not in text:
        return None
    try:
        feed = json.loads(text)
        entries = [each for item in feed["items"] for each in (item, *(item.get("attachments") or ()))]
        pages = [urls.resolve(each[key], url) for each in entries for key in ("url", "external_url") if each.get(key)]
        more = [urls.resolve(feed["next_url"], url)] if feed.get("next_url") else []
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return Sitemap(_each_once(pages), _each_once(more), cut=False)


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
    return Sitemap(_each_once([urls.resolve(each) for each in listed]), [], cut)


def _each_once(found: list[str | None]) -> list[str]:
    return list(dict.fromkeys(urls.canonical(url) for url in found if url))
