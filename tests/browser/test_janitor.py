import os
import signal
import subprocess
import sys

import pytest
from selenium.webdriver.chromium.service import ChromiumService

from longinus import LonginusError
from longinus.browser import janitor
from longinus.browser.launch import Browser
from longinus.settings import Settings


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_it_ends_a_driver_that_it_was_never_told_of_and_nothing_else():
    def sleeper(folder):
        return subprocess.Popen(["sleep", "60"], env=os.environ | {"TMPDIR": folder}, start_new_session=True)

    command = [sys.executable, "-I", "-S", janitor.__file__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        folder = process.stdout.readline().strip()
        driver, stranger = sleeper(folder), sleeper(folder + "x")
    try:
        assert driver.wait(10) == -signal.SIGKILL
        assert stranger.poll() is None
        assert not os.path.exists(folder)
    finally:
        for each in (driver, stranger):
            each.kill()
            each.wait()


def test_no_driver_is_started_once_the_janitor_has_gone(monkeypatch):
    monkeypatch.setattr(ChromiumService, "_start_process", lambda *_: pytest.fail("a driver was started"))
    browser = Browser()
    browser.close()
    with pytest.raises(LonginusError, match="closed meanwhile"):
        browser.launch(Settings())
