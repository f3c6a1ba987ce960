"""--warc for a visit: its replies, what the browser loaded and what it showed. `replay.py` reads the notes again."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, replace
from hashlib import blake2b
from typing import Any

from urllib3 import HTTPHeaderDict

from longinus import urls
from longinus.activity import LoadedFile
from longinus.archive.entries import ArchivedFile, ReplyEntry, ShownPage
from longinus.archive.redaction import Redaction
from longinus.browser.job import Storage
from longinus.visit.read import Reading
from longinus.visit.shared import Files
from longinus.web.client import Client
from longinus.web.cookie_files import SignIn


class Archiver:
    """Nothing of a sign-in passes it."""

    def __init__(self, files: Files, client: Client, sign_in: SignIn) -> None:
        self._files, self._client = files, client
        areas = (*sign_in.storage.values(), *sign_in.session_storage.values())
        self._stored = [value for area in areas for value in area.values()]
        self._headers = {value for headers in client.credentials.values() for value in headers.values()}
        self._given = [*sign_in.cookies, *client.pasted_cookies]  # the site may have replaced them since

    def keep_reply(self, reply: ReplyEntry) -> None:
        response = reply.response
        if redaction := self._redaction(response.url):
            headers = HTTPHeaderDict([(name, redaction.of_text(value)) for name, value in response.headers.iteritems()])
            url, body = redaction.of_text(response.url), redaction.of_bytes(response.body)
            reply = reply._replace(response=replace(response, url=url, headers=headers, body=body))
        self._files.archive(reply)

    def keep_loaded(self, page: str, reading: Reading, name: Callable[[str], str]) -> None:
        redaction = self._redaction(page, reading.storage)
        for file in reading.activity.loaded:
            kept = ArchivedFile(_file_id(name(file.url), file), file.url, file.content_type, file.body)
            if redaction:
                kept = kept._replace(url=redaction.of_text(file.url), body=redaction.of_bytes(file.body))
            self._files.archive(kept)

    def keep_shown(self, url: str, reading: Reading, name: Callable[[str], str]) -> None:
        page = ShownPage(url, reading.html, _notes(reading, name))
        if redaction := self._redaction(url, reading.storage):
            page = ShownPage(redaction.of_text(url), redaction.of_text(page.html), redaction.of_json(page.notes))
        self._files.archive(page)

    def _redaction(self, url: str, storage: Storage | None = None) -> Redaction | None:
        if not self._client.signed_in:
            return None
        host = urls.split(url).host
        given = (each for each in self._given if f".{host}".endswith(f".{each.domain}"))
        cookies = [each.value for each in (*given, *self._client.jar.for_host(host))]
        now = (value for origin in (storage or {}).values() for area in origin.values() for value in area.values())
        return Redaction(self._headers, (*cookies, *self._stored, *now))


def _file_id(name: str, data: LoadedFile | None = None) -> str:
    """One address may answer each page with other data. A script or a style sheet is the same for all."""
    body = data.body if data and data.kind == "data" else b""
    return blake2b(name.encode(errors="replace") + b"\n" + body, digest_size=12).hexdigest()


def _notes(reading: Reading, name: Callable[[str], str]) -> dict[str, Any]:
    content, activity, navigation = reading.content, reading.activity, reading.navigation
    files = [(_file_id(name(file.url), file), file.url, file.kind) for file in activity.loaded]
    taken = {name(file.url) for file in activity.loaded}
    # The browser is not asked for those that an earlier page has loaded.
    files += [(_file_id(file.url), file.url, "script") for file in reading.files if file.url not in taken]
    return {
        "title": content.title,
        "text": content.text,
        "sections": content.sections,
        "gap": content.gap,
        "wall": reading.wall,
        "pieces": [reading.pieces[0]._replace(html=""), *reading.pieces[1:]],
        "documents": [each.text for each in reading.others],
        "asides": [each.asides for each in reading.others if any(each.asides)],
        "went_to": navigation and navigation.url,
        "omissions": reading.omissions,
        "failures": list(map(asdict, activity.failures)),
        "held": list(map(asdict, activity.held)),
        "threw": activity.threw,
        "files": files,
    }
