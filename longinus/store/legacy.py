"""The JSON saves of Longinus 1.1, which hold settings and a queue, but no keywords and no seeds."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

from longinus import urls
from longinus.settings import Settings
from longinus.store.database import damaged
from longinus.task import Seed
from longinus.text_file import decode_file

_SETTINGS = {"threads": "threads", "wait_for_load": "wait", "bonus": "bonus", "saving_frequency": "saving_frequency"}


@dataclass(frozen=True)
class LegacySave:
    name: str
    settings: Settings
    seeds: list[Seed]
    seen: list[str]


def is_legacy(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(64).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")
    except OSError:
        return False


def read_legacy(path: Path) -> LegacySave:
    text = decode_file(path.read_bytes(), f"save {path}")
    try:
        saved = json.loads(text, strict=False)
        options = {ours: saved[theirs] for theirs, ours in _SETTINGS.items() if theirs in saved}
        settings = Settings().changed(options | {"depth": saved["depth"], "strategy": int(saved["strategy"])})
        seen = dict.fromkeys(filter(None, map(_page, saved["seen_urls"])))
        depths: dict[str, int] = {}
        for entry in filter(None, saved["queue"]):
            if (url := _page(entry["link"])) and url not in seen:
                depths[url] = max(int(entry["depth"]), depths.get(url, 0))
        # The next save is named after the bot, and must not leave the folder.
        name = Path(str(saved["name"])).name or path.stem
    except KeyError as key:
        raise damaged(path, f"as a save of Longinus 1.1 it lacks {key}") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise damaged(path, f"as a save of Longinus 1.1 it cannot be read ({error})") from None
    return LegacySave(name, settings, [Seed(url, depth=depth) for url, depth in depths.items()], list(seen))


def _page(link: object) -> str | None:
    url = urls.resolve(link) if isinstance(link, str) else None
    return url and urls.canonical(url)
