"""Generates scans whose words are known: a page of minutes, tilted, blurred, noisy and compressed."""

import io
import random
import textwrap
from typing import NamedTuple

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

# Debian's fonts-dejavu-core and fonts-liberation.
FONTS = (
    *("DejaVuSerif.ttf", "DejaVuSans.ttf", "LiberationSerif-Regular.ttf", "LiberationSerif-Italic.ttf"),
    *("LiberationSans-Regular.ttf", "LiberationMono-Regular.ttf"),
)
WORDS = """the council agreed that a new contract for the harbour and its roads would be signed before the end of May
after members had heard from officers about costs in 2019 and the objections of residents who live near the old
school while the chair thanked everyone for their report on drainage parking lighting and the annual budget""".split()
SYLLABLES = """mar low field thorn ber gate quill hamp ton wick stead bram ley ash ford cald well dun more kirk
by ell ing wyn dale rox burn pen rith gil ver nor ham clif jes mond""".split()
PLANTED = 5  # names on each page


class Scan(NamedTuple):
    pdf: bytes
    words: list[str]


def names(count, seed):
    """Made-up names, which no dictionary helps to read. None is a part of another."""
    chance, found = random.Random(seed), []
    while len(found) < count:
        name = "".join(chance.sample(SYLLABLES, chance.choice((2, 3, 3))))
        if len(name) > 6 and not any(name in other or other in name for other in found):
            found.append(name)
    return [name.title() for name in found]


def scan(number, planted):
    chance = random.Random(number)
    dpi, points = chance.choice((150, 200, 240, 300)), chance.choice((9, 10, 11, 12))
    font = ImageFont.truetype(chance.choice(FONTS), round(points * 300 / 72))
    words = [chance.choice(WORDS) + chance.choice([""] * 12 + [",", "."]) for _ in range(300)]
    for name in planted:
        words.insert(chance.randrange(len(words)), name)
    page = Image.new("L", (2480, 3508), chance.randint(215, 255))
    draw, ink = ImageDraw.Draw(page), chance.randint(0, 80)
    width = int(1950 / font.getlength("the council agreed") * len("the council agreed"))
    for row, line in enumerate(textwrap.wrap(" ".join(words), width)):
        draw.text((230, 300 + row * font.size * 1.4), line, fill=ink, font=font)
    page = page.rotate(chance.uniform(-3, 3), Image.BICUBIC, fillcolor=page.getpixel((0, 0)))
    page = page.filter(ImageFilter.GaussianBlur(chance.uniform(0.4, 1.3)))
    page = page.resize((2480 * dpi // 300, 3508 * dpi // 300), Image.BOX)
    grain = chance.uniform(5, 20)
    for _ in range(3):  # three even draws add up to about a normal one
        noise = Image.frombytes("L", page.size, chance.randbytes(page.width * page.height))
        page = ImageChops.add(page, noise.point(lambda shade: round(128 + (shade - 127.5) * grain / 128)), offset=-128)
    draw = ImageDraw.Draw(page)
    for _ in range(chance.randrange(600)):  # dust
        x, y, size = chance.randrange(page.width), chance.randrange(page.height), chance.uniform(0.3, 1.2) * dpi / 150
        draw.ellipse((x, y, x + size, y + size), fill=ink)
    page.save(pdf := io.BytesIO(), "PDF", resolution=dpi, quality=chance.randint(35, 80))
    return Scan(pdf.getvalue(), words)
