"""A browser under Selenium as anyone would start it, to compare Longinus with."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil
from selenium import webdriver

from longinus.browser.setup.find import find_browser


@contextmanager
def plain_driver(*arguments: str) -> Iterator[webdriver.Chrome]:
    installation, options = find_browser(), webdriver.ChromeOptions()
    options.binary_location = installation.browser
    sandbox = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    # Nothing but loopback is reached: that alone goes round a proxy.
    for argument in ("--headless", "--proxy-server=127.0.0.1:0", *sandbox, *arguments):
        options.add_argument(argument)
    service = webdriver.ChromeService(installation.driver)
    with webdriver.Chrome(options, service) as driver:
        try:
            yield driver
        finally:
            # Debian starts the headless shell from a script, and the driver would end only that script.
            for process in psutil.Process(service.process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
