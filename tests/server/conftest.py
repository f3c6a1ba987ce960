import shutil
from contextlib import closing

import pytest

from longinus.browser.launch import Browser
from longinus.settings import Settings
from tests.conftest import do_without
from tests.server.browsing import Page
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


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromedriver"):
        do_without("chromedriver")
    with closing(Browser()) as browser:
        browser.launch(Settings(), ("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
        yield browser


@pytest.fixture
def open_page(browser, start):
    """`open_page(*flags, **environment)` gives the page of a new server, at a phone's width."""
    driver, home = browser.driver, browser.driver.current_window_handle

    def opened(*flags, **environment):
        driver.switch_to.new_window("tab")
        page = Page(driver, start(*flags, **environment))
        page.resize(360)
        return page

    yield opened
    for tab in set(driver.window_handles) - {home}:
        driver.switch_to.window(tab)
        driver.close()
    driver.switch_to.window(home)
    assert [
        line for line in driver.execute("getLog", {"type": "browser"})["value"] if line["source"] != "network"
    ] == []
