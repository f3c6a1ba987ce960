"""What a hunt puts into its archive, and the marks by which a later hunt tells the records apart.

| Entry | Records |
|---|---|
| `ReplyEntry` | `response` |
| `ArchivedFile`, which the browser loaded | `resource`, since the browser gives no headers |
| `ShownPage` | `conversion` with its HTML, and then `metadata` with the rest as JSON |
"""

from __future__ import annotations

from typing import Any, NamedTuple

from longinus.web.client import Response

ROLE = "Longinus-Role"  # a header, on each record that is no page of its own
PART, FILE, SHOWN = "part", "file", "shown"
FILE_ID, FRAGMENT = "Longinus-File", "Longinus-Fragment"


class ReplyEntry(NamedTuple):
    response: Response
    is_part: bool = False  # of a page or a site, as a frame, a style sheet or a sitemap is
    fragment: str = ""  # of the page for which it was fetched


class ArchivedFile(NamedTuple):
    id: str  # by which a shown page names it
    url: str
    content_type: str
    body: bytes


class ShownPage(NamedTuple):
    url: str
    html: str
    notes: dict[str, Any]  # visit/archived.py writes and reads them


ArchiveEntry = ReplyEntry | ArchivedFile | ShownPage
