"""Every option of a hunt, once: the source of the Python options, the flags, their help and the save.

After a change here, run `make flags`.
"""

from __future__ import annotations

import difflib
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from longinus.model import VERSION, Strategy, UsageError

USER_AGENT = (
    f"Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; Longinus/{VERSION}) Chrome/140.0 Safari/537.36"
)
STRATEGIES = {
    "folder": Strategy.ONLY_FOLDER,
    "site": Strategy.ONLY_ORIGIN_DOMAIN,
    "subdomains": Strategy.ONLY_SUBDOMAINS,
    "shallow": Strategy.SHALLOW_LINKS,
    "all": Strategy.FOLLOW_ALL_LINKS,
}
FORMATS = ("text", "jsonl", "csv", "html", "xlsx", "sarif", "junit")
PLACES = ("text", "attrs", "html", "links", "data")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 2

_SAVE = "F|URL"  # which may hold a password
_SAVED_WITHOUT_PASSWORD = ("proxy", "to")

Check = Callable[[Any], Any]  # gives the value in its stored form, or raises ValueError("must be ...")
# hunt: fixed for the whole hunt. tuning: saved, and `resume` may change it. links: the same, and the stored links are
# then judged again. run, secret: never saved.
Life = Literal["hunt", "tuning", "links", "run", "secret"]


def _number(kind: type, least: float, inclusive: bool = True) -> Check:
    def check(value: Any) -> Any:
        try:
            number = kind(value) if isinstance(value, str) else value
            fits = not isinstance(number, bool) and math.isfinite(number) and number == kind(number)
        except (TypeError, ValueError, OverflowError):
            fits = False
        if not fits or number < least or (number == least and not inclusive) or number > 10**9:
            bound = f"{least} or more" if inclusive else f"more than {least}"
            raise ValueError(f"must be a {'whole ' * (kind is int)}number, {bound} and at most a billion")
        return kind(number)

    return check


class _Choice:
    def __init__(self, *choices: str) -> None:
        self.choices = choices

    def __call__(self, value: Any) -> Any:
        if value not in self.choices:
            raise ValueError(f"must be one of {', '.join(self.choices)}")
        return value


def _keyword(value: Any) -> Any:
    return value  # `keywords_from` checks it, with those that are not given as options


def _switch(value: Any) -> bool:
    if value not in (True, False):
        raise ValueError("must be True or False")
    return bool(value)


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("must be some text")
    return value


def _path(value: Any) -> str:
    return _text(os.fspath(value) if isinstance(value, os.PathLike) else value)


def _strategy(value: Any) -> Strategy:
    try:
        return STRATEGIES[value] if isinstance(value, str) else Strategy(value)
    except (KeyError, ValueError):
        raise ValueError(f"must be one of {', '.join(STRATEGIES)}, or a strategy constant") from None


def _pattern(value: Any) -> str:
    if isinstance(value, re.Pattern) and isinstance(value.pattern, str):
        flags = "".join(letter for letter in "aimsx" if value.flags & getattr(re, letter.upper()))
        return f"(?{flags}){value.pattern}" if flags else value.pattern
    try:
        return re.compile(_text(value)).pattern
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"must be a regular expression ({error})") from None


def _selector(value: Any) -> str:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    try:
        LexborHTMLParser("").css(_text(value))
    except SelectolaxError:
        raise ValueError("must be a CSS selector, such as button.more") from None
    return str(value)


def _one_line(value: Any) -> str:
    if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", _text(value)):
        raise ValueError("must be one line of text")
    return str(value)


def _header(value: Any) -> str:
    if not re.match(r"[\w!#$%&'*+.^`|~-]+\s*:", _one_line(value), re.ASCII):
        raise ValueError("must look like 'Name: value'")
    return str(value)


def _auth(value: Any) -> str:
    value = ":".join(value) if isinstance(value, tuple) else value
    if ":" not in _one_line(value):
        raise ValueError("must look like USER:PASSWORD")
    return str(value)


def proxy_url(value: Any) -> str:
    url = _one_line(value) if "://" in _text(value) else f"http://{value}"
    if not (found := re.fullmatch(r"https?://(.*@)?([\w.-]+|\[[\da-f:.]+\])(?::(\d+))?/?", url, re.I)):
        raise ValueError("must be an HTTP proxy, such as http://user:password@proxy.example:3128")
    if int(found[3] or 0) > 65535:
        raise ValueError("must have a port of at most 65535")
    return url


def _engine(value: Any) -> str:
    if value not in ("auto", "brave") and not re.match(r"https?://.", _text(value)):
        raise ValueError("must be auto, brave, or the URL of a SearXNG server")
    return str(value)


def _places(value: Any) -> tuple[str, ...]:
    places = {place.strip() for each in as_tuple(value) for place in _text(each).split(",")}
    if not places or not places <= {*PLACES, "all"}:
        raise ValueError(f"must be all, or some of {','.join(PLACES)}")
    return tuple(place for place in PLACES if place in places or "all" in places)


def _web_address(value: Any) -> str:
    if not re.fullmatch(r"https?://[^\s/?#@]+(/[^?#]*)?", _text(value), re.I):
        raise ValueError("must be a web address without a query, such as https://example.com/docs/")
    return str(value)


def _crawl(value: Any) -> str:
    if not re.fullmatch(r"latest|CC-MAIN-[\d-]+", _text(value)):
        raise ValueError("must be latest, or a crawl's name such as CC-MAIN-2024-22")
    return str(value)


def _sink(value: Any) -> str:
    if not re.match(r"(rediss?|((elasticsearch|opensearch)\+)?https?)://[^/]", _one_line(value)):
        raise ValueError("must be redis://HOST/0?stream=NAME, elasticsearch+http://HOST/INDEX or a webhook's URL")
    return str(value)


def _scheduler(value: Any) -> str:
    value = getattr(value, "scheduler_address", value)  # one of Dask's own cluster objects
    if not re.fullmatch(r"(\w+://)?([\w.-]+|\[[\da-f:.]+\]):\d{1,5}/?", _text(value)):
        raise ValueError("must be the address of a Dask scheduler, such as tcp://10.0.0.5:8786")
    return str(value).rstrip("/")


def _function(value: Any) -> Any:
    if not callable(value):
        raise ValueError("must be a function")
    return value


@dataclass(frozen=True)
class Option:
    """How one setting is checked, shown and kept."""

    check: Check
    group: str | None  # its section in --help; None if it has no flag
    help: str
    metavar: str | None  # None for a switch
    short: str | None
    life: Life

    @property
    def choices(self) -> tuple[str, ...]:
        """Its values, if it takes only a few words."""
        return self.check.choices if isinstance(self.check, _Choice) else ()


def _option(
    default: Any,
    check: Check,
    group: str | None,
    help: str = "",
    metavar: str | None = None,
    short: str | None = None,
    life: Life = "hunt",
) -> Any:
    return field(
        default=default,
        repr=life != "secret" and metavar != _SAVE,
        metadata={"option": Option(check, group, help, metavar, short, life)},
    )


_COUNT, _POSITIVE = _number(int, 0), _number(int, 1)
_SECONDS, _AMOUNT = _number(float, 0), _number(float, 0, inclusive=False)
_MATCH, _WHERE, _SOURCE, _READ = "what matches", "which pages", "where pages come from", "reading a page"
_PACE, _ACCESS, _OUTPUT = "pace and limits", "signing in and proxies", "output"


# fmt: off
@dataclass(frozen=True)
class Settings:
    keyword: tuple[Any, ...] = _option(
        (), _keyword, _MATCH, "a keyword; every positional is then a URL", "K", "-e", "run")
    keywords_file: str | None = _option(
        None, _path, _MATCH, "read keywords from a file: lines, CSV or .xlsx", "F", "-f", "run")
    query: tuple[str, ...] = _option(
        (), _text, _MATCH, 'a AND (b OR "c d") NOT e, a NEAR/5 b, /regex/, title:x', "Q", life="run")
    phone: tuple[str, ...] = _option(
        (), _text, _MATCH, "this number however it is written, in tel: links too", "NUMBER", life="run")
    regex: bool = _option(False, _switch, _MATCH, "keywords are regular expressions", short="-E")
    word: bool = _option(False, _switch, _MATCH, "match whole words only", short="-w")
    case_sensitive: bool = _option(False, _switch, _MATCH, "tell upper case from lower", short="-s")
    ignore_accents: bool = _option(False, _switch, _MATCH, "cafe matches café")
    loose: bool = _option(False, _switch, _MATCH, "Acme Corp matches acme-corp and AcmeCorp")
    stem: str | None = _option(None, _text, _MATCH, "also match other forms of each word", "LANGUAGE")
    fuzzy: int = _option(0, _COUNT, _MATCH, "allow N wrong letters in each word of 6 letters or more", "N")
    unless: tuple[str, ...] = _option((), _text, _MATCH, "matches inside this phrase do not count", "PHRASE")
    look_in: tuple[str, ...] = _option(
        ("text",), _places, _MATCH, "where in a page to look", f"all|{','.join(PLACES)}")
    within: str | None = _option(None, _selector, _MATCH, "look only inside these elements", "CSS")
    without: str | None = _option(None, _selector, _MATCH, "do not look inside these elements", "CSS")

    depth: int | None = _option(
        None, _COUNT, _WHERE, "links to follow from a seed (no limit; 1 after a search)", "N", life="links")
    bonus: int = _option(0, _COUNT, _WHERE, "extra links to follow from a page with a hit", "N", life="links")
    strategy: Strategy = _option(
        Strategy.ONLY_ORIGIN_DOMAIN, _strategy, _WHERE, "folder, site, subdomains, shallow or all", "S", life="links")
    max_hops: int = _option(500, _COUNT, _WHERE, "a URL further than this from every seed is a trap", "N", life="links")
    include: tuple[str, ...] = _option((), _pattern, _WHERE, "visit only URLs that match", "RE", life="links")
    exclude: tuple[str, ...] = _option((), _pattern, _WHERE, "do not visit URLs that match", "RE", life="links")
    follow: tuple[str, ...] = _option(
        (), _pattern, _WHERE, "follow matching links even if they seem to act or repeat", "RE", life="links")
    views: bool = _option(
        False, _switch, _WHERE, "also read histories, editors and other views of pages", life="links")
    repeats: bool = _option(
        False, _switch, _WHERE, "read on in filters and calendars that bring nothing new", life="links")
    nofollow: bool = _option(False, _switch, _WHERE, "skip links marked rel=nofollow")
    strip_query: bool = _option(False, _switch, _WHERE, "drop the query from every link")
    drop_param: tuple[str, ...] = _option((), _text, _WHERE, "drop this parameter from every link", "NAME")
    order: str = _option(
        "best", _Choice("best", "breadth"), _WHERE, "best: promising links first", "best|breadth", life="links")
    offsite_documents: bool | None = _option(
        None, _switch, _WHERE, "try any link to another site for a document (only those that show one)")
    robots: bool = _option(True, _switch, _WHERE, "ignore robots.txt", life="tuning")
    allow_private: bool = _option(
        False, _switch, _WHERE, "let a public or searched hunt request private addresses", life="tuning")

    seeds: str | None = _option(None, _path, _SOURCE, "read seeds from a file: lines, CSV or .xlsx", "F", life="run")
    search: str = _option(
        "auto", _engine, _SOURCE, "the search engine, when no URL is given", "auto|brave|SEARXNG_URL", life="run")
    search_results: int = _option(10, _POSITIVE, _SOURCE, "seeds for each keyword", "N")
    sitemaps: bool | None = _option(
        None, _switch, _SOURCE, "read the pages that sitemaps list (when there is no limit on depth)")
    base: str | None = _option(None, _web_address, _SOURCE, "the address that a local folder will have", "URL")
    from_warc: str | None = _option(None, _path, _SOURCE, "hunt in this archive, not on the site", "F", life="tuning")
    from_common_crawl: str | None = _option(
        None, _crawl, _SOURCE, "hunt in Common Crawl, not on the site", "CRAWL|latest")

    render: str = _option("auto", _Choice("auto", "sample", "always", "never"), _READ,
                          "auto: each page with something to run; sample: a few of each kind",
                          "auto|sample|always|never",
                          life="tuning")
    wait: int = _option(500, _COUNT, _READ, "how long a page's scripts get after it has loaded", "MS", life="tuning")
    patience: float = _option(
        10, _SECONDS, _READ, "run a page's timers this far ahead of the wait; 0: never", "S", life="tuning")
    scroll: int = _option(30, _COUNT, _READ, "scroll until the page has grown N times; 0: never", "N", life="tuning")
    trackers: bool = _option(
        False, _switch, _READ, "also run the scripts of advertising and analytics hosts", life="tuning")
    press: bool = _option(True, _switch, _READ, "do not press tabs, pagers and other controls", life="tuning")
    press_limit: int = _option(200, _POSITIVE, _READ, "the most presses on one page", "N", life="tuning")
    click: str | None = _option(
        None, _selector, _READ, "press these elements while that adds text", "CSS", life="tuning")
    wait_for: str | None = _option(None, _selector, _READ, "wait for this element", "CSS")
    ocr: str = _option("auto", _Choice("auto", "images", "never"), _READ,
                       "auto: read scanned documents; images: pictures too", "auto|images|never", life="tuning")
    unpack: bool = _option(False, _switch, _READ, "read the files inside zip and tar files", life="tuning")
    timeout: float = _option(30, _AMOUNT, _READ, "seconds for all of one try at one page", "S", life="tuning")
    max_size: float = _option(50, _AMOUNT, _READ, "the largest body, after decompression", "MB", life="tuning")
    max_memory: float = _option(700, _AMOUNT, _READ, "the most that one page takes in the browser", "MB", life="tuning")
    user_agent: str = _option(USER_AGENT, _one_line, _READ, "the User-Agent header", "S", life="tuning")
    # A save never names a program to run: it may have come from somebody else.
    browser: str | None = _option(None, _path, _READ, "the browser to use (or LONGINUS_BROWSER)", "PATH", life="run")
    driver: str | None = _option(None, _path, _READ, "its driver (or LONGINUS_DRIVER)", "PATH", life="run")
    sandbox: bool = _option(
        True, _switch, _READ, "start the browser without its sandbox (or LONGINUS_NO_SANDBOX=1)", life="run")

    threads: int = _option(16, _POSITIVE, _PACE, "most pages in flight", "N", life="tuning")
    per_host: int = _option(4, _POSITIVE, _PACE, "most page requests in flight to one host", "N", life="tuning")
    delay: float = _option(0, _SECONDS, _PACE, "seconds between page requests to one host", "S", life="tuning")
    retries: int = _option(2, _COUNT, _PACE, "more tries at a page that fails", "N", life="tuning")
    cluster: str | None = _option(
        None, _scheduler, _PACE, "read pages on this Dask cluster, --threads on each worker", "ADDRESS", life="run")
    max_pages: int | None = _option(None, _POSITIVE, _PACE, "stop after reading N pages", "N", life="run")
    max_pages_per_seed: int | None = _option(
        None, _POSITIVE, _PACE, "the same N pages of each seed in every run", "N", life="tuning")
    max_hits_per_seed: int | None = _option(
        None, _POSITIVE, _PACE, "end a site when each keyword has N hits there", "N", life="tuning")
    max_hits: int | None = _option(None, _POSITIVE, _PACE, "stop after N hits", "N", "-m", "run")
    max_seconds: float | None = _option(None, _AMOUNT, _PACE, "stop after S seconds", "S", life="run")

    cookies: str | None = _option(
        None, _path, _ACCESS, "a sign-in: from `longinus login`, cookies.txt or exported JSON", "F", life="secret")
    header: tuple[str, ...] = _option(
        (), _header, _ACCESS, "'Name: value', for the seeds' origins", "S", "-H", "secret")
    auth: str | None = _option(
        None, _auth, _ACCESS, "a password for the seeds' origins (or LONGINUS_AUTH)", "USER:PASS", life="secret")
    proxy: tuple[str, ...] = _option((), proxy_url, _ACCESS, "an HTTP proxy; several take turns", "URL", life="secret")
    insecure: bool = _option(False, _switch, _ACCESS, "accept any certificate", life="tuning")
    login: Callable[[Any], object] | None = _option(None, _function, None, life="secret")

    format: str | None = _option(
        None, _Choice(*FORMATS), _OUTPUT, "text, unless the output's extension says otherwise", "|".join(FORMATS),
        life="run")
    output: tuple[str, ...] = _option((), _path, _OUTPUT, "write results to a file", "F", "-o", "run")
    urls_only: bool = _option(False, _switch, _OUTPUT, "only the URLs with hits", short="-l", life="run")
    pages_without: bool = _option(False, _switch, _OUTPUT, "list the pages that have no hit", short="-L", life="tuning")
    expect_none: bool = _option(False, _switch, _OUTPUT, "exit 0 only if complete with no hits, else 1", life="run")
    by: str | None = _option(None, _Choice("passage", "site"), _OUTPUT,
                             "one row for each passage, or for each site", "passage|site", life="tuning")
    sort: str | None = _option(
        None, _Choice("relevance"), _OUTPUT, "first the pages that are most about the words", "relevance", life="run")
    quiet: bool = _option(False, _switch, _OUTPUT, "nothing on stderr but errors", life="run")
    state: str | None = _option(
        None, _path, _OUTPUT, "save the hunt for `resume`, in a file or at postgresql://...", _SAVE, life="run")
    watch: str | None = _option(
        None, _path, _OUTPUT, "keep a hunt there, and report only what is new", _SAVE, life="run")
    baseline: str | None = _option(
        None, _path, _OUTPUT, "report only what an earlier hunt's JSON Lines lack", "F", life="run")
    keep_html: bool = _option(False, _switch, _OUTPUT, "save each page's HTML too, for grep and export")
    screenshots: str | None = _option(None, _path, _OUTPUT, "put a marked picture of each hit there", "DIR", life="run")
    warc: str | None = _option(None, _path, _OUTPUT, "also write what is fetched to an archive", "F", life="run")
    to: tuple[str, ...] = _option(
        (), _sink, _OUTPUT, "also send results to redis://, elasticsearch+http:// or a webhook", "URL", life="secret")
    notify: tuple[str, ...] = _option(
        (), _one_line, _OUTPUT, "send one short message there if there are hits", "URL", life="run")
    config: str | None = _option(None, _path, None, life="run")  # the file that gave some of the others
    progress: bool | None = _option(None, _switch, None, life="run")
    saving_frequency: int = _option(50, _POSITIVE, None, life="tuning")

    # fmt: on

    def changed(self, options: Mapping[str, Any], spell: Callable[[str], str] = str) -> Settings:
        """These settings with `options` checked and applied. `spell` names an option as its user typed it."""
        return replace(self, **{name: _checked(name, value, spell) for name, value in options.items()})

    def saved(self) -> dict[str, Any]:
        kept = {name: getattr(self, name) for name, option in OPTIONS.items() if option.life not in ("run", "secret")}
        secrets = self.secrets()
        return kept | {name: () if name in secrets else getattr(self, name) for name in _SAVED_WITHOUT_PASSWORD}

    def secrets(self) -> tuple[str, ...]:
        """The options that are given and cannot be saved."""
        given = [name for name, option in OPTIONS.items() if option.life == "secret" and getattr(self, name)]
        open_to_all = [name for name in _SAVED_WITHOUT_PASSWORD if "@" not in "".join(getattr(self, name))]
        return tuple(name for name in given if name not in open_to_all)

    def reads_sitemaps(self, limited: bool) -> bool:
        """For a seed whose depth is `limited` or not."""
        return not limited if self.sitemaps is None else self.sitemaps

    @property
    def has_keywords(self) -> bool:
        """Whether options give any."""
        return bool(self.keyword or self.keywords_file or self.query or self.phone)

    @property
    def quotas(self) -> dict[str, int]:
        """The limits that each seed has, by their options."""
        return {name: most for name in ("max_pages_per_seed", "max_hits_per_seed") if (most := getattr(self, name))}

    @property
    def has_cookies(self) -> bool:
        """Whether the user gave any."""
        return bool(self.cookies or self.login) or any(each.lower().startswith("cookie") for each in self.header)

    @property
    def tells_only_news(self) -> bool:
        return bool(self.watch or self.baseline)

    @property
    def searches_whole_text(self) -> bool:
        return self.look_in in (("text",), ("text", "data")) and not self.within and not self.without

    @property
    def wants_more_than_text(self) -> bool:
        return bool(self.look_in != ("text",) or self.keep_html or self.warc or self.ocr == "images")

    @property
    def max_bytes(self) -> int:
        return int(self.max_size * 2**20)


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Settings)}
DEFAULTS = Settings()


def flag(name: str) -> str:
    """The long flag of an option."""
    return "--" + "no-" * (getattr(DEFAULTS, name) is True) + name.replace("_", "-")


def is_for_a_recheck(name: str) -> bool:
    """A recheck looks for what its saved hunt did, and only on the pages that had it."""
    others = "robots allow_private threads per_host delay retries max_pages max_seconds format output quiet".split()
    option = OPTIONS[name]
    return name in others or (option.group in (_READ, _ACCESS, None) and option.life != "hunt")


def seconds_from_environment(name: str, default: int) -> float:
    with suppress(ValueError):
        if (seconds := float(os.environ.get(name) or default)) >= 0:
            return seconds
    raise UsageError(f"The environment variable {name} must be a number of seconds, such as {default}.")


def as_tuple(value: Any) -> tuple[Any, ...]:
    """Several values, or one."""
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else (value,)


def _checked(name: str, value: Any, spell: Callable[[str], str]) -> Any:
    if name not in OPTIONS:
        nearest = difflib.get_close_matches(name, OPTIONS, 1, 0.5)
        hint = f"Did you mean {nearest[0]!r}?" if nearest else f"The options are: {', '.join(OPTIONS)}."
        raise TypeError(f"Unknown option {name!r}. {hint}")
    option, default = OPTIONS[name], getattr(DEFAULTS, name)
    if value is None and default in (None, ()):
        return default
    if name == "header" and isinstance(value, Mapping):
        value = [f"{key}: {text}" for key, text in value.items()]
    try:
        return tuple(map(option.check, as_tuple(value))) if default == () else option.check(value)
    except ValueError as error:
        given = "" if option.life == "secret" else f", not {value!r}"
        raise UsageError(f"{spell(name)} {error}{given}.") from None
