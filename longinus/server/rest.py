"""The application of `longinus serve`: its routes, its page, and one form for every refusal."""

from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException as RoutingError
from starlette.routing import Route

from longinus.model import VERSION, LonginusError, UsageError
from longinus.report.lines import printable
from longinus.server import job_routes, view_routes
from longinus.server.guard import DOCS_FILES, Access, Guard
from longinus.server.page import page_and_policy
from longinus.server.runner import Busy, Conflict, Runner

_ROUTERS = (job_routes.jobs, job_routes.site_lists, view_routes.routes)


def _explain(request: Request, error: Exception) -> Response:
    """Every refusal is one short `detail`, which does not echo a large request."""
    status, detail, headers = 503, str(error), {}
    if isinstance(error, RoutingError):
        status, detail, headers = error.status_code, error.detail, dict(error.headers or {})
        if status == 405:  # the router names the methods of only one of a path's routes
            routes = (each for router in _ROUTERS for each in router.routes)
            same = [each for each in routes if isinstance(each, Route) and each.path_regex.match(request.url.path)]
            methods = sorted(method for each in same for method in each.methods or ())
            headers |= {"Allow": ", ".join(methods)} if methods else {}
    elif isinstance(error, RequestValidationError):
        status, detail = 422, " ".join(map(_fault, error.errors()[:3]))
    elif isinstance(error, Busy):
        status, headers = 429, {"Retry-After": "10"}
    elif isinstance(error, Conflict | UsageError):
        status = 409 if isinstance(error, Conflict) else 422
    return JSONResponse({"detail": printable(detail[:2000])}, status, headers)


def _fault(error: dict[str, Any]) -> str:
    if error["type"] == "json_invalid" or (error["loc"] == ("body",) and not isinstance(error.get("input"), dict)):
        return "The body must be a JSON object, sent with `Content-Type: application/json`."
    if error["type"].startswith("union_tag"):
        return 'kind: must be "hunt" or "scrape".'
    where = ".".join(str(each) for each in error["loc"][1:] if each not in ("hunt", "scrape"))
    what = error["msg"].removeprefix("Value error, ")
    return f"{where}: {what}" if what.endswith((".", "?")) else f"{where}: {what}."


def make_app(runner: Runner, access: Access) -> FastAPI:
    app = FastAPIOffline(
        title="Longinus",
        version=VERSION,
        summary="grep for the live web",
        redoc_url=None,
        static_url=DOCS_FILES,
        swagger_ui_parameters={"validatorUrl": None},  # or it would show our address to a public service
    )
    app.state.runner = runner
    # Only so that the docs ask for the token. The guard checks it.
    for router in _ROUTERS:
        app.include_router(router, dependencies=[Depends(HTTPBearer(auto_error=False))] if access.token else [])
    for kind in (RoutingError, RequestValidationError, LonginusError, UsageError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, access=access)
    page, policy = page_and_policy()
    headers = {"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer"}
    app.add_route("/", lambda _: HTMLResponse(page, headers=headers), include_in_schema=False)
    return app
