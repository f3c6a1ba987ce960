"""The pages that a save holds, and which of them an address leads to."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from longinus import urls
from longinus.export.names import file_names
from longinus.model import PASSING, Piece
from longinus.store import queries
from longinus.store.database import Database
from longinus.store.metadata import Metadata
from longinus.web.folder import Folders

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # with them `PASSING`
_MOST_REDIRECTS = 20


@dataclass(frozen=True)
class StoredPage:
    url: str
    title: str
    text: str
    html: str | None
    frames: dict[str, str]  # the HTML of each, by its address


class Stored:
    def __init__(self, database: Database, metadata: Metadata) -> None:
        self._database = database
        self.folders = Folders([_as_it_was(path) for path in metadata.folders], metadata.settings)
        self._settings = metadata.settings

    def titles(self) -> Iterator[tuple[str, str]]:
        for url, title in queries.stored_titles(self._database):
            yield url, _CONTROL.sub("", title or "")

    def pages(self) -> Iterator[StoredPage]:
        for url, title in self.titles():
            text, html, more = queries.stored_text(self._database, url)
            pieces = (Piece(*each) for each in json.loads(more)["pieces"]) if more else ()
            frames = {piece.url: piece.html for piece in pieces if piece.role == "shown"}
            yield StoredPage(url, title, _CONTROL.sub("", _without_repeats(text)), html, frames)

    def find(self, address: str) -> str | None:
        """The stored page at which a browser that follows a link would end."""
        url = urls.canonical(address)
        as_link = urls.stripped(url, self._settings.strip_query, self._settings.drop_param)
        return self._end(self.folders.name(url)) or self._end(self.folders.name(as_link))

    def _end(self, url: str) -> str | None:
        found = None
        for _ in range(_MOST_REDIRECTS + 1):
            if queries.is_stored(self._database, url):
                found = url  # a page whose script moves on is stored too
            if not (url := queries.redirect_of(self._database, url)):
                break
        return found

    def is_public_only(self, url: str) -> bool:
        return queries.is_public_only(self._database, url)

    def file_names(self, url: str, extension: str) -> tuple[str, ...]:
        """The pages of a local folder go under its name, not under its whole path."""
        for folder in self.folders.all:
            if url.startswith("file:") and url.startswith(folder.name):
                return file_names(self.folders.address(url), extension, folder.root.name or "folder")
        return file_names(url, extension)


def _without_repeats(text: str) -> str:
    """A second reading of a line serves a search, and has no word that a reader of the text would miss."""
    lasting, _, others = text.partition(f"\n{PASSING}")
    new = (line for line in others.split("\n") if not all(word in lasting for word in line.split()))
    return "\n".join([lasting, *new])


def _as_it_was(path: str) -> str:
    """`Folders` takes what is no folder now for a file, and its parent for the root."""
    return (
        path if os.path.exists(path) or path.lower().endswith((".html", ".htm")) else os.path.join(path, "index.html")
    )
