"""Watches whether a site knows the user of a signed-in hunt. A visitor's pages look whole, but may lack text."""

from __future__ import annotations

import logging
from dataclasses import replace

from longinus import urls
from longinus.evidence import Offer
from longinus.model import Reason, Ruling, State
from longinus.rules.pages import has_signed_out
from longinus.store import results
from longinus.store.database import Database
from longinus.store.facts import SiteFacts
from longinus.task import Step, Task

# Of the pages that offer to sign in, so many are compared, and then a share. So it is with those that offer nothing.
_FIRST_COMPARED, _ONE_IN = 5, 20
_MEMBER_PAGE, _COOKIES_MATTER = "member page", "cookies matter"
_COUNTS: dict[Offer | None, str] = {"sign-in": "offers to sign in", None: "offers nothing"}
_NO_DIFFERENCE = Ruling(
    "cookies-change-nothing",
    State.PARTIAL,
    Reason.LOGIN,
    "the cookies made no difference: its site offers to sign in, and shows the same without them; export them anew",
    "--cookies",
)

log = logging.getLogger("longinus")


class SignInWatch:
    def __init__(self, database: Database, facts: SiteFacts, has_cookies: bool) -> None:
        self._database, self._facts, self._has_cookies = database, facts, has_cookies
        self.has_ended = False  # so the hunt must stop, or it would take the rest of the site as a visitor sees it
        self._warned = False

    def prepared(self, task: Task) -> Task:
        site = urls.split(task.url).site
        counts = {offer: self._facts.get(site, name, 0) for offer, name in _COUNTS.items()}
        due = tuple(offer for offer, count in counts.items() if count < _FIRST_COMPARED or count % _ONE_IN == 0)
        if member := self._facts.get(site, _MEMBER_PAGE):
            return replace(task, member_page=member[0], member_offer=member[1], doubted_offers=("sign-in", *due))
        return replace(task, doubted_offers=due if self._is_in_doubt(site) else ())

    def note(self, step: Step) -> None:
        site = urls.split(step.url).site
        knows_us = step.offer == "sign-out" or (step.offer is None and step.anonymous_offer == "sign-in")
        if knows_us and step.was_read and not self._facts.get(site, _MEMBER_PAGE):
            self._facts.set(site, _MEMBER_PAGE, [step.url, step.offer])
        if step.was_read and step.format == "html" and (name := _COUNTS.get(step.offer)):
            self._facts.set(site, name, self._facts.get(site, name, 0) + 1)
        if step.cookies_matter:
            self._facts.set(site, _COOKIES_MATTER, True)
        self.has_ended |= has_signed_out(step)
        if step.reason is Reason.LOGIN and not self._warned and (step.redirect_to or step.role is None):
            self._warned = True
            log.warning("%s asks for a sign-in: yours has expired or is not accepted. Renew it and resume.", step.url)

    def may_yet_doubt(self, step: Step) -> bool:
        return step.is_seed and step.state is State.READ and self._is_in_doubt(urls.split(step.url).site)

    def doubt_seeds(self) -> None:
        """At the end of a run."""
        for url in results.read_seeds(self._database) if self._has_cookies else ():
            site = urls.split(url).site
            if self._is_in_doubt(site) and self._facts.get(site, _COUNTS["sign-in"]):
                results.overrule(self._database, url, _NO_DIFFERENCE)

    def _is_in_doubt(self, site: str) -> bool:
        facts = self._facts
        return self._has_cookies and not (facts.get(site, _MEMBER_PAGE) or facts.get(site, _COOKIES_MATTER))
