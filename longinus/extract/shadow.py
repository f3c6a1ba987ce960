"""Puts shadow roots and their slots in the order in which they are read."""

from __future__ import annotations

from html import escape
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

_EMPTY = frozenset("area base br col embed frame hr img input link meta param source track wbr".split())
_RAW = frozenset("script style noscript iframe noembed noframes".split())
# Outside a table the parser drops these tags, which would glue their texts.
_TABLE_PARTS = frozenset("td th tr caption".split())


class _Root(NamedTuple):
    """A shadow root: its host's children by the slot that they ask for, and the root that the host is in."""

    unplaced: dict[str, list[LexborNode]]
    outer: _Root | None


_Work = str | _Root | tuple[LexborNode, _Root | None]


def flatten(tree: LexborHTMLParser) -> str:
    """The markup of `tree` with each declarative shadow root in place of its host's children."""
    out: list[str] = []
    stack: list[_Work] = [(tree.root, None)] if tree.root else []
    while stack:
        work = stack.pop()
        if isinstance(work, str):
            out.append(work)
        elif isinstance(work, _Root):
            # No slot shows these now, but one may later, like a hidden tab.
            left = [(node, work.outer) for nodes in work.unplaced.values() for node in nodes]
            if any(node.text().strip() or node.is_element_node for node, _ in left):
                stack.extend(reversed(["<br>", *left, "<br>"]))
        else:
            stack.extend(reversed(_expand(*work)))
    return "<!doctype html>" + "".join(out)


def _children(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter(include_text=True) if child.is_text_node or child.is_element_node]


def _expand(node: LexborNode, root: _Root | None) -> list[_Work]:
    if node.is_text_node:
        return [escape(node.text_content or "", quote=False)]
    tag, attributes = node.tag, node.attributes
    if tag == "template" and node.template_fragments():  # in SVG, it is an element like any other
        return []
    if tag == "slot" and root and (assigned := root.unplaced.pop(attributes.get("name") or "", None)):
        return [(child, root.outer) for child in assigned]
    opening = f"<{tag}" + "".join(f' {name}="{escape(value or "")}"' for name, value in attributes.items()) + ">"
    if tag in _EMPTY:
        return [opening]
    closing = f"\n</{tag}>" if tag in _TABLE_PARTS else f"</{tag}>"
    children = [] if tag in _RAW else _children(node)
    template = next(filter(_declares_a_root, children), None)
    if template is None:
        return [opening, *((child, root) for child in children), closing]
    inner = _Root(_by_slot(children), root)
    return [opening, *((child, inner) for child in _children(template.template_fragments()[0])), inner, closing]


def _declares_a_root(node: LexborNode) -> bool:
    declares = node.tag == "template" and node.attributes.get("shadowrootmode") in ("open", "closed")
    return declares and bool(node.template_fragments())


def _by_slot(children: list[LexborNode]) -> dict[str, list[LexborNode]]:
    slots: dict[str, list[LexborNode]] = {}
    for child in children:
        if child.tag != "template":
            slot = child.attributes.get("slot") if child.is_element_node else None
            slots.setdefault(slot or "", []).append(child)
    return slots
