"""Sets a hunt's workers up on a cluster."""

from __future__ import annotations

import logging
import sys
from dataclasses import replace
from importlib.util import find_spec
from operator import attrgetter

from longinus.cluster.messages import Setup
from longinus.crawl import Inbox, Workers
from longinus.gate import Gate
from longinus.model import LonginusError, how_to_install
from longinus.visit.config import Config
from longinus.visit.shared import Shared
from longinus.web.client import Client


def check_dask() -> None:
    if not find_spec("distributed"):
        raise LonginusError(f"--cluster needs Dask, which is not installed. {how_to_install('cluster')}")


def join(address: str, config: Config, client: Client, gate: Gate, shared: Shared, inbox: Inbox) -> Workers:
    is_ours = "distributed" not in sys.modules
    from longinus.cluster import workers

    if is_ours:  # it would print a traceback for each connection that breaks, where we say what that means
        logging.getLogger("distributed").handlers.clear()
    # A worker needs none of these, and gets no secret that it does not need.
    unsent = {"login": None, "state": None, "to": (), "keyword": (), "watch": config.settings.watch and "kept"}
    config = replace(config, settings=replace(config.settings, **unsent))  # type: ignore[arg-type]
    setup = Setup(config, client.credentials, gate.harm)
    return workers.ClusterWorkers(
        address, setup, client.jar, lambda name: gate.filters if name == "filters" else attrgetter(name)(shared), inbox
    )
