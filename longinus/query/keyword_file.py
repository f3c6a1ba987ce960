"""Keywords from a file, one a line, however Windows or a spreadsheet saved it.

A keyword that is misread is a wrong "not found". So only a file named as a table has quoting, columns and a header.
"""

from __future__ import annotations

import logging
import re

from longinus.model import UsageError
from longinus.text_file import SEPARATORS, Line, declared_separator, lines_in, read_bytes, split_cells, trim
from longinus.workbook_file import sheets_in

log = logging.getLogger("longinus")

_HEADER = re.compile(r"key ?words?|search terms?", re.I)


def read_keywords(path: str) -> list[str]:
    name = f"keywords file {path}"
    if (sheets := sheets_in(data := read_bytes(path, name), name)) is not None:
        keywords = _from_workbook({title: sheet.rows for title, sheet in sheets.items()}, name) if sheets else []
        _tell_of_a_date(keywords, name)
    else:
        separator, lines = declared_separator(lines_in(data, name))
        is_table = separator or str(path).lower().endswith((".csv", ".tsv"))
        keywords = _from_table(lines, separator or SEPARATORS, name) if is_table else _from_lines(lines, name)
    if not keywords:
        raise UsageError(f"The {name} is empty. Put one keyword on each line.")
    return keywords


def _from_lines(lines: list[str], name: str) -> list[str]:
    keywords = {number: keyword for number, line in enumerate(lines, 1) if (keyword := trim(line))}
    for number, keyword in keywords.items():
        if "\t" in keyword:
            raise _columns(number, name, "\t")
    for pattern, doubt in (
        (r'".*"', "its quotes too. If a spreadsheet added them, name the file .csv"),
        (r"#\s.*", "since this file has no comments"),
        (r".*\w[,;]+", "its last mark too. If that separates columns, name the file .csv"),
    ):
        if number := next((n for n, keyword in keywords.items() if re.fullmatch(pattern, keyword)), 0):
            log.warning("Line %d of the %s is looked for as it stands, %s: %s", number, name, doubt, keywords[number])
    return list(keywords.values())


def _from_workbook(sheets: dict[str, list[Line]], name: str) -> list[str]:
    headed = [title for title, rows in sheets.items() if _header(rows)]
    title, *others = headed or sheets
    if others:
        raise UsageError(
            f"The {name} has several sheets: {', '.join(map(repr, [title, *others]))}. "
            "Put the keywords on one of them, under the heading `keyword`."
        )
    rows = sheets[title]
    if header := _header(rows):
        at, column = header
        _tell_of_a_title(rows, at, name)
        return [row.cells[column] for row in rows[at + 1 :] if any(row.cells[column : column + 1])]
    if wide := next((row for row in rows if sum(map(bool, row.cells)) > 1), None):
        raise UsageError(f"Row {wide.number} of the {name} has several columns. Head the one to look for `keyword`.")
    return [row.cells[-1] for row in rows]


def _tell_of_a_date(keywords: list[str], name: str) -> None:
    """A workbook does not say how its usual dates are shown, which depends on the country of the computer."""
    if date := next((each for each in keywords if re.match(r"\d\d?/\d\d?/\d{4}", each)), None):
        log.warning("A date in the %s is looked for as %s. If you see it otherwise, type it as text.", name, date)


def _tell_of_a_title(rows: list[Line], header: int, name: str) -> None:
    if header:
        log.warning("The %s has its header in line %d. What is above it is left out.", name, rows[header].number)


def _from_table(lines: list[str], separators: str, name: str) -> list[str]:
    tables = _split_by_each(lines, separators, name)
    separator = max(tables, key=lambda each: _fit(tables[each], each))
    rows = tables[separator]
    if all(len(row.cells) == 1 for row in rows):
        split = [row.number for other in tables.values() for row in other if len(row.cells) > 1]
        if split := [number for number in split if not trim(lines[number - 1]).startswith('"')]:
            log.warning("Line %d of the %s is taken as one keyword, not as columns.", min(split), name)
    if header := _header(rows):
        at, column = header
        _tell_of_a_title(rows, at, name)
        width = len(rows[at].cells)
        if width == 1 and len(separators) > 1:
            return _one_column(rows[at + 1 :], separator, name)
        if wide := next((row for row in rows[at + 1 :] if any(row.cells[width:])), None):
            raise UsageError(f"Line {wide.number} of the {name} has more cells than its header. Quote the keyword.")
        return [row.cells[column] for row in rows[at + 1 :] if any(row.cells[column : column + 1])]
    return _one_column(rows, separator, name)


def _split_by_each(lines: list[str], separators: str, name: str) -> dict[str, list[Line]]:
    tables, failure = {}, None
    for separator in separators:
        try:
            tables[separator] = split_cells(lines, separator, name)
        except ValueError as error:
            failure = error
    if failure and not any(_header(rows) for rows in tables.values()):
        raise failure
    return tables


def _fit(rows: list[Line], separator: str) -> tuple[bool, bool, int]:
    """A spreadsheet gives every row the same number of cells. Where that is one, the separator splits nothing."""
    at = header[0] if (header := _header(rows)) else 0
    widths = [len(row.cells) for row in rows[at:]]
    split = sum(width > 1 for width in widths)
    return bool(header), split > len(widths) / 2, split if split > len(widths) / 2 else -split


def _header(rows: list[Line]) -> tuple[int, int] | None:
    """Its row and the keywords' column. What stands above it must be narrower, a comment, or set off by a blank row."""
    filled = [sum(map(bool, row.cells)) for row in rows[:11]]
    for at, row in enumerate(rows[:10]):
        named = [column for column, cell in enumerate(row.cells) if _HEADER.fullmatch(cell)]
        if not named or filled[at] == 1 < max(filled[at : at + 2]):
            continue
        titled = all(filled[n] < filled[at] or rows[n].cells[0].startswith("# ") for n in range(at))
        if titled or row.number > rows[at - 1].number + 1:
            return at, named[0]
    return None


def _one_column(rows: list[Line], separator: str, name: str) -> list[str]:
    for row in rows:
        if sum(map(bool, row.cells)) > 1:
            raise _columns(row.number, name, separator)
    return [cell for row in rows for cell in row.cells if cell]


def _columns(number: int, name: str, separator: str) -> UsageError:
    return UsageError(
        f"Line {number} of the {name} has several columns, split by {separator!r}. Put one keyword on each line "
        "of a .txt file, or save the table as .csv with a column named `keyword`."
    )
