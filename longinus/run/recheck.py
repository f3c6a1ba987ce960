"""`recheck`: reads only the pages on which a saved hunt had hits, and says of each passage whether it is mended."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

from longinus.model import Summary, UsageError
from longinus.run.hunt import Run
from longinus.run.plan import HuntPlan, Start, resumed_settings
from longinus.run.remembered import RememberedFiles, recall
from longinus.settings import OPTIONS, is_for_a_recheck
from longinus.store import queries
from longinus.store.comparison import Comparison
from longinus.store.location import Location
from longinus.store.metadata import Metadata
from longinus.store.open import read_save
from longinus.task import Origin, Seed

_ONLY_THOSE_PAGES = {"depth": 0, "bonus": 0, "sitemaps": False, "by": "passage", "pages_without": False, "to": ()}


class RecheckedPassages(list[dict[str, Any]]):
    """The rows of a recheck."""

    def __init__(self, rows: Iterable[dict[str, Any]], summary: Summary) -> None:
        super().__init__(rows)
        self.summary = summary

    @property
    def all_mended(self) -> bool:
        return not any(count for change, count in (self.summary.changes or {}).items() if change != "gone")


def recheck_plan(save: Location, options: Mapping[str, Any], spell: Callable[[str], str] = str) -> HuntPlan:
    """The save is only read, so that each recheck answers for all that the hunt found."""
    with read_save(save) as database:
        saved, remembered = Metadata.read(database), recall(database)
        if not saved.keywords:
            raise UsageError(f"{save} is a map or a scrape, which has no hits to check. Give the save of a hunt.")
        if saved.settings.from_warc or saved.settings.from_common_crawl:
            raise UsageError(f"{save} is a hunt in an archive, which nobody can mend. Hunt on the site itself.")
        earlier, scopes = Comparison(database, saved.keywords).for_the_next(), queries.seed_scopes(database)
        typed = queries.seed_urls(database, but=Origin.SEARCH)
    settings = resumed_settings(saved.settings, options, spell)
    settings = replace(settings, max_pages_per_seed=None, max_hits_per_seed=None).changed(_ONLY_THOSE_PAGES)
    seeds = tuple(Seed(url) for url in typed if not saved.folders or url.startswith("http"))
    return HuntPlan(
        settings,
        saved.keywords,
        Start(seeds, saved.folders),
        needs=tuple(name for name in saved.needs if name != "to"),
        remembered=RememberedFiles((*remembered.inputs, *remembered.found.values())),
        earlier=earlier,
        rechecks=(save, scopes),
    )


def recheck(save: Location, options: Mapping[str, Any]) -> RecheckedPassages:
    for name in options:
        if name in OPTIONS and not is_for_a_recheck(name):
            raise TypeError(f"recheck() takes no {name!r}: it looks for what the saved hunt did, on its pages.")
    run, rows = Run(recheck_plan(save, options)), list[dict[str, Any]]()
    with closing(run.events(rows)) as events:
        for _ in events:
            pass
    assert run.summary
    return RecheckedPassages(rows, run.summary)
