"""Seeds from a web search: ddgs, which needs no key, Brave, or a SearXNG server."""

from __future__ import annotations

import itertools
import json
import logging
import math
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import urllib3

from longinus.model import LonginusError
from longinus.seeds import brave
from longinus.web.access import Proxy
from longinus.web.tls import Trust

log = logging.getLogger("longinus")

MAX_REPLY_BYTES = 10_000_000

# Takes a keyword and a page number, from 1, and gives what that page has for addresses.
Ask = Callable[[str, int], list[Any]]

_INSTEAD = "give the URLs to start from, or name another engine with --search"
_ENCYCLOPEDIAS = ("wikipedia.org", "grokipedia.com", "wikidata.org")
# DuckDuckGo's and Google's links that lead to a result by way of the engine.
_REDIRECT = re.compile(r"(?:(?:https:)?//duckduckgo\.com)?/(?:l/|url)\?(?:[^#]*?&)??(?:uddg|q)=([^&#]+)")
_ddgs_lock = threading.Lock()


class _NoAnswer(LonginusError):
    """This search failed, though the next may work."""


def search(
    keywords: list[str],
    engine: str,
    results: int,
    *,
    timeout: float,
    proxy: str | None,
    user_agent: str,
    on_gap: Callable[[str], object] = log.warning,
) -> list[str]:
    """Up to `results` URLs for each keyword, in order, each once. `engine` is "auto", "brave" or a SearXNG address.

    `on_gap` is told when the engines may have more than they gave.
    """
    thin: list[str] = []
    found: dict[str, None] = {}
    empty: dict[str, str] = {}
    with _ddgs(results, timeout, proxy) if engine == "auto" else _api(engine, timeout, proxy, user_agent) as ask:
        for keyword in dict.fromkeys(keywords):
            try:
                urls, why = _collect(ask, keyword, results, on_gap), ""
            except _NoAnswer as error:
                urls, why = [], f" ({error})"
            found |= dict.fromkeys(urls[:results])
            if engine != "brave" and _is_only_encyclopedias(urls):
                thin.append(keyword)
            if not urls:
                empty[keyword] = why
    names, why = ", ".join(map(repr, empty)), next(filter(None, empty.values()), "")
    if not found:
        raise LonginusError(f"No search results for {names}{why}. Try again later or with other words, {_INSTEAD}.")
    if empty:
        tell = on_gap if why else log.warning
        tell(f"No search results for {names}{why}. Going on with those for the other keywords.")
    if thin:
        on_gap(
            f"Only encyclopedias answered the search for {', '.join(map(repr, thin))}: the web's search engines are "
            f"probably limiting this address. Try again later, {_INSTEAD}."
        )
    return list(found)


def _is_only_encyclopedias(urls: list[str]) -> bool:
    """Each is asked beside the engines, gives one article, and seldom limits anyone."""
    sites = [".".join((urlsplit(url).hostname or "").split(".")[-2:]) for url in urls]
    return bool(sites) and all(site in _ENCYCLOPEDIAS and sites.count(site) == 1 for site in sites)


def _collect(ask: Ask, keyword: str, results: int, on_gap: Callable[[str], object]) -> list[str]:
    """Whole pages of results, until there are enough."""
    urls: dict[str, None] = {}
    for page in itertools.count(1):
        before = len(urls)
        try:
            urls |= dict.fromkeys(url.strip() for url in ask(keyword, page) if _is_web_url(url))
        except LonginusError as error:
            if not urls:
                raise
            on_gap(f"The search for {keyword!r} stopped after {len(urls)} results: {error}")
        if len(urls) == before or len(urls) >= results:
            break
    return list(urls)


def _is_web_url(url: object) -> bool:
    try:
        parts = urlsplit(url.strip() if isinstance(url, str) else "")
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname)


@contextmanager
def _ddgs(results: int, timeout: float, proxy: str | None) -> Iterator[Ask]:
    """ddgs chooses its own user agent."""
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, TimeoutException

    client = DDGS(proxy=proxy, timeout=math.ceil(timeout))

    def ask(keyword: str, page: int) -> list[Any]:
        try:
            # It cuts the page at `max_results`, and we may not be able to use every row.
            return [row.get("href") for row in client.text(keyword, max_results=max(results, 10), page=page)]
        except Exception as error:  # its own, or those of its HTTP library, whose words may hold a proxy's password
            log.debug("ddgs raised %s", type(error).__name__)
            if isinstance(error, TimeoutException):
                raise _NoAnswer(f"the engines did not answer in {timeout:g} s") from None
            # It has no class or field for an empty page, only these words.
            if not (isinstance(error, DDGSException) and "No results" in str(error)):
                raise _NoAnswer("the engines could not be reached: check the network and any proxy") from None
            if page == 1:
                raise _NoAnswer("there are none, or the engines are limiting this address") from None
            return []

    with _exact_urls():
        yield ask


@contextmanager
def _exact_urls() -> Iterator[None]:
    """Keep ddgs from percent-decoding URLs, which cannot be undone afterwards: `C%23` becomes `C#`, `a%26b` `a&b`.

    It does so as a result's fields are set, and has no option against it.
    """
    from unittest.mock import patch

    from ddgs.results import TextResult

    def set_field(result: TextResult, name: str, value: str) -> None:
        vars(result)[name] = _unwrapped(value) if name == "href" else value

    with _ddgs_lock, patch.object(TextResult, "__setattr__", set_field):
        yield


def _unwrapped(link: str) -> str:
    """Where an engine's own redirect leads. Any other link stays as it is."""
    redirect = _REDIRECT.match(link)
    return unquote(redirect[1]) if redirect else link


@contextmanager
def _api(engine: str, timeout: float, proxy: str | None, user_agent: str) -> Iterator[Ask]:
    with _pool(proxy) as pool:
        client = _EngineClient(pool, timeout, user_agent)
        if engine == "brave":
            name = f"Brave at {urlsplit(brave.endpoint()).hostname}"
            yield brave.Brave(partial(client.get, name, "the network and any proxy")).ask
        else:
            yield _searxng(engine, client)


def _searxng(address: str, client: _EngineClient) -> Ask:
    if not _is_web_url(address):
        raise LonginusError("--search takes `auto`, `brave` or a SearXNG server, such as http://localhost:8888.")
    parts = urlsplit(address.strip())
    path = parts.path.rstrip("/").removesuffix("/search")
    endpoint = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}/search"
    user = f"{unquote(parts.username)}:{unquote(parts.password or '')}" if parts.username else None
    headers = urllib3.make_headers(basic_auth=user, basic_auth_encoding="utf-8")
    # Its limiter refuses a request that names no language, or would not take its error pages.
    headers |= {"Accept": "application/json, text/html;q=0.9", "Accept-Language": "*"}
    get = partial(client.get, f"the SearXNG server at {endpoint}", "the address and that it is running")

    def ask(keyword: str, page: int) -> list[Any]:
        query = dict(parse_qsl(parts.query)) | {"q": keyword, "format": "json", "pageno": str(page)}
        status, _, body = get(f"{endpoint}?{urlencode(query)}", headers)
        return _read_reply(endpoint, status, body, page)

    return ask


def _read_reply(endpoint: str, status: int, body: bytes, page: int) -> list[Any]:
    if status != 200:
        advice = {
            401: "It wants a password: put it in the address, as in https://user:password@host",
            403: "JSON is off by default: add `json` to `search.formats` in its settings.yml and restart it",
            429: "It is limiting requests, to a few an hour for JSON: wait, add this address to `pass_ip` in its "
            "limiter.toml, or set `server.limiter: false` in its settings.yml",
        }.get(status, "Check the address and the server's log")
        raise LonginusError(f"The SearXNG server at {endpoint} answered {status}. {advice}; or {_INSTEAD}.")
    try:
        reply = json.loads(body)
        urls = [row.get("url") for row in reply["results"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise LonginusError(
            f"{endpoint} did not answer with SearXNG's JSON. Check that this is a SearXNG server, "
            f"and that `json` is in `search.formats` in its settings.yml; or {_INSTEAD}."
        ) from None
    if not urls and page == 1 and (silent := reply.get("unresponsive_engines")):
        raise _NoAnswer(f"SearXNG's own engines did not answer: {json.dumps(silent)[:300]}")
    return urls


class _EngineClient:
    def __init__(self, pool: urllib3.PoolManager, timeout: float, user_agent: str) -> None:
        self._pool, self._timeout = pool, timeout
        self._headers = {"User-Agent": user_agent, "Accept": "application/json", "Accept-Encoding": "gzip, deflate"}

    def get(self, engine: str, check: str, url: str, headers: dict[str, str]) -> tuple[int, Mapping[str, str], bytes]:
        """If it fails, the user is told to `check` that."""
        deadline, body = time.monotonic() + self._timeout, bytearray()
        redirects_only = urllib3.Retry(None, connect=0, read=0, other=0, redirect=5, respect_retry_after_header=False)
        redirects_only.remove_headers_on_redirect |= {brave.KEY_HEADER.lower()}
        options: dict[str, Any] = {"timeout": self._timeout, "retries": redirects_only, "preload_content": False}
        try:
            with self._pool.request("GET", url, headers=self._headers | headers, **options) as reply:
                # urllib3's timeout is for each read, so a reply that drips would outlast it.
                while len(body) < MAX_REPLY_BYTES and (chunk := reply.read1(65536, decode_content=True)):
                    if time.monotonic() > deadline:
                        raise TimeoutError(f"no whole answer in {self._timeout:g} s")
                    body += chunk
        except (urllib3.exceptions.HTTPError, OSError) as error:
            why = getattr(error, "reason", None) or error
            raise LonginusError(f"Could not reach {engine} ({why}). Check {check}, {_INSTEAD}.") from None
        return reply.status, reply.headers, bytes(body)


def _pool(proxy: str | None) -> urllib3.PoolManager:
    tls = Trust().context()
    if not proxy:
        return urllib3.PoolManager(ssl_context=tls)
    parsed = Proxy.parse(proxy)
    return urllib3.ProxyManager(parsed.url, proxy_headers=parsed.headers, ssl_context=tls)
