"""Read the running text in one part of an Office file. Word, drawings, charts and comments mark it up alike."""

from __future__ import annotations

import re
from collections.abc import Iterator

from longinus.extract.documents.blocks import Blocks
from longinus.extract.documents.zipped import END, START, TEXT, Event, skip

# rt is a reading set above a word; pt and v are values in a chart; text is a comment on a cell or a slide.
_BLOCKS = {"p", "rt", "text", "pt", "v"}
_TEXT = {"t", "text", "pt", "v"}
_UNSEEN = {"del", "moveFrom", "rPh", "pPr", "rPr"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "sym": " ", "noBreakHyphen": "-"}
# WordArt and watermarks, and the choices of a form.
_ATTRIBUTES = {"textpath": "string", "listEntry": "val"}

_HYPERLINK = re.compile(r"\s*HYPERLINK\b(.*)", re.IGNORECASE | re.DOTALL)
_ARGUMENT = re.compile(r'\\[lot]\s*(?:"[^"]*"|\S+)|\\\S|"([^"]*)"|(\S+)')


def read_paragraphs(events: Iterator[Event], blocks: Blocks, backdrop: bool = False) -> None:
    """Add a part's text. In a `backdrop`, placeholders are prompts to the author, which no slide shows."""
    instructions: list[list[str]] = []  # of the fields that are open; one may be split over many runs
    alternatives: list[int] = []  # how much text there was before each open AlternateContent
    written = 0
    for kind, tag, attributes, text in events:
        if kind == TEXT:
            if tag in _TEXT:
                blocks.write(text)
                written += bool(text.strip())
            elif tag == "instrText" and instructions:
                instructions[-1].append(text)
        elif kind == END:
            if tag in _BLOCKS:
                blocks.close()
            elif tag == "AlternateContent":
                alternatives.pop()
        elif tag in _UNSEEN or (tag == "nvSpPr" and backdrop and _is_placeholder(events)):
            skip(events)
        elif tag == "AlternateContent":
            alternatives.append(written)
        elif tag in ("Choice", "Fallback"):
            # All say the same, but the first may say it in a way that we don't know.
            if alternatives and written > alternatives[-1]:
                skip(events)
        else:
            _start_element(tag, attributes, blocks, instructions)
    for unfinished in instructions:
        blocks.links += field_link("".join(unfinished))


def _start_element(tag: str, attributes: dict[str, str], blocks: Blocks, instructions: list[list[str]]) -> None:
    if tag in _BLOCKS:
        blocks.open()
    elif tag in _CHARACTERS:
        blocks.write(_CHARACTERS[tag])
    elif tag in _ATTRIBUTES:
        blocks.add(attributes.get(_ATTRIBUTES[tag], ""))
    elif tag == "fldSimple":
        blocks.links += field_link(attributes.get("instr", ""))
    elif tag == "fldChar":
        if attributes.get("fldCharType") == "begin":
            instructions.append([])
        elif attributes.get("fldCharType") == "end" and instructions:
            blocks.links += field_link("".join(instructions.pop()))


def _is_placeholder(events: Iterator[Event]) -> bool:
    """Read a shape's properties to their end."""
    found = False
    for kind, tag, _, _ in events:
        found |= kind == START and tag == "ph"
        if kind == END and tag == "nvSpPr":
            break
    return found


def field_link(instruction: str) -> list[str]:
    """The address of a HYPERLINK field: its one argument that belongs to no switch."""
    field = _HYPERLINK.match(instruction)
    return [quoted or bare for quoted, bare in _ARGUMENT.findall(field[1]) if quoted or bare][:1] if field else []
