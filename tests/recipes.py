"""The commands of docs/recipes.md, as they are printed."""

import re
import shlex
from pathlib import Path


def recipe(heading):
    """The arguments of each command in the first block under this heading."""
    text = (Path(__file__).parent.parent / "docs" / "recipes.md").read_text("utf-8")
    block = re.search(rf"^#+ {re.escape(heading)}\n.*?```sh\n(.*?)```", text, re.M | re.S)[1]
    return [shlex.split(line, comments=True)[1:] for line in block.splitlines()]
