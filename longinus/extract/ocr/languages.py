"""Choose among Tesseract's models by the letters that each knows. Every model that it runs costs time."""

from __future__ import annotations

import os
import re
import struct
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from longinus.extract.ocr import tesseract

# What `longinus doctor --install` brings. Of two models that serve equally well, the earlier is used.
USUAL = "eng deu fra spa por ita pol ces tur vie rus ukr ell ara heb hin tha jpn chi_sim chi_tra kor".split()
_ALPHABET = 21  # its place in the table of contents of a model's file
_SCRIPTS = {"Japanese": "Hiragana", "Korean": "Hangul", "Fraktur": "Latin"}  # as it detects them, and as Unicode does


class Model(NamedTuple):
    name: str
    letters: frozenset[str]
    scripts: frozenset[str]


@cache
def installed() -> list[Model]:
    listing = tesseract.run("--list-langs").stdout.decode(errors="replace")
    names, folder = listing.splitlines()[1:], _models_folder()
    ranks = {name: n for n, name in enumerate(USUAL)}
    names = sorted(set(names) - {"osd", "equ", "snum"}, key=lambda name: (ranks.get(name, len(ranks)), name))
    return [_model(name, folder) for name in names if not name.endswith("_vert")]


def _models_folder() -> Path | None:
    """Tesseract 4 names it only when it misses a model there."""
    said = tesseract.run("-", "-", "-l", "no-such-model").stderr
    found = re.search(rb"Error opening data file (.*)no-such-model", said)
    return Path(os.fsdecode(found[1])) if found else None


def _model(name: str, folder: Path | None) -> Model:
    rows: list[list[str]] = []
    if folder:
        with (folder / f"{name}.traineddata").open("rb") as file:
            start, end = struct.unpack_from("<qq", file.read(4 + 8 * (_ALPHABET + 2)), 4 + 8 * _ALPHABET)
            if 0 < start < end:
                file.seek(start)
                rows = [row.split() for row in file.read(end - start).decode(errors="replace").split("\n")[4:]]
    rows = [row for row in rows if len(row) > 3 and row[0].isalpha()]
    counts = Counter(row[3] for row in rows)
    scripts = frozenset(script for script, count in counts.items() if count >= 20)
    return Model(name, frozenset("".join(row[0] for row in rows).lower()), scripts)


def for_letters(letters: str) -> tuple[list[str], str]:
    """The fewest models that know these small letters and those of English, and the letters that none knows."""
    first, *_ = models = installed() or [Model("eng", frozenset(), frozenset())]
    chosen, lacking = [first.name], set(letters) - first.letters
    while lacking and lacking & (best := max(models, key=lambda each: len(lacking & each.letters))).letters:
        chosen.insert(0, best.name)
        lacking -= best.letters
    # Matching forgives a lost accent.
    return chosen, "".join(sorted(each for each in lacking if not unicodedata.normalize("NFD", each)[0].isascii()))


def for_script(script: str) -> list[str]:
    """One or two models for a script other than Latin. None may be installed."""
    script = _SCRIPTS.get(script, script)
    names = [each.name for each in installed() if script in each.scripts and script != "Latin"]
    return names[:3] if script == "Han" else names[:1]
