"""A `Cookie` header is the start of the hunt's cookies."""

from pathlib import Path

import pytest

from longinus.model import UsageError
from longinus.settings import Settings
from longinus.web.access import credentials, pasted_cookies
from longinus.web.cookies import Jar
from tests.command import hunt, longinus
from tests.web_server import Answer, html, links, scripted

SITE = "https://www.firm.example/"


def jar_with(header, jar=None):
    jar = jar or Jar()
    for cookie in pasted_cookies(credentials(Settings(header=(f"Cookie: {header}",)), ["https://firm.example/"])):
        jar.put(cookie)
    return jar


@pytest.mark.parametrize(
    ("set_cookie", "path", "sent"),
    [
        ("sid=new; Path=/", "", "sid=new; theme=dark"),
        ("sid=new; Path=/; Domain=firm.example", "", "theme=dark; sid=new"),
        ("sid=new; Path=/app", "app/a", "sid=new; theme=dark"),
        ("sid=new; Path=/forum", "app/a", "sid=old; theme=dark"),
        ("sid=; Path=/; Domain=firm.example; Max-Age=0", "", "theme=dark"),
        ("other=1; Path=/", "", "sid=old; theme=dark; other=1"),
        ("sid=new; Path=/; Domain=elsewhere.example", "", "sid=old; theme=dark"),
    ],
)
def test_it_gives_way_to_what_the_site_sets(set_cookie, path, sent):
    jar = jar_with("sid=old; theme=dark")
    jar.receive(SITE, [set_cookie])
    assert jar.header(SITE + path) == sent


def test_it_replaces_what_an_earlier_run_saved():
    jar = Jar()
    jar.receive(SITE, ["sid=guest; Path=/; Domain=firm.example"])
    assert jar_with("sid=member", jar).header(SITE) == "sid=member"


def test_it_goes_to_the_typed_origin_and_its_www_form_alone():
    header = '__Host-sid=a=b; json={"a": 1}; bare'
    jar = jar_with(header)
    assert jar.header(SITE) == jar.header("https://firm.example/a") == header
    for other in ("http://www.firm.example/", "https://www.firm.example:8443/", "https://files.firm.example/"):
        assert jar.header(other) is None


def test_one_that_no_browser_would_keep_is_refused_without_its_value():
    with pytest.raises(UsageError, match="'sid' of the Cookie header") as caught:
        jar_with("sid=" + "s3cret" * 1000)
    assert "s3cret" not in str(caught.value)


def test_a_session_that_is_renewed_by_pages_and_by_scripts(serve):
    session = ["s3cret0"]

    def renewing(body, kind="text/html"):
        def answer(request):
            if request.headers.get("Cookie") != f"sid={session[-1]}":
                return "For members"
            session.append(f"s3cret{len(session)}")
            return Answer(body, kind, headers={"Set-Cookie": f"sid={session[-1]}; Path=/"})

        return answer

    twice = "fetch('api').then(() => fetch('api')).then(r => r.text()).then(show)"
    site = serve(
        {
            "/": scripted(twice, links("next")),
            "/api": renewing("zebra", "text/plain"),
            "/next": renewing(html(links("last"))),
            "/last": renewing(html("zebra")),
        }
    )
    assert hunt("zebra", site.url, "-H", "Cookie: sid=s3cret0", "--state", "s").hits == ["/", "/last"]
    assert b"s3cret" not in Path("s").read_bytes()
    assert longinus("resume", "s").status == 2


def test_scripts_see_it_and_another_port_does_not(serve):
    cors = {"Access-Control-Allow-Credentials": "true"}
    other = serve(lambda request: Answer("zebra", headers=cors | {"Access-Control-Allow-Origin": site.origin}))
    script = f"""document.cookie.includes('sid=') &&
        fetch('{other / "api"}', {{credentials: 'include'}}).then(r => r.text()).then(show)"""
    site = serve({"/": scripted(script, f'<iframe src="{other / "frame"}"></iframe>' + links(other / "page"))})
    result = hunt("zebra", site.url, "-H", "Cookie: sid=s3cret")
    assert {"/api", "/frame", "/page"} <= {seen.path for seen in other.requests}
    assert "/" in result.hits and "s3cret" not in str([dict(seen.headers) for seen in other.requests])
