"""A screen for the tests of `longinus login`."""

import os
import shutil
import subprocess
from contextlib import contextmanager

from tests.conftest import do_without
from tests.web_server import Site


@contextmanager
def screen():
    """Gives the environment of a desktop. Its proxy stands in for the hosts that a full browser calls on by itself."""
    if not shutil.which("Xvfb"):
        do_without("Xvfb")
    told, tells = os.pipe()
    command = ["Xvfb", "-displayfd", str(tells), "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x800x24"]
    with subprocess.Popen(command, pass_fds=[tells], stderr=subprocess.DEVNULL) as server, open(told) as display:
        os.close(tells)
        proxy = Site({})
        try:
            proxies = {"http_proxy": proxy.url, "https_proxy": proxy.url, "no_proxy": "localhost,127.0.0.0/8"}
            yield {"DISPLAY": f":{int(display.readline())}", **proxies}
        finally:
            proxy.close()
            server.terminate()
