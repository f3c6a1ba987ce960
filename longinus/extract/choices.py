"""The addresses that a form of choices leads to: one that is sent by GET, and takes no typing."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product
from math import prod
from urllib.parse import urlencode

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longinus.model import Link
from longinus.rules.controls import says_it_acts
from longinus.rules.words import listed, split

_NOT_TYPED = frozenset(("hidden", "submit", "image", "button", "reset", "radio", "checkbox"))
_MOST_MIXES = 64  # beyond these, each field is varied alone, and the pages that this leads to vary the others
_MOST = 2000  # of one form

Pair = tuple[str, str]


def choices_in(tree: LexborHTMLParser, encoding: str) -> Iterator[Link]:
    """As the page spells them. Each has the label of the form's button."""
    for form in tree.css('form:not([method="post" i], [method="dialog" i]):has(select[name], input[type="radio" i])'):
        inputs = [((node.attributes.get("type") or "text").lower(), node) for node in form.css("input")]
        buttons = form.css(
            'button:not([type="button" i], [type="reset" i]), input:is([type="submit" i], [type="image" i])'
        )
        labels = [" ".join((node.text() or node.attributes.get("value") or "").split()) for node in buttons]
        takes_typing = any(kind not in _NOT_TYPED for kind, _ in inputs) or form.css_first("textarea")
        if (
            takes_typing
            or _is_a_poll(form)
            or not buttons
            or says_it_acts(labels[0])
            or "formmethod" in buttons[0].attributes
        ):
            continue
        action = (form.attributes.get("action") or "").partition("#")[0].partition("?")[0]
        fields = _fields(form, inputs)
        fields.append([_pair(buttons[0])])
        for mix in islice(_mixes(fields), _MOST):
            query = urlencode([pair for pair in mix if pair and pair[0]], encoding=encoding, errors="xmlcharrefreplace")
            yield Link(f"{action}?{query}", label=labels[0])


def _is_a_poll(form: LexborNode) -> bool:
    """By its names, which are in English on sites of any language."""
    names = " ".join(form.attributes.get(name) or "" for name in ("id", "class", "name"))
    return not listed("controls", "poll").isdisjoint(split(names))


def _pair(node: LexborNode, default: str = "") -> Pair:
    return node.attributes.get("name") or "", node.attributes.get("value") or default


def _fields(form: LexborNode, inputs: list[tuple[str, LexborNode]]) -> list[list[Pair | None]]:
    """What each field can send, with what it sends as it stands first."""
    fields: dict[object, list[Pair | None]] = {}
    kinds = {node.mem_id: kind for kind, node in inputs}
    for node in form.css("input[name]:not([disabled]), select[name]:not([disabled])"):
        kind, name = kinds.get(node.mem_id), node.attributes["name"] or ""
        if kind == "hidden":
            fields[node.mem_id] = [_pair(node)]
        elif kind == "checkbox":
            fields[node.mem_id] = [_pair(node, "on"), None][:: 1 if "checked" in node.attributes else -1]
        elif kind == "radio":
            group = fields.setdefault(name, [])
            group.insert(0 if "checked" in node.attributes else len(group), _pair(node, "on"))
        elif not kind:
            options = sorted(node.css("option:not([disabled])"), key=lambda option: "selected" not in option.attributes)
            fields[node.mem_id] = [(name, each.attributes.get("value", each.text().strip()) or "") for each in options]
    return [field for field in fields.values() if field]


def _mixes(fields: list[list[Pair | None]]) -> Iterator[tuple[Pair | None, ...]]:
    if prod(map(len, fields)) <= _MOST_MIXES:
        yield from product(*fields)
        return
    usual = [field[0] for field in fields]
    for place, field in enumerate(fields):
        yield from ((*usual[:place], value, *usual[place + 1 :]) for value in field)
