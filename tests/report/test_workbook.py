"""Workbooks, read back by another library than the one that wrote them."""

import io
import os
import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest

import longinus
from longinus.cli import main
from longinus.model import Row
from longinus.report import workbook
from tests.report.hunts import CONTROLS, SITE, MadeUp
from tests.web_server import links


def table(sheet):
    header, *rows = sheet.iter_rows()
    return [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]


def results(path, **options):
    return table(openpyxl.load_workbook(path, **options).worksheets[0])


def test_hits_have_links_numbers_and_marks():
    made = MadeUp()
    made.hit(made.page("a.pdf"), "a «zebra», a «zebra»", "«Zebra»", where="page 12", after=("A", "B"), ocr=True)
    made.page("b", state="unread", reason="blocked", detail="403")
    (row,) = results(path := made.report(output="a.xlsx"))
    values = [row[name].value for name in ("url", "snippets", "count", "where", "after", "ocr")]
    assert values == [SITE + "a.pdf", "a zebra, a zebra | Zebra", 2, "page 12", "A | B", True]
    assert (row["url"].hyperlink.target, row["url"].hyperlink.location) == (SITE + "a.pdf", "page=12")
    runs = results(path, rich_text=True)[0]["snippets"].value
    assert [run.text for run in runs if not isinstance(run, str) and run.font.b] == ["zebra", "zebra", "Zebra"]
    (lacking,) = table(openpyxl.load_workbook(path)["Not read"])
    assert (lacking["url"].value, lacking["why"].value) == (SITE + "b", "the site turned the crawler away")


def test_text_stays_text():
    texts = ["=1+1", "{=1+1}", "+1", "@A1", "007", "1/2", "<r><t>x</t></r>", "<r>&</r>", "javascript:1", "file:///a"]
    rows = [Row("map", {"=a": text}) for text in (*texts, f"a{CONTROLS}", "🦓" * 40_000)]
    *cells, controls, long = (row["=a"] for row in results(MadeUp().report(*rows, columns=["=a"], output="a.xlsx")))
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [(text, "s", None) for text in texts]
    assert controls.value.isprintable() and len(long.value.encode("utf-16-le")) // 2 < 32_767


def test_nothing_is_lost_at_the_limits_of_excel(monkeypatch):
    monkeypatch.setattr(workbook, "_MOST_ROWS", 4)
    monkeypatch.setattr(workbook, "_MOST_LINKS", 2)
    urls = [SITE + name for name in ("a", "b", "c", "d" * 3000, "e")]
    book = openpyxl.load_workbook(
        MadeUp().report(*(Row("map", {"url": url}) for url in urls), columns=["url"], output="a.xlsx")
    )
    cells = [row["url"] for name in ("Results", "Results 2") for row in table(book[name])]
    assert [cell.value for cell in cells] == urls
    assert [bool(cell.hyperlink) for cell in cells] == [True, True, False, False, True]


def test_a_passage_of_a_local_file_opens_that_file():
    Path("site").mkdir()
    Path("site/a.html").write_text("<p>a zebra</p>")
    assert main(["hunt", "zebra", "./site", "--by", "passage", "-o", "a.xlsx"]) == 0
    (row,) = results("a.xlsx")
    assert row["passage"].value == "a zebra"
    assert row["url"].hyperlink.target.lower() == Path("site/a.html").absolute().as_uri().lower()
    assert openpyxl.load_workbook("a.xlsx")["Verdict"]["A2"].value.startswith("1 passage (1 hit) in 1 page read")


@pytest.mark.parametrize("command", ["hunt", "map", "scrape"])
def test_after_a_resume_it_covers_the_whole_hunt(serve, command, capsys):
    site = serve({"/": "<p>zebra</p>" + links("a"), "/a": "<p>zebra</p>"})
    Path("recipe.toml").write_text(f'url = "{site.url}"\nitem = "body"\nnext = "a"\n[fields]\nword = "p"')
    given = {"hunt": ["zebra", site.url], "map": [site.url], "scrape": ["recipe.toml"]}[command]
    main([command, *given, "--max-pages", "1", "--state", "s", "-o", "a.xlsx"])
    assert len(results("a.xlsx")) == 1
    capsys.readouterr()
    main(["resume", "s", "-o", "a.xlsx"])
    assert [(row.get("url") or row["URL"]).value for row in results("a.xlsx")] == [site.url, site / "a"]
    found = {"hunt": "2 hits in ", "map": "", "scrape": "2 items in "}[command]
    assert capsys.readouterr().err.startswith(f"{found}2 pages read")


def test_a_watch_has_what_is_new_and_gone(serve):
    site = serve({"/": "zebra" + links("a", "b"), "/a": "zebra", "/b": "none"})
    list(longinus.hunt("zebra", site.url, watch="w"))
    site.pages |= {"/a": "none", "/b": "zebra"}
    list(longinus.hunt("zebra", site.url, watch="w", output="a.xlsx"))
    news = {(row["type"].value, row["url"].value) for row in results("a.xlsx")}
    assert news == {("gone", site / "a"), ("hit", site / "b")}


def test_it_can_be_piped_and_leaves_no_temporary_file(capsysbinary, monkeypatch):
    os.mkdir("temporary")
    monkeypatch.setenv("TMPDIR", os.path.abspath("temporary"))
    MadeUp().write(Row("map", {"a": 1}), columns=["a"], format="xlsx")
    assert results(io.BytesIO(capsysbinary.readouterr().out))[0]["a"].value == 1
    assert os.listdir("temporary") == []


@pytest.mark.parametrize("text", ["a_x0020_b", "_x0041_x0042_", "_x005F_x0020_", "<r>_x000D_</r>"])
def test_what_looks_like_an_escape_of_excel_stays(text):
    made = MadeUp()
    made.page("", f"{text} «zebra» «{text}»", title=text)
    with zipfile.ZipFile(made.report(output="a.xlsx")) as book:
        sheet = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml"))

    def unescaped(run):  # as Excel does, and openpyxl does not
        return re.sub("_x([0-9A-Fa-f]{4})_", lambda code: chr(int(code[1], 16)), run.text)

    cells = ["".join(map(unescaped, cell.findall(".//{*}t"))) for cell in sheet.findall(".//{*}c")]
    assert f"{text} zebra {text}" in cells and text in cells
