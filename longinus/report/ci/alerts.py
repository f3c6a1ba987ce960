"""What a build should hear of: each place of a hit, each page that lacks the words, and all that was not read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from longinus.model import Hit, Page, Row, State, Summary
from longinus.query.keywords import Keyword
from longinus.report.ci.sources import Sources
from longinus.report.coverage import why
from longinus.report.lines import NOT_CHECKED, cell, place, printable
from longinus.report.verdict import near_advice, near_words
from longinus.settings import Settings
from longinus.store import passages, results
from longinus.store.database import Database

FOUND, LACKING, NOT_READ, NEAR_MISS, UNCHECKED = "found", "lacking", "not-read", "near-miss", "not-checked"


class Alert(NamedTuple):
    kind: str
    message: str
    url: str
    file: Path | None  # in a hunted folder
    fails: bool  # whether --expect-none fails for it
    line: int | None = None
    keyword: str | None = None

    @property
    def place(self) -> str:
        """As compilers write it, so that an editor can open it."""
        name = printable(self.file.as_posix() if self.file else self.url)
        return f"{name}:{self.line}" if self.line else name


def alerts(
    database: Database, keywords: Sequence[Keyword], settings: Settings, summary: Summary, told: Iterable[Hit | Row]
) -> Iterator[Alert]:
    """What is gone has none: a build's tools learn that from its absence."""
    sources = Sources(database.get("folders", ()), settings)
    read = lru_cache(1)(sources.read)  # the hits of one page come together
    numbers = {keyword.text: number for number, keyword in enumerate(keywords)}
    for result in told:
        if isinstance(result, Hit):
            file = sources.file(result.url)
            shown = passages.of_hit(database, result.url, numbers[result.keyword], settings.tells_only_news)
            for text, marks, section in shown:
                where = place(section._asdict() | {"offsite": result.offsite})
                message = printable(f"Found “{result.keyword}”{where and f' ({where})'}: {text}")
                lines = read(file).lines_of(text, marks) if file else []
                alert = Alert(FOUND, message, result.url, file, not result.offsite, keyword=result.keyword)
                yield from [alert._replace(line=line) for line in lines] or [alert]
        elif result.kind == "without":
            url, named = result.values["url"], " or ".join(f"“{keyword.text}”" for keyword in keywords[:10])
            yield Alert(LACKING, printable(f"The page does not have {named}"), url, sources.file(url), True)
        elif result.kind == NOT_CHECKED:
            url, had = result.values["url"], cell(result.values["snippets"])
            yield Alert(UNCHECKED, f"Not checked, and may still have: {had}", url, sources.file(url), False)
    for page in (*results.lost_seeds(database), *summary.problems):
        # In a complete hunt, these are pages of other sites.
        yield Alert(NOT_READ, _why_not_read(page), page.url, sources.file(page.url), not summary.complete)
    for miss in summary.near:
        url = miss["example"]
        yield Alert(NEAR_MISS, f"{near_words(miss)}. {near_advice(miss)}.", url, sources.file(url), False)


def _why_not_read(page: Page) -> str:
    if page.state not in (State.PARTIAL, State.UNREAD):
        return f"Nothing to read at this starting address ({page.reason or page.state})"
    how = "Read in part" if page.state == State.PARTIAL else "Not read"
    return printable(f"{how} ({page.state}/{page.reason}): {page.detail or why(page.reason)}")
