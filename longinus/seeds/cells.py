"""Tells a web address from the other things that a spreadsheet's cells hold."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import Any

from longinus import urls
from longinus.model import UsageError
from longinus.seeds.typed import typed_seed
from longinus.task import Origin, Seed

NO_ADDRESS = "no address"
NOT_AN_ADDRESS = "not a web address"

_NOTHING = re.compile(
    r"[\W_]*|#?n[./ ]?a\.?|#[a-z/0]+[!?]|nan|none|null|nil|tb[acd]|unknown|no|(no|not) [a-z ]+|k\.? ?a\.?|0", re.I
)
_EMAIL = re.compile(r"mailto:.*|(https?://)?[^\s/:@]+@[^\s/]+", re.I)
_PATH = re.compile(r"[a-z]:[\\/]|file:|[/\\~]|\.\.?[/\\]", re.I)
_BARE_ADDRESS = re.compile(r"([^/]*@)?(\d+\.\d+\.\d+\.\d+|\[)")
_PRIVATE_ENDINGS = frozenset("localhost local localdomain internal intranet lan corp home test example invalid".split())


@lru_cache(2**16)
def read_cell(cell: str) -> Seed | str:
    """The seed in a cell, or why it has none. Stricter than for a typed seed, where any word may be a host."""
    text = cell[1:-1] if cell[:1] + cell[-1:] in ("<>", "''", '""', "“”") else cell
    if _NOTHING.fullmatch(text):
        return NO_ADDRESS
    if _EMAIL.fullmatch(text):
        return "an e-mail address"
    if _PATH.match(text):
        return "a local path"
    if not re.search(r"[.:]|localhost", text):
        return NOT_AN_ADDRESS
    if re.search(r"[\s,;|](https?://|www\.)", text, re.I):
        return "more than one address, or other words with it"
    # Only the name of a file has spaces in a URL. Any others start a remark.
    if re.search(r"\s", text) and not re.fullmatch(r"\S+/[^\s/,;|][^\t\n,;|]*\.[a-z]{3,4}", text, re.I):
        return NOT_AN_ADDRESS
    try:
        seed = typed_seed(text)
    except UsageError:
        return NOT_AN_ADDRESS
    return seed if seed.origin != Origin.BARE or _is_host(text, urls.split(seed.url)) else NOT_AN_ADDRESS


def _is_host(text: str, parts: urls.Parts) -> bool:
    if urls.is_address(parts.host):
        return bool(_BARE_ADDRESS.match(text))  # a browser also reads 3.14 and 12:30 as addresses
    host = parts.host.rstrip(".")
    if "." not in host:
        return host == "localhost" or parts.authority != parts.host
    return host.rpartition(".")[2] in _PRIVATE_ENDINGS or bool(_suffixes().publicsuffix(host))


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_unknown=False, only_icann=True)
