"""Says why a request failed, in words that a user can act on."""

from __future__ import annotations

import socket
import ssl
import time
from collections.abc import Iterator, Mapping
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus

from urllib3 import exceptions
from urllib3.util.ssl_match_hostname import CertificateError

from longinus import machine
from longinus.model import Reason, Unreadable
from longinus.web import tls
from longinus.web.access import Proxy


class NoHandshake(Unreadable):
    """The server does not speak TLS, or none that we do."""


class NoIssuer(Unreadable):
    """The server's certificates lead to no root that we trust. It may have left one out."""


def _causes(error: BaseException, depth: int = 6) -> Iterator[BaseException]:
    yield error
    for inner in (*error.args, error.__cause__) if depth else ():
        if isinstance(inner, BaseException):
            yield from _causes(inner, depth - 1)


def explain(error: BaseException, overdue: bool, proxy: Proxy | None) -> Unreadable:
    causes = list(_causes(error))
    for cause in causes:
        if why := machine.ran_out(cause):
            return Unreadable(Reason.NETWORK, why, retry=True)
        if isinstance(cause, ssl.CertificateError | CertificateError):
            why = (getattr(cause, "verify_message", None) or str(cause)).rstrip(".")
            advice = "if you trust the site, set SSL_CERT_FILE to its issuer's certificate or pass --insecure"
            kind = NoIssuer if tls.lacks_issuer(cause) else Unreadable
            return kind(Reason.TLS, f"its certificate is not valid ({why}); {advice}")
    if overdue or any(isinstance(cause, TimeoutError) for cause in causes):
        return Unreadable(Reason.TIMEOUT, "no answer in time; --timeout allows more", retry=True)
    if isinstance(error, exceptions.DecodeError):
        return Unreadable(Reason.NETWORK, "the body is not compressed in the way that its header says")
    root = causes[-1]
    why = getattr(root, "strerror", None) or str(root) or type(root).__name__
    if isinstance(root, ssl.SSLError) and not isinstance(root, ssl.SSLEOFError):
        why = getattr(root, "reason", why)
        return NoHandshake(Reason.TLS, f"no secure connection could be agreed ({why}); the site may offer only http")
    if proxy:
        advice = "; check its user and password" if "407" in why or "401" in why else ""
        return Unreadable(Reason.NETWORK, f"through the proxy {proxy.url}: {why[:200]}{advice}", retry=True)
    if isinstance(root, socket.gaierror):
        return Unreadable(Reason.NETWORK, f"the host name was not found ({why})", retry=root.errno == socket.EAI_AGAIN)
    return Unreadable(Reason.NETWORK, why[:200], retry=True)


def status_line(status: int) -> str:
    try:
        return f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        return str(status)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a Retry-After header asks for. A date is read by the server's own clock."""
    value = headers.get("Retry-After", "").strip()
    try:
        if value.replace(".", "", 1).isdecimal():
            return float(value)
        then, now = parsedate_tz(value), parsedate_tz(headers.get("Date", ""))
        return max(mktime_tz(then) - (mktime_tz(now) if now else time.time()), 0) if then else None
    except (ValueError, OverflowError):
        return None
