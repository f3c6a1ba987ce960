"""Whether a page offers to sign in or to sign out, which shows whether its site knows us."""

from __future__ import annotations

from selectolax.lexbor import LexborNode

from longinus.evidence import Offer
from longinus.extract.html import parse
from longinus.rules.words import listed, split

_OFFERING = "a, button, input[type=submit i], [role=button], [role=menuitem], form[action]"
_MOST_WORDS = 4  # of a label. A longer one, such as "How to log in with a passkey", is a title.


def offer_in(html: str) -> Offer | None:
    """A page that offers both knows us, and only has a link to its form as well."""
    names = {name for node in parse(html).css(_OFFERING) for name in _names(node)}
    if names & listed("commands", "sign_out"):
        return "sign-out"
    return "sign-in" if names & listed("commands", "sign_in") else None


def _names(node: LexborNode) -> list[str]:
    """How its label starts, and what its address is called, each as the word lists write a phrase."""
    attributes = node.attributes
    label = "" if node.tag == "form" else node.text(separator=" ").strip()
    words = split(label or attributes.get("aria-label") or attributes.get("title") or attributes.get("value") or "")
    starts = ["".join(words[:end]) for end in (1, 2, 3)] if len(words) <= _MOST_WORDS else []
    path, _, query = (attributes.get("href") or attributes.get("action") or "").partition("?")
    last = path.rstrip("/").rpartition("/")[2].partition(".")[0].removeprefix("wp-")
    commands = [pair.partition("=")[2] for pair in query.split("&") if pair.startswith(("action=", "do=", "mode="))]
    return [*starts, *("".join(split(each)) for each in (last, *commands))]
