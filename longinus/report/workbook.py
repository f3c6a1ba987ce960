"""Results as an Excel workbook. Addresses are links, numbers are numbers, and any text stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from shutil import copyfileobj
from typing import Any, BinaryIO, NamedTuple

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from longinus.browser.scratch import scratch_folder
from longinus.report.lines import cell, fitted
from longinus.report.links import is_linkable

# Excel's limits. It calls a workbook damaged that goes past them.
_MOST_ROWS, _MOST_COLUMNS, _MOST_LINKS, _LONGEST_LINK = 1_048_576, 16_384, 65_530, 2_000
_WEB_ADDRESS = re.compile(r"https?://[^\s\"<>]+")
# Excel reads _x0020_ as a space, and XlsxWriter escapes that wrongly. So such a text is cut into runs, after the _.
_INSIDE_ESCAPE = re.compile(r"(?<=_)(?=x[0-9a-fA-F]{4}_)")
_WIDE, _NARROW = 70, 10  # characters


class LinkCell(NamedTuple):
    """A cell that shows one address, and opens it at a place."""

    text: str
    target: str


class Marked(NamedTuple):
    """A cell whose every second piece is a match."""

    pieces: Sequence[str]


class WorkbookWriter:
    """Rows go to a temporary file as they are added, so memory does not grow. Close it to remove that."""

    def __init__(self, columns: Sequence[str], name: str = "Results") -> None:
        self._cleanup = ExitStack()
        folder = self._cleanup.enter_context(scratch_folder())
        self._path = folder / "results.xlsx"
        options = {"constant_memory": True, "tmpdir": str(folder), "use_zip64": True}
        self._book = xlsxwriter.Workbook(self._path, options)
        style = self._book.add_format
        self._heading = style({"bold": True, "bg_color": "#E8ECF3", "bottom": 1})
        self._plain, self._text = style({"valign": "top"}), style({"valign": "top", "num_format": "@"})
        self._wrapped = style({"valign": "top", "text_wrap": True, "quote_prefix": True})
        self._link = style({"valign": "top", "font_color": "#0563C1", "underline": 1})
        self._match = style({"bold": True, "font_color": "#C00000"})
        self._sheet: Any = None
        self.start_sheet(name, columns)

    def start_sheet(self, name: str, columns: Sequence[str], part: int = 1) -> None:
        self._end_sheet()
        self._name, self._columns, self._part = name, columns[:_MOST_COLUMNS], part
        self._sheet = self._book.add_worksheet(f"{name} {part}" if part > 1 else name)
        self._sheet.freeze_panes(1, 0)
        self._widths = [len(column) + 3 for column in self._columns]  # with room for the filter's button
        self._row = self._links = 0
        for at, column in enumerate(self._columns):
            self._write_text(at, [fitted(cell(column))], self._heading)

    def add(self, values: Iterable[object]) -> None:
        if self._row + 1 == _MOST_ROWS:
            self.start_sheet(self._name, self._columns, self._part + 1)
        self._row += 1
        for at, value in zip(range(len(self._columns)), values, strict=False):
            self._widths[at] = max(self._widths[at], self._write(at, value) + 1)

    def save(self, file: BinaryIO) -> None:
        self._end_sheet()
        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        with self._path.open("rb") as made:
            copyfileobj(made, file)

    def close(self) -> None:
        for sheet in self._book.worksheets():
            with suppress(OSError):  # on a full disk, which has been reported
                sheet.row_data_fh.close()  # Windows removes no file that is open
        self._cleanup.close()

    def _write(self, at: int, value: object) -> int:
        """Gives the cell's width."""
        if isinstance(value, bool | int | float):
            self._sheet.write(self._row, at, value, self._plain)
            return len(str(value))
        if isinstance(value, Marked):
            whole = "".join(value.pieces)
            self._write_text(at, value.pieces if fitted(whole) == whole else [fitted(whole)], self._wrapped)
            return len(whole)
        text = fitted(cell(value.text if isinstance(value, LinkCell) else value))
        address = text if _WEB_ADDRESS.fullmatch(text) else ""
        target = cell(value.target) if isinstance(value, LinkCell) else address
        if is_linkable(target) and len(target.encode()) < _LONGEST_LINK and self._links < _MOST_LINKS:
            # XlsxWriter would make a relative path of Windows out of a `file:` in lower case.
            self._sheet.write_url(self._row, at, re.sub("^file:", "FILE:", target), self._link, text)
            self._links += 1
            return len(text)
        if text:
            self._write_text(at, [text], self._text if len(text) < 255 else self._plain)
        return len(text)

    def _write_text(self, at: int, pieces: Sequence[str], style: Any) -> None:
        if len(pieces) == 1 and pieces[0].startswith("<r>"):  # which XlsxWriter would take for its own markup
            self._write_text(at, ["<", "", pieces[0][1:]], style)
            return
        runs = [
            [self._match, run] if number % 2 else [run]
            for number, piece in enumerate(pieces)
            for run in _INSIDE_ESCAPE.split(piece)
            if run
        ]
        if len(runs) > 1:
            # XlsxWriter wants three parts at the least, so the first run names a style even if it is plain.
            runs[0] = runs[0] if len(runs[0]) == 2 else [style, *runs[0]]
            self._sheet.write_rich_string(self._row, at, *(part for run in runs for part in run), style)
        elif len(pieces) > 1:
            self._write_text(at, ["".join(pieces)], style)
        else:
            self._sheet.write_string(self._row, at, pieces[0], style)

    def _end_sheet(self) -> None:
        if self._sheet:
            self._sheet.autofilter(0, 0, self._row, len(self._columns) - 1)
            for at, width in enumerate(self._widths):
                self._sheet.set_column(at, at, min(max(width, _NARROW), _WIDE))
