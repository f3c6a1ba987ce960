"""Which pages a resumed hunt tries again."""

from __future__ import annotations

from longinus.frontier.queue import LinkKind, Outlink, outlinks_in, set_ruling
from longinus.frontier.routes import ACTING
from longinus.gate import Gate
from longinus.model import Reason
from longinus.settings import Settings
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
    "wait": (Reason.NO_TEXT,),
    "ocr": (Reason.NO_TEXT, Reason.MEDIA),
    "unpack": (Reason.MEDIA,),
    "views": (Reason.VIEW,),
    "repeats": (Reason.REPEAT,),
}


def reconsider(database: Database, gate: Gate, before: Settings, now: Settings) -> None:
    """A changed option gives another try to the pages that it may help."""
    for name, reasons in _LIFTED_BY.items():
        if getattr(before, name) != getattr(now, name):
            database.execute_many("UPDATE urls SET again = 1 WHERE reason = ?", ((reason,) for reason in reasons))
    if before.include or before.follow != now.follow:
        _refuse_acting_links(database, gate)
    if before.follow != now.follow:
        left_out = "SELECT url FROM urls WHERE reason IN ('action', 'logout', 'view', 'repeat')"
        wanted = [(url,) for (url,) in database.execute(left_out) if gate.follows(url) and not gate.url_refusal(url)]
        # One that only a `data-method` link leads to has no arrival yet.
        database.execute_many(
            "INSERT INTO arrivals SELECT u.id, a.scope_id, 0, u.hops, 0, 1 FROM urls u "
            "JOIN arrivals a ON a.url_id = u.parent_id WHERE url = ? AND admitted = 0",
            wanted,
        )
        database.execute_many("UPDATE urls SET again = 1, admitted = 1 WHERE url = ?", wanted)


def _refuse_acting_links(database: Database, gate: Gate) -> None:
    """Those that an earlier --follow has queued, or before format 4 an --include. Some show it only on their page."""
    waiting = "SELECT url FROM urls WHERE hops > 0 AND (state = 'queued' OR again = 1)"
    links: dict[str, dict[LinkKind, Outlink]] = {url: {} for (url,) in database.execute(waiting)}
    for (lines,) in database.stream("SELECT targets FROM links"):
        for link in outlinks_in(lines):
            links.get(link.url, {})[link.kind] = link
    for url, by_kind in links.items():
        if LinkKind.LINK in by_kind:
            by_kind.pop(LinkKind.POSTS, None)
        shown = next((by_kind[kind].ruling for kind in ACTING if kind in by_kind), None)
        if refusal := gate.harm_refusal(url, shown):
            set_ruling(database, url, refusal)
