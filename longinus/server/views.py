"""What the page shows of a job, in parts that are small enough to show at once, and in words that name no flag."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field

from longinus.frontier import retries
from longinus.model import Reason, State
from longinus.report.coverage import WHY, why
from longinus.report.verdict import left_out_words, near_words
from longinus.server import saves
from longinus.server.capped import clipped
from longinus.server.places import checklist_of, searchable
from longinus.store import results, screening
from longinus.store.checklist import News, Status
from longinus.store.jobs import Job, Jobs

ROWS_IN_A_PART = 100
_LONGEST_ITEM = 5000  # characters
_NEAR_SHOWN = 10
_DROPPED = {"without -s": "case_sensitive", "without -w": "word"}
_DOUBTS = {
    screening.NEAR_MISS: "it has a near miss: the words stand in something that the site sent",
    screening.OFFSITE: "a document that it links to on another site has the words",
    screening.SHARED_FOLDER: "a page in a folder that it shares with another site of the list has the words",
}
_NOT_WHOLE = {
    screening.PAGE_LIMIT: "it has more pages than the limit",
    screening.HIT_LIMIT: "the rest was not read, once the words were found",
    State.QUEUED.value: "some of its pages have not been visited yet",
    State.MISSING.value: "there is no page at this address",
    State.EXCLUDED.value: "the address leads to nothing that the hunt may read",
}

Answer = Literal["found", "none", "unknown"]  # for one site


class Near(BaseModel):
    words: str
    example: str
    options: dict[str, Any] | None = Field(description="with these, a hunt would find it")
    keywords: dict[str, list[str]] | None = Field(description="or with each of these replaced by its parts")


class Overview(BaseModel):
    places: dict[str, int] | None = Field(description="of a hunt: how many have each status, and each kind of news")
    compared: bool = Field(description="whether they were set against those of the run before")
    items: int | None = Field(description="of a scrape")
    sites: dict[Answer, int] = Field(description="how many have each answer")
    gaps: int = Field(description="pages that could not be read in full")
    retries: int = Field(description="how many of those a resumed job would try again")
    left_out: int
    near: list[Near]
    notes: list[Near] = Field(description="on words that stand only in what was to be skipped")
    earlier: str | None = Field(description="the run before, if the server still has it")
    later: str | None


class Part(BaseModel):
    rows: list[dict[str, Any]]
    more: int = Field(description="how many rows follow")
    next: int | None = Field(description="pass it as `after` for those")


def overview(jobs: Jobs, job: Job) -> Overview:
    places, compared, lost = None, False, 0
    answers = Counter(row["answer"] for row in sites(jobs, job))
    if job.kind == "hunt":
        with checklist_of(jobs, job) as checklist:
            places = dict.fromkeys((*get_args(Status), *get_args(News)), 0) | checklist.counts()
            compared = bool(checklist.get("compared"))
        jobs.note_to_do(job, places["open"])
    if jobs.save_of(job.id).exists():
        with saves.reading(jobs.save_of(job.id)) as (database, _):
            lost = len(results.lost_seeds(database))
    summary = job.summary
    near = summary.near[:_NEAR_SHOWN] if summary else []
    return Overview(
        places=places,
        compared=compared,
        items=None if places else jobs.items(job.id),
        sites={answer: answers[answer] for answer in get_args(Answer)},
        gaps=summary.pages["partial"] + summary.pages["unread"] + lost if summary else 0,
        retries=sum(summary.reasons.get(reason, 0) for reason in retries.ALWAYS) if summary else 0,
        left_out=sum(each.count for each in summary.left_out) if summary else 0,
        near=list(map(_near, near)),
        notes=list(map(_near, summary.notes[:_NEAR_SHOWN] if summary else [])),
        earlier=job.earlier if job.earlier and jobs.get(job.earlier) else None,
        later=jobs.run_after(job.id),
    )


def _near(entry: dict[str, Any]) -> Near:
    keywords = {entry["keyword"]: entry["parts"]} if "parts" in entry else None
    options = _options(entry["flag"]) if entry["flag"] and not keywords else None
    return Near(words=near_words(entry), example=entry["example"], options=options, keywords=keywords)


def places(jobs: Jobs, job: Job, status: Status | None, find: str, after: int) -> Part:
    with checklist_of(jobs, job) as checklist:
        rows, count = checklist.rows(status, searchable(find).split(), after, ROWS_IN_A_PART)
    return _part(rows, count - len(rows))


def sites(jobs: Jobs, job: Job) -> Iterator[dict[str, Any]]:
    if job.kind != "hunt" or not jobs.save_of(job.id).exists():
        return
    with saves.reading(jobs.save_of(job.id)) as (database, saved):
        keywords = [keyword.text for keyword in saved.keywords]
        for site in screening.answers(database, saved.keywords, saved.settings.strategy):
            cells, reason = [cell for cell in site.cells if cell], site.reason or ""
            yield {
                "name": " · ".join([cell for cell in cells if cell != site.final_url] or cells),
                "url": site.final_url,
                "answer": {"yes": "found", "no": "none"}.get(site.answer, "unknown"),
                "found": {keyword: count for keyword, count in zip(keywords, site.counts, strict=True) if count},
                "pages": site.pages,
                "why": _DOUBTS.get(reason) if site.complete else _why_not_whole(reason, site.pages),
            }


def gaps(jobs: Jobs, job: Job) -> Iterator[dict[str, Any]]:
    if not jobs.save_of(job.id).exists():
        return
    with saves.reading(jobs.save_of(job.id)) as (database, saved):
        for page in [*results.lost_seeds(database), *saves.summary_of(database, saved).problems]:
            how = "Read in part" if page.state == State.PARTIAL else "Not read"
            words = _NOT_WHOLE.get(page.state.value) or why(page.reason)
            yield {"url": page.url, "why": f"{how}: {words}", "detail": page.detail, "parent": page.parent}


def omitted(job: Job) -> Iterator[dict[str, Any]]:
    for each in job.summary.left_out if job.summary else ():
        options = _options(each.flag) if each.flag in ("--views", "--repeats", "--unpack", "--ocr images") else None
        yield {"words": left_out_words(each.model_dump()), "example": each.example, "options": options}


def items(jobs: Jobs, job: Job) -> Iterator[dict[str, Any]]:
    return (clipped(each.values, _LONGEST_ITEM) for each in saves.items(jobs, job))


def part_of(rows: Iterable[dict[str, Any]], find: str, after: int) -> Part:
    """The first rows that follow the `number` `after`, and have all the words of `find`."""
    words = searchable(find).split()
    found = [
        row | {"number": number}
        for number, row in enumerate(rows, 1)
        if number > after and (not words or all(map(searchable(*row.values()).__contains__, words)))
    ]
    return _part(found[:ROWS_IN_A_PART], len(found[ROWS_IN_A_PART:]))


def _part(rows: list[dict[str, Any]], more: int) -> Part:
    return Part(rows=rows, more=more, next=rows[-1]["number"] if more else None)


def _why_not_whole(reason: str, pages: int) -> str:
    if reason in _NOT_WHOLE or reason not in WHY:
        return _NOT_WHOLE.get(reason, reason)
    return f"not all could be read: {why(Reason(reason))}" if pages else why(Reason(reason))


def _options(flags: str) -> dict[str, Any]:
    """Those that a summary's advice stands for, such as `--look-in text,attrs, without -w`."""
    options: dict[str, Any] = {}
    for flag in flags.split(", "):
        name, _, value = flag.removeprefix("--").partition(" ")
        if flag in _DROPPED:
            options[_DROPPED[flag]] = False
        elif flag == "without --within":
            options["within"] = None
        else:
            options[name.replace("-", "_")] = value.split(",") if name == "look-in" else value or True
    return options
