"""SARIF 2.1.0, which GitHub's code scanning and many editors show beside the source."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import quote

from longinus.model import VERSION, Summary
from longinus.report.ci.alerts import FOUND, LACKING, NEAR_MISS, NOT_READ, UNCHECKED, Alert

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_RULES = {
    LACKING: "A page lacks the words",
    NOT_READ: "A page could not be read whole",
    NEAR_MISS: "A keyword has no hit, but is there",
    UNCHECKED: "A page that had a passage was not checked",
}
_PLAIN_IN_URL = "%/:?#@!$&'()*+,;="


def sarif(alerts: Iterable[Alert], summary: Summary, verdict: Sequence[str]) -> Iterator[str]:
    """A result to a line. The rules follow the results, since only those that are used are listed."""
    yield f'{{"$schema":"{_SCHEMA}","version":"2.1.0","runs":[{{"results":['
    rules: dict[str, str] = {}
    for alert in alerts:
        rule = f"{FOUND}/{alert.keyword}" if alert.kind == FOUND else alert.kind
        yield (",\n" if rules else "\n") + _json(_result(rule, alert))
        rules[rule] = _RULES.get(alert.kind) or f"A page has “{alert.keyword}”"
    described = [{"id": rule, "shortDescription": _message(words)} for rule, words in rules.items()]
    tool = {"driver": {"name": "Longinus", "version": VERSION, "rules": described}}
    notice = {"level": "note" if summary.complete else "error", "message": _message("\n".join(verdict))}
    invocation = {"executionSuccessful": summary.complete, "toolExecutionNotifications": [notice]}
    yield f'\n],"tool":{_json(tool)},"invocations":[{_json(invocation)}]}}]}}\n'


def _result(rule: str, alert: Alert) -> dict[str, Any]:
    location: dict[str, Any] = {"artifactLocation": {"uri": _uri(alert)}}
    if alert.line:
        location["region"] = {"startLine": alert.line}
    return {
        "ruleId": rule,
        "level": "error" if alert.fails else "warning",
        "message": _message(alert.message),
        "locations": [{"physicalLocation": location}],
        "properties": {"url": alert.url},
    }


def _uri(alert: Alert) -> str:
    if alert.file:
        return alert.file.as_uri() if alert.file.is_absolute() else quote(os.fsencode(alert.file.as_posix()))
    # A browser's address may have signs that a URI may not. Brackets stay around an IPv6 host.
    origin, _, rest = alert.url.partition("//")
    host, slash, path = rest.partition("/")
    return f"{origin}//{host}{slash}{quote(path, _PLAIN_IN_URL)}"


def _message(text: str) -> dict[str, str]:
    """In SARIF, braces hold an argument and [words](address) is a link. A page's text must be neither."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
