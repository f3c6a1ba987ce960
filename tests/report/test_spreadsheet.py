import csv
import json
from pathlib import Path

import pytest

from longinus.model import Page, Row, State
from longinus.report.lines import csv_header, csv_line, json_line
from tests.report.hunts import CONTROLS, SITE, MadeUp, hit


def written(value):
    return next(csv.reader([csv_line(Row("page", {"a": value}), ["a"])]))[0]


def test_a_hit_has_the_fields_of_its_json_line():
    found = hit('a "«zebra»", here', "«zebra» again")
    gone = Row("gone", {"id": "1", "url": SITE, "keyword": "okapi"})
    first, second = csv.DictReader([csv_header(None), csv_line(found, None), csv_line(gone, None)])
    assert [*first, "passages"] == list(json.loads(json_line(found)))
    assert (first["type"], first["id"], first["count"], first["parent"]) == ("hit", found.id, "2", "")
    assert first["snippets"] == 'a "zebra", here | zebra again'
    assert (second["type"], second["keyword"], second["count"]) == ("gone", "okapi", "")
    assert csv_line(Page(SITE, State.READ), None) == csv_line(found, ["url"]) == ""


@pytest.mark.parametrize("lead", ["", " ", "\t", "\r\n", "\xa0", "\u200b", "\x00"])
@pytest.mark.parametrize("formula", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "＝1+1"])
def test_no_cell_is_a_formula(lead, formula):
    assert written(lead + formula).startswith("'")
    assert written([lead + formula, "b"]).startswith("'")
    assert csv_header([lead + formula]).startswith("'")


@pytest.mark.parametrize("value", [0, -5, -1.5, -1e-9, "-5", "a=b", "Größe"])
def test_other_values_stay_as_they_are(value):
    assert written(value) == str(value)


def test_control_characters_become_spaces():
    assert written("a" + CONTROLS).isprintable()


@pytest.mark.parametrize("letter", ["x", "🦓"])
def test_a_cell_fits_in_excel(letter):
    value = written("=" + letter * 40_000)
    assert 30_000 < len(value.encode("utf-16-le")) // 2 < 32_767
    assert value.endswith(letter + "…")


FORMULAS = ["=1+1", "x;=1+1", "x; @A1", 'x;"=1+1"', '"=1+1"', "x,=1+1", "x;-5", "x;;+1", "x\t=1+1", '"x', "a;=1;=2"]


@pytest.mark.parametrize("text", FORMULAS)
@pytest.mark.parametrize(("name", "format"), [("a.csv", None), ("a.tsv", None), ("a.csv", "text")])
def test_no_formula_wherever_a_spreadsheet_splits_the_line(text, name, format):
    MadeUp().write(Row("map", {"a": text, "b": text}), columns=["a", "b"], output=name, format=format)
    line = Path(name).read_text("utf-8-sig").splitlines()[-1]
    cells = [cell for sign in ",;\t" for cell in next(csv.reader([line], delimiter=sign))]
    assert [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))] == []


def test_text_for_other_programs_stays_as_it_is():
    MadeUp().write(Row("map", {"a": "=1+1;=2"}), columns=["a"], output="a.txt")
    assert Path("a.txt").read_text() == "=1+1;=2\n"
