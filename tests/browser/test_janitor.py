import os
import signal
import subprocess
import sys

import pytest

from longinus.browser import janitor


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
