"""The part of a report that says how far the hunt saw: what it could not read and why, and its pages by depth."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from longinus.model import Page, Reason, State
from longinus.report.findings import ReportContent
from longinus.report.markup import address, listing, text
from longinus.report.verdict import counted, left_out_kinds, near_advice, near_words, without_advice
from longinus.store.queries import Depth

WHY = {
    Reason.TIMEOUT: "time ran out",
    Reason.PENDING: "still waiting for data",
    Reason.RESOURCE: "a script or its data failed to load",
    Reason.FRAME: "a frame failed to load",
    Reason.SCROLL_LIMIT: "still growing when scrolling stopped",
    Reason.PRESS_LIMIT: "still showing more when pressing stopped",
    Reason.TRUNCATED: "cut short",
    Reason.NO_TEXT: "shows no text to search, as a scan or a blank app does",
    Reason.NOT_RENDERED: "has scripts that were not run",
    Reason.HELD_BACK: "has more to show, by a request that might change the site",
    Reason.ROBOTS: "the site's robots.txt does not allow it",
    Reason.BLOCKED: "the site turned the crawler away",
    Reason.LOGIN: "needs a sign-in or consent",
    Reason.PARKED: "the domain is parked or for sale, or shows a host's placeholder",
    Reason.HTTP_ERROR: "the server answered with an error",
    Reason.NETWORK: "the connection failed",
    Reason.TLS: "no secure connection could be made",
    Reason.CRASH: "crashed the browser or the reader",
    Reason.TOO_LARGE: "larger than the size limit",
    Reason.UNSUPPORTED: "in a format that cannot be read",
    Reason.REDIRECT_LOOP: "redirects without end",
    Reason.TRAP: "part of a seemingly endless series of addresses",
    Reason.PRIVATE_ADDRESS: "at a private network address",
}
_MOST_BARS = 12
_WIDTH, _TOP, _BASE = 440, 18, 112


def gaps(findings: ReportContent) -> str:
    kinds: dict[str, list[Page]] = defaultdict(list)
    for page in findings.summary.problems:
        how = "Read in part" if page.state == State.PARTIAL else "Not read"
        kinds[f"{how}: {why(page.reason)}"].append(page)
    groups = [("Nothing to read at a starting address", findings.lost_seeds, "gap")]
    groups += [(words, pages, "gap") for words, pages in sorted(kinds.items(), key=lambda each: -len(each[1]))]
    groups += [("Broken link: the page does not exist", findings.missing, "broken")]
    shown = "".join(
        f'<details class="{css}"{" open" if css == "gap" and len(pages) <= 3 else ""}>'
        f'<summary>{text(words)} <span class="count">{counted(len(pages), "page")}</span></summary>'
        f"{listing((_problem(findings, page) for page in pages), 20, 'plain')}</details>"
        for words, pages, css in groups
        if pages
    )
    return shown and f'<section id="gaps" class="card"><h2>What could not be read</h2>{shown}</section>'


def near_misses(findings: ReportContent) -> str:
    def advice(entry: dict[str, Any]) -> str:
        return "" if findings.handout else f" {text(near_advice(entry))}."

    items = [
        f"<li>{text(near_words(each))}, at {address(each['example'])}.{advice(each)}</li>"
        for each in findings.summary.near
    ]
    items += [
        f"<li>Note: {text(near_words(each))}, at {address(each['example'])}.</li>" for each in findings.summary.notes
    ]
    return (
        f'<section id="near" class="card"><h2>Near misses</h2>{listing(items, 5, "plain")}</section>' if items else ""
    )


def left_out(findings: ReportContent) -> str:
    """The examples are no links, since some of them act."""
    shown = ""
    for words, entries in left_out_kinds(findings.summary, with_flags=not findings.handout).items():
        examples = (f"<li>{each['count']:,} like <code>{text(each['example'][:300])}</code></li>" for each in entries)
        shown += f"<details><summary>{text(words)}</summary>{listing(examples, 20, 'plain')}</details>"
    return shown and f'<section id="left-out" class="card"><h2>Left out on purpose</h2>{shown}</section>'


def why(reason: Reason | None) -> str:
    return WHY.get(reason, str(reason)) if reason else "no reason was recorded"


def _problem(findings: ReportContent, page: Page) -> str:
    detail = page.detail or (f"HTTP {page.http_status}" if page.http_status else why(page.reason))
    if findings.handout:
        detail = without_advice(detail)
    source = f" · linked from {address(page.parent)}" if page.parent else ""
    return f"<li>{address(page.url)} <small>{text(detail)}{source}</small></li>"


def chart(depths: Sequence[Depth], with_hits: bool) -> str:
    if not depths:
        return ""
    bars = _bars(depths)
    tallest, step = max(map(sum, bars.values())), _WIDTH / len(bars)
    width = min(step * 0.7, 64)
    names = {"hit": "with a hit", "read": "without" if with_hits else "read", "unread": "not read"}
    shapes, spoken = [], []
    for index, (label, counts) in enumerate(bars.items()):
        middle, top = step * (index + 0.5), float(_BASE)
        for css, count in zip(names, counts, strict=True):
            if count:
                height = max(count / tallest * (_BASE - _TOP - 4), 2)
                top -= height
                shapes.append(
                    f'<rect class="{css}" x="{middle - width / 2:.1f}" y="{top:.1f}" width="{width:.1f}" '
                    f'height="{height:.1f}"><title>{count:,} {names[css]}</title></rect>'
                )
        shapes.append(f'<text class="total" x="{middle:.1f}" y="{top - 5:.1f}">{sum(counts):,}</text>')
        shapes.append(f'<text x="{middle:.1f}" y="{_BASE + 16}">{label}</text>')
        spoken.append(f"depth {label}: {counted(sum(counts), 'page')}")
    used = [css for index, css in enumerate(names) if any(counts[index] for counts in bars.values())]
    legend = "".join(f'<span class="key {css}">{names[css]}</span>' for css in used)
    return (
        f'<section id="depths" class="card"><h2>Pages by depth</h2><svg viewBox="0 0 {_WIDTH} {_BASE + 22}" role="img" '
        f'aria-label="{"; ".join(spoken)}"><path d="M0 {_BASE}H{_WIDTH}"/>{"".join(shapes)}</svg>'
        f'<p class="legend"><span>Links from the start</span>{legend}</p></section>'
    )


def _bars(depths: Sequence[Depth]) -> dict[str, list[int]]:
    """A deep site has several depths to a bar."""
    deepest = depths[-1].hops
    span = deepest // _MOST_BARS + 1
    bars = {}
    for low in range(0, deepest + 1, span):
        high = min(low + span - 1, deepest)
        inside = [depth[1:] for depth in depths if low <= depth.hops <= high]
        bars[f"{low}–{high}" if high > low else str(low)] = [sum(each[part] for each in inside) for part in range(3)]
    return bars
