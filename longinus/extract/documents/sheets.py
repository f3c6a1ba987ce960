"""Read the cells of an XLSX sheet."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from longinus.cells import BUILT_IN_FORMATS, formula_links, show_number
from longinus.extract.documents.blocks import Blocks
from longinus.extract.documents.zipped import END, START, TEXT, Event, Package, skip
from longinus.model import Gap, Reason

_MARGINS = {"oddHeader", "oddFooter", "evenHeader", "evenFooter", "firstHeader", "firstFooter"}
# In a header, codes choose the font, size and colour, and others the section or a field.
_MARGIN_CODE = re.compile(r'&(?:(&)|"[^"]*"|\d+|K[\w+-]{6}|[BIUESXYOH]|(.))')
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


@dataclass(frozen=True)
class WorkbookTables:
    """What the cells of all sheets refer to, each by its number as a cell writes it."""

    strings: dict[str, str] = field(default_factory=dict)
    formats: dict[str, str] = field(default_factory=dict)
    from_1904: bool = False


def read_workbook(package: Package, main: str, strings: str | None, styles: str | None) -> WorkbookTables:
    return WorkbookTables(
        {str(n): text for n, text in enumerate(_shared_strings(package.events(strings)))} if strings else {},
        {str(n): code for n, code in enumerate(_cell_formats(package.events(styles)))} if styles else {},
        any(found.get("date1904") in ("1", "true") for found in package.elements(main, "workbookPr")),
    )


def read_sheet(events: Iterator[Event], workbook: WorkbookTables, blocks: Blocks) -> None:
    cell: dict[str, str] = {}
    value: list[str] = []
    other: list[str] = []
    for kind, tag, attributes, text in events:
        if kind == TEXT:
            if tag in ("v", "t"):
                value.append(text)
            elif tag == "f" or tag in _MARGINS:
                other.append(text)
        elif kind == START:
            if tag == "c":
                cell, value = attributes, []
            elif tag == "rPh":
                skip(events)
        elif tag == "c":
            if value:
                _add_cell(cell, "".join(value), workbook, blocks)
        elif tag == "f":
            blocks.links += formula_links("".join(other))
            other.clear()
        elif tag in _MARGINS:
            blocks.add(margin_text(_unescape("".join(other))))
            other.clear()


def margin_text(coded: str) -> str:
    """The words of a sheet's header or footer."""
    return _MARGIN_CODE.sub(lambda code: code[1] or (" " if code[2] else ""), coded)


def _add_cell(cell: dict[str, str], value: str, workbook: WorkbookTables, blocks: Blocks) -> None:
    kind = cell.get("t", "n")
    if kind == "s":
        if (text := workbook.strings.get(value.strip())) is None:
            blocks.gap = Gap(Reason.TRUNCATED, "the text of some cells is missing from the file")
        blocks.add(text or "")
    elif kind == "n":
        blocks.add(show_number(value, workbook.formats.get(cell.get("s", "0"), ""), workbook.from_1904).in_both_forms)
    elif kind == "b":
        blocks.add("TRUE" if value.strip() in ("1", "true") else "FALSE")
    else:
        blocks.add(_unescape(value))


def _shared_strings(events: Iterator[Event]) -> Iterator[str]:
    pieces: list[str] = []
    for kind, tag, _, text in events:
        if kind == TEXT and tag == "t":
            pieces.append(text)
        elif kind == START and tag == "rPh":
            skip(events)
        elif kind == END and tag == "si":
            yield _unescape("".join(pieces))
            pieces.clear()


def _cell_formats(events: Iterator[Event]) -> Iterator[str]:
    codes = {str(number): code for number, code in BUILT_IN_FORMATS.items()}
    for kind, tag, attributes, _ in events:
        if kind != START:
            continue
        if tag in ("cellStyleXfs", "dxfs"):
            skip(events)
        elif tag == "numFmt":
            codes[attributes.get("numFmtId", "")] = attributes.get("formatCode", "")
        elif tag == "xf":
            yield codes.get(attributes.get("numFmtId", "0"), "")


def _unescape(text: str) -> str:
    """Excel writes what XML cannot hold, most often a carriage return, as _x000D_."""
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
