import http.client
import http.server
import threading
import time
from dataclasses import replace

import pytest

from longinus.web import cookies
from longinus.web.cookies import Cookie, Jar, from_devtools, to_devtools


def jar_with(url, *headers):
    jar = Jar()
    jar.receive(url, list(headers))
    return jar


@pytest.mark.parametrize(
    ("source", "header", "target", "sent"),
    [
        ("http://a.test/", "k=v", "http://a.test:8080/x", "k=v"),
        ("http://a.test/", "k=v", "http://www.a.test/", None),
        ("http://www.a.test/", "k=v; Domain=.A.test", "http://x.y.a.test/", "k=v"),
        ("http://www.a.test/", "k=v; Domain=a.test", "http://nota.test/", None),
        ("http://nota.test/", "k=v; Domain=a.test", "http://a.test/", None),
        ("http://a.test/", "k=v; Domain=www.a.test", "http://www.a.test/", None),
        ("http://a.co.uk/", "k=v; Domain=co.uk", "http://a.co.uk/", None),
        ("http://a.github.io/", "k=v; Domain=github.io", "http://b.github.io/", None),
        ("http://github.io/", "k=v; Domain=github.io", "http://github.io/", "k=v"),
        ("http://github.io/", "k=v; Domain=github.io", "http://b.github.io/", None),
        ("http://localhost:1/", "k=v; Domain=localhost", "http://localhost:2/", "k=v"),
        ("http://127.0.0.1/", "k=v; Domain=127.0.0.1", "http://127.0.0.1/", "k=v"),
        ("http://127.0.0.1/", "k=v; Domain=0.0.1", "http://127.0.0.1/", None),
        ("http://[::1]:1/", "k=v; Secure", "http://[::1]:2/", "k=v"),
        ("http://127.0.0.1/", "k=v; Secure", "http://127.0.0.1/", "k=v"),
        ("http://a.localhost/", "k=v; Secure", "http://a.localhost/", "k=v"),
        ("https://a.test/", "k=v; Secure", "http://a.test/", None),
        ("http://a.test/", "k=v; Secure", "https://a.test/", None),
        ("http://a.test/d/page?x=/y", "k=v", "http://a.test/d", "k=v"),
        ("http://a.test/d/page", "k=v", "http://a.test/dd", None),
        ("http://a.test/d/page", "k=v; Path=x", "http://a.test/", None),
        ("http://a.test/d/page", "k=v; path = /", "http://a.test", "k=v"),
        ("http://a.test/", ' k = "a=b, c" ;HttpOnly', "http://a.test/", 'k="a=b, c"'),
        ("http://a.test/", "bare", "http://a.test/", "bare"),
        ("http://a.test/", "k=", "http://a.test/", "k="),
        ("http://a.test/", "k=v;\r\n Path=/", "http://a.test/", "k=v"),
        ("http://a.test/", "k=v\r\nX: y", "http://a.test/", None),
        ("http://a.test/", "k=" + "v" * 4096, "http://a.test/", None),
        ("https://a.test/", "__Host-k=v; Secure; Path=/", "https://a.test/", "__Host-k=v"),
        ("https://a.test/", "__Host-k=v; Secure; Path=/; Domain=a.test", "https://a.test/", None),
        ("https://a.test/", "__Secure-k=v", "https://a.test/", None),
        ("http://a.test/", "k=v", "http://[broken/", None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_where_a_cookie_goes(source, header, target, sent):
    assert jar_with(source, header).header(target) == sent


def test_longer_paths_come_first_then_older_cookies():
    jar = jar_with("http://www.a.test/", "a=1; Domain=a.test", "b=1", "c=1; Path=/d", "a=2; Domain=a.test")
    assert jar.header("http://www.a.test/d/e") == "c=1; a=2; b=1"


@pytest.mark.parametrize(
    "attribute",
    [
        "Max-Age=0",
        "Max-Age=-1; Expires=Fri, 01 Jan 2100 00:00:00 GMT",
        "Expires=Thu, 01-Jan-70 00:00:01 GMT",
        "expires=Wed, 31 Dec 1969 23:59:59 GMT",
        "Expires=Mon, 01 Jan 0001 00:00:00 GMT",
        "Max-Age=soon; Expires=Sun Nov  6 08:49:37 1994",
    ],
)
def test_deletion(attribute):
    assert jar_with("http://a.test/", "k=v", f"k=; {attribute}").all() == []


def test_expiry(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1e9)
    jar = jar_with(
        "http://a.test/", "a=1; Max-Age=5", "b=1; Expires=09 Sep 2001 01:47:40", "c=1; Expires=31 Feb 2002 1:1:1"
    )
    jar.receive("http://a.test/", ["d=1; Max-Age=" + "9" * 900])
    assert [c.expires for c in jar.all()] == [1e9 + 5, 1e9 + 60, None, 1e9 + 400 * 86400]
    monkeypatch.setattr(time, "time", lambda: 1e9 + 5)
    assert jar.header("http://a.test/") == "b=1; c=1; d=1"
    assert [c.name for c in jar.for_host("a.test")] == ["b", "c", "d"]


def test_http_cannot_replace_a_secure_cookie():
    jar = jar_with("https://a.test/", "k=real; Secure")
    jar.receive("http://a.test/", ["k=other", "k=; Max-Age=0"])
    assert jar.header("https://a.test/") == "k=real"


def test_a_flood_keeps_the_sign_in_and_the_newest():
    jar = jar_with("http://a.test/", "session=1; HttpOnly", *(f"k{n}=1" for n in range(500)))
    assert [c.name for c in jar.all()] == ["session", *(f"k{n}" for n in range(501 - cookies.MAX_PER_DOMAIN, 500))]


def test_only_real_changes_count():
    jar, cookie = Jar(), Cookie("k", "v", "a.test", expires=time.time() + 99)
    jar.put(cookie)
    assert (jar.version, jar.take_changes()) == (1, {("a.test", True, "/", "k"): cookie})
    jar.put(replace(cookie, expires=cookie.expires + 1e-4))
    jar.drop(("a.test", False, "/", "k"))
    assert (jar.version, jar.take_changes()) == (1, {})
    jar.drop(cookie.key)
    assert (jar.version, jar.take_changes()) == (2, {cookie.key: None})


def test_for_host_covers_the_registered_domain():
    jar = Jar()
    for domain in ("a.co.uk", "api.a.co.uk", "b.co.uk", "127.0.0.1", "127.1.0.1", "::1", "localhost"):
        jar.put(Cookie("k", "v", domain))
    assert [c.domain for c in jar.for_host("www.a.co.uk")] == ["a.co.uk", "api.a.co.uk"]
    for host in ("127.0.0.1", "[::1]", "localhost"):
        assert [c.domain for c in jar.for_host(host)] == [host.strip("[]")]


def test_threads_lose_nothing():
    jar = Jar()

    def work(thread):
        for n in range(200):
            jar.receive(f"http://h{n % 3}.test/", [f"t{thread}={n}"])
            jar.header("http://h0.test/")
            jar.all()

    threads = [threading.Thread(target=work, args=(n,)) for n in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (jar.version, sorted(c.value for c in jar.all())) == (800, sorted(["197", "198", "199"] * 4))


def test_a_server_gets_back_the_bytes_that_it_sent():
    values = ["é→à".encode(), b"caf\xe9"]

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(200)
            for n, value in enumerate(values):
                self.send_header("Set-Cookie", f"k{n}={value.decode('latin-1')}")
            self.end_headers()
            self.wfile.write(self.headers["Cookie"].encode("latin-1"))

    jar = Jar()
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        for _ in range(2):
            threading.Thread(target=server.handle_request).start()
            client = http.client.HTTPConnection(*server.server_address)
            client.request("GET", "/", headers={"Cookie": jar.header("http://127.0.0.1/") or ""})
            with client.getresponse() as reply:
                jar.receive("http://127.0.0.1/", reply.headers.get_all("Set-Cookie"))
                echo = reply.read()
    assert echo == b"k0=%s; k1=%s" % tuple(values)
    assert jar.all()[0].value == "é→à"


@pytest.mark.parametrize(
    ("cookie", "domain"),
    [
        (Cookie("k", "é", "a.test"), "a.test"),
        (Cookie("k", "v", "a.test", "/d", False, True, True, "None", 4e9), ".a.test"),
        (Cookie("k", "v", "::1"), "[::1]"),
    ],
)
def test_devtools_there_and_back(cookie, domain):
    param = to_devtools(cookie)
    assert param["domain"] == domain
    assert from_devtools({"expires": -1, "session": cookie.expires is None} | param) == cookie


@pytest.mark.parametrize("fault", [{"value": " v"}, {"value": "a;b"}, {"name": "a=b"}, {"path": "/" + "é" * 200}])
def test_the_jar_holds_nothing_that_the_browser_would_refuse(fault):
    jar = Jar()
    jar.put(replace(Cookie("k", "v", "a.test"), **fault))
    assert (jar.all(), jar.version) == ([], 0)
