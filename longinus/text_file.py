"""A user's text file or table, however Windows, an editor or a spreadsheet saved it."""

from __future__ import annotations

import csv
import logging
import re
from pathlib import Path
from typing import NamedTuple

from longinus.model import UsageError

log = logging.getLogger("longinus")

SEPARATORS = "\t;,|"

_BOMS = {b"\xff\xfe\0\0": "utf-32", b"\0\0\xfe\xff": "utf-32", b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}
_SAVE = "Save it as UTF-8 text or, in a spreadsheet, as CSV UTF-8."
# What other code pages turn into when read as Windows-1252: runs of accents, and signs or capitals inside a word.
_NOT_WESTERN = re.compile(
    r"\ufffd|[^\0-\x7f\xa0]{3}|[a-z][À-ÖØ-ÞŠŒŽŸ]|[¡-¬¯-³µ¶¸-¾‚ƒ†‡ˆ‰˜][a-zß-ÿ]\b|[a-z][‚ƒ†‡ˆ‰˜£¤¥³¹]"
)
_BLANKS = " \t\r\n\v\f\xa0\u202f\u3000\u200b\u200e\u200f\u2060"


class Line(NamedTuple):
    number: int
    cells: list[str]


def read_lines(path: str, what: str, exact: bool = False) -> list[str]:
    """`what` names the file in messages. With `exact`, letters that are likely to be misread are an error."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read the {what} {path}: {error.strerror}. Check the path.") from None
    name = f"{what} {path}"
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"{\\rtf", b"%PDF-")):
        raise UsageError(f"The {name} is a workbook or a document (such as .xlsx), not plain text. {_SAVE}")
    try:
        wide = _wide_encoding(data)
        lines = re.split(r"\r\n|\r|\n", data.decode(wide)) if wide else _narrow_lines(data, name, exact)
    except UnicodeDecodeError:
        raise UsageError(f"The {name} is damaged, or mixes UTF-16 with another encoding. {_SAVE}") from None
    if any("\0" in line for line in lines):
        raise UsageError(f"The {name} is not plain text, or mixes UTF-16 with another encoding. {_SAVE}")
    # Files that were joined have a BOM or DOS's end mark in the middle.
    return [line.replace("\ufeff", "").replace("\x1a", "") for line in lines]


def _wide_encoding(data: bytes) -> str | None:
    if marked := next((encoding for bom, encoding in _BOMS.items() if data.startswith(bom)), None):
        return marked
    even, odd = data[::2].count(0), data[1::2].count(0)
    if max(even, odd) > len(data) / 4 and min(even, odd) < len(data) / 20 and re.match(rb".{0,8}\0", data, re.S):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _narrow_lines(data: bytes, name: str, exact: bool) -> list[str]:
    """Line by line, since a file that two programs wrote to may have two encodings."""
    lines: list[str] = []
    guessed: list[tuple[int, str]] = []
    for number, raw in enumerate(data.splitlines(), 1):
        try:
            lines.append(raw.decode())
        except UnicodeDecodeError:
            lines.append(raw.removeprefix(b"\xef\xbb\xbf").decode("cp1252", "replace"))
            if exact and _NOT_WESTERN.search(lines[-1]):
                raise UsageError(f"Line {number} of the {name} is not UTF-8, nor Western European. {_SAVE}") from None
            guessed += [(number, word) for word in re.split(r"[ \t;,|/:@]", lines[-1]) if not word.isascii()][:1]
    if guessed and b"\0" not in data:
        shown = ", ".join(f"{word[:40]!r} in line {number}" for number, word in guessed[:3])
        log.warning("The %s is not UTF-8, and was read as Windows-1252: %s. Is that wrong? %s", name, shown, _SAVE)
    return lines


def trim(text: str) -> str:
    """Without the spaces around it, seen or unseen."""
    return text.strip(_BLANKS)


def declared_separator(lines: list[str]) -> tuple[str | None, list[str]]:
    """The separator of Excel's `sep=;` line, and the lines with that one left blank."""
    found = re.fullmatch(r'"?sep=(.)"?[\s;,|]*', lines[0], re.I) if lines else None
    return (found[1], ["", *lines[1:]]) if found else (None, lines)


def split_cells(lines: list[str], separator: str, name: str) -> list[Line]:
    """The rows that are not blank, with their cells trimmed."""
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=separator != " ")
    rows, done = [], 0
    try:
        for cells in reader:
            if reader.line_num > done + 1:
                # A stray quote would swallow the rows below it without a word.
                spanned = (re.sub(r'" +', '"', line) + "\n" for line in lines[done : reader.line_num])
                next(csv.reader(spanned, reader.dialect, strict=True))
            if any(cells := [trim(cell) for cell in cells]):
                rows.append(Line(done + 1, cells))
            done = reader.line_num
    except csv.Error:
        raise UsageError(f"Line {done + 1} of the {name} opens a quote that is not closed. Remove it.") from None
    return rows
