"""The corners of DOCX, XLSX, PPTX and OpenDocument."""

import pytest

from longinus.cells import show_number
from longinus.extract.documents.read import read_document
from longinus.model import Reason
from tests.extract.documents import (
    docx,
    drawn,
    office,
    opendocument,
    opendocument_part,
    paragraph,
    related,
    run,
    xlsx,
    xml,
)

BOX = f"<w:txbxContent>{paragraph('box')}</w:txbxContent>"


def lines(body):
    return read_document(body).text.split("\n")


def links(body):
    return [link.url for link in read_document(body).links]


def either(choice, fallback):
    inside = f"<mc:Choice>{choice}</mc:Choice><mc:Fallback>{fallback}</mc:Fallback>"
    return f"<mc:AlternateContent>{inside}</mc:AlternateContent>"


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        ("\n  ", ["sunset"]),
        ("<w:r><w:softHyphen/></w:r>", ["sunset"]),
        ("<w:r><w:noBreakHyphen/></w:r>", ["sun-set"]),
        ("<w:r><w:tab/></w:r>", ["sun set"]),
        ('<w:r><w:br w:type="page"/></w:r>', ["sun set"]),
        (f"<w:del><w:r><w:tab/><w:delText>x</w:delText></w:r></w:del><w:ins>{run('-')}</w:ins>", ["sun-set"]),
        (f"<w:moveFrom>{run('gone')}</w:moveFrom>", ["sunset"]),
        (either(BOX, BOX), ["sunset", "box"]),
        (either("<w:symEx/>", run("🌞")), ["sun🌞set"]),
        (f"<w:ruby><w:rt>{run('above')}</w:rt><w:rubyBase>{run('-')}</w:rubyBase></w:ruby>", ["sun-set", "above"]),
        ('<v:textpath string="DRAFT"/>', ["sunset", "DRAFT"]),
        (run("\xad") + "</w:p><w:p>", ["sun", "set"]),
    ],
)
def test_what_stands_between_two_runs(between, expected):
    assert lines(docx(f"<w:p>{run('sun')}{between}{run('set')}</w:p>")) == expected


def test_hyperlink_fields_are_links_and_not_text():
    body = docx(
        '<w:p><w:fldChar w:fldCharType="begin"/><w:instrText> HYPER</w:instrText>'
        '<w:instrText>LINK \\o "a tip" "../a b.html" \\h</w:instrText><w:fldChar w:fldCharType="separate"/>'
        f'{run("shown")}<w:fldChar w:fldCharType="end"/><w:fldSimple w:instr="HYPERLINK https://example.org/"/>'
        "<w:fldSimple w:instr='HYPERLINK \\l \"_Toc1\"'/></w:p>"
    )
    assert lines(body) == ["shown"]
    assert links(body) == ["../a b.html", "https://example.org/"]


def test_parts_are_found_by_relationship_whatever_their_names():
    body = office(
        "Text/main2.xml",
        xml("w:document", paragraph("main")),
        ("footnotes", "../my%20NOTES.xml"),
        parts={"my notes.xml": xml("w:footnotes", paragraph("note")), "word/header1.xml": xml("h", paragraph("unused"))}
        | related("my notes.xml", ("hyperlink", "next.html"), ("footnotes", "my notes.xml")),
    )
    assert lines(body) == ["main", "note"]
    assert links(body) == ["next.html"]


def test_charts_and_smartart_are_read_once():
    parts = {
        "word/c.xml": xml("c:chart", drawn("Sales") + "<c:f>A1</c:f><c:pt><c:v>North</c:v></c:pt><c:v>South</c:v>"),
        "word/d.xml": xml("dgm:dataModel", f"<dgm:pt><dgm:t>{drawn('Step')}</dgm:t></dgm:pt>"),
        "word/e.xml": xml("drawing", drawn("Step")),
    }
    body = docx("", ("chart", "c.xml"), ("diagramData", "d.xml"), ("diagramDrawing", "e.xml"), parts=parts)
    assert lines(body) == ["Sales", "North", "South", "Step"]


@pytest.mark.parametrize(
    ("body", "text", "reason"),
    [
        (docx("<w:p/>"), "", None),
        (docx("<w:p/>", ("image", "a.png")), "", Reason.NO_TEXT),
        (docx("", ("image", "a"), ("footer", "f"), parts={"word/f": xml("f", paragraph("1"))}), "1", Reason.NO_TEXT),
        (docx(paragraph("caption"), ("image", "a.png")), "caption", None),
        (docx(paragraph("cover"), ("aFChunk", "body.html")), "cover", Reason.NO_TEXT),
        (docx(paragraph("body"), ("footnotes", "lost.xml")), "body", Reason.TRUNCATED),
        (xlsx("", parts=related("xl/sheet.xml", ("image", "a.png"))), "Prices", Reason.NO_TEXT),
        (xlsx('<c t="s"><v>7</v></c>'), "Prices", Reason.TRUNCATED),
        (opendocument("<text:p> </text:p>", parts={"Pictures/a.png": ""}), "", Reason.NO_TEXT),
    ],
    ids=range(9),
)
def test_text_that_may_be_missing_is_a_gap(body, text, reason):
    content = read_document(body)
    assert (content.text, content.gap and content.gap.reason) == (text, reason)


def test_slides_come_in_their_order_with_the_master_but_not_its_prompts():
    def shape(properties, text):
        return f"<p:sp><p:nvSpPr><p:nvPr>{properties}</p:nvPr></p:nvSpPr><p:txBody>{drawn(text)}</p:txBody></p:sp>"

    body = office(
        "deck.xml",
        xml("p:presentation", '<p:sldId r:id="r1" id="256"/><p:sldId r:id="r0" id="257"/>'),
        ("slide", "1.xml"),
        ("slide", "2.xml"),
        parts={
            "1.xml": xml("p:sld", shape("<p:ph/>", "last")),
            "2.xml": xml("p:sld", shape("", "first")),
            "layout.xml": xml("p:sldLayout", shape("<p:ph/>", "Click to edit")),
            "master.xml": xml("p:sldMaster", shape("<p:ph/>", "Click to edit") + shape("", "Confidential")),
            "spare.xml": xml("p:sldLayout", shape("", "unused")),
        }
        | related("1.xml", ("slideLayout", "layout.xml"))
        | related("layout.xml", ("slideMaster", "master.xml"))
        | related("master.xml", ("slideLayout", "spare.xml")),
    )
    assert lines(body) == ["first", "last", "Confidential"]


def test_every_kind_of_cell():
    body = xlsx(
        '<c t="s"><v>1</v></c><c t="inlineStr"><is><r><t>in</t></r><r><t>line</t></r></is></c><c/>'
        '<c><f>SUM(A1)</f><v>0.30000000000000004</v></c><c t="b"><v>1</v></c><c t="s"><v>0</v></c>'
        '<c t="str"><f>HYPERLINK("a.html","go")</f><v>go</v></c>',
        "<si><t>a_x000D_b_x0000_c_x000C_d</t></si><si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウ</t></rPh></si>",
        '<oddHeader>&amp;L&amp;"Arial"&amp;12R&amp;&amp;&amp;BD&amp;Rright</oddHeader>',
    )
    assert lines(body) == ["Prices", "東京", "inline", "0.3", "TRUE", "a b c d", "go", "R&D right"]
    assert links(body) == ["a.html"]


@pytest.mark.parametrize(
    ("stored", "code", "shown"),
    [
        ("1.23456789012E+11", "General", "123456789012"),
        ("1234.5", '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "$1,234.50 1234.5"),
        ("-1234.5", "#,##0.00;(#,##0.00)", "(1,234.50) -1234.5"),
        ("-2.675", "0.00", "-2.68 -2.675"),
        ("19.9", "0.00\\ [$€-407]", "19.90 €"),
        ("0.15", "0%", "15% 0.15"),
        ("0.5", ".0#", ".5 0.5"),
        ("2500000", '0.0,,"M"', "2.5M 2500000"),
        ("2134", "00000", "02134"),
        ("5551234567", "(000) 000-0000", "(555) 123-4567 5551234567"),
        ("45352", "dddd, mmm d, yyyy", "Friday, Mar 1, 2024 2024-03-01"),
        ("45352.5625", "YYYY-MM-DD h:mm AM/PM", "2024-03-01 1:30 PM"),
        ("0.25", "hh:mm:ss", "06:00:00"),
        ("1e300", "yyyy", "1e+300"),
        ("1.5", "# ?/?", "1.5"),
        ("7", ";;;", "7"),
        ("soon", "0.0", "soon"),
    ],
)
def test_a_number_reads_as_it_is_shown(stored, code, shown):
    assert show_number(stored, code).in_both_forms == shown


def test_dates_may_count_from_1904():
    assert show_number("1", "yyyy-mm-dd", from_1904=True).in_both_forms == "1904-01-02"


def test_opendocument_shows_fields_but_not_descriptions():
    body = opendocument(
        '<text:h>a<text:s text:c="999999999"/>b <text:date>today</text:date></text:h>'
        "<text:p>sun<draw:frame>\n <svg:desc>alt</svg:desc>\n</draw:frame>set</text:p>"
    )
    assert lines(body) == ["a b today", "sunset"]


def test_an_opendocument_drawing_with_a_chart():
    body = opendocument(
        '<draw:a xlink:href="../map.html"><draw:rect><text:p>shape</text:p></draw:rect></draw:a>',
        "drawing",
        {"Object 1/content.xml": opendocument_part("<text:p>chart</text:p>")},
    )
    assert lines(body) == ["shape", "chart"]
    assert links(body) == ["../map.html"]
