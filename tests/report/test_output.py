import csv
import errno
import io
import json
import os
import sys
from pathlib import Path

import pytest

from longinus.model import LonginusError, Page, Row, State
from longinus.report.formats import check_outputs, each_output, format_of
from longinus.report.output import Output
from longinus.settings import Settings
from tests.report.hunts import SITE, MadeUp, hit

MAP = {"columns": ["Title", "URL"]}
ROW = Row("page", {"URL": SITE, "Title": "Café"})


def named(output, **options):
    return Settings().changed({"output": output, **options})


def test_among_several_outputs_each_extension_keeps_its_format():
    several = named(["a.xlsx", "b.txt", "c.csv"], format="jsonl")
    assert [format_of(each) for each in each_output(several)] == ["xlsx", "jsonl", "csv"]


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
    assert format_of(named(output, format=given)) == format


@pytest.mark.parametrize("output", [".", "nowhere/a.html", "file/a.csv"])
def test_an_output_that_cannot_be_written_is_refused(output):
    Path("file").touch()
    with pytest.raises(ValueError, match="Cannot write"):
        check_outputs(named(output))


def test_json_lines_has_every_event_and_then_the_summary(capsys):
    MadeUp().write(hit(), Page(SITE, State.READ), Row("gone", {"url": SITE}), format="jsonl")
    kinds = [json.loads(line)["type"] for line in capsys.readouterr().out.splitlines()]
    assert kinds == ["hit", "page", "gone", "summary"]


def test_a_csv_file_has_one_bom_and_one_header():
    for _ in range(2):
        MadeUp().write(ROW, output="a.csv", append=True, **MAP)
    assert Path("a.csv").read_bytes().decode() == "\ufeffTitle,URL\r\n" + f"Café,{SITE}\r\n" * 2
    MadeUp().write(Page(SITE, State.READ), output="a.csv", **MAP)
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


@pytest.mark.parametrize(
    ("name", "before", "kept"),
    [
        ("a.csv", b'Title,URL\r\n"Cut, sho', "Title,URL\r\n"),
        ("a.csv", b"Title,URL\r\nCaf\xc3", "Title,URL\r\n"),
        ("a.csv", b"Title,URL\r\nWhole,row", "Title,URL\r\nWhole,row\r\n"),
        ("a.jsonl", b'{"a":1}\n{"type":"hit","id', '{"a":1}\n'),
        ("a.jsonl", b'{"a":1}\n{"long":"' + b"x" * 2**21, '{"a":1}\n'),
        ("a.jsonl", b'{"a":1}', '{"a":1}\n'),
        ("a.txt", b"my notes", "my notes\n"),
    ],
)
def test_half_a_line_is_removed_and_a_whole_one_is_kept(name, before, kept):
    MadeUp().write(ROW, output=f"new-{name}", **MAP)
    added = Path(f"new-{name}").read_bytes().decode().removeprefix("\ufeffTitle,URL\r\n")
    Path(name).write_bytes(before)
    MadeUp().write(ROW, output=name, append=True, **MAP)
    assert Path(name).read_bytes().decode() == kept + added


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.txt"])
def test_a_full_disk_leaves_only_whole_lines(name):
    resource = pytest.importorskip("resource")
    output = Output(named(name), False)
    output.write(hit())
    whole, limits = Path(name).read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(whole) + 10, limits[1]))
    try:
        with pytest.raises(LonginusError, match="Could not write results"):
            output.write(hit())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        output.close()
    assert Path(name).read_bytes() == whole


def test_a_csv_of_an_earlier_version_keeps_its_columns():
    Path("a.csv").write_text("\ufefftype,id,url,keyword,title,count,snippets,hops,parent,seed,tag\n", "utf-8")
    MadeUp().write(hit(where="page 2"), output="a.csv", append=True)
    header, row = csv.reader(Path("a.csv").read_text("utf-8").splitlines())
    assert (len(row), row[2]) == (len(header), SITE)


def test_a_closed_pipe_as_windows_tells_of_it(monkeypatch):
    class Closed(io.StringIO):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", Closed())
    with pytest.raises(BrokenPipeError):
        MadeUp().write(hit())


@pytest.mark.parametrize("name", ["a.docx", "a.PDF", "a.xls", "a.ods"])
def test_an_output_is_not_named_for_a_format_that_it_lacks(name):
    with pytest.raises(ValueError, match="does not write"):
        check_outputs(named(name))
    check_outputs(named(name, format="csv"))
    check_outputs(named(name + ".log"))


def test_lines_are_flushed_as_they_come():
    output = Output(named("a.txt"), False)
    output.write(hit())
    assert Path("a.txt").read_text().startswith(SITE)
    output.close()


@pytest.mark.unix
def test_a_report_replaces_the_old_one_only_once_it_is_whole(monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path, made = Path("report.html"), MadeUp()
    made.page("")
    path.write_text("old")
    path.chmod(0o600)
    with monkeypatch.context() as patch, pytest.raises(LonginusError, match=r"report\.html: No space"):
        patch.setattr(os, "fsync", full)
        made.report()
    assert (os.listdir(), path.read_text()) == (["report.html"], "old")
    made.report(append=True)
    assert path.read_text("utf-8").startswith("<!doctype html>")
    assert (os.listdir(), path.stat().st_mode & 0o777) == (["report.html"], 0o600)


def test_a_report_goes_to_stdout_without_a_file(capsys):
    MadeUp().write(hit(), format="html")
    out = capsys.readouterr().out
    assert out.startswith("<!doctype html>") and out.endswith("</html>\n")
