"""Asks a saved hunt a new question, with no network. The save does not change."""

from __future__ import annotations

import json
import logging
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial

from longinus.extract.selection import searched_text
from longinus.frontier.queue import LinkKind, outlinks_in
from longinus.model import Content, Gap, Hit, Link, Piece, Section, UsageError
from longinus.query.keywords import Keyword
from longinus.query.matcher import Matcher
from longinus.query.misses import NearMisses
from longinus.query.sections import carried
from longinus.settings import Settings
from longinus.store import grep
from longinus.store.database import Database, damaged
from longinus.store.matches import write_near
from longinus.store.results import hit_of

log = logging.getLogger("longinus")


def regrep(database: Database, keywords: Sequence[Keyword], settings: Settings) -> Generator[Hit, None, None]:
    """The hits in a save opened by `read_save`.

    Once it has ended or is closed, a page on which a regular expression ran out of time is `partial`, and those that
    were not searched are `queued`, as in a hunt. So the summary is not `complete` then.
    """
    matcher = Matcher(keywords, settings)
    if not settings.searches_whole_text and grep.lacks_html(database):
        _do_without_html(database, settings)
    grep.begin(database)
    return _search(database, matcher, keywords, settings)


def _search(
    database: Database, matcher: Matcher, keywords: Sequence[Keyword], settings: Settings
) -> Generator[Hit, None, None]:
    plain, searched_up_to, count, selected = settings.searches_whole_text, -1, 0, False
    gaps: dict[int, Gap] = {}
    misses, has_html = NearMisses(keywords, settings), settings.keep_html
    try:
        with closing(grep.texts(database)) as rows:
            for url_id, title, text, sections in rows:
                select = partial(_searched_text, database, url_id, text, settings)
                searched = text if plain else select(settings.look_in)
                if searched is None:
                    searched_up_to = url_id
                    continue
                matches, gap = matcher.search(searched, settings.timeout, title, carried(sections, text, searched))
                searched_up_to, selected = url_id, True
                if gap:
                    gaps[url_id] = gap
                markup = partial(grep.html, database, url_id) if has_html else str
                write_near(database, url_id, misses.on_page(matches, searched, title, markup, select), keywords)
                if not matches:
                    continue
                room = len(matches) if settings.max_hits is None else settings.max_hits - count
                page = grep.add_hits(database, url_id, matches, room)
                for match in matches[:room]:
                    count += 1
                    yield hit_of(match, keywords, page, text)
                if count == settings.max_hits:
                    return
        if settings.within and not selected:
            log.warning("--within %s matches nothing on any page, so nothing was searched.", settings.within)
    finally:
        if database.sound:  # it may have failed, or been closed before we are
            grep.note_unsearched(database, searched_up_to, gaps)


def searched_texts(database: Database, settings: Settings) -> Iterator[tuple[str, str, tuple[Section, ...]]]:
    """The URL of each stored page, with the text that is searched under these settings, and its sections."""
    with closing(grep.texts(database)) as rows:
        for url_id, _, text, sections in rows:
            is_plain = settings.searches_whole_text
            searched = text if is_plain else _searched_text(database, url_id, text, settings, settings.look_in) or ""
            yield grep.markup(database, url_id)[0], searched, tuple(carried(sections, text, searched))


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


def _searched_text(
    database: Database, url_id: int, text: str, settings: Settings, look_in: Sequence[str]
) -> str | None:
    url, html, kept, targets = grep.markup(database, url_id)
    if html is None:
        links = tuple(Link(each.url) for each in outlinks_in(targets or "") if each.kind is not LinkKind.REDIRECT)
        pieces, others = [], [Content(text=text, links=links)]
    else:
        try:
            more = json.loads(kept or "{}")
            pieces = [Piece("shown", url, html), *(Piece(*each) for each in more.get("pieces", ()))]
            others = [Content(text=each) for each in more.get("others", ())]
        except (ValueError, TypeError, AttributeError):
            raise damaged(database.location, f"the HTML of {url} cannot be read") from None
    return searched_text(pieces, others, look_in, settings.within, settings.without)
