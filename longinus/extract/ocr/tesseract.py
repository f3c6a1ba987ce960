"""Find the program Tesseract, and run it on one picture."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from longinus.model import Reason, Unreadable, how_to_install

# Where its installers put it, if that is not on the PATH.
_FOLDERS = (Path(sys.prefix, "bin"), "/opt/homebrew/bin", "/usr/local/bin", r"C:\Program Files\Tesseract-OCR")
INSTALL = "run `longinus doctor --install`"


class RecognisedWord(NamedTuple):
    text: str
    confidence: float  # from 0 to 100
    box: tuple[int, int, int, int]  # left, top, width, height


def find() -> str | None:
    return shutil.which("tesseract") or shutil.which("tesseract", path=os.pathsep.join(map(str, _FOLDERS)))


def has_extra() -> bool:
    return find_spec("PIL") is not None


def lack() -> str | None:
    """What the user must do before any picture can be read."""
    if not has_extra():
        return f"OCR needs the ocr extra. {how_to_install('ocr')} and then `longinus doctor --install`"
    return None if find() else f"OCR needs the program Tesseract: {INSTALL}"


def run(*arguments: str, picture: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    # Its own threads cost more than they bring, and the helpers already read side by side.
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    command, hidden = [find() or "tesseract", *arguments], getattr(subprocess, "CREATE_NO_WINDOW", 0)
    try:
        return subprocess.run(command, input=picture, capture_output=True, env=environment, creationflags=hidden)
    except OSError as error:
        raise Unreadable(Reason.CRASH, f"Tesseract did not start: {error}") from None


def lines_in(picture: bytes, languages: Sequence[str], scattered: bool) -> list[list[RecognisedWord]]:
    """With `scattered`, it looks for words anywhere, and not for columns and paragraphs."""
    options = ["--psm", "11" if scattered else "3", "-l", "+".join(languages), "--dpi", "250"]
    done = run("-", "-", *options, "-c", "tessedit_create_tsv=1", picture=picture)
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())[:200]
        raise Unreadable(Reason.CRASH, f"Tesseract failed: {said or f'status {done.returncode}'}")
    rows = [row.split("\t") for row in done.stdout.decode(errors="replace").splitlines()[1:]]
    words = [row for row in rows if len(row) == 12 and row[11].strip()]
    return [
        [RecognisedWord(row[11], float(row[10]), (int(row[6]), int(row[7]), int(row[8]), int(row[9]))) for row in line]
        for _, line in groupby(words, lambda row: row[2:5])
    ]


def orientation(picture: bytes) -> tuple[int, str]:
    """By how many degrees clockwise it must be turned, and the name of its script. No name if it cannot tell."""
    done = run("-", "-", "--psm", "0", "--dpi", "250", "-c", "min_characters_to_try=10", picture=picture)
    found = re.search(rb"Rotate: (\d+).*Script: (\w+)", done.stdout, re.S)
    return (int(found[1]), found[2].decode()) if found else (0, "")
