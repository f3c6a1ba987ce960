"""Where a hunt is saved: in a file, or on a PostgreSQL server."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from longinus.model import LonginusError, UsageError, shell_word


@dataclass(frozen=True)
class PostgresUrl:
    """It prints without its password."""

    url: str = field(repr=False)

    def __str__(self) -> str:
        head, _, query = re.sub(r"(://[^:@/]*):[^@]*@", r"\1@", self.url).partition("?")
        # What has no = may be the rest of a password with & in it.
        kept = "&".join(pair for pair in query.split("&") if re.match(r"(?![^=]*password)\w+=", pair, re.I))
        return f"{head}?{kept}" if kept else head

    def absolute(self) -> PostgresUrl:
        return self


Location = Path | PostgresUrl


class SaveTaken(LonginusError):
    """Another hunt has the save's name, or is writing it."""


def parse_location(given: str | os.PathLike[str]) -> Location:
    """What a user named as a save. No error repeats it, since it may hold a password."""
    name = os.fspath(given)
    if not re.match(r"[a-z][a-z\d+]+://|postgres(ql)?:/", name, re.I):
        return Path(name)
    if not name.startswith(("postgresql://", "postgres://")):
        raise UsageError("A save is a file, or a URL such as postgresql://user@host/database. Give one of those.")
    # PostgreSQL's client would take a part of such a password for the host, and name it in its error.
    if re.search(r"://.*[@/?#].*@", name):
        raise UsageError(
            "The PostgreSQL URL has @, /, ? or # in a name or password. Write those as %40, %2F, %3F, %23."
        )
    return PostgresUrl(name)


def resume_command(location: Location | str) -> str:
    """To be pasted into a shell."""
    return f"longinus resume {shell_word(str(location))}"


def taken(location: Location) -> LonginusError:
    other = "pick another name" if isinstance(location, Path) else "name another database, or add ?schema=NAME"
    return SaveTaken(f"{location} exists already. Go on with it by `{resume_command(location)}`, or {other}.")


def in_use(location: Location | None) -> LonginusError:
    return SaveTaken(f"{location} is in use by another hunt. Wait for it to end, or stop it.")
