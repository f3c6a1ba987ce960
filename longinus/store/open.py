"""Opens a save in the database that its location names. psycopg is imported only for a hunt that needs it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from types import ModuleType

from longinus.store import sqlite
from longinus.store.database import Database, explained
from longinus.store.location import Location


def save_exists(location: Location) -> bool:
    return os.path.lexists(location) if isinstance(location, Path) else bool(_postgres().holds_a_hunt(location))


def create_save(location: Location, fill: Callable[[Database], None]) -> Database:
    """The save appears only once `fill` has made it a hunt that can be resumed."""
    return sqlite.create(location, fill) if isinstance(location, Path) else _postgres().create(location, fill)


def resume_save(location: Location) -> Database:
    """Under a lock, and brought up to the current format."""
    return sqlite.resume(location) if isinstance(location, Path) else _postgres().resume(location)


@contextmanager
def read_save(location: Location) -> Iterator[Database]:
    """One moment of a save, even while a hunt is writing it."""
    database = sqlite.read(location) if isinstance(location, Path) else _postgres().read(location)
    with closing(database), explained(location):
        yield database


def _postgres() -> ModuleType:
    from longinus.store import postgres

    return postgres
