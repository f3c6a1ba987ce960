import base64
import json
from pathlib import Path

import pytest

import longinus
from tests.command import hunt
from tests.command import longinus as command
from tests.web_server import Answer, links, moved, scripted

BASIC = "Basic " + base64.b64encode(b"ann:s3cret").decode()
FORM = '<h1>Sign in</h1><form method="post" action="/enter"><input name="p" type="password"><button>Go</button></form>'


def members_site(serve, header, value, **pages):
    def only_members(answer):
        return lambda request: answer if value in request.headers.get(header, "") else moved("/login")

    pages = {
        "/": links("static", "app", *pages),
        "/static": "zebra",
        "/app": scripted("fetch('api').then(r => r.text()).then(show)", '<iframe src="frame"></iframe>'),
        "/api": Answer("zebra", "text/plain"),
        "/frame": "giraffe",
    } | {f"/{name}": page for name, page in pages.items()}
    return serve({path: only_members(page) for path, page in pages.items()} | {"/login": FORM})


def cookies_file(value="s3cret"):
    Path("cookies.txt").write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{value}\n")
    return "cookies.txt"


@pytest.mark.parametrize(
    ("header", "value", "flags"),
    [
        ("Authorization", BASIC, ["--auth", "ann:s3cret"]),
        ("X-Key", "s3cret", ["-H", "x-key: s3cret"]),
        ("Cookie", "sid=s3cret", ["-H", "Cookie: sid=s3cret"]),
        ("Cookie", "sid=s3cret", ["--cookies", "cookies.txt"]),
    ],
)
def test_credentials_serve_http_and_browser_and_go_nowhere_else(serve, header, value, flags):
    cookies_file()
    other = serve(lambda _: Answer("x", headers={"Access-Control-Allow-Origin": "*"}), "127.0.0.2")
    leaks = scripted(f"fetch('{other / 'a'}'); fetch('bounce')", f'<iframe src="{other / "b"}"></iframe>')
    site = members_site(serve, header, value, leaks=leaks, bounce=moved(other / "c"))
    result = hunt("-e", "zebra", "-e", "giraffe", site.url, *flags, "--strategy", "shallow", "--state", "s")
    assert result.hits == ["/app", "/app", "/static"]
    assert {"/a", "/b", "/c"} <= {seen.path for seen in other.requests}
    everything = (
        str([seen.headers for seen in other.requests]) + result.out + result.err + Path("s").read_text("latin-1")
    )
    assert "s3cret" not in everything and BASIC[6:] not in everything
    refused = command("resume", "s")
    assert refused.status == 2 and flags[0].replace("-H", "--header") in refused.err
    assert command("resume", "s", *flags).status == 0


def test_another_port_is_another_origin(serve):
    other = serve({"/": "zebra"})
    assert hunt("zebra", serve({"/": links(other.url + "?x")}).url, "--auth", "ann:s3cret").hits == ["/?x"]
    assert not any("Authorization" in seen.headers for seen in other.requests)


def test_a_password_in_a_seed_or_in_the_environment(serve, monkeypatch):
    site = serve({"/": lambda request: "zebra" if request.headers["Authorization"] == BASIC else Answer(status=401)})
    result = hunt("zebra", site.url.replace("//", "//ann:s3cret@"), "--state", "s")
    assert result.hits == ["/"] and "s3cret" not in result.out + Path("s").read_text("latin-1")
    monkeypatch.setenv("LONGINUS_AUTH", "ann:s3cret")
    assert hunt("zebra", site.url).hits == ["/"]


def test_login_with_a_real_driver(serve):
    site = members_site(serve, "Cookie", "sid=1", token=scripted("localStorage.token == 't' && show()"))
    site.pages |= {
        "/enter": moved("/welcome", Set_Cookie="sid=1; HttpOnly"),
        "/welcome": scripted("localStorage.token = 't'"),
    }

    def login(driver):
        driver.get(site / "login")
        driver.find_element("name", "p").send_keys("s3cret")
        driver.find_element("tag name", "button").click()

    hits = longinus.hunt("zebra", site.url, login=login)
    assert sorted(hit.url for hit in hits) == [site / "app", site / "static", site / "token"]
    assert len(site.asked("/enter")) == 1


def test_playwrights_storage_reaches_pages(serve):
    site = serve({"/": scripted("localStorage.token == 't' && show()")})
    state = {"cookies": [], "origins": [{"origin": site.origin, "localStorage": [{"name": "token", "value": "t"}]}]}
    Path("state.json").write_text(json.dumps(state))
    assert hunt("zebra", site.url, "--cookies", "state.json").hits == ["/"]


def test_links_that_sign_out_or_act_are_not_followed(serve):
    harmful = ["/logout", "/users/sign_out", "/post/3/delete", "/x?action=unsubscribe", "/cancel-order?id=1"]
    labelled = '<a href="/bye">Log out</a><a href="/posts/1" data-method="delete">x</a>'
    harmless = ["/help/how-to-delete-your-account", "/cancellation-policy"]
    site = serve(lambda _: links(*harmful, *harmless, "/hop") + labelled)
    result = hunt("zebra", site.url, "--auth", "a:b", "--no-robots", "--no-sitemaps")
    assert {seen.path for seen in site.requests} == {"/", "/hop", *harmless}
    assert (result.summary["reasons"], result.summary["complete"]) == ({"logout": 3, "action": 4}, True)
    assert "/post/3/delete" in hunt("zebra", site.url, "--auth", "a:b", "--follow", "delete").ends
    assert "/logout" in hunt("zebra", site.url).ends


def test_a_sign_in_that_expires_is_reported_and_can_be_renewed(serve):
    def page(request):
        number = int(request.path[1:] or 0)
        valid = request.headers.get("Cookie") == "sid=new" or number < 2
        return "zebra" + links(min(number + 1, 3)) if valid else moved("/login")

    site = serve({"/login": FORM} | dict.fromkeys(["/", "/1", "/2", "/3"], page))
    result = hunt("zebra", site.url, "--cookies", cookies_file("old"), "--state", "s")
    assert (result.hits, result.ends["/2"], result.summary["complete"]) == (["/", "/1"], "unread/login", False)
    assert "expired" in result.err
    resumed = command("resume", "s", "--cookies", cookies_file("new"), "--format", "jsonl")
    assert (resumed.hits, resumed.summary["complete"]) == (["/2", "/3"], True)
