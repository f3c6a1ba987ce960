"""--assets: a copy of each picture, style sheet and font in the mirror."""

from __future__ import annotations

import logging
import posixpath
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Executor
from urllib.parse import quote

from longinus import urls
from longinus.export.css import css_parts, sheet_text
from longinus.export.download import Downloader
from longinus.export.names import EXTENSIONS
from longinus.export.references import Part, Reference, filled
from longinus.export.stored import Stored
from longinus.export.target import Target
from longinus.extract.formats import NOT_TEXT, Format, media_type
from longinus.model import Reason, Unreadable
from longinus.web.client import Response

AT_ONCE = 8  # and so the most bodies in memory, for each level of @import
_MOST_IMPORTS = 6  # one inside the other
_FAILED = ""
_BINARY = EXTENSIONS - {"html", "txt", "css", "svg"}

log = logging.getLogger("longinus")


def relative(path: str, start: str, fragment: str = "") -> str:
    """The link to the file `path` from the file `start`."""
    return quote(posixpath.relpath(f"/{path}", posixpath.dirname(f"/{start}"))) + (fragment and f"#{fragment}")


def absolute(url: str, stored: Stored) -> str:
    """In a local folder, a file's address was only for the hunt, and its name is where it is."""
    address, sharp, fragment = url.partition("#")
    return stored.folders.name(address) + sharp + fragment


class Assets:
    def __init__(self, downloader: Downloader, threads: Executor, stored: Stored, target: Target) -> None:
        self._downloader, self._threads, self._stored, self._target = downloader, threads, stored, target
        self.copied = 0
        self._failed = Counter[Reason]()
        self._example = ""

    def fetch(self, parts: Iterable[Part], public_only: bool, imports: int = 0) -> None:
        """Copies those that were not asked for before."""
        public_only &= not self._downloader.settings.allow_private
        found = {_key(each): each for each in parts if isinstance(each, Reference) and each.role in ("style", "file")}
        waiting = list(found.items())
        for start in range(0, len(waiting), AT_ONCE):
            batch = [(key, each) for key, each in waiting[start : start + AT_ONCE] if self._is_new(key, public_only)]
            answers = self._threads.map(
                lambda one: self._downloader.get(one[1].url.partition("#")[0], public_only), batch
            )
            # All have their names before any sheet is read, since sheets may import each other.
            sheets = [self._take(each, answer) for (_, each), answer in zip(batch, answers, strict=True)]
            for path, response in filter(None, sheets):
                self._write_sheet(path, response, public_only, imports)

    def locate(self, asset: Reference, start: str) -> str:
        path = self._target.noted(_key(asset))
        return relative(path, start, urls.split(asset.url).fragment) if path else absolute(asset.url, self._stored)

    def warn(self) -> None:
        if total := self._failed.total():
            reasons = ", ".join(f"{count} {reason}" for reason, count in self._failed.most_common())
            told = "Of the assets, %d could not be fetched (%s), and the mirror keeps the address of each. One is %s."
            log.warning(told, total, reasons, self._example)

    def _is_new(self, key: str, public_only: bool) -> bool:
        """What the guard refused to a public page, a private one may still have."""
        return self._target.noted(key) is None or (not public_only and bool(self._target.noted(f"refused {key}")))

    def _take(self, asset: Reference, answer: Response | Unreadable) -> tuple[str, Response] | None:
        """Gives a style sheet back, with its path, to be written later."""
        key, url = _key(asset), absolute(asset.url.partition("#")[0], self._stored)
        refused = isinstance(answer, Unreadable) and answer.reason == Reason.PRIVATE_ADDRESS
        self._target.note(f"refused {key}", "yes" * refused)
        if isinstance(answer, Response) and (extension := _extension(asset, answer)):
            path = self._target.claim(f"asset {url}", self._stored.file_names(url, extension))
            self._target.note(key, path)
            self.copied += 1
            if asset.role == "style":
                return path, answer
            self._target.write(path, answer.body)
            return None
        if isinstance(answer, Response):
            answer = Unreadable(Reason.UNSUPPORTED, f"it is {answer.format.value}")
        self._target.note(key, _FAILED)
        self._failed[answer.reason] += 1
        self._example = self._example or f"{url}: {answer}"
        return None

    def _write_sheet(self, path: str, response: Response, public_only: bool, imports: int) -> None:
        parts = list(css_parts(sheet_text(response.body, response.content_type), response.url))
        if imports < _MOST_IMPORTS:
            self.fetch(parts, public_only, imports + 1)
        self._target.write(path, filled(parts, lambda asset: self.locate(asset, path)))


def _key(asset: Reference) -> str:
    return f"{asset.role} {asset.url.partition('#')[0]}"


def _extension(asset: Reference, response: Response) -> str | None:
    """None if it is not what the page took it for, as when a site answers every address with its home page."""
    kind = media_type(response.content_type).partition("/")[2]
    if asset.role == "style":
        return "css" if response.format in (Format.TEXT, Format.JSON) or kind == "css" else None
    if response.format is Format.SVG or kind == "svg+xml":
        return "svg"
    if response.format not in (*NOT_TEXT, Format.UNKNOWN):
        return None
    return next((each for each in (urls.extension(asset.url), kind) if each in _BINARY), "bin")
