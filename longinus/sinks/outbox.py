"""Results wait in the hunt's database until a sink has taken them, so that each arrives at least once."""

from __future__ import annotations

import hashlib
import json
import logging
import math
import re
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass

from longinus.model import Hit, LonginusError, Row, UsageError
from longinus.settings import seconds_from_environment
from longinus.sinks.redis_stream import RedisStream
from longinus.sinks.search_index import SearchIndex
from longinus.sinks.sink import Message, Outage, Refusal, Sink
from longinus.sinks.webhook import Webhook
from longinus.store import outbox
from longinus.store.database import Database
from longinus.store.location import resume_command
from longinus.web.politeness import LONGEST_PAUSE

_PATIENCE = "LONGINUS_SINK_PATIENCE"
_BATCH, _BATCH_BYTES = 500, 2**20
_GATHER_SECONDS = 1.0
_GRACE_SECONDS = 2.0  # for sending, once the hunt has been stopped

log = logging.getLogger("longinus")


def check_sinks(urls: Iterable[str]) -> None:
    """Raises `UsageError` for what is wrong with them. It makes no request."""
    _patience()
    for url in urls:
        _open(url).close()


def _open(url: str) -> Sink:
    scheme = url.partition(":")[0]
    try:
        # In `http://user:1/2@host` the host is `user`, to which we would send the rest of the password.
        if re.match(r"[^/]*//[^/?#@\[]*:\d*[/?#][^/=]*@", url):
            raise ValueError("seems to have /, ? or # in its password. Write those as %2F, %3F and %23")
        if scheme in ("redis", "rediss"):
            return RedisStream(url)
        return SearchIndex(url) if re.fullmatch(r"(elastic|open)search\+https?", scheme) else Webhook(url)
    except ValueError as error:
        raise UsageError(f"--to {scheme[:20]}://… {error}") from None


def _patience() -> float:
    return seconds_from_environment(_PATIENCE, 30)


@dataclass
class _Lane:
    """The way to one sink."""

    sink: Sink
    digest: str
    waiting: int
    due: float = 0  # when to send what is waiting
    down_since: float | None = None
    not_before: float = 0  # as the sink has asked


class Outbox:
    def __init__(self, urls: Iterable[str], database: Database, stopped: Callable[[], bool]) -> None:
        self._database, self._stopped, self._patience = database, stopped, _patience()
        self._leave_at = math.inf
        # Without the password: a digest would give a weak one away, and a new one does not make a new sink.
        by_digest = {_digest(re.sub(r"://[^/?#]*@", "://", url, count=1)): url for url in urls}
        if left := outbox.take_over(database, list(by_digest)):
            log.warning("%s for a sink that this run was not given. Name it with --to.", _count(left, "kept"))
        self._lanes = [_Lane(_open(url), digest, outbox.count(database, digest)) for digest, url in by_digest.items()]

    def add(self, event: Hit | Row) -> None:
        line = _line(event)
        for lane in self._lanes:
            outbox.add(self._database, lane.digest, line)
            if not lane.waiting:
                lane.due = time.monotonic() + _GATHER_SECONDS
            lane.waiting += 1

    def deliver(self, force: bool = False) -> None:
        """Sends what is due, and the hunt goes on through an outage. With `force`, sends all and waits one out."""
        try:
            self._send_due(force)
            while force and any(lane.waiting for lane in self._lanes) and not self._stopped():
                time.sleep(0.05)
                self._send_due(False)
        except LonginusError:
            if not force:
                self._send_to_the_rest()
            raise
        for lane in self._lanes if force else ():
            if lane.waiting:
                log.warning("Stopped before %s had taken everything. %s", lane.sink.name, self._what_now(lane))

    def _send_due(self, everything: bool) -> None:
        """One sink's failure does not keep the results from the others."""
        failures = []
        for lane in self._lanes:
            full = lane.waiting >= _BATCH and lane.down_since is None
            now = time.monotonic()
            if lane.waiting and now >= lane.not_before and (everything or full or now >= lane.due):
                failures += [failure] if (failure := self._try(lane)) else []
        if failures:
            raise LonginusError(" ".join(failures))

    def _send_to_the_rest(self) -> None:
        for lane in self._lanes:
            if lane.down_since is None:
                self._try(lane)

    def _try(self, lane: _Lane) -> str | None:
        """Gives what to tell the user, if the hunt must end."""
        started = time.monotonic()
        try:
            while lane.waiting and not self._must_leave():
                self._send_batch(lane)
        except Refusal as refusal:
            lane.down_since = started
            return f"Could not send to {lane.sink.name}: {_printable(refusal)}. {self._what_now(lane)}"
        except Outage as outage:
            now = time.monotonic()
            if (pause := outage.retry_after) > LONGEST_PAUSE and not self._stopped():
                lane.down_since = now
                return (
                    f"Could not send to {lane.sink.name}: it asks for a pause of {pause:,.0f} s. {self._what_now(lane)}"
                )
            # A pause that it asks for is no outage, unless it then refuses again.
            lane.not_before, lane.down_since = now + pause, lane.down_since or now + pause
            if (down := now - lane.down_since) >= self._patience and not self._stopped():
                return (
                    f"Could not send to {lane.sink.name} for {down:.0f} s: {_printable(outage)}. "
                    f"Check that it is running; {_PATIENCE}=SECONDS waits longer. {self._what_now(lane)}"
                )
            lane.due = now + min(max(down, 0.1), 3, self._patience - down)
        return None

    def _send_batch(self, lane: _Lane) -> None:
        batch, size = [], 0
        with closing(outbox.oldest(self._database, lane.digest, _BATCH)) as rows:
            for number, line in rows:
                batch.append(Message(number, _key(line), line))
                if (size := size + len(line)) > _BATCH_BYTES:
                    break
        if not batch:  # Ctrl-C came between a deletion and its count
            lane.waiting = 0
            return
        for message in lane.sink.send(batch):
            outbox.remove(self._database, message.number)
            lane.waiting, lane.down_since = lane.waiting - 1, None
            if self._must_leave():
                return

    def _must_leave(self) -> bool:
        if self._leave_at == math.inf and self._stopped():
            self._leave_at = time.monotonic() + _GRACE_SECONDS
        return time.monotonic() > self._leave_at

    def _what_now(self, lane: _Lane) -> str:
        if path := self._database.location:
            return f"{_count(lane.waiting, 'kept')}, for `{resume_command(path)}` to deliver."
        return f"{_count(lane.waiting, 'not delivered')}. With --state FILE, a hunt keeps them for later."

    def close(self) -> None:
        for lane in self._lanes:
            lane.sink.close()


def _line(event: Hit | Row) -> str:
    """As in JSON Lines, but that every result has an `id`."""
    kind, values = event.kind if isinstance(event, Row) else "hit", dict(event.as_dict())
    if kind not in ("hit", "item", "gone"):
        page = values.get("URL" if kind == "map" else "url") if kind in ("map", "without") else None
        identity = _digest(f"{kind}\n{page or json.dumps(values)}")
        for ours in ("type", "id"):  # a column of the user's
            spare = ours
            while spare in values:
                spare += "_"
            values = {spare if name == ours else name: value for name, value in values.items()}
        values = {"id": identity} | values
    return json.dumps({"type": kind} | values, separators=(",", ":"))


def _key(line: str) -> str:
    """A `gone` row has the id of its hit, and must not be taken for a repeat of that."""
    result = json.loads(line)
    return f"gone-{result['id']}" if result["type"] == "gone" else str(result["id"])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def _count(results: int, fate: str) -> str:
    return f"1 result is {fate}" if results == 1 else f"{results:,} results are {fate}"


def _printable(error: Exception) -> str:
    return "".join(character if character.isprintable() else " " for character in str(error))
