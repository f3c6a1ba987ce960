"""Results as lines: text, JSON Lines, CSV, or URLs alone.

What comes from a page can never steer a terminal, and a spreadsheet shows it as it was written and never runs it.
"""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from longinus.model import IN_TEXT, Hit, Page, Row, Summary
from longinus.report.links import at_page

Event = Hit | Page | Row
# The kinds of row for earlier passages that a page has lost, and for those on a page that was not read whole.
GONE, NOT_CHECKED = ABSENT = ("gone", "unchecked")
BOM = "\ufeff"  # without it, Excel does not read a file as UTF-8
# All the fields of a hit but `passages`, which may be more than a cell holds.
HIT_COLUMNS = tuple(
    "type id url keyword title count snippets hops parent seed tag after where ocr offsite fetched found_in".split()
)

_LISTS = (list, tuple)
_LONGEST = 32_000  # Excel's cell holds 32,767 UTF-16 units
_FORMULA = r'(?=[\s"\u200b-\u200f\u2060\ufeff]*[-+=@－＋＝＠])'
# A spreadsheet splits a line at the sign of its user's country, whatever the file's own is.
_FORMULA_IN_CSV, _FORMULA_IN_TSV = re.compile(f"(^|;){_FORMULA}"), re.compile(f"(^|[;,]){_FORMULA}")
_NEGATIVE = re.compile(r"-[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?")
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_URL, _MATCH, _DIM, _PLAIN = "\x1b[35m", "\x1b[1;31m", "\x1b[2m", "\x1b[0m"


def printable(text: str) -> str:
    """Of the same length, so that marks keep their places."""
    return text if text.isprintable() else _UNSAFE.sub(" ", text)


def cell(value: object) -> str:
    """Any value of a result, as one printable line."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, _LISTS):
        return " | ".join(map(cell, value))
    return printable(str(value))


def fitted(text: str) -> str:
    """Cut to what a spreadsheet's cell holds."""
    if len(text) > _LONGEST // 2 and len(units := text.encode("utf-16-le")) > 2 * _LONGEST:
        return units[: 2 * _LONGEST].decode("utf-16-le", "ignore") + "…"
    return text


def pieces(text: str, marks: Sequence[int]) -> list[str]:
    """A passage cut at the start and the end of each match, so that every second piece is one."""
    text = printable(text)
    return [text[start:end] for start, end in pairwise((0, *marks, len(text)))]


def passages(hit: Hit) -> Iterator[list[str]]:
    """The pieces of each snippet."""
    for index, snippet in enumerate(hit.snippets):
        yield pieces(snippet, hit._marks[index] if index < len(hit._marks) else ())


def place(values: Mapping[str, Any]) -> str:
    """How to get to a hit or a passage once its page is open, from its fields. Empty if it is there at once."""
    after = values["after"] and "after pressing " + " › ".join(f"“{label}”" for label in values["after"])
    marks = (values["ocr"] and "read from a picture", values["offsite"] and "offsite")
    places = tuple(values.get("found_in") or IN_TEXT)
    found_in = None if places == IN_TEXT else f"in {' + '.join(places)}"
    return printable(", ".join(filter(None, (found_in, values["where"], after, *marks))))


def spread(pages: int, site_wide: bool) -> str:
    if pages < 2:
        return ""
    return f"site-wide, on {pages:,} pages" if site_wide else f"on {pages:,} pages"


def json_line(event: Event | Summary) -> str:
    fields = event.as_dict()
    if "type" in fields:  # a column of the user's
        spare = "type_"
        while spare in fields:
            spare += "_"
        fields = {spare if name == "type" else name: value for name, value in fields.items()}
    kind = event.kind if isinstance(event, Row) else type(event).__name__.lower()
    line = json.dumps({"type": kind} | fields, ensure_ascii=False, separators=(",", ":"))
    return _UNSAFE.sub(lambda char: f"\\u{ord(char[0]):04x}", line) + "\n"


def text_line(event: Event, columns: Sequence[str] | None = None) -> str:
    """For a pipe or a file, with tabs. A hit is its URL, keyword, count, first snippet and any `place`."""
    values: Sequence[object]
    if isinstance(event, Row) and columns is not None:
        values = [event.values.get(name) for name in columns]
    elif isinstance(event, Row):
        values = (event.kind, event.values.get("url"), event.values.get("keyword"))
        values = (*values, *event.values.get("snippets", ())[:1])
    elif isinstance(event, Hit) and columns is None:
        values = (event.url, event.keyword, event.count, *event.snippets[:1], *filter(None, [place(vars(event))]))
    else:
        return ""
    return "\t".join(map(cell, values)) + "\n"


def coloured_lines(event: Event, columns: Sequence[str] | None = None) -> str:
    if isinstance(event, Hit):
        values, amount, shown = event.as_dict(), f"{event.keyword} ×{event.count}", list(passages(event))
    elif isinstance(event, Row) and event.kind == "passage":
        values, shown = event.values, [pieces(event.values["passage"], event.marks)]
        amount = " · ".join(
            filter(None, (values.get("status"), values["keyword"], spread(values["pages"], bool(values["spread"]))))
        )
    else:
        return text_line(event, columns)
    url, about = at_page(values["url"], values["where"]), (amount, values["title"][:100], place(values))
    lines = [f"{_URL}{printable(url)}{_PLAIN}  {_DIM}{printable(' · '.join(filter(None, about)))}{_PLAIN}"]
    lines += [
        "    " + "".join(f"{_MATCH}{piece}{_PLAIN}" if at % 2 else piece for at, piece in enumerate(each))
        for each in shown
    ]
    return "\n".join(lines) + "\n"


class UrlLines:
    """Each result's URL, once. A hit that is gone has none: it could not be told from one that is there."""

    def __init__(self) -> None:
        self._seen = {""}

    def __call__(self, event: Event) -> str:
        url = event.url if isinstance(event, Hit) else ""
        if isinstance(event, Row) and event.kind not in ABSENT:
            url = next(filter(None, map(event.values.get, ("url", "URL", "final_url"))), "")
        if url in self._seen:
            return ""
        if not (isinstance(event, Row) and event.kind in ("map", "without")):  # which have each page once
            self._seen.add(url)
        return cell(url) + "\n"


def csv_header(columns: Sequence[str] | None) -> str:
    return csv_record(HIT_COLUMNS if columns is None else columns)


def csv_line(event: Event, columns: Sequence[str] | None, hit_columns: Sequence[str] = HIT_COLUMNS) -> str:
    if columns is not None:
        return csv_record(map(event.values.get, columns)) if isinstance(event, Row) else ""
    if not isinstance(event, Hit | Row):
        return ""
    fields = event.as_dict() | {"type": event.kind if isinstance(event, Row) else "hit"}
    return csv_record(map(fields.get, hit_columns))


def tsv_line(line: str) -> str:
    """A line of text with tabs, for a file that a spreadsheet will open."""
    cells = (_inert(each, _FORMULA_IN_TSV) for each in line.removesuffix("\n").split("\t"))
    # A quote that opens a cell would swallow the cells after it.
    return line and "\t".join(f"'{each}" if each.startswith('"') else each for each in cells) + "\n"


def csv_record(values: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([_inert(value, _FORMULA_IN_CSV) for value in values])
    return line.getvalue()


def _inert(value: object, formula: re.Pattern[str]) -> str:
    text = cell(value)
    if not text or (text[0].isalnum() and ";" not in text and len(text) < _LONGEST // 2 and formula is _FORMULA_IN_CSV):
        return text  # as nearly all cells are
    return text if _NEGATIVE.fullmatch(text) else fitted(formula.sub(r"\1'", text))
