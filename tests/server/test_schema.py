"""Schemathesis makes up requests from the OpenAPI document."""

import socket
from contextlib import closing

import pytest
import schemathesis
from hypothesis import HealthCheck, settings
from schemathesis.specs.openapi.checks import positive_data_acceptance

from longinus.server.guard import Access
from longinus.server.orders import HuntOrder
from longinus.server.rest import make_app
from longinus.server.runner import Limits, Runner
from longinus.settings import Settings
from longinus.store.jobs import Jobs

app = make_app(None, Access(names=frozenset({"testserver"})))
schema = schemathesis.openapi.from_asgi("/openapi.json", app)
schema.config.phases.update(phases=["examples", "fuzzing"])


@pytest.fixture
def job_id(tmp_path, monkeypatch):
    """Made-up URLs go nowhere: the runner starts no job, and with `allow_private` it looks up no name."""
    monkeypatch.setattr(socket, "getaddrinfo", lambda *given, **_: pytest.fail(f"looked up {given}"))
    operator, limits = Settings(allow_private=True), Limits(running=0, queued=10_000)
    with closing(Jobs(tmp_path)) as jobs, closing(Runner(jobs, operator, limits)) as app.state.runner:
        yield app.state.runner.submit(HuntOrder(kind="hunt", keywords=["zebra"], urls=["http://127.0.0.1/"])).id


@schema.parametrize()
@settings(max_examples=20, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
def test_every_reply_is_as_documented(case, job_id):
    # No schema can say what a URL, a selector or a regular expression is, so a request that fits may be refused.
    case.call_and_validate(excluded_checks=[positive_data_acceptance])
    if "{id}" in case.path:
        case.path_parameters = dict.fromkeys(case.path_parameters, job_id)
        reply = case.call()
        assert reply.status_code != 404
        case.validate_response(reply, checks=[schemathesis.checks.not_a_server_error])
        assert case.operation.is_valid_response(reply)
