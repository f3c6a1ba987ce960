"""--render sample: asks whether a page needs the browser, and tells what the browser added to a probe."""

from __future__ import annotations

import itertools
import re
import time
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from longinus import urls
from longinus.evidence import Evidence, Kind, Probe
from longinus.extract.escapes import unescaped
from longinus.extract.fragments import anchors_in, names_an_element
from longinus.extract.sorts import kind_of
from longinus.model import PASSING, Ruling, State, Unreadable
from longinus.rules import sampling as rules
from longinus.rules.pages import judge
from longinus.rules.sampling import Way
from longinus.visit.config import Config, Hop
from longinus.visit.match import Searcher
from longinus.visit.read import Reader, Reading
from longinus.visit.shared import Sampler

_SURVEY_EVERY = 25  # pages of a default hunt, after its first ones
_BETWEEN_STRINGS = re.compile(r"""["<>\n\\]""")

Render = Callable[[Hop], Reading]


class Sampled(NamedTuple):
    reading: Reading
    evidence: str = ""  # why it was rendered, or was not
    unrendered_as: str | None = None
    probe: Probe | None = None  # only of a page that a default hunt has surveyed


class Sampling:
    def __init__(self, config: Config, reader: Reader, searcher: Searcher, sampler: Sampler) -> None:
        self._settings, self._reader, self._searcher, self._sampler = config.settings, reader, searcher, sampler
        self._sieve = searcher.sieve
        self._rendered = itertools.count()

    def read(self, url: str, source: Reading, hop: Hop, render: Render) -> Sampled:
        """For an ordinary page that has something to run."""
        if "data" in self._settings.look_in:  # only the browser knows what a page loads
            return Sampled(render(hop))
        if self._settings.render == "sample":
            return self._sampled(url, source, hop, render)
        if self._settings.render == "auto":
            return self._surveyed(url, source, hop, render)
        return Sampled(render(hop))

    def _sampled(self, url: str, source: Reading, hop: Hop, render: Render) -> Sampled:
        if _ruling(url, source).state is not State.READ:
            return Sampled(render(hop), "its source leaves a doubt that it is whole")
        kind, code = self._kind_of(source, hop)
        if self._hides_a_keyword(source, code):
            return Sampled(render(hop), "its source has a keyword outside its text")
        with self._sampler.choice(url, kind) as (way, evidence):
            if way is Way.SOURCE:
                return Sampled(source, evidence, kind.scripts)
            if way is Way.BROWSER:
                return Sampled(render(hop), evidence)
            shown = render(hop._replace(needs_every_step=True))  # a router would show less than a load
            if way is Way.PROBE or not _ruling(url, shown).retry:  # a passing fault refutes nothing
                self._sampler.note(self._probe(url, kind, source, shown), way is Way.CHECK)
            return Sampled(shown, evidence)

    def _surveyed(self, url: str, source: Reading, hop: Hop, render: Render) -> Sampled:
        number, started = next(self._rendered), time.monotonic()
        shown = render(hop)
        is_slow_to_fetch = _is_slow_to_fetch(self._settings.timeout - hop.seconds, time.monotonic() - started)
        if number >= rules.SURVEYED and number % _SURVEY_EVERY:
            return Sampled(shown)
        try:
            kind, code = self._kind_of(source, hop)
        except Unreadable:  # a hint is not worth the page
            return Sampled(shown)
        probe = self._probe(url, kind, source, shown)
        saves_nothing = probe.has_gained or is_slow_to_fetch or self._hides_a_keyword(source, code)
        return Sampled(shown, probe=probe._replace(has_gained=saves_nothing))

    def _kind_of(self, source: Reading, hop: Hop) -> tuple[Kind, str]:
        return self._reader.bounded(source.html, hop.seconds, kind_of, source.html, source.pieces[0].url)

    def _hides_a_keyword(self, source: Reading, code: str) -> bool:
        """Beside a hit, neither a link's address counts nor a script's copy of the text, as frameworks send one."""
        if self._searcher.has_a_keyword_only_in_markup(source):
            return True
        if not (self._sieve.suspects(code) and self._searcher.hits_in(source.content)):
            return False
        text = rules.letters(source.content.text)
        strings = (each for each in set(_BETWEEN_STRINGS.split(unescaped(code))) if self._sieve.suspects(each))
        return bool(self._searcher.keywords_in("\n".join(each for each in strings if rules.letters(each) not in text)))

    def _probe(self, url: str, kind: Kind, source: Reading, shown: Reading) -> Probe:
        before, after = _lines(source), _lines(shown)
        links = _links(shown, url)
        digest = _hash("\n".join([*after, *sorted(links)]))
        is_unusual = shown.navigation or shown.refresh or _ruling(url, shown).state is not State.READ
        if is_unusual or (lines := rules.new_lines(before, after)) is None:
            return Probe(url, kind, digest, has_gained=True)
        added, repeated = lines
        new = (*_with_origins(added, source, shown), *(links - _links(source, url)), *_new_fragments(source, shown))
        others = frozenset(map(_hash, (*repeated, *links)))
        return Probe(url, kind, digest, frozenset(map(_hash, new)), others, self._gains_a_keyword(source, shown, added))

    def _gains_a_keyword(self, source: Reading, shown: Reading, added: set[str]) -> bool:
        """Even a block of the site's own is a hit on each page that shows it, or may be half of a query's."""
        new = {line: rules.letters(line) for line in set(_lines(shown)).difference(_lines(source))}
        text = "\n".join(line for line, letters in new.items() if any(each in letters for each in added))
        if self._searcher.keywords_in(text) or self._sieve.suspects(text) - self._sieve.suspects(""):
            return True
        if self._settings.look_in == ("text",):
            return False
        markup = "".join(piece.html for piece in shown.pieces)
        return bool(self._searcher.keywords_in(unescaped(markup)) - self._searcher.keywords_in(unescaped(source.html)))


def _is_slow_to_fetch(fetching: float, rendering: float) -> bool:
    """Then the browser is not what takes the hunt's time."""
    return fetching > rendering


def _ruling(url: str, reading: Reading) -> Ruling:
    """By the reading alone, with none of the signs that later stages note."""
    content, traits, activity = reading.content, reading.traits, reading.activity
    return judge(
        Evidence(url, content=content, may_say_more=reading.retry, traits=traits, wall=reading.wall, activity=activity)
    )


def _lines(reading: Reading) -> list[str]:
    return reading.content.text.replace(PASSING, "").split("\n")


def _links(reading: Reading, url: str) -> set[str]:
    """A link that shares the page on another site has the page's address in its query."""
    site = urls.split(url).site
    found = {link.url for link in (*reading.content.links, *reading.head_links, *reading.choices)} - {url}
    return {each if urls.split(each).site == site else each.partition("?")[0] for each in found}


def _new_fragments(source: Reading, shown: Reading) -> list[str]:
    """Those that name no element, and so may be pages."""
    new = {link.url for link in shown.fragment_links} - {link.url for link in source.fragment_links}
    anchors = anchors_in(shown.html) if new else frozenset()
    return [each for each in new if not names_an_element(each.partition("#")[2], anchors)]


def _with_origins(added: set[str], source: Reading, shown: Reading) -> Iterable[str]:
    """What came from an address of the page's own is no block of its site, even if other pages got the same words."""
    data = [file for file in shown.activity.loaded if file.kind == "data"] if added else ()
    replies = {file.url: _letters_in(file.body) for file in data}
    own = rules.letters(unescaped(source.html)) if replies else ""
    for line in added:
        yield line + min((url for url, reply in replies.items() if line in reply and line not in own), default="")


@lru_cache(2)  # every page may load its site's search index
def _letters_in(reply: bytes) -> str:
    return rules.letters(unescaped(reply.decode(errors="replace")))


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))
