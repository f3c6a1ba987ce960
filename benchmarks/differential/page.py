"""A generated page, and the words that are planted in it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

WORD = re.compile(r"zq\d+x\d+q")
WAIT_MS = 500
PATIENCE_MS = 10_000
OTHER_ORIGIN = "//other.invalid"  # the server puts a loopback address in its place


@dataclass
class Page:
    number: int
    kind: str
    site: str  # pages of one site share an origin
    is_seed: bool = True  # or else a hunt must come to it by a link
    words: list[str] = field(default_factory=list)
    decoys: list[str] = field(default_factory=list)  # its code has them, but no reader is shown them
    documents: dict[str, str] = field(default_factory=dict)

    @property
    def path(self) -> str:
        return f"/{self.number}/p"

    def plant(self) -> str:
        self.words.append(word := f"zq{self.number}x{len(self.words)}q")
        return word

    def plant_decoy(self) -> str:
        self.decoys.append(word := f"zq{self.number}x{100 + len(self.decoys)}q")
        return word


def spelled(word: str) -> str:
    """JavaScript for the word, in which a search of the source does not find it."""
    return f"[...'{word[::-1]}'].reverse().join('')"
