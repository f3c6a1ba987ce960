import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_we_find_all_that_a_real_wait_finds():
    command = [sys.executable, "-m", "benchmarks.differential", "--pages", "16", "--seed", "7", "--drivers", "3"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=150)
    assert done.returncode == 0, done.stdout + done.stderr
    figures = {name: int(figure) for name, figure in (line.split(": ") for line in done.stdout.splitlines())}
    assert figures["missed"] == 0
    assert figures["found by the reference"] > figures["words planted"] / 2
    assert figures["pages read in virtual time"] > 0
