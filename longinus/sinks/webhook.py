"""A webhook: one POST of JSON for each result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from longinus.sinks.endpoint import Endpoint, check_status
from longinus.sinks.sink import Message

_ADVICE = {400: ". A chat such as Slack or Discord takes only JSON of its own shape: use --notify for it"}


class Webhook:
    def __init__(self, url: str) -> None:
        self._endpoint = Endpoint(url)
        self.name = f"the webhook at {self._endpoint.parts.origin}"  # the rest of its URL is often a secret

    def send(self, messages: Sequence[Message]) -> Iterator[Message]:
        for message in messages:
            headers = {"Content-Type": "application/json", "Longinus-Key": message.key}
            check_status(self._endpoint.ask("POST", self._endpoint.parts.target, message.line, headers), _ADVICE)
            yield message

    def close(self) -> None:
        self._endpoint.close()
