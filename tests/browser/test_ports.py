"""No other user of the machine gets at a hunt's browser, driver or relay."""

import os
import socket
import subprocess
import sys
import time
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from longinus.browser import ports
from longinus.browser.devtools import DevTools
from longinus.browser.launch import Browser
from longinus.settings import Settings
from longinus.web.relay import Relay

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets us close them")

ASK_RELAY = """import os, socket, sys
os.setuid(int(sys.argv[1]))
with socket.socket() as relay:
    relay.connect(("127.0.0.1", int(sys.argv[2])))
    relay.sendall(f"CONNECT 127.0.0.1:{sys.argv[3]} HTTP/1.1\\r\\n\\r\\n".encode())
    print(relay.recv(12))"""


@pytest.fixture
def browser():
    with closing(Browser()) as started:
        yield started


def listeners(browser):
    driver = psutil.Process(browser._drivers[-1].pid)
    family = (driver, *driver.children(recursive=True))
    return {each.pid for each in family if any(one.status == psutil.CONN_LISTEN for one in each.net_connections())}


def may_close_ports():
    """A container's filter of system calls may forbid it."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        child = subprocess.Popen(["sleep", "60"], pass_fds=[server.fileno()])
    try:
        ports.stop_listening(child.pid)
    except OSError:
        return False
    finally:
        child.kill()
        child.wait()
    return True


def call(devtools, method, **params):
    return devtools.answer(devtools.ask(method, params), time.monotonic() + 20)


def test_a_hunts_browser_has_no_port_and_its_driver_answers_nobody(browser):
    browser.launch_for_tabs(Settings())
    driver = psutil.Process(browser._drivers[-1].pid)
    assert listeners(browser) <= {driver.pid}
    assert driver.status() == psutil.STATUS_STOPPED
    tab, other = DevTools(browser.switchboard, 20), DevTools(browser.switchboard, 20)
    context = call(tab, "Target.createBrowserContext", disposeOnDetach=True)["browserContextId"]
    assert call(other, "Target.getBrowserContexts")["browserContextIds"] == [context]
    tab.close()
    assert call(other, "Target.getBrowserContexts")["browserContextIds"] == []


def test_the_driver_for_a_login_works_without_any_port(browser):
    if not may_close_ports():
        pytest.skip("this machine forbids pidfd_getfd")
    browser.launch(Settings())
    assert not listeners(browser)
    browser.driver.get("data:text/html,<title>Sign in</title>")
    assert browser.driver.title == "Sign in"


def test_a_browser_whose_pipes_are_out_of_reach_gets_a_port_and_a_warning(browser, monkeypatch, caplog):
    def refuse(_):
        raise PermissionError("not ours")

    monkeypatch.setattr(ports, "open_pipes", refuse)
    browser.launch_for_tabs(Settings())
    assert "Chrome" in call(DevTools(browser.switchboard, 20), "Browser.getVersion")["product"]
    assert "other users" in caplog.text


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root can be another user")
@pytest.mark.parametrize(("user", "is_served"), [(0, True), (65534, False)])
def test_the_relay_serves_only_our_own_user(user, is_served):
    client = SimpleNamespace(proxy_for=lambda *_: None)
    with socket.create_server(("127.0.0.1", 0)) as site, closing(Relay(client, public_only=False)) as relay:
        arguments = (user, relay.url.rpartition(":")[2], site.getsockname()[1])
        done = subprocess.run([sys.executable, "-c", ASK_RELAY, *map(str, arguments)], capture_output=True, timeout=30)
    assert (b"HTTP/1.1 200" in done.stdout) == is_served
    assert done.returncode == 0 or b"ConnectionResetError" in done.stderr
