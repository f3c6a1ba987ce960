"""`make flags` writes what repeats `Settings`: the types of Python's options, and the table of flags in the docs."""

from __future__ import annotations

import json
from dataclasses import fields
from itertools import groupby
from pathlib import Path

from longinus.bot import OTHER_NAMES
from longinus.cli.flags import flags_of, has_two_ways, help_of
from longinus.run.saved_hunt import FOR_GREP
from longinus.settings import DEFAULTS, OPTIONS, Settings

ROOT = Path(__file__).parents[1]
_FLAGS = "<!-- `make flags` writes the rest of this page. -->\n"
_STORED = {each.name: str(each.type) for each in fields(Settings)}
_NAMED_BY_SETUP = ("depth", "strategy", "saving_frequency")
# By their names, the checks that take more than the type that they give.
_TAKES = {
    "_path": "str | os.PathLike[str]",
    "_pattern": "str | re.Pattern[str]",
    "_keyword": "str | re.Pattern[str]",
    "_strategy": "Strategy | int | str",
    "_auth": "str | tuple[str, str]",
    "_scheduler": "Any",
}
_HEAD = '''"""The types of Python's options. `make flags` writes this file from `Settings`: do not edit it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypedDict

from longinus.model import Strategy
'''


def generated() -> dict[Path, str]:
    page = ROOT / "docs" / "commands.md"
    prose = page.read_text("utf-8").partition(_FLAGS)[0]
    return {ROOT / "longinus" / "options.py": _types(), page: prose + _FLAGS + _tables()}


def _types() -> str:
    for_grep = [name for name in OPTIONS if name in FOR_GREP]
    not_for_setup = [name for name in OPTIONS if name in (*OTHER_NAMES, *_NAMED_BY_SETUP)]
    for_setup = [name for name in OPTIONS if name not in (*for_grep, *not_for_setup)]
    classes = [
        ("GrepOptions(TypedDict", "For a question to a save.", for_grep),
        ("SetupOptions(GrepOptions", "For `Longinus.setup`.", for_setup),
        ("HuntOptions(SetupOptions", "For `hunt` and `scrape`.", not_for_setup),
    ]
    return _HEAD + "".join(
        f'\n\nclass {head}, total=False):\n    """{about}"""\n\n{"".join(map(_field, names))}'
        for head, about, names in classes
    )


def _field(name: str) -> str:
    """An editor shows the string under a field as its help."""
    option, default = OPTIONS[name], getattr(DEFAULTS, name)
    taken = _STORED[name].removeprefix("tuple[").removesuffix(", ...]").removesuffix(" | None")
    taken = f"Literal{json.dumps(option.choices)}" if option.choices else _TAKES.get(option.check.__name__, taken)
    if isinstance(default, tuple):
        taken += f" | Iterable[{taken}]"
    if default in (None, ()):
        taken += " | None"
    about = f"False: {option.help}" if default is True else option.help
    return f"    {name}: {taken}\n" + (f'    """{about}"""\n' if about else "")


def _tables() -> str:
    flagged = [name for name, option in OPTIONS.items() if option.group]
    return "".join(
        f"\n### {str(group).capitalize()}\n\n| Flag | Meaning |\n|---|---|\n{''.join(map(_row, names))}"
        for group, names in groupby(flagged, lambda name: OPTIONS[name].group)
    )


def _row(name: str) -> str:
    flags = flags_of(name)
    if has_two_ways(name):
        flags.append(f"--no-{flags[-1][2:]}")
    usage = " ".join(filter(None, (", ".join(flags), OPTIONS[name].metavar)))
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (f"`{usage}`", help_of(name))) + " |\n"


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8", newline="\n")
