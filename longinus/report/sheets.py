"""What a hunt's workbook holds: its results, and after them its verdict and the pages that it could not read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import BinaryIO

from longinus.model import Hit, Page, Row, Summary
from longinus.report import lines
from longinus.report.coverage import why
from longinus.report.links import at_page
from longinus.report.workbook import LinkCell, Marked, WorkbookWriter

# What a reader looks for comes first.
_HIT_COLUMNS = """url keyword snippets count title found_in where after ocr offsite hops parent seed tag fetched
type id""".split()


class Sheets:
    def __init__(self, columns: Sequence[str] | None) -> None:
        self._columns = _HIT_COLUMNS if columns is None else columns
        self._book = WorkbookWriter(self._columns)

    def add(self, result: Hit | Row) -> None:
        values = dict(result.as_dict())
        if self._columns is _HIT_COLUMNS:
            values["type"] = "hit" if isinstance(result, Hit) else result.kind
        if isinstance(result, Hit):
            joined = [""]
            for first, *rest in lines.passages(result):
                joined[-1] += f" | {first}" if any(joined) else first
                joined += rest
            values["snippets"] = Marked(joined)
        elif result.kind == "passage":
            values["passage"] = Marked(lines.pieces(values["passage"], result.marks))
        if isinstance(result, Hit) or result.kind == "passage":
            values["url"] = LinkCell(values["url"], at_page(values["url"], values["where"]))
        self._book.add(map(values.get, self._columns))

    def save(self, file: BinaryIO, verdict: Sequence[str], summary: Summary, lost_seeds: Sequence[Page]) -> None:
        self._book.start_sheet("Verdict", ["verdict"])
        for line in verdict:
            self._book.add([Marked([line])])
        if problems := [*lost_seeds, *summary.problems]:
            self._book.start_sheet("Not read", ["url", "state", "reason", "why", "detail", "linked from"])
            for page in problems:
                words = why(page.reason) if page.reason else "there is nothing to read there"
                self._book.add([page.url, page.state, page.reason, words, page.detail, page.parent])
        self._book.save(file)

    def close(self) -> None:
        self._book.close()
