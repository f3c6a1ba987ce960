"""Gather the text and links of a document, one block to a line."""

from __future__ import annotations

import re

from longinus.model import Content, Gap, Link, Reason, Unreadable

MAX_CHARACTERS = 50_000_000

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_HYPERLINK_FORMULA = re.compile(r'HYPERLINK\(\s*"((?:[^"]|"")*)"\s*[,;)]', re.IGNORECASE)


def one_line(text: str) -> str:
    """`text` with single spaces for its white space and control characters."""
    # A soft hyphen at a line's end would tell the matcher to join that line to the next.
    return " ".join(_CONTROLS.sub(" ", text).split()).rstrip("\xad ")


def formula_links(formula: str) -> list[str]:
    """The addresses that a spreadsheet formula spells out in calls of HYPERLINK()."""
    return [url.replace('""', '"') for url in _HYPERLINK_FORMULA.findall(formula)]


class Blocks:
    """A document's text so far.

    Blocks nest: a text box or a footnote may start in the middle of a word. The inner block
    gets a line of its own and leaves the outer one whole.
    """

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.links: list[str] = []
        self.gap: Gap | None = None
        self.size = 0
        self._open: list[tuple[int, list[str]]] = []

    def open(self) -> None:
        self._open.append((len(self.lines), []))
        self.lines.append("")

    def write(self, text: str) -> None:
        """Add to the innermost open block. Outside any, text is only the file's own layout."""
        if self._open:
            self.count(text)
            self._open[-1][1].append(text)

    def close(self) -> None:
        place, pieces = self._open.pop()
        if pieces:
            self.lines[place] = one_line("".join(pieces))
        elif place == len(self.lines) - 1:
            self.lines.pop()

    def add(self, text: str) -> None:
        """Add a whole block."""
        if text:
            self.count(text)
            self.lines.append(one_line(text))

    def count(self, text: str) -> None:
        self.size += len(text)
        if self.size > MAX_CHARACTERS:
            raise Unreadable(Reason.TOO_LARGE, f"the document has more than {MAX_CHARACTERS:,} characters of text")

    def content(self, title: str) -> Content:
        title = one_line(title)
        links = dict.fromkeys(url.strip() for url in self.links)
        text = "\n".join(filter(None, [title, *self.lines]))
        return Content(title, text, tuple(Link(url) for url in links if url), self.gap)
