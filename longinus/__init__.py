"""grep for the live web: crawls sites, runs their JavaScript, and reports each page that has your words."""

from typing import TYPE_CHECKING

from longinus.model import VERSION, Hit, LonginusError, Page, Strategy, Summary

if TYPE_CHECKING:
    from longinus.bot import (
        Longinus,
        default_filter,
        hunt,
        load_bot_from_save,
        login,
        open_save,
        recheck,
        scrape,
        write_to_file,
    )

__version__ = VERSION

ONLY_ORIGIN_DOMAIN = Strategy.ONLY_ORIGIN_DOMAIN
ONLY_SUBDOMAINS = Strategy.ONLY_SUBDOMAINS
FOLLOW_ALL_LINKS = Strategy.FOLLOW_ALL_LINKS
SHALLOW_LINKS = Strategy.SHALLOW_LINKS
ONLY_FOLDER = Strategy.ONLY_FOLDER

# Pages between saves.
ULTRA_FREQUENT = 1
VERY_FREQUENT = 10
FREQUENT = 25
NORMAL = 50
SOMETIMES = 100
RARELY = 500

__all__ = [
    "FOLLOW_ALL_LINKS",
    "FREQUENT",
    "NORMAL",
    "ONLY_FOLDER",
    "ONLY_ORIGIN_DOMAIN",
    "ONLY_SUBDOMAINS",
    "RARELY",
    "SHALLOW_LINKS",
    "SOMETIMES",
    "ULTRA_FREQUENT",
    "VERSION",
    "VERY_FREQUENT",
    "Hit",
    "Longinus",
    "LonginusError",
    "Page",
    "Summary",
    "default_filter",
    "hunt",
    "load_bot_from_save",
    "login",
    "open_save",
    "recheck",
    "scrape",
    "write_to_file",
]


def __getattr__(name: str) -> object:
    """The crawler is imported when it is first asked for, so that `--help` and helper processes start at once."""
    if name not in __all__:
        raise AttributeError(f"module 'longinus' has no attribute {name!r}")
    from longinus import bot

    return globals().setdefault(name, getattr(bot, name))


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
