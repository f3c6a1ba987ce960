"""What a hunt left out on purpose, by kind, with the flag that reads it."""

from __future__ import annotations

from collections import Counter
from typing import Any

from longinus.model import Reason
from longinus.store.database import Database

FLAGS = {
    Reason.VIEW: "--views",
    Reason.REPEAT: "--repeats",
    Reason.ACTION: "--follow",
    Reason.LOGOUT: "--follow",
    Reason.DEPTH: "--depth",
    Reason.SCOPE: "--strategy",
    Reason.NOFOLLOW: None,
    Reason.FILTER: None,
    Reason.MEDIA: None,
}
_MOST_PATTERNS = 20  # of one reason. The rarer ones are counted together.
_ANY = ".*"
# Links to other people's sites are not part of the question. Those to other parts of a seed's site are.
_NEAR_A_SEED = "EXISTS (SELECT 1 FROM scopes WHERE '.' || host LIKE '%.' || site)"


def left_out(database: Database) -> list[dict[str, Any]]:
    """For an excluded URL, `detail` holds a regular expression for the addresses of its kind."""
    excluded = "FROM urls WHERE state = 'excluded' AND reason != 'scope'"
    kinds = f"SELECT reason, detail, count(*), min(url) {excluded} GROUP BY 1, 2"
    hosts = "SELECT host, count(*) AS links, min(url) AS url FROM urls WHERE reason = 'scope' GROUP BY host"
    rows = database.execute(kinds).fetchall()
    rows += database.execute(
        f"SELECT 'scope', host, links, url FROM ({hosts}) AS hosts WHERE {_NEAR_A_SEED}"
    ).fetchall()
    order, patterns = list(FLAGS), Counter[str]()
    found: dict[tuple[str, str], dict[str, Any]] = {}
    for reason, pattern, count, example in sorted(rows, key=lambda row: (order.index(row[0]), -row[2], row[3])):
        patterns[reason] += 1
        pattern = pattern if pattern and patterns[reason] < _MOST_PATTERNS else _ANY
        entry = {"reason": reason, "pattern": pattern, "count": 0, "example": example, "flag": FLAGS[reason]}
        found.setdefault((reason, pattern), entry)["count"] += count
    return list(found.values())
