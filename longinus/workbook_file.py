"""A user's .xlsx workbook, as its cells show."""

from __future__ import annotations

import posixpath
import re
import warnings
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from io import BytesIO
from typing import Any, NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from longinus.cells import BUILT_IN_FORMATS, formula_links, show_number
from longinus.model import UsageError
from longinus.text_file import Line, trim

_SAVE = "Save it as .xlsx without a password, or as CSV UTF-8."
_LARGEST = 200 * 2**20  # bytes, unpacked
_RELATIONSHIP = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


class Worksheet(NamedTuple):
    rows: list[Line]  # those that are not blank
    links: dict[tuple[int, int], str]  # the addresses behind cells, by the row's number and the cell's index


def sheets_in(data: bytes, name: str) -> dict[str, Worksheet] | None:
    """If it is a workbook, each sheet that has a row and is not hidden, by its title."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UsageError(f"The {name} has a password, or is in an old format such as .xls. {_SAVE}")
    if not data.startswith(b"PK\3\4"):
        return None
    import openpyxl

    try:
        package = ZipFile(BytesIO(data))
        if sum(part.file_size for part in package.infolist()) > _LARGEST:
            raise UsageError(f"The {name} holds more than {_LARGEST >> 20} MB. Save its list alone, as CSV.")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions that it does not know
            book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)
            sheets = {each.title: _read(each, package) for each in book.worksheets if each.sheet_state == "visible"}
        return {title: sheet for title, sheet in sheets.items() if sheet.rows}
    except UsageError:
        raise
    except Exception:  # openpyxl raises whatever its parsers do
        raise UsageError(f"The {name} is damaged, or is no .xlsx workbook. {_SAVE}") from None


def _read(sheet: Any, package: ZipFile) -> Worksheet:
    from openpyxl.utils import range_boundaries

    sheet.reset_dimensions()  # some programs state too few
    cells = {number: [trim(_shown(cell)) for cell in row] for number, row in enumerate(sheet.rows, 1)}
    links = {}
    for place, address in _links(package, sheet._worksheet_path):
        left, top, right, bottom = (each or 1 for each in range_boundaries(place))
        for number in range(top, min(bottom, len(cells)) + 1):
            for at in range(left - 1, min(right, len(cells[number]))):
                links[number, at] = address
                # A program that writes a formula need not work out what it shows.
                cells[number][at] = cells[number][at] or (address if top == bottom and left == right else "")
    for row in cells.values():
        while row and not row[-1]:
            row.pop()
    return Worksheet([Line(number, row) for number, row in cells.items() if row], links)


def _shown(cell: Any) -> str:
    from openpyxl.utils.datetime import to_excel

    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):  # openpyxl leaves these escapes of control characters in
        return re.sub("_x00[01][0-9A-F]_", lambda escape: chr(int(escape[0][2:6], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime | date | time | timedelta):
        value = to_excel(value)  # type: ignore[no-untyped-call]
    return show_number(str(value), BUILT_IN_FORMATS.get(cell.style_array.numFmtId) or cell.number_format).shown


def _links(package: ZipFile, part: str) -> Iterator[tuple[str, str]]:
    """Each cell or range with its address. openpyxl gives these only if it may hold every cell of every range."""
    source = package.read(part)
    if not re.search(b"hyperlink|HYPERLINK", source):
        return
    folder, file = posixpath.split(part)
    listing = f"{folder}/_rels/{file}.rels"
    listed = list(ElementTree.fromstring(package.read(listing))) if listing in package.namelist() else []
    targets = {each.get("Id"): each.get("Target") for each in listed}
    for _, element in ElementTree.iterparse(BytesIO(source)):
        tag = element.tag.rpartition("}")[2]
        if tag == "hyperlink" and (target := targets.get(element.get(_RELATIONSHIP))):
            fragment = element.get("location")
            yield element.get("ref", "A1"), f"{target}#{fragment}" if fragment else target
        elif tag == "c" and (place := element.get("r")):
            yield from ((place, address) for address in formula_links(element.findtext("{*}f") or "")[:1])
        elif tag == "row":
            element.clear()
