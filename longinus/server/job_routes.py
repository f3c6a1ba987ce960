"""The routes that start, follow and stop jobs, and give their results."""

from typing import Annotated, Any, Literal, get_args

from fastapi import APIRouter, Body, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict, Field

from longinus.model import UsageError
from longinus.report.formats import FOR_A_BUILD
from longinus.server import downloads, lists, why
from longinus.server.downloads import By
from longinus.server.options import ResumeOptions
from longinus.server.orders import HuntOrder, Keywords, ScrapeOrder, Url
from longinus.server.routing import Count, TheJob, TheRunner, from_the_save, refusals
from longinus.store.jobs import Job

MOST_JOBS, MOST_LINES, MOST_BYTES = 100, 10_000, 4 * 2**20  # in one reply
_CANCEL_SECONDS = 5
_EXAMPLES: dict[str, Any] = {
    "hunt": {"value": {"kind": "hunt", "keywords": ["Acme"], "urls": ["example.com"], "options": {"max_pages": 100}}},
    "scrape": {
        "value": {"kind": "scrape", "recipe": {"url": "https://example.com/", "item": "div", "fields": {"name": "h1"}}}
    },
}
MEDIA_TYPES = {
    "jsonl": "application/x-ndjson",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "html": "text/html",
    "sarif": "application/sarif+json",
    "junit": "application/xml",
}
_A_FILE = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}

Format = Literal["jsonl", "csv", "xlsx", "sarif", "junit"]

jobs = APIRouter(prefix="/jobs", tags=["jobs"], responses=refusals(401, 403, 422))
site_lists = APIRouter(prefix="/lists", tags=["lists of sites"], responses=refusals(401, 403, 422))


class JsonLines(Response):
    media_type = MEDIA_TYPES["jsonl"]


class Resumption(BaseModel):
    model_config = ConfigDict(extra="forbid")
    keywords: Keywords = []  # more of them
    options: ResumeOptions = Field(default_factory=ResumeOptions)


def _accepted(job: Job, response: Response) -> Job:
    response.headers["Location"] = f"/jobs/{job.id}"
    return job


@jobs.post("", status_code=202, responses=refusals(400, 413, 429, 503))
def start_job(
    order: Annotated[HuntOrder | ScrapeOrder, Body(discriminator="kind", openapi_examples=_EXAMPLES)],
    runner: TheRunner,
    response: Response,
    idempotency_key: Annotated[str | None, Header()] = None,
) -> Job:
    """Queues a hunt or a scrape. The same order with the same `Idempotency-Key` gives the job that it gave before."""
    return _accepted(runner.submit(order, idempotency_key), response)


@jobs.get("")
def list_jobs(runner: TheRunner, offset: Count = 0) -> list[Job]:
    """The newest 100 jobs, after skipping `offset`."""
    return [runner.status(job) for job in runner.jobs.newest(MOST_JOBS, offset)]


@jobs.get("/{id}", responses=refusals(404))
def get_job(job: TheJob, runner: TheRunner) -> Job:
    """`done` says that the job has ended. Whether it read everything is `summary.complete`."""
    return runner.status(job)


@jobs.get("/{id}/order", responses=refusals(404))
def get_order(job: TheJob, runner: TheRunner) -> dict[str, Any]:
    """The body that started the job, with the options that `resume` has changed."""
    return dict(runner.jobs.asked(job.id))


@jobs.get(
    "/{id}/results",
    response_class=JsonLines,
    responses=refusals(404, 409) | {200: {"content": {MEDIA_TYPES[each]: {} for each in get_args(Format)}}},
)
def get_results(
    job: TheJob,
    runner: TheRunner,
    after: Count = 0,
    format: Format = "jsonl",
    by: By | None = None,
    sort: Literal["relevance"] | None = None,
) -> Response:
    """The lines that follow the first `after`: at most 10,000, or 4 MB. The last line of a job is its `summary`.

    With another `format`, or with `by` or `sort`, all results so far come as one file.
    """
    if format in FOR_A_BUILD and (by or job.kind != "hunt"):
        raise UsageError("SARIF and JUnit list a hunt's hits. Leave out `by`, or ask for another format.")
    if by or sort or format != "jsonl":
        with from_the_save():
            content = downloads.results(runner.jobs, job, format, by, sort)
        headers = {"Content-Disposition": downloads.disposition(job, by, "xml" if format == "junit" else format)}
        return Response(content, headers=headers, media_type=MEDIA_TYPES[format])
    lines = runner.jobs.lines(job.id, after, MOST_LINES, MOST_BYTES)
    more = not job.ended or after + len(lines) < job.results
    link = f'</jobs/{job.id}/results?after={after + len(lines)}>; rel="next"'
    return JsonLines(b"".join(lines), headers={"Link": link} if more else None)


@jobs.get("/{id}/report", response_class=HTMLResponse, responses=refusals(404, 409))
def get_report(
    job: TheJob, runner: TheRunner, by: By | None = None, sort: Literal["relevance"] | None = None
) -> Response:
    """One HTML file that needs nothing else, also of a job that is running."""
    with from_the_save():
        content = downloads.report(runner.jobs, job, by, sort)
    return HTMLResponse(content, headers={"Content-Disposition": downloads.disposition(job, by, "html")})


@jobs.get("/{id}/why", responses=refusals(404, 409))
def get_why(job: TheJob, runner: TheRunner, url: Annotated[Url, Query()]) -> why.Explanation:
    """What became of one address in this job, and why. It makes no request."""
    with from_the_save():
        return why.explain(runner.jobs.save_of(job.id), url)


@jobs.delete("/{id}", responses=refusals(404))
def cancel_job(job: TheJob, runner: TheRunner) -> Job:
    """Stops the job, and keeps its results. A job that has ended stays as it is."""
    runner.cancel(job.id)
    runner.wait(job.id, _CANCEL_SECONDS)
    return runner.status(runner.jobs.get(job.id) or job)


@jobs.post("/{id}/resume", status_code=202, responses=refusals(400, 404, 409, 413, 429, 503))
def resume_job(job: TheJob, runner: TheRunner, response: Response, changes: Resumption | None = None) -> Job:
    """Goes on with a job that was stopped, failed or is not complete. A limit that it has used up is lifted."""
    options = changes.options.model_dump(exclude_unset=True) if changes else {}
    return _accepted(runner.resume(job, options, changes.keywords if changes else []), response)


@jobs.post("/{id}/again", status_code=202, responses=refusals(404, 409, 429, 503))
def run_job_again(job: TheJob, runner: TheRunner, response: Response) -> Job:
    """Queues a new job with the same order. Its places are compared with this one's."""
    return _accepted(runner.again(job), response)


@jobs.post("/{id}/recheck", status_code=202, responses=refusals(404, 409, 429, 503))
def recheck_job(job: TheJob, runner: TheRunner, response: Response) -> Job:
    """As `again`, but the new job reads only the pages that had hits, and the first page of their sites."""
    return _accepted(runner.again(job, rechecks=True), response)


@jobs.post("/{id}/forget", status_code=204, responses=refusals(404, 409, 503))
def forget_job(job: TheJob, runner: TheRunner) -> None:
    """Deletes a job that has ended, with its results."""
    runner.forget(job.id)


@site_lists.post("", status_code=201, responses=refusals(413, 503), openapi_extra={"requestBody": _A_FILE})
async def upload_list(
    request: Request, runner: TheRunner, name: Annotated[str, Query(max_length=255, description="the file's")] = ""
) -> lists.SiteList:
    """Takes a text, CSV or .xlsx file of sites, for the `site_list` of a hunt."""
    return await run_in_threadpool(lists.add_list, runner.jobs, name, await request.body())


@site_lists.get("/{list_id}")
def get_list(list_id: str, runner: TheRunner) -> lists.SiteList:
    """What the upload of this list answered."""
    return lists.add_list(runner.jobs, *lists.kept_list(runner.jobs, list_id))
