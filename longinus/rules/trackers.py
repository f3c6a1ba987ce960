"""Hosts that only count visitors or sell advertisements. A hunt should not pass for a visitor with them."""

from __future__ import annotations

from functools import lru_cache

from longinus import urls

# Tag managers are not here, since a site may put its own text into a page with one.
_HOSTS = tuple(
    """google-analytics.com analytics.google.com doubleclick.net googlesyndication.com googleadservices.com
    amazon-adsystem.com adnxs.com criteo.com criteo.net pubmatic.com rubiconproject.com scorecardresearch.com
    quantserve.com chartbeat.com hotjar.com clarity.ms bat.bing.com snap.licdn.com ads-twitter.com analytics.tiktok.com
    mc.yandex.ru hm.baidu.com cloudflareinsights.com nr-data.net fullstory.com mouseflow.com""".split()
)


def patterns(page: str) -> list[str]:
    """They match these hosts' addresses and a few more. `*` stands for anything."""
    return [] if _is_theirs(urls.split(page).host) else [f"*{host}*" for host in _HOSTS]


def is_tracker(url: str, page: str) -> bool:
    return _is_theirs(urls.split(url).host) and not _is_theirs(urls.split(page).host)


@lru_cache(1024)
def _is_theirs(host: str) -> bool:
    return any(host == each or host.endswith(f".{each}") for each in _HOSTS)
