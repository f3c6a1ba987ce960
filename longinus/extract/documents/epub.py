"""Read an EPUB book, whose chapters are web pages."""

from __future__ import annotations

import posixpath
from dataclasses import replace
from functools import partial
from urllib.parse import unquote

from longinus.extract.documents.blocks import Blocks
from longinus.extract.documents.zipped import Package
from longinus.extract.formats import decode
from longinus.extract.html import from_xhtml, read_html
from longinus.model import Gap, Reason, Unreadable

CONTAINER = "META-INF/container.xml"
_ENCRYPTION = "META-INF/encryption.xml"


def read_epub(package: Package, blocks: Blocks) -> None:
    listing = next((each.get("full-path", "") for each in package.elements(CONTAINER, "rootfile")), "")
    items = {each.get("id"): each for each in package.elements(listing, "item")}
    # Fonts may be scrambled in a book that is not locked.
    locked = package.elements(_ENCRYPTION, "CipherReference") if _ENCRYPTION in package else []
    if any(each.get("URI", "").endswith(("html", ".htm", ".xml")) for each in locked):
        raise Unreadable(Reason.UNSUPPORTED, "the book is locked against copying")
    in_order = dict.fromkeys([*(each.get("idref") for each in package.elements(listing, "itemref")), *items])
    for item in filter(None, map(items.get, in_order)):
        kind = item.get("media-type", "")
        part = posixpath.normpath(posixpath.join(posixpath.dirname(listing), unquote(item.get("href", ""))))
        if kind.endswith(("html", "html+xml", "svg+xml")):
            _add_chapter(package, part, blocks)
        elif kind.startswith("image/") and part in package:
            blocks.add_picture(partial(package.read, part))
    if not any(blocks.lines):
        blocks.mark_scans()
    blocks.title, blocks.properties = package.properties(listing)


def _add_chapter(package: Package, part: str, blocks: Blocks) -> None:
    if part not in package:
        blocks.gap = Gap(Reason.TRUNCATED, f"{part} is missing from the file")
        return
    # With no address of its own, it keeps only the links that lead out of the book.
    chapter = read_html(from_xhtml(decode(package.read(part))[0]), "").content
    blocks.include(replace(chapter, text=chapter.text.removeprefix(chapter.title).lstrip("\n"), gap=None))
