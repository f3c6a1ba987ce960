"""A public hunt reaches no private address. Here 127.0.0.1 plays the public site, and 127.0.0.2 stays private."""

import json
import socket
from contextlib import suppress
from types import SimpleNamespace

import pytest

import longinus
from longinus.web import transport
from longinus.web.cookies import is_address
from longinus.web.private_hosts import PrivateHosts
from tests.command import hunt
from tests.servers import until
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


@pytest.fixture
def resolver(monkeypatch):
    """Knows the names in `.answers`. It asks a silent server on loopback for any other, until `.give_up()`."""
    real, asked, answers = socket.getaddrinfo, [], {}
    with socket.create_server(("127.0.0.1", 0), backlog=128) as silent:
        address = silent.getsockname()

        def getaddrinfo(host, *arguments, **options):
            if host == "localhost" or is_address(host):
                return real(host, *arguments, **options)
            asked.append(host)
            if host not in answers:
                with suppress(OSError), socket.socket() as query:
                    query.connect(address)
                    query.recv(1)
            if host not in answers:
                raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
            return real(answers[host], *arguments, **options)

        monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
        yield SimpleNamespace(answers=answers, asked=asked, give_up=silent.close)


def test_a_hunt_behind_a_proxy_is_whole_while_the_resolver_is_silent(serve, resolver):
    resolver.answers["wiki.office.example"] = "127.0.0.1"
    script = """fetch('http://wiki.office.example/api').catch(() => {});
        fetch('http://data.example/').then(r => r.text()).then(show)"""
    pages = {f"http://firm.example/{number}": "zebra" for number in range(20)} | {
        "http://firm.example/": links(*range(20), "app", "http://wiki.office.example/"),
        "http://firm.example/app": scripted(script),
        "http://data.example/": Answer("zebra", "text/plain", headers={"Access-Control-Allow-Origin": "*"}),
    }
    proxy = serve(pages)
    with longinus.hunt("zebra", "http://firm.example/", proxy=proxy.url, strategy="all") as hits:
        assert len(list(hits)) == 21
    assert ("http://wiki.office.example/", "private-address") in [
        (each.url, each.reason) for each in hits.summary.problems
    ]
    assert not any("wiki" in seen.path for seen in proxy.requests)
    assert resolver.asked.count("firm.example") == resolver.asked.count("data.example") == 1


def test_what_is_private_while_the_resolver_is_silent(resolver):
    hosts = PrivateHosts()
    private = ["10.0.0.1", "[::1]", "localhost", "intranet", "wiki.corp", "printer.local.", "db.cloud.internal"]
    public = ["93.184.216.34", "[2606:4700::1]", "firm.example", "internal.example", "local.milan.example"]
    assert [host for host in (*public, *private) if hosts.is_private(host)] == private


def test_a_late_answer_still_counts(resolver):
    hosts = PrivateHosts()
    assert not hosts.is_private("slow.example")
    resolver.answers["slow.example"] = "127.0.0.1"
    resolver.give_up()
    until(lambda: hosts.is_private("slow.example"))
    assert resolver.asked == ["slow.example"]
