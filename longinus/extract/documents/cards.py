"""Read iCalendar and vCard files, which share their syntax, as a calendar or an address book shows them."""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from longinus.extract.documents.blocks import Blocks, InnerFile, addresses_in
from longinus.extract.formats import decode
from longinus.extract.html import read_html
from longinus.model import PASSING

# Any other is shown, since programs add properties of their own.
_NOT_SHOWN = re.compile(
    r"BEGIN|END|VERSION|PRODID|UID|DTSTAMP|CREATED|LAST-MODIFIED|REV|SEQUENCE|CLASS|METHOD|CALSCALE|TRANSP|ACTION"
    r"|TRIGGER|RRULE|TZ.*|X-(?:MICROSOFT|MS|LIC)-.*"
)
_QUOTED_PRINTABLE = re.compile(rb"^[^:\n]{0,200}QUOTED-PRINTABLE[^:\n]*:(?:.*=\n)+", re.I | re.M)
_PROPERTY = re.compile(r'(?:[\w-]+\.)?([\w-]+)(;(?:"[^"]*"|[^":])*)?:(.*)', re.S)
_PARAMETER = re.compile(r';([\w-]+)(?:=(?:"([^"]*)"|([^;]*)))?')
_FIELD = re.compile(r"(?:\\.|[^\\;])*;", re.S)
_MOMENT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)\d\dZ?)?")


class _Property(NamedTuple):
    name: str
    parameters: dict[str, str]
    value: str

    def is_encoded(self, *encodings: str) -> bool:
        """Version 2.1 of vCard may name an encoding with no `ENCODING=` before it."""
        return any(each in self.parameters or self.parameters.get("ENCODING", "").upper() == each for each in encodings)


def read_cards(body: bytes, blocks: Blocks) -> None:
    for each in _properties(body):
        if each.is_encoded("B", "BASE64") or each.value.startswith("data:"):
            _add_file(each, blocks)
        elif each.name == "X-WR-CALNAME":
            blocks.title = _unescaped(each.value)
        elif each.name == "X-ALT-DESC":
            described = read_html(_unescaped(each.value), "").content
            blocks.add_other_reading(described.text.replace(PASSING, ""))
            blocks.links += [link.url for link in described.links]
        elif each.name == "N":
            family, given, middle, prefix, suffix = [*_fields(each.value), "", "", "", ""][:5]
            blocks.add_other_reading(" ".join(f"{prefix} {given} {middle} {family} {suffix}".split()))
        elif not _NOT_SHOWN.fullmatch(each.name):
            _add_text(each, blocks)


def _properties(body: bytes) -> Iterator[_Property]:
    if b"\0" in body[:100]:
        body = decode(body, markup=False)[0].encode()
    # Lines are joined before they are decoded, since a fold may cut a character in two.
    body = _QUOTED_PRINTABLE.sub(lambda lines: lines[0].replace(b"=\n", b""), re.sub(rb"\r+\n?", b"\n", body))
    for line in decode(re.sub(rb"\n[ \t]", b"", body), markup=False)[0].split("\n"):
        if not (found := _PROPERTY.match(line)):
            yield _Property("", {}, line)  # some programs break a description without folding it
            continue
        parameters = {name.upper(): quoted or bare for name, quoted, bare in _PARAMETER.findall(found[2] or "")}
        each = _Property(found[1].upper(), parameters, found[3])
        if each.is_encoded("QUOTED-PRINTABLE"):
            kind = f"text/plain; charset={parameters.get('CHARSET', '')}"
            each = each._replace(value=decode(binascii.a2b_qp(each.value.encode()), kind, markup=False)[0])
        yield each


def _add_text(each: _Property, blocks: Blocks) -> None:
    if each.name in ("ADR", "ORG"):
        text = ", ".join(filter(None, _fields(each.value)))
    elif moment := each.name in ("DTSTART", "DTEND", "DUE", "BDAY") and _MOMENT.fullmatch(each.value):
        text = "{}-{}-{} {}:{}".format(*moment.groups("")).removesuffix(" :")
    else:
        text = re.sub(r"(?i)^(?:mailto|tel):", "", _unescaped(each.value))
    for line in (each.parameters.get("CN", ""), *text.split("\n")):
        blocks.add(line)
    blocks.add_other_reading(_unescaped(each.parameters.get("LABEL", "")))
    if each.name not in ("PHOTO", "LOGO", "IMAGE"):
        blocks.links += addresses_in(text)


def _add_file(each: _Property, blocks: Blocks) -> None:
    """A portrait or a key has no text to read."""
    if each.name == "ATTACH":
        name = next((value for key, value in each.parameters.items() if key.endswith("FILENAME")), "attachment")
        with suppress(ValueError):
            blocks.parts.append(InnerFile(name, binascii.a2b_base64(each.value.rpartition(",")[2] + "==")))


def _fields(value: str) -> list[str]:
    return [_unescaped(field[:-1]).strip() for field in _FIELD.findall(value + " ;")]


def _unescaped(value: str) -> str:
    return re.sub(r"\\([nN,;:\\])", lambda escape: "\n" if escape[1] in "nN" else escape[1], value)
