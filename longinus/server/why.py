"""What became of one address in a job, as `longinus why` tells it."""

from __future__ import annotations

from pathlib import Path

from pydantic import BaseModel, Field

from longinus.model import State
from longinus.report.coverage import why
from longinus.report.lines import printable
from longinus.report.verdict import LEFT_OUT
from longinus.run.accounts import accounts_of, spellings
from longinus.server import saves
from longinus.store import rulings
from longinus.store.rulings import Account

_STATES = {
    State.MISSING: "There is no page at this address.",
    State.QUEUED: "The hunt knows of this page, but has not read it.",
    State.REDIRECT: "This address only leads round in a circle, or to one that was not read.",
}


class Explanation(BaseModel):
    answer: str = Field(description="in plain words")
    url: str | None = Field(default=None, description="after any redirects; null if the job never met the address")
    state: str | None = None
    reason: str | None = None
    rule: str | None = None
    evidence: str | None = None
    flag: str | None = Field(default=None, description="it names the option that would change this")
    route: list[str] = Field(default=[], description="the pages from the seed to this one")
    hits: dict[str, int] = Field(default={}, description="how often it has each keyword")


def explain(save: Path, given: str) -> Explanation:
    with saves.reading(save) as (database, metadata):
        if not (accounts := accounts_of(database, spellings(given))):
            so_far = "" if rulings.is_finished(database) else " so far"
            return Explanation(answer=f"The hunt never met this address: no page that it has read{so_far} links there.")
    account = accounts[-1]
    page, hits = account.page, {metadata.keywords[at].text: count for at, count in account.hits.items()}
    leads = f"It leads to {page.url}. " if len(accounts) > 1 else ""
    return Explanation(
        answer=printable(leads + _in_words(account, list(hits))),
        url=page.url,
        state=page.state.value,
        reason=page.reason and page.reason.value,
        rule=account.rule,
        evidence=account.evidence and printable(account.evidence[:600]),
        flag=account.flag,
        route=account.route,
        hits=hits,
    )


def _in_words(account: Account, found: list[str]) -> str:
    page = account.page
    has = " and ".join(f"“{each}”" for each in found[:10]) or "none of the words"
    if page.state is State.READ:
        return f"This page was read whole, and has {has}."
    if page.state is State.PARTIAL:
        return f"This page was read only in part: {why(page.reason)}. That part has {has}."
    if page.state is State.UNREAD:
        return f"This page could not be read: {why(page.reason)}."
    if page.state is State.EXCLUDED:
        if not page.reason:
            return "This is a sitemap, which only lists pages."
        kinds = LEFT_OUT[page.reason][1] if page.reason in LEFT_OUT else why(page.reason)
        return f"It was left out on purpose, as are all {kinds}."
    return _STATES[page.state]
