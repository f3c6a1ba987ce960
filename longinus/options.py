"""The types of Python's options. `make flags` writes this file from `Settings`: do not edit it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypedDict

from longinus.model import Strategy


class GrepOptions(TypedDict, total=False):
    """For a question to a save."""

    keyword: str | re.Pattern[str] | Iterable[str | re.Pattern[str]] | None
    """a keyword; every positional is then a URL"""
    keywords_file: str | os.PathLike[str] | None
    """read keywords from a file: lines, CSV or .xlsx"""
    query: str | Iterable[str] | None
    """a AND (b OR "c d") NOT e, a NEAR/5 b, /regex/, title:x"""
    phone: str | Iterable[str] | None
    """this number however it is written, in tel: links too"""
    regex: bool
    """keywords are regular expressions"""
    word: bool
    """match whole words only"""
    case_sensitive: bool
    """tell upper case from lower"""
    ignore_accents: bool
    """cafe matches café"""
    loose: bool
    """Acme Corp matches acme-corp and AcmeCorp"""
    stem: str | None
    """also match other forms of each word"""
    fuzzy: int
    """allow N wrong letters in each word of 6 letters or more"""
    unless: str | Iterable[str] | None
    """matches inside this phrase do not count"""
    look_in: str | Iterable[str]
    """where in a page to look"""
    within: str | None
    """look only inside these elements"""
    without: str | None
    """do not look inside these elements"""
    timeout: float
    """seconds for all of one try at one page"""
    max_hits: int | None
    """stop after N hits"""
    sort: Literal["relevance"] | None
    """first the pages that are most about the words"""


class SetupOptions(GrepOptions, total=False):
    """For `Longinus.setup`."""

    max_hops: int
    """a URL further than this from every seed is a trap"""
    include: str | re.Pattern[str] | Iterable[str | re.Pattern[str]] | None
    """visit only URLs that match"""
    exclude: str | re.Pattern[str] | Iterable[str | re.Pattern[str]] | None
    """do not visit URLs that match"""
    follow: str | re.Pattern[str] | Iterable[str | re.Pattern[str]] | None
    """follow matching links even if they seem to act or repeat"""
    views: bool
    """also read histories, editors and other views of pages"""
    repeats: bool
    """read on in filters and calendars that bring nothing new"""
    nofollow: bool
    """skip links marked rel=nofollow"""
    strip_query: bool
    """drop the query from every link"""
    drop_param: str | Iterable[str] | None
    """drop this parameter from every link"""
    order: Literal["best", "breadth"]
    """best: promising links first"""
    offsite_documents: bool | None
    """try any link to another site for a document (only those that show one)"""
    robots: bool
    """False: ignore robots.txt"""
    allow_private: bool
    """let a public or searched hunt request private addresses"""
    seeds: str | os.PathLike[str] | None
    """read seeds from a file: lines, CSV or .xlsx"""
    search: str
    """the search engine, when no URL is given"""
    search_results: int
    """seeds for each keyword"""
    sitemaps: bool | None
    """read the pages that sitemaps list (when there is no limit on depth)"""
    base: str | None
    """the address that a local folder will have"""
    from_warc: str | os.PathLike[str] | None
    """hunt in this archive, not on the site"""
    from_common_crawl: str | None
    """hunt in Common Crawl, not on the site"""
    render: Literal["auto", "sample", "always", "never"]
    """auto: each page with something to run; sample: a few of each kind"""
    patience: float
    """run a page's timers this far ahead of the wait; 0: never"""
    scroll: int
    """scroll until the page has grown N times; 0: never"""
    trackers: bool
    """also run the scripts of advertising and analytics hosts"""
    press: bool
    """False: do not press tabs, pagers and other controls"""
    press_limit: int
    """the most presses on one page"""
    click: str | None
    """press these elements while that adds text"""
    wait_for: str | None
    """wait for this element"""
    ocr: Literal["auto", "images", "never"]
    """auto: read scanned documents; images: pictures too"""
    unpack: bool
    """read the files inside zip and tar files"""
    max_size: float
    """the largest body, after decompression"""
    max_memory: float
    """the most that one page takes in the browser"""
    user_agent: str
    """the User-Agent header"""
    browser: str | os.PathLike[str] | None
    """the browser to use (or LONGINUS_BROWSER)"""
    driver: str | os.PathLike[str] | None
    """its driver (or LONGINUS_DRIVER)"""
    sandbox: bool
    """False: start the browser without its sandbox (or LONGINUS_NO_SANDBOX=1)"""
    per_host: int
    """most page requests in flight to one host"""
    delay: float
    """seconds between page requests to one host"""
    retries: int
    """more tries at a page that fails"""
    cluster: Any | None
    """read pages on this Dask cluster, --threads on each worker"""
    max_pages: int | None
    """stop after reading N pages"""
    max_pages_per_seed: int | None
    """the same N pages of each seed in every run"""
    max_hits_per_seed: int | None
    """end a site when each keyword has N hits there"""
    max_seconds: float | None
    """stop after S seconds"""
    cookies: str | os.PathLike[str] | None
    """a sign-in: from `longinus login`, cookies.txt or exported JSON"""
    header: str | Iterable[str] | None
    """'Name: value', for the seeds' origins"""
    auth: str | tuple[str, str] | None
    """a password for the seeds' origins (or LONGINUS_AUTH)"""
    proxy: str | Iterable[str] | None
    """an HTTP proxy; several take turns"""
    insecure: bool
    """accept any certificate"""
    login: Callable[[Any], object] | None
    format: Literal["text", "jsonl", "csv", "html", "xlsx", "sarif", "junit"] | None
    """text, unless the output's extension says otherwise"""
    output: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None
    """write results to a file"""
    urls_only: bool
    """only the URLs with hits"""
    pages_without: bool
    """list the pages that have no hit"""
    expect_none: bool
    """exit 0 only if complete with no hits, else 1"""
    by: Literal["passage", "site"] | None
    """one row for each passage, or for each site"""
    quiet: bool
    """nothing on stderr but errors"""
    state: str | os.PathLike[str] | None
    """save the hunt for `resume`, in a file or at postgresql://..."""
    watch: str | os.PathLike[str] | None
    """keep a hunt there, and report only what is new"""
    baseline: str | os.PathLike[str] | None
    """report only what an earlier hunt's JSON Lines lack"""
    keep_html: bool
    """save each page's HTML too, for grep and export"""
    screenshots: str | os.PathLike[str] | None
    """put a marked picture of each hit there"""
    warc: str | os.PathLike[str] | None
    """also write what is fetched to an archive"""
    to: str | Iterable[str] | None
    """also send results to redis://, elasticsearch+http:// or a webhook"""
    notify: str | Iterable[str] | None
    """send one short message there if there are hits"""
    config: str | os.PathLike[str] | None
    progress: bool | None


class HuntOptions(SetupOptions, total=False):
    """For `hunt` and `scrape`."""

    depth: int | None
    """links to follow from a seed (no limit; 1 after a search)"""
    bonus: int
    """extra links to follow from a page with a hit"""
    strategy: Strategy | int | str
    """folder, site, subdomains, shallow or all"""
    wait: int
    """how long a page's scripts get after it has loaded"""
    threads: int
    """most pages in flight"""
    saving_frequency: int
