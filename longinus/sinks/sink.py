"""What every sink takes, and the two ways in which one can fail."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

ANSWER_SECONDS = 10  # for one request


class Message(NamedTuple):
    number: int  # in the table `outbox`
    key: str  # the same each time that this result is sent, and no other result's
    line: str  # the result as JSON


class Outage(Exception):
    """Another try may do better. The text says what happened."""

    def __init__(self, what: str, retry_after: float | None = None) -> None:
        super().__init__(what)
        self.retry_after = retry_after or 0  # the seconds for which the sink asks to be left alone


class Refusal(Exception):
    """The sink answers, and will not take a result. The text says why, and what to check."""


class Sink(Protocol):
    name: str  # for messages: without anything secret

    def send(self, messages: Sequence[Message]) -> Iterator[Message]:
        """Yields each message that the sink has taken, and raises if that was not all of them."""

    def close(self) -> None: ...
