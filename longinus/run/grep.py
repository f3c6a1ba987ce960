"""Asks a saved hunt a new question, with no network. The save does not change."""

from __future__ import annotations

import json
import logging
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from longinus import urls
from longinus.extract.escapes import unescaped
from longinus.extract.selection import ByPlace, by_place
from longinus.frontier.queue import LinkKind, outlinks_in
from longinus.model import Content, Gap, Hit, Link, Match, NearMiss, Piece, Section, UsageError
from longinus.query.keywords import Keyword
from longinus.query.matcher import Matcher
from longinus.query.misses import NearMisses, Received
from longinus.query.searched import IN_DATA, search_page, searched_text
from longinus.report.relevance import by_relevance
from longinus.settings import Settings
from longinus.store import grep, loaded, near, site_hits
from longinus.store.database import Database, damaged
from longinus.store.results import fetched, hit_of

log = logging.getLogger("longinus")


class SearchedText(NamedTuple):
    url_id: int
    text: str
    matches: Sequence[Match]
    gap: Gap | None
    near: Sequence[NearMiss] = ()
    is_a_page: bool = True  # and not a file that pages load


class SavedTexts:
    """Making one checks that the save has what the question needs."""

    def __init__(self, database: Database, keywords: Sequence[Keyword], settings: Settings) -> None:
        self._database, self._settings = database, settings
        self._matcher = Matcher(keywords, settings)
        self._misses = NearMisses(keywords, settings, self._matcher, unescaped)
        if not settings.searches_whole_text and grep.lacks_html(database):
            _do_without_html(database, settings)
        if "data" in settings.look_in and grep.lacks_data(database):
            raise UsageError(
                f"--look-in data needs the files that the pages load, which {database.location} does not have. "
                "Hunt again with --look-in text,data, or leave data out."
            )
        needs_asides = "attrs" in settings.look_in or any(keyword.phone for keyword in keywords)
        if needs_asides and grep.lacks_asides(database):
            log.warning(
                "An older Longinus began %s, and kept neither tel: links nor the properties of documents. "
                "To search those, hunt again.",
                database.location,
            )

    def search(self) -> Generator[SearchedText, None, None]:
        database, settings, selected = self._database, self._settings, False
        for url_id, url, content in grep.texts(database):
            select = partial(_by_place, database, url_id, content, settings)
            text, matches, gap = search_page(self._matcher, content, select, settings, settings.timeout)
            selected = selected or text is not None
            asides, html = content.asides, grep.html(database, url_id) if settings.keep_html else ""
            markup = "\n".join([html, *asides.properties, *asides.addresses])
            reply = Received(text, content.title, markup, select, phone_links=asides.phone_links)
            misses = self._misses.in_reply(urls.split(url).site, matches, reply)
            yield SearchedText(url_id, content.text, matches, gap, misses)
        for url_id, _, text in loaded.texts(database) if "data" in settings.look_in else ():
            matches, gap = self._matcher.search(text, settings.timeout, sections=IN_DATA)
            yield SearchedText(url_id, text, matches, gap, is_a_page=False)
        if settings.within and not selected:
            log.warning("--within %s matches nothing on any page, so nothing was searched.", settings.within)


def regrep(database: Database, keywords: Sequence[Keyword], settings: Settings) -> Generator[Hit, None, None]:
    """The hits in a save opened by `read_save`.

    Once it has ended or is closed, a page on which a regular expression ran out of time is `partial`, and those that
    were not searched are `queued`, as in a hunt. So the summary is not `complete` then.
    """
    texts = SavedTexts(database, keywords, settings)
    grep.begin(database)
    if settings.sort:
        return _sorted(database, texts, keywords, settings)
    return _search(database, texts, keywords, settings.max_hits)


def _sorted(
    database: Database, texts: SavedTexts, keywords: Sequence[Keyword], settings: Settings
) -> Generator[Hit, None, None]:
    """The best may be the last to be found, so all are searched. They come without their pages' texts."""
    for _ in _search(database, texts, keywords, None):
        pass
    hits = by_relevance(database, keywords, settings)
    for hit in hits[settings.max_hits :] if settings.max_hits else ():
        grep.hold_back(database, hit.url, [each.text for each in keywords].index(hit.keyword))
    yield from hits[: settings.max_hits]


def _search(
    database: Database, texts: SavedTexts, keywords: Sequence[Keyword], most: int | None
) -> Generator[Hit, None, None]:
    searched_up_to, teller = -1, _Teller(database, keywords, most)
    gaps: dict[int, Gap] = {}
    try:
        with closing(texts.search()) as searched:
            for found in searched:
                searched_up_to = found.url_id if found.is_a_page else searched_up_to
                if found.gap:
                    gaps[found.url_id] = found.gap
                near.write(database, found.url_id, found.near, keywords)
                matches = [each for each in found.matches if not grep.has_hit(database, found.url_id, each)]
                yield from teller.hits(found.url_id, matches, found.text)
                if teller.is_done:
                    return
    finally:
        if database.sound:  # it may have failed, or been closed before we are
            grep.note_unsearched(database, searched_up_to, gaps)


class _Teller:
    """Writes hits, and gives them up to --max-hits."""

    def __init__(self, database: Database, keywords: Sequence[Keyword], most: int | None) -> None:
        self._database, self._keywords, self._most, self._count = database, keywords, most, 0

    @property
    def is_done(self) -> bool:
        return self._count == self._most

    def hits(self, url_id: int, matches: Sequence[Match], text: str) -> Iterator[Hit]:
        if not matches:
            return
        room = len(matches) if self._most is None else self._most - self._count
        page = grep.add_hits(self._database, url_id, matches, room)
        offsite = site_hits.url_is_offsite(self._database, url_id)
        for match in matches[:room]:
            self._count += 1
            yield hit_of(match, self._keywords, page, fetched(self._database, url_id), text, offsite=offsite)


def searched_texts(database: Database, settings: Settings) -> Iterator[tuple[str, str, tuple[Section, ...]]]:
    """The URL of each stored page, with the text that is searched under these settings, and its sections."""
    with closing(grep.texts(database)) as rows:
        for url_id, url, content in rows:
            searched = searched_text(content, partial(_by_place, database, url_id, content, settings), settings)
            yield (url, searched.text, tuple(searched.sections)) if searched else (url, "", ())
    for _, url, text in loaded.texts(database) if "data" in settings.look_in else ():
        yield url, text, ()


def _do_without_html(database: Database, settings: Settings) -> None:
    needs = [f"--look-in {place}" for place in settings.look_in if place in ("attrs", "html")]
    needs += [f"--{name}" for name in ("within", "without") if getattr(settings, name)]
    if needs:
        raise UsageError(
            f"{needs[0]} needs the pages' HTML, which {database.location} does not have. Hunt again with --keep-html."
        )
    log.warning(
        "%s has only the http(s) links, without fragments and tracking parameters. "
        "To search those, mailto: and tel: too, hunt with --keep-html.",
        database.location,
    )


def _by_place(
    database: Database, url_id: int, content: Content, settings: Settings, look_in: Sequence[str], within: str | None
) -> ByPlace | None:
    url, html, kept, targets = grep.markup(database, url_id)
    if html is None:
        links = tuple(Link(each.url) for each in outlinks_in(targets or "") if each.kind is not LinkKind.REDIRECT)
        pieces, others = [], [replace(content, links=links)]
    else:
        try:
            more = json.loads(kept or "{}")
            pieces = [Piece("shown", url, html), *(Piece(*each) for each in more.get("pieces", ()))]
            others = [Content(text=each) for each in more.get("others", ())]
        except (ValueError, TypeError, AttributeError):
            raise damaged(database.location, f"the HTML of {url} cannot be read") from None
        others += [Content(asides=content.asides)] if others else []
    return by_place(url, pieces, others, look_in, within, settings.without)
