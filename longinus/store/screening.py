"""One answer for each site of a list: whether it has the words, where, and how much of it was read."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from longinus import urls
from longinus.model import Reason, State, Strategy
from longinus.query.keywords import Keyword
from longinus.store import earlier, near, site_hits
from longinus.store.comparison import Change, Comparison
from longinus.store.database import Database
from longinus.store.owners import Owner, Owners
from longinus.store.shares import WHOLE_HOST
from longinus.store.site_hits import SiteHit

# Reasons of a row, beside those of its pages.
NEAR_MISS, OFFSITE, SHARED_FOLDER, NOT_CHECKED = "near-miss", "offsite", "shared-folder", "not-checked"
PAGE_LIMIT, HIT_LIMIT = "max-pages-per-seed", "max-hits-per-seed"

_ANSWER_COLUMNS = ("answer", "quote", "found_at")
_SITE_COLUMNS = ("outcome", "final_url", "state", "reason", "pages", "complete")
# Of a site with no page read, by the reason or else the state of its first.
_OUTCOMES: dict[object, str] = {
    Reason.PARKED: "parked",
    **dict.fromkeys((Reason.NETWORK, Reason.TIMEOUT, Reason.TLS, Reason.HTTP_ERROR, Reason.REDIRECT_LOOP), "down"),
    **dict.fromkeys((Reason.BLOCKED, Reason.ROBOTS, Reason.LOGIN), "blocked"),
    State.MISSING: "missing",
    State.QUEUED: "not visited",
}


@dataclass(frozen=True)
class SiteAnswer:
    """For one row that the user gave."""

    cells: list[str]
    outcome: str
    final_url: str | None
    state: str
    reason: str | None  # why it is not complete or, if it is, why a keyword with no hit may yet be there
    counts: list[int | None]  # for each keyword, the pages that have it, if that is known
    answer: Literal["yes", "no", "unknown"] = "unknown"
    quote: str | None = None
    found_at: str | None = None
    pages: int = 0
    complete: bool = False
    hit_urls: list[str] = field(default_factory=list)  # the doubtful ones too
    folder: str = WHOLE_HOST  # what it answers for, as `urls.enclosing` has it
    not_checked: list[str] = field(default_factory=list)  # passages of an earlier run, each after its page's address


@dataclass
class _Findings:
    """What the hunt has of one owner's pages."""

    pages: int = 0
    gaps: Counter[str] = field(default_factory=Counter)
    hits: list[SiteHit] = field(default_factory=list)
    doubtful: list[tuple[SiteHit, str]] = field(default_factory=list)  # they may be a stranger's, for this reason
    is_near: bool = False

    def commonest_gap(self) -> str | None:
        return max(self.gaps, key=self.gaps.__getitem__, default=None)

    def doubt(self) -> str | None:
        """Why a keyword that has no hit may be there all the same."""
        found = {hit.keyword for hit in self.hits}
        reasons = (reason for hit, reason in self.doubtful if hit.keyword not in found)
        return next(reasons, NEAR_MISS if self.is_near else None)

    def counts(self, keywords: int) -> list[int | None]:
        own, doubted = Counter(hit.keyword for hit in self.hits), {hit.keyword for hit, _ in self.doubtful}
        return [own[each] or (None if each in doubted else 0) for each in range(keywords)]


def own_columns(database: Database) -> list[str]:
    """Those of the user's list."""
    return list(_sheet(database)["columns"])


def seed_columns(database: Database, keywords: Sequence[Keyword]) -> list[str]:
    """The user's, ours, and one for each keyword. Ours keep their names where two would be the same."""
    ours = _our_columns(database, keywords)
    taken = set(ours)

    def free(name: str, prefix: str) -> str:
        while name in taken:
            name = prefix + name
        taken.add(name)
        return name

    counts = [free(keyword.text, "keyword_") for keyword in keywords]
    return [*(free(name, "seed_") for name in own_columns(database)), *ours, *counts]


def seed_rows(database: Database, keywords: Sequence[Keyword], found: Iterable[SiteAnswer]) -> Iterator[dict[str, Any]]:
    """The answers as the rows of a table."""
    columns, ours = seed_columns(database, keywords), _our_columns(database, keywords)
    for each in found:
        yield dict(zip(columns, [*each.cells, *(getattr(each, name) for name in ours), *each.counts], strict=True))


def _our_columns(database: Database, keywords: Sequence[Keyword]) -> tuple[str, ...]:
    if not keywords:  # a map asks no question
        return _SITE_COLUMNS
    return (*_ANSWER_COLUMNS, *_SITE_COLUMNS, *(["not_checked"] if earlier.is_compared(database) else []))


def answers(database: Database, keywords: Sequence[Keyword], strategy: Strategy) -> Iterator[SiteAnswer]:
    """In the order of the user's rows, and then of the sites that they typed."""
    owners, flaw = Owners(database, strategy), Reason.TRUNCATED.value if database.get("flaw") else None
    findings = _findings(database, owners, len(keywords), strategy)
    unlisted = set(database.get("unlisted", ()))  # the archive's index failed before it got to them
    nothing: list[int | None] = [None] * len(keywords)
    unchecked = _unchecked(database, keywords)
    for cells, given, problem in _sheet(database)["rows"]:
        if not (seed := owners.seeds.get(given)):
            yield SiteAnswer(cells, "no address", None, State.UNREAD.value, problem, nothing)
            continue
        owner = owners.by_seed.get(given)
        its = findings[owner] if owner else _Findings()
        state, reason = seed.state or (State.READ if its.pages else State.UNREAD).value, seed.reason
        if given in unlisted:
            state, reason = State.UNREAD.value, Reason.NETWORK.value
        outcome = _outcome(state, reason, its.pages)
        folder = owner.folder if owner else WHOLE_HOST
        unknown = SiteAnswer(cells, outcome, seed.url, state, reason or state, nothing, pages=its.pages, folder=folder)
        unknown = _with_unchecked(unknown, unchecked[urls.split(seed.url).site])
        if its.pages and state in (State.READ, State.PARTIAL):
            yield _answered(unknown, its, reason or its.commonest_gap() or flaw, database)
        else:
            yield unknown


def _answered(site: SiteAnswer, its: _Findings, gap: str | None, database: Database) -> SiteAnswer:
    """For a site whose own address was read. `gap` is why not all of it was."""
    reason = gap or its.doubt() or (NOT_CHECKED if site.not_checked else None)
    doubtful = [hit for hit, _ in its.doubtful]
    quoted = min(its.hits or doubtful, key=lambda hit: (hit.keyword, hit.hops, hit.url), default=None)
    return replace(
        site,
        answer="yes" if its.hits else "unknown" if reason else "no",
        quote=site_hits.quote(database, quoted) if quoted else None,
        found_at=quoted.url if quoted else None,
        reason=reason,
        counts=its.counts(len(site.counts)),
        complete=not gap,
        hit_urls=sorted({hit.url for hit in (*its.hits, *doubtful)}),
    )


def _unchecked(database: Database, keywords: Sequence[Keyword]) -> defaultdict[str, list[tuple[str, str]]]:
    """By site, the earlier passages of these keywords that may still be there, each with its page."""
    comparison, wanted = Comparison(database, keywords), {keyword.text for keyword in keywords}
    by_site = defaultdict[str, list[tuple[str, str]]](list)
    for url, keyword, texts in earlier.all_passages(database):
        fates = comparison.fates(url, keyword, texts) if keyword in wanted else {}
        by_site[urls.split(url).site] += [(url, text) for text, fate in fates.items() if fate is Change.NOT_CHECKED]
    return by_site


def _with_unchecked(site: SiteAnswer, passages: list[tuple[str, str]]) -> SiteAnswer:
    return replace(site, not_checked=[f"{url}: {text}" for url, text in passages if urls.lies_in(url, site.folder)])


def unread_of_list(database: Database) -> str:
    """In words, the rows and the sheets of the user's list that were not hunted. Empty if there are none."""
    parts = [f"the sheet {title!r}" for title in database.get("lost_sheets", ())]
    if rows := database.get("lost_rows"):
        parts.insert(0, f"{rows:,} {'row' if rows == 1 else 'rows'} with no address that can be used")
    return f"Not hunted in the list: {', '.join(parts)}." if parts else ""


def _outcome(state: str, reason: str | None, pages: int) -> str:
    """By the site's first page, unless that tells nothing."""
    if known := _OUTCOMES.get(reason if state == State.UNREAD else state):
        return known
    return "read" if pages else _OUTCOMES.get(reason, "unreadable")


def _sheet(database: Database) -> dict[str, Any]:
    sheet: dict[str, Any] = database.get("sheet") or {"columns": ["url"], "rows": []}
    in_sheet = {given for _, given, _ in sheet["rows"]}
    blank = [""] * (len(sheet["columns"]) - 1)
    typed = database.execute("SELECT given, url FROM seeds ORDER BY id").fetchall()
    return sheet | {
        "rows": sheet["rows"] + [[[url, *blank], given, None] for given, url in typed if given not in in_sheet]
    }


def _findings(database: Database, owners: Owners, keywords: int, strategy: Strategy) -> dict[Owner, _Findings]:
    findings: dict[Owner, _Findings] = defaultdict(_Findings)
    for scope_id, url_id, count in _pages_read(database, owners):
        for owner in owners.of(scope_id, url_id):
            findings[owner].pages += count
    _add_hits(findings, database, owners)
    most_hits = database.get(site_hits.MOST_HITS)
    for scope_id, url_id, reason, count in _gaps(database, owners, strategy):
        for owner in owners.of(scope_id, url_id):
            has_enough = most_hits and not site_hits.lacking(findings[owner].hits, keywords, most_hits)
            findings[owner].gaps[HIT_LIMIT if reason == PAGE_LIMIT and has_enough else reason] += count
    found = {(owner, hit.keyword) for owner, its in findings.items() for hit in its.hits}
    for owner in near.groups_with_one(database, owners.of, found):
        findings[owner].is_near = True
    for owner, common in owners.commons.items():
        its, theirs = findings[owner], findings[common]
        its.gaps += theirs.gaps
        its.doubtful += [*((hit, SHARED_FOLDER) for hit in theirs.hits), *theirs.doubtful]
        its.is_near |= theirs.is_near
    return findings


def _add_hits(findings: dict[Owner, _Findings], database: Database, owners: Owners) -> None:
    counted = set()  # several pages may load one file
    for hit in site_hits.reached(database):
        for owner in owners.of(hit.scope_id, hit.page_id):
            if (owner, hit.url_id, hit.keyword) in counted:
                continue
            counted.add((owner, hit.url_id, hit.keyword))
            if hit.is_offsite_for(owner.site, owner.folder):
                findings[owner].doubtful.append((hit, OFFSITE))
            else:
                findings[owner].hits.append(hit)


def _pages_read(database: Database, owners: Owners) -> list[Any]:
    reached = "FROM arrivals a JOIN urls u ON u.id = a.url_id WHERE picked = 1 AND u.state IN ('read', 'partial')"
    return list(database.execute(f"SELECT scope_id, {owners.page_column}, count(*) {reached} GROUP BY 1, 2"))


def _gaps(database: Database, owners: Owners, strategy: Strategy) -> list[Any]:
    """How many pages were not read whole, by scope, page and reason."""
    counts = "u.inside = 1" if strategy == Strategy.SHALLOW_LINKS else "true"
    why = f"CASE WHEN picked = 0 THEN '{PAGE_LIMIT}' ELSE coalesce(u.reason, u.state) END"
    sql = (
        f"SELECT scope_id, {owners.page_column}, why, count(*) FROM (SELECT scope_id, u.id, {why} AS why "
        "FROM arrivals a JOIN urls u ON u.id = a.url_id "
        f"WHERE {counts} AND (u.state IN ('partial', 'unread', 'queued') OR picked = 0) "
        # A trap or a sitemap has no arrival, and belongs to the seed that first led to it.
        "UNION SELECT scope_id, u.id, u.reason FROM urls u JOIN seeds s ON s.id = u.seed_id "
        f"WHERE {counts} AND u.state = 'unread') AS u GROUP BY 1, 2, 3 ORDER BY 3"
    )
    return list(database.execute(sql))
