"""Kills the hunt, its browser or the server at random moments, resumes, and compares with the known answer.

Some of the site's words are behind a press, and one is in a scan, so Tesseract must be installed.

python -m benchmarks.chaos --rounds 200
"""

from __future__ import annotations

import argparse
import contextlib
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import psutil
from PIL import Image, ImageDraw, ImageFont

from benchmarks.sites import CHAOS_PAGES, WORD, Server

_VICTIMS = ("hunt", "hunt", "interrupt", "browser", "tab", "driver", "server")


@dataclass(frozen=True)
class Outcome:
    kills: Counter[str]
    lost: int
    repeated: int
    wrong: str | None


def play(seed: int) -> Outcome:
    rng, kills = random.Random(seed), Counter[str]()
    with tempfile.TemporaryDirectory() as folder, Server("chaos", folder) as server:
        save, out = Path(folder, "save"), Path(folder, "out.jsonl")
        _write_scan(Path(folder, "scan.pdf"))

        def start() -> psutil.Popen:
            what = ["resume", save] if save.exists() else ["hunt", WORD, server.url, "--state", save]
            command = [sys.executable, "-m", "longinus", *what, "-o", out, "--quiet"]
            return psutil.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)

        for victim in rng.choices(_VICTIMS, k=2):
            size, process = _size(out), start()
            # By progress and not by the clock, so that the blow lands mid-hunt on any machine.
            wanted = size + rng.randrange(12_000) if victim in ("hunt", "interrupt") else size + rng.randrange(1, 6000)
            while process.poll() is None and (_size(out) < wanted or not _targets(victim, process)):
                time.sleep(0.01)
            time.sleep(rng.random() * 0.1)
            kills[victim] += _strike(victim, process, server)
            process.wait(120)
        start().wait(120)
        lines = [json.loads(line) for line in out.read_text().splitlines() if line.endswith("}")]
        acted = Path(folder, "acts").exists()
    found = Counter(line["url"].rpartition("/")[2] for line in lines if line["type"] == "hit")
    expected, summary = {str(number) for number in range(0, CHAOS_PAGES, 10)}, lines[-1]
    ending = (summary.get("hits"), summary.get("pages", {}).get("read"), summary.get("complete"))
    wrong = (
        None if ending == (len(expected), CHAOS_PAGES, True) and set(found) <= expected else f"seed {seed}: {summary}"
    )
    wrong = f"seed {seed}: a request that acts reached the server" if acted else wrong
    return Outcome(+kills, len(expected - set(found)), found.total() - len(found), wrong)


def _write_scan(path: Path) -> None:
    image = Image.new("L", (1000, 160), "white")
    text = f"The committee met on Tuesday and agreed\nto plant {WORD} along the garden wall."
    ImageDraw.Draw(image).text((30, 30), text, "black", ImageFont.load_default(36), spacing=16)
    image.save(path, resolution=200)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _targets(victim: str, hunt: psutil.Process) -> list[psutil.Process]:
    """Only processes that our own hunt started."""
    if victim in ("hunt", "interrupt", "server"):
        return [hunt]
    wanted = {
        "driver": lambda words: "chromedriver" in words[0],
        "tab": lambda words: "--type=renderer" in " ".join(words),
        "browser": lambda words: "--remote-debugging-p" in " ".join(words) and "--type=" not in " ".join(words),
    }[victim]
    try:
        return [child for child in hunt.children(recursive=True) if wanted(child.cmdline() or [""])]
    except psutil.Error:
        return []


def _strike(victim: str, hunt: psutil.Popen, server: Server) -> bool:
    if hunt.poll() is not None:
        return False
    if victim == "server":
        server.restart()
        return True
    targets = _targets(victim, hunt)
    for target in targets:
        with contextlib.suppress(psutil.Error):
            target.terminate() if victim == "interrupt" else target.kill()
    return bool(targets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    arguments = parser.parse_args()
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(play, range(arguments.first, arguments.first + arguments.rounds)))
    wrong = [outcome.wrong for outcome in outcomes if outcome.wrong]
    lost = sum(outcome.lost for outcome in outcomes)
    print(f"rounds: {len(outcomes)}; kills: {dict(sum((outcome.kills for outcome in outcomes), Counter()))}")
    repeated = sum(outcome.repeated for outcome in outcomes)
    print(f"hits lost: {lost}; hits told twice: {repeated}; wrong endings: {len(wrong)}")
    print(*wrong, sep="\n")
    sys.exit(bool(wrong or lost))


if __name__ == "__main__":
    main()
