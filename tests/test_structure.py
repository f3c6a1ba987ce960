"""Rules about the source that no linter holds."""

import ast
import re
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path

import grimp

from longinus.late_pattern import _LatePattern

PACKAGE = Path(__file__).parents[1] / "longinus"


def nodes(*but):
    """Each node of the package's source, with its place, `but` for those in these files and folders."""
    for path in sorted(PACKAGE.rglob("*.py")):
        if not (name := path.relative_to(PACKAGE).as_posix()).startswith(but):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                yield f"{name}:{getattr(node, 'lineno', 0)}", node


def test_a_sentence_for_the_user_is_a_usage_error():
    """A plain `ValueError` may carry a clause, for its caller to finish. Pydantic takes one from a validator."""
    sentence = re.compile(r"ValueError\(f?['\"]([A-Z].*|.*\.['\"]\))")
    calls = [(place, node) for place, node in nodes("server/options.py") if isinstance(node, ast.Call)]
    assert [place for place, call in calls if sentence.fullmatch(ast.unparse(call))] == []


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and under `TYPE_CHECKING` count, and so do those of a package's `__init__`."""
    graph = grimp.build_graph("longinus", cache_dir=None)
    TopologicalSorter({name: graph.find_modules_directly_imported_by(name) for name in graph.modules}).prepare()


def test_sql_is_only_in_the_store_and_the_frontier():
    sql = re.compile(r"\b(SELECT|INSERT|UPDATE|DELETE FROM|(CREATE|DROP) TABLE|PRAGMA|WHERE|ORDER BY|JOIN)\s")
    # The last two take a part of a statement.
    raw = re.compile(
        r"(.*database|existing)\.(execute|execute_many|stream|one|peek|put|add|next_id|define)"
        r"|sqlite3\.connect|results\.(pages|hits)"
    )
    assert [
        place
        for place, node in nodes("store/", "frontier/")
        if (isinstance(node, ast.Constant) and sql.search(str(node.value)))
        or (isinstance(node, ast.Call) and raw.fullmatch(ast.unparse(node.func)))
    ] == []


def test_each_late_pattern_compiles():
    users = grimp.build_graph("longinus", cache_dir=None).find_modules_that_directly_import("longinus.late_pattern")
    late = [each for name in users for each in vars(import_module(name)).values() if isinstance(each, _LatePattern)]
    assert len(late) >= len(users) > 0 and all(each.pattern for each in late)
