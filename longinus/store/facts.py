"""What each site has shown of itself, such as a link to sign out. It is saved, so a resumed hunt judges alike."""

from __future__ import annotations

import json
from typing import Any

from longinus.store.database import Database

_REMEMBERED = 50_000


class SiteFacts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._cache: dict[tuple[str, str], Any] = {}

    def get(self, site: str, name: str, default: Any = None) -> Any:
        key = (site, name)
        if key not in self._cache:
            if len(self._cache) > _REMEMBERED:
                self._cache.clear()
            saved = self._database.one("SELECT value FROM facts WHERE site = ? AND name = ?", *key)
            self._cache[key] = None if saved is None else json.loads(saved)
        return default if self._cache[key] is None else self._cache[key]

    def set(self, site: str, name: str, value: Any) -> None:
        """`value` is anything that JSON holds."""
        if self.get(site, name) != value:
            self._cache[site, name] = value
            self._database.put("facts", site, name, json.dumps(value))
