"""The commands of docs/guide.md, as they are printed."""

import re
import shlex
from pathlib import Path

GUIDE = (Path(__file__).parent.parent / "docs" / "guide.md").read_text("utf-8")


def job(heading, stand_ins=None):
    """The arguments of each `longinus` command under this heading. Some words may have `stand_ins`."""
    (section,) = (each for each in GUIDE.split("\n## ") if each.startswith(f"{heading}\n"))
    commands = (shlex.split(line, comments=True) for line in re.findall(r"^(?:\$ )?longinus (.*)", section, re.M))
    return [[(stand_ins or {}).get(word, word) for word in command] for command in commands]


def session():
    """Each command of the console blocks, in order, with what the guide shows that it prints."""
    blocks = "".join(re.findall(r"```console\n(.*?)```", GUIDE, re.S))
    return [tuple(each.split("\n", 1)) for each in re.split(r"^\$ ", blocks, flags=re.M)[1:]]
