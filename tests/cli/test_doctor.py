import re
from pathlib import Path

import pytest

from longinus.browser.setup import find, install
from longinus.cli import main, ocr_setup
from longinus.extract.ocr import languages, tesseract
from tests.command import longinus


@pytest.fixture(autouse=True)
def _gets_nothing(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for module, name in ((find, "_fetch_driver"), (find, "fetch_both"), (install, "fetch_both"), (install, "apt")):
        monkeypatch.setattr(module, name, lambda *_: pytest.fail("it tried to download"))
    monkeypatch.setattr(languages, "USUAL", ["eng"])


@pytest.fixture
def bare_machine(monkeypatch):
    monkeypatch.setattr(find, "_folders", list)
    monkeypatch.setattr(find, "_APPLICATIONS", ())
    for name in ("LONGINUS_BROWSER", "LONGINUS_DRIVER", "PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)


def fake(name, version):
    path = Path(name).absolute()
    path.write_text(f"#!/bin/sh\necho {version}\n")
    path.chmod(0o755)
    return str(path)


REAL = find.find_installed()
PAIR = ["--browser", REAL.browser, "--driver", REAL.driver] if REAL else []


@pytest.mark.parametrize("flags", [[], ["--install"]])
def test_a_working_pair_is_shown_and_tried(flags, capsys, program):
    program("tesseract")
    assert main(["doctor", *PAIR, *flags]) == 0
    out = capsys.readouterr().out
    assert f"browser    {REAL.browser} ({find.version_of(REAL.browser)})\n" in out
    assert f"driver     {REAL.driver} ({find.version_of(REAL.driver)})\n" in out
    assert re.search(r"^rendering +works", out, re.M)
    assert re.search(r"^ocr +works: .*tesseract, with eng", out, re.M)


def test_to_be_without_ocr_is_no_fault(monkeypatch):
    monkeypatch.setattr(tesseract, "find", lambda: None)
    assert "needs the program Tesseract: run `longinus doctor --install`" in ocr_setup.try_ocr()


def test_only_the_missing_languages_are_installed(monkeypatch, program):
    program("apt-get"), program("tesseract")
    calls = []
    monkeypatch.setattr(install, "apt", lambda *arguments: calls.append(arguments))
    monkeypatch.setattr(languages, "USUAL", ["eng", "no_such"])
    ocr_setup.install_ocr()
    assert calls[-1][-2:] == ("tesseract-ocr", "tesseract-ocr-no-such")


def test_with_nothing_it_says_what_to_do(bare_machine, capsys):
    assert main(["doctor"]) == 2
    assert "Found no browser with a driver. Run `longinus doctor --install`" in capsys.readouterr().err


@pytest.mark.unix
def test_a_browser_without_a_driver(bare_machine, capsys):
    browser = fake("chromium", "140.0.0.1")
    assert main(["doctor", "--browser", browser]) == 2
    assert f"Found no driver for {browser}." in capsys.readouterr().err


@pytest.mark.unix
def test_a_driver_of_another_version_is_named_and_none_is_downloaded(bare_machine, capsys):
    driver = fake("chromedriver", "120.0.0.1")
    assert main(["doctor", "--browser", fake("chromium", "140.0.0.1")]) == 2
    assert f"is version 140.0.0.1, but the driver {driver} is 120.0.0.1" in capsys.readouterr().err


@pytest.mark.unix
def test_matching_versions_are_not_enough(capsys):
    browser = fake("chromium", find.version_of(REAL.driver))
    assert main(["doctor", "--browser", browser, "--driver", REAL.driver]) == 2
    out, err = capsys.readouterr()
    assert "rendering" not in out
    assert f"The browser {browser} did not start" in err
    assert "Run `longinus doctor`," not in err


def test_a_path_that_does_not_exist():
    result = longinus("doctor", "--browser", "./nothing")
    assert (result.status, "./nothing (from --browser) does not exist" in result.err) == (2, True)
