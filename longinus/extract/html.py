"""The one extractor: HTML to text and links, whether it came by HTTP or from the browser."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longinus import urls
from longinus.extract import walls
from longinus.extract.cascade import has_glued_words
from longinus.extract.choices import choices_in
from longinus.extract.forms import posting_buttons, submissions_in
from longinus.extract.links import hrefs_of, merged, related, resolved, with_fragments
from longinus.extract.pictures import sources_of
from longinus.extract.shadow import flatten
from longinus.extract.text import text_of, with_other_reading
from longinus.model import Content, Gap, Link, Sign, Traits
from longinus.rules.software import Software, is_view, software_of

_RUNS = re.compile(r"\s*(?:module|.*(?:java|ecma|j|live)script.*|)\s*", re.I | re.S)
_HANDLER = re.compile(r"""on(?<=[\s"'/]on)(?!click|dblclick|mouse|key|submit|change|input|drag|touch)[a-z]+(?=\s*=)""")
_PRESSED = ("onclick", "onchange", "onmouse", "ontoggle", "javascript:")
# A plain address in a handler is found without running it.
_BRINGS_NOTHING = re.compile(
    r"""(?:javascript: | [\s;] | void\s?\(?0\)? | return(?:\sfalse|\strue)?
    | (?:window\.)?(?:print|close|confirm|alert|history\.\w+|this\.(?:select|blur))\([^()]*\)
    | this\.(?:style\.\w+|src|className)\s?=\s?['"][^'"]*['"]
    | (?:\w+\.)?location(?:\.href|\.assign|\.replace)?\s?[=(]\s?['"][^'"]*['"]\)?
    )*""",
    re.I | re.X,
)
_REFRESH = re.compile(r"""\s*(\d[\d.]*|\.[\d.]*)\s*[;,]?\s*(?:url\s*=\s*)?(?:(["'])(.*?)(?:\2|$)|(.*))""", re.I | re.S)
_SELF_CLOSED = re.compile(r"<(?!(?:br|hr|img|input|meta|link|area|base|col|wbr)\b)([\w:-]+)((?:\s[^<>]*)?)/>")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S)
_PASSWORD = 'input[type="password" i]'
_IN_A_BOX = ", ".join(f"{box} {_PASSWORD}" for box in ("nav", "header", "footer", "aside", "dialog"))


class Styles(NamedTuple):
    linked: tuple[str, ...] = ()
    inline: str = ""
    is_glued: bool = False  # some tag stands between two letters, which only a style could part


@dataclass(frozen=True)
class Markup:
    """What the extractor learns from one HTML document."""

    content: Content
    needs_browser: bool
    refresh: tuple[float, str] | None  # after how many seconds the page moves on by itself, and where to
    wall: Gap | None
    traits: Traits
    head_links: tuple[Link, ...]  # of its <link> elements
    fragment_links: tuple[Link, ...]
    styles: Styles
    choices: tuple[Link, ...]  # where its forms lead with no typing
    has_handlers: bool  # it has no script to run, but a press would run one


def read_html(source: str, url: str, encoding: str = "utf-8") -> Markup:
    lowered = lower(source)
    tree = parse(source, lowered)
    needs_browser = _has_something_to_run(tree, lowered)
    base = base_of(tree, url) if "<base" in lowered else url
    refresh = None
    if "refresh" in lowered and (meta := tree.css_first('meta[http-equiv="refresh" i][content]')):
        refresh = parse_refresh(meta.attributes["content"] or "", base)
    hrefs = dict.fromkeys(hrefs_of(tree, lowered))
    links = resolved([*hrefs, *([Link(refresh[1])] if refresh else [])], base, encoding, url)
    if software := software_of(lowered):
        links = marked(links, software, tree, source, base)
    heads = [node.attributes for node in tree.tags("link")] if "<link" in lowered else []
    extra = resolved(list(related(heads)), base, encoding, url)
    if software and extra:
        extra = marked(extra, software, tree, source, base)
    submissions = submissions_in(tree, lowered)
    choices = resolved(list(choices_in(submissions, encoding)), base, encoding, url) if submissions else ()
    if software and choices:
        choices = marked(choices, software, tree, source, base)
    has_handlers = not needs_browser and _has_handlers(tree, lowered)
    styles = Styles() if needs_browser else _styles(tree, lowered, heads, base)
    traits = traits_of(tree, source, lowered, base, software)._replace(posting_buttons=posting_buttons(submissions))
    fragments = with_fragments(tree, source, base, needs_browser) if "#" in source else ()
    title, text, headings, as_seen = text_of(tree, lowered)
    traits = traits._replace(headings=headings)
    gap = walls.locked(tree, text) if traits.asks_for_password else None
    content = Content(title, with_other_reading(text, as_seen), links, gap)
    wall = None if content.gap else walls.wall(tree, lowered, url, title, text, traits)
    return Markup(content, needs_browser, refresh, wall, traits, extra, fragments, styles, choices, has_handlers)


def lower(source: str) -> str:
    """Only in ASCII, as tags are compared, which is several times faster."""
    return source.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")


def parse(source: str, lowered: str | None = None) -> LexborHTMLParser:
    """The tree that a reader would see, with shadow roots in their places."""
    tree = LexborHTMLParser(source, scripting=True)
    if "shadowrootmode" in (lowered or lower(source)):
        return LexborHTMLParser(flatten(tree), scripting=True)
    return tree


def selects(source: str, selector: str) -> bool:
    return parse(source).css_first(selector) is not None


def from_xhtml(source: str) -> str:
    """XHTML as HTML, where `<script/>` would swallow the rest of the page and CDATA would be a comment."""
    return _SELF_CLOSED.sub(r"<\1\2></\1>", _CDATA.sub(lambda data: html.escape(data[1]), source))


def parse_refresh(value: str, base: str) -> tuple[float, str] | None:
    found = _REFRESH.match(value)
    url = found and urls.resolve(found[3] or found[4] or "", base)
    return (float(found[1].partition(".")[0] or 0), url) if found and url else None


def base_of(tree: LexborHTMLParser, url: str) -> str:
    element = tree.css_first("base[href]")
    return (element and urls.resolve(element.attributes["href"] or "", url)) or url


def _styles(tree: LexborHTMLParser, lowered: str, heads: list[dict[str, str | None]], base: str) -> Styles:
    sheets = (
        each for each in heads if (each.get("rel") or "").lower() == "stylesheet" and each.get("media") != "print"
    )
    linked = tuple(url for each in sheets if (href := each.get("href")) and (url := urls.resolve(href, base)))
    inline = "\n".join(map(_sheet_in, tree.tags("style"))) if "<style" in lowered else ""
    return Styles(linked, inline, bool(linked or inline) and has_glued_words(lowered))


def _sheet_in(style: LexborNode) -> str:
    media = style.attributes.get("media")
    return f"@media {media} {{{style.text()}}}" if media else style.text()


def _has_something_to_run(tree: LexborHTMLParser, lowered: str) -> bool:
    scripts = tree.tags("script") if "<script" in lowered else ()
    if any(_RUNS.fullmatch(script.attributes.get("type") or "") for script in scripts):
        return True
    # Handlers that wait for the reader's hand do nothing on their own.
    handlers = [f"[{name}]" for name in set(_HANDLER.findall(lowered))]
    return bool((handlers or "frame" in lowered) and tree.css_first(",".join(["iframe", "frame", *handlers])))


def _has_handlers(tree: LexborHTMLParser, lowered: str) -> bool:
    if not any(sign in lowered for sign in _PRESSED):
        return False
    nodes = tree.css('[onclick], [onchange], [onmouseover], [onmouseenter], [ontoggle], a[href^="javascript:" i]')
    values = (value or "" for node in nodes for name, value in node.attributes.items() if _is_code(name, value))
    return not all(map(_BRINGS_NOTHING.fullmatch, values))


def _is_code(name: str, value: str | None) -> bool:
    return name.startswith("on") or (name == "href" and (value or "").lower().startswith("javascript:"))


def traits_of(tree: LexborHTMLParser, source: str, lowered: str, base: str, software: Software | None) -> Traits:
    """`lowered` is the page's source in lower case."""
    robots = tree.css('meta[name="robots" i]') if "noindex" in lowered else ()
    canonical = tree.css_first('link[rel="canonical" i][href]') if "canonical" in lowered else None
    sitemap = software.sitemap_in(source) if software else None
    return Traits(
        noindex=any("noindex" in (node.attributes.get("content") or "").lower() for node in robots),
        canonical=urls.resolve(canonical.attributes["href"] or "", base) if canonical else None,
        asks_for_password="password" in lowered
        and len(tree.css(_PASSWORD)) > len({node.mem_id for node in tree.css(_IN_A_BOX)}),
        is_view=bool(software and software.view_page and tree.css_first(software.view_page)),
        views_are_marked=bool(software and software.whole),
        sitemap=sitemap and urls.resolve(sitemap, base),
        pictures=tuple(urls.resolve(each, base) or each[-200:] for each in sources_of(tree, lowered)),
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
