"""Whether a page offers to sign in or to sign out, which shows whether its site knows us."""

from __future__ import annotations

import re

from selectolax.lexbor import LexborNode

from longinus.evidence import Offer
from longinus.extract.html import parse
from longinus.extract.links import label_of
from longinus.extract.outline import HIDDEN
from longinus.rules.words import joined, listed, split

_OFFERING = "a, button, input[type=submit i], [role=button], [role=menuitem], form[action]"
_MOST_WORDS = 4  # of a label. A longer one, such as "How to log in with a passkey", is a title.
_COMMAND = re.compile(r"(?:^|&)(?:(?:action|do|mode|route|task)=(?:[^&]*[./])?)?([\w-]+)(?:=1|=true|=)?(?=&|$)")


def offer_in(html: str) -> Offer | None:
    """A page that offers both knows us and links to its form as well, unless it hides only the way out."""
    tree = parse(html)
    offers = {node.mem_id: offer for node in tree.css(_OFFERING) if (offer := _offer_of(node))}
    if len(set(offers.values())) < 2:
        return next(iter(offers.values()), None)
    hidden = {node.mem_id for part in tree.css(HIDDEN) for node in part.traverse()}
    shown = {offer for node, offer in offers.items() if node not in hidden}
    return "sign-in" if shown == {"sign-in"} else "sign-out"


def _offer_of(node: LexborNode) -> Offer | None:
    """By how its label starts or ends, and by what its address is called."""
    attributes = node.attributes
    words = [] if node.tag == "form" else split(label_of(node, attributes).partition("\n")[0])
    words = words if len(words) <= _MOST_WORDS else []
    address = (attributes.get("href") or attributes.get("action") or "").partition("#")[0]
    path, _, query = address.partition("?")
    last = path.rstrip("/").rpartition("/")[2].partition(".")[0].removeprefix("wp-")
    names = {*("".join(words[:end]) for end in (1, 2, 3)), *map(joined, (last, *_COMMAND.findall(query)))}
    if names & listed("commands", "sign_out"):
        return "sign-out"
    ends_so = "".join(words).endswith(tuple(listed("commands", "sign_in_endings")))
    return "sign-in" if ends_so or names & listed("commands", "sign_in") else None
