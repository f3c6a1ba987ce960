"""Read the binary Office formats, .doc, .xls, .xlsb and .ppt, with office_oxide."""

from __future__ import annotations

import base64
import io
import re
import struct
from typing import Any

import olefile
from office_oxide import Document, OfficeOxideError

from longinus.extract.documents import records
from longinus.extract.documents.blocks import Blocks, Part
from longinus.model import Gap, Reason, Unreadable

_MAIN_STREAMS = {"WordDocument": "doc", "Workbook": "xls", "Book": "xls", "PowerPoint Document": "ppt"}
_INSTALLER = bytes.fromhex("84100c0000000000c000000000000046")  # the class of a Windows Installer package
_DAMAGE = (OSError, ValueError, LookupError, OverflowError, TypeError, struct.error)
_CUT = re.compile(r"\[.*(?:not shown|character budget).*\]")  # how the library says that it stopped early
_WRAPPED = ("CONTENTS", "Package")  # the streams in which an embedded object keeps a whole file


def read_compound_file(body: bytes, blocks: Blocks) -> None:
    """The container of the old formats, of today's when they are locked, and of embedded objects."""
    try:
        with olefile.OleFileIO(io.BytesIO(body)) as file:
            streams = file.listdir()
            name = next((each for each in (*_MAIN_STREAMS, *_WRAPPED) if file.exists(each)), None)
            main = file.openstream(name).read() if name else b""
    except _DAMAGE:
        streams, name = [], None
    if name in _WRAPPED:
        blocks.parts.append(Part("", main))
    elif name:
        kind = _MAIN_STREAMS[name]
        read_binary(body, kind, blocks, records.MORE_TEXT[kind](main) if kind in records.MORE_TEXT else [])
        if _has_objects(streams) or (kind == "ppt" and records.has_objects(main)):
            blocks.gap = blocks.gap or Gap(Reason.NO_TEXT, "an object that is embedded in the document is not read")
    elif ["Equation Native"] not in streams:
        raise _refusal(body, bool(streams))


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


def read_binary(body: bytes, kind: Any, blocks: Blocks, more: list[tuple[int | None, str]]) -> None:
    """`more` are texts that the library may pass over, each with the index of its sheet or slide."""
    try:
        document = Document.from_bytes(body, kind).to_ir()
    except OfficeOxideError as error:
        locked = "encrypted" in str(error)
        detail = "the document is locked with a password" if locked else f"the document is broken or too old: {error}"
        raise Unreadable(Reason.UNSUPPORTED, detail) from None
    sections = document["sections"]
    if not sections and kind != "doc":
        raise Unreadable(Reason.UNSUPPORTED, "the document is broken: it has no sheet or slide")
    places: dict[int | None, str] = {}
    has_text = False
    for n, section in enumerate(sections):
        if kind != "doc":
            places[n] = f"slide {n + 1}" if kind == "ppt" else f"sheet {section.get('title', n + 1)}"
            blocks.enter(places[n])
        if kind.startswith("xls"):
            blocks.add(section.get("title", ""))
        start = len(blocks.lines)
        _add(section.pop("elements"), blocks)
        has_text = has_text or any(blocks.lines[start:])
        _add(section, blocks)  # headers and footers
    if not has_text:
        blocks.mark_scans()
    if document["metadata"].get("text_truncated") or any(map(_CUT.fullmatch, blocks.lines)):
        blocks.gap = Gap(Reason.TRUNCATED, "some of the document's text could not be taken from it")
    known = set(blocks.lines)
    for index, text in more:
        blocks.enter(places.get(index))
        for line in text.splitlines():
            blocks.add(line if line.strip() not in known else "")
    # For want of a title, the library gives the name of the first sheet or slide.
    title = document["metadata"].get("title") or ""
    blocks.title = "" if sections and title == sections[0].get("title") else title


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
