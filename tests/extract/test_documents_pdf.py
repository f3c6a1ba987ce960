"""PDF: broken words, annotations, and pages that have no text to read."""

import pytest

from longinus.extract.documents.read import read_document
from longinus.model import Gap, Link, Reason
from tests.extract.documents import PICTURE, lines, pdf, stream, where

PROSE = lines("A page of prose, which runs on for long enough that nobody", "could take it for a stamp on a scan.")


def text(*pages, **options):
    return read_document(pdf(*pages, **options)).text


def test_the_title_comes_first_and_junk_may_precede_the_header():
    content = read_document(b"\n" * 500 + pdf(lines("one", "two"), lines("Three"), info="/Title (A\\fB\\000)"))
    assert (content.title, content.text, content.gap) == ("A B", "A B\none\ntwo\nThree", None)


@pytest.mark.parametrize("hyphen", ["-", "- ", "\xad"])
@pytest.mark.parametrize(("head", "tail"), [("inter", "national"), ("anti", "American"), ("COVID", "19"), ("20", "21")])
def test_a_hyphen_at_the_end_of_a_line_or_page(head, hyphen, tail):
    first, second = f"the {head}{hyphen}", f"{tail} era"
    assert text(lines(first, second)) == text(lines(first), lines(second)) == f"the {head}\xad\n{tail} era"


def test_other_hyphens_stay():
    assert text(lines("well-known -", "so--", "end-")) == "well-known -\nso--\nend-"


def test_page_numbers_and_running_heads_do_not_cut_words_or_sentences():
    pages = ["an inter-", "national law of"], ["national law of"], ["the sea."]
    found = text(*(lines(f"Report, part {n}", page[0], f"Page {n}") for n, page in enumerate(pages, 1)))
    assert "an inter\xad\nnational law of\nthe sea." in found
    assert (found.count("Report"), found.count("Page")) == (3, 3)


def test_a_word_is_joined_across_a_footnote():
    assert "inter\xad\nnational" in text(lines("an inter-", "1 See above."), lines("Chapter", "national law"))


def test_what_looks_like_a_page_number_may_end_a_word():
    assert "COVID\xad\n19" in text(lines("about COVID-", "19"), lines("Next"))


@pytest.mark.parametrize(("rise", "expected"), [(4, ["word", "1"]), (0, ["word1"]), (-3, ["word1"])])
def test_a_footnote_mark_is_not_part_of_its_word(rise, expected):
    assert text(f"BT /F 12 Tf 72 720 Td (word) Tj /F 8 Tf {rise} Ts (1) Tj ET").split() == expected


def test_accents_that_tex_draws_apart_are_attached():
    page = lines("Schr\xa8odinger caf\xb4e")
    assert text(page, info="/Producer (pdfTeX)") == "Schrödinger café"
    assert text(page) == "Schr¨odinger caf´e"


def test_letters_beyond_the_basic_plane():
    table = "1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <41> <D842DFB7> endbfchar"
    assert text(lines("xAy"), font="/ToUnicode 4 0 R", objects=[stream(table)]) == "x𠮷y"


def test_links_comments_and_form_values():
    rect = "/Type /Annot /Rect [0 0 90 20]"
    body = pdf(
        lines("Form"),
        objects=[
            "<< /FT /Tx /T (name) /V (Ada Lovelace) /Kids [5 0 R] >>",
            f"<< {rect} /Subtype /Widget /Parent 4 0 R >>",
            f"<< {rect} /Subtype /Widget /FT /Btn /T (tick) /V /Off >>",
            f"<< {rect} /Subtype /Widget /FT /Ch /Ff 131072 /T (land) /V (fr) /Opt [[(fr) (France)]] >>",
        ],
        catalog="/AcroForm << /Fields [4 0 R 6 0 R 7 0 R] >>",
        annotations=f"5 0 R 6 0 R 7 0 R << {rect} /Subtype /Text /Contents (Check\\rthis) >> "
        f"<< {rect} /Subtype /Link /A << /S /URI /URI (../a?b=1) >> >> "
        f"<< {rect} /Subtype /Link /A << /S /GoToR /F (other.pdf) /D [0 /Fit] >> >> << {rect} /Subtype /Link >>",
    )
    content = read_document(body)
    assert content.text == "Form\nAda Lovelace\nfr France\nCheck this"
    assert content.links == (Link("../a?b=1"), Link("other.pdf"))


@pytest.mark.parametrize(
    ("pages", "named"),
    [
        ([PICTURE], "page 1 of 1"),
        ([PROSE, PICTURE, "", PICTURE], "pages 2, 4 of 4"),
        ([PROSE, PICTURE + lines("2")], "page 2 of 2"),
        ([PICTURE + lines("Scanned with a phone")], "page 1 of 1"),
        ([PROSE, "0 0 m " + "9 9 l 20 5 l " * 20 + "f"], "page 2 of 2"),
    ],
    ids=["scan", "some pages", "numbered", "stamped", "outlines"],
)
def test_a_scan_is_a_gap(pages, named):
    content = read_document(pdf(*pages))
    assert content.gap == Gap(Reason.NO_TEXT, f"a picture and no text, as in a scan, on {named}")
    assert ("A page of prose" in content.text) == (PROSE in pages)


@pytest.mark.parametrize(
    "pages",
    [[PROSE, ""], [PICTURE + PROSE], [PICTURE + lines("Annual report"), PROSE]],
    ids=["blank page", "recognised scan", "cover photo"],
)
def test_these_are_not_scans(pages):
    assert read_document(pdf(*pages)).gap is None


def test_a_font_with_no_meaning_is_a_gap():
    body = pdf(lines("\\001\\002\\001"), font="/Encoding << /Differences [1 /g1 /g2] >>")
    assert "fonts" in read_document(body).gap.detail


@pytest.mark.parametrize("annex", [pdf(lines("Annexed")), b"%PDF-1.7 and no more"], ids=["whole", "broken"])
def test_an_attached_document_is_read_or_is_a_gap(annex):
    body = pdf(
        PROSE,
        objects=["<< /Type /Filespec /F (annex.pdf) /EF << /F 5 0 R >> >>", stream(annex.decode("latin-1"))],
        catalog="/Names << /EmbeddedFiles << /Names [(annex.pdf) 4 0 R] >> >>",
    )
    content = read_document(body)
    if b"Annexed" in annex:
        assert (where(content, "Annexed"), content.gap) == ("annex.pdf, page 1", None)
    else:
        assert content.gap == Gap(Reason.NO_TEXT, "annex.pdf: the PDF is broken or cut short")


def test_a_lost_page_is_a_gap():
    content = read_document(pdf(lines("kept"), lines("lost")).replace(b"4 0 R 6 0 R", b"4 0 R 9 0 R"))
    assert (content.text, content.gap.reason) == ("kept", Reason.TRUNCATED)


def test_a_lost_end_is_a_gap():
    content = read_document(pdf(PROSE).partition(b"startxref")[0])
    assert content.gap == Gap(Reason.TRUNCATED, "the PDF is cut short")


def test_a_file_that_a_paperclip_holds_is_read():
    clip = "<< /Subtype /FileAttachment /Rect [0 0 9 9] /FS << /Type /Filespec /F (list) /EF << /F 4 0 R >> >> >>"
    content = read_document(pdf(PROSE, annotations=clip, objects=[stream("rope and sails")]))
    assert (where(content, "rope and sails"), content.gap) == ("list", None)
