"""Writes the stored pages as HTML that browses offline."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from html import escape

from longinus import urls
from longinus.export.assets import Assets, absolute, relative
from longinus.export.markup import HEAD, page_parts, text_page
from longinus.export.references import Reference, filled
from longinus.export.stored import Stored, StoredPage
from longinus.export.target import Target

_INDEX_NAMES = ("index.html", "index~longinus.html")
_INDEX_STYLE = "body { max-width: 60em; margin: 2em auto; font: 16px/1.5 sans-serif } small { color: #666 }"


class Mirror:
    def __init__(self, stored: Stored, target: Target, assets: Assets | None) -> None:
        self._stored, self._target, self._assets = stored, target, assets

    def write(self, on_page: Callable[[], object]) -> str:
        """Gives the path of the index."""
        index = self._target.claim("index", _INDEX_NAMES)
        # It comes first, so that where two pages want one name, the order of their URLs decides.
        self._target.write(index, self._index(index))
        for page in self._stored.pages():
            if page.html is None:
                self._target.write(self._path(page.url), [text_page(page.title or page.url, page.text)])
            else:
                self._write_page(page, page.html)
            on_page()
        return index

    def _path(self, url: str) -> str:
        return self._target.claim(url, self._stored.file_names(url, "html"))

    def _index(self, path: str) -> Iterator[str]:
        yield f"<!doctype html>{HEAD}<title>Pages</title><style>{_INDEX_STYLE}</style>\n<h1>Pages</h1>\n<ul>\n"
        for url, title in self._stored.titles():
            link = f'<a href="{relative(self._path(url), path)}">{escape(title or url)}</a>'
            yield f"<li>{link} <small>{escape(url) if title else ''}</small></li>\n"
        yield "</ul>\n"

    def _write_page(self, page: StoredPage, html: str) -> None:
        """With its frames, each in a file of its own."""
        public_only = self._stored.is_public_only(page.url)
        waiting = [(self._path(page.url), self._stored.folders.address(page.url), html)]
        frames = {urls.canonical(address): (address, source) for address, source in page.frames.items()}

        def frame_path(address: str) -> str | None:
            name = self._stored.folders.name(urls.canonical(address))
            if not self._target.noted(f"frame {name}") and (frame := frames.get(urls.canonical(address))):
                path = self._target.claim(name, self._stored.file_names(name, "html"))
                self._target.note(f"frame {name}", path)
                waiting.append((path, *frame))
            return self._target.noted(f"frame {name}")

        def locate(reference: Reference, start: str) -> str:
            url, fragment = reference.url, urls.split(reference.url).fragment
            if reference.role in ("style", "file"):
                return self._assets.locate(reference, start) if self._assets else absolute(url, self._stored)
            found = self._stored.find(url)
            if not (path := self._path(found) if found else reference.role == "frame" and frame_path(url)):
                return absolute(url, self._stored)
            return relative(path, start, "" if fragment.startswith(("/", "!")) else fragment)

        while waiting:
            path, address, source = waiting.pop()
            parts = page_parts(source, address)
            if self._assets:
                self._assets.fetch(parts, public_only)
            self._target.write(path, filled(parts, partial(locate, start=path)))
