"""Works out the boxes that style sheets give to the elements of a page that no browser has styled."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from longinus.extract.boxes import BOX, ROOM_BESIDE, Box, box_of, declarations
from longinus.extract.text import BLOCKS
from longinus.late_pattern import late_pattern

_WIDTH = 1280  # pixels, as in our browser
_FARTHEST = 12  # nodes, within which a neighbour is looked for
_DEEPEST = 8  # of rules within rules
_LONGEST_SELECTOR = 1000
# A full parser takes half a second for a framework's sheet, of which a page needs next to nothing.
_UP_TO_A_BRACE = late_pattern(r"""((?:[^{}"'/]+|/\*.*?(?:\*/|\Z)|"[^"\n]*"|'[^'\n]*'|["'/])*)([{}]|\Z)""", re.S)
_COMMENT = late_pattern(r"/\*.*?(?:\*/|\Z)", re.S)
_BOUND = late_pattern(r"(min-width\s*:|width\s*>=?|max-width\s*:|width\s*<=?)\s*(\d*\.?\d+)(r?em)?")
_ONE_SELECTOR = late_pattern(r"(?:\\.|\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]|[^,])+")
_PSEUDO = late_pattern(r"::?(?:before|after)$", re.I)
_CONTENT = late_pattern(r"(?<![\w-])content\s*:\s*[\"']")
_ARGUMENTS = late_pattern(r"(?<!\\)\((?:[^()]|\([^()]*\))*\)|(?<!\\)[~|^$*]?=[^\[\]]*\]")
_SIMPLE = late_pattern(r"([.#\[:]?)((?:\\.|[\w-])+)")

_INLINE_TAG = rf"/?(?!(?:{'|'.join(sorted(BLOCKS))}|script|style|body|html|head|tr)[\s/>])[a-z!][^<>]*>"
_GLUED = late_pattern(rf"""<(?<=[^\s>(\[“‘"']<){_INLINE_TAG}(?:<{_INLINE_TAG}){{0,12}}[\w&$£€]""")
_AFTER_TEXT = late_pattern(
    rf">[^<]*[^\s<]\s*((?:<{_INLINE_TAG}\s*){{0,12}}(?:</div>(?=<div))?(?:<[a-z][^<>]*>)?)", re.I
)
_LISTING = late_pattern(r"<pre[\s>].*?(?:</pre>|\Z)", re.S)
_NAMES = late_pattern(r"""=(?:(?<=class=)|(?<=id=))(?:"([^"]*)"|'([^']*)'|([^\s>]*))""", re.I)
_TOKEN = late_pattern(r"""[^\s"'<>=]+""")

_Weight = tuple[int, ...]


class BoxRule(NamedTuple):
    selector: str
    names: frozenset[str]  # the classes and ids that a page must have for it to apply
    subject: str  # a class, id, attribute or tag of the element that it styles
    specificity: _Weight
    declared: tuple[tuple[str, str, bool], ...]
    joins: bool  # it hides its element, or puts it in the line


def box_rules_in(css: str) -> list[BoxRule]:
    return [rule for around, style in _styles_in(css) for rule in _rules(around, style)]


def _styles_in(css: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each run of declarations, with the selectors and conditions that stand around it."""
    around: list[str] = []
    for said, brace in _UP_TO_A_BRACE.findall(css):
        said = _COMMENT.sub("", said) if "/*" in said else said
        style, _, opening = said.rpartition(";") if brace == "{" else (said, "", "")
        if 0 < len(around) <= _DEEPEST and ":" in style:
            yield tuple(around), style
        if brace == "{":
            around.append(opening.replace("<!--", "").strip())
        elif around:
            around.pop()


def _rules(around: tuple[str, ...], style: str) -> Iterator[BoxRule]:
    declared, adds_content = tuple(declarations(style)), bool(_CONTENT.search(style))
    conditions = [each.lower() for each in around if each.startswith("@")]
    if not (declared or adds_content) or any(
        re.match(r"@[\w-]*keyframes|@media (only )?print[^,]*$", each) for each in conditions
    ):
        return
    box = box_of({name: value for name, value, _ in declared})
    room = ((ROOM_BESIDE, "", False),)
    if not all(map(_holds, conditions)):
        # Another screen shows it so, which may only add a reading.
        declared = room if box in ("block", "apart") else ()
    for selector in _selectors(around):
        if _PSEUDO.search(selector):
            if adds_content:
                yield _rule(_PSEUDO.sub("", selector) or "*", room, joins=False)
        elif declared and not (box in ("", "apart") and _is_only_spacing(selector, declared)):
            yield _rule(selector, declared, joins=box.startswith(("hidden", "inline")))


def _is_only_spacing(selector: str, declared: tuple[tuple[str, str, bool], ...]) -> bool:
    """The margins of a paragraph change no word, and there are many of those to look at."""
    return selector.rpartition(" ")[2] in BLOCKS and all(
        name.startswith(("margin", "padding")) for name, _, _ in declared
    )


def _holds(condition: str) -> bool:
    if not condition.startswith("@media"):
        return not condition.startswith(("@container", "@supports not", "@starting-style"))
    return any(map(_fits_our_screen, condition.split(",")))


def _fits_our_screen(query: str) -> bool:
    bounds = ((kind, float(number) * (16 if unit else 1)) for kind, number, unit in _BOUND.findall(query))
    fits = all(bound <= _WIDTH if "min" in kind or ">" in kind else bound >= _WIDTH for kind, bound in bounds)
    fits = fits and not re.search(r"print|speech|portrait|coarse|-ms-", query)
    return fits != bool(re.search(r"\bnot\b", query))


def _selectors(around: tuple[str, ...]) -> list[str]:
    selectors: list[str] = []
    for listed in (each for each in around if not each.startswith("@")):
        own = [each.strip() for each in _ONE_SELECTOR.findall(listed[: 20 * _LONGEST_SELECTOR])]
        if selectors:
            outer = selectors[0] if len(selectors) == 1 else f":is({','.join(selectors)})"
            own = [
                each.replace("&", outer[:_LONGEST_SELECTOR]) if "&" in each else f"{outer} {each}" for each in own[:50]
            ]
        selectors = [each for each in own if 0 < len(each) < _LONGEST_SELECTOR]
    return selectors


def _rule(selector: str, declared: tuple[tuple[str, str, bool], ...], joins: bool) -> BoxRule:
    bare = _ARGUMENTS.sub("", selector)
    parts = [(sign, name.replace("\\", "")) for sign, name in _SIMPLE.findall(bare) if name != "where"]
    signs = [sign for sign, _ in parts]
    last = [name for sign, name in _SIMPLE.findall(re.split(r"[\s>+~]", bare)[-1]) if sign != ":"]
    specificity = (signs.count("#"), sum(sign in (".", "[", ":") for sign in signs), signs.count(""))
    names = frozenset(name for sign, name in parts if sign in (".", "#"))
    return BoxRule(selector, names, last[-1].replace("\\", "") if last else "", specificity, declared, joins)


def needed_by(html: str, rules: Sequence[BoxRule], is_glued: bool) -> list[BoxRule]:
    """Those that may apply to the page. Most need none: no tag touches two words, and none amid text is hidden."""
    joining = [rule for rule in rules if rule.joins]
    if not rules or not (is_glued or joining):
        return []
    names = set(" ".join(map("".join, _NAMES.findall(html))).split())
    if not is_glued:
        subjects = {rule.subject for rule in joining if rule.names <= names}
        if not subjects or subjects.isdisjoint(_TOKEN.findall(" ".join(_AFTER_TEXT.findall(html)))):
            return []
    return [rule for rule in rules if rule.names <= names]


def has_glued_words(lowered: str) -> bool:
    """Of a page's source in lower case. Those of a listing, each in its own colour, are meant to be."""
    return any(_GLUED.search(part) for part in _LISTING.split(lowered))


def mark_boxes(tree: LexborHTMLParser, rules: Sequence[BoxRule]) -> bool:
    """Puts each box in an attribute, where the extractor looks for it. False if there is none."""
    nodes: dict[int, LexborNode] = {}
    styles: defaultdict[int, list[tuple[_Weight, str, str]]] = defaultdict(list)
    for order, rule in enumerate(rules):
        weighed = [((important, 0, *rule.specificity, order), name, value) for name, value, important in rule.declared]
        with suppress(SelectolaxError):
            for node in tree.css(rule.selector):
                nodes[node.mem_id] = node
                styles[node.mem_id] += weighed
    changed = False
    for key, node in nodes.items():
        own = [((important, 1), name, value) for name, value, important in declarations(node.attrs.get("style") or "")]
        box = box_of({name: value for _, name, value in sorted([*styles[key], *own], key=lambda each: each[0])})
        if own or _changes_words(node, box):
            node.attrs[BOX], changed = box, True
    return changed


def _changes_words(node: LexborNode, box: Box) -> bool:
    """No other box is marked, so that a footer gives the same lines on the pages that need no rule."""
    if box.endswith("items") and any(map(_is_glued, node.iter())):
        return True
    if box.startswith("hidden"):
        return any(_text_beside(node, side).strip() for side in ("prev", "next"))
    return box == "inline" if node.tag in BLOCKS else box not in ("", "inline") and _is_glued(node)


def _is_glued(node: LexborNode) -> bool:
    return node.tag not in BLOCKS and bool(
        _text_beside(node, "prev")[-1:].strip() or _text_beside(node, "next")[:1].strip()
    )


def _text_beside(node: LexborNode, side: Literal["prev", "next"]) -> str:
    """The white space on one side of it, and the first other text there that stands in its line."""
    space = ""
    for _ in range(_FARTHEST):
        beside: LexborNode | None = getattr(node, side)
        if not (step := beside or node.parent) or step.tag in BLOCKS or step.tag == "body":
            break
        node, text = step, step.text() if beside and not step.is_comment_node else ""
        if text.strip():
            return text + space if side == "prev" else space + text
        space += text
    return space
