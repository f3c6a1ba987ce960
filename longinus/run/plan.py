"""All that is known of a hunt before it makes a request. Whatever is wrong with it is found here."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from longinus.model import LonginusError
from longinus.query.keyword_file import read_keywords
from longinus.query.keywords import Keyword, keywords_from
from longinus.seeds.typed import typed_seed
from longinus.settings import OPTIONS, Settings, as_tuple, flag
from longinus.store.database import Database, explained
from longinus.store.kept import Kept, code_roles
from longinus.task import Seed

_SIGN_INS = {"cookies", "login"}  # either can take the other's place


@dataclass(frozen=True)
class Plan:
    settings: Settings
    keywords: tuple[Keyword, ...]
    seeds: list[Seed] | None  # None: ask a search engine
    name: str = "longinus"
    save: Path | None = None
    resuming: bool = False
    needs: tuple[str, ...] = ()  # the secret options that the saved hunt was given
    seen: list[str] = field(default_factory=list)  # not to be visited
    code: Mapping[str, Callable[..., Any] | None] = field(default_factory=dict)  # to be saved, by role


def keywords_of(given: Any, settings: Settings) -> tuple[Keyword, ...]:
    from_file = read_keywords(settings.keywords_file) if settings.keywords_file else []
    return keywords_from([*(() if given is None else as_tuple(given)), *settings.keyword, *from_file], settings)


def seeds_of(given: Iterable[str] | str | None) -> list[Seed] | None:
    if given is None:
        return None
    if not (seeds := [typed_seed(each) for each in as_tuple(given)]):
        raise ValueError("The list of URLs is empty. Give at least one, or None to start from a web search.")
    return seeds


def with_environment(settings: Settings) -> Settings:
    auth = None if settings.auth else os.environ.get("LONGINUS_AUTH")
    return settings.changed({"auth": auth}, lambda _: "LONGINUS_AUTH") if auth else settings


def new_plan(keywords: Any, urls: Iterable[str] | str | None, settings: Settings) -> Plan:
    """A hunt as `grep -r` would do it: the whole site, or one link deep from a search."""
    if urls is None and settings.depth is None:
        settings = replace(settings, depth=1)
    save = Path(settings.state).absolute() if settings.state else None
    return Plan(settings, keywords_of(keywords, settings), seeds_of(urls), save=save)


def saved_plan(path: Path) -> tuple[Plan, list[str]]:
    """The plan to go on with a save, and the roles in which that has code of its own."""
    with closing(Database.read(path)) as database, explained(path):
        kept, roles = Kept.read(database), code_roles(database)
    return Plan(kept.settings, kept.keywords, [], kept.name, path.absolute(), resuming=True, needs=kept.needs), roles


def retuned(settings: Settings, options: Mapping[str, Any], spell: Callable[[str], str] = str) -> Settings:
    """A saved hunt's settings, with the options that may differ from one run to the next."""
    changed = settings.changed(options, spell)
    for name in options:
        if OPTIONS[name].life == "hunt" and getattr(changed, name) != getattr(settings, name):
            raise ValueError(f"A saved hunt keeps its {spell(name)}. Start a new hunt to change it.")
    return changed


def check_secrets(plan: Plan, settings: Settings) -> None:
    given = set(settings.secrets()) | ({"proxy"} if settings.proxy else set())
    missing = [name for name in plan.needs if name not in given and not (name in _SIGN_INS and given & _SIGN_INS)]
    if missing:
        names = ", ".join("login= or --cookies" if name == "login" else flag(name) for name in missing)
        raise LonginusError(f"This hunt was started with {names}, which a save does not keep. Give that again.")
