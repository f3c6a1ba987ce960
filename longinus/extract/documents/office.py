"""Read DOCX, XLSX and PPTX: find the parts that hold text by following their relationships."""

from __future__ import annotations

import posixpath
from functools import partial
from itertools import count
from typing import NamedTuple
from urllib.parse import unquote

from longinus.extract.documents.blocks import Blocks, InnerFile, one_line
from longinus.extract.documents.legacy import read_cells
from longinus.extract.documents.paragraphs import read_paragraphs
from longinus.extract.documents.records import in_binary_part, sheet_names
from longinus.extract.documents.sheets import WorkbookTables, read_sheet, read_workbook
from longinus.extract.documents.zipped import START, Package, local_name
from longinus.model import Gap, Reason, Unreadable

_PROPERTIES = {
    "core-properties": "docProps/core.xml",
    "extended-properties": "docProps/app.xml",
    "custom-properties": "docProps/custom.xml",
}
_USUAL_MAIN_PARTS = ("word/document.xml", "xl/workbook.xml", "ppt/presentation.xml", "xl/workbook.bin")
_SHEETS = {"worksheet", "chartsheet", "dialogsheet", "xlMacrosheet", "xlIntlMacrosheet"}
# Left out are the parts that only repeat another, such as diagramDrawing, and those that nobody sees.
_WITH_TEXT = {
    *("header", "footer", "footnotes", "endnotes", "comments", "threadedComment"),
    *("notesSlide", "drawing", "chart", "chartEx", "chartUserShapes", "diagramData"),
}
# What shows through from behind a slide. A master also names all its layouts, used or not.
_BACKDROPS = {("slide", "slideLayout"), ("slideLayout", "slideMaster")}
_PICTURES = {"image", "oleObject", "package"}


class _Relationship(NamedTuple):
    kind: str
    target: str  # a part's name, or an address if `external`
    external: bool


def read_office(package: Package, blocks: Blocks) -> bool:
    """False if the zip is some other thing than an Office document."""
    top = _relationships(package, "").values()
    main = next((found.target for found in top if found.kind == "officeDocument"), None)
    main = main or next((part for part in _USUAL_MAIN_PARTS if part in package), None)
    if main is None:
        if any(found.kind in ("document", "fixedrepresentation") for found in top):
            raise Unreadable(Reason.UNSUPPORTED, "Visio and XPS documents are not read")
        return False

    reader = _PartReader(package, blocks)
    root = "binary" if main.lower().endswith(".bin") else next(package.events(main)).tag
    if root == "binary":
        reader.read_binary(main)
    elif root == "document":
        reader.read("document", main)
    elif root in ("workbook", "presentation"):
        reader.read_listed(main)
    else:
        raise Unreadable(Reason.UNSUPPORTED, f"Office documents of the kind <{root}> are not read")

    if reader.has_pictures and not reader.has_text:
        blocks.mark_scans()
        if not (blocks.pictures or blocks.parts):
            blocks.gap = Gap(Reason.NO_TEXT, blocks.scans)
    named = {found.kind: found.target for found in top}
    blocks.title, blocks.properties = package.properties(*(named.get(*each) for each in _PROPERTIES.items()))
    return True


class _PartReader:
    """Reads each part once, and right after it the parts that belong to it."""

    def __init__(self, package: Package, blocks: Blocks) -> None:
        self.package, self.blocks = package, blocks
        self.has_text = self.has_pictures = False
        self._seen: set[str] = set()
        self._workbook = WorkbookTables()

    def read_listed(self, main: str) -> None:
        """Read the sheets or slides in the order that their reader sees, which is not that of their names."""
        related = _relationships(self.package, main)
        parts = {found.kind: found.target for found in related.values() if found.target in self.package}
        if any(found.kind in _SHEETS for found in related.values()):
            self._workbook = read_workbook(self.package, main, parts.get("sharedStrings"), parts.get("styles"))
        slides = count(1)
        for kind, tag, attributes, _ in self.package.events(main, _keep_relationship_id):
            if kind == START and tag in ("sheet", "sldId") and "r:id" in attributes:
                name = one_line(attributes.get("name", ""))
                self.blocks.enter(f"sheet {name}" if tag == "sheet" else f"slide {next(slides)}")
                self.blocks.add(name)
                if found := related.get(attributes["r:id"]):
                    self.read(found.kind, found.target)
                else:
                    self.blocks.gap = Gap(Reason.TRUNCATED, "a sheet or slide is missing from the file")
        self.blocks.enter(None)
        for found in related.values():
            if found.kind in _SHEETS or found.kind == "slide":
                self.read(found.kind, found.target)

    def read_binary(self, main: str) -> None:
        """The library reads the cells of an .xlsb file. What surrounds them is found as in any other workbook."""
        self.package.check_size()
        self.has_text = read_cells(self.package.body, "xlsx", sheet_names(self.package.read(main)), self.blocks)
        self.blocks.enter(None)
        for found in _relationships(self.package, main).values():
            if found.kind in _SHEETS:
                self.read(found.kind, found.target)

    def read(self, kind: str, part: str) -> None:
        waiting = [(kind, part)]
        while waiting:
            kind, part = waiting.pop()
            if part.lower() in self._seen:
                continue
            self._seen.add(part.lower())
            if part in self.package:
                self._read_text(kind, part)
                waiting += reversed(self._follow(kind, part))
            else:
                self.blocks.gap = Gap(Reason.TRUNCATED, f"{part} is missing from the file")

    def _read_text(self, kind: str, part: str) -> None:
        start = len(self.blocks.lines)
        if part.lower().endswith(".bin"):
            for text in in_binary_part(self.package.read(part)):
                self.blocks.add(text)
        elif kind in _SHEETS:
            read_sheet(self.package.events(part), self._workbook, self.blocks)
        else:
            read_paragraphs(self.package.events(part), self.blocks, backdrop=kind in ("slideLayout", "slideMaster"))
        # Page numbers and logos around a scan don't make it readable.
        if kind not in ("header", "footer", "slideLayout", "slideMaster") and any(self.blocks.lines[start:]):
            self.has_text = True

    def _follow(self, kind: str, part: str) -> list[tuple[str, str]]:
        parts = []
        for found in _relationships(self.package, part).values():
            if found.kind in _PICTURES:
                self.has_pictures = True
                self._take(found, kind)
            elif found.external:
                if found.kind == "hyperlink":
                    self.blocks.links.append(found.target)
            elif found.kind == "aFChunk":
                self._take(found, kind)
            elif found.kind in _WITH_TEXT or (kind, found.kind) in _BACKDROPS:
                parts.append((found.kind, found.target))
        return parts

    def _take(self, found: _Relationship, owner: str) -> None:
        """A picture, or a whole file. The workbook behind a chart is not shown."""
        part = found.target
        if found.external or part.lower() in self._seen or owner.startswith("chart"):
            return
        self._seen.add(part.lower())
        if found.kind == "image":
            if part in self.package:
                self.blocks.add_picture(partial(self.package.read, part))
        elif part in self.package:
            self.blocks.parts.append(InnerFile(posixpath.basename(part), self.package.read(part)))
        else:
            self.blocks.gap = Gap(Reason.NO_TEXT, f"the document includes {part}, which is missing from the file")


def _relationships(package: Package, part: str) -> dict[str, _Relationship]:
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    related = {}
    for entry in package.elements(listing, "Relationship") if listing in package else ():
        target, external = entry.get("Target", ""), entry.get("TargetMode") == "External"
        if not external:
            target = posixpath.join("/", folder, unquote(target).replace("\\", "/"))
            target = posixpath.normpath(target).lstrip("/")
        # Only the last word of a type is the same in the strict and the transitional format.
        related[entry.get("Id", "")] = _Relationship(entry.get("Type", "").rpartition("/")[2], target, external)
    return related


def _keep_relationship_id(name: str) -> str:
    return "r:id" if name.endswith("relationships id") else local_name(name)
