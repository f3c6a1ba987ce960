"""Turn a picture's file or a PDF's page into a grey, upright picture with letters of a size that Tesseract likes."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise

import pypdfium2 as pdfium
from PIL import Image, ImageChops, ImageFilter, ImageOps, ImageSequence, ImageStat
from pypdfium2 import raw

from longinus.extract.documents.blocks import Picture
from longinus.model import Reason, Unreadable
from longinus.rules.pictures import may_hold_words

MOST_PIXELS = 80_000_000  # of a file
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "TIFF")
_READ_PIXELS = 16_000_000  # a larger picture is scaled down
_DPI = 250
_MOST_TILT = 8  # degrees
_FRAMES = 4  # that are read of an animation


def pictures_of(picture: Picture) -> Iterator[Image.Image]:
    """One for each page or frame. None, if it is too small to hold words."""
    if picture.page is not None:
        yield _page(picture)
        return
    try:
        image = Image.open(io.BytesIO(picture.file), formats=_FORMATS)
        if image.width * image.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        if may_hold_words(*image.size):
            step = 1 if image.format == "TIFF" else math.ceil(getattr(image, "n_frames", 1) / _FRAMES)
            for n, frame in enumerate(ImageSequence.Iterator(image)):
                if n % step == step - 1:
                    yield _scaled(_grey(ImageOps.exif_transpose(frame)))
    except Image.DecompressionBombError:
        raise Unreadable(Reason.TOO_LARGE, f"the picture has more than {MOST_PIXELS:,} pixels") from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise Unreadable(Reason.UNSUPPORTED, "the picture is broken, or in a format that is not read") from None


def _page(picture: Picture) -> Image.Image:
    """Without the text that was read as text, or each of its words would be found twice."""
    with closing(pdfium.PdfDocument(picture.file)) as document:
        page = document[picture.page]
        for thing in () if picture.with_type else page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
            raw.FPDFTextObj_SetTextRenderMode(thing, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        # Some programs make a page as many points wide as its scan has pixels.
        scale = min(_DPI / 72, math.sqrt(_READ_PIXELS / max(math.prod(page.get_size()), 1)))
        image: Image.Image = page.render(scale, grayscale=True).to_pil().convert("L")
        return image


def _grey(image: Image.Image) -> Image.Image:
    """What is transparent gets the shade that sets the rest off."""
    if image.mode.startswith(("I", "F")):
        return image.convert("I").point(lambda shade: shade / 256).convert("L")
    if not image.has_transparency_data:
        return image.convert("L")
    grey, opacity = image.convert("RGBA").convert("LA").split()
    is_light = opacity.getbbox() and ImageStat.Stat(grey, opacity).mean[0] > 170
    return Image.composite(grey, Image.new("L", image.size, 0 if is_light else 255), opacity)


def _scaled(image: Image.Image) -> Image.Image:
    """Letters on a screen are about 10 pixels high, which is too few."""
    pixels = image.width * image.height
    scale = min(3, max(math.sqrt(5_000_000 / pixels), 1), math.sqrt(_READ_PIXELS / pixels), 30_000 / max(image.size))
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    return image.resize(size, Image.Resampling.BICUBIC)


def cleaned(image: Image.Image) -> Image.Image:
    """Dark on light, level, and with a margin."""
    paper = ImageStat.Stat(image).median[0]
    if paper < 110:
        image, paper = ImageOps.invert(image), 255 - paper
    image = ImageOps.expand(image, 20, paper)
    tilt = _tilt(image, paper)
    return image.rotate(tilt, Image.Resampling.BICUBIC, expand=True, fillcolor=paper) if abs(tilt) > 0.3 else image


def _tilt(image: Image.Image, paper: int) -> float:
    """The turn at which the rows differ most from one another, as lines of text and the gaps between them do."""
    ink = image.reduce(max(image.size) // 700 + 1).point(lambda shade: max(paper - 20 - shade, 0))

    def contrast(degrees: float) -> float:
        turned = ink.rotate(degrees).convert("F").resize((1, ink.height), Image.Resampling.BOX)
        return sum((lower - upper) ** 2 for upper, lower in pairwise(memoryview(turned.tobytes()).cast("f")))

    rough = max(sorted(range(-_MOST_TILT, _MOST_TILT + 1), key=abs), key=contrast)
    best = max((rough + fifths / 5 for fifths in (0, -1, 1, -2, 2, -3, 3)), key=contrast)
    return best if contrast(best) > 1.2 * contrast(0) else 0


def evened(image: Image.Image) -> list[Image.Image]:
    """On white: what is darker than its surroundings, and what is lighter if much is. A shadow or a sky is gone."""
    image = image.filter(ImageFilter.GaussianBlur(1))
    ground = image.filter(ImageFilter.BoxBlur(max(image.size) // 25))
    darker, lighter = ImageChops.subtract(ground, image), ImageChops.subtract(image, ground)
    has_light = sum(lighter.histogram()[60:]) > 500
    return [_strongest(each) for each in [darker, lighter][: 1 + has_light]]


def _strongest(depths: Image.Image) -> Image.Image:
    """Letters stand out more than what is behind them."""
    peak = max(ImageStat.Stat(depths).extrema[0][1], 30)
    return depths.point(lambda depth: 255 - (depth - peak * 0.3) * 255 / (peak * 0.4))


def as_file(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "PPM")
    return file.getvalue()
