import pytest

from tests.server.running import Server


@pytest.fixture(autouse=True)
def _no_token(monkeypatch):
    monkeypatch.delenv("LONGINUS_TOKEN", raising=False)
    monkeypatch.delenv("LONGINUS_HOSTS", raising=False)


@pytest.fixture
def start():
    """`start(*flags, **environment)` gives a running `longinus serve`."""
    servers = []
    yield lambda *flags, **environment: servers.append(Server(*flags, **environment)) or servers[-1]
    for server in servers:
        server.kill()
    for server in servers:
        assert "Traceback" not in server.log
