"""Sets a job's places against those of the run before, page by page, by the comparison in `store/comparison.py`.

A passage stays one place for as long as its pages agree. One that may stay on one page, and is new on another, is two.
"""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, get_args

from longinus import urls
from longinus.query.keywords import Keyword
from longinus.report.lines import pieces
from longinus.report.links import jump
from longinus.report.passages import Passage
from longinus.report.passages.wordings import only_on, with_wordings
from longinus.run.changes import title_of
from longinus.store import earlier
from longinus.store.checklist import News, Place, Tick
from longinus.store.comparison import Change, Comparison, paired
from longinus.store.database import Database

_OTHER_PAGES_SHOWN = 20
_AS_THEY_ARE = "keyword url title pages site_wide where after ocr offsite found_in".split()

_Past = tuple[News | None, Tick]


def passage_of(place: Place) -> Passage:
    parts = place.shown["pieces"]
    marks = tuple(accumulate(map(len, parts[:-1])))
    own = {name: place.shown[name] for name in _AS_THEY_ARE if name in place.shown}  # an older list has fewer
    return Passage(text="".join(parts), marks=marks, others=list(place.wordings)[1:], **own)


def _shown(passage: Passage, gone_from: Sequence[str]) -> dict[str, Any]:
    parts = pieces(passage.text, passage.marks)
    return {name: getattr(passage, name) for name in _AS_THEY_ARE} | {
        "pieces": parts,
        "link": jump(passage.url, parts, passage.where),
        "others": passage.others[:_OTHER_PAGES_SHOWN],
        "gone_from": list(gone_from[:_OTHER_PAGES_SHOWN]),
    }


def _name(shown: dict[str, Any]) -> str:
    return _digest(urls.split(shown["url"]).site, shown["keyword"], "".join(shown["pieces"]))


def _digest(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode(errors="replace")).hexdigest()[:24]


class PlaceChanges:
    """`before` is None for a job that runs no other again."""

    def __init__(self, database: Database, keywords: Sequence[Keyword], before: Iterable[Place] | None) -> None:
        self._database, self._keywords, self._comparison = database, keywords, Comparison(database, keywords)
        self._is_compared, self._before = before is not None, list(before or ())
        self._save_compares = earlier.is_compared(database)  # an older server's does not
        self._on_page: dict[tuple[str, str], list[Place]] = defaultdict(list)
        self._names = {place.id: _name(place.shown) for place in self._before}
        for place in self._before:
            for url in place.wordings:
                self._on_page[url, place.shown["keyword"]].append(place)
        self._ticks = {
            (self._names[place.id], url): place.earlier_tick for place in self._before for url in place.wordings
        }
        self._ids = {(self._names[place.id], place.earlier_tick): place.id for place in reversed(self._before)}
        self._inherited = lru_cache(4096)(self._read_inherited)
        self._news = lru_cache(4096)(self._comparison.news)

    def places(self, has_ended: bool) -> Iterator[Place]:
        """Those that are there, and once the job has ended, the earlier ones that are gone or were not checked."""
        there = [place for each in with_wordings(self._database, self._keywords) for place in self._parted(*each)]
        seen = {(name, url) for name, place in there for url in place.wordings}
        absent = self._absent(seen) if has_ended else {}
        stays = {name for name, place in there if place.news in (None, "ticked")}
        stays |= {name for name, _, change in absent if change is Change.NOT_CHECKED}
        gone_from: dict[str, list[str]] = defaultdict(list)
        for (name, _, change), (_, wordings) in absent.items():
            if change is Change.GONE and name in stays:
                gone_from[name] += wordings
        taken: set[str] = set()
        for name, place in there:
            place.shown["gone_from"] = gone_from.pop(name, [])[:_OTHER_PAGES_SHOWN]
            yield _with_own_id(place, taken)
        for (name, tick, change), (place, wordings) in absent.items():
            if change is Change.NOT_CHECKED or name not in stays:
                passage = self._only_on(passage_of(place), wordings)
                place = Place(
                    self._ids[name, tick], _shown(passage, gone_from.pop(name, [])), wordings, earlier_tick=tick
                )
                yield _with_own_id(place._replace(fate="gone" if change is Change.GONE else "unchecked"), taken)

    def _parted(self, passage: Passage, wordings: dict[str, str]) -> Iterator[tuple[str, Place]]:
        shown = _shown(passage, ())
        name = _name(shown)
        by_past: dict[_Past, dict[str, str]] = defaultdict(dict)
        for url, wording in wordings.items():
            by_past[self._past(name, url, passage.keyword, wording)][url] = wording
        # An id depends only on the run before, so that a tick keeps its place while the job finds more.
        earlier_ids = [self._ids[name, tick] for tick in get_args(Tick) if (name, tick) in self._ids]
        for (news, tick), its in by_past.items():
            if news == "new" or not self._is_compared:
                place_id = _digest(name, *earlier_ids) if earlier_ids else name
            else:
                place_id = self._ids.get((name, tick)) or _digest(name, news, tick, *earlier_ids)
            its_shown = shown if len(by_past) == 1 else _shown(self._only_on(passage, its), ())
            yield name, Place(place_id, its_shown, its, "there", news, tick)

    def _past(self, name: str, url: str, keyword: str, wording: str) -> _Past:
        if not self._is_compared:
            return None, "open"
        if tick := self._ticks.get((name, url)) or self._inherited(url, keyword).get(wording):
            return "ticked" if tick == "done" else None, tick
        change = self._news(url, keyword).get(wording) if self._save_compares else Change.NEW
        if change is Change.FIRST_SEEN and (name, "open") not in self._ids:  # else that place only has more pages
            return "first_seen", "open"
        return "new" if change is Change.NEW else None, "open"

    def _read_inherited(self, url: str, keyword: str) -> dict[str, Tick]:
        """The ticks of a page's passages that have no new sentence, though their other words may have changed."""
        ticks = {place.wordings[url]: place.earlier_tick for place in self._on_page.get((url, keyword), ())}
        now = self._comparison.on_page(url, keyword) if ticks else []
        unknown, heirs = paired(ticks, now)
        return {now[at][0]: ticks[text] for text, at in heirs.items() if at not in unknown}

    def _absent(self, seen: set[tuple[str, str]]) -> dict[tuple[str, Tick, Change], tuple[Place, dict[str, str]]]:
        """By name, tick and fate: one of the earlier places, and the pages of all of them."""
        fates = {}
        for (url, keyword), places in self._on_page.items():
            if texts := {each.wordings[url] for each in places if (self._names[each.id], url) not in seen}:
                fates[url, keyword] = self._comparison.fates(url, keyword, texts)
        absent: dict[tuple[str, Tick, Change], tuple[Place, dict[str, str]]] = {}
        for place in self._before:
            name = self._names[place.id]
            for url, wording in place.wordings.items():
                change = Change.STILL_THERE if (name, url) in seen else fates[url, place.shown["keyword"]][wording]
                if change is not Change.STILL_THERE:
                    absent.setdefault((name, place.earlier_tick, change), (place, {}))[1][url] = wording
        return absent

    def _only_on(self, passage: Passage, wordings: dict[str, str]) -> Passage:
        first = next(iter(wordings))
        return only_on(passage, wordings, passage.title if first == passage.url else title_of(self._database, first))


def _with_own_id(place: Place, taken: set[str]) -> Place:
    """Some pages of an earlier place may be there, and others not checked. Each part takes its own tick."""
    if place.id in taken:
        place = place._replace(id=_digest(place.id, place.fate))
    taken.add(place.id)
    return place
