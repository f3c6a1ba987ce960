"""Save a callback or a filter, but only if the copy will do what the original does.

A blob is one line of ASCII, then a dill pickle:

- The line is `any` if the pickle holds no bytecode. Otherwise it names the Python that can run it: the implementation,
  its version and its bytecode's magic number, as in `cpython 3.11 a70d0d0a`.
- The pickle holds a pair: the submodules that have to be imported, and the callable. What is importable is in it by
  name. Any other function is a call of `blank_function` and one of `fill_function`.

Saves that users hold depend on this layout, and on the module, names and parameters of those two functions.
"""

from __future__ import annotations

import builtins
import copyreg
import dataclasses
import dis
import enum
import functools
import importlib
import importlib.util
import inspect
import io
import marshal
import sys
import types
import typing
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath
from typing import Any

Pairs = tuple[tuple[str, Any], ...]

_ANY_PYTHON = b"any"
_THIS_PYTHON = "{} {}.{} {}".format(
    sys.implementation.name, *sys.version_info[:2], importlib.util.MAGIC_NUMBER.hex()
).encode()

_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes, range)
# By name, so that checking for them imports nothing.
_IMMUTABLE = {
    "datetime": ("date", "time", "datetime", "timedelta", "timezone"),
    "decimal": ("Decimal",),
    "fractions": ("Fraction",),
    "ipaddress": ("IPv4Address", "IPv6Address", "IPv4Network", "IPv6Network"),
    "re": ("Pattern",),
    "regex": ("Pattern",),
    "uuid": ("UUID",),
    "zoneinfo": ("ZoneInfo",),
}
_BOUND = (types.MethodType, types.BuiltinMethodType, types.MethodWrapperType)
_UNBOUND = (types.MethodDescriptorType, types.WrapperDescriptorType)


class Unsaveable(Exception):
    """A callable cannot be saved, or cannot be restored. The message says why, as a clause."""


def freeze(function: Callable[..., Any]) -> bytes:
    """The blob for a callable that is importable, or refers only to modules, such callables and immutable values."""
    try:
        reached = _reach(function, "it is")
        copied = [value for value in reached if _is_copied(value)]
        file = io.BytesIO()
        file.write((_THIS_PYTHON if copied else _ANY_PYTHON) + b"\n")
        _dump((_submodules(reached, copied), function), file)
    except Unsaveable:
        raise
    except Exception as error:  # pickling runs the code of the user's classes
        raise Unsaveable(f"it cannot be pickled ({type(error).__name__}: {error})") from error
    thaw(file.getvalue())  # better to know now than when the hunt is resumed
    return file.getvalue()


def thaw(blob: bytes) -> Callable[..., Any]:
    """The callable in a blob. This runs code: use it only on a save that the user trusts."""
    python, _, pickle = blob.partition(b"\n")
    if python not in (_ANY_PYTHON, _THIS_PYTHON):  # foreign bytecode can crash the interpreter
        theirs = python[:40].decode("ascii", "replace")
        raise Unsaveable(f"it was saved under another Python ({theirs!r}; this is {_THIS_PYTHON.decode()!r})")
    import dill

    try:
        submodules, function = dill.loads(pickle, ignore=True)
        for name in submodules:
            importlib.import_module(name)
    except (Exception, SystemExit) as error:  # a module may have become a script that exits when imported
        raise Unsaveable(f"it does not unpickle ({type(error).__name__}: {error})") from error
    if not callable(function):
        raise Unsaveable("what has its name now is not callable")
    return typing.cast("Callable[..., Any]", function)


def blank_function(code: types.CodeType) -> types.FunctionType:
    """A function with globals of its own. It is filled in a second step, so that it can refer to itself."""
    cells = tuple(types.CellType() for _ in code.co_freevars)
    return types.FunctionType(code, {"__builtins__": builtins}, closure=cells)


def fill_function(function: types.FunctionType, state: tuple[Pairs, ...]) -> None:
    global_values, closure, keyword_defaults, annotations, attributes = state
    function.__globals__.update(global_values)
    for cell, (_, value) in zip(function.__closure__ or (), closure, strict=True):
        cell.cell_contents = value
    function.__kwdefaults__ = dict(keyword_defaults) or None
    function.__annotations__ = dict(annotations)
    for name, value in attributes:
        setattr(function, name, value)


def _reach(start: object, role: str) -> list[Any]:
    """Everything that would be saved with a value. Raises `Unsaveable` at the first thing that must not be."""
    reached: dict[int, Any] = {}
    waiting = [(role, start)]
    while waiting:
        role, value = waiting.pop()
        if id(value) not in reached:
            reached[id(value)] = value
            waiting.extend(_parts(value, role))
    return list(reached.values())


def _parts(value: Any, role: str) -> Iterable[tuple[str, Any]]:
    """What one value refers to. Each part comes with the start of a sentence that says where the user finds it."""
    if type(value) in _PLAIN or _import_name(value):
        return ()
    if isinstance(value, types.ModuleType):
        if not _is_importable(value.__name__) or sys.modules[value.__name__] is not value:
            raise Unsaveable(f"{role} the module {value.__name__}, which another program cannot import")
        return ()
    if isinstance(value, types.FunctionType):
        global_values, closure, keyword_defaults, _, attributes = _state(value)
        pairs = (*global_values, *closure, *keyword_defaults, *attributes)
        return [(f"{value.__name__} uses `{name}`, which is", part) for name, part in pairs]
    if origin := typing.get_origin(value):
        return [(role, part) for part in (origin, *typing.get_args(value))]
    if isinstance(value, type):
        if value is type(None):
            return ()
        raise Unsaveable(f"{role} the class {value.__name__}, which another program cannot import: move it to a module")
    if isinstance(value, _BOUND) and getattr(value.__self__, value.__name__, None) == value:
        return [(f"{role} a method of", value.__self__)]
    if isinstance(value, _UNBOUND):
        return [(f"{role} a method of", value.__objclass__)]
    return _parts_of_instance(value, role)


def _parts_of_instance(value: Any, role: str) -> list[tuple[str, Any]]:
    """Only an instance that cannot change may be saved."""
    kind = type(value)
    inside: Iterable[Any]
    if kind is functools.partial:
        inside = (value.func, *value.args, *value.keywords.values(), *vars(value).values())
    elif isinstance(value, tuple | frozenset):
        inside = (*value, *getattr(value, "__dict__", {}).values())
    elif dataclasses.is_dataclass(kind) and kind.__dataclass_params__.frozen:  # type: ignore[attr-defined]
        fields = [getattr(value, field.name) for field in dataclasses.fields(kind)]
        inside = (*fields, *getattr(value, "__dict__", {}).values())
    elif any(
        kind is getattr(sys.modules.get(module), name, None) for module in _IMMUTABLE for name in _IMMUTABLE[module]
    ):
        return [(f"{role} a time in", getattr(value, "tzinfo", None))]
    elif isinstance(value, enum.Enum | PurePath) or _is_stateless_callable(value):
        inside = ()
    else:
        what = "an open file" if isinstance(value, io.IOBase) else f"a {kind.__name__} object"
        raise Unsaveable(f"{role} {what}, and a copy would not be the same one")
    return [(f"{role} an instance of", kind), *((f"{role} a {kind.__name__} with", part) for part in inside)]


def _is_stateless_callable(value: Any) -> bool:
    if not callable(value):
        return False
    try:
        return bool(value.__reduce_ex__(2) == (vars(copyreg)["__newobj__"], (type(value),), None, None, None))
    except TypeError:
        return False


def _is_copied(value: object) -> bool:
    return isinstance(value, types.FunctionType) and not _import_name(value)


def _import_name(value: Any) -> tuple[str, str] | None:
    """The module and dotted name under which another program finds this very function or class."""
    if not callable(value):
        return None
    name = getattr(value, "__qualname__", None)
    module = getattr(value, "__module__", None)
    if isinstance(value, _BOUND) and not isinstance(value.__self__, types.ModuleType):
        module, name = type(value.__self__).__module__, value.__name__  # such as `random.choice`
    if not (isinstance(module, str) and isinstance(name, str) and _is_importable(module)):
        return None
    found: Any = sys.modules[module]
    for step in name.split("."):
        found = getattr(found, step, None)
    return (module, name) if found is value else None


def _is_importable(module: str) -> bool:
    """Being in `sys.modules` is not enough: a module may have been made up, or loaded from a path."""
    top = module.partition(".")[0]
    if top in ("__main__", "__mp_main__") or module not in sys.modules:
        return False
    return top in sys.stdlib_module_names or any(finder.find_spec(top, None) for finder in sys.meta_path)


def _state(function: types.FunctionType) -> tuple[Pairs, ...]:
    """What `fill_function` takes."""
    try:
        values = [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:
        raise Unsaveable(f"{function.__name__} uses a variable that has no value yet") from None
    _refuse_assignments(function, function.__code__, set(function.__code__.co_freevars))
    own = ("__name__", "__qualname__", "__module__", "__doc__", "__defaults__")
    return (
        tuple(_used_globals(function).items()),
        tuple(zip(function.__code__.co_freevars, values, strict=True)),
        tuple((function.__kwdefaults__ or {}).items()),
        tuple(_annotations(function)),
        (*((name, getattr(function, name)) for name in own), *vars(function).items()),
    )


def _refuse_assignments(function: types.FunctionType, code: types.CodeType, outer: set[str]) -> None:
    """A copy would count in its own variable, while the program goes on reading the original."""
    for step in dis.get_instructions(code):
        if step.opname in ("STORE_GLOBAL", "DELETE_GLOBAL") or (
            step.opname in ("STORE_DEREF", "DELETE_DEREF") and step.argval in outer
        ):
            raise Unsaveable(f"{function.__name__} assigns to `{step.argval}` outside itself, which a copy could not")
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            _refuse_assignments(function, inner, outer & set(inner.co_freevars))


def _used_globals(function: types.FunctionType) -> dict[str, Any]:
    known = function.__globals__
    # A relative import needs these two.
    used: dict[str, Any] = {name: known[name] for name in ("__name__", "__package__") if name in known}
    for code in _codes(function.__code__):
        for step in dis.get_instructions(code):
            if step.opname not in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"):
                continue
            if step.argval in known:
                used[step.argval] = known[step.argval]
            elif step.argval in ("globals", "eval", "exec"):
                raise Unsaveable(f"{function.__name__} calls {step.argval}(), so what it uses cannot be known")
            elif step.opname == "LOAD_GLOBAL" and not hasattr(builtins, step.argval):
                raise Unsaveable(f"{function.__name__} uses `{step.argval}`, which is not defined yet")
    return used


def _codes(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _codes(constant)


def _annotations(function: types.FunctionType) -> Iterator[tuple[str, Any]]:
    """An annotation does nothing, so one that cannot be saved becomes text."""
    try:
        annotations = function.__annotations__
    except NameError:  # from Python 3.14 they are evaluated only now
        return
    for name, annotation in annotations.items():
        try:
            if any(map(_is_copied, _reach(annotation, name))):
                annotation = inspect.formatannotation(annotation)
        except Unsaveable:
            annotation = inspect.formatannotation(annotation)
        yield name, annotation


def _submodules(reached: list[Any], copied: list[types.FunctionType]) -> tuple[str, ...]:
    """After `import urllib.parse` a function refers only to `urllib`, whose import does not bring `parse`."""
    names = {name for function in copied for code in _codes(function.__code__) for name in code.co_names}
    waiting = [value.__name__ for value in reached if isinstance(value, types.ModuleType)]
    found = set()
    while waiting:
        package = waiting.pop()
        below = [f"{package}.{name}" for name in names if sys.modules.get(f"{package}.{name}")]
        found.update(below)
        waiting.extend(below)
    return tuple(sorted(found))


def _dump(value: object, file: io.BytesIO) -> None:
    import dill

    # Left to itself, dill copies modules outside site-packages, ties functions to the loader's `__main__`,
    # and pickles an open file in a way that can truncate it on loading.
    class Pickler(dill.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, io.IOBase):
                raise Unsaveable("it refers to an open file")
            if isinstance(value, types.ModuleType):
                return importlib.import_module, (value.__name__,)
            if found := _import_name(value):
                module, name = found
                return name if name == value.__qualname__ else (getattr, (sys.modules[module], name))
            if isinstance(value, types.FunctionType):
                return blank_function, (value.__code__,), _state(value), None, None, fill_function
            if isinstance(value, types.CodeType):  # dill knows only the fields of the Pythons before its release
                return marshal.loads, (marshal.dumps(value),)
            if isinstance(value, _BOUND):
                return getattr, (value.__self__, value.__name__)
            if isinstance(value, (functools.partial, *_UNBOUND)):
                return value.__reduce__()
            return NotImplemented

    Pickler(file, protocol=4).dump(value)
