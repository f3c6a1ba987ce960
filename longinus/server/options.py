"""The options that a client may give. Whatever is not listed here is refused, also an option that is added later."""

from __future__ import annotations

import difflib
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator

from longinus.settings import DEFAULTS, OPTIONS, PLACES, STRATEGIES, Settings

LONGEST_TEXT, LONGEST_LIST = 1000, 100
# The page's `without`, for a site's header, menus and footer. Those of an article belong to it. Few sites mark all
# of theirs, so the files and lists of a job with this value also lack what stands on most of a site's pages.
SITE_FRAME = ", ".join(
    f"{selector}:not(main *):not(article *):not(:has(main)):not(:has(article))"
    for selector in "header nav footer [role=banner] [role=navigation] [role=contentinfo] #header #footer".split()
)

_MATCHING = (
    "query phone regex word case_sensitive ignore_accents loose stem fuzzy unless look_in within without".split()
)
_FOLLOWING = (
    "depth bonus strategy max_hops nofollow strip_query drop_param order offsite_documents sitemaps "
    "search_results views repeats max_pages_per_seed max_hits_per_seed max_hits by"
).split()
_READING = (
    "include exclude follow robots render wait patience scroll trackers press press_limit click wait_for ocr unpack "
    "timeout max_size user_agent threads per_host delay retries max_pages max_seconds"
).split()
# As for `longinus resume`. A job keeps the kind of its rows.
_RESUMING = [name for name in (*_FOLLOWING, *_READING) if OPTIONS[name].life != "hunt" and name != "by"]

RANGES: dict[str, tuple[float, float]] = {
    "fuzzy": (0, 2),
    "depth": (0, 1000),
    "bonus": (0, 1000),
    "max_hops": (0, 1000),
    "search_results": (1, 50),
    "wait": (0, 30_000),
    "patience": (0, 600),
    "scroll": (0, 200),
    "press_limit": (1, 2000),
    "timeout": (0.1, 120),
    "max_size": (0.001, 50),
    "threads": (1, 32),
    "per_host": (1, 8),
    "delay": (0, 60),
    "retries": (0, 5),
    "max_pages": (1, 1_000_000),
    "max_pages_per_seed": (1, 1_000_000),
    "max_hits_per_seed": (1, 1_000_000),
    "max_hits": (1, 1_000_000),
    "max_seconds": (0.1, 7 * 86_400),
}
_CHOICES = {
    "strategy": tuple(STRATEGIES),
    "look_in": (*PLACES, "all"),
    **{name: tuple((OPTIONS[name].metavar or "").split("|")) for name in ("order", "render", "ocr", "by", "sort")},
}
# Where the flag's help would mislead without the flag.
_HELP = {
    "offsite_documents": "documents on other sites. null: read those whose links show one; true: also try the other "
    "links, and count all hits alike; false: read none",
    "robots": "obey robots.txt",
    "press": "press tabs, pagers and other controls that only show more",
    "by": "also give one row for each different passage, or for each site, once the job has ended",
    "strategy": "which links to follow. folder: at or below the seed's folder; site: the seed's site; subdomains: "
    "also hosts under it; shallow: the site, and each page elsewhere that it links to; all: everything",
}
_UNITS = {"MS": ", in milliseconds", "MB": ", in MB"}

Text = Annotated[str, Field(min_length=1, max_length=LONGEST_TEXT)]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _only_those_listed(cls, given: Any) -> Any:
        for name in given if isinstance(given, dict) else ():
            if name not in cls.model_fields:
                nearest = [] if name in OPTIONS else difflib.get_close_matches(name, cls.model_fields, 1)
                hint = f"Did you mean {nearest[0]!r}?" if nearest else f"It takes: {', '.join(cls.model_fields)}."
                raise ValueError(f"This server takes no option {name[:50]!r} here. {hint}")
        return given


def _field(name: str, hint: Any) -> tuple[Any, Any]:
    option, default = OPTIONS[name], getattr(DEFAULTS, name)
    kind: Any = bool if hint in (bool, bool | None) else Text
    if name in _CHOICES:
        kind = Literal[_CHOICES[name]]
    elif hint in (int, float, int | None, float | None):
        least, most = RANGES[name]
        kind = Annotated[int if hint in (int, int | None) else float, Field(ge=least, le=most)]
    if isinstance(default, tuple):
        kind, default = Annotated[list[kind], Field(max_length=LONGEST_LIST)], list(default)
    elif name == "strategy":
        default = next(word for word, each in STRATEGIES.items() if each == default)
    described = _HELP.get(name, option.help + _UNITS.get(option.metavar or "", ""))
    described += " (a CSS selector)" * (option.metavar == "CSS") + " (regular expressions)" * (option.metavar == "RE")
    return kind | None if default is None else kind, Field(default, description=described)


def _model(title: str, names: list[str]) -> type[Options]:
    hints = get_type_hints(Settings)
    fields: dict[str, Any] = {name: _field(name, hints[name]) for name in names}
    return create_model(title, __base__=Options, **fields)


if TYPE_CHECKING:
    HuntOptions = Options
    ScrapeOptions = Options
    GrepOptions = Options
    ResumeOptions = Options
else:
    HuntOptions = _model("HuntOptions", [*_MATCHING, *_FOLLOWING, *_READING, "keep_html"])
    ScrapeOptions = _model("ScrapeOptions", _READING)
    GrepOptions = _model("GrepOptions", [*_MATCHING, "sort"])
    ResumeOptions = _model("ResumeOptions", _RESUMING)
