"""A hunt's results in its database: written as pages are read, marked once delivered, and read back for a summary."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timezone
from typing import Any, NamedTuple

from longinus.frozen import replace
from longinus.model import IN_TEXT, SNIPPETS, Hit, Match, Page, Reason, Row, Ruling, State, Strategy, Summary
from longinus.query.keywords import Keyword
from longinus.store import comparison, loaded, matches, near, omissions, site_hits
from longinus.store.database import Database
from longinus.task import Origin, Step

# For each reason to leave a URL out on purpose, the flag that reads it.
FLAGS = {
    Reason.VIEW: "--views",
    Reason.REPEAT: "--repeats",
    Reason.ACTION: "--follow",
    Reason.LOGOUT: "--follow",
    Reason.DEPTH: "--depth",
    Reason.SCOPE: "--strategy",
    Reason.NOFOLLOW: None,
    Reason.FILTER: None,
    Reason.MEDIA: None,
}
_MOST_PATTERNS = 20  # of one reason. The rarer ones are counted together.
_ANY = ".*"
_WAITING, _DELIVERED, _TOLD_BEFORE = range(3)
_ROUTE = "u.hops, parent.url, seeds.url, seeds.tag"
# A file that pages load has no visit of its own.
_FETCHED = "coalesce(u.ended_at, u.found_at)"
_WITH_ROUTE = "LEFT JOIN urls parent ON parent.id = u.parent_id JOIN seeds ON seeds.id = u.seed_id"


class Result(NamedTuple):
    key: tuple[int, ...]  # in the table `hits` or `untold`
    value: Hit | Row


class Results:
    def __init__(
        self, database: Database, keywords: tuple[Keyword, ...], tells_only_news: bool, keep_html: bool = False
    ) -> None:
        self._database, self._keywords, self._tells_only_news = database, keywords, tells_only_news
        self._keeps_texts = bool(database.location) or keep_html

    def write(self, url_id: int, step: Step, page: Page) -> list[Result]:
        """The hits that are to be delivered."""
        database = self._database
        near.write(database, url_id, near.of_step(step), self._keywords)
        if not (step.content and step.was_read):
            return []
        if self._keeps_texts:
            database.put("texts", url_id, step.content.text, step.html if step.pieces else None, step.pieces)
            matches.write_sections(database, url_id, step.content.sections)
            matches.write_asides(database, url_id, step.content.asides)
        page, fresh = replace(page, url=step.url, title=step.title), []
        for match in self._news(url_id, step.url, step.matches):
            when = fetched(database, url_id)
            hit = hit_of(match, self._keywords, page, when, step.content.text, step.html, step.is_offsite)
            fresh.append(Result((url_id, match.keyword), hit))
        for file in step.files:
            if file_id := loaded.add(database, url_id, file, self._keeps_texts):
                its = replace(page, url=file.url, title=None, hops=page.hops + 1, parent=step.url)
                for match in self._news(file_id, file.url, file.matches):
                    hit = hit_of(match, self._keywords, its, fetched(database, file_id), file.text)
                    fresh.append(Result((file_id, match.keyword), hit))
        return fresh

    def _news(self, url_id: int, url: str, found: Iterable[Match]) -> Iterator[Match]:
        """Writes the hits of one address, and gives what is to be shown of those that are new."""
        for match in found:
            if self._tells_only_news:
                shown = self._compared(url_id, url, match)
            else:
                shown = matches.add_hit(self._database, url_id, match, _WAITING)
            if shown:
                yield shown

    def _compared(self, url_id: int, url: str, match: Match) -> Match | None:
        """An address that is read again, or that answers each page with another text, may add to its hit."""
        database, key = self._database, (url_id, match.keyword)
        delivered = database.one("SELECT delivered FROM hits WHERE url_id = ? AND keyword = ?", *key)
        had = matches.passages_of(database, *key)
        if delivered is not None:
            match = matches.joined(match, had)
            matches.forget(database, *key)
        known = comparison.known_places(database, url, self._keywords[match.keyword].text, match)
        is_news = bool({text for at, text in enumerate(match.snippets) if at not in known}.difference(had.snippets))
        unchanged = _TOLD_BEFORE if delivered is None else delivered
        shown = matches.add_hit(database, url_id, match, _WAITING if is_news else unchanged, known)
        return shown if is_news else None

    def write_rows(self, rows: Iterable[Row]) -> list[Result]:
        written = [(self._database.next_id("untold"), row) for row in rows]
        for key, row in written:
            self._database.put("untold", key, row.kind, json.dumps(row.values))
        return [Result((key,), row) for key, row in written]

    def undelivered(self) -> list[Result]:
        rows = self._database.execute("SELECT id, kind, line FROM untold ORDER BY id").fetchall()
        waiting = hits(self._database, self._keywords, f"delivered = {_WAITING}", only_fresh=True)
        return [*(Result((key,), Row(kind, json.loads(line))) for key, kind, line in rows), *map(Result._make, waiting)]

    def may_be_told(self, waits: bool) -> bool:
        """Not while a save is on its way, or a crash would have those of two saves told again."""
        if waits:
            self._database.await_save()
        return not self._database.is_saving()

    def delivered(self, result: Result) -> None:
        mark = f"UPDATE hits SET delivered = {_DELIVERED} WHERE url_id = ? AND keyword = ?"
        self._database.execute(mark if isinstance(result.value, Hit) else "DELETE FROM untold WHERE id = ?", result.key)

    def hold_over(self, result: Result) -> None:
        """Keeps what a hit needs to be whole when a later run delivers it."""
        if isinstance(result.value, Hit) and result.value._html:
            self._database.execute("UPDATE texts SET html = ? WHERE url_id = ?", (result.value._html, result.key[0]))


def was_read(database: Database, url: str) -> bool:
    """From any thread."""
    sql = "SELECT 1 FROM urls WHERE url = ? AND state IN ('read', 'partial') AND redirect_to IS NULL"
    return bool(database.peek(sql, url))


def fetched(database: Database, url_id: int) -> float:
    return float(database.one(f"SELECT {_FETCHED} FROM urls u WHERE id = ?", url_id))


def found_keywords(database: Database) -> set[int]:
    return {keyword for (keyword,) in database.execute("SELECT DISTINCT keyword FROM hits")}


def pages(database: Database, where: str, *parameters: object) -> Iterator[Page]:
    """`where` is about the table `urls u`."""
    columns = "u.url, u.state, u.reason, u.detail, u.http_status, u.redirect_to, u.via, u.title"
    sql = f"SELECT {columns}, {_ROUTE} FROM urls u {_WITH_ROUTE} WHERE {where} ORDER BY u.id"
    for url, state, reason, *rest in database.stream(sql, parameters):
        yield Page(url, State(state), reason and Reason(reason), *rest)


def hits(
    database: Database,
    keywords: Sequence[Keyword],
    where: str,
    with_text: bool = True,
    order: str = "1, 2",
    only_fresh: bool = False,
) -> Iterator[tuple[tuple[int, int], Hit]]:
    """Each with its key in the table `hits`, which is also their usual order."""
    kept, texts = ("text, html", "LEFT JOIN texts ON texts.url_id = u.id") if with_text else ("NULL, NULL", "")
    section = "SELECT section FROM hit_passages p WHERE (p.url_id, p.keyword, place) = (hits.url_id, hits.keyword, 0)"
    is_all_text = matches.is_all_plain_text(database)
    rows = database.stream(
        f"SELECT hits.url_id, hits.keyword, u.url, u.title, count, snippets, marks, ({section}), {kept}, "
        f"{site_hits.is_offsite(database)}, {_FETCHED}, {_ROUTE} "
        f"FROM hits JOIN urls u ON u.id = hits.url_id {_WITH_ROUTE} {texts} WHERE {where} ORDER BY {order}"
    )
    for (
        url_id,
        keyword,
        url,
        title,
        count,
        snippets,
        marks,
        first,
        text,
        html,
        offsite,
        when,
        hops,
        parent,
        seed,
        tag,
    ) in rows:
        match = matches.match_from([keyword, count, json.loads(snippets), json.loads(marks), ()])
        found_in = IN_TEXT if is_all_text else matches.found_in(database, url_id, keyword)
        if count > len(match.snippets):
            match = match._replace(snippets=tuple(matches.texts_of(database, url_id, keyword, only_fresh)))
        match = match._replace(sections=(matches.section_from(first),), found_in=found_in)
        page = Page(url, State.READ, title=title, hops=hops, parent=parent, seed=seed, tag=tag)
        yield (url_id, keyword), hit_of(match, keywords, page, when, text or "", html, bool(offsite))


def told_hits(database: Database, keywords: Sequence[Keyword]) -> Iterator[Hit]:
    """Those of all the hunt's runs, without their pages' texts. Under a watch or a baseline, they are the news."""
    return (hit for _, hit in hits(database, keywords, f"delivered = {_DELIVERED}", with_text=False, only_fresh=True))


def hit_of(
    match: Match,
    keywords: Sequence[Keyword],
    page: Page,
    when: float,
    text: str,
    html: str | None = None,
    offsite: bool = False,
) -> Hit:
    found = (page.url, keywords[match.keyword].text, page.title or "", match.times, list(match.snippets[:SNIPPETS]))
    route, (_, where, after, ocr, _) = (page.hops, page.parent, page.seed or "", page.tag), match.section
    in_utc = datetime.fromtimestamp(when, timezone.utc).isoformat(timespec="seconds")
    place = (list(after), where, ocr, offsite)
    return Hit(
        *found, *route, text, html, match.marks[:SNIPPETS], *place, in_utc, list(match.found_in), list(match.snippets)
    )


def summary(database: Database, strategy: Strategy, seconds: float, all_hits: bool = False) -> Summary:
    """It counts the hits that were delivered, or else `all_hits` that the database has."""
    states, reasons = Counter[str](), Counter[str]()
    # A flaw is of the source itself, such as an archive that is cut short.
    spoiled = bool(database.get("flaw") or database.get("lost_rows") or database.get("lost_sheets"))
    counts = database.execute("SELECT state, reason, inside, count(*) FROM urls GROUP BY state, reason, inside")
    for state, reason, inside, count in counts:
        if state == State.EXCLUDED and not reason:  # a sitemap
            continue
        states[state] += count
        reasons[reason] += count
        if state in (State.PARTIAL, State.UNREAD, State.QUEUED):
            spoiled |= bool(inside) or strategy != Strategy.SHALLOW_LINKS
    hits = Counter(dict(database.execute("SELECT delivered, count(*) FROM hits GROUP BY delivered").fetchall()))
    offsite = f"SELECT count(*) FROM hits JOIN urls u ON u.id = url_id WHERE {site_hits.is_offsite(database)}"
    near_misses, notes = near.near_and_notes(database)
    return Summary(
        hits=hits.total() if all_hits else hits[1],
        pages={state.value: states[state] for state in State},
        reasons={reason.value: reasons[reason] for reason in Reason if reasons[reason]},
        complete=states["read"] > 0 and not spoiled and (all_hits or not hits[0]) and not lost_seeds(database),
        seconds=round(seconds, 2),
        problems=list(pages(database, "u.state IN ('partial', 'unread')")),
        near=near_misses,
        notes=notes,
        offsite=database.one(offsite if all_hits else f"{offsite} AND delivered = {_DELIVERED}"),
        left_out=_left_out(database) + _unrendered(database) + omissions.left_out(database),
    )


def only_beyond_quota(database: Database) -> int:
    """How many pages are queued, if the quotas of their seeds keep the hunt from all of them."""
    queued = dict(database.execute("SELECT held, count(*) FROM urls WHERE state = 'queued' GROUP BY held").fetchall())
    return 0 if 0 in queued else int(queued.get(1, 0))


def read_seeds(database: Database) -> list[str]:
    """The pages at which seeds ended, if they were read whole."""
    sql = "SELECT url FROM urls WHERE id IN (SELECT final_id FROM seeds) AND state = 'read'"
    return [url for (url,) in database.execute(sql)]


def overrule(database: Database, url: str, ruling: Ruling) -> None:
    """For a seed that later pages have put in doubt. A resumed hunt reads it again, and all the pages of its host."""
    database.execute(
        "UPDATE urls SET again = 1 WHERE state = 'read' AND host = (SELECT host FROM urls WHERE url = ?)", (url,)
    )
    database.execute(
        "UPDATE urls SET state = ?, reason = ?, detail = ?, rule = ?, evidence = ?, flag = ? WHERE url = ?",
        (ruling.state, ruling.reason, ruling.detail, ruling.rule, ruling.evidence, ruling.flag, url),
    )


def lost_seeds(database: Database) -> list[Page]:
    """Where typed seeds ended, if there was nothing to read there."""
    ends = "SELECT final_id FROM seeds WHERE origin != ?"
    return list(pages(database, f"u.id IN ({ends}) AND u.state IN ('missing', 'excluded')", Origin.SEARCH))


def ruling_columns(database: Database) -> str:
    return "rule, evidence, flag" if database.format >= 4 else "NULL, NULL, NULL"


def _left_out(database: Database) -> list[dict[str, Any]]:
    """By kind. For an excluded URL, `detail` holds a regular expression for the addresses of its kind.

    The reason tells the flag that reads it, but for a file without text. Before format 4 that followed in `detail`.
    """
    excluded = "FROM urls WHERE state = 'excluded' AND reason != 'scope'"
    detail = "coalesce(detail, '') || CASE WHEN reason = 'media' THEN '\t' || coalesce(flag, '') ELSE '' END"
    kinds = (
        f"SELECT reason, {detail if database.format >= 4 else 'detail'}, count(*), min(url) {excluded} GROUP BY 1, 2"
    )
    hosts = "SELECT 'scope', host, count(*), min(url) FROM urls WHERE reason = 'scope' GROUP BY host"
    rows = database.execute(kinds).fetchall()
    # Links to other people's sites are not part of the question. Those to other parts of a seed's site are.
    sites = {site for (site,) in database.execute("SELECT site FROM scopes")}
    rows += [row for row in database.execute(hosts) if not sites.isdisjoint(_and_above(row[1]))]
    order, patterns = list(FLAGS), Counter[str]()
    found: dict[tuple[str, str, str], dict[str, Any]] = {}
    for reason, detail, count, example in sorted(rows, key=lambda row: (order.index(row[0]), -row[2], row[3])):
        pattern, _, flag = (detail or "").partition("\t")
        flag = flag.rstrip("\t")
        patterns[reason] += 1
        pattern = pattern if pattern and patterns[reason] < _MOST_PATTERNS else _ANY
        entry = {"reason": reason, "pattern": pattern, "count": 0, "example": example, "flag": flag or FLAGS[reason]}
        found.setdefault((reason, pattern, flag), entry)["count"] += count
    return list(found.values())


def _unrendered(database: Database) -> list[dict[str, Any]]:
    """The pages that --render sample read from their source."""
    sql = "SELECT count(*), min(url), min(flag) FROM urls WHERE rule = 'sample'"
    count, example, flag = database.execute(sql).fetchone() if database.format >= 4 else (0, None, None)
    entry = {"reason": Reason.RENDER.value, "pattern": _ANY, "count": count, "example": example, "flag": flag}
    return [entry] if count else []


def _and_above(host: str) -> Iterator[str]:
    labels = host.split(".")
    return (".".join(labels[at:]) for at in range(len(labels)))
