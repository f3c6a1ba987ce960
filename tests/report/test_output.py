import csv
import json
import os
import sys
from pathlib import Path

import pytest

from longinus.model import LonginusError, Page, Row, State
from longinus.report.output import Output, check_output, format_of
from longinus.settings import Settings
from tests.report.hunts import SITE, MadeUp, hit

MAP = {"columns": ["Title", "URL"]}
ROW = Row("page", {"URL": SITE, "Title": "Café"})


@pytest.mark.parametrize(
    ("output", "given", "format"),
    [
        (None, None, "text"),
        ("a.txt", None, "text"),
        ("a.CSV", None, "csv"),
        ("a.htm", None, "html"),
        ("a.ndjson", None, "jsonl"),
        ("a.csv", "html", "html"),
    ],
)
def test_format(output, given, format):
    assert format_of(Settings(output=output, format=given)) == format


@pytest.mark.parametrize("option", ["keywords_file", "cookies", "seeds", "from_warc", "warc"])
def test_an_input_is_not_overwritten(option):
    with pytest.raises(ValueError, match="would overwrite"):
        check_output(Settings().changed({"output": "./a.csv", option: "a.csv"}), None)


def test_a_save_or_another_name_of_an_input_is_not_overwritten():
    with pytest.raises(ValueError, match="would overwrite"):
        check_output(Settings(output="./new"), Path("new"))
    Path("old").write_bytes(b"SQLite format 3\0")
    Path("seeds").touch()
    os.link("seeds", "twin")
    for name in ("old", "new", "twin"):
        with pytest.raises(ValueError, match="would overwrite"):
            check_output(Settings(output=name, seeds="seeds"), Path("new"))
    check_output(Settings(output="other.html", seeds="seeds"), Path("new"))


@pytest.mark.parametrize("output", [".", "nowhere/a.html", "file/a.csv"])
def test_an_output_that_cannot_be_written_is_refused(output):
    Path("file").touch()
    with pytest.raises(ValueError, match="Cannot write"):
        check_output(Settings(output=output), None)


def test_json_lines_has_every_event_and_then_the_summary(capsys):
    MadeUp().write(hit(), Page(SITE, State.READ), Row("gone", {"url": SITE}), format="jsonl")
    kinds = [json.loads(line)["type"] for line in capsys.readouterr().out.splitlines()]
    assert kinds == ["hit", "page", "gone", "summary"]


def test_a_csv_file_has_one_bom_and_one_header():
    for _ in range(2):
        MadeUp().write(ROW, output="a.csv", append=True, **MAP)
    assert Path("a.csv").read_bytes().decode() == "\ufeffTitle,URL\r\n" + f"Café,{SITE}\r\n" * 2
    MadeUp().write(output="a.csv", **MAP)
    assert Path("a.csv").read_bytes().decode() == "\ufeffTitle,URL\r\n"


def test_csv_on_stdout_has_a_header_and_no_bom(capsys):
    MadeUp().write(format="csv", append=True, **MAP)
    assert capsys.readouterr().out == "Title,URL\r\n"


def test_csv_appended_by_the_shell_has_no_second_header(monkeypatch):
    for _ in range(2):
        with open("a.csv", "a", encoding="utf-8") as file, monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", file)
            MadeUp().write(ROW, format="csv", append=True, **MAP)
    assert Path("a.csv").read_bytes().decode() == "Title,URL\r\n" + f"Café,{SITE}\r\n" * 2


def test_a_line_that_was_cut_short_does_not_spoil_the_next():
    Path("a.csv").write_bytes(b'Title,URL\r\n"Cut, sho')
    MadeUp().write(ROW, output="a.csv", append=True, **MAP)
    with open("a.csv", newline="", encoding="utf-8") as file:
        assert list(csv.reader(file))[1:] == [["Cut, sho"], ["Café", SITE]]
    Path("a.txt").write_text("cut")
    MadeUp().write(ROW, output="a.txt", append=True, urls_only=True, **MAP)
    assert Path("a.txt").read_text() == f"cut\n{SITE}\n"


def test_lines_are_flushed_as_they_come():
    output = Output(Settings(output="a.txt"), False)
    output.write(hit())
    assert Path("a.txt").read_text().startswith(SITE)
    output.close()


def test_a_report_replaces_the_old_one_only_once_it_is_whole(monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = Path("report.html")
    path.write_text("old")
    path.chmod(0o600)
    with monkeypatch.context() as patch, pytest.raises(LonginusError, match=r"report\.html: No space"):
        patch.setattr(os, "fsync", full)
        MadeUp().report()
    assert (os.listdir(), path.read_text()) == (["report.html"], "old")
    MadeUp().report(append=True)
    assert path.read_text("utf-8").startswith("<!doctype html>")
    assert (os.listdir(), path.stat().st_mode & 0o777) == (["report.html"], 0o600)


def test_a_report_goes_to_stdout_without_a_file(capsys):
    MadeUp().write(hit(), format="html")
    out = capsys.readouterr().out
    assert out.startswith("<!doctype html>") and out.endswith("</html>\n")
