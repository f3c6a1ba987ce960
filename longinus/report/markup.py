"""The small pieces of a report. Every word from a page or a user passes through `text`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from html import escape

from longinus.report.lines import cell
from longinus.report.links import is_linkable


def text(value: object) -> str:
    return escape(cell(value))


def link(url: str, inside: str, css: str = "") -> str:
    """`inside` is markup. An address that could run a script stays text."""
    css = css and f' class="{css}"'
    return f'<a{css} href="{text(url)}">{inside}</a>' if is_linkable(url) else f"<span{css}>{inside}</span>"


def address(url: str) -> str:
    return link(url, text(url))


def marked(pieces: Sequence[str]) -> str:
    return "".join(f"<mark>{text(each)}</mark>" if at % 2 and each else text(each) for at, each in enumerate(pieces))


def listing(items: Iterable[str], first: int, css: str) -> str:
    return "".join(long_listing(items, first, css))


def long_listing(items: Iterable[str], first: int, css: str, about: str = "", tag: str = "ul") -> Iterator[str]:
    """A list of which the script shows the `first` items. The filter takes `about` as part of each."""
    yield f'<{tag} class="{css}" data-first="{first}" data-about="{text(about)}">'
    for number, item in enumerate(items):
        # Hidden from the start, so that a browser never lays out what the script is about to hide.
        shown = item if number < first else item.replace(">", " data-later>", 1)
        yield f"\n{shown}" if number else shown
    yield f"</{tag}>"
