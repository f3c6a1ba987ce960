"""The Python API: the `Longinus` class of version 1.1, and the streaming `hunt`."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from typing_extensions import Unpack

from longinus import urls
from longinus.frontier.order import Priority
from longinus.gate import default_filter as default_filter
from longinus.model import Hit, LonginusError, Strategy, Summary, UsageError
from longinus.options import HuntOptions, SetupOptions
from longinus.query.keywords import Keyword
from longinus.run import bot_saves, functions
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
    with_keywords,
)
from longinus.run.saved_hunt import SavedHunt
from longinus.run.streams import Hunt
from longinus.settings import OPTIONS, Settings
from longinus.store import legacy, metadata, queries
from longinus.store.location import Location, SaveTaken, parse_location
from longinus.store.open import read_save, save_exists

if TYPE_CHECKING:
    from longinus.run.recheck import RecheckedPassages
    from longinus.run.scrape import Scrape

Keywords = str | re.Pattern[str] | Iterable[str | re.Pattern[str]]
Callback = Callable[..., object]

_RESULTS = "results.txt"
OTHER_NAMES = {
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
    priority: Priority | None = None,
    **options: Unpack[HuntOptions],
) -> Hunt:
    """Streams the hits for `keywords` on the sites of `urls`, or on those that a web search finds.

    `filter(url)` is true for a URL that must not be visited. `priority(url, text, parent)` gives each link a number,
    and the highest is read first. `options` are the long flags of `longinus hunt`, with `_` for `-`.
    """
    settings = Settings().changed(with_config(options))
    plan = new_plan(keywords_of(keywords, settings), urls, settings)
    given: dict[str, Callback | None] = {"filter": filter, "priority": priority}
    plan = replace(plan, code={role: functions.checked(role, each) for role, each in given.items() if each is not None})
    return Hunt(plan) if filter is None else Hunt(plan, partial(functions.called, "filter", filter))


def scrape(recipe: str | os.PathLike[str] | Mapping[str, Any], **options: Unpack[HuntOptions]) -> Scrape:
    """Streams the items that a recipe describes. It is a TOML or JSON file, or the same as a dict."""
    from longinus.run import scrape

    return scrape.Scrape(scrape.scrape_plan(recipe, with_config(options)))


def login(url: str, file: str | os.PathLike[str], **options: Unpack[SetupOptions]) -> Path:
    """Opens `url` in a browser, in which the user signs in and then presses Enter or closes it.

    It gives the path of `file`, which then holds the sign-in for the option `cookies`.
    """
    from longinus.run.login import save_sign_in

    path = Path(file).expanduser()
    save_sign_in(url, path, Settings().changed(with_config(options)))
    return path


def write_to_file(url: str, keyword: str, full_text: str, title: str = "") -> None:
    """The default callback: appends the hit to results.txt, unless it is on one of Google's own result pages."""
    parts = urls.split(url)
    if _GOOGLE.fullmatch(parts.site) and parts.path.startswith("/search"):
        return
    with open(_RESULTS, "a", encoding="utf-8", errors="replace") as file:
        file.write(f"{title} ({url}): {keyword} \n{full_text}\n\n")


def _no_priority(url: str, text: str, parent: str | None) -> None:
    """Stands for the option `order`, which is used in its place."""


_DEFAULT_CODE: dict[str, Callback] = {"callback": write_to_file, "filter": default_filter, "priority": _no_priority}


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
        self.save_path: Path | None = bot_saves.free_save(self.name) if save_bot else None
        self._own = Settings().changed({"threads": threads, "wait": wait_for_page_load_ms}, _as_in_the_manual)
        self._settings: Settings | None = None
        self._given: dict[str, Any] = {}  # to `setup`, since the last hunt
        self._start = Start()
        self._seen: list[str] | None = None
        self._code = dict(_DEFAULT_CODE)  # by role
        self._saved: HuntPlan | None = None  # the hunt that `start` goes on with
        self._saved_start = Start()  # the seeds that the bot had in that hunt
        self._loaded = False
        self._inputs: tuple[str, ...] = ()  # the save of 1.1 that it was loaded from
        self._missing: dict[str, str] = {}  # the roles whose code a save could not give back, and why
        self._script_names: dict[str, str | None] = {}  # the roles whose code the main script may define anew
        self._run: Run | None = None
        self.set_callback(when_find)

    def setup(
        self,
        depth: int | None = _DEPTH,
        strategy: Strategy | int | str = _STRATEGY,
        bonus_when_match: int = _BONUS,
        saving_frequency: int = _FREQUENCY,
        **options: Unpack[SetupOptions],
    ) -> None:
        """For a hunt that goes on, it changes only what is given, such as `depth` or `auth`, and keeps the rest."""
        for name in OTHER_NAMES.keys() & options.keys():
            raise TypeError(f"setup() takes no {name!r}. Pass {OTHER_NAMES[name]}.")
        named = {"depth": depth, "strategy": strategy, "bonus": bonus_when_match, "saving_frequency": saving_frequency}
        given = with_config({name: value for name, value in named.items() if not isinstance(value, _Default)} | options)
        if self._loaded and self._settings:
            change = resumed_settings if self._saved else Settings.changed
            self._settings = change(self._settings, given, _as_in_the_manual)
        else:
            self._settings = self._own.changed(named | given, _as_in_the_manual)
        self._given |= {name: getattr(self._settings, name) for name in given}
        if (path := self._settings.watch or self._settings.state) and not self._saved:
            self.save_path = _as_file(parse_location(path))

    def set_url(self, new_urls: Urls | None) -> None:
        """The seeds. With None, they come from one web search for each keyword."""
        self._start = start_of(new_urls)

    def set_callback(self, new_callback: Callback) -> None:
        """It takes `(url, keyword, full_text, title)`, `(url, keyword, full_text)` or `(hit)`."""
        self._arguments = functions.arguments_of("callback", new_callback)
        self._set("callback", new_callback)

    def set_filter(self, new_filter: Callable[[str], object]) -> None:
        """`new_filter(url)` is true for a URL that must not be visited."""
        self._set("filter", new_filter)

    def set_priority(self, function: Priority | None) -> None:
        """`function(url, text, parent)` gives each link a number, and the highest is read first. None undoes that."""
        self._set("priority", _no_priority if function is None else function)

    def _set(self, role: str, function: Callback) -> None:
        self._code[role] = functions.checked(role, function)
        self._missing.pop(role, None)
        self._script_names.pop(role, None)

    def _restore(self, role: str, function: Callback, script_name: str | None) -> None:
        getattr(self, f"set_{role}")(function)
        self._script_names[role] = script_name

    def start(self, keywords: Keywords | None = None, *, search_for: Keywords | None = None) -> Summary:
        """Hunts, and returns when it is done or stopped. Without keywords it goes on with the saved hunt."""
        if self._settings is None:
            raise AssertionError("Call setup() before start().")
        if keywords is not None and search_for is not None:
            raise TypeError("search_for is another name for keywords. Give only one of them.")
        if self._run:
            raise LonginusError("This bot is hunting already. Make another one to run two hunts at once.")
        self._check_code()
        given = search_for if keywords is None else keywords
        wanted = None if given is None and self._saved else keywords_of(given, self._settings)
        if plan := self._going_on(wanted, self._settings):
            return self._hunt(plan)
        assert wanted
        taken: list[Location | None] = []  # by other bots, as we found on trying
        while True:
            plan = self._new_plan(wanted, self._settings, taken)
            try:
                return self._hunt(plan)
            except SaveTaken:
                has_begun = not plan.save or (self._saved and self._saved.save == plan.save)
                if has_begun or self._settings.state or self._settings.watch:
                    raise
                taken.append(plan.save)

    def stop(self) -> None:
        """Ends the hunt and saves it. Call it from a callback or from another thread."""
        if run := self._run:
            run.stop()

    def _check_code(self) -> None:
        for role, name in list(self._script_names.items()):
            if function := metadata.function_in_script(name):
                self._restore(role, function, name)
        if self._missing:
            asked = (
                f"The save's {role} is missing ({why}). Call set_{role}() first." for role, why in self._missing.items()
            )
            raise LonginusError(" ".join(asked))

    def _hunt(self, plan: HuntPlan) -> Summary:
        code = {role: None if each is _DEFAULT_CODE[role] else each for role, each in self._code.items()}
        plan = replace(plan, code=code, inputs=self._inputs, callback_files=() if code["callback"] else (_RESULTS,))
        run = self._run = Run(plan, lambda url: functions.called("filter", self._code["filter"], url))
        try:
            return run.call_for_each_hit(self._call)
        finally:
            self._run = None
            if plan.save and run.database:
                self._saved = replace(
                    plan, start=Start(folders=plan.start.folders), seen=None, resuming=True, is_unasked=False
                )
                self._saved_start, self._given = self._start, {}

    def _call(self, hit: Hit) -> None:
        fields = (hit,) if self._arguments == 1 else (hit.url, hit.keyword, hit.text, hit.title)
        functions.called("callback", self._code["callback"], *fields[: self._arguments])

    def _going_on(self, wanted: tuple[Keyword, ...] | None, settings: Settings) -> HuntPlan | None:
        """The plan to go on with the bot's own hunt, unless another is asked for."""
        if not (saved := self._saved):
            return None
        if wanted and not self._loaded and not self._goes_on_for(saved, wanted):
            return None
        if wanted and not set(wanted) >= set(saved.keywords):
            own = ", ".join(repr(keyword.text) for keyword in saved.keywords[:10])
            raise UsageError(f"This save is a hunt for {own}. Give those too, or no keywords, or make a new bot.")
        if not self._loaded:
            for_this_run = {name: getattr(settings, name) for name, option in OPTIONS.items() if option.life == "run"}
            lasting = {name: value for name, value in self._given.items() if name not in for_this_run}
            kept = resumed_settings(saved.settings, lasting, _as_in_the_manual)
            files = {name: for_this_run[name] or getattr(kept, name) for name in ("warc", "screenshots")}
            settings = self._settings = replace(kept, **for_this_run | files)
        start = replace(saved.start, seeds=self._start.seeds)
        return with_keywords(replace(saved, settings=settings, start=start), wanted or ())

    def _goes_on_for(self, saved: HuntPlan, wanted: tuple[Keyword, ...]) -> bool:
        """A hunt that is finished is made anew, unless the bot has gained keywords or other rules for its links."""
        changed = {OPTIONS[name].life for name, value in self._given.items() if value != getattr(saved.settings, name)}
        is_moved = self._given.get("state", saved.settings.state) != saved.settings.state
        if self._start != self._saved_start or not set(wanted) >= set(saved.keywords) or is_moved:
            return False
        assert saved.save
        if saved.settings.watch or "hunt" in changed or not save_exists(saved.save):
            return False
        has_new_filter = self._code["filter"] is not (saved.code.get("filter") or default_filter)
        if len(wanted) > len(saved.keywords) or "links" in changed or has_new_filter:
            return True
        with read_save(saved.save) as database:
            return queries.is_interrupted(database)

    def _new_plan(self, keywords: tuple[Keyword, ...], settings: Settings, taken: list[Location | None]) -> HuntPlan:
        """Or that of the same hunt, if an earlier bot of this name was interrupted in it."""
        is_named_for_us = self.save_path and not (settings.state or settings.watch)
        if self.save_path and is_named_for_us and (os.path.lexists(self.save_path) or self.save_path in taken):
            self.save_path = bot_saves.free_save(self.name, but=taken)
        plan = make_plan(settings, keywords, self._start, name=self.name, save=self.save_path, seen=self._seen)
        if not plan.save or settings.watch or self._loaded:
            return plan
        saves = bot_saves.saves_of(self.name) if is_named_for_us else [plan.save]
        if not (earlier := bot_saves.interrupted(plan, (each for each in saves if each not in taken))):
            return plan
        assert earlier.save
        self.save_path = _as_file(earlier.save)
        return replace(earlier, is_unasked=True)


def load_bot_from_save(save_filename: str | os.PathLike[str], restore_code: bool = True) -> Longinus:
    """A bot that goes on with a saved hunt. Restoring its functions runs code from the file."""
    path = _save_named(save_filename)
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
        for role in (each for each in roles if each in functions.ROLES):
            name = metadata.script_names(database).get(role) if restore_code else None
            code = metadata.function_in_script(name) or (
                metadata.read_code(database, role) if restore_code else "restore_code is False"
            )
            if isinstance(code, str):
                bot._missing[role], bot._script_names[role] = code, name
            else:  # an older save has the name only in its copy
                bot._restore(role, code, name or metadata.name_in_script(code))
    saves = bot_saves.saves_of(str(path.parent / Path(plan.name).name)) if isinstance(path, Path) else []
    if path.absolute() in saves[1:]:
        log.warning("%s is a newer save of the same bot than %s, which is the one loaded.", saves[0], path)
    return bot


def open_save(path: str | os.PathLike[str]) -> SavedHunt:
    """Reads a save, also one that a hunt is writing. It runs no code from it."""
    return SavedHunt(_save_named(path))


def recheck(path: str | os.PathLike[str], **options: Any) -> RecheckedPassages:
    """Reads only the pages on which a saved hunt had hits, and gives a row with a `status` for each passage."""
    from longinus.run import recheck

    return recheck.recheck(_save_named(path), with_config(options))


def _save_named(name: str | os.PathLike[str]) -> Location:
    path = parse_location(name)
    is_a_bots_name = isinstance(path, Path) and not path.exists() and Path(f"{path}{bot_saves.SUFFIX}").exists()
    return Path(f"{path}{bot_saves.SUFFIX}") if is_a_bots_name else path


def _as_file(save: Location) -> Path | None:
    return save.absolute() if isinstance(save, Path) else None


def _as_in_the_manual(name: str) -> str:
    return {"wait": "wait_for_page_load_ms", "bonus": "bonus_when_match"}.get(name, name)
