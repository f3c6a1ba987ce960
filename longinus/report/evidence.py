"""The part of a report that lists the results: passages, hits by page, lost hits, or a table of rows."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from longinus.model import Hit, Row, hit_id
from longinus.report import lines
from longinus.report.findings import ReportContent
from longinus.report.formats import path_of
from longinus.report.links import at_page, jump
from longinus.report.markup import address, link, listing, long_listing, marked, text
from longinus.report.passages import SITE_WIDE, Passage
from longinus.report.verdict import counted
from longinus.settings import Settings
from longinus.store.spool import SpooledList

_FIRST_HITS = 1000  # shown at first, among all keywords


def keyword_list(findings: ReportContent) -> str:
    if not findings.hits:
        return ""
    most = max(map(len, findings.hits.values())) or 1
    items = []
    for index, (keyword, hits) in sorted(enumerate(findings.hits.items()), key=lambda each: not each[1][1]):
        name = f'<a href="#keyword-{index}" target="_self">{text(keyword)}</a>' if hits else text(keyword)
        nothing = "nothing new" if findings.settings.tells_only_news else "no hit"
        amount = _amount(findings, keyword) if hits else nothing
        bar = f'<svg aria-hidden="true"><rect width="{len(hits) / most:.1%}" height="100%"/></svg>'
        items.append(f'<li><b>{name}</b> <span class="count">{amount}</span>{bar}</li>')
    return f'<section id="keywords" class="card"><h2>Keywords</h2>{listing(items, 8, "plain")}</section>'


def results(findings: ReportContent) -> Iterator[str]:
    if not (findings.rows or findings.keywords_found):
        return
    switch = (
        '<div id="views" role="group" aria-label="View">'
        '<button type="button" aria-controls="passages">Passages</button>'
        '<button type="button" aria-controls="pages">Pages</button></div>'
    )
    yield (
        f'<div id="results"><div id="finder" role="search">{switch if findings.passages else ""}'
        '<input id="filter" type="search" autocomplete="off" '
        'aria-label="Filter the results" aria-keyshortcuts="/" placeholder="Filter by word, title or address">'
        '<kbd aria-hidden="true">/</kbd><output id="status" for="filter"></output></div>'
    )
    if findings.columns is not None:
        yield from _table(findings.columns, findings.rows)
    elif findings.passages:
        yield '<div id="passages" class="view">'
        yield from _by_passage(findings)
        yield '</div><div id="pages" class="view">'
        yield from _by_page(findings, "pages-of")
        yield "</div>"
    else:
        yield from _by_page(findings, "keyword")
    for kind in lines.ABSENT:
        yield _absent(kind, [row for row in findings.rows if row.kind == kind])
    yield "</div>"


def _amount(findings: ReportContent, keyword: str, in_passages: bool = True) -> str:
    pages = counted(len(findings.hits[keyword]), "page")
    if in_passages and (passages := findings.passages.get(keyword)):
        return f"{counted(len(passages), 'passage')} on {pages}"
    return f"{pages} · {_matches(findings.matches[keyword])}"


def _matches(count: int) -> str:
    return counted(count, "match", "matches")


def _by_passage(findings: ReportContent) -> Iterator[str]:
    for index, keyword in enumerate(findings.hits):
        if passages := findings.passages.get(keyword):
            items = (_passage(findings, each) for each in passages)
            yield from _group(findings, f"keyword-{index}", keyword, _amount(findings, keyword), items)


def _by_page(findings: ReportContent, name: str) -> Iterator[str]:
    for index, (keyword, hits) in enumerate(findings.hits.items()):
        if hits:
            amount = _amount(findings, keyword, in_passages=False)
            yield from _group(findings, f"{name}-{index}", keyword, amount, (_hit(findings, hit) for hit in hits))


def _group(findings: ReportContent, name: str, keyword: str, amount: str, items: Iterable[str]) -> Iterator[str]:
    yield f'<section id="{name}" class="group"><h2>{text(keyword)} <span class="count">{amount}</span></h2>'
    yield from long_listing(items, min(max(_FIRST_HITS // findings.keywords_found, 3), 25), "hits", keyword)
    yield "</section>"


def _passage(findings: ReportContent, passage: Passage) -> str:
    pieces, url = lines.pieces(passage.text, passage.marks), passage.url
    about = (text(_place(findings, passage._asdict())), _screenshot(hit_id(url, passage.keyword), findings.settings))
    badge = f'<strong class="badge">{SITE_WIDE}</strong> ' if passage.site_wide else ""
    status = findings.statuses.get((passage.keyword, passage.text))
    ticked = f'<strong class="badge status">{text(status)}</strong> ' if status else ""
    others = ""
    if passage.others:
        unlisted = passage.pages - 1 - len(passage.others)
        others = (
            f"<details><summary>{badge}Also on {counted(passage.pages - 1, 'other page')}</summary>"
            f'<ul class="plain">{" ".join(f"<li>{address(each)}</li>" for each in passage.others)}</ul>'
            + (f'<p class="note">…and {unlisted:,} more, which are under Pages.</p>' if unlisted else "")
            + "</details>"
        )
    return (
        f'<li data-result class="place">{link(jump(url, pieces, passage.where), marked(pieces), "passage")} '
        f"<h3>{ticked}{link(at_page(url, passage.where), text(_short(passage.title, 200) or url))}</h3> "
        f'<span class="count">{" · ".join(filter(None, about))}</span> <p class="url">{text(url)}</p> {others}</li>'
    )


def _hit(findings: ReportContent, hit: Hit) -> str:
    # `where` is known only of the first.
    quotes = " ".join(
        link(hit.url if hit.where and at else jump(hit.url, pieces, hit.where), marked(pieces), "passage")
        for at, pieces in enumerate(lines.passages(hit))
    )
    way = findings.route_to(hit.parent)
    stops = [link(stop.url, text(_short(stop.title or stop.url))) if stop else "…" for stop in way]
    route = " › ".join([*stops, "this page"]) if stops else "From a list of pages" if hit.hops else "A starting page"
    about = (
        text(hit.tag),
        _matches(hit.count),
        text(_place(findings, vars(hit))),
        _screenshot(hit.id, findings.settings),
    )
    return (
        f"<li data-result><h3>{link(at_page(hit.url, hit.where), text(_short(hit.title, 200) or hit.url))}</h3> "
        f'<span class="count">{" · ".join(filter(None, about))}</span> <p class="url">{text(hit.url)}</p> '
        f'{quotes}<p class="route">{route}</p>{_fetched(hit.fetched)}</li>'
    )


def _place(findings: ReportContent, fields: Mapping[str, Any]) -> str:
    return findings.handout.note(fields) if findings.handout else lines.place(fields)


def _fetched(when: str | None) -> str:
    return f'<small><time datetime="{when}">Fetched {when[:16].replace("T", " ")} UTC</time></small>' if when else ""


def _screenshot(name: str, settings: Settings) -> str:
    if not settings.screenshots or not (path := Path(settings.screenshots, f"{name}.png").absolute()).is_file():
        return ""
    target = path.as_uri()
    with suppress(ValueError):  # on another drive
        target = quote(os.fsencode(Path(os.path.relpath(path, Path(path_of(settings) or "").parent)).as_posix()))
    return f'<a href="{target}">Screenshot</a>'


def _short(words: str, most: int = 50) -> str:
    return words if len(words) <= most else words[: most - 1] + "…"


def _absent(kind: str, rows: Sequence[Row]) -> str:
    if not rows:
        return ""
    name, verb, tag = ("Gone", "has lost", "del") if kind == lines.GONE else ("Not checked", "may still have", "span")
    items = []
    for row in rows:
        url, snippets = row.values["url"], row.values.get("snippets") or ()
        items.append(
            f"<li data-result><h3>{link(url, text(row.values.get('title') or url))}</h3> "
            f'<span class="count">{verb} <b>{text(row.values.get("keyword"))}</b></span> '
            f'<p class="url">{text(url)}</p> '
            + "".join(f'<{tag} class="passage">{text(snippet)}</{tag}>' for snippet in snippets)
            + "</li>"
        )
    heading = f'<h2>{name} <span class="count">{counted(len(rows), "hit")}</span></h2>'
    return f'<section id="{kind}" class="group">{heading}{listing(items, 25, "hits")}</section>'


def _table(columns: Sequence[str], rows: SpooledList[Row]) -> Iterator[str]:
    alignment = _alignments(columns, rows)
    head = "".join(f'<th scope="col"{alignment[name]}>{text(name)}</th>' for name in columns)
    body = (
        "<tr data-result>"
        + " ".join(f"<td{alignment[name]}>{_value(row.values.get(name))}</td>" for name in columns)
        + "</tr>"
        for row in rows
    )
    yield '<div class="group"><div class="table" role="region" aria-label="Results" tabindex="0">'
    yield f"<table><thead><tr>{head}</tr></thead>"
    yield from long_listing(body, 200, "rows", tag="tbody")
    yield "</table></div></div>"


def _alignments(columns: Sequence[str], rows: Iterable[Row]) -> dict[str, str]:
    numbers, prose = {}, {}
    for row in rows:
        for name, value in row.values.items():
            if type(value) in (int, float):
                numbers[name] = ' class="number"'
            elif isinstance(value, str) and value.count(" ") > 5:
                prose[name] = ' class="prose"'
    return dict.fromkeys(columns, "") | prose | numbers


def _value(value: object) -> str:
    return address(value) if isinstance(value, str) and "://" in value and " " not in value else text(value)
