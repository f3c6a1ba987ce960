"""`longinus login`. The pages' scripts stand in for the user's typing."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import longinus as api
from longinus.browser.setup import find
from longinus.web.cookie_files import load_cookies
from tests.command import LONGINUS, hunt, longinus
from tests.conftest import do_without
from tests.guide import job
from tests.screen import screen
from tests.servers import until
from tests.software.base import PASSWORD, SECRET
from tests.software.wordpress import WordPress
from tests.web_server import Answer, html, links, moved, scripted

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Xvfb")


@pytest.fixture(scope="module")
def desktop():
    with screen() as environment:
        yield environment


def afterwards(code):
    """After a round trip, by which the browser has told of all that the page did before."""
    return f"fetch('/ping').then(() => {code})"


def intranet(serve):
    """Its provider asks for a password and then for a code."""
    provider, site = serve({}, "127.0.0.2"), serve({})

    def for_members(page):
        return lambda request: page if "member=1" in request.headers.get("Cookie", "") else moved(provider / "password")

    def form(action, code=""):
        return f'<form method="post" action="{action}"></form><script>{code}; document.forms[0].submit()</script>'

    provider.pages = {
        "/password": form("/code", "localStorage.device = 'known'; localStorage.nonce = 1"),
        "/code": Answer(
            html(form(site / "back", "delete localStorage.nonce; sessionStorage.step = 2")),
            headers={"Set-Cookie": "sso=1; HttpOnly; Max-Age=3600"},
        ),
        "/badge": scripted("if (localStorage.device === 'known') show()"),
    }
    keeps = "localStorage.old = 1; localStorage.clear(); localStorage.token = 'tök'; sessionStorage.tab = 't'"
    site.pages = {
        "/": for_members(links("plain", "local", "session", "framed")),
        "/back": Answer(
            html(f"<script>{keeps}; {afterwards('fetch(`/done`)')}</script>"),
            headers={"Set-Cookie": "member=1; HttpOnly"},
        ),
        "/plain": for_members("zebra"),
        "/local": for_members(scripted("if (localStorage.token === 'tök') show()")),
        "/session": for_members(scripted("if (sessionStorage.tab) show()")),
        "/framed": for_members(f'<iframe src="{provider / "badge"}"></iframe>'),
    }
    return site, provider


@contextmanager
def logging_in(desktop, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*LONGINUS, *arguments], env=os.environ | desktop, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def is_private(path):
    return Path(path).stat().st_mode & 0o777 == 0o600


@pytest.mark.addresses
def test_the_job_of_the_guide_with_a_second_step_on_another_origin(serve, desktop):
    site, provider = intranet(serve)
    login, search = job("Search an intranet", {"intranet.example.com": site.url, "Acme": "zebra"})
    Path(login[-1]).write_text("an older sign-in")
    Path(login[-1]).chmod(0o644)
    with logging_in(desktop, *login) as process:
        until(lambda: site.asked("/done") or process.poll() is not None, 120)
        said = process.communicate("\n", 120)[1]
    assert process.returncode == 0 and "Saved 2 cookies and the storage of 2 origins" in said
    assert is_private(login[-1])
    saved = load_cookies(login[-1])
    assert saved.storage == {site.origin: {"token": "tök"}, provider.origin: {"device": "known"}}
    assert saved.session_storage == {site.origin: {"tab": "t"}, provider.origin: {"step": "2"}}
    result = hunt(*search[1:])
    assert result.hits == ["/framed", "/local", "/plain", "/session"] and result.summary["complete"]


_MEMBERS_ONLY = f"""<?php
add_action('template_redirect', fn () => is_user_logged_in() || auth_redirect());
add_action('login_footer', fn () => print "<script>
    user_login.value = 'warden'; user_pass.value = '{PASSWORD}'; loginform.submit()</script>");
add_action('wp_footer', fn () => touch(ABSPATH . 'welcomed'));
"""


@pytest.mark.long
def test_the_job_of_the_guide_on_wordpress(desktop):
    if not WordPress.is_installed():
        do_without(WordPress.name)
    with WordPress(articles=5) as site:
        site.write("site/wp-content/mu-plugins/members.php", _MEMBERS_ONLY)
        login, search = job("Search an intranet", {"intranet.example.com": site.url, "Acme": SECRET})
        with logging_in(desktop, *login) as process:
            until((site.folder / "site" / "welcomed").exists, 120)
            process.communicate("\n", 120)
        before = site.content()
        assert "/rota/" in hunt(*search[1:], "--no-offsite-documents").hits
        assert site.content() == before


def test_nothing_is_lost_when_the_window_closes(serve, desktop, monkeypatch):
    last_words = f"document.cookie = 'last=1'; localStorage.last = 1; sessionStorage.last = 2; {afterwards('close()')}"
    site = serve({"/": Answer(html(f"<script>{last_words}</script>"), headers={"Set-Cookie": "member=1; HttpOnly"})})
    for name, value in desktop.items():
        monkeypatch.setenv(name, value)
    path = api.login(site.url, "in.json")
    saved = load_cookies(path)
    assert sorted(cookie.name for cookie in saved.cookies) == ["last", "member"] and is_private(path)
    assert (saved.storage, saved.session_storage) == ({site.origin: {"last": "1"}}, {site.origin: {"last": "2"}})
    needed = {"name", "value", "domain", "path", "expires", "httpOnly", "secure", "sameSite"}  # by Playwright
    assert [set(cookie) for cookie in json.loads(path.read_text())["cookies"]] == [needed] * 2


@pytest.mark.long
def test_a_sign_in_that_is_given_up_leaves_the_older_one(serve, desktop):
    site = serve({"/": "Sign in"})
    Path("in.json").write_text("older")
    with logging_in(desktop, "login", site.url, "-o", "in.json") as process:
        until(lambda: site.asked("/"), 120)
        assert "no cookie and no storage" in process.communicate("\n", 120)[1] and process.returncode == 2
    with logging_in(desktop, "login", site.url, "-o", "in.json") as process:
        until(lambda: len(site.asked("/")) > 1, 120)
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 130
    assert os.listdir() == ["in.json"] and Path("in.json").read_text() == "older"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "Name one file"),
        ("-o a -o b", "Name one file"),
        ("-o .", "no plain file"),
        ("-o nowhere/in.json", "Cannot write nowhere/in.json"),
        ("-o in.json", "There is no screen"),
    ],
)
def test_it_refuses_before_the_user_has_signed_in(serve, flags, message, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    site = serve({})
    result = longinus("login", site.url, *flags.split(), env=dict(os.environ))
    assert (result.status, site.requests, os.listdir()) == (2, [], []) and message in result.err


def test_a_headless_shell_is_refused(serve, desktop, monkeypatch):
    site, shell = serve({}), shutil.which("chromium-headless-shell")
    monkeypatch.setenv("DISPLAY", desktop["DISPLAY"])
    monkeypatch.delenv("LONGINUS_BROWSER", raising=False)
    monkeypatch.setattr(find, "_browsers", lambda: iter(["/usr/bin/chromium-headless-shell"]))
    with pytest.raises(api.LonginusError, match="only a headless shell"):
        api.login(site.url, "in.json")
    if shell:
        with pytest.raises(api.LonginusError, match="is a headless shell"):
            api.login(site.url, "in.json", browser=shell)
    assert not site.requests
