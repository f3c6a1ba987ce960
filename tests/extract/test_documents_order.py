"""PDF text in the order of reading, whatever the order of its drawing."""

from functools import cache
from pathlib import Path

import pytest

from longinus.extract.documents.bidi import in_reading_order
from longinus.extract.documents.read import read_document
from longinus.query.keywords import Keyword
from longinus.query.matcher import Matcher
from longinus.settings import Settings
from tests.extract.documents import lines, pdf, where
from tests.extract.files.make import SPACED, TEXTS


@cache
def printed(program):
    return read_document((Path(__file__).parent / "files" / f"scripts-{program}.pdf").read_bytes())


def times(content, phrase):
    matches = Matcher([Keyword(phrase)], Settings()).search(content.text)[0]
    return matches[0].times if matches else 0


def placed(*pieces, size=12):
    """Each piece is (x, y, text)."""
    return "".join(f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET " for x, y, text in pieces)


def in_rows(*rows, lefts=(72, 320)):
    pieces = [(x, 720 - 14 * n, text) for n, row in enumerate(rows) for x, text in zip(lefts, row, strict=True)]
    return read_document(pdf(placed(*pieces)))


@pytest.mark.parametrize("program", ["chromium", "libreoffice"])
@pytest.mark.parametrize("code", TEXTS)
def test_every_phrase_of_a_printed_text_is_found(program, code):
    text = TEXTS[code]
    if code in ("th", "ja"):
        phrases = [text[at : at + 20].strip() for at in range(len(text) - 20) if text[at].isalpha()]
        phrases = [phrase for phrase in phrases if text[text.index(phrase) + len(phrase)].isalpha()]
    else:
        phrases = [" ".join(text.split()[at : at + 4]) for at in range(len(text.split()))]
    assert [phrase for phrase in phrases if not times(printed(program), phrase)] == []
    assert where(printed(program), text[:12]) == f"page {list(TEXTS).index(code) + 1}"


@pytest.mark.parametrize("program", ["chromium", "libreoffice"])
def test_a_second_reading_adds_no_count_and_no_word_backwards(program):
    content = printed(program)
    assert (times(content, SPACED), times(content, "Acme Ltd"), content.gap) == (1, 2, None)
    assert (times(content, "הספר בית"), times(content, "شركة"[::-1])) == (0, 0)


@pytest.mark.parametrize(
    ("drawn", "right_to_left", "read"),
    [
        ("גב 12.5% בא", True, "אב 12.5% בג"),
        (".Acme Ltd בא", True, "אב Acme Ltd."),
        ("see דג בא now", False, "see אב גד now"),
        ("(דג) בא", True, "אב (גד)"),
        (")דג( בא", True, "אב (גד)"),
    ],
)
def test_mixed_lines(drawn, right_to_left, read):
    assert in_reading_order(drawn, right_to_left) == read


def test_spaced_letters_are_joined_but_short_words_are_not():
    page = "BT /F 12 Tf 72 720 Td (The ) Tj 3 Tc (annual report) Tj 0 Tc ( is a b c) Tj ET "
    assert times(read_document(pdf(page)), "The annual report is a b c") == 1
    assert times(read_document(pdf(lines("A N N U A L   R E P O R T"))), "annual report") == 1
    assert times(read_document(pdf(lines("x y z 1 2 3 4 5 6"))), "1234") == 0


def test_columns_drawn_by_row_are_read_both_ways():
    content = in_rows(("The har-", "Tickets are"), ("bour gets a new", "on sale in"), ("name in May.", "the library."))
    found = [times(content, each) for each in ("harbour gets a new name", "are on sale", "new on sale", "library")]
    assert found == [1, 1, 1, 1]
    assert times(content, "new the library") == 0


def test_the_wide_spaces_of_justified_text_are_no_gutters():
    page = "BT /F 12 Tf 14 TL 10 Tw 72 720 Td (one two six ten) Tj T* (one two six ten) Tj ET"
    assert read_document(pdf(page)).text == "one two six ten\none two six ten"


def test_an_accent_joins_the_letter_that_it_stands_over():
    assert "café au lait" in read_document(pdf(placed((72, 720, "cafe au lait"), (89.5, 720, "\xb4")))).text
    assert "it´s" in read_document(pdf(lines("it\xb4s"))).text


def test_a_bookmark_is_found():
    marks = ["<< /First 5 0 R /Last 5 0 R /Count 1 >>", "<< /Title (Appendix) /Parent 4 0 R >>"]
    assert times(read_document(pdf(lines("Text"), objects=marks, catalog="/Outlines 4 0 R")), "Appendix") == 1
