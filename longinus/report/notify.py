"""--notify: one short message at the end of a hunt that has something to tell, to any service that Apprise reaches."""

from __future__ import annotations

import logging
import re
import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from longinus.model import Hit, LonginusError, Row, Summary, UsageError, how_to_install
from longinus.report.lines import GONE, printable
from longinus.report.links import at_page
from longinus.report.verdict import changes_in_words, counted

_SHOWN = 5  # addresses
_PAUSES = (2, 10)  # seconds before each further try

log = logging.getLogger("longinus")


class Notifier:
    """Of what pages say, a message has only addresses, so that no page can speak in a chat or call its members."""

    def __init__(self, addresses: Sequence[str]) -> None:
        try:
            import apprise
        except ImportError:
            raise LonginusError(f"--notify needs Apprise. {how_to_install('notify')}") from None
        asset = apprise.AppriseAsset(app_id="Longinus", app_desc="Longinus", image_url_mask="", image_url_logo="")
        self._services: list[tuple[str, Any]] = []
        for number, address in enumerate(dict.fromkeys(addresses), 1):
            # The address holds a token, so no message repeats it.
            name = f"--notify number {number}" if len(addresses) > 1 else "--notify"
            if not (service := apprise.Apprise(asset=asset)).add(address):
                raise UsageError(
                    f"{name} is no address that Apprise knows. Give a Slack or Discord webhook's URL, or one such as "
                    "mailto://USER:PASSWORD@example.com or ntfy://TOPIC. For a webhook of your own, use json://HOST/PATH."
                )
            self._services.append((f"{name} ({service[0].service_name})", service))
        self._found = self._gone = 0
        self._keywords: dict[str, None] = {}
        self._lines: dict[str, None] = {}
        self._more = False

    def add(self, result: Hit | Row) -> None:
        values, gone = result.as_dict(), isinstance(result, Row) and result.kind == GONE
        self._found, self._gone = self._found + (not gone), self._gone + gone
        url = values.get("url") or values.get("URL") or ""
        if isinstance(result, Hit):
            self._keywords[result.keyword], url = None, at_page(url, result.where)
        line = quote(url[:250], safe="%/:?#&=+,;$-._", errors="replace")
        if gone:
            line = f"Gone: {line}"
        if len(self._lines) < _SHOWN:
            self._lines[line] = None
        self._more |= line not in self._lines

    def send(self, summary: Summary, nouns: tuple[str, str], only_news: bool, in_a_hurry: bool) -> None:
        """`nouns` name what was found. A failure is logged as an error, and spoils nothing else."""
        if not (self._found or self._gone):
            return
        are_new = only_news and not (summary.changes and summary.changes["first_seen"])
        title, body = self._title(nouns, are_new), self._body(summary)
        waiting = self._services
        for pause in (0,) if in_a_hurry else (0, *_PAUSES):
            time.sleep(pause)
            # Unless it is told, Apprise takes the body for HTML, in which `&section=` reads `§ion=`.
            waiting = [each for each in waiting if not each[1].notify(body, title, body_format="text")]
            if not waiting:
                return
        for name, _ in waiting:
            log.error("The message could not be sent to %s. Try that address with `apprise -vv -b test URL`.", name)

    def _title(self, nouns: tuple[str, str], are_new: bool) -> str:
        title = counted(self._found, *(f"new {noun}" if are_new else noun for noun in nouns))
        if keywords := [f"“{_inert(each[:40])}”" for each in self._keywords]:
            title += f" for {', '.join(keywords[:3])}"
        if len(keywords) > 3:
            title += f" and {len(keywords) - 3:,} more"
        if self._gone:
            title += f", {self._gone:,} gone"
        return f"Longinus: {title}"

    def _body(self, summary: Summary) -> str:
        read = counted(summary.pages["read"] + summary.pages["partial"], "page")
        lines = [
            f"{read} read. {'Complete.' if summary.complete else 'NOT complete: there may be more.'}",
            *([f"Passages: {changes_in_words(summary.changes)}."] if summary.changes else []),
            *self._lines,
        ]
        if self._more:
            lines.append("…and more.")
        return "\n".join(lines)


def _inert(keyword: str) -> str:
    """A keyword such as @everyone or <!channel> calls nobody."""
    return re.sub("[@<]", "\\g<0>\u200b", printable(keyword))
