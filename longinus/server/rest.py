"""The routes of `longinus serve`."""

import threading
from importlib.resources import files
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel
from starlette.exceptions import HTTPException as RoutingError
from starlette.routing import Route

from longinus.model import VERSION, LonginusError, UsageError
from longinus.report.document import csp_hash
from longinus.report.lines import printable
from longinus.server import saves
from longinus.server.guard import Access, Guard
from longinus.server.orders import HuntOrder, ScrapeOrder
from longinus.server.runner import Busy, Runner
from longinus.store.jobs import Job

MOST_JOBS, MOST_LINES, MOST_BYTES = 100, 10_000, 4 * 2**20  # in one reply
_CANCEL_SECONDS = 5
_MEANINGS = {
    400: "The body is not JSON",
    401: "The token is missing or wrong",
    403: "The Host or Origin is foreign",
    404: "There is no such job",
    409: "There is no report",
    413: "The request is too large",
    422: "The request is refused; `detail` says why",
    429: "The queue is full",
    503: "The server cannot write its data folder",
}
_EXAMPLES: dict[str, Any] = {
    "hunt": {"value": {"kind": "hunt", "keywords": ["Acme"], "urls": ["example.com"], "options": {"max_pages": 100}}},
    "scrape": {
        "value": {"kind": "scrape", "recipe": {"url": "https://example.com/", "item": "div", "fields": {"name": "h1"}}}
    },
}


class Refusal(BaseModel):
    detail: str


class JsonLines(Response):
    media_type = "application/x-ndjson"


def _refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {"application/json": {"schema": Refusal.model_json_schema()}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}


def _runner(request: Request) -> Runner:
    runner: Runner = request.app.state.runner
    return runner


TheRunner = Annotated[Runner, Depends(_runner)]


def _job(id: str, runner: TheRunner) -> Job:
    if not (job := runner.jobs.get(id)):
        raise HTTPException(404, "There is no such job. GET /jobs lists them.")
    return job


TheJob = Annotated[Job, Depends(_job)]
Count = Annotated[int, Query(ge=0, le=10**12)]

_routes = APIRouter(prefix="/jobs", tags=["jobs"], responses=_refusals(401, 403, 422))
_reporting = threading.Lock()  # a report is built whole in memory


@_routes.post("", status_code=202, responses=_refusals(400, 413, 429, 503))
def start_job(
    order: Annotated[HuntOrder | ScrapeOrder, Body(discriminator="kind", openapi_examples=_EXAMPLES)],
    runner: TheRunner,
    response: Response,
) -> Job:
    """Queues a hunt or a scrape."""
    try:
        job = runner.submit(order)
    except Busy as error:
        raise HTTPException(429, str(error), {"Retry-After": "10"}) from None
    except UsageError as error:
        raise HTTPException(422, str(error)) from None
    response.headers["Location"] = f"/jobs/{job.id}"
    return job


@_routes.get("")
def list_jobs(runner: TheRunner, offset: Count = 0) -> list[Job]:
    """The newest 100 jobs, after skipping `offset`."""
    return [runner.status(job) for job in runner.jobs.newest(MOST_JOBS, offset)]


@_routes.get("/{id}", responses=_refusals(404))
def get_job(job: TheJob, runner: TheRunner) -> Job:
    """`done` says that the job has ended. Whether it read everything is `summary.complete`."""
    return runner.status(job)


@_routes.get("/{id}/results", response_class=JsonLines, responses=_refusals(404))
def get_results(job: TheJob, runner: TheRunner, after: Count = 0) -> Response:
    """The lines that follow the first `after`: at most 10,000, or 4 MB. The last line of a job is its `summary`."""
    lines = runner.jobs.lines(job.id, after, MOST_LINES, MOST_BYTES)
    more = not job.ended or after + len(lines) < job.results
    link = f'</jobs/{job.id}/results?after={after + len(lines)}>; rel="next"'
    return JsonLines(b"".join(lines), headers={"Link": link} if more else None)


@_routes.get("/{id}/report", response_class=HTMLResponse, responses=_refusals(404, 409))
def get_report(job: TheJob, runner: TheRunner) -> Response:
    """One HTML file that needs nothing else, also of a job that is running."""
    try:
        with _reporting:
            return HTMLResponse(saves.report(runner.jobs, job).encode(errors="replace"))
    except LonginusError as error:
        raise HTTPException(409, str(error)) from None


@_routes.delete("/{id}", responses=_refusals(404))
def cancel_job(job: TheJob, runner: TheRunner) -> Job:
    """Stops the job, and keeps its results. A job that has ended stays as it is."""
    runner.cancel(job.id)
    runner.wait(job.id, _CANCEL_SECONDS)
    return runner.status(_job(job.id, runner))


def _explain(request: Request, error: Exception) -> Response:
    """Every refusal is one short `detail`, which does not echo a large request."""
    status, detail, headers = 503, str(error), {}
    if isinstance(error, RoutingError):
        status, detail, headers = error.status_code, error.detail, dict(error.headers or {})
        if status == 405:  # the router names the methods of only one of a path's routes
            same = [
                each for each in _routes.routes if isinstance(each, Route) and each.path_regex.match(request.url.path)
            ]
            methods = sorted(method for each in same for method in each.methods or ())
            headers |= {"Allow": ", ".join(methods)} if methods else {}
    elif isinstance(error, RequestValidationError):
        status, detail = 422, " ".join(map(_fault, error.errors()[:3]))
    return JSONResponse({"detail": printable(detail[:2000])}, status, headers)


def _fault(error: dict[str, Any]) -> str:
    if error["type"] == "json_invalid" or (error["loc"] == ("body",) and not isinstance(error.get("input"), dict)):
        return "The body must be a JSON object, sent with `Content-Type: application/json`."
    if error["type"].startswith("union_tag"):
        return 'kind: must be "hunt" or "scrape".'
    where = ".".join(map(str, error["loc"][2 if error["loc"][0] == "body" else 1 :]))
    what = error["msg"].removeprefix("Value error, ")
    return f"{where}: {what}" + "." * (not what.endswith((".", "?")))


def _page() -> tuple[str, str]:
    """The page at `/`, and its Content-Security-Policy."""
    page, style, script = (
        (files("longinus.server") / f"page.{each}").read_text("utf-8") for each in ("html", "css", "js")
    )
    # A report that the page has fetched with the token opens as a blob, which is held to the page's policy.
    theirs = [(files("longinus.report") / f"report.{each}").read_text("utf-8") for each in ("css", "js")]
    styles, scripts = (" ".join(map(csp_hash, sources)) for sources in zip((style, script), theirs, strict=True))
    policy = (
        f"default-src 'none'; style-src {styles}; script-src {scripts}; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    return page.replace("/* page.css */", style).replace("/* page.js */", script), policy


def make_app(runner: Runner, access: Access) -> FastAPI:
    app = FastAPI(title="Longinus", version=VERSION, summary="grep for the live web", redoc_url=None)
    app.state.runner = runner
    # Only so that the docs ask for the token. The guard checks it.
    app.include_router(_routes, dependencies=[Depends(HTTPBearer(auto_error=False))] if access.token else [])
    for kind in (RoutingError, RequestValidationError, LonginusError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, access=access)
    page, policy = _page()
    headers = {"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer"}
    app.add_route("/", lambda _: HTMLResponse(page, headers=headers), include_in_schema=False)
    return app
