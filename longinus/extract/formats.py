"""What kind of thing a body is, and what text its bytes stand for."""

from __future__ import annotations

import re
import zlib
from enum import Enum
from typing import Literal

from frostwork import encoding as whatwg

from longinus.rules.extensions import ARCHIVE_EXTENSIONS, DOCUMENT_EXTENSIONS, MEDIA_EXTENSIONS, PICTURE_EXTENSIONS


class Format(Enum):
    HTML = "html"
    XHTML = "xhtml"
    XML = "xml"
    SVG = "svg"
    JSON = "json"
    TEXT = "text"
    DOCUMENT = "document"  # or a gzipped file, or a zip that may prove to be none
    PICTURE = "picture"
    ARCHIVE = "archive"
    MEDIA = "media"
    UNKNOWN = "unknown"


SNIFF_BYTES = 2048
GZIP = b"\x1f\x8b"
NOT_TEXT = frozenset([Format.PICTURE, Format.ARCHIVE, Format.MEDIA])
READ_WITH = {Format.PICTURE: "--ocr images", Format.ARCHIVE: "--unpack"}
_PICTURE_START = re.compile(
    rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|\0...ftypavi[fs]|BM....\0\0\0\0|(?:GIF8[79]a|RIFF....WEBP).*?[\0-\x08]", re.S
)
_ARCHIVE_START = re.compile(rb"\xfd7zXZ|BZh\d1AY.*?[\0-\x08]", re.S)
_MEDIA_START = re.compile(
    rb"\0\0\x01\0|\0...ftyp|\x1aE\xdf\xa3|OggS\0|fLaC\0|ID3[\2-\4]"
    rb"|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|\x7fELF|MZ[\x90P\0x]\0|\xed\xab\xee\xdb|\0asm|\xca\xfe\xba\xbe"
    rb"|\xcf\xfa\xed\xfe"
    # Text can spell these, so they count only with a byte that text does not have.
    rb"|(?:RIFF....(?:WAVE|AVI )|!<arch>\n|wOF[F2]).*?[\0-\x08]",
    re.S,
)
_MEDIA_TYPE = re.compile(
    r"(?:image|video|audio|font|model)/|application/(?:x-)?(?:zip|gzip|tar|bzip|xz|7z|rar|vnd\.rar|java-archive|wasm"
    r"|msdownload|msdos-program|msi|executable|apple-diskimage|iso9660|vnd\.android|vnd\.debian|shockwave|font|ogg)"
)
_DOCUMENT_PART = re.compile(rb"\[Content_Types\]|_rels/|docProps/|mimetypeapplication/(vnd\.oasis|epub)|(word|xl|ppt)/")
_CHARSET = re.compile(r';\s*charset="?([\w-]+)', re.I)
_OF_THE_WEB = """utf-8 utf-16-le utf-16-be cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 iso8859-2
    koi8-r koi8-u cp874 cp932 euc_jp gb18030 big5hkscs cp949""".split()
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"?', re.S)  # the last may be cut
_CAPTIONS = re.compile(r"\s*(?:WEBVTT(?!\S)|(?:\d+[ \t]*[\r\n]+)?\d+:\d\d:\d\d[,.]\d+ *--> *\d)")
_CARDS = re.compile(r"\s*BEGIN:V(?:CALENDAR|CARD)[ \t]*[\r\n]", re.I)
_HEADERS = re.compile(r"\s*(?:From \S.*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*)+")
_ONLY_IN_MAIL = re.compile(
    r"^(?:MIME-Version: *1|Content-Transfer-Encoding:|Content-Type: *multipart/|Message-ID: *<|Return-Path:"
    r"|Delivered-To:|Received: *(?:from|by) \S+\s+(?:\(|by|with)|(?:DKIM|ARC)-\w+:|(?:Subject|From):.*=\?\S+\?[BQ]\?)",
    re.I | re.M,
)
_HTML_TAGS = frozenset(
    """html head body script iframe h1 h2 h3 div font table a style title b br p meta link center form span ul pre hr
    img main section article nav header frameset base noscript""".split()
)


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def decode(body: bytes, content_type: str = "", markup: bool = True) -> tuple[str, str]:
    """The text of a reply, and Python's name for its encoding.

    As in a browser, that is told by the BOM, the header or the markup's own word, and else is a guess.
    Without `markup`, a `<meta>` in the body is only quoted there, and declares nothing.
    """
    charset = _CHARSET.search(content_type)
    sample = body if markup else body.replace(b"<", b" ")
    if sample[-5:].lower() == b"<meta":  # on which frostwork 0.2.2 panics, past `except Exception`
        sample += b"\n"
    declared = (charset and whatwg.resolve_label(charset[1])) or whatwg.declared_encoding(sample)
    name = whatwg.detect_encoding(sample, declared or (None if body.isascii() else _guess(sample)))
    return whatwg.decode(body, name).removeprefix("\ufeff"), whatwg.codec_name(name) or name


def _guess(body: bytes) -> str | None:
    """See results/decoding.md for why it is chardet's."""
    import chardet  # which takes a while, and most hunts never need

    return chardet.detect(body, include_encodings=_OF_THE_WEB, max_bytes=len(body))["encoding"]


def label(encoding: str) -> str:
    """What a browser calls one of Python's encodings."""
    return (whatwg.resolve_label(encoding) or encoding).lower()


def sniff(head: bytes, content_type: str, extension: str) -> Format:
    """By content first, then by type, then by name. `head` is the first `SNIFF_BYTES` of the body."""
    kind = media_type(content_type)
    named_media = bool(_MEDIA_TYPE.match(kind)) or extension in MEDIA_EXTENSIONS
    if _is_pdf_or_rtf(head, kind, extension):
        return Format.DOCUMENT
    if head.startswith((b"PK\3\4", b"PK\5\6", b"\xd0\xcf\x11\xe0")):
        return _container_format(head, extension, named_media)
    if head.startswith(GZIP):
        return _gzipped_format(head)
    if is_tar(head) or _ARCHIVE_START.match(head):
        return Format.ARCHIVE
    if _PICTURE_START.match(head):
        return Format.PICTURE
    if _MEDIA_START.match(head):
        return Format.MEDIA
    if kind == "text/html" and head.startswith(b"<"):
        return Format.HTML
    text = decode(head, content_type)[0]
    if text_document(text):
        return Format.DOCUMENT
    if len(_BINARY.findall(text)) > max(len(text) // 20, 2) and not head.startswith((b"<", b"\0<")):
        return Format.MEDIA if named_media else Format.UNKNOWN
    return _text_format(text, kind, extension, named_media)


def text_document(text: str) -> Literal["captions", "cards", "mail"] | None:
    """Which kind of document a text is by its start, if programs show it otherwise than it is written."""
    if _CAPTIONS.match(text):
        return "captions"
    if _CARDS.match(text):
        return "cards"
    headers = _HEADERS.match(text)
    return "mail" if headers and _ONLY_IN_MAIL.search(headers[0]) else None


def format_named(extension: str) -> Format | None:
    """Which kind of file without text an extension suggests, if any."""
    if extension in PICTURE_EXTENSIONS:
        return Format.PICTURE
    if extension in ARCHIVE_EXTENSIONS:
        return Format.ARCHIVE
    return Format.MEDIA if extension in MEDIA_EXTENSIONS else None


def is_tar(head: bytes) -> bool:
    return head[257:265].startswith((b"ustar\0", b"ustar  \0"))


def _container_format(head: bytes, extension: str, named_media: bool) -> Format:
    if not named_media or extension in DOCUMENT_EXTENSIONS or _DOCUMENT_PART.search(head):
        return Format.DOCUMENT
    is_program = extension in MEDIA_EXTENSIONS - ARCHIVE_EXTENSIONS - {"bin"} or not head.startswith(b"PK")
    return Format.MEDIA if is_program else Format.ARCHIVE


def _gzipped_format(head: bytes) -> Format:
    """By the start of what it holds, so that a program or a tar file need not be fetched whole."""
    try:
        inside = zlib.decompressobj(31).decompress(head, SNIFF_BYTES)
    except zlib.error:
        return Format.DOCUMENT  # whose reader says that it is broken
    kind = Format.DOCUMENT if inside.startswith(GZIP) else sniff(inside, "", "")
    if kind is Format.ARCHIVE:
        return kind
    return Format.MEDIA if kind in NOT_TEXT or kind is Format.UNKNOWN else Format.DOCUMENT


def _is_pdf_or_rtf(head: bytes, kind: str, extension: str) -> bool:
    if not (head.lstrip().startswith((b"%PDF-", b"{\\rtf")) or (b"%PDF-" in head[:1024] and "pdf" in kind + extension)):
        return False
    is_page = kind == "text/html" and re.search(rb"<!doctype html|<html", head, re.I)
    return not is_page or bool(re.search(rb"\d obj\b|\\fonttbl", head))  # a page may quote a signature


def _text_format(text: str, kind: str, extension: str, named_media: bool) -> Format:
    if kind == "text/html":
        # Servers call JSON so by mistake. It has tags only inside its strings.
        is_json = re.match(r'\s*(\[\s*)?\{\s*"', text) and "<" not in _JSON_STRING.sub("", text)
        return Format.JSON if is_json else Format.HTML
    if kind == "application/xhtml+xml":
        return Format.XHTML
    first = _first_tag(text)
    is_xml = kind.endswith(("/xml", "+xml")) or text.lstrip().startswith("<?xml")
    if first == "html":
        return Format.XHTML if is_xml else Format.HTML
    if first == "svg":
        return Format.SVG
    if is_xml:
        return Format.XML
    if first in _HTML_TAGS and (not kind.startswith("text/") or extension in ("html", "htm")):
        return Format.HTML
    if _MEDIA_TYPE.match(kind) or (named_media and not kind.startswith("text/") and "json" not in kind):
        return Format.MEDIA
    if "json" in kind or text.lstrip().startswith(("{", "[")):
        return Format.JSON
    # What calls itself a document and is none is broken, and the document's reader says so.
    return Format.DOCUMENT if re.search("pdf|officedocument|opendocument|msword", kind) else Format.TEXT


def _first_tag(text: str) -> str:
    found = re.match(r"\s*<(?:!doctype\s+)?([\w:-]+)", re.sub(r"<\?.*?>|<!--.*?-->", "", text, flags=re.S), re.I)
    return found[1].lower() if found else ""
