"""What a site's pages have needed. It only ever picks a more careful mode for the next, never fewer checks."""

from __future__ import annotations

from dataclasses import dataclass

from longinus.browser.job import Mode

# Pages of a site that needs real time, between tries of virtual time. Each that fails costs a tab.
_FIRST_GAP, _LONGEST_GAP = 50, 400


@dataclass
class SiteProfile:
    trips: float = 0  # the share of late tries
    images: bool = False
    distrusted: frozenset[str] = frozenset()
    gap: int = _FIRST_GAP
    since_probe: int = 0

    @property
    def virtual(self) -> bool:
        return self.trips < 0.35

    def is_due_a_probe(self) -> bool:
        """Asked once for each page."""
        self.since_probe = 0 if self.virtual else self.since_probe + 1
        if self.since_probe < self.gap:
            return False
        self.since_probe, self.gap = 0, min(self.gap * 2, _LONGEST_GAP)
        return True

    def sufficed(self, mode: Mode) -> None:
        if mode.virtual:
            self.trips, self.gap = self.trips * 0.8, _FIRST_GAP

    def fell_short(self, tried: Mode, needed: Mode) -> None:
        if tried.virtual and not needed.virtual:
            self.trips += (1 - self.trips) * 0.4
        self.images |= needed.images
        self.distrusted |= needed.distrusted
