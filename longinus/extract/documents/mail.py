"""Read saved mail, a mailbox, or a web page that was saved in one file (MHTML), as their programs show them."""

from __future__ import annotations

import email
import email.policy
import re
from dataclasses import replace
from email.message import Message

from longinus import urls
from longinus.extract.documents.blocks import Blocks, InnerFile, addresses_in
from longinus.extract.formats import decode
from longinus.extract.html import read_html
from longinus.extract.text import tidy, with_other_reading
from longinus.model import PASSING, Content, Gap, Link, Reason, Unreadable

_NEXT_MESSAGE = re.compile(rb"^From \S.*\d\d:\d\d.* \d{4}.*\n(?=[\w-]+:)", re.M)  # in a mailbox
_SHOWN_HEADERS = ("subject", "from", "reply-to", "to", "cc", "bcc", "date")
_SIGNATURE = re.compile(r"application/(?:x-)?(?:pkcs7|pgp)-(?:signature|keys)")
_ENCRYPTED = re.compile(r"multipart/encrypted|application/(?:x-)?pkcs7-mime")
_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.M)


def read_mail(body: bytes, blocks: Blocks) -> None:
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    sources = _NEXT_MESSAGE.split(body) if body.startswith(b"From ") else [body]
    try:
        messages = [email.message_from_bytes(source) for source in sources if source]
        for number, message in enumerate(messages, 1):
            blocks.enter(f"message {number}" if len(messages) > 1 else None)
            _add_message(message, blocks, subject_is_title=len(messages) == 1)
    except RecursionError:
        raise Unreadable(Reason.TOO_LARGE, "the parts of the message lie too deep within one another") from None


def _add_message(message: Message, blocks: Blocks, subject_is_title: bool = False) -> None:
    for name in _SHOWN_HEADERS:
        if name == "subject" and subject_is_title:
            blocks.title = _header(message, name)
        else:
            blocks.add(_header(message, name))
    _add_part(message, blocks)


def _header(message: Message, name: str) -> str:
    """Each is read as free text, since the parser of addresses drops what it cannot make out."""
    raw = ", ".join(value for key, value in message.raw_items() if key.lower() == name)
    return _decoded_words(decode(raw.encode(errors="surrogateescape"), markup=False)[0])


def _decoded_words(text: str) -> str:
    return str(email.policy.default.header_factory("Subject", " ".join(text.split())))


def _add_part(part: Message, blocks: Blocks) -> None:
    kind = part.get_content_type()
    if _ENCRYPTED.fullmatch(kind):
        blocks.gap = Gap(Reason.NO_TEXT, "the message is encrypted, or sealed with its signature")
    elif part.is_multipart():
        _add_parts(kind, [each for each in part.get_payload() if isinstance(each, Message)], blocks)
    elif kind in ("text/plain", "text/html") or kind.startswith("multipart/"):  # which has lost its boundary
        _add_text(part, blocks)
    elif not _SIGNATURE.fullmatch(kind):
        blocks.parts.append(InnerFile(_name(part) or "attachment", _body(part)))


def _add_parts(kind: str, parts: list[Message], blocks: Blocks) -> None:
    if kind == "multipart/alternative":
        # A program shows the last that it can. The others mostly say the same, so their matches must not add up.
        texts = [
            each for each in parts if each.get_content_type() in ("text/plain", "text/html") or each.is_multipart()
        ]
        for other in texts[:-1]:
            _add_as_other_reading(other, blocks)
        parts = [each for each in parts if each not in texts[:-1]]
    elif kind == "multipart/related":
        parts = parts[:1] + [each for each in parts[1:] if not _only_serves_a_page(each)]
    for each in parts:
        if kind.startswith("message/"):
            _add_message(each, blocks)
        else:
            _add_part(each, blocks)


def _add_as_other_reading(part: Message, blocks: Blocks) -> None:
    other = Blocks()
    _add_part(part, other)
    blocks.add_other_reading(other.content().text.replace(PASSING, ""))
    blocks.links += other.links
    blocks.parts += other.parts


def _only_serves_a_page(part: Message) -> bool:
    """As its style sheets, scripts and fonts do, and what Word keeps for editing it."""
    is_shown = re.match(
        r"text/(html|plain)|image/(?!svg)|multipart/|message/|.*(pdf|document)", part.get_content_type()
    )
    return not is_shown and part.get_content_disposition() != "attachment"


def _add_text(part: Message, blocks: Blocks) -> None:
    body, kind = _body(part), f"text/plain; charset={part.get_content_charset()}"
    name = _name(part)
    if part.get_content_type() == "text/html":
        # Neither a mail program nor a browser runs the scripts of such a file.
        address = urls.resolve(_header(part, "content-location")) or ""
        content = replace(read_html(decode(body, kind)[0], address).content, gap=None)
    elif name and not part.get_content_charset():
        blocks.parts.append(InnerFile(name, body))  # a file with no type counts as plain text, whatever it is
        return
    else:
        content = _plain(tidy(decode(body, kind, markup=False)[0]), str(part.get_param("delsp")).lower() == "yes")
    where = blocks.where
    blocks.include(content, name or where)
    blocks.enter(where)


def _plain(text: str, is_wrapped_within_words: bool) -> Content:
    if is_wrapped_within_words:
        text = re.sub(r" \n(?:>+ ?)?", "", text)
    links = tuple(map(Link, addresses_in(text)))
    # Programs draw a quotation's marks as a bar beside it.
    unquoted = _QUOTE_MARKS.sub("", text)
    return Content(text=with_other_reading(unquoted, "" if unquoted == text else text), links=links)


def _name(part: Message) -> str:
    return _decoded_words(part.get_filename() or "")


def _body(part: Message) -> bytes:
    body = part.get_payload(decode=True)
    return body if isinstance(body, bytes) else b""
