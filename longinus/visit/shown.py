"""A page before and after it is rendered."""

from __future__ import annotations

from dataclasses import dataclass

from longinus.browser.job import Departure, Storage
from longinus.extract.html import Markup
from longinus.model import Content, Gap, Piece, Traits
from longinus.web.client import Response


@dataclass(frozen=True)
class Source:
    """An HTML page as it was fetched."""

    response: Response
    encoding: str
    piece: Piece
    markup: Markup


@dataclass(frozen=True)
class Shown:
    """A page as a reader would see it."""

    content: Content
    pieces: tuple[Piece, ...] = ()  # its HTML, if it is HTML
    others: tuple[Content, ...] = ()  # what it has that is not
    rendered: bool = False
    wall: Gap | None = None
    departure: Departure | None = None  # where its script sent it
    refresh: tuple[float, str] | None = None
    storage: Storage | None = None
    retry: bool = False
    traits: Traits = Traits()
