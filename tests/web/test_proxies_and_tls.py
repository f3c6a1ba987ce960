import socket
import ssl
import subprocess
import time
from pathlib import Path

import pytest
import trustme

from tests.command import hunt
from tests.servers import free_port
from tests.web_server import Answer, javascript, links, scripted

PAGES = {
    "/": links("static", "app"),
    "/static": "zebra",
    "/app": scripted("", '<script defer src="app.js"></script>'),
    "/app.js": javascript("fetch('api').then(r => r.text()).then(show)"),
    "/api": Answer("zebra", "text/plain"),
}


@pytest.fixture
def tls():
    """A server's context. Its issuer's certificate is in ca.pem."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path("ca.pem")
    return context


@pytest.fixture
def tinyproxy(program):
    processes = []

    def start():
        port = free_port()
        # It reaches servers from an address of its own, by which they know it.
        Path(f"{port}.conf").write_text(
            f"Port {port}\nListen 127.0.0.1\nBind 127.0.0.9\nBasicAuth ann s3cret\nLogLevel Connect\n"
        )
        with open(f"{port}.log", "w") as log:
            processes.append(
                subprocess.Popen([program("tinyproxy"), "-d", "-c", f"{port}.conf"], stdout=log, stderr=log)
            )
        for _ in range(200):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        return f"http://ann:s3cret@127.0.0.1:{port}", Path(f"{port}.log")

    yield start
    for process in processes:
        process.kill()
        process.wait()


def only_by_proxy(request):
    return (
        PAGES.get(request.path, Answer(status=404)) if request.client_address[0] == "127.0.0.9" else Answer(status=403)
    )


def test_a_certificate_error_says_what_to_do(serve, tls, monkeypatch):
    site = serve(PAGES, tls=tls)
    result = hunt("zebra", site.url)
    assert (result.ends, result.status) == ({"/": "unread/tls"}, 2)
    assert "issuer" in result.err and "--insecure" in result.err
    assert hunt("zebra", f"127.0.0.1:{site.port}").ends == {"/": "unread/tls"}
    insecure = hunt("zebra", site.url, "--insecure", "--quiet")
    assert (insecure.hits, insecure.err) == (["/app", "/static"], "")
    monkeypatch.setenv("SSL_CERT_FILE", "ca.pem")
    trusted = hunt("zebra", site.url)
    assert (trusted.hits, trusted.summary["complete"]) == (["/app", "/static"], True)
    assert "mismatch" in hunt("zebra", f"https://localhost:{site.port}/").err


@pytest.mark.addresses
@pytest.mark.parametrize("secure", [False, True])
def test_http_and_browser_go_through_the_proxy(serve, tinyproxy, tls, secure):
    site = serve(only_by_proxy, tls=tls if secure else None)
    result = hunt("zebra", site.url, "--proxy", tinyproxy()[0], "--insecure", "--state", "s")
    assert (result.hits, result.summary["complete"]) == (["/app", "/static"], True)
    assert not any("Proxy-Authorization" in seen.headers for seen in site.requests)
    assert "s3cret" not in result.out + result.err + Path("s").read_text("latin-1")


@pytest.mark.addresses
def test_the_environments_proxy_and_its_exceptions(serve, tinyproxy, monkeypatch):
    site = serve(only_by_proxy)
    monkeypatch.setenv("http_proxy", tinyproxy()[0])
    assert hunt("zebra", site.url).hits == ["/app", "/static"]
    monkeypatch.setenv("NO_PROXY", "example.com, 127.0.0.0/8")
    assert hunt("zebra", site.url).ends == {"/": "unread/blocked"}


@pytest.mark.addresses
def test_proxies_take_turns(serve, tinyproxy):
    (one, one_log), (two, two_log) = tinyproxy(), tinyproxy()
    assert hunt("zebra", serve(only_by_proxy).url, "--proxy", one, "--proxy", two).hits == ["/app", "/static"]
    assert "GET" in one_log.read_text() and "GET" in two_log.read_text()


@pytest.mark.parametrize("secure", [False, True])
def test_a_wrong_password_is_named_and_not_shown(serve, tinyproxy, tls, secure):
    site = serve(only_by_proxy, tls=tls if secure else None)
    result = hunt("zebra", site.url, "--proxy", tinyproxy()[0].replace("s3cret", "wr0ng"), "--retries", 0)
    assert result.status == 2 and "proxy" in result.err and "password" in result.err
    assert "wr0ng" not in result.out + result.err
