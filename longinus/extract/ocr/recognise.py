"""Read one picture: again in other ways while that goes badly, and say so if it never goes well."""

from __future__ import annotations

from typing import NamedTuple

from PIL import Image, ImageDraw, ImageStat

from longinus.extract.documents import typeset
from longinus.extract.documents.blocks import Picture
from longinus.extract.documents.scans import looks_like_print
from longinus.extract.ocr import languages, prepare, tesseract
from longinus.extract.ocr.tesseract import RecognisedWord

_SURE, _DOUBTFUL = 75, 45  # a word's confidence
_MOST_DOUBT = 0.03  # of the letters of a print
_JUNK = 12  # doubtful letters, as many as the grain of a photo may pass for
_POOR = "the recogniser is unsure of its words"
_WORDLESS = "the recogniser finds no word in it"


class Recognised(NamedTuple):
    lines: list[str]
    others: list[str]  # readings
    flaw: str | None  # why words may have been missed


class _Pass(NamedTuple):
    words: list[list[RecognisedWord]]
    sure: int  # letters
    doubtful: int
    is_poor: bool

    @property
    def is_good(self) -> bool:
        return bool(self.sure) and not self.is_poor

    @property
    def lines(self) -> list[str]:
        return typeset.split_lines("\n".join(" ".join(word.text for word in line) for line in self.words))


def recognise(picture: Picture, letters: str) -> list[Recognised]:
    """One for each page or frame of it. `letters` are those of the keywords, beyond the English ones."""
    return [_recognise(prepare.cleaned(image), letters, picture.is_scan) for image in prepare.pictures_of(picture)]


def _recognise(image: Image.Image, letters: str, is_scan: bool) -> Recognised:
    darkest, lightest = ImageStat.Stat(image).extrema[0]
    if lightest - darkest < 16:
        return Recognised([], [], None)
    chosen, lacking = languages.for_letters(letters)
    passes, script = [_read(image, chosen)], ""
    if passes[0].is_poor:
        degrees, script = tesseract.orientation(prepare.as_file(image))
        more = [name for name in languages.for_script(script) if name not in chosen]
        if degrees or more:
            turned = prepare.cleaned(image.rotate(-degrees, expand=True)) if degrees else image
            passes.append(_read(turned, more + chosen))
            if passes[1].sure > passes[0].sure:
                image, chosen = turned, more + chosen
    # The words of a banner or a logo stand anywhere, and on any ground.
    if not is_scan or not any(each.is_good for each in passes):
        passes += [_read(each, chosen, scattered=True) for each in prepare.evened(image)]
    best = max(passes, key=lambda each: (each.is_good, each.sure))
    return Recognised(best.lines, _other_readings(best, passes), _flaw(best, lacking, script, is_scan))


def _other_readings(best: _Pass, passes: list[_Pass]) -> list[str]:
    others = [each.lines for each in passes if each.sure > each.doubtful and each.lines != best.lines]
    return [text for lines in others for text in typeset.as_readings(lines)]


def _flaw(best: _Pass, lacking: str, script: str, is_scan: bool) -> str | None:
    if lacking:
        return f"no language of Tesseract has the letters {lacking[:10]}: install one, or {tesseract.INSTALL}"
    if best.is_poor and script not in ("", "Latin") and not languages.for_script(script):
        return f"{_POOR}, which may be in {script} letters: Tesseract has no language for those"
    if best.is_poor:
        return _POOR
    if is_scan and not best.lines:  # it is not blank, so it may be handwriting or a drawing
        return _WORDLESS
    return None


def _read(image: Image.Image, chosen: list[str], scattered: bool = False) -> _Pass:
    lines = tesseract.lines_in(prepare.as_file(image), chosen, scattered)
    words = [word for line in lines for word in line]
    sure = sum(_letters(word) for word in words if word.confidence >= _SURE)
    doubtful = sum(_letters(word) for word in words if word.confidence < _DOUBTFUL)
    is_print = looks_like_print(_rows(image))
    allowed = max(_MOST_DOUBT * sure, 0 if is_print else _JUNK)
    is_poor = doubtful > allowed or looks_like_print(_rows(_without(image, words)))
    kept = lines if is_print and sure > doubtful else list(filter(_is_text, lines))
    return _Pass(kept, sure, doubtful, is_poor)


def _is_text(line: list[RecognisedWord]) -> bool:
    """In a photo, most of what Tesseract takes for letters is leaves and bricks."""
    return any(word.confidence >= (_SURE if _letters(word) else 90) or _letters(word) > 5 for word in line)


def _letters(word: RecognisedWord) -> int:
    """A speck or a rule is often taken for a letter or two."""
    count = sum(map(str.isalnum, word.text))
    return count if count > 2 or typeset.UNSPACED.search(word.text) else 0


def _without(image: Image.Image, words: list[RecognisedWord]) -> Image.Image:
    """What is left shows whether Tesseract has passed over some lines, which it does without a word."""
    rest, paper = image.copy(), ImageStat.Stat(image).median[0]
    draw = ImageDraw.Draw(rest)
    for left, top, width, height in (word.box for word in words):
        draw.rectangle((left - 3, top - 3, left + width + 3, top + height + 3), paper)
    return rest


def _rows(image: Image.Image) -> list[bytes]:
    small = image.reduce(2)
    pixels = small.tobytes()
    return [pixels[y * small.width : (y + 1) * small.width] for y in range(0, small.height, 3)]
