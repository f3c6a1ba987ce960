"""The small pieces of a report. Every word from a page or a user passes through `text`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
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


def listing(items: Iterable[str], first: int, css: str, about: str = "", tag: str = "ul") -> str:
    """A list of which the script shows the `first` items. The filter takes `about` as part of each."""
    each = list(items)
    # Hidden from the start, so that a browser never lays out what the script is about to hide.
    each[first:] = [item.replace(">", " data-later>", 1) for item in each[first:]]
    inside = "\n".join(each)
    return f'<{tag} class="{css}" data-first="{first}" data-about="{text(about)}">{inside}</{tag}>'
