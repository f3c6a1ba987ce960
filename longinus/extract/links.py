"""The links of an HTML page, with what its markup shows of each."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longinus import urls
from longinus.extract.fragments import anchors_in, may_be_a_page, names_an_element
from longinus.model import Link, Sign
from longinus.rules.documents import shown_by_markup
from longinus.rules.harm import guarded_by_token

_ASSIGNED_URL = re.compile(
    r"""\blocation(?:(?:\.href)?\s*=(?!=)|\.(?:assign|replace)\s*\()\s*(["'`])((?:(?!\1|\$\{).)+)\1(?!\s*\+)"""
)
_ESCAPE = re.compile(r"\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))")
_USUAL_ATTRIBUTES = frozenset("href class id title rel target name style accesskey aria-label aria-current".split())
_NAMES_A_METHOD = re.compile(r"(?:data-(?:[\w-]+-)?)?(?:method|verb)|data-(?:request|ajax|http)-type")
_IS_A_METHOD = re.compile(r"(?:data-)?(?:hx|ic|up)-(?:post|put|patch|delete)(?:-\w+)?|data-(?:post|request)")
_STARTS_A_PATH = re.compile(r"[\w.-]+(?![\w.+-]*:)|/|https?://")
_in_folder = lru_cache(20_000)(urls.resolve)
_TURNS = frozenset(("next", "prev", "previous"))
_CONFIRMS = re.compile(r"""confirm(?!ed)|are you sure|return \w+\(.*\?\s*["']""")


def hrefs_of(tree: LexborHTMLParser, lowered: str) -> Iterator[Link]:
    """The links as the page spells them. `lowered` is its source in lower case."""
    has_notes = any(sign in lowered for sign in ("-only", "hidden", "reader", "icon"))
    for node in tree.tags("a") + (tree.tags("area") if "<area" in lowered else []):
        attributes = node.attributes
        if (href := attributes.get("href") or attributes.get("xlink:href")) is not None:
            # Dropped early, since most links of a long page differ only by fragment.
            page, _, fragment = href.partition("#")
            href = href if fragment.startswith(("/", "!")) or page.endswith(" ") else page
            nofollow = "nofollow" in (attributes.get("rel") or "").lower()
            yield (
                Link(href, False, label_of(node, attributes, has_notes), nofollow, sign_of(attributes))
                if href
                else Link("")
            )
    if "onclick" in lowered:
        for node in tree.css("[onclick]"):
            attributes = node.attributes
            for found in _ASSIGNED_URL.finditer(attributes["onclick"] or ""):
                yield Link(_unescaped(found[2]), label=label_of(node, attributes), sign=sign_of(attributes))
    yield from _embedded(tree, lowered)


def _embedded(tree: LexborHTMLParser, lowered: str) -> Iterator[Link]:
    if "<embed" in lowered or "<object" in lowered:
        for node in tree.css("embed[src], object[data]"):
            if href := node.attributes.get("src" if node.tag == "embed" else "data"):
                yield Link(href, embedded=True)
    if "<track" in lowered:
        # A track of metadata is for a script, and no reader sees it.
        for node in tree.css('track[src]:not([kind="metadata" i])'):
            if href := node.attributes["src"]:
                yield Link(href, embedded=True)


def related(heads: Iterable[Mapping[str, str | None]]) -> Iterator[Link]:
    """Of `<link>` elements or `Link:` headers, those to the next page, the last, another language or a sitemap."""
    for each in heads:
        kinds = (each.get("rel") or "").lower().split()
        is_page = not _TURNS.isdisjoint(kinds) or ("alternate" in kinds and "hreflang" in each and "type" not in each)
        if (is_page or "sitemap" in kinds) and (href := each.get("href")):
            yield Link(href, sign=None if is_page else Sign.SITEMAP)


def in_header(value: str) -> Iterator[dict[str, str | None]]:
    """The links of a `Link:` header, each as the attributes that a `<link>` would have."""
    for href, rest in re.findall(r"""<([^<>]*)>((?:"[^"]*"|[^<"])*)""", value):
        pairs = re.findall(r""";\s*(\w+)\s*=\s*(?:"([^"]*)"|([^;,\s]*))""", rest)
        yield {name.lower(): quoted or bare for name, quoted, bare in pairs} | {"href": href}


def with_fragments(tree: LexborHTMLParser, source: str, base: str, has_scripts: bool) -> tuple[Link, ...]:
    """The links whose fragment may be a page of its own. They keep that fragment."""
    found: dict[str, Link] = {}
    anchors, folder = anchors_in(source) if has_scripts else frozenset(), _folder(base)
    for node in tree.css('a[href*="#"]' if has_scripts else 'a[href*="#"]:not([href^="#"])'):
        attributes = node.attributes
        page, _, fragment = (href := (attributes["href"] or "").strip()).partition("#")
        if href in found or (not page and names_an_element(fragment, anchors)) or not may_be_a_page(fragment):
            continue
        if (url := _resolved(page, base, folder, "utf-8")) and not sign_of(attributes):
            found[href] = Link(f"{urls.canonical(url.partition('#')[0])}#{fragment}", False, node.text()[:80].strip())
    return tuple(found.values())


def label_of(node: LexborNode, attributes: Mapping[str, str | None], has_notes: bool = True) -> str:
    """Its text or, where that is only an icon, what a screen reader would say."""
    text = " ".join(node.text().split(None, 16))[:80]
    if len(text) > 2:
        # An icon's name or a screen reader's note may stand beside the words that everyone sees.
        own = " ".join(node.text(deep=False).split()) if has_notes else ""
        return f"{own}\n{text}" if 0 < len(own) < min(len(text), 30) else text
    inner = node.css_first("[alt], [title], [aria-label]")
    for source in (attributes, inner.attributes if inner else {}):
        for name in ("aria-label", "title", "alt", "value"):
            if said := " ".join((source.get(name) or "").split())[:80]:
                return f"{text}\n{said}" if text.isalnum() else said
    return text


def sign_of(attributes: Mapping[str, str | None]) -> Sign | None:
    if _USUAL_ATTRIBUTES.issuperset(attributes) and "onfirm" not in (attributes.get("class") or ""):
        return None
    sign = Sign.DOCUMENT if "href" in attributes and shown_by_markup(attributes) else None
    for name, value in attributes.items():
        value = (value or "").lower()
        if _IS_A_METHOD.fullmatch(name) or (
            _NAMES_A_METHOD.fullmatch(name) and value in ("post", "put", "patch", "delete")
        ):
            return Sign.POSTS
        if name == "onclick" and ".submit()" in value:
            return Sign.POSTS
        says_how = (
            name == "class" or name.endswith(("click", "submit")) or (name.startswith("data-") and "/" not in value)
        )
        if "confirm" in name or (says_how and _CONFIRMS.search(value)):
            sign = Sign.ACTS
    return sign


def _unescaped(literal: str) -> str:
    """What a string in JavaScript stands for."""
    return _ESCAPE.sub(lambda found: found[3] or chr(int(found[1] or found[2], 16)), literal)


def resolved(links: list[Link], base: str, encoding: str = "utf-8", page: str = "") -> tuple[Link, ...]:
    """`links` as canonical URLs, each once, without those that are not http(s). `page` has them, if not `base`."""
    folder = _folder(base)
    targets = {href: _resolved(href, base, folder, encoding) for href in {link.url for link in links}}
    found = merged(Link._make((urls.canonical(url), *link[1:])) for link in links if (url := targets[link.url]))
    for url in guarded_by_token(list(found), page or base):
        if not found[url].embedded:
            found[url] = found[url]._replace(sign=Sign.ACTS)
    return tuple(found.values())


def _folder(base: str) -> str:
    return base.partition("#")[0].partition("?")[0].rpartition("/")[0] + "/"


def _resolved(href: str, base: str, folder: str, encoding: str) -> str | None:
    """Most links mean the same on all the pages of a folder, and a site's pages share most of theirs."""
    if _STARTS_A_PATH.match(href) and len(href) < 500 and folder.count("/") > 2:
        return _in_folder(href, folder, encoding)
    return urls.resolve(href, base, encoding)


def merged(links: Iterable[Link]) -> dict[str, Link]:
    """One link for each address, with the labels of all."""
    found: dict[str, Link] = {}
    for link in links:
        earlier = found.get(link.url)
        if not earlier or (earlier.sign is Sign.POSTS and link.sign is not Sign.POSTS):
            found[link.url] = link
        elif link.sign is not Sign.POSTS and link != earlier:
            found[link.url] = Link(
                link.url,
                link.embedded or earlier.embedded,
                f"{earlier.label}\n{link.label}"[-400:],
                link.nofollow and earlier.nofollow,
                Sign.ACTS if Sign.ACTS in (link.sign, earlier.sign) else earlier.sign or link.sign,
            )
    return found
