"""An index of Elasticsearch or OpenSearch, by the bulk API."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from longinus.sinks.endpoint import Endpoint, check_status
from longinus.sinks.sink import Message, Outage, Refusal

_INDEX = re.compile(r"""(?![-_+])[^\s\\/*?"<>|,#:A-Z]{1,255}""")
# Else one title that looks like a date makes its field a date, and the index refuses every other title.
_NEW_INDEX = json.dumps({"mappings": {"date_detection": False}})
_ADVICE = {401: ". Give an API key as elasticsearch+https://ApiKey:KEY@HOST/INDEX"}


class SearchIndex:
    def __init__(self, url: str) -> None:
        self._endpoint = Endpoint(url.partition("+")[2], takes_api_key=True)
        parts = self._endpoint.parts
        self._path, self._created = parts.path.rstrip("/"), False
        if parts.query or parts.fragment or not _INDEX.fullmatch(unquote(self._path.rpartition("/")[2])):
            raise ValueError("must end in an index's name, in lower case: elasticsearch+http://localhost:9200/results")
        self.name = f"the index {parts.origin}{self._path}"

    def send(self, messages: Sequence[Message]) -> Iterator[Message]:
        if not self._created:
            # It may exist, or this user may only write. If anything else is wrong, the bulk request will say so.
            self._endpoint.ask("PUT", self._path, _NEW_INDEX, {"Content-Type": "application/json"})
        # `index` overwrites, so a result that is sent twice is there once.
        body = "".join(f"{json.dumps({'index': {'_id': each.key}})}\n{each.line}\n" for each in messages)
        answer = self._endpoint.ask("POST", f"{self._path}/_bulk", body, {"Content-Type": "application/x-ndjson"})
        if answer.status != 200:
            with suppress(ValueError, AttributeError):
                check_status(answer, _ADVICE, _why(json.loads(answer.body)))
            check_status(answer, _ADVICE)
        self._created = True
        outcomes = _outcomes(answer.body, len(messages))
        failed = []
        for message, outcome in zip(messages, outcomes, strict=True):
            if outcome["status"] in (200, 201):
                yield message
            else:
                failed.append((message, outcome))
        for message, outcome in failed:
            if outcome["status"] != 429:
                raise Refusal(
                    f"result {message.key} got {outcome['status']} ({_why(outcome)}). "
                    "Check the index's mapping and permissions, or give --to another index"
                )
        if failed:
            raise Outage(f"it is too busy ({_why(failed[0][1])})")

    def close(self) -> None:
        self._endpoint.close()


def _outcomes(answer: bytes, count: int) -> list[dict[str, Any]]:
    """A 200 says only that the request was understood. Each result has a status of its own."""
    with suppress(ValueError, TypeError, KeyError):
        outcomes = [each["index"] for each in json.loads(answer)["items"]]
        if len(outcomes) == count and all(isinstance(each["status"], int) for each in outcomes):
            return outcomes
    raise Refusal("its answer is not that of a bulk API. Check the address in --to")


def _why(outcome: dict[str, Any]) -> str:
    error = outcome.get("error") or ""
    return str(f"{error.get('type')}: {error.get('reason')}" if isinstance(error, dict) else error)[:300]
