"""What a save holds beside its pages: settings, keywords, cookies, and the user's callback and filter."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from longinus.query.keywords import Keyword
from longinus.settings import Settings
from longinus.store.database import Database, damaged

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
    database.execute("DELETE FROM code WHERE role = ?", (role,))
    if function is None:
        return
    from longinus.store.code import Unsaveable, freeze

    try:
        row: tuple[bytes | None, str | None] = freeze(function), None
    except Unsaveable as why:
        row = None, str(why)
        log.warning("The %s is not saved: %s. After loading, call set_%s again.", role, why, role)
    database.execute("INSERT INTO code VALUES (?, ?, ?)", (role, *row))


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
