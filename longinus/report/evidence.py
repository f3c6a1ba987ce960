"""The part of a report that lists the results: passages, hits by page, lost hits, or a table of rows."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from longinus.model import Hit, Row, hit_id
from longinus.report import lines
from longinus.report.findings import ReportContent
from longinus.report.formats import path_of
from longinus.report.links import at_page, jump
from longinus.report.markup import address, link, listing, marked, text
from longinus.report.passages import SITE_WIDE, Passage
from longinus.report.verdict import counted
from longinus.settings import Settings

_FIRST_HITS = 1000  # shown at first, among all keywords


def keyword_list(findings: ReportContent) -> str:
    if not findings.hits:
        return ""
    most = max(map(len, findings.hits.values())) or 1
    items = []
    for index, (keyword, hits) in sorted(enumerate(findings.hits.items()), key=lambda each: not each[1][1]):
        name = f'<a href="#keyword-{index}" target="_self">{text(keyword)}</a>' if hits else text(keyword)
        amount = (
            _amount(hits, findings.passages.get(keyword, ()))
            if hits
            else "nothing new"
            if findings.settings.tells_only_news
            else "no hit"
        )
        bar = f'<svg aria-hidden="true"><rect width="{len(hits) / most:.1%}" height="100%"/></svg>'
        items.append(f'<li><b>{name}</b> <span class="count">{amount}</span>{bar}</li>')
    return f'<section id="keywords" class="card"><h2>Keywords</h2>{listing(items, 8, "plain")}</section>'


def results(findings: ReportContent) -> str:
    switch = ""
    if findings.columns is not None:
        shown = _table(findings.columns, findings.rows)
    elif findings.passages:
        views = {"passages": _by_passage(findings), "pages": _by_page(findings, "pages-of")}
        shown = "".join(f'<div id="{name}" class="view">{inside}</div>' for name, inside in views.items())
        switch = (
            '<div id="views" role="group" aria-label="View">'
            '<button type="button" aria-controls="passages">Passages</button>'
            '<button type="button" aria-controls="pages">Pages</button></div>'
        )
    else:
        shown = _by_page(findings, "keyword")
    shown += "".join(_absent(kind, [row for row in findings.rows if row.kind == kind]) for kind in lines.ABSENT)
    return shown and (
        f'<div id="results"><div id="finder" role="search">{switch}<input id="filter" type="search" autocomplete="off" '
        'aria-label="Filter the results" aria-keyshortcuts="/" placeholder="Filter by word, title or address">'
        f'<kbd aria-hidden="true">/</kbd><output id="status" for="filter"></output></div>{shown}</div>'
    )


def _amount(hits: Sequence[Hit], passages: Sequence[Passage] = ()) -> str:
    if passages:
        return f"{counted(len(passages), 'passage')} on {counted(len(hits), 'page')}"
    return f"{counted(len(hits), 'page')} · {_matches(sum(hit.count for hit in hits))}"


def _matches(count: int) -> str:
    return counted(count, "match", "matches")


def _by_passage(findings: ReportContent) -> str:
    return "".join(
        _group(findings, f"keyword-{index}", keyword, _amount(hits, its), (_passage(findings, each) for each in its))
        for index, (keyword, hits) in enumerate(findings.hits.items())
        if (its := findings.passages.get(keyword))
    )


def _by_page(findings: ReportContent, name: str) -> str:
    def items(hits: Sequence[Hit]) -> Iterable[str]:
        return (_hit(findings, hit) for hit in sorted(hits, key=lambda hit: (-hit.count, hit.hops, hit.url)))

    return "".join(
        _group(findings, f"{name}-{index}", keyword, _amount(hits), items(hits))
        for index, (keyword, hits) in enumerate(findings.hits.items())
        if hits
    )


def _group(findings: ReportContent, name: str, keyword: str, amount: str, items: Iterable[str]) -> str:
    first = min(max(_FIRST_HITS // findings.keywords_found, 3), 25)
    return (
        f'<section id="{name}" class="group"><h2>{text(keyword)} <span class="count">{amount}</span></h2>'
        f"{listing(items, first, 'hits', keyword)}</section>"
    )


def _passage(findings: ReportContent, passage: Passage) -> str:
    pieces, url = lines.pieces(passage.text, passage.marks), passage.url
    about = (text(lines.place(passage._asdict())), _screenshot(hit_id(url, passage.keyword), findings.settings))
    badge = f'<strong class="badge">{SITE_WIDE}</strong> ' if passage.site_wide else ""
    status = findings.handout.statuses.get((passage.keyword, passage.text)) if findings.handout else None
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
    stops = [link(stop.url, text(_short(stop.title or stop.url))) if stop else "…" for stop in findings.routes[hit.url]]
    route = " › ".join([*stops, "this page"]) if stops else "From a list of pages" if hit.hops else "A starting page"
    about = (text(hit.tag), _matches(hit.count), text(lines.place(vars(hit))), _screenshot(hit.id, findings.settings))
    return (
        f"<li data-result><h3>{link(at_page(hit.url, hit.where), text(_short(hit.title, 200) or hit.url))}</h3> "
        f'<span class="count">{" · ".join(filter(None, about))}</span> <p class="url">{text(hit.url)}</p> '
        f'{quotes}<p class="route">{route}</p>{_fetched(hit.fetched)}</li>'
    )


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


def _table(columns: Sequence[str], rows: Sequence[Row]) -> str:
    if not rows:
        return ""
    head = "".join(f'<th scope="col"{_alignment(rows, name)}>{text(name)}</th>' for name in columns)
    opening = {name: f"<td{_alignment(rows, name)}>" for name in columns}
    body = (
        "<tr data-result>"
        + " ".join(f"{opening[name]}{_value(row.values.get(name))}</td>" for name in columns)
        + "</tr>"
        for row in rows
    )
    return (
        '<div class="group"><div class="table" role="region" aria-label="Results" tabindex="0">'
        f"<table><thead><tr>{head}</tr></thead>{listing(body, 200, 'rows', tag='tbody')}</table></div></div>"
    )


def _alignment(rows: Sequence[Row], name: str) -> str:
    values = [row.values.get(name) for row in rows]
    if any(type(value) in (int, float) for value in values):
        return ' class="number"'
    return ' class="prose"' if any(isinstance(value, str) and value.count(" ") > 5 for value in values) else ""


def _value(value: object) -> str:
    return address(value) if isinstance(value, str) and "://" in value and " " not in value else text(value)
