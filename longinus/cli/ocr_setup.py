"""For `longinus doctor`: get Tesseract and its languages, and see whether it reads."""

from __future__ import annotations

import io
import logging
import shutil
import subprocess
from contextlib import closing

from longinus.browser.setup import install as system
from longinus.extract.documents.blocks import Picture
from longinus.extract.ocr import languages, tesseract
from longinus.model import LonginusError
from longinus.visit.ocr import Recogniser

log = logging.getLogger("longinus")

# For a system without apt-get: the first of these programs that it has.
_INSTALLERS = (
    ("brew", "install", "tesseract", "tesseract-lang"),
    ("winget", "install", "--exact", "--id", "UB-Mannheim.TesseractOCR"),
)
_BY_HAND = "Install Tesseract 4 or 5 with your system's packages, and put it on the PATH."
_PHRASE = "The harbour opens in May"


def install_ocr() -> None:
    """Does nothing without the ocr extra, or if Tesseract is there with the usual languages."""
    if not tesseract.has_extra():
        return
    present = {each.name for each in languages.installed()} if tesseract.find() else set()
    if not (missing := [name for name in languages.USUAL if name not in present]):
        return
    if shutil.which("apt-get"):
        packages = [f"tesseract-ocr-{name.replace('_', '-')}" for name in missing]
        system.apt("update")
        system.apt("install", "-y", "--no-install-recommends", "tesseract-ocr", *packages)
    elif command := next(([path, *rest] for name, *rest in _INSTALLERS if (path := shutil.which(name))), None):
        log.warning("Running: %s", " ".join(command))
        subprocess.run(command, stdout=2)
    languages.installed.cache_clear()
    if not tesseract.find():
        raise LonginusError(f"Tesseract could not be installed, so scans cannot be read. {_BY_HAND}")


def try_ocr() -> str:
    """One line on the state of OCR. To be without it is no fault, but to have one that fails is."""
    if lack := tesseract.lack():
        return f"off, so scans are reported and not read. {lack}."
    from PIL import Image, ImageDraw, ImageFont

    image, file = Image.new("L", (800, 120), "white"), io.BytesIO()
    ImageDraw.Draw(image).text((30, 30), _PHRASE, font=ImageFont.load_default(48))
    image.save(file, "PNG")
    with closing(Recogniser("")) as recogniser:
        found = recogniser.read([Picture(file.getvalue())], seconds=120)
    if not found or _PHRASE not in found.text:
        why = found.gap.detail if found and found.gap else "its words are missing"
        raise LonginusError(f"{tesseract.find()} did not read the test picture ({why}). {_BY_HAND}")
    return f"works: {tesseract.find()}, with {', '.join(each.name for each in languages.installed())}"
