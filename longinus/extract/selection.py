"""The text that is searched under --look-in, --within and --without."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from urllib.parse import unquote

from ada_url import join_url
from selectolax.lexbor import LexborHTMLParser, LexborNode

from longinus import urls
from longinus.extract.combine import combine
from longinus.extract.html import base_of, lower, parse, read_html
from longinus.extract.text import BREAK, Text, lines, text_of, tidy, with_other_reading
from longinus.model import PASSING, Content, Piece

_ATTRIBUTES = ("alt", "title", "aria-label", "placeholder")
_WITH_ATTRIBUTES = ",".join(["meta[content]", *(f"[{name}]" for name in _ATTRIBUTES)])
_TARGETS = {"a": "href", "area": "href", "embed": "src", "object": "data"}
_PUNYCODE = re.compile(r"\bxn--([a-z\d-]{1,59})")


def searched_text(
    pieces: Sequence[Piece], others: Sequence[Content], look_in: Sequence[str], within: str | None, without: str | None
) -> str | None:
    """`pieces` are a page's HTML, the page itself first, and `others` what it has that is not HTML.

    None if `within` matches no element and there is nothing else to search.
    """
    parts: dict[str, list[Content]] = {"shown": [], "scrolled": [], "passing": []}
    frames = _Frames({_address(piece.url) for piece in pieces[1:]})
    for index, piece in enumerate(pieces):
        framed = index > 0 and (piece.role == "shown" or piece.url != pieces[0].url)
        if framed and frames.left_out(piece.url):
            continue
        selector = None if framed and frames.taken_whole(piece.url) else within
        if (text := _piece_text(piece, look_in, selector, without, frames)) is not None:
            parts[piece.role].append(Content(text=text))
    for other in others:
        # Its text is all the source that it has.
        lasting, _, passing = (other.text if "text" in look_in or "html" in look_in else "").partition(PASSING)
        links = _link_text(link.url for link in other.links) if "links" in look_in else ""
        parts["shown"] += [Content(text=lasting.removesuffix("\n")), Content(text=links)]
        parts["passing"].append(Content(text=passing))
    if within and not any(parts.values()):
        return None
    return combine(parts["shown"] or [Content()], parts["scrolled"], parts["passing"]).text


@dataclass
class _Frames:
    """A frame shares the fate of the element that holds it, as far as its address tells which that is."""

    loaded: set[str]
    seen: set[str] = field(default_factory=set)
    not_excluded: set[str] = field(default_factory=set)
    selected: set[str] = field(default_factory=set)

    def left_out(self, url: str) -> bool:
        return _address(url) in self.seen and _address(url) not in self.not_excluded

    def taken_whole(self, url: str) -> bool:
        if _address(url) in self.seen:
            return _address(url) in self.selected
        return bool(self.selected - self.loaded)  # it was redirected or written by a script, and may be one of those


def _address(url: str) -> str:
    return url.partition("#")[0]


def _frames_in(tree: LexborHTMLParser, base: str) -> set[str]:
    sources = (node.attributes.get("src") for node in tree.css("iframe, frame"))
    return {_address((source and urls.resolve(source, base)) or "") for source in sources}


def _piece_text(
    piece: Piece, look_in: Sequence[str], within: str | None, without: str | None, frames: _Frames
) -> str | None:
    lowered = lower(piece.html)
    tree = parse(piece.html, lowered)
    base = base_of(tree, piece.url)
    # Both before anything is removed, which would change what a selector such as `h2 + p` means.
    wanted, unwanted = tree.css(within) if within else [], tree.css(without) if without else []
    if not tree.root or any(node.mem_id == tree.root.mem_id for node in unwanted):
        return None if within and not wanted else ""
    gone = {node.mem_id for node in unwanted}
    roots = _outermost(wanted, gone)
    frames.seen |= _frames_in(tree, base)
    for node in _outermost(unwanted, set()):
        _remove(node)
    frames.not_excluded |= _frames_in(tree, base)
    if within and not wanted:
        return None
    if within:
        _keep_only(tree.root, roots)
    frames.selected |= _frames_in(tree, base)
    source = piece.html
    if "html" in look_in and (within or unwanted):
        source = _markup_of(roots if within else [tree])
    return _text_in(tree, lowered, base, look_in, source if "html" in look_in else "")


def _markup_of(nodes: Sequence[LexborNode | LexborHTMLParser]) -> str:
    return "\n".join(node.html or "" for node in nodes)


def _text_in(tree: LexborHTMLParser, lowered: str, base: str, look_in: Sequence[str], source: str) -> str:
    attributes = tidy(lines(BREAK.join(_attribute_values(tree)))) if "attrs" in look_in else ""
    links = _link_text(_targets(tree, lowered, base)) if "links" in look_in else ""
    text = text_of(tree, lowered) if "text" in look_in else Text("", "", ())  # last, since it changes the tree
    places = (text.whole, attributes, links, tidy(source.replace(BREAK, "\n")))
    return with_other_reading("\n".join(filter(None, places)), text.as_seen)


def _outermost(nodes: list[LexborNode], gone: set[int]) -> list[LexborNode]:
    """Those of `nodes` that are not inside another, nor in or among the elements `gone`."""
    unique = {node.mem_id: node for node in nodes}
    covers = dict.fromkeys([*unique, *gone], True)
    kept = []
    for key, node in unique.items():
        path, parent = [], node.parent
        while parent is not None and parent.mem_id not in covers:
            path.append(parent.mem_id)
            parent = parent.parent
        covered = parent is not None and covers[parent.mem_id]
        covers.update(dict.fromkeys(path, covered))
        if not covered and key not in gone:
            kept.append(node)
    return kept


def _remove(node: LexborNode) -> None:
    node.insert_before(BREAK)  # what stood on its two sides is not one word
    node.decompose(recursive=False)


def _keep_only(top: LexborNode, roots: list[LexborNode]) -> None:
    """Their ancestors stay as bare tags, since those decide whether text is preformatted, or is text at all."""
    ancestors: dict[int, LexborNode] = {}
    for root in roots:
        parent = root.parent
        while parent is not None and parent.is_element_node and parent.mem_id not in ancestors:
            ancestors[parent.mem_id] = parent
            parent = parent.parent
    selected = {root.mem_id for root in roots}
    for ancestor in ancestors.values() if roots else [top]:
        for name in ancestor.attributes:
            del ancestor.attrs[name]
        for child in list(ancestor.iter(include_text=True)):
            if child.mem_id not in selected and child.mem_id not in ancestors:
                _remove(child)
            elif child.mem_id in selected:
                child.insert_before(BREAK)


def _attribute_values(tree: LexborHTMLParser) -> Iterator[str]:
    for node in {node.mem_id: node for node in tree.css(_WITH_ATTRIBUTES)}.values():
        attributes = node.attributes
        for name in (*_ATTRIBUTES, "content") if node.tag == "meta" else _ATTRIBUTES:
            yield attributes.get(name) or ""


def _targets(tree: LexborHTMLParser, lowered: str, base: str) -> list[str]:
    """Unlike the links that a hunt follows, these keep their fragments and parameters, and may have any scheme."""
    targets = []
    for node in tree.css(",".join(_TARGETS)):
        attributes = node.attributes
        if href := attributes.get(_TARGETS[node.tag or ""]) or attributes.get("xlink:href"):
            with suppress(ValueError):  # a broken one is still worth finding
                href = join_url(base, href)
            if not href.startswith(("javascript:", "data:")):
                targets.append(href)
    if "onclick" in lowered or "refresh" in lowered:
        known = {urls.canonical(target) for target in targets if target.startswith(("http://", "https://"))}
        markup = "".join(node.html or "" for node in tree.css("meta[http-equiv]"))
        for node in tree.css("[onclick]"):
            markup += '<i onclick="{}"></i>'.format(escape(node.attributes["onclick"] or ""))
        targets += [link.url for link in read_html(markup, base).content.links if link.url not in known]
    return targets


def _link_text(targets: Iterable[str]) -> str:
    forms = (form for target in targets for form in (target, _PUNYCODE.sub(_label, unquote(target))))
    return tidy(lines(BREAK.join(dict.fromkeys(forms))))


def _label(found: re.Match[str]) -> str:
    try:
        return found[1].encode().decode("punycode")
    except UnicodeError:
        return found[0]
