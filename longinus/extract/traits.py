"""What a page's markup shows of its kind, and what the site's software makes of its links."""

from __future__ import annotations

import re
from html import unescape
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longinus import urls
from longinus.extract.links import merged
from longinus.model import Link, Sign, Traits
from longinus.rules.software import Software, is_view

_HEADING = re.compile(r"<[hH][12]\b[^>]{0,500}>(.{0,400}?)</[hH]", re.S)
_TAG = re.compile("<[^>]*>")
_PASSWORD = 'input[type="password" i]'
_IN_A_BOX = ", ".join(f"{box} {_PASSWORD}" for box in ("nav", "header", "footer", "aside", "dialog"))


def traits_of(tree: LexborHTMLParser, source: str, lowered: str, base: str, software: Software | None) -> Traits:
    """`lowered` is the page's source in lower case."""
    robots = tree.css('meta[name="robots" i]') if "noindex" in lowered else ()
    canonical = tree.css_first('link[rel="canonical" i][href]') if "canonical" in lowered else None
    headings = (" ".join(unescape(_TAG.sub("", found[1])).split()) for found in islice(_HEADING.finditer(source), 4))
    sitemap = software.sitemap_in(source) if software else None
    return Traits(
        headings=tuple(headings),
        noindex=any("noindex" in (node.attributes.get("content") or "").lower() for node in robots),
        canonical=urls.resolve(canonical.attributes["href"] or "", base) if canonical else None,
        asks_for_password="password" in lowered
        and len(tree.css(_PASSWORD)) > len({node.mem_id for node in tree.css(_IN_A_BOX)}),
        is_view=bool(software and software.view_page and tree.css_first(software.view_page)),
        views_are_marked=bool(software and software.whole),
        sitemap=sitemap and urls.resolve(sitemap, base),
    )


def marked(
    links: tuple[Link, ...], software: Software, tree: LexborHTMLParser, source: str, base: str
) -> tuple[Link, ...]:
    """The links in their usual forms, with the software's views marked, and with its list of all pages."""

    def selected(selector: str) -> set[str]:
        found = (urls.resolve(node.attributes.get("href") or "", base) for node in _select(tree, selector))
        return {urls.canonical(url) for url in found if url}

    site, pattern = urls.split(base).site, software.views_in(source)
    views, pages = selected(software.view_links), selected(software.page_links)

    def mark(link: Link) -> Link:
        if urls.split(link.url).site != site or link.url in pages:
            return link
        if link.url in views or is_view(pattern, link.url):
            return link._replace(sign=link.sign or Sign.VIEW)
        return link._replace(url=software.usual_form(link.url))

    guesses = [
        software.index_in(source),
        *(each for node in _select(tree, software.choices) for each in _choices(node)),
    ]
    found = (urls.resolve(href, base) for href in guesses if href)
    return tuple(({url: Link(url, sign=Sign.GUESS) for url in found if url} | merged(map(mark, links))).values())


def _select(tree: LexborHTMLParser, selector: str) -> list[LexborNode]:
    return tree.css(selector) if selector else []


def _choices(select: LexborNode) -> list[str]:
    """The addresses that its form would go to, for each option but the first."""
    form = select.parent
    while form and form.tag != "form":
        form = form.parent
    if not form:
        return []
    hidden = "".join(f"{each.attrs.get('name')}={each.attrs.get('value')}&" for each in form.css("input[type=hidden]"))
    start = f"{form.attrs.get('action') or ''}?{hidden}{select.attrs.get('name')}="
    return [start + (option.attrs.get("value") or "") for option in select.css("option")[1:]]
