"""Joins the modules in `scripts/` into one script, since a browser injects no modules ahead of a page's own scripts.

Each module becomes a block, after those that it imports. What it exports is declared with `var`, and so outlives the
block and stays a live binding. That serves the part of the syntax that we use: `import { a, b } from "./c.js"`,
`import "./c.js"`, and `export` in front of a declaration. No two modules may export the same name.
"""

from __future__ import annotations

import json
import re
from functools import cache
from importlib.resources import files

_IMPORT = re.compile(r'^import (?:\{[\w\s,]*\} from )?"\./([\w-]+)\.js";\n', re.MULTILINE)
_FUNCTION = re.compile(r"^export ((?:async )?function\*? )(\w+)", re.MULTILINE)
_VARIABLE = re.compile(r"^export (?:const|let) ", re.MULTILINE)
_CLASS = re.compile(r"^export class (\w+)", re.MULTILINE)
_COMMENT = re.compile(r"^ *(?://.*|/\*\*(?s:.*?)\*/ *)\n", re.MULTILINE)


def script(entry: str, first: str = "", **settings: object) -> str:
    """An expression that runs the statements `first`, and then the module `entry` with all that it imports."""
    return f'((SETTINGS) => {{"use strict"; {first}\n{_joined(entry)}}})({json.dumps(settings)})'


@cache
def _joined(entry: str) -> str:
    return "".join(map(_as_block, _in_import_order(entry, set())))


def _in_import_order(name: str, seen: set[str]) -> list[str]:
    if name in seen:
        return []
    seen.add(name)
    source = (files("longinus.browser") / "scripts" / f"{name}.js").read_text("utf-8")
    return [each for imported in _IMPORT.findall(source) for each in _in_import_order(imported, seen)] + [source]


def _as_block(source: str) -> str:
    # A function is exported at the top of its block, so that it can be called above its declaration.
    exports = "".join(f"var {name} = {name}$;" for _, name in _FUNCTION.findall(source))
    body = _FUNCTION.sub(r"\1\2$", _COMMENT.sub("", _IMPORT.sub("", source)))
    body = _CLASS.sub(r"var \1 = class \1", _VARIABLE.sub("var ", body))
    return f"{{{exports}{body}}}\n"
