"""A public hunt reaches no private address. Here 127.0.0.1 plays the public site, and 127.0.0.2 stays private."""

import json
import socket

import pytest

import longinus
from longinus.web import transport
from tests.command import hunt
from tests.web_server import Answer, javascript, links, moved, scripted


@pytest.mark.parametrize(
    "address",
    ["127.0.0.1", "10.1.2.3", "192.168.0.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "::1", "fe80::1%lo", "fd00::1",
     "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"],
)  # fmt: skip
def test_private(address):
    assert transport.is_private(address)


def test_public():
    assert not any(map(transport.is_private, ["93.184.216.34", "2606:4700::1", "64:ff9b::5db8:d822"]))


@pytest.fixture
def secret():
    """Any connection to it stays in its backlog."""
    with socket.create_server(("127.0.0.2", 0)) as server:
        server.setblocking(False)
        yield server


@pytest.mark.addresses
def test_by_no_way(serve, secret, monkeypatch):
    monkeypatch.setattr(transport, "is_private", lambda address: address != "127.0.0.1")
    at = f"127.0.0.2:{secret.getsockname()[1]}"
    script = f"""fetch('http://{at}/fetch'); fetch('hop'); new WebSocket('ws://{at}/'); new EventSource('http://{at}/');
        navigator.sendBeacon('https://{at}/'); new Worker('worker.js'); open('http://{at}/');
        fetch('api').then(r => r.text()).then(show)"""
    body = f"""<iframe src="http://{at}/frame"></iframe><script src="http://{at}/js"></script>
        <img src="http://{at}/" onerror=0>
        <link rel="preconnect" href="http://{at}"><link rel="prefetch" href="http://{at}/next">"""
    site = serve(
        {
            "/": links(f"http://{at}/link", "hop", "app", "leaves"),
            "/hop": moved(f"http://{at}/redirect"),
            "/app": scripted(script, body),
            "/leaves": scripted(f"location = 'http://{at}/script'"),
            "/worker.js": javascript(f"fetch('http://{at}/worker')"),
            "/api": Answer("zebra", "text/plain"),
        }
    )
    with longinus.hunt("zebra", site.url, strategy="all", retries=0) as hits:
        assert [hit.url for hit in hits] == [site / "app"]
    refused = {page.url.rpartition("/")[2] for page in hits.summary.problems if page.reason == "private-address"}
    assert refused == {"link", "redirect", "script"}
    with pytest.raises(BlockingIOError):
        secret.accept()


def test_a_search_result_is_public_unless_allowed(serve):
    site = serve({"/": "zebra" + links("a"), "/a": "zebra" + links("b"), "/b": "zebra"}, "127.0.0.2")
    engine = serve({"/search": Answer(json.dumps({"results": [{"url": site.url}]}), "application/json")})
    result = hunt("zebra", "--search", engine.url)
    assert (result.ends, site.requests) == ({"/": "unread/private-address"}, [])
    assert "--allow-private" in result.err
    assert hunt("zebra", "--search", engine.url, "--allow-private").hits == ["/", "/a"]


def test_behind_a_proxy_too(serve, monkeypatch):
    def lookup(host):
        if host == "firm.example":
            raise socket.gaierror
        return [host]

    monkeypatch.setattr(transport, "lookup", lookup)
    proxy = serve({"http://firm.example/": "zebra" + links("http://127.0.0.2:9/")})
    with longinus.hunt("zebra", "http://firm.example/", proxy=proxy.url, strategy="all") as hits:
        assert [hit.url for hit in hits] == ["http://firm.example/"]
    assert [page.reason for page in hits.summary.problems] == ["private-address"]
    assert not any("127.0.0.2" in seen.path for seen in proxy.requests)
