"""The words that style sheets put into a page with `content`, for a page that no browser has styled."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from longinus.late_pattern import late_pattern
from longinus.rules.places import GENERATED

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_WITHOUT_CONTENT = re.compile(r"(?<=[{}])[^{};]*\{(?![^{}]*(?<![\w-])content\s*:)[^{}]*\}", re.I)
_IMPORT = re.compile(r"""@import\s+(?:url\(\s*)?["']?([^"')\s;]+)(?![^;]*\bprint\b)""", re.I)
_PSEUDO = re.compile(r"(.*?)::?(before|after)\s*", re.I | re.S)
_ON_DEMAND = re.compile(r":(?:hover|focus(?:-\w+)?|active)\b", re.I)
_WORD = late_pattern(r"[^\W\d_]{2}|[\u3040-\u9fff]")


class ContentRule(NamedTuple):
    selector: str
    side: str  # "before" or "after"
    parts: tuple[tuple[bool, str], ...]  # each a text, or if it is marked, the name of an attribute


def imports_in(css: str) -> list[str]:
    return _IMPORT.findall(_COMMENT.sub("", css))


def content_rules_in(css: str) -> list[ContentRule]:
    """Those that may show words on a screen."""
    if not re.search(r":(?:before|after)", css, re.I):
        return []
    import tinycss2

    # Parsing is slow, and nearly all rules have no `content`.
    return list(_rules(tinycss2.parse_stylesheet(_WITHOUT_CONTENT.sub("", _COMMENT.sub("", css)))))


def _rules(nodes: Iterable[Any], depth: int = 0) -> Iterator[ContentRule]:
    import tinycss2

    for node in nodes:
        if node.type == "at-rule" and node.content and depth < 8:
            if not re.fullmatch(r"\s*(?:only )?print\b[^,]*", tinycss2.serialize(node.prelude), re.I):
                yield from _rules(tinycss2.parse_rule_list(node.content), depth + 1)
        elif node.type == "qualified-rule":
            declared = (each for each in tinycss2.parse_blocks_contents(node.content) if each.type == "declaration")
            parts = [_parts(each.value) for each in declared if each.lower_name == "content"]
            if parts and any(is_name or _WORD.search(text) for is_name, text in parts[-1]):
                for selector in re.split(r",(?![^(]*\))", tinycss2.serialize(node.prelude)):
                    if found := _PSEUDO.fullmatch(_ON_DEMAND.sub("", selector)):
                        yield ContentRule(found[1].strip() or "*", found[2].lower(), parts[-1])


def _parts(tokens: Sequence[Any]) -> tuple[tuple[bool, str], ...]:
    parts = []
    for token in tokens:
        if token == "/":  # what follows is for screen readers
            break
        if token.type == "string":
            parts.append((False, token.value))
        elif token.type == "function" and token.lower_name == "attr":
            parts += [(True, each.lower_value) for each in token.arguments if each.type == "ident"][:1]
    return tuple(parts)


def may_apply(rule: ContentRule, html: str) -> bool:
    return all(name in html for name in re.findall(r"^[^(\\]*[.#]([\w-]+)$", rule.selector))


def mark_words(tree: LexborHTMLParser, rules: Sequence[ContentRule]) -> bool:
    """Puts the rules' words in attributes, where the extractor looks for them. False if no rule applies."""
    changed = False
    for selector, side, parts in rules:
        with suppress(SelectolaxError):
            for node in tree.css(selector):
                text = "".join((node.attributes.get(part) or "") if is_name else part for is_name, part in parts)
                if _WORD.search(text):
                    node.attrs[GENERATED + side], changed = text, True
    return changed
