import json
import unicodedata
from dataclasses import replace

import pytest

from longinus.model import Page, Row, State
from longinus.report import lines
from tests.report.hunts import CONTROLS, SITE, hit

HOSTILE = hit(f"{CONTROLS} «zebra» {CONTROLS}", url=SITE + CONTROLS, keyword=CONTROLS, title=CONTROLS)


def unsafe(text):
    return {char for char in text if unicodedata.category(char) in ("Cc", "Cs", "Zl") or char == "\u202e"}


def test_a_hit_is_one_line_with_tabs():
    assert lines.text_line(hit("a «zebra»", "«zebra» b")) == f"{SITE}\tzebra\t2\ta zebra\n"
    assert lines.text_line(Page(SITE, State.READ)) == ""


def test_rows_follow_the_columns():
    row = Row("seed", {"b": None, "a": "x\ty", "c": True, "d": 0})
    assert lines.text_line(row, ["a", "b", "c", "d"]) == "x y\t\ttrue\t0\n"


@pytest.mark.parametrize("line", [lines.text_line, lines.coloured_lines])
def test_a_lost_hit_says_so_first(line):
    assert line(Row("gone", {"id": "1", "url": SITE, "keyword": "zebra"})) == f"gone\t{SITE}\tzebra\n"


def test_no_control_character_comes_through():
    line = lines.text_line(HOSTILE)
    assert (unsafe(line), line.count("\t"), line.count("\n")) == ({"\t", "\n"}, 3, 1)
    assert unsafe(lines.UrlLines()(HOSTILE)[:-1]) == set()
    coloured = lines.coloured_lines(HOSTILE)
    assert "\x1b[1;31mzebra\x1b[0m" in coloured
    for ours in ("35", "1;31", "2", "0"):
        coloured = coloured.replace(f"\x1b[{ours}m", "")
    assert (unsafe(coloured), coloured.count("\n")) == ({"\n"}, 2)


def test_json_escapes_control_characters_and_keeps_them():
    line = lines.json_line(HOSTILE)
    assert unsafe(line[:-1]) == set()
    assert json.loads(line) == {"type": "hit"} | HOSTILE.as_dict()


def test_a_column_named_type_is_kept_under_another_name():
    line = lines.json_line(Row("seed", {"type": "shop", "type_": 1}))
    assert json.loads(line) == {"type": "seed", "type__": "shop", "type_": 1}


def test_a_hit_without_marks_is_shown_unmarked():
    assert "a zebra here" in lines.coloured_lines(replace(hit(), _marks=()))


def test_each_url_comes_once():
    events = [hit(), hit(url="b"), hit(keyword="okapi"), Page("c", State.READ), Row("gone", {"url": "d"})]
    events += [Row("page", {"URL": "e"}), Row("page", {"url": "f"}), Row("seed", {"final_url": "g"}), Row("seed", {})]
    assert "".join(map(lines.UrlLines(), events)).split() == [SITE, "b", "e", "f", "g"]


def test_the_way_to_a_hit_is_in_every_kind_of_line():
    found = hit("a «zebra» and a «zebra»", url=SITE + "a.pdf", where="page 12", after=["Specs", "2"], ocr=True)
    way = "page 12, after pressing “Specs” › “2”, read from a picture"
    assert lines.text_line(found).endswith(f"\ta zebra and a zebra\t{way}\n")
    coloured = lines.coloured_lines(found)
    assert way in coloured and "a.pdf#page=12" in coloured and coloured.count("\x1b[1;31mzebra") == 2
    assert lines.csv_line(found, None).endswith(",Specs | 2,page 12,true,false,,text\r\n")
