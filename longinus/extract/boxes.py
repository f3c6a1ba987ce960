"""What a style does to the words of an element: it may hide them, part them from those beside them, or join them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Literal

from longinus.late_pattern import late_pattern

# A `block` has a line of its own, and so has each child of `items`. One that stands `apart` has room beside it.
Box = Literal["block", "items", "hidden", "hidden block", "hidden items", "apart", "inline", ""]

BOX = "data-longinus-box"  # an attribute that holds an element's `Box`, as its style sheets have it
ROOM_BESIDE = "-room-beside"  # a property of our own, for any other way to stand apart

_DECLARATION = late_pattern(
    r"(?<![\w-])(display|visibility|opacity|font-size|float|position|clip|clip-path|left|top|width|min-width"
    r"|(?:margin|padding)(?:-left|-right|-inline|-inline-start|-inline-end)?)\s*:([^;]*)"
)
_BLOCK = late_pattern(r"block|list-item|table|flow-root")
_ZERO = late_pattern(r"0*\.?0+[a-z%]*")
_FAR_OFF = late_pattern(r"-\d{3}")
_SOME_ROOM = late_pattern(r"[\d.]*[1-9]|calc|var|auto")
_SIDES = [f"{kind}-{side}" for kind in ("margin", "padding") for side in ("left", "right")]


def declarations(style: str) -> Iterator[tuple[str, str, bool]]:
    """Those that bear on a box: each a property, its value, and whether it is important."""
    for name, said in _DECLARATION.findall(style.lower()):
        value, important, _ = said.partition("!")
        kind, _, side = name.partition("-")
        if kind not in ("margin", "padding") or side in ("left", "right"):
            yield name, value.strip(), bool(important)
        elif side in ("inline-start", "inline-end"):
            yield f"{kind}-{'left' if side == 'inline-start' else 'right'}", value.strip(), bool(important)
        elif values := value.split():
            beside = values if side else values[1::2] or values  # of top, right, bottom and left
            yield f"{kind}-right", beside[0], bool(important)
            yield f"{kind}-left", beside[-1], bool(important)


@lru_cache(4096)
def box_of_style(style: str) -> Box:
    """`style` is an element's attribute."""
    return box_of({name: value for name, value, _ in declarations(style)})


def box_of(declared: Mapping[str, str]) -> Box:
    display = declared.get("display", "")
    has_items = "flex" in display or "grid" in display
    if _hides(declared):
        # What is to fade in has its shape already.
        return "hidden items" if has_items else "hidden block" if _BLOCK.match(display) else "hidden"
    if has_items:
        return "items"
    if declared.get("float", "none") != "none":  # as the first letter of a chapter may
        return "apart"
    if _BLOCK.match(display):
        return "block"
    if _has_room_beside(declared):
        return "apart"
    return "inline" if display in ("inline", "inline-block", "contents") else ""


def _hides(declared: Mapping[str, str]) -> bool:
    if declared.get("display") == "none" or declared.get("visibility") in ("hidden", "collapse"):
        return True
    if any(_ZERO.fullmatch(declared.get(name, "")) for name in ("opacity", "font-size")):
        return True
    # These keep a note for screen readers.
    is_clipped = declared.get("clip", "").startswith("rect") or declared.get("clip-path", "").startswith("inset")
    return is_clipped or any(_FAR_OFF.match(declared.get(side, "")) for side in ("left", "top"))


def _has_room_beside(declared: Mapping[str, str]) -> bool:
    if ROOM_BESIDE in declared or declared.get("position") in ("absolute", "fixed"):
        return True
    widths = ["width", "min-width"] if declared.get("display") == "inline-block" else []
    return any(_SOME_ROOM.match(declared.get(name, "")) for name in _SIDES + widths)
