"""Write the files in this folder again.

Needs LibreOffice (Writer, Calc, Impress), Chromium, qpdf, and the fonts DejaVu, Noto and IPA Gothic.
"""

import gzip
import os
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
OASIS = "urn:oasis:names:tc:opendocument:xmlns"
NAMESPACES = {
    **{name: f"{OASIS}:{name}:1.0" for name in ("office", "text", "table", "style", "presentation", "meta")},
    "draw": f"{OASIS}:drawing:1.0",
    "svg": f"{OASIS}:svg-compatible:1.0",
    "fo": f"{OASIS}:xsl-fo-compatible:1.0",
    "number": f"{OASIS}:datastyle:1.0",
    "of": f"{OASIS}:of:1.2",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xlink": "http://www.w3.org/1999/xlink",
    "officeooo": "http://openoffice.org/2009/office",
}
STYLES = """<office:automatic-styles>
<style:style style:name="bold" style:family="text"><style:text-properties fo:font-weight="bold"/></style:style>
<number:percentage-style style:name="percent"><number:number number:decimal-places="1" number:min-integer-digits="1"/>
<number:text>%</number:text></number:percentage-style>
<number:date-style style:name="day"><number:day/><number:text> </number:text>
<number:month number:textual="true" number:style="long"/><number:text> </number:text><number:year number:style="long"/>
</number:date-style>
<style:style style:name="share" style:family="table-cell" style:data-style-name="percent"/>
<style:style style:name="date" style:family="table-cell" style:data-style-name="day"/>
<style:style style:name="hidden" style:family="table"><style:table-properties table:display="false"/></style:style>
<style:page-layout style:name="page"/></office:automatic-styles>"""
MASTER = """<office:master-styles><style:master-page style:name="{}" style:page-layout-name="page">
<style:header><text:p>Header heron</text:p></style:header><style:footer><text:p>Footer finch</text:p></style:footer>
</style:master-page></office:master-styles>"""
WORD = '<text:p>An alba<text:span text:style-name="bold">tross</text:span> über Łódź</text:p>'
LINK = '<text:p><text:a xlink:type="simple" xlink:href="https://example.org/birds?a=1">Linked lark</text:a></text:p>'
COMMENT = "<{0}:annotation><dc:creator>Nobody</dc:creator><text:p>Comment crane</text:p></{0}:annotation>"


def cell(inside, attributes=""):
    return f"<table:table-cell {attributes}>{inside}</table:table-cell>"


def table(*cells):
    columns = f'<table:table-column table:number-columns-repeated="{len(cells)}"/>'
    return (
        f'<table:table table:name="Waders">{columns}<table:table-row>{"".join(cells)}</table:table-row></table:table>'
    )


def frame(inside, y, attributes=""):
    place = f'svg:x="1cm" svg:y="{y}cm" svg:width="12cm" svg:height="2cm"'
    return f"<draw:frame {place} {attributes}>{inside}</draw:frame>"


def box(inside, y, attributes=""):
    return frame(f"<draw:text-box>{inside}</draw:text-box>", y, attributes)


def note(kind, text):
    body = f"<text:note-body><text:p>{text}</text:p></text:note-body>"
    return f'<text:note text:note-class="{kind}"><text:note-citation>1</text:note-citation>{body}</text:note>'


CELLS = cell("<text:p>Left loon</text:p>"), cell("<text:p>Right rook</text:p>")
TEXT = f"""<office:text><text:tracked-changes><text:changed-region text:id="gone"><text:deletion>
<office:change-info><dc:creator>Nobody</dc:creator><dc:date>2020-01-01T00:00:00</dc:date></office:change-info>
<text:p>Deleted dodo</text:p></text:deletion></text:changed-region></text:tracked-changes>
{WORD}{LINK}{table(*CELLS)}
<text:p>One<text:tab/>two<text:line-break/>three<text:change text:change-id="gone"/></text:p>
<text:p>Noted{note("footnote", "Footnote falcon")} twice{note("endnote", "Endnote egret")}</text:p>
<text:p>King{COMMENT.format("office")}fisher{box("<text:p>Boxed bittern</text:p>", 8, 'text:anchor-type="char"')}
</text:p></office:text>"""
SHEET = table(
    *CELLS,
    cell(COMMENT.format("office") + WORD),
    cell(LINK),
    cell("", 'table:style-name="share" office:value-type="percentage" office:value="0.155"'),
    cell("", 'table:style-name="date" office:value-type="date" office:date-value="2024-03-01"'),
    cell("", 'table:formula="of:=HYPERLINK(&quot;https://example.org/formula&quot;;&quot;Formula fulmar&quot;)"'),
)
HIDDEN = table(cell("<text:p>Hidden hoopoe</text:p>")).replace('"Waders"', '"Shy" table:style-name="hidden"')
NOTES = box("<text:p>Spoken swift</text:p>", 1, 'presentation:class="notes"')
SLIDES = f"""<office:presentation><draw:page>{box(WORD, 1)}{box(LINK, 4)}{frame(table(*CELLS), 7)}
<presentation:notes>{NOTES}</presentation:notes>{COMMENT.format("officeooo")}</draw:page>
<draw:page>{box("<text:p>Second stork</text:p>", 1)}</draw:page></office:presentation>"""
SOURCES = {
    "fodt": ("text", MASTER.format("Standard"), TEXT, ("odt", "docx", "pdf", "doc", "rtf", "epub")),
    "fods": (
        "spreadsheet",
        MASTER.format("Default"),
        f"<office:spreadsheet>{SHEET}{HIDDEN}</office:spreadsheet>",
        ("ods", "xlsx", "xls"),
    ),
    "fodp": ("presentation", "", SLIDES, ("odp", "pptx", "ppt")),
}


TEXTS = {
    "ar": (
        "أعلنت شركة النور للتجارة عن نتائجها السنوية لعام 2024 في الاجتماع (الأول) م"
        "ع Acme Ltd بنسبة 15% والسلام عليكم، الله أكبر. قال المُدِيرُ إن الأرباح لا "
        "تزال مرتفعة في جميع الأسواق الخارجية."
    ),
    "he": (
        "מועצת העיר אישרה את בניית בית הספר החדש בשנת 2024 (שלב א) עם Acme Ltd ברחוב"
        " הרצל 12, תל-אביב. שָׁלוֹם לכולם ותודה רבה על העזרה."
    ),
    "en": ("The firm, known as בית הספר in its home town, or شركة النور 2024 there, has moved."),
    "hi": (
        "नगर निगम ने किसानों के लिए नई सिंचाई परियोजना को स्वीकृति दी और कार्यक्रम क"
        "ी शुरुआत राष्ट्रीय विद्यालय में हुई। प्रधानमंत्री ने आर्थिक स्थिति पर चर्चा"
        " की।"
    ),
    "th": (
        "คณะกรรมการเทศบาลได้อนุมัติโครงการก่อสร้างโรงเรียนแห่งใหม่ที่ตำบลน้ำพุ เพื่อ"
        "ให้ผู้ปกครองและนักเรียนได้รับความสะดวกในการเดินทางมากยิ่งขึ้นกว่าเดิม"
    ),
    "ja": (
        "市議会は火曜日に新しい図書館の建設計画を承認し、来年の春から工事を始めることを決定しました。長い間、住民はAcme社の方針に反対していた。"
    ),
    "el": ("Το δημοτικό συμβούλιο ενέκρινε την κατασκευή της νέας βιβλιοθήκης στην πλατεία Ωραίας Ελένης."),
    "pl": (
        "Rada miejska zatwierdziła budowę nowej biblioteki przy ulicy Żółtej w Łodzi, oficjalnie zażółć gęślą jaźń."
    ),
}
SPACED = "Marlowfields annual report"


def print_scripts(scratch, office):
    """A page for each text, and one with spaced letters."""
    pages = "".join(
        f'<p lang="{code}" dir="{"rtl" if code in ("ar", "he") else "ltr"}" '
        f'style="margin-right:200px;page-break-after:always">{text}</p>'
        for code, text in TEXTS.items()
    )
    source = scratch / "scripts-libreoffice.html"
    source.write_text(
        f'<!doctype html><meta charset="utf-8">{pages}<h1 style="letter-spacing:.25em">{SPACED}</h1>', "utf-8"
    )
    subprocess.run([*office[:3], "--convert-to", "pdf:writer_web_pdf_Export", *office[3:], source], check=True)
    chromium = ["chromium", "--headless", "--disable-background-networking", *["--no-sandbox"] * (os.geteuid() == 0)]
    printing = ["--no-pdf-header-footer", f"--print-to-pdf={HERE}/scripts-chromium.pdf"]
    subprocess.run([*chromium, f"--user-data-dir={scratch}/chromium", *printing, source.as_uri()], check=True)


def main(scratch):
    declared = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    office = ["soffice", "--headless", f"-env:UserInstallation={scratch.as_uri()}/profile", "--outdir", HERE]
    for suffix, (kind, master, body, formats) in SOURCES.items():
        source = scratch / f"birds.{suffix}"
        source.write_text(
            f'<?xml version="1.0" encoding="UTF-8"?><office:document {declared} office:version="1.3" '
            f'office:mimetype="application/vnd.oasis.opendocument.{kind}">'
            "<office:meta><dc:title>Field guide</dc:title></office:meta>"
            f"{STYLES}{master}<office:body>{body}</office:body></office:document>",
            encoding="utf-8",
        )
        for target in formats:
            subprocess.run([*office[:3], "--convert-to", target, *office[3:], source], check=True)
    slides = HERE / "birds.ppt"  # its preview makes it large
    (HERE / "birds.ppt.gz").write_bytes(gzip.compress(slides.read_bytes(), mtime=0))
    slides.unlink()
    print_scripts(scratch, office)
    for name, password in (("owner-password", ""), ("locked", "user")):
        encrypt = ["qpdf", "--encrypt", password, "owner", "256", "--extract=n", "--"]
        subprocess.run([*encrypt, HERE / "birds.pdf", HERE / f"{name}.pdf"], check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
