"""Scans, pictures and packed files in a hunt, with the real Tesseract."""

import base64
import gzip
import io
import os
import sys

import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

import longinus
from longinus.extract.documents.blocks import Picture
from longinus.extract.documents.read import read_document
from longinus.extract.ocr import languages, tesseract
from longinus.extract.ocr.recognise import recognise
from longinus.extract.pictures import pictures_in
from longinus.model import Piece
from longinus.visit.ocr import Recogniser
from tests.command import hunt
from tests.command import longinus as run
from tests.conftest import do_without
from tests.extract import documents as build
from tests.web_server import Answer, links

MINUTES = "The committee met on Tuesday and agreed\nto renew the contract with {} for two years."
PATIENT = ("--timeout", 150)


@pytest.fixture(autouse=True)
def _has_tesseract(program):
    program("tesseract")
    if not {"eng", "ell", "pol"} <= {each.name for each in languages.installed()}:
        do_without("Tesseract's Greek or Polish")


def drawn(text, size=(1100, 260), paper="white", ink="black", mode="RGB"):
    image = Image.new(mode, size, paper)
    ImageDraw.Draw(image).text((30, 30), text, ink, ImageFont.truetype("DejaVuSans.ttf", 34), spacing=16)
    return image


def saved(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def scan(*names):
    first, *more = (drawn(MINUTES.format(name)).rotate(1.5, fillcolor="white") for name in names)
    return Answer(saved(first, "PDF", resolution=200, save_all=True, append_images=more), "application/pdf")


def page_with(image, before="", after="", place="550 0 0 130 30 500"):
    data = image.convert("L").resize((550, 130)).tobytes().hex()
    return build.pdf(f"{before}q {place} cm BI /W 550 /H 130 /BPC 8 /CS /G /F /AHx ID {data}> EI Q {after}")


def left_out(result):
    counts = {}
    for each in result.summary["left_out"]:
        counts[each["flag"]] = counts.get(each["flag"], 0) + each["count"]
    return counts


def test_a_scan_is_read_and_its_hit_names_the_page(serve):
    docx = build.docx("", ("image", "a.png"), parts={"word/a.png": saved(drawn("Signed for Thornbergate"))})
    site = serve({"/": links("a.pdf", "b.docx"), "/a.pdf": scan("Ashford", "Thornbergate"), "/b.docx": Answer(docx)})
    result = hunt("Thornbergate", site / "", *PATIENT)
    found = sorted((hit["url"][-3:], hit["where"], hit["ocr"], hit["count"]) for hit in result.lines("hit"))
    assert (found, result.summary["complete"]) == ([("ocx", None, True, 1), ("pdf", "page 2", True, 1)], True)


def test_documents_in_frames_keep_their_places(serve):
    typed = Answer(build.pdf(build.lines("One"), build.lines("S P A C E D", "Ashford")), "application/pdf")
    page = '<p>Minutes</p><iframe src="a.pdf"></iframe><iframe src="b.pdf"></iframe>'
    site = serve({"/": page, "/a.pdf": scan("Thornbergate"), "/b.pdf": typed})
    result = hunt("-e", "Thornbergate", "-e", "Ashford", "-e", "Minutes", site / "", *PATIENT)
    found = [(hit["where"], hit["ocr"]) for hit in result.lines("hit")]
    assert (found, result.ends) == ([("page 1", True), ("page 2", False), (None, False)], {"/": "read"})


def test_a_scan_that_was_not_read_is_read_by_a_resume(serve):
    site = serve({"/a.pdf": scan("Thornbergate")})
    first = hunt("Thornbergate", site / "a.pdf", "--ocr", "never", "--state", "s")
    assert (first.ends, first.status) == ({"/a.pdf": "partial/no-text"}, 3)
    assert first.page("/a.pdf")["detail"].endswith("on page 1 of 1; --ocr is never")
    assert run("resume", "s", "--ocr", "auto", "--format", "jsonl", *PATIENT).hits == ["/a.pdf"]


def test_without_the_extra_a_scan_says_how_to_get_it(serve, monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL", None)
    site = serve({"/a.pdf": Answer(build.pdf(build.PICTURE), "application/pdf")})
    list(found := longinus.hunt("word", site / "a.pdf"))
    assert 'pip install ".[ocr]"' in found.summary.problems[0].detail
    with pytest.raises(longinus.LonginusError, match="needs the ocr extra"):
        list(longinus.hunt("word", site / "a.pdf", ocr="images"))


HEADING = build.lines("Minutes of the spring meeting, as approved and signed")
PHOTO = Image.effect_mandelbrot((550, 130), (-2, -1, 1, 1), 50).filter(ImageFilter.GaussianBlur(4))


@pytest.mark.parametrize(
    ("body", "is_scan"),
    [
        (page_with(drawn(MINUTES), HEADING), True),
        (page_with(PHOTO, HEADING), False),
        (page_with(drawn(MINUTES), HEADING, place="110 0 0 26 30 500"), False),
        (page_with(drawn(MINUTES), after="3 Tr " + build.lines("Minutes"), place="612 0 0 792 0 0"), False),
        (page_with(drawn(MINUTES), build.lines("Minutes"), place="612 0 0 792 0 0"), False),
    ],
    ids=["under a heading", "photo", "logo", "invisible layer", "layer beneath"],
)
def test_what_counts_as_a_scan(body, is_scan):
    assert bool(read_document(body).gap) == is_scan


def test_the_typed_words_of_a_scanned_page_are_not_recognised_again():
    (picture,) = read_document(page_with(drawn(MINUTES), HEADING)).pictures
    (read,) = recognise(picture, "")
    assert read.lines[0] == "The committee met on Tuesday and agreed"


@pytest.mark.parametrize(
    ("image", "letters", "phrase"),
    [
        (drawn(f"{MINUTES}\n{MINUTES}").rotate(90, expand=True), "", "renew the contract"),
        (drawn("Made by Quillhampton", paper=(0, 0, 0, 0), ink="white", mode="RGBA"), "", "Quillhampton"),
        (drawn("Rada miejska w Łodzi, ulica Żółta"), "łż", "w Łodzi"),
        (drawn("Το δημοτικό συμβούλιο ενέκρινε την κατασκευή\nτης νέας βιβλιοθήκης στην πλατεία"), "β", "συμβούλιο"),
    ],
    ids=["on its side", "white on nothing", "Polish", "Greek"],
)
def test_a_good_read(image, letters, phrase):
    (read,) = recognise(Picture(saved(image)), letters)
    assert (phrase in " ".join(read.lines), read.flaw) == (True, None)


def test_a_poor_read_is_a_flaw_and_a_photo_is_none():
    smudged = drawn(f"{MINUTES}\n{MINUTES}").resize((170, 40)).resize((1100, 260), Image.Resampling.NEAREST)
    assert "unsure" in recognise(Picture(saved(smudged), is_scan=True), "")[0].flaw
    assert recognise(Picture(saved(PHOTO)), "")[0].flaw is None


def test_a_scan_with_no_word_is_a_flaw_unless_it_is_blank():
    assert "no word" in recognise(Picture(saved(PHOTO), is_scan=True), "")[0].flaw
    assert recognise(Picture(saved(Image.new("L", (600, 800), 255)), is_scan=True), "")[0].flaw is None


def test_letters_that_no_language_knows_are_a_flaw():
    assert "ᚠ" in recognise(Picture(saved(drawn("Runes")), is_scan=True), "ᚠ")[0].flaw
    assert languages.for_letters("ẙ") == (["eng"], "")  # a lost accent is forgiven


def test_pictures_are_counted_unless_they_are_read_and_each_is_read_once(serve):
    inline = base64.b64encode(saved(drawn("Inline Quillhampton"))).decode()
    shown = '<img src="logo.png"><img src="dot.png" width="1" height="1"><img src="icon.png">'
    site = serve(
        {
            "/": shown + links("b", "broken.png", "a.zip", "film.mp4"),
            "/b": f'{shown}<img src="data:image/png;base64,{inline}">',
            "/logo.png": Answer(saved(drawn("Made by Quillhampton")), "image/png"),
            "/icon.png": Answer(saved(Image.new("L", (16, 16))), "image/png"),
            "/broken.png": Answer(b"\x89PNG\r\n", "image/png"),
            "/a.zip": Answer(build.zipped({"a.txt": "Packed Quillhampton"}), "application/zip"),
            "/film.mp4": Answer(b"\0\0\0 ftypmp42", "video/mp4"),
        }
    )
    plain = hunt("Quillhampton", site / "")
    assert (plain.status, left_out(plain)) == (1, {"--ocr images": 4, "--unpack": 1, None: 1})
    assert not site.asked("/logo.png")

    full = hunt("Quillhampton", site / "", "--ocr", "images", "--unpack", *PATIENT)
    assert (full.hits, left_out(full)) == (["/a.zip", "/b", "/logo.png"], {None: 2})
    assert (len(site.asked("/logo.png")), site.asked("/dot.png")) == (1, [])
    assert full.ends["/broken.png"] == "partial/no-text"


def test_a_picture_whose_address_acts_is_not_requested(serve):
    site = serve({"/": '<a href="vote" data-confirm="Sure?">Up</a><img data-src="vote">'})
    assert hunt("word", site / "", "--ocr", "images").status == 1
    assert not site.asked("/vote")


def test_the_pictures_of_a_page():
    page = """<base href="/a/"><img src="small.png" srcset="small.png 400w, large.png 1200w">
    <img src="data:image/gif;base64,R0lG" data-src="late.png"><p style="background: red url('back.jpg')">"""
    addresses = [f"http://site.test/a/{name}" for name in ("large.png", "late.png", "back.jpg")]
    assert pictures_in([Piece("shown", "http://site.test/", page)]) == (addresses, [])


@pytest.fixture
def held_engine(tmp_path, monkeypatch):
    """The real program, behind a script that waits until the file `go` is there."""
    script = tmp_path / "tesseract"
    script.write_text(f'#!/bin/sh\nuntil [ -e "{tmp_path}/go" ]; do sleep 0.1; done\nexec {tesseract.find()} "$@"\n')
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return tmp_path / "go"


def test_pages_are_read_while_scans_wait(serve, held_engine):
    def last(_):
        held_engine.touch()
        return "the end"

    scans = {f"/{n}.pdf": scan("Thornbergate") for n in range(3)}
    site = serve({"/": links(*scans, "next"), "/next": links("last"), "/last": last, **scans})
    result = hunt("Thornbergate", site / "", "--threads", 1, "--order", "breadth", *PATIENT)
    assert result.hits == list(scans)


def test_pages_that_there_was_no_time_for_are_named(held_engine):
    recogniser = Recogniser("")
    found = recogniser.read(list(read_document(scan(*"abcdefgh").body).pictures), 0)
    recogniser.close()
    assert found.gap == ("timeout", "OCR of page 1, page 2, page 3 and 5 more: time ran out; --timeout allows more")
    assert (recogniser.pending, recogniser.waiting) == (0, 0)


def test_a_gzipped_page_is_read_with_its_links_and_a_bomb_is_refused(serve):
    packed = {"/a.html.gz": f"<p>zebra</p>{links('b', 'bomb.gz')}".encode(), "/bomb.gz": b"a" * 3 * 2**20}
    site = serve(
        {"/b": "zebra"} | {path: Answer(gzip.compress(body), "application/gzip") for path, body in packed.items()}
    )
    result = hunt("zebra", site / "a.html.gz", "--max-size", 1)
    assert (result.hits, result.ends["/bomb.gz"]) == (["/a.html.gz", "/b"], "unread/too-large")


@pytest.mark.parametrize(
    ("body", "end"),
    [
        ('<?xml version="1.0"?><?xml-stylesheet type="text/xsl" href="a.xsl"?><staff>Ada</staff>', "partial"),
        (
            '<?xml version="1.0"?><?xml-stylesheet type="text/xsl" href="a.xsl"?><rss><channel>Ada</channel></rss>',
            "read",
        ),
        ("<svg><text>Ada</text><script>draw()</script></svg>", "partial"),
        ("<svg><text>Ada</text></svg>", "read"),
    ],
    ids=["XSLT", "styled feed", "script", "plain"],
)
def test_what_a_style_sheet_or_a_drawing_would_run_is_reported(serve, body, end):
    site = serve({"/a": Answer(body, "text/xml")})
    assert len(list(found := longinus.hunt("Ada", site / "a"))) == 1
    assert found.summary.pages[end] == 1


@pytest.mark.unix
def test_tesseract_4_lists_its_languages_without_their_folder(tmp_path, monkeypatch):
    script, real = tmp_path / "tesseract", tesseract.find()
    script.write_text(f"""#!/bin/sh\n{real} "$@" | sed '1s/ in ".*"//'\n""")
    script.chmod(0o755)
    monkeypatch.setattr(tesseract, "find", lambda: str(script))
    monkeypatch.setattr(languages, "installed", languages.installed.__wrapped__)
    assert b'"' not in tesseract.run("--list-langs").stdout
    assert languages.for_letters("λ") == (["ell", "eng"], "")
