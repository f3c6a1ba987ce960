"""How an option of `Settings` is spelled and described as a flag."""

from __future__ import annotations

import argparse
from typing import Any

from longinus.settings import DEFAULTS, OPTIONS, flag

_SHOWN_DEFAULTS = {"strategy": "site", "look_in": "text", "user_agent": None}


def flags_of(name: str) -> list[str]:
    return list(filter(None, (OPTIONS[name].short, flag(name))))


def help_of(name: str) -> str:
    option, default = OPTIONS[name], _SHOWN_DEFAULTS.get(name, getattr(DEFAULTS, name))
    if not option.metavar or default is None:
        return option.help
    return f"{option.help} ({'repeats' if default == () else default})"


def add_flag(group: argparse._ActionsContainer, name: str) -> None:
    """It leaves no value unless it is given, so that a save's or a config file's own can stand."""
    option, default = OPTIONS[name], getattr(DEFAULTS, name)
    shape: dict[str, Any]
    if has_two_ways(name):
        shape = {"action": argparse.BooleanOptionalAction}
    elif option.metavar:
        shape = {"action": "append" if isinstance(default, tuple) else "store", "metavar": option.metavar}
    else:
        shape = {"action": "store_const", "const": not default}
    group.add_argument(*flags_of(name), dest=name, default=argparse.SUPPRESS, help=help_of(name), **shape)
    if name == "case_sensitive":
        shape |= {"const": False, "help": "the default; accepted as in grep"}
        group.add_argument("-i", "--ignore-case", dest=name, default=argparse.SUPPRESS, **shape)


def has_two_ways(name: str) -> bool:
    """A switch without a default can be turned either way."""
    return not OPTIONS[name].metavar and getattr(DEFAULTS, name) is None
