"""--baseline: the JSON Lines of an earlier hunt, whose site may since have moved to another host, port or folder."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from longinus import urls
from longinus.frontier.earlier_pages import folder_of
from longinus.model import State, UsageError
from longinus.query.keywords import Keyword
from longinus.store.earlier import Earlier, EarlierPage
from longinus.text_file import decode_file, read_bytes

_HOW = "Make one with a hunt that has `-o NAME.jsonl`, and neither --baseline, --watch nor --by"
_NEEDED: dict[str, dict[str, type]] = {
    "hit": {"url": str, "keyword": str, "passages": list},
    "page": {"url": str, "state": str},
    "summary": {"pages": dict},
}


@dataclass(frozen=True)
class Baseline:
    earlier: Earlier
    folders: tuple[str, ...]  # in which the pages of its seeds lie

    def moves(self, seeds: Collection[str]) -> dict[str, str]:
        """For each seed at which it has no pages, the folder of its own that is most likely meant."""
        now = {seed: folder_of(seed, seed) for seed in seeds}
        staying = {folder for folder in now.values() if self._has_pages_in(folder)}
        moved = [folder for folder in dict.fromkeys(now.values()) if folder not in staying]
        left = [old for old in self.folders if not any(folder.startswith(old) for folder in staying)]
        if len(moved) != len(left):  # sites were added or dropped, and one must not pass for another
            return {}
        pairs = {}
        for folder in moved:
            pairs[folder] = max(left, key=lambda old: SequenceMatcher(None, old, folder).ratio())
            left.remove(pairs[folder])
        return {seed: pairs[folder] for seed, folder in now.items() if folder in pairs}

    def _has_pages_in(self, folder: str) -> bool:
        """On this machine, a folder inside the baseline's is a part of that. On a server it may be a preview."""
        is_a_part = folder.startswith("file:") and folder.startswith(self.folders)
        return is_a_part or folder in self.folders or folder in self._with_pages

    @cached_property
    def _with_pages(self) -> set[str]:
        return {url[: url.rfind("/") + 1] for url in self.earlier.pages}


def read_baseline(path: str, keywords: Sequence[Keyword]) -> Baseline:
    """The hits of other keywords are left out, since this hunt cannot say what has become of them."""
    lines: dict[str, list[dict[str, Any]]] = {kind: [] for kind in _NEEDED}
    for line in _lines(path):
        lines[line["type"]].append(line)
    pages = {page["url"]: page for page in lines["page"]}
    # A file that was cut down to its hits says all that there is to know.
    came_to_an_end = not lines["summary"][-1]["pages"].get("queued") if lines["summary"] else not pages
    earlier, wanted = Earlier(came_to_an_end=came_to_an_end), {keyword.text for keyword in keywords}
    for url, page in pages.items():
        earlier.pages[url] = EarlierPage(page["state"] not in (State.PARTIAL, State.UNREAD))
    for hit in (each for each in lines["hit"] if each["keyword"] in wanted):
        url = hit["url"]
        earlier.add(url, hit["keyword"], map(str, hit["passages"]))
        is_loaded = hit.get("found_in") == ["data"] and url not in pages and hit.get("parent")
        earlier.pages[url] = earlier.pages.get(url, EarlierPage())._replace(
            title=str(hit.get("title") or ""),
            seed=str(hit.get("seed") or ""),
            is_document=bool(hit.get("offsite")),
            loaded_by=(str(hit["parent"]),) if is_loaded else (),
        )
    seeds = dict.fromkeys(str(line["seed"]) for line in (*lines["page"], *lines["hit"]) if line.get("seed"))
    return Baseline(earlier, tuple(dict.fromkeys(folder_of(seed, _final(seed, pages)) for seed in seeds)))


def _final(url: str, pages: dict[str, dict[str, Any]]) -> str:
    passed = set()
    while url not in passed and pages.get(url, {}).get("state") == State.REDIRECT:
        passed.add(url)
        url = str(pages[url].get("redirect_to") or url)
    return url


def _lines(path: str) -> Iterator[dict[str, Any]]:
    name = f"baseline {path}"
    for number, text in enumerate(decode_file(read_bytes(path, name), name).split("\n"), 1):
        if not text.strip():
            continue
        try:
            line = json.loads(text)
            line.setdefault("passages", line.get("snippets"))  # an older Longinus wrote only these
            is_sound = all(isinstance(line[key], kind) for key, kind in _NEEDED[line["type"]].items())
            is_sound = is_sound and ("url" not in line or bool(urls.split(line["url"]).scheme))
        except (ValueError, AttributeError, KeyError, TypeError, RecursionError):
            is_sound = False
        if not is_sound:
            raise UsageError(f"Line {number} of the {name} is no hit, page or summary of a hunt. {_HOW}.")
        if line.get("changes"):
            raise UsageError(f"The {name} has only what was new in its hunt. {_HOW}.")
        yield line
