"""All that a visit needs to know of its hunt, and the visitor that is made from it: here, or on a cluster's worker."""

from __future__ import annotations

from contextlib import ExitStack, closing
from dataclasses import dataclass

from longinus.gate import Gate
from longinus.query.keywords import Keyword
from longinus.settings import Settings
from longinus.visit.commons import Commons
from longinus.visit.fetch import Archive, Fetcher
from longinus.visit.names import Names
from longinus.visit.page import PageReader
from longinus.visit.search import Searcher
from longinus.visit.step import Stepper
from longinus.visit.visitor import Visitor
from longinus.web.client import Client
from longinus.web.cookie_files import SignIn
from longinus.web.folder import Folders


@dataclass(frozen=True)
class Brief:
    settings: Settings
    keywords: tuple[Keyword, ...]
    sign_in: SignIn
    guarded: bool  # even a typed seed may not be private
    folders: Folders
    archive: Archive | None

    def visitor(self, client: Client, gate: Gate, commons: Commons, stack: ExitStack) -> Visitor:
        """`stack` ends its browser and its requests."""
        settings = self.settings
        fetcher = Fetcher(client, commons, settings, self.folders, self.archive)
        reader = stack.enter_context(closing(PageReader(settings, fetcher, gate, self.sign_in)))
        stack.callback(client.close)  # before the others, so that no visit starts another request meanwhile
        searcher, names = Searcher(self.keywords, settings, reader, commons), Names(settings, self.folders)
        return Visitor(Stepper(settings, gate, fetcher, reader, searcher, names, self.guarded))
