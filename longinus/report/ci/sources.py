"""The file of a hunted folder that an address stands for, and the lines of it that have a passage."""

from __future__ import annotations

import html
import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_to_bytes

from longinus.extract.formats import SNIFF_BYTES, Format, decode, sniff
from longinus.extract.text import BLOCKS
from longinus.query.fold import fold
from longinus.settings import Settings
from longinus.web.folder import Folders

_WITH_LINES = (Format.HTML, Format.XHTML, Format.XML, Format.SVG, Format.JSON, Format.TEXT)
_NEWLINE = re.compile(r"\r\n?|\n")
# What a reader does not see: a comment, a script or a style sheet, or any tag. One that is left open runs to the end.
_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)|<[/!?]?([a-z][\w:-]*)(?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*>?""",
    re.I | re.S,
)
_EDGE = "\n"
_CUT = "…"
_NEIGHBOURS = 12  # characters beside a match that tell its place, if the whole passage is not in the file


class Sources:
    def __init__(self, folders: Sequence[str], settings: Settings) -> None:
        self._folders, self._max_bytes = Folders(folders, settings), settings.max_bytes

    def file(self, url: str) -> Path | None:
        """From the working directory, if it lies below that, since a build's tools name files from their checkout."""
        address = self._folders.address(url)
        for folder in self._folders.all:
            if (inside := folder.inside(address)) is not None:
                file = folder.root / os.fsdecode(unquote_to_bytes(inside)).lstrip("/")
                if os.path.isfile(file):
                    return file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
        return None

    def read(self, file: Path) -> SourceFile:
        """A document has no lines, and neither has a file that can no longer be read."""
        with suppress(OSError), file.open("rb") as opened:
            head = opened.read(SNIFF_BYTES)
            if sniff(head, "", file.suffix[1:].lower()) in _WITH_LINES:
                return SourceFile(decode(head + opened.read(self._max_bytes))[0])
        return SourceFile("")


class SourceFile:
    """A passage is looked for in the words between the tags, and then in all of the source, such as attributes."""

    def __init__(self, source: str) -> None:
        source = _NEWLINE.sub("\n", source)
        self._shown, self._whole = _Letters(_shown(source)), _Letters(_by_line(source, 1))

    def lines_of(self, passage: str, marks: Sequence[int]) -> list[int]:
        """Those on which its matches start. There are none if the file lacks it, as when a script has put it there."""
        lines = set()
        for start, end in zip(marks[::2], marks[1::2], strict=True):
            if match := _squeezed(passage[start:end]):
                lines.update(self._lines(passage[:start], match, passage[end:]))
        return sorted(lines)

    def _lines(self, before: str, match: str, after: str) -> list[int]:
        opening, closing = "" if before.startswith(_CUT) else _EDGE, "" if after.endswith(_CUT) else _EDGE
        before, after = _squeezed(before.removeprefix(_CUT)), _squeezed(after.removesuffix(_CUT))
        # Each block that says the same must be mended.
        if lines := list(self._shown.find(opening + before, match + after + closing)):
            return lines
        # A script or a style sheet may have changed the words on one side. The bare match could be any other.
        parts = [(before[-_NEIGHBOURS:], ""), ("", after[:_NEIGHBOURS])]
        tries = [(before, after), *(part for part in parts if len("".join(part)) == _NEIGHBOURS)]
        for left, right in tries:
            for quote, letters in (("'", self._whole), ("", self._shown), ("", self._whole)):
                if line := next(letters.find(quote + left, match + right + quote), None):
                    return [line]
        return []


class _Letters:
    """A text without its spaces, case and entities, that knows the line of each character."""

    def __init__(self, pieces: Iterable[tuple[int, str]]) -> None:
        self._starts: list[int] = []
        self._lines: list[int] = []
        texts, length = [], 0
        for line, text in pieces:
            self._starts.append(length)
            self._lines.append(line)
            texts.append(text)
            length += len(text)
        self._text = "".join(texts)

    def find(self, before: str, rest: str) -> Iterator[int]:
        """The line on which `rest` starts, wherever it follows `before`."""
        at = -1
        while (at := self._text.find(before + rest, at + 1)) >= 0:
            yield self._lines[bisect_right(self._starts, at + len(before)) - 1]


def _shown(source: str) -> Iterator[tuple[int, str]]:
    """The words between the tags, with an edge around each block."""
    line, at = 1, 0
    yield line, _EDGE
    for tag in _MARKUP.finditer(source):
        yield from _by_line(source[at : tag.start()], line)
        line += source.count("\n", at, tag.end())
        at = tag.end()
        if (tag[2] or "").lower() in BLOCKS:
            yield line, _EDGE
    yield from _by_line(source[at:], line)
    yield line, _EDGE


def _by_line(text: str, first: int) -> Iterator[tuple[int, str]]:
    for line, words in enumerate(text.split("\n"), first):
        if words.strip():
            yield line, _squeezed(html.unescape(words))


def _squeezed(text: str) -> str:
    """Folding also makes every kind of quote a plain one."""
    return "".join(fold(text).split())
