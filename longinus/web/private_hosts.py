"""Whether a host that is reached through a proxy is private, without waiting long for this machine's resolver.

The proxy looks names up by itself. Behind a company's proxy, our resolver often answers at once for the company's own
names, which are the ones to keep off, and never for public ones.
"""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass, field

from longinus import machine
from longinus.web import transport
from longinus.web.cookies import is_address

_PATIENCE = 1.0  # seconds
_PATIENCE_WHILE_SILENT = 0.2
_KEPT_SECONDS = 60
_HOSTS_KEPT = 10_000
# No public name ends in one of these.
_INTERNAL = (".localhost", ".localdomain", ".local", ".internal", ".home.arpa", ".home", ".corp", ".lan")


@dataclass
class _Lookup:
    is_private: bool  # until the resolver answers, by the last answer or else by the name
    deadline: float
    done: threading.Event = field(default_factory=threading.Event)


class PrivateHosts:
    """Threads share each look-up. An answer that comes late still counts for the requests after it."""

    def __init__(self) -> None:
        self._lookups: dict[str, _Lookup] = {}
        self._lock = threading.Lock()
        self._is_silent = False
        # Each look-up that hangs holds a thread and a socket.
        self._room = threading.Semaphore(int(min(machine.file_limit() / 8, 512)))

    def is_private(self, host: str) -> bool:
        if is_address(host.strip("[]")):
            return transport.is_private(host.strip("[]"))
        lookup = self._lookup(host)
        if (seconds := lookup.deadline - time.monotonic()) > 0 and not lookup.done.wait(seconds):
            self._is_silent = True
        return lookup.is_private

    def _lookup(self, host: str) -> _Lookup:
        with self._lock:
            last, now = self._lookups.get(host), time.monotonic()
            if last and now < last.deadline + _KEPT_SECONDS:
                return last
            is_private = last.is_private if last else _looks_internal(host)
            if not self._room.acquire(blocking=False):
                return _Lookup(is_private, now)
            lookup = _Lookup(is_private, now + (_PATIENCE_WHILE_SILENT if self._is_silent else _PATIENCE))
            threading.Thread(target=self._resolve, args=(host, lookup), name="longinus-lookup", daemon=True).start()
            self._lookups[host] = lookup
            if len(self._lookups) > _HOSTS_KEPT:
                del self._lookups[next(iter(self._lookups))]
            return lookup

    def _resolve(self, host: str, lookup: _Lookup) -> None:
        try:
            lookup.is_private = any(map(transport.is_private, transport.lookup(host)))
            if not lookup.is_private:
                self._is_silent = False
        except OSError:
            pass  # the proxy may know the name
        finally:
            self._room.release()
            lookup.done.set()


def _looks_internal(host: str) -> bool:
    name = host.rstrip(".")
    return "." not in name or name.endswith(_INTERNAL)
