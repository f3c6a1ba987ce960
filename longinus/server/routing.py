"""What the REST routes share: their parameters, and the form of a refusal."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Query, Request
from pydantic import BaseModel

from longinus.model import LonginusError
from longinus.server.runner import Runner
from longinus.store.jobs import Job

_MEANINGS = {
    400: "The body is not JSON",
    401: "The token is missing or wrong",
    403: "The Host or Origin is foreign",
    404: "There is no such job",
    409: "The job's state does not allow it",
    413: "The request is too large",
    422: "The request is refused; `detail` says why",
    429: "The queue is full",
    503: "The server cannot write its data folder",
}


class ErrorBody(BaseModel):
    detail: str


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {"application/json": {"schema": ErrorBody.model_json_schema()}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}


@contextmanager
def from_the_save() -> Iterator[None]:
    """A save that is not there yet, or cannot be read, is the job's fault and not the server's."""
    try:
        yield
    except LonginusError as error:
        raise HTTPException(409, str(error)) from None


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
