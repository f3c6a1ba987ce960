"""Applies a recipe's selectors to one page."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TypedDict

from ada_url import join_url
from selectolax.lexbor import LexborNode

from longinus import urls
from longinus.extract.html import lower, parse
from longinus.extract.recipe import SCOPE_MARK, Level, Recipe, Selector
from longinus.extract.text import text_of, tidy

_ADDRESSES = ("href", "src")
_SOURCE = ("script", "style")  # no reader sees their text, but one who selects them wants it
_TABLE_PARTS = ("caption", "thead", "tbody", "tfoot", "tr", "td", "th")
_PREFORMATTED = ("pre", "textarea", "xmp", "listing", "plaintext")
_SIBLING = re.compile(rf"\[{SCOPE_MARK}\]\s*[+~]")
_NOWHERE = re.compile(r"\s*(#(?![/!]).*)?", re.S)  # an href that leads to no other page

Value = str | list[str] | None


class RecipeValues(TypedDict):
    """What one level of a recipe takes."""

    fields: dict[str, Value]
    link: str | None


class RecipeReading(TypedDict):
    """A page in each role that it could have, since a redirect may give it another after it was read."""

    items: list[RecipeValues]
    next: str | None
    details: list[RecipeValues]


def read_page(recipe: Recipe, html: str, url: str) -> RecipeReading:
    tree = parse(html)
    root, element = tree.root, tree.css_first("base[href]")
    assert root is not None
    base = (element and urls.resolve(element.attributes["href"] or "", url)) or url
    items = _select(root, recipe.item) if recipe.item else [root]
    return {
        "items": [_part(node, recipe.levels[0], base) for node in items],
        "next": _link(root, recipe.next, base),
        "details": [_part(root, level, base) for level in recipe.levels[1:]],
    }


def _part(scope: LexborNode, level: Level, base: str) -> RecipeValues:
    fields = {name: _value(scope, selector, base) for name, selector in level.fields.items()}
    return {"fields": fields, "link": _link(scope, level.follow, base)}


def _select(scope: LexborNode, selector: Selector) -> list[LexborNode]:
    """As `querySelectorAll`, but the element itself counts when nothing inside it does."""
    if not selector.css:
        return [scope]
    if SCOPE_MARK in selector.css:
        scope.attrs[SCOPE_MARK] = ""
        found = ((_SIBLING.search(selector.css) and scope.parent) or scope).css(selector.css)
        del scope.attrs[SCOPE_MARK]
    else:
        found = scope.css(selector.css)
    # lexbor gives an element once for each selector of a list that it matches.
    inside = {node.mem_id: node for node in found if node.mem_id != scope.mem_id}
    return list(inside.values()) or found[:1]


def _value(scope: LexborNode, selector: Selector, base: str) -> Value:
    nodes, name = _select(scope, selector), selector.attribute
    values = (_attribute(node, name, base) if name else _text(node) for node in nodes)
    present = (value for value in values if value is not None)
    return list(present) if selector.many else next(present, None)


def _raw(node: LexborNode, name: str) -> str | None:
    """HTML's names have no case, and SVG's have."""
    attributes = node.attributes
    name = name if name in attributes else name.lower()
    return attributes[name] or "" if name in attributes else None


def _attribute(node: LexborNode, name: str, base: str) -> str | None:
    value = _raw(node, name)
    if value and name.lower() in _ADDRESSES:
        with suppress(ValueError):
            return join_url(base, value)
    return value


def _text(node: LexborNode) -> str:
    if node.tag in _SOURCE:
        return node.text().strip()
    if node.tag not in _PREFORMATTED and not any(child.is_element_node for child in node.iter()):
        return tidy(" ".join(node.text().split()))
    # The extractor changes the tree that it reads, so it gets a copy.
    html = "<table>" * (node.tag in _TABLE_PARTS) + (node.html or "")
    lowered = lower(html)
    return text_of(parse(html, lowered), lowered).whole


def _link(scope: LexborNode, selector: Selector | None, base: str) -> str | None:
    """The first web address among the matches, or among the links in them."""
    if not selector:
        return None
    for node in _select(scope, selector):
        for each in [node] if selector.attribute or "href" in node.attributes else node.css("a[href]"):
            href = _raw(each, selector.attribute or "href") or ""
            if not _NOWHERE.fullmatch(href) and (url := urls.resolve(href, base)):
                return urls.canonical(url)
    return None
