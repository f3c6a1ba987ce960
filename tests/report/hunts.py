"""Hunts made up for the tests of the outputs."""

import re
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from longinus.model import Hit, Match, Page, Section
from longinus.query.keywords import Keyword
from longinus.report.output import Output
from longinus.settings import Settings
from longinus.store import matches, results, sqlite
from longinus.task import Origin

SITE = "http://127.0.0.1:9/"
CONTROLS = "\x1b]0;x\x07\x1b[2J\x9b1m\r\n\t\x00\x7f\u2028\u202e\ud800"


def split(snippets):
    """In each snippet, «these» stand around the match."""
    plain = [each.replace("«", "").replace("»", "") for each in snippets]
    edges = ([mark.start() - at for at, mark in enumerate(re.finditer("[«»]", each))] for each in snippets)
    return plain, tuple(map(tuple, edges))


def hit(*snippets, url=SITE, keyword="zebra", title="Zoo", count=None, **place):
    plain, marks = split(snippets or ["a «zebra» here"])
    return Hit(url, keyword, title, count or len(plain), plain, 0, None, SITE, _marks=marks, **place)


class MadeUp:
    """The first page is the seed."""

    def __init__(self, *keywords):
        self.database, self.keywords = sqlite.temporary(), [Keyword(each) for each in keywords or ["zebra"]]

    def page(self, url, *snippets, count=None, links=(), **columns):
        url = url if ":" in url else SITE + url
        row = {"url": url, "host": "", "state": "read", "title": url.removeprefix(SITE), "hops": 0, "seed_id": 1}
        row |= {"rank": 0, "depth": 0, "admitted": 1, "inside": 1, "found_at": 0, "ended_at": 86400} | columns
        sql = f"INSERT INTO urls ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        page = self.database.execute(sql, tuple(row.values())).lastrowid
        if page == 1:
            sql = "INSERT INTO seeds (given, url, url_id, origin, links_left, final_id) VALUES (?1, ?1, 1, ?, 9, 1)"
            self.database.execute(sql, (url, next(each for each in Origin if each != Origin.SEARCH)))
        self.database.put("links", page, "\n".join(f"l{SITE}{each}" for each in links), bool(snippets))
        if snippets:
            self.hit(page, *snippets, count=count)
        return page

    def hit(self, page, *snippets, keyword=0, count=None, delivered=True, **place):
        sections = (Section(**place),) * len(snippets)
        match = Match(keyword, count or len(snippets), *split(snippets), sections)
        matches.add_hit(self.database, page, match, delivered)

    def write(self, *events, append=False, columns=None, running=None, changes=None, **options):
        settings = Settings().changed(options)
        with closing(Output(settings, append, columns)) as output:
            for event in events:
                output.write(event)
            rows = [event for event in events if not isinstance(event, Page)]
            summary = results.summary(self.database, settings.strategy, 1.5)
            summary = replace(summary, changes=changes)
            output.finish(self.database, self.keywords, summary, running=running, rows=rows)

    def report(self, *events, output="report.html", **options):
        self.write(*events, output=output, **options)
        return Path(output).absolute()


def large(hits, places=("first", "second")):
    made = MadeUp("zebra", "okapi")
    made.page("", title="Home")
    section = made.page("animals", hops=1, parent_id=1)
    filler = "and some more words that stand around it in the text of the page"
    for number in range(hits // 2):
        page = made.page(f"animals/{number}.html", title=f"Animal no{number}x", hops=2, parent_id=section)
        for index, word in enumerate(("zebra", "okapi")):
            own = [f"…{filler} {number} «{word}» {place} {filler}…" for place in places]
            made.hit(page, *own, f"© The «{word}» company", keyword=index)
    return made
