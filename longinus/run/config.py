"""--config: long flags in a TOML file."""

from __future__ import annotations

import difflib
import os
from collections.abc import Collection, Mapping
from typing import Any

from longinus.model import UsageError
from longinus.settings import DEFAULTS, OPTIONS, flag
from longinus.text_file import read_toml

# Each way to name an option, and whether it names the opposite, as `no-robots` does.
_NAMES = {name: (name, False) for name, option in OPTIONS.items() if option.group}
_NAMES |= {f"no_{name}": (name, True) for name in _NAMES if getattr(DEFAULTS, name) is True or name == "sitemaps"}


def with_config(options: Mapping[str, Any]) -> dict[str, Any]:
    """Python's options, over those of the file that `config` names."""
    path = options.get("config")
    return dict(options) if path is None else read_config(os.fspath(path)) | dict(options)


def read_config(path: str, own: Collection[str] = ()) -> dict[str, Any]:
    """The options that it gives, checked. `own` are flags that are no options, and are passed on as they are."""
    options: dict[str, Any] = {}
    for key, value in read_toml(path, "config file").items():
        name = key.lstrip("-").lower().replace("-", "_")
        if isinstance(value, dict) and name != "header":
            raise UsageError(f"The config file {path} has a table [{key}]. Remove that line: flags need no heading.")
        if name not in own:
            if name not in _NAMES:
                raise UsageError(f"The config file {path} has {key!r}, which is no flag. {_hint(name)}")
            name, opposite = _NAMES[name]
            value = _checked(name, value, f"`{key}` in the config file {path}")
            value = not value if opposite else value
        if name in options:
            raise UsageError(f"The config file {path} gives {key!r} twice, in two spellings. Remove one.")
        options[name] = value
    return options


def _checked(name: str, value: Any, shown: str) -> Any:
    if OPTIONS[name].metavar is None and not isinstance(value, bool):
        raise UsageError(f"{shown} must be true or false, without quotes.")
    if name == "keyword" and not all(isinstance(each, str) for each in (value if isinstance(value, list) else [value])):
        raise UsageError(f"{shown} must be text, or a list of texts. Put each in quotes.")
    if OPTIONS[name].metavar in ("F", "DIR", "PATH", "F|URL"):
        value = _expanded(value)
    return getattr(DEFAULTS.changed({name: value}, lambda _: shown), name)


def _expanded(value: Any) -> Any:
    """With ~ for the home folder, as a shell would have it."""
    if isinstance(value, list):
        return list(map(_expanded, value))
    return os.path.expanduser(value) if isinstance(value, str) else value


def _hint(name: str) -> str:
    if name in ("url", "urls", "site", "sites"):
        return "Give sites on the command line, or in a file that `seeds` names."
    nearest = difflib.get_close_matches(name, [each for each in _NAMES if not _NAMES[each][1]], 1)
    return f"Did you mean {flag(nearest[0])[2:]}?" if nearest else "See `longinus hunt --help`."
