"""The results of a hunt that is compared with earlier ones: a watch's or a baseline's, and a recheck's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from longinus import urls
from longinus.model import Row, hit_id
from longinus.query.keywords import Keyword
from longinus.report.lines import GONE, NOT_CHECKED
from longinus.report.passages import Passage
from longinus.report.passages.wordings import only_on, with_wordings
from longinus.store import earlier, queries
from longinus.store.comparison import Change, Comparison
from longinus.store.database import Database

_OTHER_URLS = 100
_STATUSES = {
    Change.GONE: "mended",
    Change.STILL_THERE: "still there",
    Change.NOT_CHECKED: "not checked",
    Change.NEW: "new",
    Change.FIRST_SEEN: "new",
}


def absent_rows(database: Database, keywords: Sequence[Keyword]) -> Iterator[Row]:
    """For each page and keyword, the passages that are gone and not yet told, and those that were not checked."""
    comparison = Comparison(database, keywords)
    for url, keyword, texts in earlier.all_passages(database):
        fates = comparison.fates(url, keyword, texts)
        if gone := [text for text, is_told in texts.items() if fates[text] is Change.GONE and not is_told]:
            yield _row(GONE, comparison, database, url, keyword, gone)
        if unchecked := [text for text in texts if fates[text] is Change.NOT_CHECKED]:
            yield _row(NOT_CHECKED, comparison, database, url, keyword, unchecked)


def told_rows(database: Database, keywords: Sequence[Keyword]) -> Iterator[Row]:
    """What earlier runs of this hunt have told to be gone."""
    comparison = Comparison(database, keywords)
    for url, keyword, texts in earlier.all_passages(database):
        if told := [text for text, is_told in texts.items() if is_told]:
            yield _row(GONE, comparison, database, url, keyword, told)


def note_told(database: Database, rows: Iterable[Row]) -> None:
    for values in (row.values for row in rows if row.kind == GONE):
        earlier.note_told_gone(database, values["url"], values["keyword"], values["snippets"])


def _row(kind: str, comparison: Comparison, database: Database, url: str, keyword: str, texts: list[str]) -> Row:
    values = {"id": hit_id(url, keyword), "url": url, "keyword": keyword, "title": title_of(database, url)}
    return Row(kind, values | {"snippets": texts, "left": len(comparison.on_page(url, keyword))})


def title_of(database: Database, url: str) -> str:
    """The one that the page had with its passages, since that of a missing page says nothing."""
    page = earlier.page_at(database, url)
    return (page and page.title) or queries.title_and_parent(database, url)[0] or ""


def rechecked_rows(database: Database, save: Database, keywords: Sequence[Keyword]) -> Iterator[Row]:
    """A row for each passage of `save`, with the pages that may still have it, and then for any new one.

    A passage that was only reworded is mended, and its new wording has a row.
    """
    changes = {each[:3]: each.change for each in Comparison(database, keywords).passages()}
    listed = set()
    for passage, wordings in with_wordings(save, keywords):
        pages = defaultdict(list)
        for url, text in wordings.items():
            listed.add((url, passage.keyword, text))
            pages[changes[url, passage.keyword, text]].append(url)
        mended = pages.pop(Change.GONE, [])
        for change, addresses in (pages or {Change.GONE: mended}).items():
            yield _with_status(only_on(passage, addresses, title_of(database, addresses[0])), change, mended)
    rest = defaultdict(list)
    for (url, keyword, text), change in changes.items():
        # Folding drops a title that repeats its page's heading, and the heading alone may have been mended.
        if change is not Change.GONE and (url, keyword, text) not in listed:
            rest[urls.split(url).site, keyword, text, change].append(url)
    for (_, keyword, text, change), (url, *others) in rest.items():
        title, count = title_of(database, url), len(others) + 1
        yield _with_status(Passage(keyword, text, (), url, title, None, [], False, count, False, others), change, [])


def _with_status(passage: Passage, change: Change, mended: list[str]) -> Row:
    values = passage._replace(others=passage.others[:_OTHER_URLS]).as_dict()
    return Row("passage", {"status": _STATUSES[change]} | values | {"mended_on": mended[:_OTHER_URLS]}, passage.marks)
