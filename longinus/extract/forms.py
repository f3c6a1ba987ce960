"""The buttons of the forms that take no typing, so that a reader needs only to press them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longinus.extract.links import label_of
from longinus.model import Button

_NOT_TYPED = ", ".join(f'[type="{kind}" i]' for kind in "hidden submit image button reset radio checkbox".split())
_TYPED = f"textarea:not([readonly], [disabled]), input:not({_NOT_TYPED}, [readonly], [disabled])"
_SUBMITS = 'button:not([type="button" i], [type="reset" i]), input:is([type="submit" i], [type="image" i])'
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*")
_MOST_POSTING = 100  # of one page


class Submission(NamedTuple):
    """A form, as one of its buttons would send it."""

    form: LexborNode
    button: LexborNode

    @property
    def method(self) -> str:
        return self._setting("method").lower()

    @property
    def action(self) -> str:
        return self._setting("action")

    @property
    def label(self) -> str:
        return label_of(self.button, self.button.attributes, has_notes=False)

    def _setting(self, name: str) -> str:
        return self.button.attributes.get(f"form{name}") or self.form.attributes.get(name) or ""


def submissions_in(tree: LexborHTMLParser, lowered: str) -> list[Submission]:
    """`lowered` is the page's source in lower case."""
    forms = [form for form in tree.tags("form") if not form.css_first(_TYPED)] if "<form" in lowered else []
    found = [Submission(form, each) for form in forms for each in form.css(_SUBMITS) if "form" not in each.attributes]
    if forms and "form=" in lowered:
        # A button may stand anywhere, and name its form.
        by_id = {form.id: form for form in forms if form.id}
        named = ((by_id.get(each.attributes["form"] or ""), each) for each in tree.css(f":is({_SUBMITS})[form]"))
        found += [Submission(form, button) for form, button in named if form]
    return found


def posting_buttons(submissions: list[Submission]) -> tuple[Button, ...]:
    posting = (each for each in submissions if each.method == "post" and "disabled" not in each.button.attributes)
    return tuple(
        Button(each.label, " > ".join(reversed([*_steps_up(each.button)]))) for each in islice(posting, _MOST_POSTING)
    )


def _steps_up(element: LexborNode) -> Iterator[str]:
    """The parts of a selector for this element, from itself up to the nearest id."""
    node: LexborNode | None = element
    while node and node.tag != "html":
        if _PLAIN_NAME.fullmatch(node.id or ""):
            yield f"#{node.id}"
            return
        alike = [each.mem_id for each in node.parent.iter() if each.tag == node.tag] if node.parent else []
        tag = (node.tag or "").replace(":", "\\:")
        yield f"{tag}:nth-of-type({alike.index(node.mem_id) + 1})" if len(alike) > 1 else tag
        node = node.parent
