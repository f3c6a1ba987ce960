"""What we fetch for the browser: the page itself, its frames, and what only we can reach."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from longinus import urls
from longinus.archive.entries import ReplyEntry
from longinus.browser.job import BLANK, Navigation, Served
from longinus.extract.formats import Format, decode, label
from longinus.gate import Gate
from longinus.model import Content, Reason, Unreadable
from longinus.rules.pages import MISSING_STATUSES
from longinus.visit.fetch import Fetcher, check_whole
from longinus.visit.read import Reader
from longinus.web.client import Request, Response

_ON_THE_WIRE = re.compile(r"content-(length|encoding)|transfer-encoding|connection", re.I)
# Done by us already, or such as would move the tab to another process.
_NOT_FOR_A_PAGE = re.compile(
    r"content-(type|disposition)|set-cookie|refresh|x-frame-options|cross-origin-(opener|embedder)-policy.*"
    r"|document-isolation-policy|origin-agent-cluster|clear-site-data|alt-svc",
    re.I,
)
_CLOSED_ROOT = re.compile(rb"""(<template\s[^>]*shadowrootmode\s*=\s*["']?)closed""", re.I)


def page_reply(response: Response, encoding: str) -> Served:
    """The bytes stay as they are, since the page's scripts and forms take their encoding from it."""
    kind = "application/xhtml+xml" if response.format is Format.XHTML else "text/html"
    headers = [(name, value) for name, value in _headers(response) if not _NOT_FOR_A_PAGE.fullmatch(name)]
    # A closed root that the parser makes is out of every script's reach, ours too.
    body = _CLOSED_ROOT.sub(rb"\1open", response.body)
    return Served(200, [*headers, ("Content-Type", f"{kind}; charset={label(encoding)}")], body)


def _headers(response: Response) -> list[tuple[str, str]]:
    return [(name, value) for name, value in response.headers.iteritems() if not _ON_THE_WIRE.fullmatch(name)]


@dataclass(frozen=True)
class Subrequests:
    """Those of one page. Each runs on a thread of its own."""

    fetcher: Fetcher
    reader: Reader
    gate: Gate
    seconds: float
    page: Request
    embedded: frozenset[str]  # each is a page of its own
    documents: dict[str, Content] = field(default_factory=dict)  # the frames that are not HTML, which are read here
    refused: list[str] = field(default_factory=list)  # frames, which become links so that the verdict names them

    def frame(self, frame: Navigation) -> Served:
        url = urls.canonical(frame.url)
        if url in self.embedded:
            return BLANK
        if self.gate.url_refusal(self.fetcher.name(url), need_include=False):
            self.refused.append(url)
            return BLANK
        response = self.fetcher.asset(self._request(frame)._replace(wanted=self.reader.formats), self.seconds)
        cookies = _cookies(response)
        if response.location:
            return Served(response.status, [("Location", response.location), *cookies], b"")
        if response.status in MISSING_STATUSES:
            return BLANK
        check_whole(response)
        if response.format in (Format.HTML, Format.XHTML):
            reply = page_reply(response, decode(response.body, response.content_type)[1])
            return reply._replace(headers=reply.headers + cookies)
        try:
            self.documents[url] = self.reader.other(response, self.seconds)
        except Unreadable as failure:
            if failure.reason != Reason.MEDIA:
                raise
        return BLANK

    def resource(self, asked: Navigation) -> Served:
        return _as_it_came(self.fetcher.send(self._verbatim(asked), self.seconds))

    def paced(self, asked: Navigation) -> Served:
        return _as_it_came(self.fetcher.page(self._verbatim(asked), self.seconds)[0])

    def _verbatim(self, asked: Navigation) -> Request:
        headers = {name: value for name, value in asked.headers.items() if name != "Accept-Encoding"}
        return self._request(asked)._replace(headers=headers, wanted=frozenset(Format))

    def postback(self, posted: Navigation) -> Served | str:
        response, _ = self.fetcher.page(self._request(posted), self.seconds)
        self.fetcher.keep(ReplyEntry(response, is_part=True))
        if response.location:
            return response.location
        check_whole(response)
        if response.format not in (Format.HTML, Format.XHTML):
            raise Unreadable(Reason.UNSUPPORTED, "its reply is no page")
        reply = page_reply(response, decode(response.body, response.content_type)[1])
        return reply._replace(headers=reply.headers + _cookies(response))

    def _request(self, asked: Navigation) -> Request:
        page = self.page
        request = Request(asked.url, page.public_only, asked.method, asked.body, asked.headers)
        keeps_cookies = page.keeps_cookies and not asked.pressed
        return request._replace(keeps_cookies=keeps_cookies, is_anonymous=page.is_anonymous)


def _as_it_came(response: Response) -> Served:
    if response.cut:
        raise response.cut
    return Served(response.status, _headers(response), response.body)


def _cookies(response: Response) -> list[tuple[str, str]]:
    return [("Set-Cookie", value) for value in response.headers.getlist("Set-Cookie")]
