"""The one comparison, of a passage on a page. It serves --watch, --baseline, `recheck` and a server's "Run again".

Two passages are the same if a match stands in the same sentence in both, so a date in the next sentence is no news.
All here is read off the hunt's tables as they are now, so the answer does not depend on the order of its pages, and a
doubt that comes late, such as one about its cookies, still counts.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from enum import Enum
from functools import cached_property, lru_cache
from typing import NamedTuple

from longinus import urls
from longinus.model import Match, Reason, State
from longinus.query.fold import fold
from longinus.query.keywords import Keyword
from longinus.query.passages import sentences
from longinus.store import earlier
from longinus.store.database import Database
from longinus.store.earlier import Earlier, EarlierPage

_MOST_REDIRECTS = 20
_IS_A_SEED = "id IN (SELECT url_id FROM seeds UNION SELECT final_id FROM seeds)"

Marked = tuple[str, Sequence[int]]  # a passage's text, and the start and the end of each match in it


class Change(str, Enum):
    """The values are the keys of a summary's `changes`."""

    NEW = "new"
    GONE = "gone"
    STILL_THERE = "still_there"
    NOT_CHECKED = "not_checked"
    FIRST_SEEN = "first_seen"  # on a page that no earlier hunt had read whole, so it may well be old


class ComparedPassage(NamedTuple):
    url: str
    keyword: str
    text: str
    change: Change


class Pairing(NamedTuple):
    """Of one keyword on one page."""

    unknown: set[int]  # the places of today's passages that have a sentence which no earlier one had
    heirs: dict[str, int]  # for each earlier passage that is still there, the place of one that has it today


def paired(before: Collection[str], now: Sequence[Marked]) -> Pairing:
    """Earlier passages have no marks, since a baseline has none. Today's matches show what to look for in them."""
    texts = set(before)
    heirs = {text: place for place, (text, _) in enumerate(now) if text in texts}
    unknown = {place for place, (text, _) in enumerate(now) if text not in heirs}
    if not (before and now) or (not unknown and len(heirs) == len(texts)):
        return Pairing(unknown, heirs)
    today = [sentences(text, marks) for text, marks in now]
    places = {sentence: place for place, its in enumerate(today) for sentence in its}
    known = {sentence for place in heirs.values() for sentence in today[place]}
    pattern = _any_match_of(now)
    for text in texts - heirs.keys():
        its = sentences(text, [edge for match in pattern.finditer(text) for edge in match.span()])
        known.update(its)
        if found := places.keys() & its:
            heirs[text] = places[min(found)]
    return Pairing({place for place in unknown if not known.issuperset(today[place])}, heirs)


def _any_match_of(passages: Sequence[Marked]) -> re.Pattern[str]:
    """A query that holds by what is absent has an empty match, at the start."""
    matched = {text[start:end] for text, marks in passages for start, end in zip(marks[::2], marks[1::2], strict=True)}
    spellings = sorted({*matched, *map(fold, matched)} - {""}, key=len, reverse=True)
    return re.compile("|".join(map(re.escape, spellings)) or "^", re.I)


class Comparison:
    """Of a hunt as it is now. Make another once it has read more."""

    def __init__(self, database: Database, keywords: Sequence[Keyword]) -> None:
        self._database, self._keywords = database, keywords
        self._came_to_an_end = earlier.came_to_an_end(database)
        # A passage that a reader of the save has hidden, such as a footer, is not gone for that.
        self._saved = "main.hit_passages" if database.format >= 3 else "hit_passages"
        self._ending = lru_cache(4096)(self._read_ending)
        self.was_known = lru_cache(4096)(self._was_known)

    def passages(self) -> Iterator[ComparedPassage]:
        """What has become of each earlier one, and then those that are beyond them."""
        for url, keyword, texts in earlier.all_passages(self._database):
            yield from (ComparedPassage(url, keyword, *each) for each in self.fates(url, keyword, texts).items())
        for url, keyword in self._hits():
            yield from (ComparedPassage(url, keyword, *each) for each in self.news(url, keyword).items())

    def counts(self) -> dict[str, int]:
        counts = Counter(each.change for each in self.passages())
        return {change.value: counts[change] for change in Change}

    def fates(self, url: str, keyword: str, texts: Collection[str]) -> dict[str, Change]:
        """Of earlier passages of one page."""
        end, is_whole = self._ending(url)
        heirs = paired(texts, self._passages(self._saved, end, keyword)).heirs
        otherwise = Change.GONE if is_whole or self._is_a_checked_file(url) else Change.NOT_CHECKED
        return {text: Change.STILL_THERE if text in heirs else otherwise for text in texts}

    def news(self, url: str, keyword: str) -> dict[str, Change]:
        """Of a page's passages, those that it is not known to have had."""
        now = self.on_page(url, keyword)
        unknown = paired(earlier.passages_on(self._database, url, keyword), now).unknown
        return {now[place][0]: Change.NEW if self.was_known(url) else Change.FIRST_SEEN for place in sorted(unknown)}

    def on_page(self, url: str, keyword: str) -> list[Marked]:
        return self._passages("hit_passages", url, keyword)

    def _passages(self, table: str, url: str, keyword: str) -> list[Marked]:
        rows = self._database.execute(
            f"SELECT text, marks FROM {table} "
            "WHERE url_id = (SELECT id FROM urls WHERE url = ?) AND keyword = ? ORDER BY place",
            (url, self._places.get(keyword, -1)),
        )
        return [(text, _marks(marks)) for text, marks in rows]

    def for_the_next(self, untold: Collection[tuple[str, str]] = (), told_gone: bool | None = None) -> Earlier:
        """What a later hunt is compared with: today's passages, and the earlier ones that were not checked.

        A watch's news stays news until it is told. So it names the hits that are `untold`, by URL and keyword, and
        says whether the losses that it has noted as told did reach its user.
        """
        database = self._database
        is_stopped = database.one("SELECT 1 FROM urls WHERE state = 'queued' LIMIT 1")
        after = Earlier(came_to_an_end=self._came_to_an_end or not is_stopped)
        for url, keyword in self._hits():
            if (url, keyword) not in untold:
                after.add(url, keyword, (text for text, _ in self.on_page(url, keyword)))
        for url, keyword, texts in earlier.all_passages(database):
            has_untold = (self._ending(url)[0], keyword) in untold
            kept = {Change.NOT_CHECKED, Change.STILL_THERE} if has_untold else {Change.NOT_CHECKED}
            fates = self.fates(url, keyword, texts)
            owed = [] if told_gone is None else [text for text, is_told in texts.items() if not (is_told and told_gone)]
            after.add(url, keyword, (text for text in texts if fates[text] in kept))
            after.add(url, keyword, (text for text in owed if fates[text] is Change.GONE))
        self._add_pages(after, {url for url, _ in untold}, bool(is_stopped))
        return after

    def _add_pages(self, after: Earlier, untold: set[str], is_stopped: bool) -> None:
        database, with_passages = self._database, {url for url, _ in after.passages}
        for url, page in earlier.all_pages(database):
            if url in with_passages or is_stopped or not page.is_known:
                after.pages[url] = page
        met = "SELECT url FROM urls WHERE state != 'excluded' OR id IN (SELECT url_id FROM hits)"
        for (url,) in database.execute(met).fetchall():
            # Before format 3, a save had only the first passages of each hit.
            has_all = url not in untold and (database.format >= 3 or url not in with_passages)
            is_known = self.was_known(url) or (has_all and (self._ending(url)[1] or self._is_searched_file(url)))
            page = self._described(url, after.pages.get(url)) if url in with_passages else EarlierPage()
            after.pages[url] = page._replace(is_known=is_known)

    def _described(self, url: str, before: EarlierPage | None) -> EarlierPage:
        title, seed, format, is_embedded = self._database.execute(
            "SELECT title, s.url, format, EXISTS (SELECT 1 FROM arrivals a WHERE a.url_id = u.id AND embedded = 1) "
            "FROM urls u JOIN seeds s ON s.id = u.seed_id WHERE u.url = ?",
            (url,),
        ).fetchone()
        if before and before.seed and not (format or self._loaders(url)):  # it was not read this time
            return before
        loaders = () if format else self._loaders(url)
        return EarlierPage(True, title or "", seed, bool(is_embedded), format not in (None, "html"), loaders)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {keyword.text: place for place, keyword in enumerate(self._keywords)}

    @cached_property
    def _visitor_hosts(self) -> set[str]:
        """Where the hunt may have seen only what a visitor does, for whom a member's page may even be missing."""
        sql = f"SELECT DISTINCT host FROM urls WHERE reason = ? AND (state = 'partial' OR {_IS_A_SEED})"
        return {host for (host,) in self._database.execute(sql, (Reason.LOGIN,))}

    @cached_property
    def _broken_hosts(self) -> set[str]:
        """A site that is down may answer 404 for pages that are back tomorrow, and even for its front page."""
        sql = f"SELECT host, url, state FROM urls WHERE state IN ('unread', 'missing') AND {_IS_A_SEED}"
        seeds = self._database.execute(sql).fetchall()
        return {host for host, url, state in seeds if state == State.UNREAD or self._is_a_lost_site(host, url)}

    def _is_a_lost_site(self, host: str, missing_seed: str) -> bool:
        is_read = "SELECT 1 FROM urls WHERE host = ? AND state = 'read' LIMIT 1"
        return urls.split(missing_seed).target == "/" and not self._database.one(is_read, host)

    def _hits(self) -> list[tuple[str, str]]:
        rows = self._database.execute("SELECT url, keyword FROM hits JOIN urls ON id = url_id ORDER BY url, keyword")
        return [(url, self._keywords[keyword].text) for url, keyword in rows]

    def _read_ending(self, url: str) -> tuple[str, bool]:
        """Where an address leads, and whether the hunt knows all that is there."""
        for _ in range(_MOST_REDIRECTS):
            row = self._database.execute("SELECT state, redirect_to FROM urls WHERE url = ?", (url,)).fetchone()
            state, target = row or (None, None)
            # A page whose script or refresh sends its reader on may count as read for its own words.
            if not target or not (state == State.REDIRECT or (state == State.READ and not self._has_hit(url))):
                break
            url = target
        host = urls.split(url).host
        is_seen = state == State.READ or (state == State.MISSING and host not in self._broken_hosts)
        return url, is_seen and host not in self._visitor_hosts

    def _has_hit(self, url: str) -> bool:
        sql = f"SELECT 1 FROM {self._saved} WHERE url_id = (SELECT id FROM urls WHERE url = ?) LIMIT 1"
        return bool(self._database.one(sql, url))

    def _loaders(self, url: str) -> tuple[str, ...]:
        its = "SELECT page_id FROM loaded WHERE url_id = (SELECT id FROM urls WHERE url = ?)"
        return tuple(page for (page,) in self._database.execute(f"SELECT url FROM urls WHERE id IN ({its})", (url,)))

    def _is_searched_file(self, url: str) -> bool:
        return any(self._ending(page)[1] for page in self._loaders(url))

    def _is_a_checked_file(self, url: str) -> bool:
        """One with an extension is the same for every page. Any other address may answer each with another text."""
        if not (page := earlier.page_at(self._database, url)) or not page.loaded_by:
            return False
        if urls.extension(url) and self._is_searched_file(url):
            return True
        return all(self._ending(each)[1] for each in page.loaded_by)

    def _was_known(self, url: str) -> bool:
        """Whether earlier hunts knew all its passages. Of a page that they never met, its route tells."""
        route: list[str] = []
        step: str | None = url
        while step and step not in route:
            if page := earlier.page_at(self._database, step):
                return page.is_known and (step == url or self._came_to_an_end)
            route.append(step)
            sql = "SELECT parent.url FROM urls u JOIN urls parent ON parent.id = u.parent_id WHERE u.url = ?"
            step = self._database.one(sql, step)
        return self._came_to_an_end


def changes(database: Database, keywords: Sequence[Keyword]) -> dict[str, int] | None:
    """For a summary. None if the hunt is compared with nothing."""
    return Comparison(database, keywords).counts() if earlier.is_compared(database) else None


def known_places(database: Database, url: str, keyword: str, match: Match) -> set[int]:
    """Those of a page's passages that earlier hunts have told."""
    now = list(zip(match.snippets, match.marks, strict=True))
    return set(range(len(now))) - paired(earlier.passages_on(database, url, keyword), now).unknown


@lru_cache(4096)
def _marks(saved: str) -> tuple[int, ...]:
    return tuple(json.loads(saved))
