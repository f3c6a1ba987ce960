"""What a save says of an address that a user has typed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from longinus import urls
from longinus.model import State
from longinus.seeds.typed import typed_seed
from longinus.store.database import Database
from longinus.store.rulings import Account, account_of
from longinus.task import Origin


def spellings(given: str) -> Iterator[str]:
    """The web address as it was typed comes first, and then the others by which its user may mean it."""
    seed = typed_seed(given)
    forms = [seed.url, urls.canonical(seed.url)]
    if seed.origin is Origin.BARE:
        forms += [urls.with_www(form) for form in forms]
        forms += [form.replace("https", "http", 1) for form in forms]
    yield from forms
    yield from (form.removesuffix("/") if form.endswith("/") else f"{form}/" for form in forms)


def accounts_of(database: Database, addresses: Iterable[str]) -> list[Account]:
    """That of the first of these addresses that the hunt has met, and those of the pages to which it redirects."""
    account = next(filter(None, (account_of(database, url) for url in addresses)), None)
    told: dict[str, Account] = {}
    while account and account.page.url not in told:
        told[account.page.url] = account
        target = account.page.redirect_to if account.page.state is State.REDIRECT else None
        account = account_of(database, target) if target else None
    return list(told.values())
