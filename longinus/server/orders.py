"""What a client asks for, and the plan that it becomes. A client is never trusted with this machine or its network."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from longinus import urls
from longinus.model import UsageError
from longinus.run.plan import HuntPlan, Start, checked, keywords_of, new_plan
from longinus.run.scrape import scrape_plan
from longinus.seeds.typed import typed_seed
from longinus.server.lists import MOST_SITES, kept_list, read_list
from longinus.server.options import HuntOptions, Options, ScrapeOptions, Text
from longinus.settings import Settings, as_tuple
from longinus.store.jobs import Jobs
from longinus.task import Seed
from longinus.web.transport import is_private_host

_LOOKUP_SECONDS = 3
_WHERE = "where to start; leave out to search the web"

Url = Annotated[str, Field(min_length=1, max_length=8192)]
Keywords = Annotated[list[Text], Field(max_length=1000, description="literal text, in any letter case")]
Urls = Annotated[list[Url] | None, Field(max_length=100, description=_WHERE)]
Recipe = Annotated[dict[str, Any], Field(description="url, item and fields; pages or next; detail")]


class _CommonOrder(BaseModel):
    model_config = ConfigDict(extra="forbid")


class HuntOrder(_CommonOrder):
    kind: Literal["hunt"]
    keywords: Keywords = []
    urls: Annotated[list[Url] | None, Field(max_length=MOST_SITES, description=_WHERE)] = None
    site_list: Annotated[str | None, Field(pattern="^[0-9a-f]{16}$", description="the `id` from POST /lists")] = None
    options: HuntOptions = Field(default_factory=HuntOptions)


class ScrapeOrder(_CommonOrder):
    kind: Literal["scrape"]
    recipe: Recipe
    options: ScrapeOptions = Field(default_factory=ScrapeOptions)


class PageOrder(_CommonOrder):
    """One page, for its text."""

    kind: Literal["page"]
    url: Url


Order = HuntOrder | ScrapeOrder | PageOrder
ORDERS: TypeAdapter[Order] = TypeAdapter(Annotated[Order, Field(discriminator="kind")])


def settings_with(options: Options, operator: Settings) -> Settings:
    return operator.changed(options.model_dump(exclude_unset=True))


def plan_of(order: Order, operator: Settings, jobs: Jobs) -> HuntPlan:
    """`operator` has the flags that the server was started with. Raises `UsageError` for an order that is refused."""
    if isinstance(order, HuntOrder):
        plan = _hunt_plan(order, settings_with(order.options, operator), jobs)
    elif isinstance(order, ScrapeOrder):
        plan = scrape_plan(order.recipe, order.options.model_dump(exclude_unset=True), operator)
    else:
        plan = HuntPlan(replace(operator, depth=0, max_pages=1), (), Start((typed_seed(order.url),)))
    seeds = [urls.split(seed.url) for seed in plan.start.seeds]
    if any(seed.userinfo for seed in seeds):
        raise UsageError("A server keeps its jobs on disk, so it takes no URL with a password. Use `longinus hunt`.")
    if not (operator.allow_private or plan.start.sheet):  # in a list, such a site spoils only its own row
        _refuse_private(seed.host for seed in seeds)
    return checked(replace(plan, public_only=not operator.allow_private))


def as_recheck(plan: HuntPlan) -> HuntPlan:
    """A hunt asks for each page that had a passage in its `earlier` one. This one starts only at their sites, and
    follows no link."""
    limits = dict.fromkeys(("max_pages", "max_hits", *plan.settings.quotas))
    settings = plan.settings.changed({"depth": 0, "bonus": 0, "sitemaps": False, "by": None} | limits)
    starts = dict.fromkeys(page.seed for page in plan.earlier.pages.values() if page.seed) if plan.earlier else ()
    return replace(plan, settings=settings, start=Start(tuple(map(Seed, starts))) if starts else plan.start)


def title_of(order: Order, jobs: Jobs) -> str:
    if isinstance(order, HuntOrder):
        options = order.options.model_dump()
        words = [*order.keywords, *options["query"], *options["phone"]]
        sites = order.urls or [
            (kept_list(jobs, order.site_list)[0] or "a list of sites") if order.site_list else "the web"
        ]
        return f"{_some([f'“{each}”' for each in words])} on {_some(sites)}"
    if isinstance(order, ScrapeOrder):
        return f"Items of {_some(as_tuple(order.recipe['url']))}"
    return _some([order.url])


def _some(names: Sequence[str]) -> str:
    shown = ", ".join(name[:100] + "…" * (len(name) > 100) for name in names[:3])
    return shown + f" and {len(names) - 3:,} more" * (len(names) > 3)


def _hunt_plan(order: HuntOrder, settings: Settings, jobs: Jobs) -> HuntPlan:
    if order.urls == []:
        raise UsageError("The list of URLs is empty. Give at least one, or leave it out to start from a web search.")
    keywords = keywords_of(order.keywords, settings)
    if order.site_list:
        if order.urls:
            raise UsageError("Give urls or site_list, not both.")
        sheet = read_list(*kept_list(jobs, order.site_list))
        start = Start(tuple(row.seed for row in sheet.rows if row.seed), sheet=sheet)
        return new_plan(keywords, start, replace(settings, by=settings.by or "site"))
    if order.urls is None and len(keywords) > 20:
        raise UsageError("Each keyword costs one web search. Give at most 20, or give URLs.")
    return new_plan(keywords, Start(tuple(map(typed_seed, order.urls or ()))), settings)


def _refuse_private(hosts: Iterable[str]) -> None:
    """Only so that the client hears of it at once. A name that is slow to resolve is left to the hunt's own guard."""
    private: list[str] = []

    def look_up(host: str) -> None:
        if is_private_host(host):
            private.append(host)

    threads = [threading.Thread(target=look_up, args=(host,), daemon=True) for host in list(dict.fromkeys(hosts))[:100]]
    deadline = time.monotonic() + _LOOKUP_SECONDS
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    if private:
        raise UsageError(
            f"{private[0]} is a private address, which this server does not request. "
            "Give a public one, or have the server started with --allow-private."
        )
