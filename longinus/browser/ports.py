"""Keeps the machine's other users from the driver and the browser, whose ports ask nobody for a password.

Only Linux lets a process reach into the files that its children have open.
"""

from __future__ import annotations

import ctypes
import os
import socket
import sys
from contextlib import ExitStack

import psutil

CAN_CLOSE = sys.platform == "linux"
_PIDFD_OPEN, _PIDFD_GETFD = 434, 438  # system calls, with the same numbers on every processor
_COMMANDS, _REPLIES = 3, 4  # where the browser has its pipes


def stop_listening(pid: int) -> None:
    """Closes the ports of a child process. The connections that it has accepted stay open."""
    with ExitStack() as stack:
        process = _system_call(_PIDFD_OPEN, pid)
        stack.callback(os.close, process)
        for each in psutil.Process(pid).net_connections("tcp"):
            if each.status == psutil.CONN_LISTEN:
                with socket.socket(fileno=_system_call(_PIDFD_GETFD, process, each.fd)) as listener:
                    listener.shutdown(socket.SHUT_RDWR)


def _system_call(number: int, first: int, second: int = 0) -> int:
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*map(ctypes.c_long, (number, first, second, 0)))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def open_pipes(driver: int) -> tuple[int, int]:
    """Ends of our own on the two pipes between a driver and its browser: one for commands, and one for replies."""
    for browser in psutil.Process(driver).children():
        commands, replies = (f"/proc/{browser.pid}/fd/{number}" for number in (_COMMANDS, _REPLIES))
        if all(os.readlink(path).startswith("pipe:") for path in (commands, replies)):
            with ExitStack() as stack:
                writing = os.open(commands, os.O_WRONLY | os.O_NONBLOCK)
                stack.callback(os.close, writing)
                reading = os.open(replies, os.O_RDONLY | os.O_NONBLOCK)
                stack.pop_all()
            return writing, reading
    raise OSError("the driver has no browser on pipes")
