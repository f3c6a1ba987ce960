"""The answer that a request gets when we hold it back. `scripts/answers.js` tells whether the page then uses it."""

from __future__ import annotations

from collections.abc import Mapping

from longinus.browser.job import Navigation, Served

_TYPE = "application/json; stand-in="


def stand_in(request: Navigation, number: int) -> Served:
    """Its body has its number in white space, so that a page which shows it shows nothing."""
    headers = [
        ("Content-Type", f"{_TYPE}{number}"),
        ("Access-Control-Allow-Origin", request.headers.get("Origin", "*")),
        ("Access-Control-Allow-Credentials", "true"),
    ]
    return Served(200, headers, b"\t\r" + b" " * number + b"\r\t")


def is_stand_in(headers: Mapping[str, str]) -> bool:
    return any(name.lower() == "content-type" and value.startswith(_TYPE) for name, value in headers.items())
