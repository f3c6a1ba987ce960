"""What a save holds beside its pages: settings, keywords, cookies, and the user's callback and filter."""

from __future__ import annotations

import inspect
import json
import logging
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from longinus.query.keywords import Keyword
from longinus.settings import Settings
from longinus.store.database import Database, damaged

_SCRIPT_NAMES = "script_names"  # in the table `meta`: by role, what the main script called its function

log = logging.getLogger("longinus")


@dataclass(frozen=True)
class Metadata:
    """The names of its fields are keys in the save."""

    name: str
    settings: Settings
    keywords: tuple[Keyword, ...]
    needs: tuple[str, ...] = ()  # the options that were given and are too secret to save
    folders: tuple[str, ...] = ()
    recipe: dict[str, Any] | None = None

    def write(self, database: Database) -> None:
        for key, value in (vars(self) | {"settings": self.settings.saved()}).items():
            database.set(key, value)

    @classmethod
    def read(cls, database: Database) -> Metadata:
        try:
            saved = database.get("settings")
            if "by" in saved and saved["by"] == "seed":  # up to format 3, these rows had a second name
                saved["by"] = "site"
            allowed = Settings().saved()  # so that a save from somebody else names no program, and no file to write
            settings = Settings().changed({name: saved[name] for name in allowed if name in saved})
            keywords = tuple(Keyword(*each) for each in database.get("keywords"))
            needs, folders = tuple(database.get("needs")), tuple(database.get("folders"))
            return cls(database.get("name"), settings, keywords, needs, folders, database.get("recipe"))
        except (TypeError, ValueError) as error:
            raise damaged(database.location, f"its settings cannot be read ({error})") from None


def write_code(database: Database, role: str, function: Callable[..., Any] | None) -> None:
    """`function` is None where the hunt has the default."""
    told = database.one("SELECT problem FROM code WHERE role = ?", role)
    database.execute("DELETE FROM code WHERE role = ?", (role,))
    name = name_in_script(function)
    database.set(_SCRIPT_NAMES, script_names(database) | {role: name})
    if function is None:
        return
    from longinus.store.code import Unsaveable, freeze

    try:
        row: tuple[bytes | None, str | None] = freeze(function), None
    except Unsaveable as why:
        row = None, str(why)
        advice = f"Load it in a script that defines {name}, or" if name else "After loading,"
        if str(why) != told:
            log.warning("The %s is not saved: %s. %s call set_%s again.", role, why, advice, role)
    database.execute("INSERT INTO code VALUES (?, ?, ?)", (role, *row))


def name_in_script(function: object) -> str | None:
    """Its name, if the main script or a notebook defines it at its top level."""
    if not inspect.isfunction(function) or function.__module__ not in ("__main__", "__mp_main__"):
        return None
    return function.__qualname__ if function.__qualname__.isidentifier() else None


def script_names(database: Database) -> dict[str, str | None]:
    names = database.get(_SCRIPT_NAMES, {})
    if not isinstance(names, dict) or not all(isinstance(name, str | None) for name in names.values()):
        raise damaged(database.location, "the names of its functions cannot be read")
    return names


def function_in_script(name: str | None) -> Callable[..., Any] | None:
    """The function that the main script now has under this name."""
    function = vars(sys.modules["__main__"]).get(name or "")
    return function if callable(function) and not isinstance(function, type) else None


def code_roles(database: Database) -> list[str]:
    return [role for (role,) in database.execute("SELECT role FROM code ORDER BY role")]


def read_code(database: Database, role: str) -> Callable[..., Any] | str:
    """The function, or why there is none. This runs code from the save."""
    from longinus.store.code import Unsaveable, thaw

    pickle, problem = database.execute("SELECT pickle, problem FROM code WHERE role = ?", (role,)).fetchone()
    try:
        return thaw(pickle) if pickle else f"it could not be saved: {problem}"
    except Unsaveable as why:
        log.warning("The saved %s cannot be restored: %s. Call set_%s before start.", role, why, role)
        return f"it cannot be restored: {why}"


def write_cookies(database: Database, changes: Mapping[Any, Any]) -> None:
    """Each change is a cookie, which is a dataclass, or None for one that is gone."""
    for key, cookie in changes.items():
        database.execute("DELETE FROM cookies WHERE key = ?", (json.dumps(key),))
        if cookie:
            database.execute("INSERT INTO cookies VALUES (?, ?)", (json.dumps(key), json.dumps(asdict(cookie))))


def read_cookies(database: Database) -> list[dict[str, Any]]:
    return [json.loads(cookie) for (cookie,) in database.execute("SELECT cookie FROM cookies")]
