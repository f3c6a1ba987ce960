"""The Python API: the `Longinus` class of version 1.1, and the streaming `hunt`."""

from __future__ import annotations

import inspect
import itertools
import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from longinus import urls
from longinus.gate import default_filter as default_filter
from longinus.model import Hit, LonginusError, Strategy, Summary, UsageError
from longinus.run.config import with_config
from longinus.run.hunt import Run
from longinus.run.plan import (
    HuntPlan,
    Start,
    Urls,
    keywords_of,
    make_plan,
    new_plan,
    resumed_settings,
    saved_plan,
    start_of,
)
from longinus.run.streams import Hunt
from longinus.settings import Settings
from longinus.store import legacy, metadata
from longinus.store.location import Location, parse_location
from longinus.store.open import read_save, save_exists

if TYPE_CHECKING:
    from longinus.run.scrape import Scrape

Keywords = str | re.Pattern[str] | Iterable[str | re.Pattern[str]]
Callback = Callable[..., object]

_SUFFIX = ".longinus"
_RESULTS = "results.txt"
_OTHER_NAMES = {
    "wait": "Longinus(wait_for_page_load_ms=...)",
    "threads": "Longinus(threads=...)",
    "bonus": "setup(bonus_when_match=...)",
}
_GOOGLE = re.compile(r"google(\.com?)?(\.[a-z]{2})?")

log = logging.getLogger("longinus")


class _Default(int):
    """A default of `setup`, which can be told from the same number when it is given."""


_DEPTH, _STRATEGY, _BONUS, _FREQUENCY = map(_Default, (3, Strategy.SHALLOW_LINKS, 1, 50))


def hunt(
    keywords: Keywords | None = None,
    urls: Urls | None = None,
    *,
    filter: Callable[[str], object] | None = None,
    **options: Any,
) -> Hunt:
    """Streams the hits for `keywords` on the sites of `urls`, or on those that a web search finds.

    `filter(url)` is true for a URL that must not be visited. `options` are the long flags of `longinus hunt`, with `_`
    for `-`.
    """
    settings = Settings().changed(with_config(options))
    plan = new_plan(keywords_of(keywords, settings), urls, settings)
    return Hunt(plan) if filter is None else Hunt(replace(plan, code={"filter": filter}), _checked_filter(filter))


def scrape(recipe: str | os.PathLike[str] | Mapping[str, Any], **options: Any) -> Scrape:
    """Streams the items that a recipe describes. It is a TOML or JSON file, or the same as a dict."""
    from longinus.run import scrape

    return scrape.Scrape(scrape.scrape_plan(recipe, with_config(options)))


def write_to_file(url: str, keyword: str, full_text: str, title: str = "") -> None:
    """The default callback: appends the hit to results.txt, unless it is on one of Google's own result pages."""
    parts = urls.split(url)
    if _GOOGLE.fullmatch(parts.site) and parts.path.startswith("/search"):
        return
    with open(_RESULTS, "a", encoding="utf-8", errors="replace") as file:
        file.write(f"{title} ({url}): {keyword} \n{full_text}\n\n")


class Longinus:
    """A bot that is set up once, and calls `when_find` for each hit."""

    def __init__(
        self,
        name: str,
        threads: int = 4,
        wait_for_page_load_ms: int = 500,
        when_find: Callback = write_to_file,
        save_bot: bool = False,
    ) -> None:
        self.name = str(name)
        self.save_path: Path | None = _free_save(self.name) if save_bot else None
        self._own = Settings().changed({"threads": threads, "wait": wait_for_page_load_ms}, _as_in_the_manual)
        self._settings: Settings | None = None
        self._start = Start()
        self._seen: list[str] | None = None
        self._filter: Callable[[str], object] = default_filter
        self._saved: HuntPlan | None = None  # the hunt that `start` goes on with
        self._loaded = False
        self._inputs: tuple[str, ...] = ()  # the save of 1.1 that it was loaded from
        self._missing: dict[str, str] = {}  # the roles whose code a save could not give back, and why
        self._run: Run | None = None
        self.set_callback(when_find)

    def setup(
        self,
        depth: int | None = _DEPTH,
        strategy: Strategy | int | str = _STRATEGY,
        bonus_when_match: int = _BONUS,
        saving_frequency: int = _FREQUENCY,
        **options: Any,
    ) -> None:
        """On a loaded bot, it changes only what is given, such as `auth`, and keeps the rest."""
        for name in _OTHER_NAMES.keys() & options.keys():
            raise TypeError(f"setup() takes no {name!r}. Pass {_OTHER_NAMES[name]}.")
        named = {"depth": depth, "strategy": strategy, "bonus": bonus_when_match, "saving_frequency": saving_frequency}
        given = with_config({name: value for name, value in named.items() if not isinstance(value, _Default)} | options)
        if self._loaded and self._settings:
            change = resumed_settings if self._saved else Settings.changed
            self._settings = change(self._settings, given, _as_in_the_manual)
        else:
            self._settings = self._own.changed(named | given, _as_in_the_manual)
        if (path := self._settings.watch or self._settings.state) and not self._saved:
            self.save_path = _as_file(parse_location(path))

    def set_url(self, new_urls: Urls | None) -> None:
        """The seeds. With None, they come from one web search for each keyword."""
        self._start = start_of(new_urls)

    def set_callback(self, new_callback: Callback) -> None:
        """It takes `(url, keyword, full_text, title)`, `(url, keyword, full_text)` or `(hit)`."""
        self._arguments, self._callback = _arguments_of(new_callback), new_callback
        self._missing.pop("callback", None)

    def set_filter(self, new_filter: Callable[[str], object]) -> None:
        """`new_filter(url)` is true for a URL that must not be visited."""
        self._filter = _checked_filter(new_filter)
        self._missing.pop("filter", None)

    def start(self, keywords: Keywords | None = None, *, search_for: Keywords | None = None) -> Summary:
        """Hunts, and returns when it is done or stopped. Without keywords it goes on with the saved hunt."""
        if self._settings is None:
            raise AssertionError("Call setup() before start().")
        if keywords is not None and search_for is not None:
            raise TypeError("search_for is another name for keywords. Give only one of them.")
        if self._run:
            raise LonginusError("This bot is hunting already. Make another one to run two hunts at once.")
        if self._missing:
            asked = (
                f"The save's {role} is missing ({why}). Call set_{role}() first." for role, why in self._missing.items()
            )
            raise LonginusError(" ".join(asked))
        plan = self._plan(search_for if keywords is None else keywords, self._settings)
        plan = replace(plan, inputs=self._inputs, callback_files=(_RESULTS,) if self._callback is write_to_file else ())
        self._run = Run(plan, lambda url: self._filter(url))
        try:
            return self._run.call_for_each_hit(self._call)
        finally:
            self._run = None
            with suppress(LonginusError):  # a server that is gone has been reported already
                if plan.save and save_exists(plan.save):
                    self._saved = replace(plan, start=Start(folders=plan.start.folders), seen=None, resuming=True)

    def stop(self) -> None:
        """Ends the hunt and saves it. Call it from a callback or from another thread."""
        if run := self._run:
            run.stop()

    def _call(self, hit: Hit) -> None:
        fields = (hit,) if self._arguments == 1 else (hit.url, hit.keyword, hit.text, hit.title)
        self._callback(*fields[: self._arguments])

    def _plan(self, given: Keywords | None, settings: Settings) -> HuntPlan:
        code = {
            "callback": None if self._callback is write_to_file else self._callback,
            "filter": None if self._filter is default_filter else self._filter,
        }
        if self._saved and (self._loaded or given is None):
            if given is not None and set(keywords_of(given, settings)) != set(self._saved.keywords):
                saved = ", ".join(repr(keyword.text) for keyword in self._saved.keywords[:10])
                raise UsageError(f"This save is a hunt for {saved}. Call start() without keywords, or make a new bot.")
            start = replace(self._saved.start, seeds=self._start.seeds)
            return replace(self._saved, settings=settings, start=start, code=code)
        if self.save_path and not (settings.state or settings.watch) and self.save_path.exists():
            self.save_path = _free_save(self.name)
        keywords = keywords_of(given, settings)
        return make_plan(
            settings, keywords, self._start, name=self.name, save=self.save_path, seen=self._seen, code=code
        )


def load_bot_from_save(save_filename: str | os.PathLike[str], restore_code: bool = True) -> Longinus:
    """A bot that goes on with a saved hunt. Restoring its callback and filter runs code from the file."""
    path = parse_location(save_filename)
    if isinstance(path, Path) and not path.exists() and Path(f"{path}{_SUFFIX}").exists():
        path = Path(f"{path}{_SUFFIX}")
    if isinstance(path, Path) and legacy.is_legacy(path):
        old = legacy.read_legacy(path)
        bot = Longinus(old.name, save_bot=True)
        bot._settings, bot._start, bot._seen, bot._loaded = old.settings, Start(tuple(old.seeds)), old.seen, True
        bot._inputs = (os.path.abspath(path),)
        return bot
    plan, roles = saved_plan(path)
    bot = Longinus(plan.name)
    bot._settings, bot._saved, bot.save_path, bot._loaded = plan.settings, plan, _as_file(path), True
    with read_save(path) as database:
        for role in roles:
            code = metadata.read_code(database, role) if restore_code else "restore_code is False"
            if isinstance(code, str):
                bot._missing[role] = code
            else:
                (bot.set_callback if role == "callback" else bot.set_filter)(code)
    if isinstance(path, Path) and (newer := _newer_sibling(path, plan.name)):
        log.warning("%s is a newer save of the same bot than %s, which is the one loaded.", newer, path)
    return bot


def _as_file(save: Location) -> Path | None:
    return save.absolute() if isinstance(save, Path) else None


def _free_save(name: str) -> Path:
    saves = (Path(f"{name}-{number}{_SUFFIX}" if number > 1 else name + _SUFFIX) for number in itertools.count(1))
    return next(save.absolute() for save in saves if not os.path.lexists(save))


def _newer_sibling(path: Path, name: str) -> Path | None:
    def number(save: Path) -> int:
        found = re.fullmatch(rf"{re.escape(Path(name).name)}(?:-(\d+))?{_SUFFIX}", save.name)
        return int(found[1] or 1) if found else 0

    newest = max(path.parent.glob(f"*{_SUFFIX}"), key=number, default=path)
    return newest if 0 < number(path) < number(newest) else None


def _as_in_the_manual(name: str) -> str:
    return {"wait": "wait_for_page_load_ms", "bonus": "bonus_when_match"}.get(name, name)


def _checked_filter(function: Callable[[str], object]) -> Callable[[str], object]:
    if _is_async(function):
        raise TypeError("A filter cannot be async: it is called from the hunt's own threads. Define it with plain def.")
    if not _binds(function, 1):
        raise TypeError("A filter must be a function that takes one argument, the URL.")
    return function


def _is_async(function: object) -> bool:
    return callable(function) and any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))


def _binds(function: object, arguments: int) -> bool:
    if not callable(function):
        return False
    try:
        inspect.signature(function).bind(*[None] * arguments)
    except TypeError:
        return False
    except ValueError:  # some built-ins have no signature. `print` takes anything, and a container's methods take one.
        return function is print or arguments == 1
    return True


def _arguments_of(callback: object) -> int:
    if _is_async(callback):
        raise TypeError("A callback must be a plain function, not async. Or use `async for hit in hunt(...)`.")
    for arguments in (4, 3, 1):
        if _binds(callback, arguments):
            return arguments
    raise TypeError(
        "A callback must be a plain function that takes (url, keyword, full_text, title), (url, keyword, full_text) "
        "or (hit)."
    )
