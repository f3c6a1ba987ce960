"""Results and the live display, on a real terminal."""

import os
import re
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from longinus.model import Progress
from longinus.report.progress import is_interactive, progress
from tests.report.hunts import SITE

pty = pytest.importorskip("pty")

SCRIPT = """
import sys
from collections import Counter
from contextlib import nullcontext
from longinus.model import Progress
from longinus.report.output import Output
from longinus.report.progress import progress, is_interactive
from longinus.settings import Settings
from tests.report.hunts import hit

output = Output(Settings(format=sys.argv[1]), False)
counts, left = Counter(hits=1, read=1200, partial=2, unread=1), Progress(700, 190, 7, 12, 650, 190)
with progress(lambda: counts, lambda: left) if is_interactive() else nullcontext():
    output.write(hit("[/bold] a «zebra» \\x1b]0;owned\\x07\\x9b2J", title="\\x1b[2J"))
output.close()
"""


def on_terminal(*streams, format="text", **environment):
    """What the terminal was sent, and what went to the stream that is not on it."""
    ours, theirs = pty.openpty()
    environment = {"TERM": "xterm", "COLUMNS": "120", "PYTHONUTF8": "1", **environment}
    where = {name: theirs if name in streams else subprocess.PIPE for name in ("stdout", "stderr")}
    root = Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", SCRIPT, format], cwd=root, env=environment, **where) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end is closed
            while chunk := os.read(ours, 65536):
                shown += chunk
        os.close(ours)
        piped = b"".join(filter(None, process.communicate()))
    assert process.returncode == 0, shown + piped
    return shown.decode(), piped.decode()


def plain(shown):
    return re.sub(r"\x1b\[[?\d;]*[a-zA-Z]", "", shown)


@pytest.mark.parametrize("streams", [("stdout",), ("stdout", "stderr")])
def test_a_match_is_coloured_and_a_page_has_no_say(streams):
    shown, piped = on_terminal(*streams)
    assert "\x1b[1;31mzebra\x1b[0m" in shown
    assert "[/bold] a zebra" in plain(shown)
    assert not any(each in shown for each in ("\x1b]", "\x07", "\x9b", "\x1b[2J"))
    assert piped == ""


@pytest.mark.parametrize("environment", [{"NO_COLOR": "1"}, {"TERM": "dumb"}])
def test_colour_can_be_turned_off(environment):
    shown, _ = on_terminal("stdout", **environment)
    assert shown.startswith(f"{SITE}\tzebra\t1\t")
    assert "\x1b" not in shown


def test_the_display_counts_and_leaves_a_pipe_alone():
    shown, piped = on_terminal("stderr")
    assert "1 hit · 1,202 read · 7 to fetch (about 10 s) · 650 to render (about 3 min) · 3 not read whole" in plain(
        shown
    )
    assert shown.rindex("\x1b[?25h") > shown.rindex("\x1b[?25l"), "the cursor stays hidden"
    assert "zebra" not in shown
    assert piped.startswith(f"{SITE}\tzebra\t1\t") and "\x1b" not in piped


def test_csv_is_shown_above_the_display():
    shown = plain(on_terminal("stdout", "stderr", format="csv")[0])
    assert "type,id,url" in shown and f",{SITE},zebra," in shown


def test_a_notebook_shows_one_line_and_clears_it(monkeypatch, capsys):
    shown = []

    def display(output, raw, display_id=None):
        shown.append(output["text/plain"])
        return SimpleNamespace(update=display)

    ipython = SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=1), display=SimpleNamespace(display=display))
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    assert is_interactive()
    with progress(lambda: Counter(read=3), lambda: Progress(600, 60, 600, 60), with_hits=False):
        pass
    assert shown[0].startswith("3 read · 600 to go (about 1 min) · ") and shown[-1] == ""
    assert capsys.readouterr().err == ""
