"""Results as CSV that a spreadsheet shows as it was written, and never runs."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence

from longinus.model import Hit, Row
from longinus.report.lines import Event, cell

BOM = "\ufeff"  # without it, Excel does not read a file as UTF-8
HIT_COLUMNS = ("type", "id", "url", "keyword", "title", "count", "snippets", "hops", "parent", "seed", "tag")

_LONGEST = 32_000  # Excel's cell holds 32,767 UTF-16 units
_FORMULA = re.compile(r"[\s\u200b-\u200f\u2060\ufeff]*[-+=@－＋＝＠]")
_NEGATIVE = re.compile(r"-[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?")


def header(columns: Sequence[str] | None) -> str:
    return _record(HIT_COLUMNS if columns is None else columns)


def csv_line(event: Event, columns: Sequence[str] | None) -> str:
    if columns is not None:
        return _record(map(event.values.get, columns)) if isinstance(event, Row) else ""
    if not isinstance(event, Hit | Row):
        return ""
    fields = event.as_dict() | {"type": event.kind if isinstance(event, Row) else "hit"}
    return _record(map(fields.get, HIT_COLUMNS))


def _record(values: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_inert, values))
    return line.getvalue()


def _inert(value: object) -> str:
    text = cell(value)
    if len(units := text.encode("utf-16-le")) > 2 * _LONGEST:
        text = units[: 2 * _LONGEST].decode("utf-16-le", "ignore") + "…"
    return "'" + text if _FORMULA.match(text) and not _NEGATIVE.fullmatch(text) else text
