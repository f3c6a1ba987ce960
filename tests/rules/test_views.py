"""Which links are views, as a table: a page's links, and the evidence against the first of them."""

import pytest

from longinus.model import Link
from longinus.rules import views

SITE = "https://example.com"
ID = "5f3a9c1d2e" * 4
COMMIT = (f"/ann/archive/commit/{ID}", "Fix a typo")


def evidence(*pairs, page="/wiki/Horse"):
    links, known = [Link(SITE + path, label=label) for path, label in pairs], set()
    known |= views.lessons(views.suspects(links, SITE + page, False, known.__contains__))
    suspect = views.suspects(links[::-1], SITE + page, False, lambda text: text in known and "=" not in text)
    ruling = views.ruling_on(links[0], suspect.get(links[0].url))
    assert not ruling or views.may_be_one(links[0])
    return ruling and ruling.evidence


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        (
            [("/wiki/Horse?action=history", "View history")],
            "its address has action=history; its label says the same; it is about the page that has it",
        ),
        ([("/wiki/Horse?oldid=7", "12 May")], "its address has oldid=; it is about the page that has it"),
        ([("/login?next=/wiki/Horse", "Log in")], "its address has next=; its label says the same"),
        ([COMMIT], "its address has commit"),
        ([("/ann/archive/blame/branch/main/a.txt", ""), COMMIT], "its address has blame"),
        ([("/ann/archive/archive/main.bundle", ""), COMMIT], "its address has archive"),
        ([("/ann/archive/_edit/main/a.txt", ""), COMMIT], "its address has _edit"),
        ([("/g/r/-/raw/main/a.txt", ""), (f"/g/r/-/commit/{ID}", "")], "its address has raw"),
        ([("/git?p=r;a=blame;f=a", ""), (f"/git?p=r;a=commit;h={ID}", "")], "its address has blame"),
        ([("/ann/archive/blame/branch/main/a.txt", "")], None),
        ([("/ann/archive/src/branch/main/history/a.txt", ""), COMMIT], None),
        ([("/ann/archive/issues/1", ""), COMMIT], None),
        ([("/ann/history/wiki/Home", ""), (f"/ann/history/commit/{ID}", "")], None),
        ([("/r/wiki/history", "History"), (f"/r/wiki/commit/{ID}", "")], None),
        ([("/archive/2020/", "2020"), ("/commit/5f3a9c1", "A fix")], None),
        ([("/wiki/Horse/history", "History")], None),
        ([("/wiki/Horse?source=newsletter", "Source")], None),
        ([("/article?id=3&print=1", "Print")], None),
    ],
)
def test_views(links, expected):
    assert evidence(*links) == expected


@pytest.mark.parametrize(
    ("path", "is_to_read"),
    [
        ("/ann/archive/raw/branch/main/report.pdf", True),
        ("/ann/diff/raw/branch/main/history/report.DOCX", True),
        ("/group/project/-/raw/main/report.pdf", True),
        ("/cgit/birds/plain/report.xlsx?h=main", True),
        ("/gitweb.cgi?p=birds;a=blob_plain;f=report.pdf;hb=HEAD", True),
        ("/hg/raw-file/tip/scan.png", True),
        (f"/fossil/raw/{ID}?at=report.pdf", True),
        ("/wiki/Special:FilePath/Report.pdf", True),
        ("/raw-attachment/ticket/7/crash.log", True),
        ("/attachments/download/7/notes.txt", True),
        ("/download/attachments/12/plan.pdf?version=1", True),
        ("/ann/birds/raw/branch/main/notes.txt", False),
        ("/ann/birds/blame/branch/main/report.pdf", False),
        (f"/ann/birds/src/commit/{ID}/media/report.pdf", False),
        ("/ann/birds/commits/branch/main/attachments/notes.txt", False),
        ("/ann/birds/_edit/main/media/logo.png", False),
        ("/login?next=/attachments/download/7/report.pdf", False),
        ("/wiki/Attachments?action=history", False),
        ("/index.php?title=File:Report.pdf&action=history", False),
    ],
)
def test_an_attachment_and_a_document_are_no_views(path, is_to_read):
    assert views.is_file_to_read(SITE + path) is is_to_read
