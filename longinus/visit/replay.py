"""--from-warc for a page that was rendered: its reading is made from the notes that `archived.py` wrote."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from longinus.activity import Activity, FailedRequest, HeldRequest, LoadedFile
from longinus.browser.job import Navigation
from longinus.model import Content, Gap, Omission, Piece, Reason, SearchedFile
from longinus.store.matches import asides_from, sections_from
from longinus.visit.config import Config
from longinus.visit.match import Searcher
from longinus.visit.read import Reader, Reading

if TYPE_CHECKING:
    from longinus.archive.warc_read import WarcArchive


class Replay:
    """Stands in for the browser, where the archive has what a page showed."""

    def __init__(self, archive: WarcArchive, reader: Reader, searcher: Searcher) -> None:
        self._archive, self._reader, self._searcher = archive, reader, searcher

    def has(self, url: str) -> bool:
        return self._archive.has_shown(url)

    def reading(self, url: str, encoding: str, seconds: float) -> Reading:
        _, html, notes = self._archive.shown(url)
        first, *rest = (Piece(role, address, markup, tuple(after)) for role, address, markup, after in notes["pieces"])
        parsed = self._reader.page(first._replace(html=html), seconds, encoding)
        sections = sections_from(notes["sections"])
        failures = tuple(FailedRequest(**each) for each in notes["failures"])
        documents = [Content(text=each) for each in notes["documents"]]
        documents += [Content(asides=asides_from(each)) for each in notes.get("asides", ())]
        return replace(
            parsed,
            content=Content(notes["title"], notes["text"], parsed.content.links, _gap(notes["gap"]), sections),
            pieces=(*parsed.pieces, *rest),
            others=tuple(documents),
            wall=_gap(notes["wall"]),
            rendered=True,
            navigation=notes["went_to"] and Navigation(notes["went_to"]),
            omissions=tuple(Omission(Reason(reason), *more) for reason, *more in notes["omissions"]),
            activity=Activity(failures, tuple(HeldRequest(**each) for each in notes["held"]), threw=notes["threw"]),
            files=self._files(notes["files"]),
        )

    def _files(self, named: Iterable[Any]) -> tuple[SearchedFile, ...]:
        searched: list[SearchedFile] = []
        for file_id, url, kind in named:
            if self._searcher.wants_file(searched, url, kind) and (file := self._archive.file(file_id)):
                searched.append(self._searcher.searched(LoadedFile(url, kind, file.content_type, file.body)))
        return tuple(searched)


def replay_of(config: Config, reader: Reader, searcher: Searcher) -> Replay | None:
    """With --render never, only the pages' sources are wanted."""
    if not config.settings.from_warc or config.settings.render == "never":
        return None
    return Replay(cast("WarcArchive", config.archive), reader, searcher)


def _gap(saved: list[str] | None) -> Gap | None:
    return Gap(Reason(saved[0]), saved[1]) if saved else None
