"""Which user of this machine is at the other end of a connection on loopback. Only Linux tells."""

from __future__ import annotations

import os
import socket
import struct
import sys

_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST = 4, 20, 1
_ANY = 2**32 - 1
_HEADER = struct.Struct("=IHHII")
_OWNER = struct.Struct("=64xII")  # the user and the inode in an `inet_diag_msg`

Address = tuple[str, int]


def can_tell_users(server: socket.socket) -> bool:
    try:
        return sys.platform == "linux" and _owner(server.getsockname(), ("0.0.0.0", 0)) == os.geteuid()
    except OSError:
        return False


def is_our_user(accepted: socket.socket) -> bool:
    return _owner(accepted.getpeername(), accepted.getsockname()) == os.geteuid()


def _owner(local: Address, remote: Address) -> int | None:
    """Asks the kernel for one socket, as sock_diag(7) describes."""
    ends = struct.pack("!HH16s16s", local[1], remote[1], socket.inet_aton(local[0]), socket.inet_aton(remote[0]))
    query = struct.pack("=BB2xI36sIII", socket.AF_INET, socket.IPPROTO_TCP, _ANY, ends, 0, _ANY, _ANY)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(_HEADER.pack(_HEADER.size + len(query), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST, 0, 0) + query)
        reply = kernel.recv(4096)
    if _HEADER.unpack_from(reply)[1] != _SOCK_DIAG_BY_FAMILY:
        return None
    user, inode = _OWNER.unpack_from(reply, _HEADER.size)
    return user if inode else None  # a socket that was closed is said to be root's
