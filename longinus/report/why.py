"""What became of one address, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from longinus.model import Page, State
from longinus.query.keywords import Keyword
from longinus.report.coverage import WHY
from longinus.report.lines import printable
from longinus.report.verdict import LEFT_OUT
from longinus.store.results import FLAGS
from longinus.store.rulings import Account

_HOW = {
    "http": "It was read from its source, with no browser.",
    "browser": "It was rendered in the browser.",
    "archive": "It was read from the archive.",
    "cache": "It had not changed since the watch's last round.",
}


def in_words(account: Account, keywords: Sequence[Keyword]) -> list[str]:
    rows = [f"  {name:<9} {value}" for name, value in _rows(account, keywords) if value]
    return [printable(line) for line in (account.page.url, *rows)]


def _rows(account: Account, keywords: Sequence[Keyword]) -> Iterator[tuple[str, str | None]]:
    page = account.page
    yield "state:", f"{page.state}/{page.reason}" if page.reason else str(page.state)
    if page.state is State.QUEUED:
        yield "evidence:", "The hunt has met it, and has not come to read it."
        yield (
            "flag:",
            "a higher --max-pages-per-seed or --max-hits-per-seed"
            if account.is_held
            else "none, but `longinus resume` reads it",
        )
    else:
        yield "rule:", account.rule or "not saved by the Longinus that judged it"
        yield "evidence:", " ".join(_evidence(account))
        yield "flag:", account.flag or (FLAGS.get(page.reason) if page.reason and not account.rule else None)
    if page.state in (State.READ, State.PARTIAL) and keywords:
        yield "hits:", ", ".join(f"{keywords[at].text} ({count})" for at, count in account.hits.items()) or "none"
    route = [*account.route, page.url]
    if route[0] != page.seed and page.seed:  # the seed has redirected, or lists its pages
        route.insert(0, page.seed)
    yield "route:", route[0] + (" (the seed)" if len(route) == 1 else "")
    for url in route[1:]:
        yield "", f"→ {url}"


def _evidence(account: Account) -> Iterator[str]:
    page = account.page
    if page.http_status and page.via != "cache" and f"answered {page.http_status}" not in (account.evidence or "")[:20]:
        yield f"It answered {page.http_status}" + (f", and leads to {page.redirect_to}." if page.redirect_to else ".")
    elif page.state is State.EXCLUDED and not page.via:
        yield "It was not requested."
    if page.state in (State.READ, State.PARTIAL):
        yield _HOW.get(page.via or "", "")
    said = account.evidence if account.rule else _older_evidence(page)
    if said and said != str(page.http_status):
        yield f"{said if said.startswith('robots.txt') else said[0].upper() + said[1:]}".rstrip(".") + "."


def _older_evidence(page: Page) -> str | None:
    if page.state is State.EXCLUDED:
        return f"it was left out as: {LEFT_OUT[page.reason][0]}" if page.reason in LEFT_OUT else None
    return page.detail or (page.reason and WHY.get(page.reason))
