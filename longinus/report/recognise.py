"""Tells a file of earlier results from any other, by how it starts."""

from __future__ import annotations

import re
import zipfile
from contextlib import suppress
from pathlib import Path

_START = 2**16  # bytes
_STARTS = (
    r"\Z",  # a hunt without hits
    r'\{"type":"(hit|page|summary|gone|unchecked|without|seed|map|passage)",',
    r"type,id,url,keyword,title,|(status,)?keyword,passage,pages,url,|Title,URL\r\n|url\r\n",
    r".*,final_url,state,reason,pages,complete",
    r"<!doctype html>\n(.*\n){,8}<title>.* · Longinus</title>",
    r'\{"\$schema":"[^"]*sarif[^"]*","version":"2.1.0","runs":\[\{"results":',
    r'<\?xml .*\n<testsuites name="Longinus" ',
    r"(.*\t)?file:/\S*[\t\n]",
)


def holds_results(path: Path, base: str | None) -> bool:
    """For the results of a hunt in a folder, whose pages have the address `base` or else one with `file:`."""
    starts = [*_STARTS, rf"(.*\t)?{re.escape(base.rstrip('/'))}/\S*[\t\n]"] if base else _STARTS
    with suppress(OSError, KeyError, zipfile.BadZipFile), path.open("rb") as file:
        start = file.read(_START)
        if not start.startswith(b"PK"):
            return any(re.match(each, start.decode("utf-8-sig", "replace")) for each in starts)
        with zipfile.ZipFile(file) as book, book.open("xl/workbook.xml") as index:
            return bool(re.search(rb'name="Results".*name="Verdict"', index.read(_START)))
    return False
