"""The report: one HTML file that needs nothing else, with the verdict first."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterator
from datetime import datetime, timezone
from hashlib import sha256
from importlib.resources import files

from longinus.model import VERSION
from longinus.report import coverage, evidence
from longinus.report.findings import ReportContent
from longinus.report.lines import cell
from longinus.report.markup import address, listing, text
from longinus.report.verdict import OTHER_CAUSES, changes_in_words, counted
from longinus.settings import DEFAULTS, OPTIONS, STRATEGIES, Settings, flag

_NAMED = 3  # keywords or seeds in the heading


def document(findings: ReportContent) -> Iterator[str]:
    """In pieces, none of which holds more than one result."""
    style, script = ((files("longinus.report") / name).read_text("utf-8") for name in ("report.css", "report.js"))
    policy = (
        f"default-src 'none'; style-src {csp_hash(style)}; script-src {csp_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    title = _title(findings)
    chart = coverage.chart(findings.depths, with_hits=any(depth.with_hits for depth in findings.depths))
    totals = f'<div class="pair">{evidence.keyword_list(findings)}{chart}</div>'
    # With several keywords, their list is the index of the results.
    above, below = (totals, "") if len(findings.hits) > 1 else ("", totals)
    yield f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<base target="_blank">
<title>{title} · Longinus</title>
<style>{style}</style>
<script>{script}</script>
</head><body>
<header><p class="brand"><span>Longinus report</span> {_time(findings.ended_at)}</p><h1>{title}</h1>
<p class="where">{_some([address(seed) for seed in findings.seeds[:_NAMED]], len(findings.seeds))}</p></header>
<main>{_verdict(findings)}
{coverage.near_misses(findings)}{coverage.gaps(findings)}
{above}"""
    yield from evidence.results(findings)
    yield f"""
{coverage.left_out(findings)}{below}</main>
{_method(findings)}
</body></html>
"""


def csp_hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _some(first: list[str], total: int) -> str:
    names = [*first, f"{total - len(first):,} more"] if total > len(first) else first
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def _is_scrape(findings: ReportContent) -> bool:
    return not findings.keywords and not findings.settings.by and list(findings.columns or ())[:2] == ["id", "url"]


def _title(findings: ReportContent) -> str:
    keywords = _some([f"“{text(each)}”" for each in findings.keywords[:_NAMED]], len(findings.keywords))
    if not keywords:
        return "List of items" if _is_scrape(findings) else "List of pages"
    if findings.settings.pages_without:
        return f"Pages without {keywords}"
    return f"Changes for {keywords}" if findings.settings.tells_only_news else f"Search for {keywords}"


def _time(moment: float | None) -> str:
    if moment is None:
        return ""
    when = datetime.fromtimestamp(moment, timezone.utc)
    return f'<time datetime="{when:%Y-%m-%dT%H:%MZ}">{when.day} {when:%B %Y, %H:%M} UTC</time>'


def _verdict(findings: ReportContent) -> str:
    summary, pages = findings.summary, findings.summary.pages
    figures = [
        (pages["read"] + pages["partial"], "pages read", True),
        (pages["partial"], "of them in part", False),
        (pages["unread"], "could not be read", True),
        (pages["queued"], "still queued", False),
    ]
    shown = "".join(
        f"<div><dt>{name}</dt><dd>{number:,}</dd></div>" for number, name, always in figures if number or always
    )
    css, word = ("complete", "Complete") if summary.complete else ("incomplete", "Not complete")
    return (
        f'<section id="verdict" class="card {css}"><div><h2>{_headline(findings)}</h2>'
        f'<p><strong class="badge">{word}</strong> {_caveat(findings)}</p></div><dl>{shown}</dl></section>'
    )


def _headline(findings: ReportContent) -> str:
    settings, rows = findings.settings, len(findings.rows)
    if findings.summary.changes and (findings.columns is not None or not findings.passages):
        return changes_in_words(findings.summary.changes)
    if findings.columns is not None:
        noun = settings.by or ("item" if _is_scrape(findings) else "page")
        return f"{counted(rows, noun)} without a hit" if settings.pages_without else counted(rows, noun)
    hits = sum(map(len, findings.hits.values()))
    if settings.tells_only_news and hits:
        return counted(hits, "hit")
    if hits:
        passages = sum(map(len, findings.passages.values()))
        found = f"{counted(hits, 'hit')} on {counted(len(findings.pages_with_hits), 'page')}"
        if findings.summary.changes:
            found = changes_in_words(findings.summary.changes)
        return f"{counted(passages, 'passage')} <span>{found}</span>"
    if not findings.summary.pages["read"] + findings.summary.pages["partial"]:
        return "No page was read"
    if findings.summary.near:
        return f"No hits, but {counted(len(findings.summary.near), 'near miss', 'near misses')}"
    return "No hits" if findings.summary.complete else "No hits in what was read"


def _caveat(findings: ReportContent) -> str:
    summary = findings.summary
    if summary.complete:
        exception = ", but for those left out on purpose" if summary.left_out else ""
        elsewhere = " Some on other sites were not." if summary.problems else ""
        return f"Every page in scope was read{exception}.{elsewhere}"
    reasons = []
    if queued := summary.pages["queued"]:
        how = {True: "is still running", False: "was stopped", None: "has not finished"}[findings.running]
        reasons.append(f"The hunt {how}, with {counted(queued, 'page')} to go.")
    if summary.problems:
        reasons.append(f"{counted(len(summary.problems), 'page')} could not be read in full.")
    if findings.lost_seeds:
        reasons.append(f"There was nothing to read at {counted(len(findings.lost_seeds), 'starting page')}.")
    if not reasons and summary.pages["read"]:
        reasons.append(f"{OTHER_CAUSES.capitalize()}.")
    return " ".join([*reasons, "There may be more than this report shows."])


def _method(findings: ReportContent) -> str:
    flags = " ".join(f"<code>{text(option)}</code>" for option in _options(findings.settings))
    facts = {
        "Started from": listing((f"<li>{address(seed)}</li>" for seed in findings.seeds), 5, "plain"),
        "Options": text(findings.handout.options) if findings.handout else flags,
        "Time taken": f"{findings.summary.seconds:,.1f} s",
    }
    shown = "".join(f"<dt>{name}</dt><dd>{value}</dd>" for name, value in facts.items() if value)
    return (
        f"<footer><h2>How this was made</h2><dl>{shown}</dl><p>A passage is listed once, with the page on which to "
        f"mend it, and opens that page at its place. A hit is a page that has a keyword. "
        f"Made by Longinus {VERSION}.</p></footer>"
    )


def _options(settings: Settings) -> list[str]:
    """Those that bear on what is found. None of them is a secret."""
    strategy = next(name for name, each in STRATEGIES.items() if each == settings.strategy)
    shown = [f"--strategy {strategy}"]
    for name, option in OPTIONS.items():
        value = getattr(settings, name)
        bears = option.life in ("hunt", "links") or name == "click"
        if name == "sitemaps" and value is False:
            shown.append("--no-sitemaps")
        elif bears and name != "strategy" and value != getattr(DEFAULTS, name):
            values = value if isinstance(value, tuple) else (value,)
            shown += [flag(name) if isinstance(each, bool) else f"{flag(name)} {cell(each)}" for each in values]
    return shown
