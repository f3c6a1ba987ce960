import os
import shutil
from contextlib import closing

import pytest

from longinus.store import sqlite
from longinus.store.location import parse_location
from longinus.store.open import create_save
from tests import command
from tests.servers import Postgres, postgres_programs
from tests.web_server import Site, is_loopback


@pytest.fixture(autouse=True)
def _clean_surroundings(tmp_path, monkeypatch):
    """Each test works in an empty folder, and the machine's proxies and passwords have no say."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name == "LONGINUS_AUTH":
            monkeypatch.delenv(name)
    monkeypatch.setenv("LONGINUS_DEBUG", "1")


@pytest.fixture
def serve():
    """`serve(pages, host=..., tls=...)` gives a running `Site`."""
    sites = []
    yield lambda *args, **more: sites.append(Site(*args, **more)) or sites[-1]
    for site in sites:
        site.close()


@pytest.fixture
def program():
    """`program(name)` gives its path. Without it a test is skipped, but never in CI."""

    def find(name):
        path = shutil.which(name, path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
        if not path:
            do_without(name)
        return path

    return find


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time of their making, and each of pytest's workers must see the same names."""
    return argname if isinstance(val, bytes) else None


def pytest_runtest_setup(item):
    if item.get_closest_marker("unix") and os.name != "posix":
        pytest.skip("needs Unix's signals, limits, links or shell")
    if item.get_closest_marker("addresses") and not is_loopback("127.0.0.2"):
        pytest.skip("needs more loopback addresses: see docs/machines.md")


@pytest.hookimpl(tryfirst=True)
def pytest_itemcollected(item):
    """A hunt in PostgreSQL works on a copy in SQLite, so outside the store its turn is mostly a repeat."""
    in_postgres = getattr(item, "callspec", None) and item.callspec.params.get("state") == "postgres"
    if in_postgres and item.path.parent.name != "store":
        item.add_marker(pytest.mark.long)


def do_without(name):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


@pytest.fixture(scope="session")
def postgres():
    if not postgres_programs():
        do_without("PostgreSQL")
    with closing(Postgres()) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def state(request, monkeypatch):
    """The name for a save, in each database. In PostgreSQL's turn, the hunts that name none are kept there too."""
    if request.param == "sqlite":
        return "s"
    new_save = request.getfixturevalue("postgres").new_save
    monkeypatch.setattr(sqlite, "temporary", lambda: create_save(parse_location(new_save()), lambda _: None))
    monkeypatch.setattr(command, "default_state", lambda: ("--state", new_save()))
    return new_save()
