"""Which pages a resumed hunt tries again."""

from __future__ import annotations

from longinus.model import Reason
from longinus.settings import Settings
from longinus.store import omissions
from longinus.store.database import Database

ALWAYS = (Reason.NETWORK, Reason.TIMEOUT, Reason.CRASH, Reason.HTTP_ERROR)
_LIFTED_BY = {
    "robots": (Reason.ROBOTS, Reason.FRAME),
    "user_agent": (Reason.ROBOTS, Reason.BLOCKED),
    "max_size": (Reason.TOO_LARGE, Reason.TRUNCATED),
    "max_memory": (Reason.TOO_LARGE,),
    "insecure": (Reason.TLS,),
    "allow_private": (Reason.PRIVATE_ADDRESS,),
    "render": (Reason.NOT_RENDERED,),
    "scroll": (Reason.SCROLL_LIMIT,),
    "timeout": (Reason.SCROLL_LIMIT, Reason.PRESS_LIMIT),
    "press_limit": (Reason.PRESS_LIMIT,),
    "click": (Reason.HELD_BACK,),
    "wait": (Reason.NO_TEXT,),
    "patience": (Reason.NO_TEXT,),
    "ocr": (Reason.NO_TEXT, Reason.MEDIA),
    "unpack": (Reason.MEDIA,),
}


def mark(database: Database, before: Settings, now: Settings) -> bool:
    """A changed option gives another try to the pages that it may help. True if there is such an option."""
    changed = [name for name in _LIFTED_BY if getattr(before, name) != getattr(now, name)]
    reasons = {reason for name in changed for reason in _LIFTED_BY[name]}
    database.execute_many("UPDATE urls SET again = 1 WHERE reason = ?", ((reason,) for reason in reasons))
    # The save does not know which pages had the controls that were left out, so each rendered one is read again.
    if "click" in changed and omissions.forget(database, (Reason.PRESS, Reason.CONTROL)):
        database.execute("UPDATE urls SET again = 1 WHERE via = 'browser' AND state IN ('read', 'partial')")
    if "render" in changed and now.render in ("auto", "always"):
        database.execute("UPDATE urls SET again = 1 WHERE rule = 'sample'")
    return bool(changed)
