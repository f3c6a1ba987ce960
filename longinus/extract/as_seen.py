"""A second reading of the lines that a reader sees otherwise than their markup has them.

A page's text holds all its words, hidden ones too, and parts them only at blocks. So a phrase with a hidden note in its
middle is not in it, nor are two words that only a margin parts. The marks below tell where those stand.
"""

from __future__ import annotations

from collections.abc import Iterator

from longinus.late_pattern import late_pattern

HIDDEN, HIDDEN_END = "\x02", "\x03"
ROOM = "\x04"  # on each side of an element that stands apart
JOINT = "\x05"  # where something was taken out
_DIFFERS = "\x06"

_EDGE_OF_HIDDEN = late_pattern(f"([{HIDDEN}{HIDDEN_END}])")
_PARTING = late_pattern(rf"""{ROOM}(?<=[^\s(\[“‘"'{ROOM}]{ROOM}){ROOM}*(?=[\w$£€])""")


def unmarked(text: str) -> str:
    for mark in (HIDDEN, HIDDEN_END, ROOM, JOINT, _DIFFERS):
        text = text.replace(mark, "")
    return text


def lines_as_seen(marked: str, edge: str) -> Iterator[str]:
    """Only those that differ. `edge` ends a line, but for one that a `JOINT` follows."""
    for text in _layers(marked):
        if JOINT in text or ROOM in text or _DIFFERS in text:
            text = _PARTING.sub(f" {_DIFFERS}", text.replace(edge + JOINT, JOINT))
            for line in text.split(edge):
                if _DIFFERS in line or (JOINT in line and JOINT in line.strip(f" \t\r\n{JOINT}{ROOM}")):
                    yield unmarked(line)


def _layers(marked: str) -> Iterator[str]:
    """The text of each hidden element and then the page's, each without what is hidden within it."""
    pieces = _EDGE_OF_HIDDEN.split(marked)
    layers = [[pieces[0]]]
    for mark, following in zip(pieces[1::2], pieces[2::2], strict=True):
        if mark == HIDDEN:
            layers.append([])
        elif len(layers) > 1:
            hidden = "".join(layers.pop())
            is_glued = _touch(layers[-1][-1], hidden) or _touch(hidden, following)
            yield f"{_DIFFERS}{hidden}" if is_glued else hidden
            layers[-1].append(_DIFFERS if is_glued else JOINT)
        layers[-1].append(following)
    yield from map("".join, layers)


def _touch(left: str, right: str) -> bool:
    return left[-1:].isalnum() and right[:1].isalnum()
