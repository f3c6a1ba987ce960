"""Read OpenDocument text, spreadsheets, slides and drawings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from longinus.cells import formula_links
from longinus.extract.documents.blocks import Blocks, InnerFile, one_line
from longinus.extract.documents.zipped import END, TEXT, Event, Package, skip
from longinus.model import Gap, Reason, Unreadable
from longinus.rules.extensions import PICTURE_EXTENSIONS

_BLOCKS = {"text:p", "text:h", "text:ruby-text", "MathML:math"}
_SPACES = {"text:s", "text:tab", "text:tab-stop", "text:line-break"}
_UNSEEN = {
    *("text:tracked-changes", "table:tracked-changes", "text:note-citation", "text:script", "office:binary-data"),
    *("svg:title", "svg:desc", "dc:creator", "dc:date", "meta:date-string", "meta:creator-initials"),
    *("text:sender-initials", "loext:sender-initials", "MathML:annotation"),
}
_DRAWN = ("pictures/", "media/", "objectreplacements/")
_STILL = PICTURE_EXTENSIONS | {"wmf", "emf"}
_LINKS = {"text:a", "draw:a", "presentation:event-listener", "draw:area-rectangle", "draw:area-circle"}
# Slides keep the text of their headers and footers outside any paragraph.
_BLOCKS |= {"presentation:header-decl", "presentation:footer-decl", "presentation:date-time-decl"}


def read_opendocument(package: Package, blocks: Blocks) -> None:
    if _is_locked(package):
        raise Unreadable(Reason.UNSUPPORTED, "the document is locked with a password")
    if package.head("mimetype").strip().endswith((b".base", b".database")):
        raise Unreadable(Reason.UNSUPPORTED, "OpenDocument databases are not read")
    has_text = _read_part(package.events("content.xml", _prefixed), blocks)
    blocks.enter(None)
    # Charts, formulas and embedded documents each have a folder.
    for part in package:
        if part.endswith("/content.xml") and package.head(part):
            has_text |= _read_part(package.events(part, _prefixed), blocks)
    if "styles.xml" in package:  # headers, footers and master slides
        _read_part(package.events("styles.xml", _prefixed), blocks)
    for part in package:
        if part.startswith(_DRAWN) and part.rpartition(".")[2] in _STILL:
            blocks.add_picture(partial(package.read, part))
    # An object of another program is one file, where one of our own kind is a folder.
    blocks.parts += [InnerFile("", package.read(part)) for part in package if re.fullmatch(r"object ?\d+", part)]
    if not has_text:
        blocks.mark_scans()
        if not (blocks.pictures or blocks.parts) and any(part.startswith(_DRAWN) for part in package):
            blocks.gap = Gap(Reason.NO_TEXT, blocks.scans)
    blocks.title, blocks.properties = package.properties("meta.xml")


def _is_locked(package: Package) -> bool:
    manifest = "META-INF/manifest.xml"
    return "encrypted-package" in package or (
        manifest in package and bool(package.elements(manifest, "encryption-data"))
    )


def _read_part(events: Iterator[Event], blocks: Blocks) -> bool:
    """Add a part's text, and say whether there was any besides the names of sheets."""
    has_text = in_spreadsheet = in_master = False
    unit, count = "page", 0
    for kind, tag, attributes, text in events:
        if kind == TEXT:
            # White space between the parts of a frame or a note is only the file's indentation.
            if text.strip() or not tag.startswith(("draw:", "office:", "text:note")):
                blocks.write(text)
                has_text = has_text or bool(text.strip())
        elif kind == END:
            if tag in _BLOCKS:
                blocks.close()
        elif tag in _UNSEEN or (in_master and _is_unused(attributes)):
            skip(events)
        elif tag == "table:table" and in_spreadsheet:
            blocks.enter(f"sheet {one_line(attributes.get('table:name', ''))}")
            blocks.add(attributes.get("table:name", ""))
        elif tag == "draw:page":
            count += 1
            blocks.enter(f"{unit} {count}")
        elif tag == "office:presentation":
            unit = "slide"
        elif tag == "office:spreadsheet":
            in_spreadsheet = True
        elif tag == "office:master-styles":
            in_master = True
        else:
            _start_element(tag, attributes, blocks)
    return has_text


def _start_element(tag: str, attributes: dict[str, str], blocks: Blocks) -> None:
    if tag in _BLOCKS:
        blocks.open()
    elif tag in _SPACES:
        blocks.write(" ")
    elif tag in _LINKS:
        if not (url := attributes.get("xlink:href", "")).startswith("#"):
            blocks.links.append(url)
    elif tag == "table:table-cell":
        blocks.links += formula_links(attributes.get("table:formula", ""))
    elif tag.startswith("form:"):
        blocks.add(attributes.get("form:label", ""))
        blocks.add(attributes.get("form:current-value", ""))


def _is_unused(attributes: dict[str, str]) -> bool:
    """Is this a master slide's prompt to the author, or a header that is switched off?"""
    return (
        attributes.get("presentation:placeholder") == "true"
        or attributes.get("presentation:class") in ("title", "outline", "subtitle", "notes", "page-number")
        or attributes.get("style:display") == "false"
    )


@lru_cache(maxsize=4096)
def _prefixed(name: str) -> str:
    """A name with its usual prefix, whichever the file uses: text:date is shown, and dc:date is not."""
    namespace, _, local = name.rpartition(" ")
    if namespace.startswith("urn:"):  # urn:oasis:names:tc:opendocument:xmlns:text:1.0
        word = namespace.rpartition(":")[0].rpartition(":")[2]
    else:  # http://www.w3.org/1999/xlink
        word = "dc" if "/dc/" in namespace else namespace.rpartition("/")[2]
    return {"drawing": "draw", "svg-compatible": "svg"}.get(word, word) + ":" + local
