"""What a page or a document has beside its text: descriptions, for --look-in attrs, and addresses, for links."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from email.message import Message
from urllib.parse import unquote

from ada_url import join_url
from selectolax.lexbor import LexborHTMLParser

from longinus import urls
from longinus.extract.escapes import unescaped
from longinus.extract.html import read_html
from longinus.extract.text import BREAK, lines, tidy
from longinus.model import Asides, Content, Piece
from longinus.rules.places import (
    ADDRESS_LISTS,
    ADDRESSES,
    DESCRIBING,
    DIALS,
    IN_CSS,
    JSON_LD,
    NO_ADDRESS,
    places_of_attribute,
)

_DESCRIBED = ",".join(["meta[content]", *(f"[{name}]" for name in DESCRIBING)])
_ADDRESSED = ",".join(
    ["meta[content]", '[style*="url(" i]', *(f"[{name}]".replace(":", r"\:") for name in (*ADDRESSES, *ADDRESS_LISTS))]
)
_IN_A_LIST = re.compile(r"([^\s,]\S*?)(?:,+(?=\s|$)|\s[^,]*|$)")  # an address of a srcset, and its size
_JSON_VALUE = re.compile(r'"((?:[^"\\]|\\.)*)"?(\s*:)?|(-?\d[\d.]*)', re.S)
_PUNYCODE = re.compile(r"\bxn--([a-z\d-]{1,59})")
# It starts with plain letters, which makes its search a quick one.
_PHONE_LINK = re.compile(rf"""href ?= ?(?i:" ?({DIALS}[^"]*)|' ?({DIALS}[^']*)|({DIALS}[^\s>]*))""")


def descriptions(tree: LexborHTMLParser, lowered: str) -> Iterator[str]:
    for node in {node.mem_id: node for node in tree.css(_DESCRIBED)}.values():
        attributes = node.attributes
        for name in (*DESCRIBING, "content") if node.tag == "meta" else DESCRIBING:
            yield attributes.get(name) or ""
    for script in tree.css(f'script[type*="{JSON_LD}" i]') if JSON_LD in lowered else ():
        # Not by a parser of JSON, since much of it is broken. The names of its fields are not what it says.
        values = (text or number for text, colon, number in _JSON_VALUE.findall(script.text()) if not colon)
        yield from map(unescaped, values)


def addresses(tree: LexborHTMLParser, lowered: str, base: str) -> list[str]:
    """Unlike the links that a hunt follows, these keep their fragments and parameters, and may have any scheme."""
    found = []
    for address in dict.fromkeys(_as_written(tree, lowered)):
        if address and not NO_ADDRESS.match(address):
            with suppress(ValueError):  # a broken one is still worth finding
                address = join_url(base, address)
            found.append(address)
    if "onclick" in lowered or "refresh" in lowered:
        known = {urls.canonical(each) for each in found if each.startswith(("http://", "https://"))}
        markup = "".join(node.html or "" for node in tree.css("meta[http-equiv]"))
        for node in tree.css("[onclick]"):
            markup += '<i onclick="{}"></i>'.format(html.escape(node.attributes["onclick"] or ""))
        found += [link.url for link in read_html(markup, base).content.links if link.url not in known]
    return found


def _as_written(tree: LexborHTMLParser, lowered: str) -> Iterator[str]:
    for node in tree.css(_ADDRESSED):
        for name, value in node.attributes.items():
            if value and name == "style":
                yield from IN_CSS.findall(value)
            elif value and name in ADDRESS_LISTS:
                yield from _IN_A_LIST.findall(value)
            elif value and "links" in places_of_attribute(node.tag or "", name, value):
                yield value
    for style in tree.tags("style") if "url(" in lowered else ():
        yield from IN_CSS.findall(style.text())


def as_text(values: Iterable[str]) -> str:
    return tidy(lines(BREAK.join(values)))


def addresses_as_text(given: Iterable[str]) -> str:
    """Each once as it is written, and once more if it has escapes."""
    return as_text(dict.fromkeys(form for each in given for form in (each, _readable(each))))


def _readable(address: str) -> str:
    return _PUNYCODE.sub(_label, unquote(address)) if "%" in address or "xn--" in address else address


def _label(found: re.Match[str]) -> str:
    try:
        return found[1].encode().decode("punycode")
    except UnicodeError:
        return found[0]


def named_by_header(content: Content, disposition: str | None) -> Content:
    """With the name that a browser would save its file by."""
    header = Message()
    header["Content-Disposition"] = disposition or ""
    if not (name := header.get_filename()):
        return content
    return replace(content, asides=content.asides._replace(addresses=(as_text([name]), *content.asides.addresses)))


def asides_of(pieces: Iterable[Piece], others: Iterable[Content]) -> Asides:
    """Those of a whole page that are kept without its markup: all of its documents', and its links that dial."""
    parts = [other.asides for other in others]
    named = dict.fromkeys(address for part in parts for address in part.addresses)
    links = (html.unescape("".join(groups)) for piece in pieces for groups in _PHONE_LINK.findall(piece.html))
    dialled = dict.fromkeys([*links, *(address for address in named if re.match(DIALS, address, re.I))])
    properties = dict.fromkeys(line for part in parts for line in part.properties)
    return Asides(tuple(properties), tuple(named), tuple(map(tidy, dialled)))
