"""A bot's saves are named after it: scout.longinus, then scout-2.longinus. Which is free, and which to go on with."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from longinus import urls
from longinus.model import LonginusError, UsageError
from longinus.run.plan import HuntPlan, resumed_settings, saved_plan, with_keywords
from longinus.store import queries
from longinus.store.location import Location
from longinus.store.open import read_save

SUFFIX = ".longinus"


def free_save(name: str, but: Iterable[Location | None] = ()) -> Path:
    saves = (Path(f"{name}-{number}{SUFFIX}" if number > 1 else name + SUFFIX) for number in itertools.count(1))
    return next(save for save in map(Path.absolute, saves) if not os.path.lexists(save) and save not in but)


def saves_of(name: str) -> list[Path]:
    """The newest first."""
    pattern = re.compile(rf"{re.escape(Path(name).name)}(?:-(\d+))?{SUFFIX}")
    found = ((pattern.fullmatch(save.name), save) for save in Path(name).absolute().parent.glob(f"*{SUFFIX}"))
    return [save for _, save in sorted(((int(named[1] or 1), save) for named, save in found if named), reverse=True)]


def interrupted(plan: HuntPlan, saves: Iterable[Location]) -> HuntPlan | None:
    """The plan to go on with the first of `saves` that has the hunt of a new `plan`, if that one was interrupted."""
    for save in saves:
        with suppress(LonginusError, UsageError):  # it cannot be read, or its hunt is another
            saved, _ = saved_plan(save)
            with read_save(save) as database:
                has_seeds = queries.has_seeds(database, {urls.canonical(seed.url) for seed in plan.start.seeds})
                is_interrupted = queries.is_interrupted(database)
            if has_seeds and _is_the_same(saved, plan):
                resumed_settings(saved.settings, _fixed(plan))  # raises if the question is another
                # A seed may hold the password that the save lacks.
                has_password = any(urls.split(seed.url).userinfo for seed in plan.start.seeds)
                needs = tuple(name for name in saved.needs if not (name == "auth" and has_password))
                going_on = replace(saved, settings=plan.settings, start=replace(plan.start, sheet=None), needs=needs)
                return with_keywords(going_on, plan.keywords) if is_interrupted else None
    return None


def _fixed(plan: HuntPlan) -> dict[str, Any]:
    """A save holds what a hunt made of the options that were left to it."""
    options = plan.settings.saved()
    if plan.settings.offsite_documents is None and (plan.start.folders or plan.archived):
        del options["offsite_documents"]
    return options


def _is_the_same(saved: HuntPlan, new: HuntPlan) -> bool:
    """The new one may have more keywords, unless those would bring more seeds from a search."""
    has, wants = set(saved.keywords), set(new.keywords)
    is_alike = (saved.name, saved.start.folders) == (new.name, new.start.folders) and (
        saved.settings.from_warc == new.settings.from_warc
    )
    return is_alike and bool(has) and (has == wants if new.searches else has <= wants)
