"""Which pages a resumed hunt tries again."""

from __future__ import annotations

from longinus.model import Reason
from longinus.settings import Settings
from longinus.store.database import Database

ALWAYS = (Reason.NETWORK, Reason.TIMEOUT, Reason.CRASH, Reason.HTTP_ERROR)
_LIFTED_BY = {
    "robots": (Reason.ROBOTS, Reason.FRAME),
    "user_agent": (Reason.ROBOTS, Reason.BLOCKED),
    "max_size": (Reason.TOO_LARGE, Reason.TRUNCATED),
    "insecure": (Reason.TLS,),
    "allow_private": (Reason.PRIVATE_ADDRESS,),
    "render": (Reason.NOT_RENDERED,),
    "scroll": (Reason.SCROLL_LIMIT,),
    "timeout": (Reason.SCROLL_LIMIT,),
}


def reconsider(database: Database, before: Settings, now: Settings) -> None:
    """A changed option gives another try to the pages that it may help. A sitemap is no page, and gets none."""
    sql = "UPDATE urls SET again = 1 WHERE reason = ? AND coalesce(detail, '') NOT LIKE 'a sitemap%'"
    for name, reasons in _LIFTED_BY.items():
        if getattr(before, name) != getattr(now, name):
            database.execute_many(sql, ((reason,) for reason in reasons))
