"""`longinus why` and `longinus read`, for a user who wonders about one page."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from longinus.cli.arguments import Arguments
from longinus.cli.ending import FATAL, INCOMPLETE, NOT_FOUND
from longinus.model import PASSING, Section, State
from longinus.report.lines import printable
from longinus.report.why import in_words
from longinus.run.accounts import accounts_of, spellings
from longinus.run.grep import searched_texts
from longinus.run.hunt import Run
from longinus.run.plan import keywords_of, new_plan
from longinus.seeds.typed import local_path
from longinus.store import queries, rulings
from longinus.store.database import Database
from longinus.store.location import parse_location
from longinus.store.metadata import Metadata
from longinus.store.open import read_save

_NO_WORD = "zqxj0zqxj0zqxj"  # a hunt with no keyword is a map, which takes less trouble over the text


def why(arguments: Arguments) -> int:
    given, state = arguments.positionals
    with read_save(parse_location(state)) as database:
        keywords = Metadata.read(database).keywords
        if not (accounts := accounts_of(database, _spellings(given))):
            print(printable(f"The hunt never met {given}: {_why_not_met(database)}"))
            return NOT_FOUND
        for account in accounts:
            print(*in_words(account, keywords), sep="\n")
    return 0


def _spellings(given: str) -> Iterator[str]:
    if path := local_path(given):
        yield from (Path(path).as_uri(), f"{Path(path).as_uri()}/")
    elif not given.startswith("file:"):
        yield from spellings(given)


def _why_not_met(database: Database) -> str:
    if rulings.is_finished(database):
        return "no page or sitemap that it read links there. Give the address as a seed."
    return "no page that it has read so far links there. It has pages left, which `longinus resume` reads."


def read(arguments: Arguments) -> int:
    settings = replace(arguments.settings(), depth=0, sitemaps=False, keep_html=True)
    plan = new_plan(keywords_of(_NO_WORD, settings), arguments.positionals, replace(settings, progress=False))
    run = Run(plan, warns=False)
    with ExitStack() as lasting:
        with closing(run.events(lasting=lasting)) as events:
            for _ in events:
                pass
        assert run.database and run.summary
        texts = list(searched_texts(run.database, settings))
        for url, text, sections in texts:
            if len(texts) > 1:  # such as a document that it embeds
                print(printable(f"==> {url} <=="))
            for line in _marked(text, sections):
                print(printable(line))
        problems = list(queries.pages_in(run.database, State.PARTIAL, State.UNREAD, State.MISSING))
        for page in problems or ([] if texts else run.lost_seeds):
            if account := rulings.account_of(run.database, page.url):
                print(*in_words(account, ()), sep="\n", file=sys.stderr)
    return FATAL if not texts else 0 if run.summary.complete else INCOMPLETE


def _marked(text: str, sections: tuple[Section, ...]) -> Iterator[str]:
    """The text's lines, with one in brackets before each stretch that takes a press, or has a place in a document."""
    sections = (Section(), *sections)
    for section, end in zip(sections, (*(each.start for each in sections[1:]), len(text)), strict=True):
        origin = [section.where, section.after and f"after pressing {' > '.join(section.after)}", section.ocr and "OCR"]
        if any(origin):
            yield f"[{', '.join(each for each in origin if each)}]"
        stretch = text[section.start : end].replace(PASSING, "[for a moment, or as it looks without hidden text]\n")
        yield from filter(None, stretch.split("\n"))
