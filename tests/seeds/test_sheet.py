import csv
import io
from pathlib import Path

import pytest

from longinus.seeds.sheet import read_sheet
from longinus.task import Origin, Seed

HEADER = ["Firm", "Website", "Tag"]
FIRMS = [
    ["Müller, Söhne", "mueller.example", "bank"],
    ["#1 Plumbing; Heating", "https://b.example/x,y", ""],
    ["Nobody", "n/a", "shop"],
    ["Two\nlines", "mueller.example", "again"],
]
SEEDS = [
    Seed("https://mueller.example/", Origin.BARE, tag="bank"),
    Seed("https://b.example/x,y"),
    None,
    Seed("https://mueller.example/", Origin.BARE, tag="again"),
]
A, B = "https://a.example/", "https://b.example/"


def read(data, name="sites.txt"):
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return read_sheet(name)


def table(rows, separator=","):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    return out.getvalue()


def found(sheet):
    return [row.seed and row.seed.url for row in sheet.rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("top", ["", "sep={0}\r\n", "Websites{0}{0}\r\n{0}{0}\r\n# a, b\n", "Source{0}c.example\n"])
def test_tables_as_they_are_saved(encoding, separator, top):
    sheet = read((top.format(separator) + table([HEADER, *FIRMS, []], separator)).encode(encoding))
    assert sheet.columns == HEADER
    assert [row.cells for row in sheet.rows] == FIRMS
    assert [row.seed for row in sheet.rows] == SEEDS


@pytest.mark.parametrize(
    ("text", "columns", "urls"),
    [
        (" a.example \n\n# old\n#c.example\nb.example  # new\na.example,", ["url"], [A, B, A]),
        (f'{A}@1,2;3|z\n"{B}x,y"\n{B}my file.pdf', ["url"], [f"{A}@1,2;3|z", f"{B}x,y", f"{B}my%20file.pdf"]),
        (f"{A}x,y\nb.example\nn/a", ["url"], [f"{A}x,y", B, None]),
        (f"url\n{A}x,y\n{B}x,y", ["url"], [f"{A}x,y", f"{B}x,y"]),
        ("Our list\nCompany website\n#N/A\na.example", ["Company website"], [None, A]),
        ("no website\na.example", ["url"], [None, A]),
        ("Acme,n/a\nBeta,b.example", ["column 1", "url"], [None, B]),
        (f"{A},bank\n{B},shop", ["url", "column 2"], [A, B]),
        (f"{A}x;Acme, Inc\n{B}y;Beta", ["url", "column 2"], [f"{A}x", f"{B}y"]),
        ("#,Firma,Netz\n1,Acme,\n2,Beta,b.example", ["#", "Firma", "Netz"], [None, B]),
        ("Name,Name,,Site,,\nx,y,z,a.example,,\nx", ["Name", "Name 2", "column 3", "Site"], [A, None]),
        (f"Name,Website,LinkedIn URL\nShop.com,a.example,{B}", ["Name", "Website", "LinkedIn URL"], [A]),
        ("Domain,URL\nb.example,a.example", ["Domain", "URL"], [A]),
        (f"name,url\nx,{A}a,b\ny,{B}", ["name", "url", "column 3"], [None, B]),
        ("name,url\nx,a.example\nname,url\ny,b.example", ["name", "url"], [A, B]),
        ("Acme,ask Bob\nBeta,b.example", ["column 1", "url"], [None, B]),
        ("Acme,website down\nBeta,b.example", ["column 1", "url"], [None, B]),
        ("Acme,a example,Web\nBeta,b.example,Shop", ["column 1", "url", "column 3"], [None, B]),
        ("Acme,soon,12\nBeta,b.example,3\nAlpha,a.example,4", ["column 1", "url", "column 3"], [None, B, A]),
        ("Kund,Hemsida,Antal\nBeta,b.example,3\nAlpha,a.example,4", ["Kund", "Hemsida", "Antal"], [B, A]),
        ("Websites,to check\nMade by,Ann\nFirm,Website\nBeta,b.example", ["Firm", "Website"], [B]),
        ("Our list,May 2024\nMade by,Ann\nFirma,Netz\nAcme,soon\nBeta,b.example", ["Firma", "Netz"], [None, B]),
        ("Our list,\nMay 2024,\nAcme,soon\nBeta,b.example", ["column 1", "url"], [None, None, None, B]),
    ],
)
def test_layouts(text, columns, urls):
    sheet = read(text)
    assert (sheet.columns, found(sheet)) == (columns, urls)
    assert {len(row.cells) for row in sheet.rows} == {len(columns)}


@pytest.mark.parametrize(("name", "urls"), [("s.txt", [f"{A}x,1", f"{B}y,2"]), ("s.csv", [f"{A}x", f"{B}y"])])
def test_commas_that_could_be_either_go_by_the_name_with_a_warning(name, urls, caplog):
    assert found(read(f"{A}x,1\n{B}y,2\n", name)) == urls
    assert "add a header" in caplog.text


def test_rows_without_an_address_say_why(caplog):
    cells = {
        "no address": ["N/A", "-", "none", "#REF!"],
        "an e-mail address": ["info@a.example", "mailto:x@a.example"],
        "a local path": ["C:\\sites\\a", "./public", "file:///etc"],
        "not a web address": ["Acme", "3.14", "12:30", "notes.txt", "ftp://a.example", f"{A} (old)"],
        "more than one address, or other words with it": [f"{A} {B}"],
    }
    good = ["localhost:8000", "127.0.0.1:81/x", "http://wiki/", "me:pw@a.example", "www.müller.de", "<a.example>"]
    sheet = read("\n".join(good + [cell for each in cells.values() for cell in each]))
    assert [row.problem for row in sheet.rows] == [None] * 6 + [why for why, each in cells.items() for _ in each]
    assert all(bool(row.seed) != bool(row.problem) for row in sheet.rows)
    [warning] = caplog.messages
    assert "16 of the 22 rows" in warning and "line 7 (no address)" in warning and "and 11 more" in warning


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "is empty"),
        ("name,url\n", "is empty"),
        ("name,city\nAcme,Bern", "no web addresses.*`url`"),
        ("Old,New\na.example,b.example", "several columns: 'Old', 'New'.*`url`"),
        ("a.example,b.example", "several columns: column 1, column 2"),
        ('name,url\n"Acme,a.example\n"Beta, Inc",b.example\nGamma,c.example', "Line 2 .* quote"),
        (b"PK\3\4\x14\0", r"\.xlsx.*CSV"),
    ],
)
def test_refusals_name_the_cause(data, message):
    with pytest.raises(ValueError, match=message):
        read(data)


def test_a_missing_file():
    with pytest.raises(ValueError, match=r"Cannot read the seeds file nope\.csv"):
        read_sheet("nope.csv")
