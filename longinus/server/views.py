"""What the page shows of a job, in parts that are small enough to show at once, and in words that name no flag."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field

from longinus.frontier import retries
from longinus.model import State
from longinus.report.coverage import why
from longinus.report.verdict import left_out_words, near_words, without_advice
from longinus.server import saves, wording
from longinus.server.capped import clipped
from longinus.server.places import checklist_of, searchable
from longinus.store import results, screening
from longinus.store.checklist import News, Status
from longinus.store.jobs import Job, Jobs

ROWS_IN_A_PART = 100
_LONGEST_ITEM = 5000  # characters
_NEAR_SHOWN = 10
_DROPPED = {"without -s": "case_sensitive", "without -w": "word"}
_OFFERED = ("--views", "--repeats", "--unpack", "--ocr images", "--render auto")
_ANSWERS = {"yes": "found", "no": "none", "unknown": "unknown"}

Answer = Literal["found", "none", "unknown"]  # for one site


class Near(BaseModel):
    words: str
    example: str
    options: dict[str, Any] | None = Field(description="with these, a hunt would find it")
    keywords: dict[str, list[str]] | None = Field(description="or with each of these replaced by its parts")


class Overview(BaseModel):
    verdict: str = Field(description="how far it saw")
    spread: str = Field(description="how many sites have each answer, if there are several")
    since: str = Field(description="what has changed since the run before")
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
    places, compared, lost, unhunted = None, False, 0, ""
    _, each_site = site_answers(jobs, job)
    answers = Counter(_ANSWERS[site.answer] for site in each_site)
    if job.kind == "hunt":
        with checklist_of(jobs, job) as checklist:
            places = dict.fromkeys((*get_args(Status), *get_args(News)), 0) | checklist.counts()
            compared = bool(checklist.get("compared"))
        jobs.note_to_do(job, places["open"])
    if jobs.save_of(job.id).exists():
        with saves.reading(jobs.save_of(job.id)) as (database, _):
            lost, unhunted = len(results.lost_seeds(database)), screening.unread_of_list(database)
    summary = job.summary
    near = summary.near[:_NEAR_SHOWN] if summary else []
    not_read = summary.pages["partial"] + summary.pages["unread"] + lost if summary else 0
    return Overview(
        verdict=wording.verdict(job, not_read, unhunted),
        spread=wording.spread(job, each_site),
        since=wording.since(places) if places and compared and job.ended else "",
        places=places,
        compared=compared,
        items=None if places else jobs.items(job.id),
        sites={answer: answers[answer] for answer in get_args(Answer)},
        gaps=not_read,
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


def places(jobs: Jobs, job: Job, show: Status | News | None, site: int | None, find: str, after: int) -> Part:
    """`site` is the `number` of one of `sites`."""
    pages = [url for each in site_answers(jobs, job)[1][site - 1 : site] for url in each.hit_urls] if site else None
    with checklist_of(jobs, job) as checklist:
        rows, count = checklist.rows(show, searchable(find).split(), after, ROWS_IN_A_PART, pages)
    return _part([row | {"how": wording.how_to_see(row)} for row in rows], count - len(rows))


def site_answers(jobs: Jobs, job: Job) -> tuple[list[str], list[screening.SiteAnswer]]:
    """The hunt's keywords, and an answer for each site. A recheck has read too little of a site to answer for it."""
    if job.kind != "hunt" or job.rechecks or not jobs.save_of(job.id).exists():
        return [], []
    with saves.reading(jobs.save_of(job.id)) as (database, saved):
        keywords = [keyword.text for keyword in saved.keywords]
        return keywords, list(screening.answers(database, saved.keywords, saved.settings.strategy))


def sites(jobs: Jobs, job: Job) -> Iterator[dict[str, Any]]:
    keywords, answers = site_answers(jobs, job)
    for site in answers:
        cells = [cell for cell in site.cells if cell]
        yield {
            "name": " · ".join([cell for cell in cells if cell != site.final_url] or cells),
            "url": site.final_url,
            "answer": _ANSWERS[site.answer],
            "quote": site.quote,
            "found_at": site.found_at,
            "found": {keyword: count for keyword, count in zip(keywords, site.counts, strict=True) if count},
            "pages": site.pages,
            "why": wording.why_not_whole(site.reason, site.pages),
        }


def gaps(jobs: Jobs, job: Job) -> Iterator[dict[str, Any]]:
    if not jobs.save_of(job.id).exists():
        return
    with saves.reading(jobs.save_of(job.id)) as (database, saved):
        for page in [*results.lost_seeds(database), *saves.summary_of(database, saved).problems]:
            how = "Read in part" if page.state == State.PARTIAL else "Not read"
            words = wording.NOT_WHOLE.get(page.state.value) or why(page.reason)
            detail = without_advice(page.detail or "")
            yield {"url": page.url, "why": f"{how}: {words}", "detail": detail, "parent": page.parent}


def omitted(job: Job) -> Iterator[dict[str, Any]]:
    for each in job.summary.left_out if job.summary else ():
        options = _options(each.flag) if each.flag in _OFFERED else None
        yield {"words": left_out_words(each.model_dump()), "example": each.example, "options": options}


def items(jobs: Jobs, job: Job) -> Iterator[dict[str, Any]]:
    return (clipped(each.values, _LONGEST_ITEM) for each in saves.items(jobs, job))


def part_of(rows: Iterable[dict[str, Any]], find: str, after: int, answer: Answer | None = None) -> Part:
    """The first rows that follow the `number` `after`, and have all the words of `find` and any `answer`."""
    words = searchable(find).split()
    found = [
        row | {"number": number}
        for number, row in enumerate(rows, 1)
        if number > after
        and answer in (None, row.get("answer"))
        and (not words or all(map(searchable(*row.values()).__contains__, words)))
    ]
    return _part(found[:ROWS_IN_A_PART], len(found[ROWS_IN_A_PART:]))


def _part(rows: list[dict[str, Any]], more: int) -> Part:
    return Part(rows=rows, more=more, next=rows[-1]["number"] if more else None)


def _options(flags: str) -> dict[str, Any]:
    """Those that a summary's advice stands for, such as `--look-in text,attrs, without -w`."""
    options: dict[str, Any] = {}
    for flag in flags.split(", "):
        name, _, value = flag.removeprefix("--").partition(" ")
        if flag in _DROPPED:
            options[_DROPPED[flag]] = False
        elif flag == "without --within":
            options["within"] = None
        elif name == "phone":
            options[name] = shlex.split(value)
        else:
            options[name.replace("-", "_")] = value.split(",") if name == "look-in" else value or True
    return options
