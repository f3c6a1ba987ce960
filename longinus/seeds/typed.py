"""Seeds as people type them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from longinus import urls
from longinus.task import Origin, Seed

_OTHER_SCHEME = re.compile(r"[a-z][a-z\d+.-]*:(//|(?!\d+(?:[/?#]|$))[^@]*$)|mailto:|[/.~\\]", re.I)


def typed_seed(given: Any) -> Seed:
    """Its URL still has any password that was typed in it."""
    text = given.strip() if isinstance(given, str) else ""
    bare = not re.match(r"https?:", text, re.I)
    url = None if bare and _OTHER_SCHEME.match(text) else urls.resolve(f"https://{text}" if bare else text)
    if not url or not re.fullmatch(r"[\w.-]+|\[.*\]", urls.split(url).host):
        shown = re.sub(r"[^/]*@", "", given) if isinstance(given, str) else given
        raise ValueError(f"{shown!r} is not a web address. Give one such as https://example.com/ or example.com.")
    return Seed(url, Origin.BARE if bare else Origin.TYPED)


def searched_seeds(found: Iterable[str]) -> list[Seed]:
    return [Seed(urls.canonical(url), Origin.SEARCH) for url in map(urls.resolve, found) if url]
