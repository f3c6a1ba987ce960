"""A hunt is killed at random moments, and in the end its output has every hit."""

import os
import random
import re
import subprocess
import time
from pathlib import Path

import openpyxl
import pytest

from longinus.store import outputs
from longinus.store.open import read_save
from longinus.store.outputs import OutputState
from tests import forked
from tests.servers import until
from tests.web_server import links

PAGES = 130  # a hunt is saved after every 50
OUTPUTS = {
    "text": ["-o", "out.txt"],
    "jsonl": ["-o", "out.jsonl"],
    "csv": ["-o", "out.csv"],
    "html": ["-o", "out.html"],
    "xlsx": ["-o", "out.xlsx"],
}
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(1, 8))]

pytestmark = pytest.mark.unix


def page(request):
    number = int(request.path[1:])
    return f"<p>zebra no{number}x</p>" + links(*range(number * 5 + 1, min(number * 5 + 6, PAGES)))


def numbers_in(name):
    if name.endswith(".xlsx"):
        text = str(list(openpyxl.load_workbook(name).worksheets[0].values))
    else:
        text = Path(name).read_text("utf-8")
    return {int(number) for number in re.findall(r" no(\d+)x", text)}


def has_ended():
    if not os.path.exists("save"):
        return False
    with read_save(Path("save")) as database:
        return set(outputs.read(database).values()) == {OutputState.DONE}


def play(site, keep, flags, name, chance):
    """`keep` is --state or --watch."""
    hunt = ["hunt", "zebra", site / "0", "--no-robots", "--no-sitemaps", *flags, keep, "save"]
    seconds, kills = 600, 0
    # The first hunt is unbroken. It tells how long one takes here, as does any that ends before its first kill.
    while not kills:
        Path("save").unlink(missing_ok=True)
        Path(name).write_text(f"last week: no{PAGES}x\n")
        started = time.monotonic()
        while not has_ended():
            again = not os.path.exists("save") or (keep == "--watch" and chance.random() < 0.5)
            limit = seconds * chance.uniform(0.1, 1) if kills < 3 else 120
            kills += was_killed(hunt if again else ["resume", "save", *flags], limit)
        seconds = time.monotonic() - started
        assert numbers_in(name) == set(range(PAGES))
    until(lambda: not os.listdir("temporary"))
    assert [each for each in os.listdir() if "draft" in each] == []


def was_killed(command, seconds):
    try:
        done = forked.run(command, seconds)
    except subprocess.TimeoutExpired:
        return True
    assert done.returncode == 0 and "Complete." in done.stderr, done.stderr
    return False


@pytest.fixture
def site(serve, monkeypatch):
    forked.run(["--version"], 60)  # so that the server of forks has its own files elsewhere
    os.mkdir("temporary")
    monkeypatch.setenv("TMPDIR", os.path.abspath("temporary"))
    return serve(page)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("keep", ["--state", "--watch"])
@pytest.mark.parametrize("format", OUTPUTS)
def test_every_hit_is_in_the_output(site, format, keep, seed):
    play(site, keep, OUTPUTS[format], OUTPUTS[format][1], random.Random(f"{format} {keep} {seed}"))


@pytest.mark.long
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("format", OUTPUTS)
def test_every_passage_is_in_the_output(site, format, seed):
    flags = [*OUTPUTS[format], "--by", "passage"]
    play(site, "--state", flags, flags[1], random.Random(f"{format} {seed}"))
