"""What a site's pages have needed. It only ever picks a more careful mode for the next, never fewer checks."""

from __future__ import annotations

from dataclasses import dataclass

from longinus.browser.job import Mode


@dataclass
class SiteProfile:
    images: bool = False
    distrusted: frozenset[str] = frozenset()

    def fell_short(self, needed: Mode) -> None:
        self.images |= needed.images
        self.distrusted |= needed.distrusted
