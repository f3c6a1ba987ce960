"""Runs the user's `login` function in a real browser, and takes over the sign-in that it leaves."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any

from longinus import urls
from longinus.browser.launch import Browser
from longinus.settings import Settings
from longinus.web.client import Client
from longinus.web.cookie_files import SignIn
from longinus.web.cookies import from_devtools, to_devtools
from longinus.web.relay import Relay


def way_out(client: Client, stack: ExitStack) -> tuple[str, ...]:
    """The arguments with which a browser reaches sites as the client does."""
    if not client.proxies:
        return ("--no-proxy-server",)
    relay = stack.enter_context(closing(Relay(client, public_only=False)))
    return f"--proxy-server={relay.url}", "--proxy-bypass-list=<-loopback>"


def log_in(login: Callable[[Any], object], settings: Settings, client: Client, given: SignIn) -> SignIn:
    with ExitStack() as stack:
        arguments = way_out(client, stack)
        browser = stack.enter_context(closing(Browser(settings.max_memory)))
        browser.launch(settings, arguments)
        driver = browser.driver
        driver.execute_cdp_cmd("Storage.setCookies", {"cookies": [to_devtools(each) for each in given.cookies]})
        login(driver)
        # A click on "Sign in" may return before its answer has come.
        time.sleep(settings.wait / 1000)
        parts = urls.split(driver.current_url)
        cookies = [from_devtools(each) for each in driver.execute_cdp_cmd("Storage.getCookies", {})["cookies"]]
        if not parts.host:
            return SignIn(cookies, given.storage)
        local, session = driver.execute_script("return [{...localStorage}, {...sessionStorage}]")
        return SignIn(cookies, given.storage | {parts.origin: local}, {parts.origin: session})
