"""The routes from which the page gets its rows."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Query, Response

from longinus.model import UsageError
from longinus.server import downloads, handouts, views
from longinus.server.job_routes import MEDIA_TYPES
from longinus.server.places import checklist_of
from longinus.server.routing import Count, TheJob, TheRunner, from_the_save, refusals
from longinus.server.runner import Conflict
from longinus.server.views import Answer, Overview, Part, part_of
from longinus.store.checklist import News, Status, Tick

Find = Annotated[str, Query(max_length=200, description="only the rows with all these words")]

_DID = {"done": "ticked this place", "kept": "said that this place can stay", "open": "put this place back on the list"}

routes = APIRouter(prefix="/jobs/{id}", tags=["what the page shows"], responses=refusals(401, 403, 404, 409, 422))


@routes.get("/overview")
def get_overview(job: TheJob, runner: TheRunner) -> Overview:
    """How many rows each of the lists below has."""
    with from_the_save():
        return views.overview(runner.jobs, runner.status(job))


@routes.get("/places")
def get_places(
    job: TheJob,
    runner: TheRunner,
    show: Status | News | None = None,
    site: Annotated[int | None, Query(ge=1, le=10**9, description="only those of the site with this `number`")] = None,
    find: Find = "",
    after: Count = 0,
) -> Part:
    """The to-do list: each different passage, and those of the run before that were not found again."""
    with from_the_save():
        return views.places(runner.jobs, job, show, site, find, after)


@routes.put("/places/{place}", status_code=204, responses=refusals(400, 413))
def tick_place(
    job: TheJob,
    runner: TheRunner,
    place: str,
    status: Annotated[Tick, Body()],
    was: Annotated[Tick | None, Body(description="the tick that you saw; if it has another now, that stays")] = None,
) -> None:
    """`kept` says that it can stay, which holds for later runs too."""
    with from_the_save(), checklist_of(runner.jobs, job) as checklist:
        if was and (now := checklist.tick_of(place)) not in (was, status):
            raise Conflict(f"Somebody else has just {_DID[now]}, so it was left as it is.")
        if not checklist.tick(place, status):
            raise Conflict("That place is no longer on the list.")
        runner.jobs.note_to_do(job, checklist.counts().get("open", 0))
    runner.jobs.note_tick(job.id)


@routes.get("/ticks")
def get_ticks(job: TheJob, runner: TheRunner) -> dict[str, Tick]:
    """By id, of the places that are not open. Ask again when the job's `ticked` changes."""
    with from_the_save(), checklist_of(runner.jobs, job) as checklist:
        return checklist.ticks()


@routes.get("/sites")
def get_sites(job: TheJob, runner: TheRunner, show: Answer | None = None, find: Find = "", after: Count = 0) -> Part:
    """For each site, whether the words are there."""
    with from_the_save():
        return part_of(views.sites(runner.jobs, job), find, after, show)


@routes.get(
    "/handout",
    response_class=Response,
    responses={200: {"content": {MEDIA_TYPES[each]: {} for each in ("xlsx", "csv", "html")}}},
)
def get_handout(
    job: TheJob,
    runner: TheRunner,
    rows: Literal["places", "pages", "sites"] = "places",
    format: Literal["xlsx", "csv", "html"] = "xlsx",
    sort: Annotated[Literal["relevance"] | None, Query(description="for the report")] = None,
    asked: Annotated[str, Query(max_length=1000, description="the hunt's options in words")] = "",
) -> Response:
    """A hunt's places, its pages with a hit, or its sites, as a spreadsheet or a report in the page's own words."""
    if job.kind != "hunt":
        raise UsageError("A scrape has items, and no places or sites. Ask for its results or its report.")
    with from_the_save():
        if format == "html":
            content = handouts.report(runner.jobs, job, rows == "sites", sort, asked)
        else:
            content = handouts.spreadsheet(runner.jobs, runner.status(job), rows, format, asked)
    headers = {"Content-Disposition": downloads.disposition(job, rows.removesuffix("s"), format)}
    return Response(content, headers=headers, media_type=MEDIA_TYPES[format])


@routes.get("/gaps")
def get_gaps(job: TheJob, runner: TheRunner, find: Find = "", after: Count = 0) -> Part:
    """The pages that could not be read in full."""
    with from_the_save():
        return part_of(views.gaps(runner.jobs, job), find, after)


@routes.get("/omitted")
def get_omitted(job: TheJob, runner: TheRunner, find: Find = "", after: Count = 0) -> Part:
    """What was left out on purpose."""
    return part_of(views.omitted(runner.status(job)), find, after)


@routes.get("/items")
def get_items(job: TheJob, runner: TheRunner, find: Find = "", after: Count = 0) -> Part:
    """A scrape's items."""
    return part_of(views.items(runner.jobs, job), find, after)
