"""Copies of the frozen dataclasses that a page passes through."""

from __future__ import annotations

from typing import TYPE_CHECKING

__all__ = ["replace"]

if TYPE_CHECKING:
    from dataclasses import replace  # of which mypy checks each name and each value
else:

    def replace(value, /, **changes):
        """As `dataclasses.replace`, for a class whose instances hold their fields and nothing else.

        That one sets every field anew, and a page has some thirty copies made, which took a tenth of its time.
        """
        copy = object.__new__(type(value))
        object.__setattr__(copy, "__dict__", value.__dict__ | changes)
        return copy
