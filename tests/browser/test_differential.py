import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.differential.__main__ import errors
from benchmarks.differential.page import Page

ROOT = Path(__file__).parents[2]
KINDS = ["early", "late", "routed"]


def test_we_find_all_that_a_real_wait_finds(tmp_path):
    command = [sys.executable, "-m", "benchmarks.differential", "--pages", "28", "--seed", "7", "--sources"]
    command += ["--tabs", "6", "--kinds", *KINDS]
    environment = os.environ | {"LONGINUS_BENCH_CACHE": str(tmp_path)}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=150)
    assert done.returncode == 0, done.stdout + done.stderr
    figures = {name: int(figure) for name, figure in (line.split(": ") for line in done.stdout.splitlines())}
    assert figures["missed"] == 0
    assert figures["found by the reference"] > figures["words planted"] / 2


@pytest.mark.parametrize(
    ("reported", "expected"),
    [
        (["shown"], {}),
        (["shown", "fleeting"], {}),
        ([], {"missed": ["shown"]}),
        (["shown", "shown"], {"counted twice": ["shown"]}),
        (["shown", "leaked", "decoy"], {"on the wrong page": ["decoy", "leaked"]}),
    ],
)
def test_the_comparison_tells_each_kind_of_error(reported, expected):
    page = Page(0, "late", "site", words=["shown", "fleeting"], decoys=["decoy"])
    found = errors(page, {"shown"}, Counter(reported))
    assert {name: words for name, words in found.items() if words} == expected
