"""The commands of docs/recipes.md, as they are printed."""

import re
import shlex
from pathlib import Path


def recipe(heading, stand_ins=None):
    """The arguments of each command in the first block under this heading. Some words may have `stand_ins`."""
    text = (Path(__file__).parent.parent / "docs" / "recipes.md").read_text("utf-8")
    block = re.search(rf"^#+ {re.escape(heading)}\n.*?```sh\n(.*?)```", text, re.M | re.S)[1]
    commands = (shlex.split(line, comments=True)[1:] for line in block.splitlines())
    return [[(stand_ins or {}).get(word, word) for word in command] for command in commands]
