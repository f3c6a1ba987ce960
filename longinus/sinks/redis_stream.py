"""A Redis stream: one entry for each result."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl, unquote, urlsplit

from longinus.model import how_to_install
from longinus.sinks.sink import ANSWER_SECONDS, Message, Outage, Refusal

_FORM = "must look like redis://[USER:PASSWORD@]HOST[:PORT]/0?stream=NAME"


class RedisStream:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            port, query = parts.port or 6379, dict(parse_qsl(parts.query, keep_blank_values=True))
        except ValueError:
            raise ValueError(_FORM) from None
        self._stream = query.pop("stream", "longinus")
        # No other parameter is taken: a save keeps a URL without `@`, and so would keep a `?password=`.
        if query or parts.fragment or not (parts.hostname and self._stream and re.fullmatch(r"/?[0-9]*", parts.path)):
            raise ValueError(_FORM)
        try:
            import redis
            from redis.backoff import NoBackoff
            from redis.retry import Retry
        except ImportError:
            raise ValueError(f"needs redis, which is not installed. {how_to_install('redis')}") from None
        self.name = f"the stream {self._stream} of Redis at {parts.netloc.rpartition('@')[2]}"
        self._client = redis.Redis(
            parts.hostname,
            port,
            int(parts.path[1:] or 0),
            username=unquote(parts.username or "") or None,
            password=unquote(parts.password or "") or None,
            ssl=parts.scheme == "rediss",
            socket_timeout=ANSWER_SECONDS,
            socket_connect_timeout=ANSWER_SECONDS,
            retry=Retry(NoBackoff(), 0),  # the outbox does the waiting
            protocol=2,
        )

    def send(self, messages: Sequence[Message]) -> Iterator[Message]:
        from redis import exceptions

        pipeline = self._client.pipeline(transaction=False)
        for message in messages:
            pipeline.xadd(self._stream, {"key": message.key, "json": message.line})
        try:
            replies = pipeline.execute(raise_on_error=False)
            yield from (each for each, reply in zip(messages, replies, strict=True) if isinstance(reply, bytes))
            for reply in replies:
                if isinstance(reply, Exception):
                    raise reply
        except (exceptions.AuthenticationError, exceptions.NoPermissionError) as error:
            raise Refusal(f"{_said(error)}. Check the user and password in --to") from None
        except (exceptions.ReadOnlyError, exceptions.OutOfMemoryError) as error:  # as in a fail-over, or a backlog
            raise Outage(_said(error)) from None
        except exceptions.ResponseError as error:
            if str(error).startswith("BUSY"):  # in Redis's protocol, an error's first word is its code
                raise Outage(_said(error)) from None
            raise Refusal(f"{_said(error)}. Check the server, and the database and stream in --to") from None
        except (exceptions.RedisError, OSError) as error:
            raise Outage(_said(error)) from None

    def close(self) -> None:
        self._client.close()


def _said(error: Exception) -> str:
    """A server that does not know a command repeats its arguments, and those of AUTH are the password."""
    return str(error).partition(", with args")[0].rstrip(".")[:300]
