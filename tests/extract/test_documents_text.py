"""Documents that are written as text, and that their programs show otherwise."""

import base64
from email.message import EmailMessage
from pathlib import Path

import pytest

from longinus.extract.documents.read import read_document
from longinus.extract.formats import SNIFF_BYTES, Format, sniff
from longinus.extract.html import read_html
from longinus.model import PASSING, Link, Reason

FILES = Path(__file__).parent / "files"
VTT = """WEBVTT - Regatta

STYLE
::cue { color: red }

first
00:01.000 --> 00:03.000 align:start
<v Ann>We <i>thank</i> our
sponsor

NOTE check this

01:00:03.000 --> 01:00:05.000
sponsor
Tom &amp; Sons<00:00:04.000> in
2024
"""
SRT = "1\r\n00:00:01,000 --> 00:00:03,000\r\n{\\an8}Grüße aus\r\n"
SRT += "\r\n2\r\n00:00:03,000 --> 00:00:05,000\r\n<b>Köln</b>\r\n"
MHTML = b"""MIME-Version: 1.0
Content-Type: multipart/related; boundary=b

--b
Content-Location: http://a.example/dir/page
Content-Type: text/html; charset=windows-1252
Content-Transfer-Encoding: quoted-printable

<script>x()</script><a href=3D"next">Har=
bour</a> dues are =A35
--b
Content-Type: text/css

p { color: red }
--b
Content-Type: application/x-mso
Content-Transfer-Encoding: base64

AAECAwQFBgcI
--b--
"""


def read(source):
    body = source.encode() if isinstance(source, str) else source
    assert sniff(body[:SNIFF_BYTES], "application/octet-stream", "") is Format.DOCUMENT
    return read_document(body)


def shown(source):
    return read(source).text.partition(PASSING)[0].strip().split("\n")


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        (VTT, ["We thank our", "sponsor", "Tom & Sons in", "2024"]),
        (SRT.encode("utf-8-sig"), ["Grüße aus", "Köln"]),
        (SRT.encode("utf-16"), ["Grüße aus", "Köln"]),
        ("WEBVTT\n\n00:01.000 --> 00:02.000\n市立\n\n00:02.000 --> 00:03.000\n学校\n", ["市立学校"]),
        (
            b'BEGIN:VCALENDAR\r\nPRODID:x\r\nBEGIN:VEVENT\r\nDTSTART;TZID="A:B":20240501T093000\r\n'
            b"SUMMARY:Z\xc3\r\n \xbcrich"
            b'\\, again\\nBring rope\r\nORGANIZER;CN="Lee, Ann":mailto:a@a.example\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n',
            ["2024-05-01 09:30", "Zürich, again", "Bring rope", "Lee, Ann", "a@a.example"],
        ),
        (
            "BEGIN:VCARD\nN:Lee;Ann\nFN;CHARSET=ISO-8859-1;QUOTED-PRINTABLE:Ann M=FC=\nller\nitem1.ADR:;;1 Quay;Hull\n"
            "PHOTO;ENCODING=b:AAAA\n AAAA\nEND:VCARD\n",
            ["Ann Müller", "1 Quay, Hull"],
        ),
        (
            "Subject: =?utf-8?Q?Gr=C3=BC?=\n =?utf-8?B?w59l?=\nFrom: Zoë <z@a.example>\n"
            "Message-ID: <1@a>\n\n> one\n> two\n",
            ["Grüße", "Zoë <z@a.example>", "one", "two"],
        ),
        (
            "From a Mon May  1 09:30:00 2023\nSubject: One\nMessage-ID: <1@a>\n\nFrom here\n"
            "From b Mon May  1 09:31:00 2023\nSubject: Two\nContent-Transfer-Encoding: base64\n\ncm9wZQ==\n",
            ["One", "From here", "Two", "rope"],
        ),
        (MHTML, ["Harbour dues are £5"]),
    ],
    ids=["vtt", "srt", "srt-utf-16", "unspaced", "calendar", "card", "mail", "mailbox", "mhtml"],
)
def test_it_is_read_as_its_program_shows_it(source, lines):
    assert shown(source) == lines


def test_a_cue_tells_its_time():
    assert [each.where for each in read(VTT).sections] == ["at 0:01", "at 1:00:03"]


def test_a_track_is_part_of_its_page():
    page = read_html('<video><track src="a.vtt"><track kind="metadata" src="b.vtt"></video>', "http://a.example/")
    assert page.content.links == (Link("http://a.example/a.vtt", embedded=True),)


def test_a_saved_page_is_whole_under_any_name():
    assert sniff(MHTML, "application/msword", "doc") is sniff(MHTML, "text/html", "html") is Format.DOCUMENT
    assert (read(MHTML).gap, read(MHTML).links) == (None, (Link("http://a.example/dir/next"),))


@pytest.mark.parametrize(
    "text",
    [
        b"From: the Clerk\nTo: all\nSubject: Dues\nRe: the quay\n\nPay up.",
        b"Received: from the bank\nPaid: to the yard\n",
        b"Notes\n\nMIME-Version: 1.0\n",
        b"WEBVTTs are files",
        b"1\n2\n3\n",
    ],
)
def test_what_only_looks_like_one_is_plain_text(text):
    assert sniff(text, "text/plain", "txt") is Format.TEXT


def test_mail_is_read_once_with_its_attachments():
    inner, mail = EmailMessage(), EmailMessage()
    inner["Subject"], mail["Subject"] = "Earlier", "Dues"
    inner.set_content("forwarded words")
    mail.set_content("Pay the plain dues")
    mail.add_alternative("<p>Pay the <b>dues</b></p>", subtype="html")
    mail.add_attachment(inner)
    mail.add_attachment((FILES / "birds.pdf").read_bytes(), "application", "octet-stream", filename="Vögel.pdf")
    document = read(mail.as_bytes())
    text, _, other = document.text.partition(PASSING)
    assert text.startswith("Dues\nPay the dues\nEarlier\nforwarded words\n")
    assert "Pay the plain dues" in other
    assert "Vögel.pdf, page 1" in [each.where for each in document.sections]


def test_a_calendar_is_read_with_its_attachment():
    attached = base64.b64encode(b"the agenda").decode()
    assert shown(f"BEGIN:VCALENDAR\nATTACH;ENCODING=BASE64;X-FILENAME=a.txt:{attached}\n") == ["the agenda"]


def test_encrypted_mail_is_not_whole():
    assert read("MIME-Version: 1.0\nContent-Type: application/pkcs7-mime\n\nAAAA").gap.reason is Reason.NO_TEXT


FONTS = r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset128 Gothic;}{\f2 Plain;}"
FONTS += r"{\f3\fcharset204 Cyr;}{\f4\fcharset136 Ming;}}"


@pytest.mark.parametrize(
    ("head", "body", "text"),
    [
        (r"\ansicpg932", r"\f1 \'83e\'83X\'83g", "テスト"),
        (r"\ansicpg1252\deff1", r"\'83e\'83\'58" + "\x83g", "テスト"),
        (r"\ansicpg932", r"\f1 \'95\\\'96\{\'83" + "\r\ne", "表本テ"),
        (r"\ansicpg932", r"\f1\uc2 \u12486\'83e\b\u65??x", "テAx"),
        (r"\ansicpg932", r"\loch\f0\dbch \'83e\loch \'e9", "テé"),
        (r"\ansicpg1252\deff0", r"\f3 \'e4\'e0\plain  caf\'e9 {\f3 \'e4}\'e9", "да café дé"),
        (r"\ansicpg1252\deff3", r"\'e4\par \'e0\f2 \'e9", "д\nаé"),
        (r"\ansicpg1252", r"\f4 \'a4@{\footnote \'a4G}", "一\n二"),
    ],
)
def test_rtf_is_read_in_the_code_page_of_each_font(head, body, text):
    assert read(rf"{{\rtf1\ansi{head}{FONTS}{body}}}".encode("latin-1")).text == text
