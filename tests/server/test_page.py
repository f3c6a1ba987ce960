"""The page at `/`, in a real browser."""

from contextlib import closing

import pytest

from longinus.browser.launch import Browser
from longinus.settings import Settings
from tests.server.running import Held
from tests.servers import until
from tests.web_server import Answer, html

MARKUP = "&lt;img src=x onerror=alert(1)&gt;"


@pytest.fixture
def driver(program):
    program("chromedriver")
    with closing(Browser()) as browser:
        browser.launch(Settings(), ("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
        yield browser.driver


@pytest.mark.parametrize("token", ["", "secret"])
def test_start_watch_and_open_the_report(token, driver, start, serve):
    pages = Held(4, held=2)
    odd = Answer(html(f"zebra {MARKUP}", title=MARKUP))
    site = serve(lambda request: odd if request.path == "/p000" else pages(request))
    server = start("--allow-private", LONGINUS_TOKEN=token)

    def shown(name):
        return until(lambda: (found := driver.find_element("id", name)).is_displayed() and found)

    def hits():
        return driver.find_elements("css selector", "#hits li")

    driver.get(server.url)
    if token:
        shown("token").send_keys("wrong\n")
        shown("wrong")
        shown("token").clear()
        shown("token").send_keys(f"{token}\n")
    shown("keywords").send_keys("zebra")
    shown("urls").send_keys("/etc")
    shown("start").click()
    assert "not a web address" in shown("refusal").text
    shown("urls").clear()
    shown("urls").send_keys(site.url)
    shown("start").click()
    until(lambda: len(hits()) == 2 and shown("state").text == "Running")
    assert shown("hits").text.count("<img src=x") >= 2 and not driver.find_elements("tag name", "img")

    if token:
        shown("cancel").click()
    else:
        pages.release()
    until(lambda: shown("state").text == ("Stopped" if token else "Complete"))
    driver.refresh()
    until(lambda: len(hits()) == (2 if token else 4))

    shown("report").click()
    until(lambda: len(driver.window_handles) == 2)
    driver.switch_to.window(driver.window_handles[1])
    until(lambda: driver.find_elements("id", "verdict"))
    assert ("2 hits on 2 pages" if token else "4 hits on 4 pages") in shown("verdict").text
    assert shown("verdict").value_of_css_property("display") == "flex"  # its style and its script are let through
    shown("filter").send_keys("p001")
    until(lambda: driver.find_element("id", "status").text)
