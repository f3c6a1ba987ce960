"""Keeps a public hunt away from the machine and the network that it runs on."""

from __future__ import annotations

import ipaddress
import socket

from urllib3.util.connection import create_connection

from longinus.model import Reason, Unreadable

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_private(address: str) -> bool:
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        ip = ip.ipv4_mapped or ip.sixtofour or (ipaddress.IPv4Address(int(ip) % 2**32) if ip in _NAT64 else ip)
    return not ip.is_global or ip.is_multicast or (isinstance(ip, ipaddress.IPv6Address) and ip.is_site_local)


def lookup(host: str) -> list[str]:
    host = host.strip("[]")
    if host.rstrip(".").endswith(".localhost"):  # as browsers do, whatever the resolver thinks
        host = "localhost"
    try:
        return list(dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)))
    except UnicodeError as error:
        raise socket.gaierror(socket.EAI_NONAME, "not a valid host name") from error


def is_private_host(host: str) -> bool:
    """A name that does not resolve here counts as public: a proxy may know it."""
    try:
        return any(map(is_private, lookup(host)))
    except OSError:
        return False


def refusal(host: str) -> Unreadable:
    return Unreadable(Reason.PRIVATE_ADDRESS, f"{host} is a private address; pass --allow-private to request it")


def connect(host: str, port: int, seconds: float, guarded: bool) -> socket.socket:
    """Connects to the very addresses that were checked, so that a name cannot change its answer in between."""
    addresses = lookup(host)
    if guarded and any(map(is_private, addresses)):
        raise refusal(host)
    options: list[tuple[int, int, int | bytes]] = [(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)]
    for address in addresses[:-1]:
        try:
            return create_connection((address, port), seconds / len(addresses), socket_options=options)
        except OSError:
            continue
    return create_connection((addresses[-1], port), seconds / len(addresses), socket_options=options)
