from tests.command import hunt
from tests.web_server import Answer, links, moved, scripted


def test_many_ways_to_one_page_request_it_once(serve):
    olds = [f"/old{n}" for n in range(10)]
    site = serve({"/": links(*olds, "new"), "/new": "zebra"} | dict.fromkeys(olds, moved("/new")))
    result = hunt("zebra", site.url)
    assert result.hits == ["/new"]
    assert [result.ends[old] for old in olds] == ["redirect"] * 10
    assert len(site.asked("/new")) == 1


def test_a_detour_that_sets_a_cookie(serve):
    def public_only(request):
        name = request.path[1:]
        return (
            "zebra" if f"{name}=1" in request.headers.get("Cookie", "") else moved("/gate", Set_Cookie=f"from={name}")
        )

    def gate(request):
        name = request.headers["Cookie"].split("from=")[1][0]
        return moved(f"/{name}", Set_Cookie=f"{name}=1")

    site = serve({"/": links("a", "b"), "/a": public_only, "/b": public_only, "/gate": gate})
    result = hunt("zebra", site.url, "--threads", 1)
    assert (result.hits, result.summary["complete"]) == (["/a", "/b"], True)


def test_a_redirect_that_only_adds_what_we_drop_is_no_loop(serve):
    site = serve(lambda request: "zebra" if "jsessionid" in request.path else moved("/;jsessionid=1"))
    assert hunt("zebra", site.url, "--no-robots").ends == {"/": "read"}


def test_loops_and_long_chains(serve):
    chains = {
        f"/{name}{n}": moved(f"/{name}{n + 1}") for name, length in (("ok", 20), ("long", 21)) for n in range(length)
    }
    site = serve(
        {"/": links("ping", "ok0", "long0"), "/ping": moved("/pong"), "/pong": moved("/ping"), "/ok20": "zebra"}
    )
    site.pages |= chains
    result = hunt("zebra", site.url)
    assert result.hits == ["/ok20"]
    assert result.ends["/ping"] == result.ends["/long0"] == "unread/redirect-loop"


def test_the_gate_is_asked_before_each_step(serve):
    other = serve({"/": "zebra"}, "127.0.0.2")
    site = serve(
        {
            "/robots.txt": Answer("User-agent: *\nDisallow: /private", "text/plain"),
            "/": links("a", "b", "c"),
            "/a": moved(other.url),
            "/b": moved("/private"),
            "/c": moved("/skipped"),
        }
    )
    result = hunt("zebra", site.url, "--exclude", "skipped")
    assert result.summary["reasons"] == {"scope": 1, "filter": 1, "robots": 1}
    assert not other.requests and not site.asked("/private") and not site.asked("/skipped")


def test_a_seed_takes_its_scope_after_its_redirects(serve):
    new = serve({"/home": links("next"), "/next": "zebra"}, "127.0.0.2")
    refresh = Answer(f'<meta http-equiv="refresh" content="0; url={new / "home"}">')
    old = serve(
        {"/": moved(new / "home", 301), "/refresh": refresh, "/script": scripted(f"location = '{new / 'home'}'")}
    )
    for path in ("", "refresh", "script"):
        result = hunt("zebra", old / path, "--include", "next")
        assert result.hits == ["/next"]
        assert "moved to another site" in result.err


def test_a_page_that_a_script_cannot_replace_is_read(serve):
    site = serve(
        {
            "/": links("download", "away"),
            "/download": scripted("show(); location = 'file.zip'"),
            "/away": scripted("location = 'http://127.0.0.2:9/'; show()"),
            "/file.zip": Answer(b"\x1f\x8b\0\0", "application/gzip"),
        }
    )
    assert hunt("zebra", site.url).hits == ["/away", "/download"]


def test_a_bare_seed_falls_back_to_http(serve):
    site = serve({"/": links("a"), "/a": "zebra"})
    result = hunt("zebra", f"127.0.0.1:{site.port}")
    assert (result.ends, result.summary["complete"]) == ({"/": "read", "/a": "read"}, True)
    assert result.lines("hit")[0]["seed"] == site.url


def test_a_bare_seed_with_credentials_does_not(serve):
    site = serve({"/": "zebra"})
    assert hunt("zebra", f"127.0.0.1:{site.port}", "--auth", "a:b", "--retries", 0).status == 2
    assert not site.requests


def test_what_a_page_showed_before_its_script_sent_it_on(serve):
    leave = "<script>setTimeout(() => location = '%s', 400)</script>"
    pages = {"/hit": "zebra" + leave % "new", "/links": links("kept") + leave % "new", "/stays": leave % "nothing"}
    site = serve({"/": links(*pages), "/new": "other", "/kept": "zebra", "/nothing": Answer(status=204)} | pages)
    result = hunt("zebra", site.url)
    assert (result.hits, [result.ends[path] for path in pages]) == (["/hit", "/kept"], ["read", "redirect", "read"])
