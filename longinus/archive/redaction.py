"""Keeps a sign-in out of an archive, which is made to be passed on. Stars take a secret's place, one for each byte."""

from __future__ import annotations

import base64
import binascii
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote

_SHORTEST = 8  # a shorter value stands in any text by chance
_NAME = rb"[\w.-]{0,30}?(?:token|secret|passw(?:or)?d|api[_-]?key|jwt|csrf|xsrf|sess(?:ion)?[_-]?id|signature)"
# What a site hands to a signed-in page may be new to us, and then only its name shows what it is.
_NAMED = re.compile(
    rb"""(["']%s["']\s*:\s*["']|[?&;]%s=|name=["']?%s["']?\s+(?:value|content)=["'])([\w.~+/=%%:-]{%d,})"""
    % (_NAME, _NAME, _NAME, _SHORTEST),
    re.I,
)
_HAS_A_NAME = re.compile(rb"token|secret|passw|api.?key|jwt|srf|sess|signature", re.I)
_A_READERS_WORD = re.compile(r"[A-Z]?[a-z]{1,14}|https?://\S+|/[a-z/.-]*|[\d-]{10}")


class Redaction:
    def __init__(self, headers: Iterable[str], stored: Iterable[str]) -> None:
        """The values of the `headers` that sign in, and those `stored` in cookies or in the browser."""
        found = {part for value in headers for part in _in_header(value)}
        found |= {part for value in stored for part in _in_stored(value) if not _A_READERS_WORD.fullmatch(part)}
        forms = {form for each in found if len(each) >= _SHORTEST for form in _spellings(each)}
        self._secrets = sorted((form.encode(errors="replace") for form in forms), key=len, reverse=True)

    def of_bytes(self, data: bytes) -> bytes:
        for secret in self._secrets:
            data = data.replace(secret, b"*" * len(secret))
        return _NAMED.sub(lambda found: found[1] + b"*" * len(found[2]), data) if _HAS_A_NAME.search(data) else data

    def of_text(self, text: str) -> str:
        return self.of_bytes(text.encode(errors="replace")).decode(errors="replace")

    def of_json(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.of_json(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return list(map(self.of_json, value))
        return self.of_text(value) if isinstance(value, str) else value


def _in_header(value: str) -> Iterator[str]:
    """Less its scheme, such as Bearer."""
    scheme, _, secret = value.rpartition(" ")
    if scheme or not _A_READERS_WORD.fullmatch(secret):
        yield secret
    if scheme == "Basic":
        with suppress(binascii.Error):
            password = base64.b64decode(secret).decode(errors="replace").partition(":")[2]
            yield from () if _A_READERS_WORD.fullmatch(password) else (password,)


def _in_stored(value: str) -> Iterator[str]:
    """An app keeps its tokens inside JSON, beside text that its pages show. That has spaces, or is not ASCII."""
    try:
        waiting = [json.loads(value)] if value.startswith(("{", "[", '"')) else [value]
    except (ValueError, RecursionError):
        waiting = [value]
    while waiting:
        each = waiting.pop()
        if isinstance(each, dict | list):
            waiting += each.values() if isinstance(each, dict) else each
        elif isinstance(each, str) and re.fullmatch(r"[!-~]+", each := each.removeprefix("Bearer ")):
            yield each


def _spellings(secret: str) -> set[str]:
    return {secret, quote(secret, safe=""), unquote(secret), secret.replace("/", "\\/")}
