"""JUnit's XML, which nearly every build server shows as tests."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from tempfile import TemporaryFile
from xml.etree.ElementTree import Element, SubElement, tostring

from longinus.model import Summary
from longinus.report.ci.alerts import NOT_READ, Alert

_NOT_IN_XML = re.compile("[^\t\n\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def junit(alerts: Iterable[Alert], summary: Summary, verdict: Sequence[str]) -> Iterator[str]:
    """A test for each alert, and one that passes if the hunt is complete. They wait on disk until they are counted."""
    outcomes = Counter[str]()
    with TemporaryFile("w+", encoding="utf-8", newline="") as spool:
        for case in _cases(alerts, summary, "\n".join(verdict)):
            outcomes[case[0].tag] += 1
            spool.write(_NOT_IN_XML.sub(" ", tostring(case, "unicode")) + "\n")
        counts = f'tests="{outcomes.total()}" failures="{outcomes["failure"]}" errors="{outcomes["error"]}"'
        yield (
            f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="Longinus" {counts}>\n'
            f'<testsuite name="Longinus" {counts} skipped="{outcomes["skipped"]}" time="{summary.seconds:.2f}">\n'
        )
        spool.seek(0)
        yield from spool
    yield "</testsuite>\n</testsuites>\n"


def _cases(alerts: Iterable[Alert], summary: Summary, verdict: str) -> Iterator[Element]:
    whole = Element("testcase", classname="Longinus", name="The hunt is complete")
    if not summary.complete:
        SubElement(whole, "error", type="incomplete", message=verdict.partition("\n")[0]).text = verdict
    SubElement(whole, "system-out").text = verdict
    yield whole
    for alert in alerts:
        # The schema has no attribute for a file or a line. Servers keep one test of each name, so it has both.
        told = f"{alert.place}: {alert.message}"
        case = Element("testcase", classname=alert._replace(line=None).place, name=told)
        SubElement(case, _outcome(alert), type=alert.kind, message=told).text = f"{told}\n{alert.url}"
        yield case


def _outcome(alert: Alert) -> str:
    if not alert.fails:
        return "skipped"
    return "error" if alert.kind == NOT_READ else "failure"
