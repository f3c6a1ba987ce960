"""The addresses that a form leads to if it is sent by GET, and has only choices and hidden fields."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product
from math import prod
from urllib.parse import urlencode

from selectolax.lexbor import LexborNode

from longinus.extract.forms import Submission
from longinus.extract.links import sign_of
from longinus.model import Link, Sign
from longinus.rules.controls import says_it_acts
from longinus.rules.words import listed, split

_MOST_MIXES = 64  # beyond these, each field is varied alone, and the pages that this leads to vary the others
_MOST = 2000  # of one form

Pair = tuple[str, str]


def choices_in(submissions: list[Submission], encoding: str) -> Iterator[Link]:
    """As the page spells them. Each has the label of the button that sends it."""
    seen = set()
    for each in submissions:
        if each.method in ("post", "dialog") or _is_a_poll(each.form):
            continue
        fields, label = _fields(each.form), each.label
        marks = {**each.form.attributes, **each.button.attributes, "method": "get"}
        sign = Sign.ACTS if says_it_acts(label) else sign_of(marks)
        # The first button of a form of choices applies them. Another may clear them, or save them.
        if any(len(field) > 1 for field in fields) and (sign or each.form.mem_id in seen):
            continue
        seen.add(each.form.mem_id)
        action = each.action.partition("#")[0].partition("?")[0]
        for mix in islice(_mixes([*fields, [_pair(each.button)]]), _MOST):
            query = urlencode([pair for pair in mix if pair and pair[0]], encoding=encoding, errors="xmlcharrefreplace")
            if query or action:
                yield Link(f"{action}?{query}".removesuffix("?"), label=label, sign=sign)


def _is_a_poll(form: LexborNode) -> bool:
    """By its names, which are in English on sites of any language."""
    names = " ".join(form.attributes.get(name) or "" for name in ("id", "class", "name"))
    return not listed("controls", "poll").isdisjoint(split(names))


def _pair(node: LexborNode, default: str = "") -> Pair:
    return node.attributes.get("name") or "", node.attributes.get("value") or default


def _fields(form: LexborNode) -> list[list[Pair | None]]:
    """What each field can send, with what it sends as it stands first."""
    fields: dict[object, list[Pair | None]] = {}
    for node in form.css("input[name]:not([disabled]), select[name]:not([disabled])"):
        kind, name = (node.attributes.get("type") or "").lower(), node.attributes["name"] or ""
        if kind == "hidden" or (node.tag == "input" and "readonly" in node.attributes and kind in ("", "text")):
            fields[node.mem_id] = [_pair(node)]
        elif kind == "checkbox":
            fields[node.mem_id] = [_pair(node, "on"), None][:: 1 if "checked" in node.attributes else -1]
        elif kind == "radio":
            group = fields.setdefault(name, [])
            group.insert(0 if "checked" in node.attributes else len(group), _pair(node, "on"))
        elif node.tag == "select":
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
