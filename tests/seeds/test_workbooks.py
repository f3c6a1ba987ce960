"""Sites and keywords in .xlsx."""

import zipfile
from datetime import datetime
from pathlib import Path

import pytest
import xlsxwriter

from longinus import workbook_file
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
    monkeypatch.setattr(workbook_file, "_LARGEST", 100)
    with pytest.raises(ValueError, match="holds more than"):
        read("a.xlsx")


@pytest.mark.parametrize("from_1904", [False, True])
def test_keywords_are_read_as_their_cells_show(from_1904, caplog):
    day = datetime(2024, 3, 5)
    cells = {
        "15%": (0.15, "0%"),
        "00123": (123, "00000"),
        "12.50": (12.5, "0.00"),
        "£1,200": (1200, '"£"#,##0'),
        "020-7946": (207946, "000-0000"),
        "4006381333931": (4006381333931, "General"),
        "5 March 2024": (day, "d mmmm yyyy"),
        "05.03.2024": (day, "dd.mm.yyyy"),
        "9:30": (9.5 / 24, "h:mm"),
        "3/5/2024": (day, 14),
    }
    with xlsxwriter.Workbook("a.xlsx", {"date_1904": from_1904}) as book:
        sheet = book.add_worksheet()
        for number, (value, code) in enumerate(cells.values()):
            sheet.write(number, 0, value, book.add_format({"num_format": code}))
    assert read_keywords("a.xlsx") == list(cells)
    assert "looked for as 3/5/2024" in caplog.text


def linked(*rows):
    """A cell that is a pair is a label and its link."""
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            for at, cell in enumerate(row):
                if isinstance(cell, tuple):
                    sheet.write_url(number, at, cell[1], string=cell[0])
                else:
                    sheet.write(number, at, cell)
    return read_sheet("a.xlsx")


def test_a_link_with_a_label_is_an_address():
    sheet = linked(
        ["Acme", ("Website", "https://acme.example/#/team")],
        ["Beta", '=HYPERLINK("https://beta.example/", "Visit")'],
        ["Gamma", ("gamma.example", "https://old.example/")],
        ["Delta", ("Write to us", "mailto:a@delta.example")],
    )
    assert sheet.rows[0].cells == ["Acme", "Website"]
    found = [row.seed and row.seed.url for row in sheet.rows]
    assert found == ["https://acme.example/#/team", "https://beta.example/", "https://gamma.example/", None]


def test_shown_addresses_go_before_linked_names():
    sheet = linked([("Acme", "https://register.example/1"), "acme.example"])
    assert [row.seed.url for row in sheet.rows] == ["https://acme.example/"]
