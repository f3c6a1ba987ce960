"""The name under which a hunt knows the page at an address."""

from __future__ import annotations

from collections.abc import Iterable
from urllib.parse import unquote_plus

from longinus import urls
from longinus.model import Link
from longinus.settings import Settings
from longinus.web.folder import Folders


class Names:
    def __init__(self, settings: Settings, folders: Folders) -> None:
        self._folders, self._strip, self._dropped = folders, settings.strip_query, frozenset(settings.drop_param)
        self.address = folders.address

    def page(self, address: str) -> str:
        return self._folders.name(urls.canonical(address))

    def link(self, url: str) -> str:
        """For a canonical URL. Unlike a seed or a redirect, a link loses the parameters that the user named."""
        if "?" in url and (self._strip or self._dropped):
            parts = urls.split(url)
            pairs = [] if self._strip else parts.query.split("&")
            query = "&".join(pair for pair in pairs if unquote_plus(pair.partition("=")[0]) not in self._dropped)
            url = parts.origin + parts.path + (query and f"?{query}") + (parts.fragment and f"#{parts.fragment}")
        return self._folders.name(url)

    def links(self, links: Iterable[Link]) -> tuple[Link, ...]:
        if not (self._folders.all or self._strip or self._dropped):
            return tuple(links)
        return tuple(link._replace(url=self.link(link.url)) for link in links)
