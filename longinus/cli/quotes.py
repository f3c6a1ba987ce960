"""Notices a phrase that was typed without its quotes, whose later words would be hunted as sites."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from longinus.model import UsageError, shell_word
from longinus.settings import Settings

_ADDRESS = re.compile(
    r"""
    .*[/\\].*  # with a scheme or a path, or a folder that is not there
    | ~.* | https?:.*
    | (.*@)?
      ( localhost | \[.+\] | \d+(\.\d+){3} | [^\s,]*\w[.。]([^\W\d_]{2}|xn--)[\w-]*\.? | [^\W\d][\w.-]*(?=:\d) )
      (:\d+)? ([?#].*)?
    """,
    re.VERBOSE | re.IGNORECASE,
)


def check_quotes(positionals: Sequence[str], settings: Settings) -> None:
    """A machine's bare name cannot be told from a word, so it needs its scheme or its port."""
    by_flag = settings.has_keywords
    sites = list(positionals if by_flag else positionals[1:])
    strays = [place for place, site in enumerate(sites) if not _names_a_site(site)]
    if not strays:
        return
    stray = _without_password(sites[strays[0]])
    advice = [f"{stray!r} is not a web address, a folder or a file."]
    if opening := _opening(settings) if by_flag else ("", positionals[0]):
        flag, first = opening
        words = [_without_password(site) for site in sites]
        start = strays[0] if by_flag else 0
        phrase, rest = " ".join([first, *words[start : strays[-1] + 1]]), words[:start] + words[strays[-1] + 1 :]
        command = " ".join(filter(None, ("longinus hunt", flag, _quoted(phrase), *map(shell_word, rest))))
        advice.append(f"If it is a part of the keyword, put that in quotes:\n  {command}")
    if re.fullmatch(r"[^\W\d][\w-]*", stray):
        advice.append(f"For a machine of that name, give http://{stray.lower()}")
    raise UsageError("\n".join(advice))


def _names_a_site(word: str) -> bool:
    return bool(_ADDRESS.fullmatch(word.strip())) or os.path.exists(word)


def _opening(settings: Settings) -> tuple[str, str] | None:
    """The flag that most likely lost its quotes, and what it got."""
    if settings.phone:
        return "--phone", settings.phone[-1]
    if settings.query:
        return "--query", settings.query[-1]
    return ("-e", settings.keyword[-1]) if settings.keyword else None


def _without_password(word: str) -> str:
    return re.sub(r"[^/]*:[^/]*@", "", word)


def _quoted(phrase: str) -> str:
    """Every shell knows double quotes, but gives a few signs a meaning inside them."""
    return shell_word(phrase) if re.search(r'["$`\\!%]', phrase) else f'"{phrase}"'
