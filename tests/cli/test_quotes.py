import os
import shlex

import pytest

from longinus.cli import main
from longinus.cli.quotes import check_quotes
from longinus.settings import Settings


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("Acme Corp example.com", '"Acme Corp" example.com'),
        ("solar sail", '"solar sail"'),
        ("Acme Inc. a.example b.example", '"Acme Inc." a.example b.example'),
        ("Acme S.A. example.com", '"Acme S.A." example.com'),
        ("Smith & Sons example.com", '"Smith & Sons" example.com'),
        ("Windows 11 example.com", '"Windows 11" example.com'),
        ("version 2.0 example.com", '"version 2.0" example.com'),
        ("at 10:30 example.com", '"at 10:30" example.com'),
        ("Müller Söhne example.com", '"Müller Söhne" example.com'),
        ("our Node.js team example.com", '"our Node.js team" example.com'),
        ("-e Acme Corp example.com", '-e "Acme Corp" example.com'),
        ("example.com --query a AND b", '--query "a AND b" example.com'),
        ("Acme Corp https://me:secret@example.com", '"Acme Corp" https://example.com'),
    ],
)
def test_forgotten_quotes_are_shown(typed, shown, capsys, monkeypatch):
    monkeypatch.setattr("longinus.cli.hunts.execute", pytest.fail)
    assert main(["hunt", *shlex.split(typed)]) == 2
    assert f"  longinus hunt {shown}" in capsys.readouterr().err.splitlines()


@pytest.mark.parametrize(
    "site",
    """localhost LOCALHOST:8000 wiki:8080 http://wiki wiki/ wiki/start docs example.com example.com. example.com?a=1
    10.0.0.5 10.0.0.5:81 [::1]:8000 me:secret@wiki:81 bücher.de пример.рф 例え.jp a.xn--p1ai
    3m.com my_host.lan""".split(),
)
def test_a_site_is_no_word(site):
    os.mkdir("docs")
    assert check_quotes(["Acme", site], Settings()) is None
