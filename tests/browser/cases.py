"""Many small pages in one hunt, each with a word of its own, since a browser is slow to start."""

import base64
import hashlib
import logging
import os
import re
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace

import pytest

from longinus import hunt
from longinus.browser import pool
from tests.web_server import Answer, Site, html

TALL = '<div style="height:2500px"></div>'


@dataclass
class Case:
    """`page` is served at /name/ and `files` beside it, on two sites. In all of them @WORD@ is the case's word,
    @CODED@ is that in base64, and @OTHER@ is the case's folder on the other site."""

    page: object
    files: dict = field(default_factory=dict)
    at: str | None = ""  # where the word is to be found
    count: int = 1
    end: str = "read"
    keyword: str = "@WORD@"

    @property
    def expected(self):
        return ({} if self.at is None else {self.at: self.count}), self.end


def js(code, body=""):
    """The script has the word as W, `show(text)` adds a paragraph, and `$` finds an element."""
    show = "function show(t = W) { document.body.appendChild(document.createElement('p')).textContent = t }"
    return f"{body}<script>var W = atob('@CODED@'), $ = s => document.querySelector(s); {show};\n{code}</script>"


def data(body="@WORD@", **more):
    return Answer(body, "text/plain", **more)


def hang(request):
    request.hang()


def word_of(name):
    return "zq" + hashlib.sha1(name.encode()).hexdigest()[:8]


def word_for(request):
    return word_of(request.path.split("/")[1])


class _Forgetful(pool.SiteProfile):
    """No page is spared the fast path by what its neighbours needed."""

    def __setattr__(self, name, value):
        pass


class _Notes(logging.Handler):
    def __init__(self):
        super().__init__()
        self.lines = []

    def emit(self, record):
        self.lines.append(record.getMessage())


class Outcome:
    def __init__(self, cases, site, hits, problems, notes):
        self.cases, self.site, self.hits, self.problems, self.notes = cases, site, hits, problems, notes

    def check(self, name):
        case, url = self.cases[name], self.site / f"{name}/"
        found = {hit.url.removeprefix(url): hit.count for hit in self.hits if word_of(name) in hit.keyword}
        problem = next((page for page in self.problems if page.url == url), None)
        end = f"{problem.state.value}/{problem.reason.value}" if problem else "read"
        notes = [line for line in self.notes if url in line]
        assert (found, end) == case.expected, (name, found, end, problem and problem.detail, notes)


@contextmanager
def served(cases):
    """Gives the first of the two sites, and the cases' keywords."""

    def filled(text, name):
        word = word_of(name)
        values = {"WORD": word, "CODED": base64.b64encode(word.encode()).decode(), "OTHER": other / f"{name}/"}
        return re.sub("@(WORD|CODED|OTHER)@", lambda found: values[found[1]], text)

    def answer(request):
        if request.path == "/robots.txt":
            return data("User-agent: *\nDisallow: /*/forbidden")
        name, _, path = request.path[1:].partition("?")[0].partition("/")
        found = name in cases and {"": cases[name].page, **cases[name].files}.get(path)
        found = found(request) if callable(found) else found or Answer(status=404)
        found = Answer(html(found)) if isinstance(found, str) else found
        if found is None:
            return None
        body = filled(found.body, name) if isinstance(found.body, str) else found.body
        return replace(found, body=body, headers={key: filled(value, name) for key, value in found.headers.items()})

    with closing(Site(answer, "127.0.0.1")) as site, closing(Site(answer, "127.0.0.2")) as other:
        site.other = other
        yield site, [filled(case.keyword, name) for name, case in cases.items()]


def run(cases, **options):
    log, notes = logging.getLogger("longinus"), _Notes()
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            patch.delenv(name)
        patch.setattr(pool, "SiteProfile", _Forgetful)
        patch.setattr(log, "handlers", [notes])
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.DEBUG)
        site, keywords = stack.enter_context(served(cases))
        with hunt(keywords, [site / f"{name}/" for name in cases], **{"retries": 0, **options}) as hits:
            found = list(hits)
        return Outcome(cases, site, found, hits.summary.problems, notes.lines)
