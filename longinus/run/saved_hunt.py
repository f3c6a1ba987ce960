"""`open_save`: a save as Python asks it. No code from it runs, and it does not change."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from typing_extensions import Unpack

from longinus.model import PASSING, Hit, Page, PageLink, Summary
from longinus.options import GrepOptions
from longinus.report.passages import passages
from longinus.report.relevance import in_order, listed_hits
from longinus.report.verdict import near_advice, near_words, why_incomplete
from longinus.run.grep import regrep
from longinus.run.plan import keywords_of
from longinus.run.saved import QUESTION, inherited
from longinus.run.streams import dataframe
from longinus.store import links, queries, results
from longinus.store.database import Database
from longinus.store.location import Location
from longinus.store.metadata import Metadata
from longinus.store.open import read_save

if TYPE_CHECKING:
    from pandas import DataFrame

FOR_GREP = (*QUESTION, "max_hits", "timeout", "sort")

log = logging.getLogger("longinus")


class FoundHits(list[Hit]):
    """The hits of a question to a save, with the summary that says whether there could be more."""

    def __init__(self, hits: Iterable[Hit], summary: Summary) -> None:
        super().__init__(hits)
        self.summary = summary

    def to_dataframe(self) -> DataFrame:
        return dataframe(self)


class SavedHunt:
    """Each question sees the hunt as of its last save, and nothing stays open between two."""

    def __init__(self, location: Location) -> None:
        self._location = location.absolute()
        with self._reading():  # so that a wrong path fails here
            pass

    def __repr__(self) -> str:
        return f"open_save({str(self._location)!r})"

    def __enter__(self) -> SavedHunt:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    @contextmanager
    def _reading(self) -> Iterator[tuple[Database, Metadata]]:
        with read_save(self._location) as database:
            yield database, Metadata.read(database)

    @property
    def keywords(self) -> list[str]:
        with self._reading() as (_, saved):
            return [keyword.text for keyword in saved.keywords]

    @property
    def summary(self) -> Summary:
        with self._reading() as (database, saved):
            return results.summary(database, saved.settings.strategy, database.get("seconds", 0), all_hits=True)

    def hits(self, sort: str | None = None) -> list[Hit]:
        """With their pages' texts. `sort="relevance"` puts first the pages that are most about the keywords."""
        with self._reading() as (database, saved):
            hits = listed_hits(database, saved.keywords, saved.settings.changed({"sort": sort}))
            return list(queries.with_texts(database, list(hits)))

    def pages(self) -> list[Page]:
        """What became of each URL that the hunt has met, also of those that are queued or excluded."""
        with self._reading() as (database, _):
            return list(queries.counted_pages(database))

    def text(self, url: str) -> str:
        """That of one of its pages that was read."""
        with self._reading() as (database, _):
            if not queries.is_stored(database, url):
                raise KeyError(
                    f"{self._location} has no text of {url}. Give the URL of one of its pages that was read."
                )
            return queries.stored_text(database, url)[0].replace(PASSING, "\n")

    def links(self) -> list[PageLink]:
        """Those of each page that was read, whether the hunt followed them or not."""
        with self._reading() as (database, _):
            return list(links.page_links(database))

    def passages(self, sort: str | None = None) -> list[dict[str, Any]]:
        """The rows of `--by passage`."""
        with self._reading() as (database, saved):
            settings = saved.settings.changed({"sort": sort})
            found = in_order(passages(database, saved.keywords), database, saved.keywords, settings)
            return [each.as_dict() for each in found]

    def to_dataframe(self, sort: str | None = None) -> DataFrame:
        """A row for each hit."""
        with self._reading() as (database, saved):
            return dataframe(listed_hits(database, saved.keywords, saved.settings.changed({"sort": sort})))

    def grep(self, keywords: Any = None, **options: Unpack[GrepOptions]) -> FoundHits:
        """Asks the saved texts a new question. `options` are those of `longinus grep`, with `_` for `-`."""
        started = time.monotonic()
        with self._reading() as (database, saved):
            settings = inherited(saved.settings, is_a_new_question=True).changed(options)
            for name in options.keys() - FOR_GREP:
                raise TypeError(f"grep() takes no {name!r}. Its options are: {', '.join(FOR_GREP)}.")
            hits = list(regrep(database, keywords_of(keywords, settings), settings))
            hits = list(queries.with_texts(database, hits))
            summary = results.summary(database, settings.strategy, time.monotonic() - started)
            for each in summary.near[:3]:
                log.warning("%s. %s: see .summary.near.", near_words(each), near_advice(each))
            if not (hits or summary.complete):
                why = why_incomplete(summary, results.lost_seeds(database))
                log.warning("No hit, but the hunt is not complete: %s.", why)
            return FoundHits(hits, summary)
