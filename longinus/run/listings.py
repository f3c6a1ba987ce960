"""The kinds of result that a hunt can give: hits, passages, sites, pages or items."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from longinus.model import Hit, Page, Row, State, Summary
from longinus.query.keywords import Keyword
from longinus.report import passages
from longinus.report.lines import NOT_CHECKED, Event
from longinus.report.relevance import in_order
from longinus.report.verdict import counted
from longinus.run import changes
from longinus.settings import Settings
from longinus.store import queries, results, screening
from longinus.store.database import Database
from longinus.store.location import Location
from longinus.store.open import read_save
from longinus.store.shares import WHOLE_HOST

if TYPE_CHECKING:
    from longinus.store.items import Items


class Listing:
    """Hits, as the crawl gives them. The other kinds have `columns`."""

    nouns = ("hit", "hits")
    needs_pages = False
    columns: Sequence[str] | None = None

    def __init__(self, database: Database, keywords: Sequence[Keyword], settings: Settings) -> None:
        self._database, self._keywords, self._settings = database, keywords, settings

    def result_of(self, event: Event) -> Hit | Row | None:
        return None if isinstance(event, Page) else event

    def last_rows(self, summary: Summary) -> Iterable[Row]:
        """Those that come only at the end, and cover the whole hunt."""
        return changes.absent_rows(self._database, self._keywords) if summary.changes else ()

    def told(self) -> Iterable[Hit | Row]:
        """What `result_of` has given in all runs, for an output that cannot be added to or that has missed it."""
        if self.columns is None:
            return chain(
                results.told_hits(self._database, self._keywords), changes.told_rows(self._database, self._keywords)
            )
        pages = queries.pages_in(self._database, State.READ, State.PARTIAL) if self.needs_pages else ()
        return filter(None, map(self.result_of, pages))

    def found(self, summary: Summary) -> str:
        """For the verdict. Empty if the pages read are all that there is to count."""
        return counted(summary.hits, "hit")

    def remarks(self) -> list[str]:
        return []


class SiteMap(Listing):
    nouns = ("page", "pages")
    needs_pages, columns = True, ("Title", "URL")

    def result_of(self, event: Event) -> Row | None:
        if isinstance(event, Page) and event.state in (State.READ, State.PARTIAL):
            return Row("map", {"Title": event.title or "", "URL": event.url})
        return None

    def found(self, summary: Summary) -> str:
        return ""


class PagesWithout(Listing):
    nouns = ("page without a hit", "pages without a hit")
    needs_pages, columns = True, ("url",)

    def result_of(self, event: Event) -> Row | None:
        # A page that was read only in part is not known to be without.
        if isinstance(event, Page) and event.state == State.READ and not queries.has_hit(self._database, event.url):
            return Row("without", {"url": event.url})
        return event if isinstance(event, Row) else None


class ItemList(Listing):
    nouns = ("item", "items")

    def __init__(self, items: Items) -> None:
        self._items, self.columns = items, items.columns

    def told(self) -> Iterable[Row]:
        return self._items.told()

    def found(self, summary: Summary) -> str:
        return counted(self._items.count_told(), "item")


class BySite(Listing):
    """The hits go to the sinks as they are found."""

    def __init__(self, database: Database, keywords: Sequence[Keyword], settings: Settings) -> None:
        super().__init__(database, keywords, settings)
        self.columns = screening.seed_columns(database, keywords)
        self._answers: list[screening.SiteAnswer] = []  # once the last rows have been asked for

    def last_rows(self, summary: Summary) -> Iterable[Row]:
        self._answers = list(screening.answers(self._database, self._keywords, self._settings.strategy))
        return (Row("seed", values) for values in screening.seed_rows(self._database, self._keywords, self._answers))

    def found(self, summary: Summary) -> str:
        return super().found(summary) if self._keywords else ""

    def remarks(self) -> list[str]:
        outcomes = Counter(each.outcome for each in self._answers).most_common()
        lines = [f"Sites: {', '.join(f'{count:,} {outcome}' for outcome, count in outcomes)}."]
        if self._keywords:
            answers = Counter(each.answer for each in self._answers)
            lines.insert(0, f"Answers: {answers['yes']:,} yes, {answers['no']:,} no, {answers['unknown']:,} unknown.")
        if sharing := sum(each.folder != WHOLE_HOST for each in self._answers):
            rows = counted(sharing, "row shares its", "rows share their")
            lines.append(f"{rows} host with others. Each answers only for what lies under its own address.")
        return lines


class ByPassage(Listing):
    columns: Sequence[str] = passages.COLUMNS
    _count = 0

    def last_rows(self, summary: Summary) -> Iterable[Row]:
        found = passages.passages(
            self._database, self._keywords, summary.hits, only_news=self._settings.tells_only_news
        )
        for passage in in_order(found, self._database, self._keywords, self._settings):
            self._count += 1
            yield passage.as_row()

    def found(self, summary: Summary) -> str:
        hits = super().found(summary)
        return f"{counted(self._count, 'passage')} ({hits})" if self._count else hits


class NewsByPassage(ByPassage):
    """Under a baseline."""

    columns = (*passages.COLUMNS, "status")

    def last_rows(self, summary: Summary) -> Iterable[Row]:
        for row in super().last_rows(summary):
            yield replace(row, values=row.values | {"status": "not in the baseline"})
        for row in changes.absent_rows(self._database, self._keywords):
            if row.kind == NOT_CHECKED:
                yield replace(row, values=row.values | {"passage": row.values["snippets"], "status": "not checked"})


class Rechecked(Listing):
    columns = ("status", *passages.COLUMNS, "mended_on")

    def __init__(self, database: Database, keywords: Sequence[Keyword], settings: Settings, save: Location) -> None:
        super().__init__(database, keywords, settings)
        self._save = save

    def result_of(self, event: Event) -> None:
        return None

    def last_rows(self, summary: Summary) -> Iterable[Row]:
        with read_save(self._save) as save:
            yield from changes.rechecked_rows(self._database, save, self._keywords)

    def remarks(self) -> list[str]:
        with read_save(self._save) as save:
            is_complete = results.summary(save, self._settings.strategy, 0, all_hits=True).complete
        return [] if is_complete else ["The saved hunt was NOT complete, so the site may have passages that it lacks."]


def listing_for(settings: Settings, database: Database, keywords: Sequence[Keyword], items: Items | None) -> Listing:
    if items:
        return ItemList(items)
    kind = Listing if keywords else SiteMap
    if settings.by and settings.baseline:
        kind = NewsByPassage
    elif settings.by:
        kind = ByPassage if settings.by == "passage" else BySite
    elif keywords and settings.pages_without:
        kind = PagesWithout
    return kind(database, keywords, settings)
