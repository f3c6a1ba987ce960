"""A user's text file or CSV table, however Windows, an editor or a spreadsheet saved it."""

from __future__ import annotations

import csv
import logging
import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

from longinus.model import UsageError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

log = logging.getLogger("longinus")

SEPARATORS = "\t;,|"

_SAVE = "Save it as UTF-8 text or, in a spreadsheet, as CSV UTF-8."
_NEWLINE = re.compile(r"\r\n|\r|\n")
_BLANKS = " \t\r\n\v\f\xa0\u202f\u3000\u200b\u200e\u200f\u2060"


class Line(NamedTuple):
    number: int
    cells: list[str]


def decode_file(data: bytes, name: str, secret: bool = False) -> str:
    """The text of a user's file. A warning tells if it is not Unicode, and quotes it unless it is `secret`."""
    from bs4 import UnicodeDammit

    if data in (b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"):  # bs4 takes an empty text for a failure
        return ""
    # A BOM comes before these. Latin-1 takes the five bytes that Windows-1252 lacks, so that nothing is guessed.
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
    text = decoded.unicode_markup or ""
    if decoded.original_encoding in ("windows-1252", "latin-1") and "\0" not in text:
        shown = "" if secret else f": {_accented_words(text)}"
        encoding = decoded.original_encoding.title()
        log.warning("The %s is not UTF-8, and was read as %s%s. Is that wrong? %s", name, encoding, shown, _SAVE)
    return text


def _accented_words(text: str) -> str:
    examples = []
    for number, line in enumerate(_NEWLINE.split(text), 1):
        if word := next((word for word in re.split(r"[ \t;,|/:@]", line) if not word.isascii()), None):
            examples.append(f"{word[:40]!r} in line {number}")
    return ", ".join(examples[:3])


def read_lines(path: str, what: str) -> list[str]:
    """`what` names the file in messages."""
    name = f"{what} {path}"
    return lines_in(read_bytes(path, name), name)


def read_bytes(path: str, name: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read the {name}: {error.strerror}. Check the path.") from None


def lines_in(data: bytes, name: str) -> list[str]:
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"{\\rtf", b"%PDF-")):
        raise UsageError(f"The {name} is a workbook or a document, not plain text. {_SAVE}")
    text = decode_file(data, name)
    if "\0" in text:
        raise UsageError(f"The {name} is not plain text, or is UTF-16 that is damaged or has no BOM. {_SAVE}")
    # Files that were joined have a BOM or DOS's end mark in the middle.
    return _NEWLINE.split(text.replace("\ufeff", "").replace("\x1a", ""))


def read_toml(path: str, what: str) -> dict[str, Any]:
    text = "\n".join(read_lines(path, what))
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        advice = "Mend it"
        if "\\" in text and re.search("escape|hex", str(error)):
            advice = "Put a path or a pattern that has \\ in 'single quotes'"
        elif re.search(r"[=\[,] *[“”„‘’]|\xa0", text):
            advice = "It has curly quotes or no-break spaces, as a word processor writes them. Type plain ones"
        raise UsageError(f"The {what} {path} is not TOML: {error}. {advice}.") from None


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
