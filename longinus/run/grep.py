"""Asks a saved hunt a new question.

The answer goes into temporary tables that shadow the saved ones on this connection alone. So whatever reads a hunt's
results from it describes the new question, and the save does not change.
"""

from __future__ import annotations

import json
import logging
from collections.abc import Generator, Sequence
from contextlib import closing

from longinus.extract.lens import is_plain, searched_text
from longinus.frontier.targets import Kind, targets_in
from longinus.model import Content, Gap, Hit, Link, Piece, UsageError
from longinus.query.keywords import Keyword
from longinus.query.matcher import Matcher
from longinus.settings import Settings
from longinus.store.database import Database, damaged, explained

# A page that a resumed hunt is trying again is queued, and has its text still.
_PAGES = "main.texts t CROSS JOIN main.urls u WHERE u.id = t.url_id AND u.state IN ('read', 'partial', 'queued')"
_ABOUT = """SELECT u.url, u.hops, (SELECT url FROM main.urls WHERE id = u.parent_id), s.url, s.tag,
(SELECT html FROM texts WHERE url_id = u.id) FROM main.urls u JOIN seeds s ON s.id = u.seed_id WHERE u.id = ?"""
_KEPT = """SELECT u.url, t.html, t.pieces, (SELECT targets FROM links WHERE url_id = u.id)
FROM texts t JOIN main.urls u ON u.id = t.url_id WHERE t.url_id = ?"""
_ADD = "INSERT INTO temp.hits (url_id, keyword, count, snippets, marks, delivered) VALUES (?, ?, ?, ?, ?, ?)"

log = logging.getLogger("longinus")


def regrep(database: Database, keywords: Sequence[Keyword], settings: Settings) -> Generator[Hit, None, None]:
    """The hits in a save opened by `Database.read`.

    Once it has ended or is closed, a page on which a regular expression ran out of time is `partial`, and those that
    were not searched are `queued`, as in a hunt. So the summary is not `complete` then.
    """
    matcher = Matcher(keywords, settings)
    with explained(database.location):
        if not is_plain(settings) and _lacks_html(database):
            _do_without_html(database, settings)
        database.execute("DROP TABLE IF EXISTS temp.urls")
        database.execute("DROP TABLE IF EXISTS temp.hits")
        _shadow(database, "hits", "url_id, keyword", "false")
    return _search(database, matcher, keywords, settings)


def _search(
    database: Database, matcher: Matcher, keywords: Sequence[Keyword], settings: Settings
) -> Generator[Hit, None, None]:
    plain, searched_up_to, count, selected = is_plain(settings), -1, 0, False
    gaps: dict[int, Gap] = {}
    sql = f"SELECT t.url_id, coalesce(u.title, ''), t.text FROM {_PAGES} ORDER BY t.url_id"
    try:
        with explained(database.location), closing(database.stream(sql)) as rows:
            for url_id, title, text in rows:
                searched = text if plain else _through_lens(database, url_id, text, settings)
                matches, gap = ((), None) if searched is None else matcher.search(searched, settings.timeout, title)
                searched_up_to, selected = url_id, selected or searched is not None
                if gap:
                    gaps[url_id] = gap
                if not matches:
                    continue
                url, hops, parent, seed, tag, html = database.execute(_ABOUT, (url_id,)).fetchone()
                room = len(matches) if settings.max_hits is None else settings.max_hits - count
                for place, (index, times, snippets, marks) in enumerate(matches):
                    database.execute(
                        _ADD, (url_id, index, times, json.dumps(snippets), json.dumps(marks), place < room)
                    )
                for index, times, snippets, marks in matches[:room]:
                    count += 1
                    found = (url, keywords[index].text, title, times, list(snippets))
                    yield Hit(*found, hops, parent, seed, tag, text, html, marks)
                if count == settings.max_hits:
                    return
        if settings.within and not selected:
            log.warning("--within %s matches nothing on any page, so nothing was searched.", settings.within)
    finally:
        with explained(database.location):
            if database.sound:  # it may have failed, or been closed before we are
                _note_unsearched(database, searched_up_to, gaps)


def _shadow(database: Database, table: str, key: str, where: str) -> None:
    database.execute(f"CREATE TEMP TABLE {table} AS SELECT * FROM main.{table} WHERE {where}")
    database.execute(f"CREATE UNIQUE INDEX {table}_by_key ON {table} ({key})")


def _note_unsearched(database: Database, searched_up_to: int, gaps: dict[int, Gap]) -> None:
    rest = f"SELECT t.url_id FROM {_PAGES} AND t.url_id > ?"
    if not gaps and database.one(f"{rest} LIMIT 1", searched_up_to) is None:
        return
    _shadow(database, "urls", "id", "true")
    change = "UPDATE temp.urls SET state = ?, reason = ?, detail = ? WHERE"
    database.execute(f"{change} id IN ({rest})", ("queued", None, None, searched_up_to))
    for url_id, gap in gaps.items():
        database.execute(f"{change} id = ?", ("partial", gap.reason.value, gap.detail, url_id))


def _lacks_html(database: Database) -> bool:
    return bool(database.one(f"SELECT 1 FROM {_PAGES} AND u.format = 'html' AND t.html IS NULL LIMIT 1"))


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


def _through_lens(database: Database, url_id: int, text: str, settings: Settings) -> str | None:
    url, html, kept, targets = database.execute(_KEPT, (url_id,)).fetchone()
    if html is None:
        links = tuple(Link(each.url) for each in targets_in(targets or "") if each.kind is not Kind.REDIRECT)
        pieces, others = [], [Content(text=text, links=links)]
    else:
        try:
            more = json.loads(kept or "{}")
            pieces = [Piece("shown", url, html), *(Piece(*each) for each in more.get("pieces", ()))]
            others = [Content(text=each) for each in more.get("others", ())]
        except (ValueError, TypeError, AttributeError):
            raise damaged(database.location, f"the HTML of {url} cannot be read") from None
    return searched_text(pieces, others, settings.look_in, settings.within, settings.without)
