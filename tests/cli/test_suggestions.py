"""The commands that we suggest, as Windows would need them."""

import ntpath
import os
from types import SimpleNamespace

import pytest

from longinus import model
from longinus.cli import main
from longinus.store.location import resume_command
from tests.web_server import links


@pytest.mark.parametrize(
    ("save", "quoted"),
    [(r"C:\hunts\a.longinus", False), (r"C:\My hunts\it's.longinus", True), ("postgresql://h/d?a=1&b=2", True)],
)
def test_windows_gets_double_quotes(monkeypatch, save, quoted):
    monkeypatch.setattr(model, "os", SimpleNamespace(name="nt"))
    assert resume_command(save) == "longinus resume " + (f'"{save}"' if quoted else save)


def test_a_save_on_another_drive_is_named_in_full(serve, monkeypatch, capsys):
    site = serve({"/": "zebra" + links("a")})
    monkeypatch.setattr(os.path, "relpath", lambda path, start=None: ntpath.relpath("D:\\w", "C:\\"))
    assert main(["hunt", "zebra", site.url, "--watch", "w", "--max-pages", "1"]) == 0
    assert f"To go on: {resume_command(os.path.abspath('w'))}" in capsys.readouterr().err


def test_the_advice_after_a_quota_of_pages_reads_more(serve, capsys):
    site = serve({"/": links("a", "b", "c"), "/a": "zebra", "/b": "zebra", "/c": "zebra"})
    main(["hunt", "zebra", site.url, "--state", "s", "--max-pages-per-seed", "2", "--max-pages", "1"])
    assert capsys.readouterr().err.endswith("To go on: longinus resume s\n")
    main(["resume", "s"])
    said = capsys.readouterr().err
    assert "--max-pages-per-seed 2 has left 2 pages unread" in said
    main(said.partition("To go on: longinus ")[2].split())
    assert "3 hits in 4 pages read" in capsys.readouterr().err
