"""A scrape: a hunt that follows a recipe's links, and gives items."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from longinus.extract.recipe import MOST_DETAILS, MOST_PAGES, Item, parse_recipe
from longinus.model import Row, Strategy, UsageError
from longinus.run.hunt import Run
from longinus.run.plan import HuntPlan, Start, make_plan
from longinus.run.streams import Stream
from longinus.settings import DEFAULTS, Settings, flag
from longinus.task import Seed
from longinus.text_file import read_lines, read_toml

Recipe = str | os.PathLike[str] | Mapping[str, Any]  # a TOML file, a .json file, or what either would hold

# They are about keywords, or choose pages and links, which is the recipe's job.
_NOT_FOR_A_SCRAPE = """keyword keywords_file query regex word case_sensitive ignore_accents unless look_in within
without bonus nofollow strip_query drop_param offsite_documents seeds views repeats base from_warc from_common_crawl
phone loose max_hits pages_without by watch baseline screenshots""".split()
_PASSWORD = re.compile(r"^([^:]*:[/\\\s]*)[^/\\?#]*@")


def scrape_plan(
    recipe: Recipe, options: Mapping[str, Any], base: Settings = DEFAULTS, spell: Callable[[str], str] = str
) -> HuntPlan:
    # Only the recipe's own links are followed, so they need no fence but the guard on private addresses.
    base = replace(base, strategy=Strategy.FOLLOW_ALL_LINKS, max_hops=MOST_PAGES + MOST_DETAILS)
    settings = base.changed(options, spell)
    for name in _NOT_FOR_A_SCRAPE:
        if getattr(settings, name) != getattr(DEFAULTS, name):
            raise UsageError(f"{flag(name)} is for hunts, not for a scrape. Leave it out.")
    if settings.sitemaps:
        raise UsageError("--sitemaps is for hunts, not for a scrape. Leave it out.")
    settings = replace(settings, sitemaps=False, press=False)
    inputs = (os.path.abspath(recipe),) if isinstance(recipe, str | os.PathLike) else ()
    table = _read(os.fspath(recipe)) if isinstance(recipe, str | os.PathLike) else recipe
    seeds = tuple(map(Seed, parse_recipe(table).pages))
    return make_plan(settings, (), Start(seeds), recipe=_to_keep(table), inputs=inputs)


def _read(path: str) -> Any:
    if not path.lower().endswith(".json"):
        return read_toml(path, "recipe")
    text = "\n".join(read_lines(path, "recipe"))
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The recipe {path} is not JSON: {error}. Mend it.") from None


def _to_keep(table: Mapping[str, Any]) -> dict[str, Any]:
    """A plain copy, without the passwords in its URLs."""
    kept: dict[str, Any] = json.loads(json.dumps(table, default=dict))
    url = kept["url"]
    kept["url"] = _PASSWORD.sub(r"\1", url) if isinstance(url, str) else [_PASSWORD.sub(r"\1", each) for each in url]
    return kept


class Scrape(Stream[Item]):
    """Iterate over it for the items. Leaving the loop, or the `with` block, ends the scrape and saves it."""

    def __init__(self, plan: HuntPlan) -> None:
        run = Run(plan)
        super().__init__(run, run.events(), lambda event: Item(**event.values) if isinstance(event, Row) else None)
