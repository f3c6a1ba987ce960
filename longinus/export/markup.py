"""A stored page as markup that runs nothing. It was stored after its scripts had done their work."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longinus import urls
from longinus.export.css import css_parts
from longinus.export.references import Part, Reference, Role, in_attribute, reference
from longinus.extract.formats import decode
from longinus.extract.html import parse_refresh

# The policy also holds for what a browser parses otherwise than we do.
HEAD = """<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="script-src 'none'">"""

_EMPTY = frozenset("area br col embed frame hr img input link meta param source track wbr".split())
_DROPPED = frozenset("script noscript noembed noframes base".split())
_AS_PRE = ("xmp", "listing", "plaintext")  # their text cannot be escaped
_HINTS = frozenset("preload modulepreload prefetch prerender preconnect dns-prefetch manifest".split())
# A file has no origin to pass the first two with, and a rewritten sheet has another digest.
_DROPPED_ATTRIBUTES = ("integrity", "crossorigin", "ping", "manifest")
_URL_ATTRIBUTES = frozenset("href xlink:href src data poster background action formaction cite".split())
_FILES = frozenset(("img", "input", "image", "feimage", "use"))
_FRAMES = frozenset(("iframe", "frame", "embed", "object"))
_NAME = re.compile(r"[^\s\"'<>/=]+")
_CANDIDATE = re.compile(r"[\s,]*([^\s,]\S*?)(?:,+(?=\s|$)|(?=\s|$)([^,]*))")  # of a srcset: its URL, and its size
_MOST_NESTED = 5  # documents in `srcdoc`


def text_page(title: str, text: str) -> str:
    style = "white-space: pre-wrap; max-width: 50em; margin: 2em auto; font: 16px/1.5 sans-serif"
    return f'<!doctype html>{HEAD}<title>{escape(title)}</title><pre style="{style}">\n{escape(text)}</pre>\n'


def page_parts(source: str, url: str, nested: int = 0) -> list[Part]:
    tree = LexborHTMLParser(source)
    named = tree.css_first("base[href]")
    base = (named and urls.resolve(named.attributes["href"] or "", url)) or url
    encoding = decode(source[:4096].encode("ascii", "replace"))[1]  # which the queries of its links are in
    return list(_MarkupSplitter(base, encoding, nested).parts(tree))


@dataclass(frozen=True)
class _MarkupSplitter:
    base: str
    encoding: str
    nested: int

    def parts(self, tree: LexborHTMLParser) -> Iterator[Part]:
        yield "<!doctype html>"
        stack: list[Part | LexborNode] = [tree.root] if tree.root else []
        while stack:
            if isinstance(work := stack.pop(), LexborNode):
                stack.extend(reversed(self._expand(work)))
            else:
                yield work
        # Without this, a page that only moves on would be a dead end.
        meta = tree.css_first('meta[http-equiv="refresh" i][content]')
        if meta and (refresh := parse_refresh(meta.attributes["content"] or "", self.base)) and refresh[1] != self.base:
            yield from ('<p><a href="', Reference("link", refresh[1], 1), '">Go on to the next page</a></p>')

    def _expand(self, node: LexborNode) -> list[Part | LexborNode]:
        if node.is_text_node:
            return [escape(node.text_content or "", quote=False)]
        tag = (node.tag or "").lower()
        if not node.is_element_node or _is_dropped(tag, node.attributes):
            return []
        tag, attributes = "pre" if tag in _AS_PRE else tag, node.attributes
        if tag in ("object", "embed") and (source := _picture(attributes)):
            tag, attributes = "img", attributes | {"src": source}  # where an SVG runs no script
            attributes.pop("data", None)
        # Of `head` only the content counts, and the encoding has to come first.
        opening = ["<head>" + HEAD] if tag == "head" else [f"<{tag}", *self._attributes(tag, attributes), ">"]
        if tag in _EMPTY:
            return [*opening]
        inside: list[Part | LexborNode] = ["\n"] if tag in ("pre", "textarea") else []  # the first is not content
        if tag == "style":
            # Inside `svg`, a tag in a style is parsed as one.
            inside += css_parts(re.sub(r"<(?=[a-zA-Z/!?])", r"\\3c ", node.text()), self.base)
        elif tag != "iframe":
            holders = node.template_fragments()[:1] if tag == "template" else [node]
            inside += (child for holder in holders for child in holder.iter(include_text=True))
        return [*opening, *inside, f"</{tag}>" * (tag not in ("body", "html"))]

    def _attributes(self, tag: str, attributes: Mapping[str, str | None]) -> Iterator[Part]:
        for name, value in attributes.items():
            if name.startswith("on") or name in _DROPPED_ATTRIBUTES or not _NAME.fullmatch(name):
                continue
            if name == "type" and tag in _FRAMES:  # a stored document becomes HTML
                continue
            if not re.sub(r"[\0- ]", "", (value or "")[:200]).lower().startswith("javascript:") or name == "title":
                yield from (f' {name}="', *in_attribute(self._value(tag, name, value or "", attributes)), '"')

    def _value(self, tag: str, name: str, value: str, attributes: Mapping[str, str | None]) -> Iterator[Part]:
        if name == "style":
            yield from css_parts(value, self.base)
        elif name == "srcdoc":
            yield from page_parts(value, self.base, self.nested + 1) if self.nested < _MOST_NESTED else ()
        elif name == "srcset":
            for number, (written, size) in enumerate(_CANDIDATE.findall(value)):
                if number:
                    yield ", "
                yield from (reference("file", written, self.base, self.encoding), size.rstrip())
        elif name in _URL_ATTRIBUTES and (name != "data" or tag == "object"):
            yield reference(_role(tag, name, attributes), value, self.base, self.encoding)
        else:
            yield value


def _relations(attributes: Mapping[str, str | None]) -> set[str]:
    return set((attributes.get("rel") or "").lower().split())


def _picture(attributes: Mapping[str, str | None]) -> str | None:
    source = attributes.get("data") or attributes.get("src") or ""
    return source if (attributes.get("type") or "").startswith("image/") or source.endswith(".svg") else None


def _is_dropped(tag: str, attributes: Mapping[str, str | None]) -> bool:
    if tag == "meta":
        return "charset" in attributes or "http-equiv" in attributes
    if tag == "link":
        return bool(_relations(attributes) & _HINTS) and "stylesheet" not in _relations(attributes)
    return tag in _DROPPED


def _role(tag: str, name: str, attributes: Mapping[str, str | None]) -> Role:
    if tag == "link":
        relations = _relations(attributes)
        return "style" if "stylesheet" in relations else "file" if "icon" in relations else "link"
    if name in ("poster", "background") or (tag in _FILES and name != "formaction"):
        return "file"
    return "frame" if tag in _FRAMES else "link"
