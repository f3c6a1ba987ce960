"""Read the XML parts of a zip file as streams, in bounded time and memory."""

from __future__ import annotations

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote
from xml.parsers import expat

from longinus.model import Reason, Unreadable

MAX_INFLATED = 400_000_000  # bytes, over all the parts that are read
MAX_DEPTH = 2_000

_CHUNK = 1 << 18
# What zipfile raises for damage depends on where in the file it is.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, LookupError, OverflowError, RuntimeError)
_NO_ATTRIBUTES: dict[str, str] = {}

START, TEXT, END = range(3)


class Event(NamedTuple):
    """An element starts, ends, or has a piece of text directly inside it."""

    kind: int
    tag: str
    attributes: dict[str, str] = _NO_ATTRIBUTES
    text: str = ""


@lru_cache(maxsize=4096)
def local_name(name: str) -> str:
    """A name without its namespace, which differs between versions of one format."""
    return name.rpartition(" ")[2]


class Package:
    """A zip file whose parts are named without regard to case, as Office names them."""

    def __init__(self, body: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(body))
        except _DAMAGE as error:
            raise Unreadable(Reason.UNSUPPORTED, f"the zip file is broken or cut short: {error}") from None
        self.body, self.entries = body, self._zip.infolist()
        self._parts = {_key(entry.filename): entry for entry in self.entries}
        self._inflated = 0

    def __contains__(self, part: str) -> bool:
        return _key(part) in self._parts

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def head(self, part: str) -> bytes:
        """The first bytes of a part, or none if there is no such part."""
        return next(self._chunks(part), b"") if part in self else b""

    def check_size(self) -> None:
        """For a file that a library is to inflate."""
        self._count(sum(entry.file_size for entry in self.entries))

    def read(self, part: str) -> bytes:
        return b"".join(self._chunks(part))

    def unpack(self, entry: zipfile.ZipInfo) -> bytes:
        """An archive may have two files whose names differ only by case."""
        return b"".join(self._inflate(entry))

    def events(self, part: str, rename: Callable[[str], str] = local_name) -> Iterator[Event]:
        """Parse a part. `rename` gets each name of an element or attribute as "namespace local"."""
        ready: list[Event] = []
        path: list[str] = []

        def start(name: str, attributes: dict[str, str]) -> None:
            if len(path) >= MAX_DEPTH:
                raise Unreadable(Reason.TOO_LARGE, f"{part} nests more than {MAX_DEPTH:,} elements deep")
            path.append(rename(name))
            ready.append(Event(START, path[-1], {rename(key): value for key, value in attributes.items()}))

        def refuse_entity(*_: object) -> None:
            raise Unreadable(Reason.UNSUPPORTED, f"{part} declares XML entities, which no office program writes")

        parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler = start
        parser.EndElementHandler = lambda _: ready.append(Event(END, path.pop()))
        parser.CharacterDataHandler = lambda text: ready.append(Event(TEXT, path[-1], _NO_ATTRIBUTES, text))
        parser.EntityDeclHandler = refuse_entity
        try:
            for chunk in self._chunks(part):
                parser.Parse(chunk, False)
                yield from ready
                ready.clear()
            parser.Parse(b"", True)
            yield from ready
        except (expat.ExpatError, ValueError, LookupError) as error:
            raise Unreadable(Reason.UNSUPPORTED, f"the document is broken: {part}: {error}") from None

    def elements(self, part: str, tag: str) -> list[dict[str, str]]:
        """The attributes of each element of that name."""
        return [event.attributes for event in self.events(part) if event.kind == START and event.tag == tag]

    def properties(self, *parts: str) -> tuple[str, list[str]]:
        """The title and all the values in some parts of metadata. A document is worth reading without them."""
        title, values = "", [""]
        for part in parts:
            try:
                for event in self.events(part):
                    title += event.text if event.tag == "title" else ""
                    if event.kind == TEXT:
                        values[-1] += event.text
                    else:
                        values.append(event.attributes.get("content", ""))  # where an EPUB's <meta> has its value
            except Unreadable as error:
                if error.reason is Reason.TOO_LARGE:
                    raise
        return title, values

    def _chunks(self, part: str) -> Iterator[bytes]:
        entry = self._parts.get(_key(part))
        if entry is None:
            raise Unreadable(Reason.UNSUPPORTED, f"the document is broken: {part} is missing")
        return self._inflate(entry)

    def _inflate(self, entry: zipfile.ZipInfo) -> Iterator[bytes]:
        part = entry.filename
        if entry.flag_bits & 1:
            raise Unreadable(Reason.UNSUPPORTED, "the document is locked with a password")
        # zipfile stops at the size that an entry declares, but only for these two methods does it inflate in steps.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable(Reason.UNSUPPORTED, f"{part} is compressed in a way that Longinus does not read")
        self._count(entry.file_size)
        try:
            with self._zip.open(entry) as stream:
                while chunk := stream.read(_CHUNK):
                    yield chunk
        except _DAMAGE as error:
            raise Unreadable(Reason.UNSUPPORTED, f"the document is broken: {part}: {error}") from None

    def _count(self, size: int) -> None:
        self._inflated += size
        if self._inflated > MAX_INFLATED:
            raise Unreadable(Reason.TOO_LARGE, f"the document inflates to more than {MAX_INFLATED // 10**6} MB")


def skip(events: Iterator[Event]) -> None:
    """Pass over the rest of the innermost open element, and its end."""
    depth = 1
    for event in events:
        depth += (event.kind == START) - (event.kind == END)
        if not depth:
            return


def _key(part: str) -> str:
    return unquote(part).replace("\\", "/").lstrip("/").lower()
