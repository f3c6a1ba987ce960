"""The user's own functions, each in its role. What could only fail later, or silently, is refused at once."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

# For each role, the numbers of arguments that its function may take, the first of which wins, and what those are.
ROLES = {
    "callback": ((4, 3, 1), "(url, keyword, full_text, title), (url, keyword, full_text) or (hit)"),
    "filter": ((1,), "one argument, the URL"),
    "priority": ((3,), "(url, text, parent)"),
}
_ADVICE = {
    "callback": "Define it with plain def and no yield, or loop over hunt(...), which also takes `async for`.",
    "filter": "Define it with plain def and no yield: it is called from the hunt's own threads.",
    "priority": "Define it with plain def and no yield, and return a number.",
}
_DEFERRED = {
    "async": (inspect.iscoroutinefunction, inspect.isasyncgenfunction),
    "a generator": (inspect.isgeneratorfunction,),
}


def checked(role: str, function: F) -> F:
    arguments_of(role, function)
    return function


def arguments_of(role: str, function: object) -> int:
    forms = (function, type(function).__call__) if callable(function) else ()
    for kind, tests in _DEFERRED.items():
        if any(test(form) for test in tests for form in forms):
            raise TypeError(f"A {role} cannot be {kind}, whose body would never run. {_ADVICE[role]}")
    counts, takes = ROLES[role]
    for count in counts:
        if _binds(function, count):
            return count
    raise TypeError(f"A {role} must be a plain function that takes {takes}.")


def called(role: str, function: Callable[..., Any], *arguments: object) -> Any:
    """A decorator or a lambda hides a generator until it is called."""
    result = function(*arguments)
    if inspect.isgenerator(result) or inspect.iscoroutine(result) or inspect.isasyncgen(result):
        if inspect.iscoroutine(result):
            result.close()
        raise TypeError(f"The {role} gave a generator or a coroutine, whose body would never run. {_ADVICE[role]}")
    return result


def _binds(function: object, arguments: int) -> bool:
    if not callable(function):
        return False
    try:
        inspect.signature(function).bind(*[None] * arguments)
    except TypeError:
        return False
    except ValueError:  # some built-ins have no signature. `print` takes anything, and a container's methods take one.
        return function is print or arguments == 1
    return True
