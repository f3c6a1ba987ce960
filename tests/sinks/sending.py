"""What the sinks' tests share."""

from contextlib import closing

from longinus.model import Row
from longinus.sinks.outbox import Outbox
from longinus.store import sqlite
from tests.web_server import links


def zebras(count):
    """The pages of a site with `count` hits."""
    return {"/": links(*(f"/{n}" for n in range(count)))} | {f"/{n}": f"zebra {n}" for n in range(count)}


def item(key, **fields):
    return Row("item", {"id": key, "url": "https://shop.example/", "fields": fields})


def send(urls, *events, stopped=lambda: False):
    with closing(sqlite.temporary()) as database, closing(Outbox(urls, database, stopped)) as outbox:
        for event in events:
            outbox.add(event)
        outbox.deliver(force=True)
