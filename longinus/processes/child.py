"""What runs inside a helper process, and the messages to and from it."""

from __future__ import annotations

import ctypes
import faulthandler
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, NamedTuple, NoReturn

from longinus.model import Reason, Unreadable

GRACE_SECONDS = 5.0
_GREETING = b"longinus helper ready: "
_PR_SET_PDEATHSIG = 1


class Returned(NamedTuple):
    result: object = None
    error: Unreadable | None = None
    reusable: bool = True  # whether the helper is fit for another call


def too_large(memory: int) -> Unreadable:
    return Unreadable(Reason.TOO_LARGE, f"reading the document takes more than {memory >> 20:,} MB of memory")


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8, "big") + message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """None once the other end has gone."""
    header = pipe.read(8)
    size = int.from_bytes(header, "big")
    message = pipe.read(size)
    return message if len(header) == 8 and len(message) == size else None


def read_greeting(replies: IO[bytes]) -> int | None:
    """The helper's process id, once it is ready. A sitecustomize may have printed something first."""
    return next((int(line.partition(_GREETING)[2]) for line in replies if _GREETING in line), None)


def serve(memory: int) -> NoReturn:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)  # or a stray print would garble a reply
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _set_limits(memory)
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_read_requests, args=(requests, inbox), daemon=True).start()
    try:
        # On Windows, a virtual environment's python only launches this process, so the parent does not know its id.
        replies.write(b"%s%d\n" % (_GREETING, os.getpid()))
        while True:
            send(replies, _handle(inbox.get(), memory))
    finally:
        os._exit(1)


def _read_requests(requests: IO[bytes], inbox: SimpleQueue[bytes]) -> NoReturn:
    """The pipe closes however the parent ends, and this thread sees it even while the other is busy."""
    try:
        while (request := receive(requests)) is not None:
            inbox.put(request)
    finally:
        os._exit(0)


def _handle(request: bytes, memory: int) -> bytes:
    try:
        function, args, seconds = pickle.loads(request)
        if seconds is not None:
            # The last resort of an orphan whose C code holds the GIL: this timer needs none.
            faulthandler.dump_traceback_later(min(max(seconds, 0), 86400) + GRACE_SECONDS, exit=True)
        return pickle.dumps(Returned(function(*args)))
    except Unreadable as error:
        return pickle.dumps(Returned(error=error))
    except MemoryError:
        pass  # leave this block first, which frees what the function held
    except Exception as error:
        failure = Unreadable(Reason.CRASH, f"reading the document failed: {error!r}")
        return pickle.dumps(Returned(error=failure, reusable=False))
    finally:
        faulthandler.cancel_dump_traceback_later()
    return pickle.dumps(Returned(error=too_large(memory), reusable=False))


def _set_limits(memory: int) -> None:
    if sys.platform == "linux":
        with suppress(OSError, AttributeError):
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if sys.platform != "win32":
        import resource

        for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, memory)):
            with suppress(ValueError, OSError):  # a lower limit is in force, or there is no such limit
                resource.setrlimit(kind, (most, most))
