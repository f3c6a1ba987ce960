"""The word lists of `words.toml`, and how a label or an address is split into words."""

from __future__ import annotations

import re
import sys
from functools import cache
from importlib.resources import files
from typing import Any

_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


@cache
def data(name: str) -> dict[str, Any]:
    """One of this package's TOML files."""
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    return tomllib.loads((files("longinus.rules") / f"{name}.toml").read_text("utf-8"))


@cache
def listed(table: str, *names: str) -> frozenset[str]:
    """The words of one or more lists of a table in `words.toml`."""
    return frozenset(word for name in names for word in data("words")[table][name].split())


@cache
def phrases(table: str, name: str) -> re.Pattern[str]:
    """A list of `words.toml` that has a regular expression on each line."""
    return re.compile("|".join(data("words")[table][name].strip().split("\n")), re.I)


@cache
def literals(table: str, name: str) -> tuple[str, ...]:
    """A list of `words.toml` whose phrases are parted by bars and line ends."""
    return tuple(re.split(r"[|\n]", data("words")[table][name].strip()))


def split(text: str) -> list[str]:
    """In lower case: "markAs-read" gives mark, as and read."""
    return _WORD.findall(_HUMP.sub(" ", text).lower())


def joined(text: str) -> str:
    """As the lists write a phrase."""
    return "".join(split(text))
