"""The text that is searched under --look-in, --within and --without."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longinus import urls
from longinus.extract import asides
from longinus.extract.combine import combine
from longinus.extract.html import base_of, lower, parse
from longinus.extract.text import BREAK, text_of, tidy, with_other_reading
from longinus.model import PASSING, Content, Piece

ByPlace = dict[str, str]  # the text of each place of --look-in
_ORDER = ("text", "attrs", "links", "html")


def by_place(
    url: str,
    pieces: Sequence[Piece],
    others: Sequence[Content],
    look_in: Sequence[str],
    within: str | None,
    without: str | None,
) -> ByPlace | None:
    """`pieces` are the HTML of the page at `url`, the page itself first, and `others` what it has that is not HTML.

    None if `within` matches no element and there is nothing else to search.
    """
    selected = list(_in_pieces(url, pieces, look_in, within, without))
    if within and not (selected or others):
        return None
    parts: dict[tuple[str, str], list[Content]] = defaultdict(list)  # by place and role
    for role, texts in selected:
        for place, text in texts.items():
            parts[place, role].append(Content(text=text))
    for other in others:
        for place, text in _texts_of(other, [] if pieces else [url], look_in).items():
            lasting, _, passing = text.partition(PASSING)
            parts[place, "shown"].append(Content(text=lasting.removesuffix("\n")))
            parts[place, "passing"].append(Content(text=passing))
    return {place: _combined(parts, place) for place in _ORDER}


def _in_pieces(
    url: str, pieces: Sequence[Piece], look_in: Sequence[str], within: str | None, without: str | None
) -> Iterator[tuple[str, ByPlace]]:
    """The role and the texts of each that has something selected."""
    frames = _Frames({_address(piece.url) for piece in pieces[1:]})
    for index, piece in enumerate(pieces):
        framed = index > 0 and (piece.role == "shown" or piece.url != pieces[0].url)
        if framed and frames.left_out(piece.url):
            continue
        selector = None if framed and frames.taken_whole(piece.url) else within
        # Like its title, a page's own address is inside none of its elements.
        own = [url] if index == 0 and not within else []
        if (texts := _piece_texts(piece, own, look_in, selector, without, frames)) is not None:
            yield piece.role, texts


def _combined(parts: dict[tuple[str, str], list[Content]], place: str) -> str:
    shown, scrolled, passing = (parts[place, role] for role in ("shown", "scrolled", "passing"))
    if len(shown) < 2 and not (scrolled or passing):
        return shown[0].text if shown else ""
    return combine(shown or [Content()], scrolled, passing).text


def _texts_of(other: Content, own: list[str], look_in: Sequence[str]) -> ByPlace:
    """Of what is not HTML. Its text is all the source that it has."""
    texts = {"text": other.text} if "text" in look_in or "html" in look_in else {}
    if "attrs" in look_in:
        texts["attrs"] = asides.as_text(other.asides.properties)
    if "links" in look_in:
        texts["links"] = asides.addresses_as_text([*own, *other.asides.addresses, *(each.url for each in other.links)])
    return texts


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


def _piece_texts(
    piece: Piece, own: list[str], look_in: Sequence[str], within: str | None, without: str | None, frames: _Frames
) -> ByPlace | None:
    lowered = lower(piece.html)
    tree = parse(piece.html, lowered)
    base = base_of(tree, piece.url)
    # Both before anything is removed, which would change what a selector such as `h2 + p` means.
    wanted, unwanted = tree.css(within) if within else [], tree.css(without) if without else []
    if not tree.root or any(node.mem_id == tree.root.mem_id for node in unwanted):
        return None if within and not wanted else {}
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
    is_cut = "html" in look_in and bool(within or unwanted)
    source = _markup_of(roots if within else [tree]) if is_cut else piece.html
    return _texts_in(tree, source, lowered, base, own, look_in)


def _markup_of(nodes: Sequence[LexborNode | LexborHTMLParser]) -> str:
    return "\n".join(node.html or "" for node in nodes)


def _texts_in(
    tree: LexborHTMLParser, source: str, lowered: str, base: str, own: list[str], look_in: Sequence[str]
) -> ByPlace:
    texts = {}
    if "html" in look_in:
        texts["html"] = tidy(source.replace(BREAK, "\n"))
    if "attrs" in look_in:
        texts["attrs"] = asides.as_text(asides.descriptions(tree, lowered))
    if "links" in look_in:
        texts["links"] = asides.addresses_as_text([*own, *asides.addresses(tree, lowered, base)])
    if "text" in look_in:  # last, since it changes the tree
        text = text_of(tree, lowered)
        texts["text"] = with_other_reading(text.whole, text.as_seen)
    return texts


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
