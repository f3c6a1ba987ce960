"""How far each output of a hunt's last run had come. It is saved with the results that count as told."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum

from longinus.store.database import Database, damaged


class OutputState(str, Enum):
    WAITING = "waiting"  # it still holds an earlier hunt's results, which the first new ones replace
    OPEN = "open"  # its run has not come to its end
    DONE = "done"


def read(database: Database) -> dict[str, OutputState]:
    """The names are only ever compared with those that a user gives, and nothing is written to them."""
    try:
        return {name: OutputState(state) for name, state in database.get("outputs", {}).items()}
    except (AttributeError, ValueError):
        raise damaged(database.location, "its outputs cannot be read") from None


def write(database: Database, states: Mapping[str, OutputState]) -> None:
    database.set("outputs", {name: state.value for name, state in states.items()})


def were_broken_off(database: Database) -> bool:
    """If so, a result that counts as told may be in no file, or in one that is about to be replaced."""
    return OutputState.OPEN in read(database).values()
