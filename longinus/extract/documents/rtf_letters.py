"""Spell out the bytes of an RTF file's text, each in the code page of its font. striprtf garbles double-byte text."""

from __future__ import annotations

import codecs
import re
from typing import NamedTuple

from striprtf.striprtf import charset_map, font_table_group

_HIGH = r"\\'[89a-fA-F][\da-fA-F]|[\x80-\xff]"
_TOKEN = re.compile(
    rf"(?P<high>{_HIGH})|\\(?P<word>bin|f|plain|uc|u|[lh][oi]ch|dbch)(?![a-z])"
    rf"(?P<number>-?\d{{1,10}})? ?|\\[\\{{}}]|[{{}}]"
)
_BYTE = re.compile(r"[\r\n]*(?:\\'([\da-fA-F]{2})|\\([\\{}])|([^\\{}\r\n]))")
_FONT = re.compile(r"\\f(\d{1,10})(?!\d)([^;]{0,500});")
_DOUBLE_BYTE = ("cp932", "gbk", "cp949", "cp950", "johab")


class _Setting(NamedTuple):
    """What a group inherits."""

    font: int | None = None
    stand_ins: int = 1  # the bytes that follow a Unicode character, for programs that know none
    is_far_eastern: bool = False

    def after(self, word: str, number: int) -> _Setting:
        if word == "f":
            return self._replace(font=number)
        if word == "uc":
            return self._replace(stand_ins=number)
        if word == "plain":
            return _Setting(stand_ins=self.stand_ins)
        return self._replace(is_far_eastern=word == "dbch")


def spelled_out(source: str) -> str:
    """`source` has one character for each byte of the file."""
    codec_of = _CodePages(source)
    pieces, groups, at = [], [_Setting()], 0
    while token := _TOKEN.search(source, at):
        pieces.append(source[at : token.start()])
        at, word, number, piece = token.end(), token["word"], int(token["number"] or 0), token[0]
        if token["high"]:
            letters, at = _letters_at(source, token.start(), codec_of(groups[-1]))
            piece = _as_group(letters)
        elif word == "u":
            piece, at = _as_group(chr(number % 0x10000)), _past(source, at, groups[-1].stand_ins)
        elif word == "bin":
            at += max(number, 0)
            piece = source[token.start() : at]
        elif word:
            groups[-1] = groups[-1].after(word, number)
        elif piece == "{":
            groups.append(groups[-1])
        elif piece == "}" and len(groups) > 1:
            groups.pop()
        pieces.append(piece)
    return "".join(pieces) + source[at:]


class _CodePages:
    def __init__(self, source: str) -> None:
        named, default = (re.search(rf"\\{word}(\d{{1,10}})", source[:1000]) for word in ("ansicpg", "deff"))
        self._of_file = (
            _codec(f"cp{named[1]}" if named else "mac_roman" if "\\mac\\" in source[:20] else "") or "cp1252"
        )
        table: str = font_table_group(source)  # type: ignore[no-untyped-call]
        self._of_font: dict[int | None, str | None] = {int(font): _of_font(rest) for font, rest in _FONT.findall(table)}
        if default and (codec := self._of_font.get(int(default[1]))) != "cp1252":
            self._of_font[None] = codec

    def __call__(self, setting: _Setting) -> str:
        codec = self._of_font.get(setting.font) or self._of_file
        # Word may name only the Latin font of a run that is in its Far Eastern one.
        return self._of_file if setting.is_far_eastern and codec not in _DOUBLE_BYTE else codec


def _of_font(description: str) -> str | None:
    page, charset = (re.search(rf"\\{word}(\d{{1,10}})", description) for word in ("cpg", "fcharset"))
    return _codec(f"cp{page[1]}" if page else charset_map.get(int(charset[1]), "") if charset else "")


def _codec(name: str) -> str | None:
    try:
        return codecs.lookup(name).name
    except LookupError:
        return None


def _letters_at(source: str, at: int, codec: str) -> tuple[str, int]:
    """The text from there to the next control word or brace, and where that is. Any byte may be escaped or not."""
    run = bytearray()
    while byte := _BYTE.match(source, at):
        run.append(int(byte[1], 16) if byte[1] else ord(byte[2] or byte[3]))
        at = byte.end()
    return run.decode(codec, "replace"), at


def _past(source: str, at: int, count: int) -> int:
    while count > 0 and (byte := _BYTE.match(source, at)):
        count, at = count - 1, byte.end()
    return at


def _as_group(letters: str) -> str:
    """So that they do not run into a control word before it."""
    return "{" + re.sub(r"[\\{}]", r"\\\g<0>", letters) + "}"
