"""A local folder as a site. Its pages are requested like any other, but no port is opened for them."""

from __future__ import annotations

import mimetypes
import os
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from urllib.parse import quote, unquote_to_bytes

from urllib3 import HTTPHeaderDict

from longinus import urls
from longinus.extract.formats import SNIFF_BYTES, sniff
from longinus.model import Reason, Unreadable
from longinus.rules.extensions import ARCHIVE_EXTENSIONS, MEDIA_EXTENSIONS, PICTURE_EXTENSIONS
from longinus.settings import Settings
from longinus.web.client import Request, Response

_NOT_PAGES = MEDIA_EXTENSIONS | {"js", "mjs", "cjs", "css", "map", "webmanifest", "pyc", "inv", "br"}
# A system's own may be wrong: on Windows, any program can change them.
_TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm", ".css": "text/css"}
_TYPES |= dict.fromkeys((".html", ".htm"), "text/html")
_PLAIN_IN_PATH = "/!$&'()*+,;=:@[]|~"


@dataclass(frozen=True)
class Folder:
    path: Path  # the folder, or the one file of it that was named
    root: Path
    address: str  # under which it is requested
    name: str  # under which it is reported
    also: frozenset[str] = frozenset()  # the extensions of the media that the user has asked to read

    def files(self) -> Iterable[Path]:
        """All but the hidden ones."""
        return _walk(self.root, set()) if self.path == self.root else [self.path]

    def pages(self, but: Container[Path] = ()) -> Iterator[str]:
        """Scripts, styles and media are none."""
        for file in self.files():
            if (self.path == file or file.suffix[1:].lower() not in _NOT_PAGES - self.also) and file not in but:
                yield self.name + _escaped(file.relative_to(self.root).as_posix())

    def inside(self, url: str) -> str | None:
        """The path of `url` below the folder's address, if it is there."""
        parts, top = urls.split(url), urls.split(self.address)
        return parts.path[len(top.path) :] if parts.site == top.site and f"{parts.path}/".startswith(top.path) else None


def file_url(folder: PurePath) -> str:
    """The server of a Windows share is the URL's host."""
    path = _escaped(folder.as_posix().rstrip("/") + "/")
    return f"file:{path}" if folder.drive.startswith("\\\\") else "file:///" + path.lstrip("/")


def _escaped(path: str) -> str:
    return quote(os.fsencode(path), _PLAIN_IN_PATH)


def _walk(folder: Path, above: set[Path]) -> Iterator[Path]:
    try:
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError:
        yield folder  # its visit says why it cannot be read
        return
    above = above | {folder.resolve()}
    for entry in entries:
        if os.path.isfile(entry):
            yield entry
        elif os.path.isdir(entry) and entry.resolve() not in above:
            yield from _walk(entry, above)


class Folders:
    def __init__(self, paths: Sequence[str], settings: Settings, own: Container[Path] = ()) -> None:
        """`own` are the files that the hunt itself writes, which are no part of the site."""
        self._max_bytes, self._own = settings.max_bytes, own
        base = settings.base and urls.resolve(settings.base.rstrip("/") + "/")
        self.all = []
        also = frozenset([*ARCHIVE_EXTENSIONS] * settings.unpack + [*PICTURE_EXTENSIONS] * (settings.ocr == "images"))
        for number, path in enumerate(map(Path, paths), 1):
            root = path if path.is_dir() else path.parent
            name = base or file_url(root)
            self.all.append(Folder(path, root, base or f"http://folder-{number}.localhost/", name, also))

    def address(self, name: str) -> str:
        for folder in self.all if name.startswith("file:") else ():
            if name.startswith(folder.name):
                return folder.address + name[len(folder.name) :]
        return name

    def name(self, address: str) -> str:
        """One spelling for each file, however a link escapes it."""
        for folder in self.all:
            if (path := folder.inside(address)) is not None:
                parts = urls.split(address)
                rest = (parts.query and f"?{parts.query}") + (parts.fragment and f"#{parts.fragment}")
                return folder.name + _escaped(os.fsdecode(unquote_to_bytes(path))) + rest
        return address

    def has(self, url: str) -> bool:
        return any(folder.inside(url) is not None for folder in self.all)

    def send(self, request: Request, deadline: float) -> Response:
        folder, path = next((each, path) for each in self.all if (path := each.inside(request.url)) is not None)
        segments = [each for each in os.fsdecode(unquote_to_bytes(path)).split("/") if each]
        # A page's script must not reach outside the folder, nor what is hidden in it, such as .git or .env.
        if any(each.startswith(".") or "\\" in each or "\0" in each or Path(each).drive for each in segments):
            return _response(request, 404)
        file = folder.root.joinpath(*segments)
        try:
            if file.is_file() and file not in self._own:
                return self._read(request, file)
            # As static hosts do. The file's own name is the page's, so that it is reported once.
            for other in (file / "index.html", file / "index.htm", Path(f"{file}.html")):
                if other.is_relative_to(folder.root) and other.is_file():
                    query = urls.split(request.url).query
                    target = folder.address + _escaped(other.relative_to(folder.root).as_posix())
                    return _response(request, 301, Location=target + (query and f"?{query}"))
        except OSError as error:
            raise Unreadable(Reason.BLOCKED, f"{error.strerror}: {file}") from None
        return _response(request, 404)

    def _read(self, request: Request, file: Path) -> Response:
        kind, packed = mimetypes.guess_type(file.name)
        kind = _TYPES.get(file.suffix) or (kind if kind and not packed else "application/octet-stream")
        with file.open("rb") as opened:
            body = opened.read(SNIFF_BYTES)
            if sniff(body, kind, urls.extension(request.url)) in request.wanted:
                if file.stat().st_size > self._max_bytes:
                    raise Unreadable(Reason.TOO_LARGE, f"over {self._max_bytes / 2**20:g} MB; --max-size allows more")
                body += opened.read()
        return _response(request, 200, body, **{"Content-Type": kind})


def _response(request: Request, status: int, body: bytes = b"", **headers: str) -> Response:
    kind = sniff(body[:SNIFF_BYTES], headers.get("Content-Type", ""), urls.extension(request.url))
    return Response(request.url, status, HTTPHeaderDict(headers), body, kind)
