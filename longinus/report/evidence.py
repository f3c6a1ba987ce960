"""The part of a report that lists the results: hits by keyword and page, lost hits, or a table of rows."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from longinus.model import Hit, Row
from longinus.report.findings import Findings, Passage, fold_repeats
from longinus.report.markup import address, jump, link, listing, marked, text
from longinus.report.verdict import counted
from longinus.settings import Settings

_FIRST_HITS = 1000  # shown at first, among all keywords


def keyword_list(findings: Findings) -> str:
    if not findings.hits:
        return ""
    most = max(map(len, findings.hits.values())) or 1
    items = []
    for index, (keyword, hits) in sorted(enumerate(findings.hits.items()), key=lambda each: not each[1][1]):
        name = f'<a href="#keyword-{index}" target="_self">{text(keyword)}</a>' if hits else text(keyword)
        amount = _amount(hits) if hits else "nothing new" if findings.settings.watch else "no hit"
        bar = f'<svg aria-hidden="true"><rect width="{len(hits) / most:.1%}" height="100%"/></svg>'
        items.append(f'<li><b>{name}</b> <span class="count">{amount}</span>{bar}</li>')
    return f'<section id="keywords" class="card"><h2>Keywords</h2>{listing(items, 8, "plain")}</section>'


def results(findings: Findings) -> str:
    if findings.columns is not None:
        shown = _table(findings.columns, findings.rows)
    else:
        first = min(max(_FIRST_HITS // (sum(map(bool, findings.hits.values())) or 1), 3), 25)
        each = enumerate(findings.hits.items())
        shown = "".join(_keyword(findings, index, keyword, hits, first) for index, (keyword, hits) in each if hits)
        shown += _gone(findings.rows)
    return shown and (
        '<div id="results"><div id="finder" role="search"><input id="filter" type="search" autocomplete="off" '
        'aria-label="Filter the results" aria-keyshortcuts="/" placeholder="Filter by word, title or address">'
        f'<kbd aria-hidden="true">/</kbd><output id="status" for="filter"></output></div>{shown}</div>'
    )


def _amount(hits: Sequence[Hit]) -> str:
    return f"{counted(len(hits), 'page')} · {_matches(sum(hit.count for hit in hits))}"


def _matches(count: int) -> str:
    return counted(count, "match", "matches")


def _keyword(findings: Findings, index: int, keyword: str, hits: Sequence[Hit], first: int) -> str:
    listed, repeats = fold_repeats(hits)
    names = {hit.url: f"{index}.{number}" for number, hit in enumerate(hits)}  # by which the filter counts each once
    pages = (_hit(findings, hit, own, names[hit.url]) for hit, own in listed)
    repeated = (_repeat(findings, passage, on, names) for passage, on in repeats.items())
    return (
        f'<section id="keyword-{index}" class="group"><h2>{text(keyword)} <span class="count">{_amount(hits)}</span>'
        f"</h2>{listing(pages, first, 'hits', keyword) if listed else ''}"
        + (f'<div class="group"><h3>Repeated passages</h3>{listing(repeated, 5, "hits")}</div>' if repeats else "")
        + "</section>"
    )


def _hit(findings: Findings, hit: Hit, own: Sequence[Passage], name: str) -> str:
    quotes = "".join(link(jump(hit.url, passage), marked(passage), "passage") for passage in own)
    if len(own) < len(set(hit.snippets)):
        quotes += f'<p class="note">{"More" if own else "Its first matches are"} under Repeated passages.</p>'
    stops = [link(stop.url, text(_short(stop.title or stop.url))) if stop else "…" for stop in findings.routes[hit.url]]
    route = " › ".join([*stops, "this page"]) if stops else "From a list of pages" if hit.hops else "A starting page"
    return (
        f'<li data-result="{name}"><h3>{link(hit.url, text(_short(hit.title, 200) or hit.url))}</h3> '
        f'<span class="count">{_about(hit, findings.settings)}</span> <p class="url">{text(hit.url)}</p> '
        f'{quotes}<p class="route">{route}</p></li>'
    )


def _repeat(findings: Findings, passage: Passage, hits: Sequence[Hit], names: dict[str, str]) -> str:
    pages = (
        f'<li data-result="{names[hit.url]}">{link(jump(hit.url, passage), text(_short(hit.title, 200) or hit.url))} '
        f"<small>{text(hit.url)} · {_about(hit, findings.settings)}</small></li>"
        for hit in hits
    )
    about = f"{hits[0].keyword} {''.join(passage)}"
    return (
        f'<li class="repeat">{link(jump(hits[0].url, passage), marked(passage), "passage")}'
        f"<details><summary>On {counted(len(hits), 'page')}</summary>"
        f"{listing(pages, 20, 'plain', about)}</details></li>"
    )


def _about(hit: Hit, settings: Settings) -> str:
    return " · ".join(filter(None, (text(hit.tag), _matches(hit.count), _screenshot(hit, settings))))


def _screenshot(hit: Hit, settings: Settings) -> str:
    if not settings.screenshots or not (path := Path(settings.screenshots, f"{hit.id}.png").absolute()).is_file():
        return ""
    target = path.as_uri()
    with suppress(ValueError):  # on another drive
        target = quote(os.fsencode(Path(os.path.relpath(path, Path(settings.output or "").parent)).as_posix()))
    return f'<a href="{target}">Screenshot</a>'


def _short(words: str, most: int = 50) -> str:
    return words if len(words) <= most else words[: most - 1] + "…"


def _gone(rows: Sequence[Row]) -> str:
    if not rows:
        return ""
    items = []
    for number, row in enumerate(rows):
        url, snippets = row.values["url"], row.values.get("snippets") or ()
        items.append(
            f'<li data-result="gone.{number}"><h3>{link(url, text(row.values.get("title") or url))}</h3> '
            f'<span class="count">no longer has <b>{text(row.values.get("keyword"))}</b></span> '
            f'<p class="url">{text(url)}</p> '
            + "".join(f'<del class="passage">{text(snippet)}</del>' for snippet in snippets)
            + "</li>"
        )
    heading = f'<h2>Gone <span class="count">{counted(len(rows), "hit")}</span></h2>'
    return f'<section id="gone" class="group">{heading}{listing(items, 25, "hits")}</section>'


def _table(columns: Sequence[str], rows: Sequence[Row]) -> str:
    if not rows:
        return ""
    head = "".join(f'<th scope="col"{_alignment(rows, name)}>{text(name)}</th>' for name in columns)
    opening = {name: f"<td{_alignment(rows, name)}>" for name in columns}
    body = (
        f'<tr data-result="{number}">'
        + " ".join(f"{opening[name]}{_value(row.values.get(name))}</td>" for name in columns)
        + "</tr>"
        for number, row in enumerate(rows)
    )
    return (
        '<div class="group"><div class="table" role="region" aria-label="Results" tabindex="0">'
        f"<table><thead><tr>{head}</tr></thead>{listing(body, 200, 'rows', tag='tbody')}</table></div></div>"
    )


def _alignment(rows: Sequence[Row], name: str) -> str:
    return ' class="number"' if any(type(row.values.get(name)) in (int, float) for row in rows) else ""


def _value(value: object) -> str:
    return address(value) if isinstance(value, str) and "://" in value and " " not in value else text(value)
