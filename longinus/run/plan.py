"""All that is known of a hunt before it makes a request. Whatever is wrong with it is found here."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from longinus.model import LonginusError, UsageError
from longinus.query.keywords import Keyword, keywords_from
from longinus.report.formats import check_without_keywords
from longinus.run.remembered import RememberedFiles, recall
from longinus.seeds.typed import local_path, typed_seed
from longinus.settings import OPTIONS, Settings, as_tuple, flag
from longinus.store.earlier import Earlier
from longinus.store.location import Location, parse_location, taken
from longinus.store.metadata import Metadata, code_roles
from longinus.store.open import read_save, save_exists
from longinus.task import Scope, Seed

if TYPE_CHECKING:
    from longinus.seeds.sheet import Sheet

Urls = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_SIGN_INS = {"cookies", "login"}  # either can take the other's place
# These may be changed, but not given to a hunt that had none, nor taken away.
_THERE_OR_NOT = ("max_pages_per_seed", "max_hits_per_seed", "from_warc", "watch", "baseline")
_CLASHES = [
    ("watch", "state"),
    ("watch", "by"),
    ("watch", "expect_none"),  # a hit that is no news would pass for none
    ("watch", "pages_without"),
    ("baseline", "watch"),
    ("baseline", "pages_without"),
    ("by", "pages_without"),
    ("sort", "pages_without"),
    ("from_warc", "from_common_crawl"),
    ("from_warc", "warc"),
    *(
        (archive, other)
        for archive in ("from_warc", "from_common_crawl")
        for other in ("sitemaps", "base", "login", "cluster")
    ),
]


@dataclass(frozen=True)
class Start:
    """Where a hunt starts. With nothing here and no archive, it asks a search engine."""

    seeds: tuple[Seed, ...] = ()
    folders: tuple[str, ...] = ()  # and files
    sheet: Sheet | None = None  # its seeds are among the others


@dataclass(frozen=True)
class HuntPlan:
    settings: Settings
    keywords: tuple[Keyword, ...]  # none for a map
    start: Start
    name: str = "longinus"
    save: Location | None = None
    resuming: bool = False
    is_unasked: bool = False  # it is resuming though a new hunt was asked for, which its user is told
    needs: tuple[str, ...] = ()  # the secret options that the saved hunt was given
    seen: list[str] | None = None  # not to be visited. A hunt of 1.1 has this, and never searches.
    code: Mapping[str, Callable[..., Any] | None] = field(default_factory=dict)  # to be saved, by role
    recipe: dict[str, Any] | None = None  # for a scrape, which has no keywords
    inputs: tuple[str, ...] = ()  # the files that it was made from, beside those that its settings name
    callback_files: tuple[str, ...] = ()  # those that its callback is known to write
    remembered: RememberedFiles = field(default_factory=RememberedFiles)  # by the save that it goes on with
    # For a server, whose clients are not this machine's user: no seed may be private.
    public_only: bool = False
    earlier: Earlier | None = None  # what a new hunt is compared with, if neither a watch nor a baseline says that
    rechecks: tuple[Location, dict[str, Scope]] | None = None  # the save whose hits it checks, and its seeds' scopes

    @property
    def archived(self) -> bool:
        return bool(self.settings.from_warc or self.settings.from_common_crawl)

    @property
    def searches(self) -> bool:
        return self.start == Start() and not (self.resuming or self.archived or self.rechecks) and self.seen is None


def keywords_of(given: Any, settings: Settings) -> tuple[Keyword, ...]:
    from_file = []
    if settings.keywords_file:
        from longinus.query.keyword_file import read_keywords

        from_file = read_keywords(settings.keywords_file)
    return keywords_from([*(() if given is None else as_tuple(given)), *settings.keyword, *from_file], settings)


def start_of(given: Urls | None) -> Start:
    if given is None:
        return Start()
    if not (each := as_tuple(given)):
        raise UsageError("The list of URLs is empty. Give at least one, or None to start from a web search.")
    paths = [local_path(one) for one in each]
    seeds = tuple(typed_seed(one) for one, path in zip(each, paths, strict=True) if not path)
    return Start(seeds, tuple(dict.fromkeys(filter(None, paths))))


def make_plan(settings: Settings, keywords: tuple[Keyword, ...], start: Start, **more: Any) -> HuntPlan:
    if settings.seeds:
        from longinus.seeds.sheet import read_sheet

        sheet = read_sheet(settings.seeds)
        start = Start((*start.seeds, *(row.seed for row in sheet.rows if row.seed)), start.folders, sheet)
    if settings.from_warc:
        settings = replace(settings, from_warc=os.path.abspath(settings.from_warc))
    if named := settings.watch or settings.state:
        more["save"] = save = parse_location(named).absolute()
        if settings.watch and save_exists(save):
            with read_save(save) as database:
                more["remembered"] = recall(database)
                if settings.offsite_documents is None and Metadata.read(database).settings.offsite_documents is False:
                    settings = replace(settings, offsite_documents=False)  # or old documents would pass for news
    return HuntPlan(settings, keywords, start, **more)


def new_plan(keywords: tuple[Keyword, ...], urls: Urls | Start | None, settings: Settings) -> HuntPlan:
    """A hunt as `grep -r` would do it: the whole site, or one link deep from a search."""
    plan = make_plan(settings, keywords, urls if isinstance(urls, Start) else start_of(urls))
    return replace(plan, settings=replace(plan.settings, depth=1)) if plan.searches and settings.depth is None else plan


def saved_plan(path: Location) -> tuple[HuntPlan, list[str]]:
    """The plan to go on with a save, and the roles in which that has code of its own."""
    with read_save(path) as database:
        saved, roles = Metadata.read(database), code_roles(database)
        settings = replace(saved.settings, watch=str(path)) if database.get("round") else saved.settings
        settings = replace(settings, baseline=database.get("baseline"))  # only its name, since the save has it all
        remembered = recall(database)
    settings = settings.changed(remembered.found)
    start, needs = Start(folders=saved.folders), saved.needs
    if settings.to and (saved.folders or settings.from_warc):
        # A save from somebody else must not send this machine's files anywhere.
        settings, needs = replace(settings, to=()), (*needs, "to")
    plan = HuntPlan(settings, saved.keywords, start, saved.name, path.absolute(), needs=needs, recipe=saved.recipe)
    return replace(plan, resuming=True, remembered=remembered), roles


def with_keywords(plan: HuntPlan, keywords: Iterable[Keyword]) -> HuntPlan:
    """A saved hunt's plan, with those of `keywords` that it lacks after its own."""
    if not (added := tuple(each for each in keywords if each not in plan.keywords)):
        return plan
    if plan.settings.watch:
        raise UsageError("A watch keeps its keywords, or old passages would pass for news. Start another watch.")
    if plan.settings.baseline:
        raise UsageError("A hunt with a baseline keeps its keywords, or old passages would pass for news. Hunt anew.")
    if not plan.keywords:
        raise UsageError("This save is a map or a scrape, which has no keywords. Ask it with `longinus grep`.")
    return replace(plan, keywords=plan.keywords + added)


def resumed_settings(settings: Settings, options: Mapping[str, Any], spell: Callable[[str], str] = str) -> Settings:
    """A saved hunt's settings, with the options that may differ from one run to the next."""
    changed = settings.changed(options, spell)
    for name in options:
        was, wanted = getattr(settings, name), getattr(changed, name)
        switched = name in _THERE_OR_NOT and (was is None) != (wanted is None)
        # An archive's pages are listed once, for the scope that the hunt then had.
        switched |= name == "strategy" and wanted != was and bool(settings.from_warc or settings.from_common_crawl)
        if switched or (OPTIONS[name].life == "hunt" and wanted != was):
            raise UsageError(f"A saved hunt keeps its {spell(name)}. Start a new hunt to change it.")
    return changed


def checked(plan: HuntPlan) -> HuntPlan:
    """With what the environment adds. Raises if its parts do not fit together."""
    settings = plan.settings
    if not settings.auth and (auth := os.environ.get("LONGINUS_AUTH")):
        settings = settings.changed({"auth": auth}, lambda _: "LONGINUS_AUTH")
    if settings.offsite_documents is None and (plan.start.folders or plan.archived or not plan.keywords):
        settings = replace(settings, offsite_documents=False)
    if settings.sort:
        raise UsageError("A hunt gives its hits as it finds them. To sort them, save it, and use open_save().")
    check_clashes(settings, plan.keywords)
    _check_start(plan)
    if plan.save and not plan.resuming and not settings.watch and save_exists(plan.save):
        raise taken(plan.save)
    _check_archive_and_screenshots(plan)
    _check_secrets(plan.needs, settings)
    # A callback may change the working directory.
    paths = {name: os.path.abspath(path) for name in ("screenshots", "warc") if (path := getattr(settings, name))}
    return replace(plan, settings=settings.changed(paths | {"output": map(os.path.abspath, settings.output)}))


def _check_start(plan: HuntPlan) -> None:
    settings, start = plan.settings, plan.start
    if settings.base and len(start.folders) != 1:
        raise UsageError("--base is the address of a local folder. Give exactly one folder or file as a seed.")
    if plan.archived and start.folders:
        raise UsageError(f"{start.folders[0]} is on this machine, not in an archive. Give a web address.")
    if settings.from_common_crawl and "data" in settings.look_in:
        raise UsageError("--look-in data needs the files that a page loads, and Common Crawl has none. Leave it out.")
    if settings.cluster and start.folders:
        raise UsageError(f"{start.folders[0]} is on this machine, where a cluster cannot read it. Leave out --cluster.")
    if settings.from_common_crawl and not (start.seeds or plan.resuming):
        raise UsageError("Common Crawl's index is by URL, not by keyword. Give the sites to hunt in.")
    if plan.searches and not plan.keywords:
        raise UsageError("Give the URL of the site to map: longinus map URL.")
    for folder in start.folders:
        if not os.path.exists(folder):
            raise LonginusError(f"The hunt's folder {folder} is gone. Put it back, or hunt anew.")


def _check_archive_and_screenshots(plan: HuntPlan) -> None:
    settings = plan.settings
    for name, path in plan.remembered.lost.items() if plan.resuming else ():
        if not getattr(settings, name):
            raise LonginusError(
                f"This hunt was started with {flag(name)} {path}, which is gone or is not known to be the hunt's own. "
                f"Give {flag(name)} again, to say where the rest should go."
            )
    if settings.warc and not plan.resuming and os.path.lexists(settings.warc):
        from longinus.archive.warc_write import is_blank

        is_the_watchs = os.path.realpath(settings.warc) == plan.remembered.found.get("warc")
        if not (is_the_watchs or is_blank(settings.warc)):
            raise UsageError(f"The archive {settings.warc} exists already. Remove it, or pick another name.")


def check_clashes(settings: Settings, keywords: Sequence[Keyword]) -> None:
    if not keywords:
        check_without_keywords(settings)
    if settings.by == "passage" and not keywords:
        raise UsageError("--by passage needs a keyword, and a list of pages has none. Leave it out.")
    if settings.max_hits_per_seed and not keywords:
        raise UsageError("--max-hits-per-seed needs a keyword, and a list of pages has none. Leave it out.")
    if settings.baseline and (settings.by == "site" or not keywords):
        raise UsageError("--baseline compares passages, which a list of sites or pages does not have. Leave it out.")
    if settings.sort and settings.by == "site":
        raise UsageError("--sort orders pages, and --by site has a row for each site. Leave one of them out.")
    for one, other in _CLASHES:
        if getattr(settings, one) and getattr(settings, other):
            raise UsageError(f"{flag(one)} and {flag(other)} do not go together. Leave one of them out.")


def _check_secrets(needs: tuple[str, ...], settings: Settings) -> None:
    given = {name for name in (*needs, *_SIGN_INS) if getattr(settings, name, None)}
    missing = [name for name in needs if name not in given and not (name in _SIGN_INS and given & _SIGN_INS)]
    if missing:
        names = ", ".join("login= or --cookies" if name == "login" else flag(name) for name in missing)
        raise LonginusError(f"This hunt was started with {names}, which a save does not keep. Give that again.")
