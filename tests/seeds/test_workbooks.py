"""Sites and keywords in .xlsx."""

import zipfile
from datetime import datetime
from pathlib import Path

import pytest
import xlsxwriter

from longinus import text_file
from longinus.query.keyword_file import read_keywords
from longinus.seeds.sheet import read_sheet


def workbook(hidden=(), **sheets):
    with xlsxwriter.Workbook("a.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return "a.xlsx"


def test_a_list_as_people_keep_it(caplog):
    firms = [
        [None, "Our suppliers"],
        [],
        [None, "Firm", "Website", "Staff", "Since"],
        [None, "Acme", " acme.example ", 12.0, datetime(2020, 1, 2)],
        [],
        [None, "Globex", "https://globex.example/a,b", 0.1 + 0.2],
        [None, "Initech", "n/a"],
    ]
    old = [[f"old{number}.example"] for number in range(5)]
    sheet = read_sheet(workbook(Notes=[["From"], ["source.example"]], Firms=firms, Old=old, hidden=["Old"]))
    assert sheet.columns == ["Firm", "Website", "Staff", "Since"]
    assert [(row.line, row.cells) for row in sheet.rows] == [
        (4, ["Acme", "acme.example", "12", "2020-01-02"]),
        (6, ["Globex", "https://globex.example/a,b", "0.3", ""]),
        (7, ["Initech", "n/a", "", ""]),
    ]
    assert "Only the sheet 'Firms'" in caplog.text and "'Notes' (1)" in caplog.text and "Old" not in caplog.text


@pytest.mark.parametrize(
    "sheets",
    [
        {"A": [["Acme, Inc."], [], [2024]]},
        {"A": [[None, "Acme, Inc."], [None, 2024.0]], "Empty": []},
        {"Notes": [["Read me"]], "A": [["Names"], ["No", "Keyword"], [1, "Acme, Inc."], [2, 2024], [3]]},
    ],
)
def test_keywords(sheets):
    assert read_keywords(workbook(**sheets)) == ["Acme, Inc.", "2024"]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"A": [["a", "b"]]}, "Row 1 .* several columns"),
        ({"A": [["a"]], "B": [["b"]]}, "several sheets"),
        ({}, "empty"),
    ],
)
def test_keywords_are_not_guessed(sheets, message):
    with pytest.raises(ValueError, match=message):
        read_keywords(workbook(**sheets))


@pytest.mark.parametrize("read", [read_sheet, read_keywords])
def test_what_is_no_workbook_says_so(read, monkeypatch):
    whole = Path(workbook(A=[["acme.example"]])).read_bytes()
    Path("cut.xlsx").write_bytes(whole[:-100])
    Path("locked.xlsx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    with zipfile.ZipFile("a.docx", "w") as other:
        other.writestr("word/document.xml", "<a/>")
    for name, message in (("cut.xlsx", "damaged"), ("a.docx", "no .xlsx workbook"), ("locked.xlsx", "password")):
        with pytest.raises(ValueError, match=message):
            read(name)
    monkeypatch.setattr(text_file, "_LARGEST_WORKBOOK", 100)
    with pytest.raises(ValueError, match="holds more than"):
        read("a.xlsx")
