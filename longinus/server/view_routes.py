"""The routes from which the page gets its rows."""

from typing import Annotated

from fastapi import APIRouter, Body, Query

from longinus.server import views
from longinus.server.places import checklist_of
from longinus.server.routing import Count, TheJob, TheRunner, from_the_save, refusals
from longinus.server.runner import Conflict
from longinus.server.views import Answer, Overview, Part, part_of
from longinus.store.checklist import Status, Tick

Find = Annotated[str, Query(max_length=200, description="only the rows with all these words")]

routes = APIRouter(prefix="/jobs/{id}", tags=["what the page shows"], responses=refusals(401, 403, 404, 409, 422))


@routes.get("/overview")
def get_overview(job: TheJob, runner: TheRunner) -> Overview:
    """How many rows each of the lists below has."""
    with from_the_save():
        return views.overview(runner.jobs, runner.status(job))


@routes.get("/places")
def get_places(job: TheJob, runner: TheRunner, show: Status | None = None, find: Find = "", after: Count = 0) -> Part:
    """The to-do list: each different passage, and those of the run before that were not found again."""
    with from_the_save():
        return views.places(runner.jobs, job, show, find, after)


@routes.put("/places/{place}", status_code=204, responses=refusals(400, 413))
def tick_place(job: TheJob, runner: TheRunner, place: str, status: Annotated[Tick, Body(embed=True)]) -> None:
    """`kept` says that it can stay, which holds for later runs too."""
    with from_the_save(), checklist_of(runner.jobs, job) as checklist:
        if not checklist.tick(place, status):
            raise Conflict("That place is no longer on the list.")
        runner.jobs.note_to_do(job, checklist.counts().get("open", 0))


@routes.get("/sites")
def get_sites(job: TheJob, runner: TheRunner, show: Answer | None = None, find: Find = "", after: Count = 0) -> Part:
    """For each site, whether the words are there."""
    with from_the_save():
        return part_of((row for row in views.sites(runner.jobs, job) if show in (None, row["answer"])), find, after)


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
