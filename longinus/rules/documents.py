"""Whether a link shows that it leads to a document, before anything is requested."""

from __future__ import annotations

import re
from collections.abc import Mapping
from urllib.parse import parse_qsl

from longinus import urls
from longinus.rules.extensions import DOCUMENT_EXTENSIONS, MEDIA_EXTENSIONS, PAGE_EXTENSIONS

_TYPE = re.compile(
    r"\s*(?:application/(?:(?:x-)?pdf|msword|rtf|epub|vnd\.(?:ms-(?:word|excel|powerpoint)|openxmlformats|oasis\.opend))"
    r"|text/rtf|message/rfc822)",
    re.I,
)
_FILE_NAME = re.compile(rf"""\.(?:{"|".join(sorted(DOCUMENT_EXTENSIONS))})["']?(?:;|$)""", re.I)


def shown_by_address(url: str) -> bool:
    """By its extension, or by a parameter with a file's name or type, as file hosts and download scripts have."""
    extension = urls.extension(url)
    if extension in DOCUMENT_EXTENSIONS:
        return True
    values = (value for _, value in parse_qsl(urls.split(url).query)) if extension not in PAGE_EXTENSIONS else ()
    # A whole address in a parameter is for a viewer or a share button, which is a page.
    return any("//" not in value and (_FILE_NAME.search(value) or _TYPE.match(value)) for value in values)


def shown_by_markup(attributes: Mapping[str, str | None]) -> bool:
    if _TYPE.match(attributes.get("type") or ""):
        return True
    if "download" not in attributes:
        return False
    names = (attributes["download"] or "", (attributes.get("href") or "").partition("?")[0])
    return MEDIA_EXTENSIONS.isdisjoint(name.rpartition(".")[2].lower() for name in names)


def may_be_one(url: str) -> bool:
    """Whether its address leaves that open."""
    parts = urls.split(url)
    is_a_folder = parts.path.endswith("/") and not parts.query
    return not (is_a_folder or urls.extension(url) in PAGE_EXTENSIONS | MEDIA_EXTENSIONS)
