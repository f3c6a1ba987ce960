"""Applies style sheets to a page that no browser has styled: `generated` adds words, and `cascade` parts them."""

from __future__ import annotations

from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser

from longinus.extract import cascade, generated
from longinus.extract.cascade import BoxRule
from longinus.extract.generated import ContentRule

StyleRule = ContentRule | BoxRule


def rules_in(css: str) -> list[StyleRule]:
    return [*generated.content_rules_in(css), *cascade.box_rules_in(css)]


def needed_by(html: str, rules: Sequence[StyleRule], is_glued: bool) -> list[StyleRule]:
    """Those that may change the page's text, as far as its source tells without being parsed."""
    return [
        *(rule for rule in rules if isinstance(rule, ContentRule) and generated.may_apply(rule, html)),
        *cascade.needed_by(html, [rule for rule in rules if isinstance(rule, BoxRule)], is_glued),
    ]


def with_styles(html: str, rules: Sequence[StyleRule]) -> str | None:
    """The page with what the rules do in attributes, where the extractor looks for it. None if they do nothing."""
    tree = LexborHTMLParser(html, scripting=True)
    has_words = generated.mark_words(tree, [rule for rule in rules if isinstance(rule, ContentRule)])
    has_boxes = cascade.mark_boxes(tree, [rule for rule in rules if isinstance(rule, BoxRule)])
    return tree.html if has_words or has_boxes else None
