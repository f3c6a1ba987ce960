"""Build the smallest documents that show one thing each."""

import io
import posixpath
import zipfile
from xml.sax.saxutils import quoteattr

from longinus.query.sections import SectionedText

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
OFFICE = " ".join(
    [f'xmlns:{prefix}="http://schemas.example/{prefix}"' for prefix in ("w", "a", "p", "c", "mc", "v", "dgm")]
    + [f'xmlns:r="{RELATIONSHIPS}"']
)
OPENDOCUMENT = " ".join(
    [
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in {"draw": "drawing", "svg": "svg-compatible"}.items()
    ]
    + [f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table")]
    + ['xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xlink="http://www.w3.org/1999/xlink"']
)
PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "


def where(content, phrase):
    """The place that a hit on `phrase` would be given."""
    return SectionedText(content.text, content.sections).section_at(content.text.index(phrase)).where


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def xml(root, inside):
    return f"<{root} {OFFICE}>{inside}</{root}>"


def related(part, *targets):
    """The relationships of `part`, r0, r1 and so on, each given as (kind, target)."""
    entries = "".join(
        f'<Relationship Id="r{n}" Type="{RELATIONSHIPS}/{kind}" Target={quoteattr(target)}'
        + (' TargetMode="External"/>' if kind == "hyperlink" else "/>")
        for n, (kind, target) in enumerate(targets)
    )
    folder, name = posixpath.split(part)
    return {posixpath.join(folder, "_rels", f"{name}.rels"): f"<Relationships>{entries}</Relationships>"}


def office(main, content, *targets, parts=None):
    return zipped({main: content} | related("", ("officeDocument", main)) | related(main, *targets) | (parts or {}))


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def paragraph(text):
    return f"<w:p>{run(text)}</w:p>"


def drawn(text):
    return f"<a:p><a:r><a:t>{text}</a:t></a:r></a:p>"


def docx(body, *targets, parts=None):
    return office("word/document.xml", xml("w:document", f"<w:body>{body}</w:body>"), *targets, parts=parts)


def xlsx(cells, strings="", after="", parts=None):
    return office(
        "xl/workbook.xml",
        xml("workbook", '<sheets><sheet name="Prices" r:id="r0"/></sheets>'),
        ("worksheet", "sheet.xml"),
        ("sharedStrings", "/xl/strings.xml"),
        parts={
            "xl/sheet.xml": xml("worksheet", f"<sheetData><row>{cells}</row></sheetData>{after}"),
            "xl/strings.xml": xml("sst", strings),
        }
        | (parts or {}),
    )


def opendocument_part(body):
    return f"<office:document-content {OPENDOCUMENT}><office:body>{body}</office:body></office:document-content>"


def opendocument(body, kind="text", parts=None):
    content = opendocument_part(f"<office:{kind}>{body}</office:{kind}>")
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content} | (parts or {}))


def lines(*texts):
    """What a PDF page holds to show these lines."""
    return "BT /F 12 Tf 14 TL 72 720 Td " + " ".join(f"({text}) Tj T*" for text in texts) + " ET "


def pdf(*pages, annotations="", catalog="", info="", font="/Encoding /WinAnsiEncoding", objects=()):
    """`objects` are numbered from 4, and the pages follow them. `annotations` are on every page."""
    first = 4 + len(objects)
    kids = " ".join(f"{first + 2 * n} 0 R" for n in range(len(pages)))
    everything = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        f"<< {info} >>",
        *objects,
    ]
    for n, page in enumerate(pages):
        everything += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {first + 2 * n + 1} 0 R "
            f"/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica {font} >> >> >> "
            f"/Annots [{annotations}] >>",
            stream(page),
        ]
    body, table = "%PDF-1.7\n", "0000000000 65535 f \n"
    for n, content in enumerate(everything, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{n} 0 obj\n{content}\nendobj\n"
    size = len(everything) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R /Info 3 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{table}{trailer}".encode("latin-1")


def stream(content, entries=""):
    return f"<< /Length {len(content)} {entries} >>\nstream\n{content}\nendstream"
