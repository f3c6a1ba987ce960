"""A sign-in as a file: ours, or one that a browser or its tools export. No message quotes what a file holds."""

from __future__ import annotations

import json
import logging
import math
import os
import re
import time
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any
from urllib.parse import urlsplit

from longinus.model import UsageError
from longinus.text_file import decode_file
from longinus.web.cookies import SAME_SITE, Cookie, is_address, to_devtools, well_formed

log = logging.getLogger("longinus")

MAX_FILE_BYTES = 100_000_000

_EXPORT = "Export the cookies again, as cookies.txt (Netscape format), as JSON, or as Playwright's storage state."
_FLAGS = {"true": True, "false": False, "1": True, "0": False, "": False}
_HTTP_ONLY = "#HttpOnly_"
_SECONDS_FROM_1601_TO_1970 = 11_644_473_600


@dataclass(frozen=True)
class SignIn:
    """Cookies, and for each origin its localStorage and sessionStorage."""

    cookies: list[Cookie] = field(repr=False)
    storage: dict[str, dict[str, str]] = field(repr=False)
    session_storage: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)

    @property
    def origins(self) -> list[str]:
        """Those that have storage."""
        return sorted({*self.storage, *self.session_storage})


class _Fault(Exception):
    """What is wrong with a file, to be put after its name."""


def storage_state(sign_in: SignIn) -> str:
    """As Playwright writes it. That has no session storage, which stands beside the local one here."""
    cookies = [
        {"expires": -1, "sameSite": "Lax"} | to_devtools(cookie)  # a browser takes a cookie that names none for Lax
        for cookie in sign_in.cookies
    ]
    origins = [
        {
            "origin": origin,
            "localStorage": _as_items(sign_in.storage.get(origin, {})),
            "sessionStorage": _as_items(sign_in.session_storage.get(origin, {})),
        }
        for origin in sign_in.origins
    ]
    return json.dumps({"cookies": cookies, "origins": origins}, indent=2) + "\n"


def _as_items(storage: dict[str, str]) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in storage.items()]


def load_cookies(path: str | os.PathLike[str]) -> SignIn:
    """Read cookies.txt, the JSON of a browser extension or of Selenium, or Playwright's storage state.

    Expired cookies are left out. A file that cannot be read, or leaves nothing to sign in with, is a `ValueError`.
    """
    try:
        with open(os.path.expanduser(path), "rb") as file:
            text = _text(file.read(MAX_FILE_BYTES + 1), f"cookie file {path}")
        found, origins = _read_json(text) if text.lstrip().startswith(("[", "{")) else (_read_lines(text), [])
        local, session = _read_storage(origins, "localStorage"), _read_storage(origins, "sessionStorage")
        if not (found or local or session):
            raise _Fault("it has no cookies")
        now = time.time()
        live = {place: cookie for place, cookie in found.items() if not cookie.expired(now)}
        if found and not live:
            if not (local or session):
                raise UsageError(f"Every cookie in {path} has expired. Sign in again: longinus login URL -o FILE.")
            log.warning("Every cookie in %s has expired, so only its storage is used.", path)
        # An export of a whole browser may have an odd cookie of some other site, which should not stop the hunt.
        if odd := [place for place, cookie in live.items() if not well_formed(cookie)]:
            fault = f"{', '.join(odd[:5])}: too long for a cookie, or has a character or prefix that browsers refuse"
            if len(odd) == len(live):
                raise _Fault(fault)
            log.warning("Leaving out %d of the cookies in %s: %s.", len(odd), path, fault)
    except OSError as error:
        raise UsageError(f"Cannot read the cookie file {path}: {error.strerror}. Check its path.") from None
    except _Fault as fault:
        raise UsageError(f"Cannot use the cookie file {path}: {fault}. {_EXPORT}") from None
    cookies = {cookie.key: cookie for cookie in live.values() if well_formed(cookie)}
    return SignIn(list(cookies.values()), local, session)


def _text(data: bytes, name: str) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise _Fault(f"it is larger than {MAX_FILE_BYTES // 1_000_000} MB")
    if data.startswith(b"SQLite format 3"):
        raise _Fault("it is a browser's own database")
    if data.startswith(b"\x80"):
        raise _Fault("it is a pickle, which could run code; write it with json.dump instead")
    text = decode_file(data, name, secret=True)
    if "\0" in text:
        raise _Fault("it is not text, or is UTF-16 that is damaged or has no BOM")
    text = re.sub(r"\r+\n?", "\n", text) if "\n" in text else text.replace("\r", "\n")
    # Joined files have a byte order mark in the middle, EditThisCookie can put comments above its JSON,
    # and text copied from a chat comes in a code fence.
    return re.sub(r"(?m)^(?:\ufeff|//.*|```.*)", "", text).rstrip("\x1a")


def _read_lines(text: str) -> dict[str, Cookie]:
    """The cookies of a cookies.txt, by their place in it."""
    found = {}
    for number, whole in enumerate(text.split("\n"), 1):
        line = whole.strip().removeprefix(_HTTP_ONLY)
        if not line or line.startswith("#"):
            continue
        place = f"line {number}"
        # Pasting turns tabs into spaces, and editors trim the tab before an empty value.
        fields = line.split("\t", 6) if line.count("\t") >= 5 else line.split(None, 6)
        if len(fields) < 6 or fields[1].strip().lower() not in _FLAGS:
            if re.match(r"(?i)(cookie: *)?[^\s=;,]+=", line):
                raise _Fault(f"{place} looks like a Cookie header, which names no site and belongs in --header")
            raise _Fault(f"{place} is not 7 fields between tabs: domain, subdomains, path, secure, expiry, name, value")
        domain, subdomains, path, secure, expiry, name, value = (part.strip() for part in [*fields, ""][:7])
        row = {"domain": domain, "path": path, "secure": secure, "expires": expiry, "name": name, "value": value}
        host_only = not (_flag(subdomains, place) or domain.startswith("."))
        found[place] = _cookie(row | {"hostonly": host_only, "httponly": whole.lstrip().startswith("#")}, place)
    return found


def _read_json(text: str) -> tuple[dict[str, Cookie], Any]:
    """Its cookies by their place in it, and its "origins" as they stand."""
    try:
        top = json.loads(text)
    except json.JSONDecodeError as error:
        raise _Fault(f"line {error.lineno}, column {error.colno} is not valid JSON ({error.msg})") from None
    except (ValueError, RecursionError):
        raise _Fault("it is not JSON that can be read") from None
    if isinstance(top, list):
        top = {"cookies": top}
    elif "name" in top and "value" in top:
        top = {"cookies": [top]}
    elif "cookies" not in top and "origins" not in top:
        raise _Fault("it is JSON, but not a list of cookies with a name, value and domain each (is it encrypted?)")
    rows = top.get("cookies") or []
    if not isinstance(rows, list):
        raise _Fault('its "cookies" is not a list')
    found = {}
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise _Fault(f"cookie {number} is not an object with a name, value and domain")
        plain = {key.lower().replace("_", ""): value for key, value in row.items() if value is not None}
        found[f"cookie {number}"] = _cookie(plain, f"cookie {number}")
    return found, top.get("origins") or []


def _read_storage(origins: Any, kind: str) -> dict[str, dict[str, str]]:
    storage: dict[str, dict[str, str]] = {}
    try:
        for entry in origins:
            for item in entry.get(kind) or []:
                value = item["value"] if isinstance(item["value"], str) else json.dumps(item["value"])
                storage.setdefault(entry["origin"].rstrip("/"), {})[str(item["name"])] = value
    except (TypeError, KeyError, AttributeError):
        raise _Fault(f'each of its "origins" needs an "origin", and a "{kind}" of names and values') from None
    return storage


def _cookie(row: dict[str, Any], place: str) -> Cookie:
    """One cookie from any of the formats, with its keys in lower case."""
    for key in ("name", "value"):
        if type(row.get(key)) not in (str, int):
            raise _Fault(f'{place} has no text for its "{key}"')
    name, domain = str(row["name"]).strip(), str(row.get("domain") or row.get("url") or "").strip()
    host = _host(domain, place)
    host_only = _flag(row["hostonly"], place) if "hostonly" in row else not domain.startswith(".")
    expiry = next((row[key] for key in ("expirationdate", "expires", "expiry") if key in row), 0)
    same_site = str(row.get("samesite", "")).strip().lower().replace("no_restriction", "none")
    return Cookie(
        name=name,
        value=str(row["value"]).strip(),
        domain=host,
        path=str(row.get("path") or "/").strip(),
        # Some exporters mark every cookie as one for subdomains, even those that cannot be.
        host_only=host_only or "." not in host or is_address(host) or name.lower().startswith("__host-"),
        secure=_flag(row.get("secure", False), place),
        http_only=_flag(row.get("httponly", False), place),
        same_site=SAME_SITE.get(same_site),
        expires=None if _flag(row.get("session", False), place) else _expiry(expiry, place),
    )


def _host(domain: str, place: str) -> str:
    if is_address(domain):
        return domain.lower()
    try:
        host = urlsplit(domain if "://" in domain else f"//{domain.lstrip('.')}").hostname or ""  # wget adds the port
        if not host.isascii():
            from ada_url import URL

            host = URL(f"http://{host}").hostname
    except ValueError:
        host = ""
    if not (re.fullmatch(r"[\w.-]+", host) or is_address(host)):
        raise _Fault(f"{place} needs a domain, such as example.com")
    return host


def _flag(value: object, place: str) -> bool:
    if (word := str(value).strip().lower()) not in _FLAGS:
        raise _Fault(f"{place} has something else where TRUE or FALSE belongs")
    return _FLAGS[word]


def _expiry(value: object, place: str) -> float | None:
    text = str(value).strip()
    try:
        if re.match(r"\d{4}-\d\d-\d\d", text):
            date = datetime.fromisoformat(text.replace("Z", "+00:00"))
            return date.replace(tzinfo=date.tzinfo or timezone.utc).timestamp()
        seconds = 0.0 if text.lower() in ("", "session") else float(text)
    except ValueError:
        seconds = math.nan
    if not math.isfinite(seconds):
        raise _Fault(f"{place} has an expiry that is not a number of seconds since 1970, or 0 for a session")
    if 1e16 < seconds < 1e17:  # Chrome's database counts microseconds from 1601
        seconds = seconds / 1e6 - _SECONDS_FROM_1601_TO_1970
    elif seconds > 1e12:  # Firefox's counts milliseconds
        seconds /= 1000
    return seconds if seconds > 0 else None
