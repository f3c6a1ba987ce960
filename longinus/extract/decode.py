"""From bytes to characters, as a browser does it."""

from __future__ import annotations

import codecs
import re
import sys

from w3lib.encoding import (
    html_body_declared_encoding,
    html_to_unicode,
    http_content_type_encoding,
    read_bom,
    to_unicode,
)

# Python's names that a browser does not know. The others differ at most by "_" for "-".
_LABELS = {
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "cp874": "windows-874",
    "big5hkscs": "big5",
    "mac-roman": "macintosh",
    "mac-cyrillic": "x-mac-cyrillic",
    "utf-16-le": "utf-16le",
    "utf-16-be": "utf-16be",
}
_ON_THE_WEB = "cp1251 cp1252 cp1253 cp1255 cp1256 cp874 koi8_r cp932 euc_jp gb18030 big5hkscs cp949".split()


def decode(body: bytes, content_type: str = "", markup: bool = True) -> tuple[str, str]:
    """The text of `body` and its encoding: by BOM, header, the markup's own word, then UTF-8 if valid, else a guess."""
    encoding, bom = read_bom(body)
    if encoding is None:
        # w3lib 2.6.0 panics, past `except Exception`, on a body that ends in "<meta".
        padded = body + b"\n"
        encoding = http_content_type_encoding(content_type) or (html_body_declared_encoding(padded) if markup else None)
        if encoding is None:
            try:
                if b"\x1b$B" in body and body.isascii():  # seven bits, and so valid UTF-8 as well
                    return body.decode("iso2022_jp_ext", "replace"), "iso2022_jp"
                return body.decode(), "utf-8"
            except UnicodeDecodeError:
                encoding = _guess(padded if markup else padded.replace(b"<", b" "))
    return to_unicode(body[len(bom or b"") :], encoding), encoding


def _guess(body: bytes) -> str:
    text = body.decode(errors="replace")
    damaged = text.count("\ufffd")
    # UTF-8 with a stray byte is far more common than another encoding that happens to look like UTF-8.
    if len(text) - len(text.encode("ascii", "ignore")) - damaged > 3 * damaged:
        return "utf-8"
    return html_to_unicode(None, body)[0] if sys.version_info >= (3, 11) else _guess_without_w3lib(body)


def _guess_without_w3lib(body: bytes) -> str:
    """The releases of w3lib that run on Python 3.10 do not guess."""
    from charset_normalizer import from_bytes

    prose = b" ".join(re.findall(rb"[^<>]+", body[: 2**20]))
    if not re.search(rb"[\x80-\xff]{3}", prose):  # accents among Latin letters
        return "cp1252"
    best = from_bytes(prose, cp_isolation=list(_ON_THE_WEB)).best()
    return best.encoding if best else "cp1252"


def label(encoding: str) -> str:
    """What a browser calls one of Python's encodings."""
    try:
        name = codecs.lookup(encoding).name.replace("_", "-")
    except LookupError:
        return encoding
    return _LABELS.get(name) or re.sub(r"^iso2022.*", "iso-2022-jp", name)
