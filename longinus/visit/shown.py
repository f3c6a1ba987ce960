"""Turns all that a page showed in the browser into one reading."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from longinus.browser.job import Navigation, Rendered, Snapshot
from longinus.extract.combine import combine, with_presses
from longinus.extract.formats import Format
from longinus.extract.html import Markup, from_xhtml
from longinus.extract.links import resolved
from longinus.model import Content, Gap, Link, Piece
from longinus.visit.read import Reading
from longinus.web.client import Response

Parse = Callable[[Piece], Markup]
_Parsed = list[tuple[Piece, Markup]]


def as_shown(
    source: Reading, response: Response, rendered: Rendered, documents: tuple[Content, ...], parse: Parse, wait: int
) -> Reading:
    """`documents` are its frames that are not HTML, and `wait` is in milliseconds."""
    pieces = _all_pieces(source, response, rendered)
    markups = list(map(parse, pieces))
    parsed = list(zip(pieces, markups, strict=True))
    content = _content(parsed, rendered, documents, response.url, parse)
    links = tuple(link for link in content.links if link.url not in rendered.findings.slides)
    return replace(
        source,
        content=replace(content, links=links, gap=rendered.gap or content.gap),
        pieces=tuple(pieces),
        others=documents,
        traits=markups[0].traits,
        wall=_wall(parsed),
        refresh=markups[0].refresh,
        rendered=True,
        navigation=_unless_a_refresh(rendered.navigation, markups[0].refresh, wait),
        storage=rendered.storage,
        retry=rendered.retry,
        head_links=tuple(link for markup in markups for link in markup.head_links),
        fragment_links=tuple(link for markup in markups for link in markup.fragment_links),
        choices=tuple(link for markup in markups for link in markup.choices),
        activity=rendered.activity,
        omissions=tuple(rendered.findings.omissions),
    )


def _all_pieces(source: Reading, response: Response, rendered: Rendered) -> list[Piece]:
    url = response.url
    pieces = [piece for snapshot in rendered.snapshots for piece in _pieces(snapshot, url)]
    pieces += [piece._replace(role="passing") for snapshot in rendered.gone for piece in _pieces(snapshot, url)]
    if not rendered.snapshots:
        pieces.insert(0, source.pieces[0])
    elif not rendered.parsed or response.format is Format.XHTML:  # a browser stops at XHTML's first error
        pieces.append(source.pieces[0]._replace(role="scrolled"))
    for each in rendered.findings.shown:
        pieces.append(Piece("scrolled", each.url if each.url.startswith("http") else url, each.html, each.after))
    return pieces


def _content(parsed: _Parsed, rendered: Rendered, documents: tuple[Content, ...], url: str, parse: Parse) -> Content:
    shown, scrolled, passing = (
        [markup.content for piece, markup in parsed if piece.role == role] for role in ("shown", "scrolled", "passing")
    )
    tried = Content(links=resolved([*rendered.findings.links, *map(Link, rendered.links)], url))
    content = combine([*shown, *documents], scrolled, [*passing, tried])
    if not rendered.findings.shown:
        return content
    parts = [(piece.after, markup.content) for piece, markup in parsed]
    at_once = [parse(piece).content for snapshot in rendered.unclicked for piece in _pieces(snapshot, url)]
    return with_presses(content, at_once or [part for after, part in parts if not after], parts)


def _wall(parsed: _Parsed) -> Gap | None:
    """A page that shows nothing but its one frame is whatever that is."""
    shown = [markup for piece, markup in parsed if piece.role == "shown"]
    is_only_a_frame = len(shown) == 2 and _is_blank(shown[0].content)
    return parsed[0][1].wall or (shown[1].wall if is_only_a_frame else None)


def _unless_a_refresh(navigation: Navigation | None, refresh: tuple[float, str] | None, wait: int) -> Navigation | None:
    """A refresh is a link."""
    is_a_refresh = navigation and refresh and refresh[1] == navigation.url and refresh[0] * 1000 <= wait
    return None if is_a_refresh else navigation


def _is_blank(content: Content) -> bool:
    return bool(re.fullmatch(r"\W*(loading\W*)?", content.text.removeprefix(content.title), re.I))


def _pieces(snapshot: Snapshot, page_url: str) -> list[Piece]:
    url = snapshot.url if snapshot.url.startswith("http") else page_url
    shown = Piece("shown", url, from_xhtml(snapshot.html) if snapshot.xml else snapshot.html)
    gone = (
        Piece("scrolled", url, "<br>".join(snapshot.scrolled)),
        Piece("passing", url, "<br>".join(snapshot.passing)),
    )
    return [shown, *(piece for piece in gone if piece.html)]
