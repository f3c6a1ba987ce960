"""The evidence that a request only reads, which a POST needs. `harm` has the evidence that one acts."""

from __future__ import annotations

import re
from itertools import pairwise

from longinus import payload, urls
from longinus.rules.words import joined, listed, split

_STRING_OR_COMMENT = re.compile(r'"""[\s\S]*?"""|"(?:\\.|[^"\\])*"|#.*')
_OPERATION = re.compile(r"(?:^|\})[\s,]*(?:(query|mutation|subscription)\b|\{)")


def graphql_operations(url: str, body: bytes | None) -> set[str]:
    """The kinds of operation that it has, such as "query" and "mutation". Empty if it is not GraphQL."""
    names = ("query", "") if re.search("graphql|gql", url, re.I) else ("query",)
    outermost = [(path, text) for path, text in payload.arguments(url, body).items() if len(path) <= 3]  # or in a batch
    code = [
        _STRING_OR_COMMENT.sub("", text) for path, text in outermost if payload.name_of(path) in names and "{" in text
    ]
    return {kind or "query" for each in code for kind in _OPERATION.findall(each)}


def position(url: str, body: bytes | None) -> set[str]:
    """The page numbers, offsets and cursors that it names."""
    return {value for path, value in _arguments(url, body).items() if _is_position(path, value)}


def is_another_part(url: str, body: bytes | None, earlier: tuple[str, bytes | None], by_a_pager: bool) -> bool:
    """Whether it asks for what an earlier request did, with another page number, offset or cursor."""
    now, then = _arguments(url, body), _arguments(*earlier)
    positions = {path for path, value in (then | now).items() if _is_position(path, value)}
    changed = {path for path, _ in now.items() ^ then.items()} - positions
    if others := [path for path in changed if payload.name_of(path).lower() not in listed("positions", "incidental")]:
        # The one number that a pager changes is its page's, whatever it is called.
        return by_a_pager and len(others) == 1 and all(each.get(others[0], "").isdecimal() for each in (now, then))
    return bool(positions)


def _arguments(url: str, body: bytes | None) -> dict[payload.Path, str]:
    """With each number of its path under the name of the part before, as in /page/2."""
    parts = enumerate(pairwise(["", *urls.segments(url)]))
    return payload.arguments(url, body) | {(at, name if part.isdecimal() else ""): part for at, (name, part) in parts}


def _is_position(path: payload.Path, value: str) -> bool:
    """Such as `nextPageToken`, `last_id` or `pagination.current`, and not `pageId`, `startDate` or `page=inbox`."""
    name, fillers = payload.name_of(path), listed("positions", "fillers")
    words = (
        set(split(name)) - fillers or set(split(payload.name_of(path[:-2]) or "".join(map(str, path[:1])))) - fillers
    )
    if name.lower() in ("page", "p"):
        return value.isdecimal()
    return joined(name) in listed("positions", "phrases") or (bool(words) and words <= listed("positions", "words"))
