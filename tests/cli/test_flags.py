"""What is made from `Settings`: help, completion, Python's types and the table in the docs."""

import re
import subprocess
import sys
from pathlib import Path
from typing import get_type_hints

import pytest

from longinus.cli import main
from longinus.cli.arguments import COMMANDS, parse
from longinus.options import HuntOptions
from longinus.settings import OPTIONS, flag
from tests.command import longinus
from tools.flags import ROOT, generated


@pytest.fixture
def shown(capsys, monkeypatch):
    def show(*arguments):
        monkeypatch.setenv("COLUMNS", "80")
        with pytest.raises(SystemExit, match="0"):
            main(arguments)
        return capsys.readouterr().out

    return show


def test_the_generated_files_are_fresh():
    stale = [path.name for path, text in generated().items() if path.read_text("utf-8") != text]
    assert not stale, "Run: make flags"
    assert get_type_hints(HuntOptions).keys() == OPTIONS.keys()


@pytest.mark.parametrize("command", COMMANDS)
def test_help_fits_a_screen_and_leads_to_every_flag(shown, command):
    brief, whole = shown(command, "--help"), shown(command, "--help-all")
    assert len(brief.splitlines()) <= 45
    flags = {flag(name) for name, option in OPTIONS.items() if option.group and COMMANDS[command].takes(name)}
    assert flags <= set(re.findall(r"--[\w-]+", whole))
    assert "--help-all" in brief or flags <= set(re.findall(r"--[\w-]+", brief))


def test_the_help_of_hunt_has_no_long_line(shown):
    assert max(map(len, shown("hunt", "-h").splitlines())) <= 80


@pytest.mark.parametrize(("flags", "is_sensitive"), [("-iw", False), ("-s --ignore-case", False), ("-i -s", True)])
def test_of_i_and_s_the_last_wins_also_over_a_config_file(flags, is_sensitive):
    Path("c.toml").write_text(f"case-sensitive = {str(not is_sensitive).lower()}")
    assert parse(["hunt", "--config", "c.toml", *flags.split()]).settings().case_sensitive is is_sensitive


@pytest.mark.long
def test_mypy_finds_wrong_options_and_passes_right_ones():
    right = [
        "hunt('a', 'b', depth=2, include=re.compile('x'), output=[Path('a'), 'b'], header={'A': 'b'}, render='never')",
        "Longinus('a').setup(depth=1, robots=False, auth=('a', 'b'))",
        "open_save('a').grep('b', look_in=['text', 'attrs'], sort='relevance')",
    ]
    wrong = ["hunt('a', max_page=1)", "hunt('a', render='no')", "scrape('a', delay='1')"]
    wrong += ["Longinus('a').setup(threads=1)", "open_save('a').grep('b', depth=1)"]
    lines = ["import re; from pathlib import Path; from longinus import *", *right, *wrong]
    Path("mine.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", Path("mine.py").absolute()]
    told = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert [lines[int(line) - 1] for line in re.findall(r"mine\.py:(\d+): error", told)] == wrong


# Each prints what its shell offers for the line in $1. Zsh completes only at a terminal, so it is given one.
_ASKING = {
    "bash": """source ./script; read -ra COMP_WORDS <<< "$1"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        $(complete -p longinus | sed 's/.*-F //'); echo "${COMPREPLY[@]}" """,
    "fish": "source ./script; complete -C $argv[2]",
    "zsh": r"""zmodload zsh/zpty; zpty z $SHELL -f
        zpty -w z 'autoload compinit; compinit -uD; eval "$(<script)"; print READY$?'; zpty -r z seen '*READY0*'
        zpty -w z "$1"$'\t\C-aprint DONE$? '; zpty -r z seen '*DONE0*'$'\n'; print -r -- ${seen##*DONE0}""",
}


@pytest.mark.unix
@pytest.mark.parametrize("shell", ["bash", *(pytest.param(name, marks=pytest.mark.long) for name in ("zsh", "fish"))])
def test_a_real_shell_completes_commands_flags_choices_and_files(program, monkeypatch, shell):
    monkeypatch.setenv("SHELL", path := program(shell))
    Path("script").write_text(longinus("completion", shell).out)
    Path("firms.csv").touch()
    lines = "resu|me, hunt a --expect-n|one, hunt --render nev|er, map --seeds fi|rms.csv, report fi|rms.csv"
    for line in (*lines.split(", "), "grep --look-in att|rs", "completion z|sh"):
        typed, rest = line.split("|")
        command = [path, "-c", _ASKING[shell], shell, f"longinus {typed}"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert ((typed + rest).split()[-1] in done.stdout.split(), done.stderr) == (True, ""), (line, done.stdout)


def test_another_shell_is_refused():
    done = longinus("completion", "csh")
    assert (done.status, done.out, "bash, zsh, fish" in done.err) == (2, "", True)
