"""Read the binary Office formats, .doc, .xls, .xlsb and .ppt, with office_oxide."""

from __future__ import annotations

import base64
import io
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import olefile

from longinus.extract.documents import records
from longinus.extract.documents.blocks import Blocks, InnerFile, one_line
from longinus.model import Gap, Reason, Unreadable, how_to_install

if TYPE_CHECKING:
    from office_oxide import Document

_MAIN_STREAMS = {"WordDocument": "doc", "Workbook": "xls", "Book": "xls", "PowerPoint Document": "ppt"}
_INSTALLER = bytes.fromhex("84100c0000000000c000000000000046")  # the class of a Windows Installer package
_DAMAGE = (OSError, ValueError, LookupError, OverflowError, TypeError, struct.error)
_CUT = re.compile(r"\[.*(?:not shown|character budget).*\]")  # how the library says that it stopped early
_CUT_SHORT = Gap(Reason.TRUNCATED, "some of the document's text could not be taken from it")
_COMMENT = re.compile(r"^[A-Z]{1,3}\d+ \([^\t]*?\): ")  # its cell and its author
_PROPERTIES = "title subject author keywords comments template last_saved_by category manager company".split()
_WRAPPED = ("CONTENTS", "Package")  # the streams in which an embedded object keeps a whole file


def lack() -> str | None:
    """What the user must do before these formats can be read."""
    if find_spec("office_oxide"):
        return None
    return (
        "the old Office formats need office-oxide; run `longinus doctor --install`. If that finds no wheel for this "
        f"system, install Rust, which builds one. {how_to_install('office')}"
    )


def read_compound_file(body: bytes, blocks: Blocks) -> None:
    """The container of the old formats, of today's when they are locked, and of embedded objects."""
    try:
        with olefile.OleFileIO(io.BytesIO(body)) as file:
            streams = file.listdir()
            name = next((each for each in (*_MAIN_STREAMS, *_WRAPPED) if file.exists(each)), None)
            main = file.openstream(name).read() if name else b""
            title, *properties = _properties(file)
    except _DAMAGE:
        streams, name = [], None
    if name in _WRAPPED:
        blocks.parts.append(InnerFile("", main))
    elif name:
        kind, blocks.title, blocks.properties = _MAIN_STREAMS[name], title, properties
        if kind == "xls":
            _read_workbook(body, main, blocks)
        else:
            _read_tree(body, kind, blocks)
            _add_unknown(records.in_presentation(main) if kind == "ppt" else [], blocks)
        if _has_objects(streams) or (kind == "ppt" and records.has_objects(main)):
            blocks.gap = blocks.gap or Gap(Reason.NO_TEXT, "an object that is embedded in the document is not read")
    elif ["Equation Native"] not in streams:
        raise _refusal(body, bool(streams))


def _properties(file: olefile.OleFileIO) -> list[str]:
    """The title comes first. A document is worth reading without them."""
    try:
        about = file.get_metadata()
        encoding, values = f"cp{(about.codepage or 1252) & 0xFFFF}", (getattr(about, name) for name in _PROPERTIES)
        return [str(each, encoding, "replace") if isinstance(each, bytes) else str(each or "") for each in values]
    except _DAMAGE:
        return [""]


def _has_objects(streams: list[list[str]]) -> bool:
    """Formulas and the controls of a form aside."""
    objects = {tuple(path[:-1]) for path in streams if path[0] == "ObjectPool" or path[0].startswith("MBD")}
    return any([*each, "Equation Native"] not in streams and [*each, "\3OCXNAME"] not in streams for each in objects)


def _refusal(body: bytes, is_whole: bool) -> Unreadable:
    if "EncryptedPackage\0".encode("utf-16-le") in body:
        return Unreadable(Reason.UNSUPPORTED, "the document is locked with a password")
    if _INSTALLER in body:
        return Unreadable(Reason.MEDIA, "")
    if is_whole:
        return Unreadable(Reason.UNSUPPORTED, "it is a file of a program other than Word, Excel and PowerPoint")
    return Unreadable(Reason.UNSUPPORTED, "the document is broken or cut short")


@contextmanager
def _opened(body: bytes, kind: Any, blocks: Blocks) -> Iterator[Document]:
    if advice := lack():
        raise Unreadable(Reason.UNSUPPORTED, advice)
    from office_oxide import Document, OfficeOxideError

    try:
        yield Document.from_bytes(body, kind)
    except OfficeOxideError as error:
        locked = "encrypted" in str(error)
        detail = "the document is locked with a password" if locked else f"the document is broken or too old: {error}"
        raise Unreadable(Reason.UNSUPPORTED, detail) from None
    if any(_CUT.fullmatch(line) for line in blocks.lines if line[:1] == "["):
        blocks.gap = _CUT_SHORT


def _read_workbook(body: bytes, stream: bytes, blocks: Blocks) -> None:
    found = records.in_workbook(stream)
    has_text = read_cells(body, "xls", found.sheets, blocks)
    _add_unknown(found.texts, blocks)
    blocks.enter(None)
    blocks.links += found.links
    for file in found.pictures:
        blocks.add_picture(file)
    if not has_text:
        blocks.mark_scans()


def read_cells(body: bytes, kind: str, sheets: list[str], blocks: Blocks) -> bool:
    """Whether there were any. They come as plain text, since the library's tree takes 50 times as long."""
    has_text, to_come, last = False, list(sheets), ""
    with _opened(body, kind, blocks) as document:
        for row in document.plain_text().split("\n"):
            if not last and row in to_come:
                del to_come[: to_come.index(row) + 1]
                blocks.enter(f"sheet {one_line(row)}")
            else:
                has_text = has_text or bool(row.strip())
            for cell in _COMMENT.sub("", row).split("\t"):
                blocks.add(cell)
            last = row
    if not sheets:
        raise Unreadable(Reason.UNSUPPORTED, "the document is broken: it has no sheet")
    return has_text


def _read_tree(body: bytes, kind: str, blocks: Blocks) -> None:
    with _opened(body, kind, blocks) as document:
        tree, has_text = document.to_ir(), False
        for n, section in enumerate(tree["sections"], 1):
            blocks.enter(f"slide {n}" if kind == "ppt" else None)
            start = len(blocks.lines)
            _add(section.pop("elements", []), blocks)
            has_text = has_text or any(blocks.lines[start:])
            _add(section, blocks)  # headers and footers
    if not has_text:
        blocks.mark_scans()
    if tree["metadata"].get("text_truncated"):
        blocks.gap = _CUT_SHORT


def _add_unknown(texts: records.Texts, blocks: Blocks) -> None:
    """The library may have given some of them already."""
    known = set(blocks.lines) if texts else ()
    for where, text in texts:
        blocks.enter(where and one_line(where))
        for line in map(one_line, text.splitlines()):
            blocks.add(line if line not in known else "")


def _add(node: Any, blocks: Blocks) -> None:
    """Any node of the library's tree that is not a piece of a line is a block."""
    if isinstance(node, list):
        for each in node:
            _add(each, blocks)
    elif isinstance(node, dict):
        if link := node.get("hyperlink"):
            blocks.links += [link] * (not link.startswith("#"))
        kind = node.get("type")
        if kind == "text":
            blocks.write(node["text"])
        elif kind == "line_break":
            blocks.write(" ")
        elif kind == "image":
            blocks.add_picture(base64.b64decode(node.get("data") or ""))
        else:
            blocks.open()
            for value in node.values():
                _add(value, blocks)
            blocks.close()
