import os
import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.guide import session

PRACTICE = Path(__file__).parents[1] / "examples" / "guide"
HOST = "localhost:8765"


@pytest.fixture
def host():
    """The practice site, served as the guide has it, but on a free port."""
    shutil.copytree(PRACTICE, ".", dirs_exist_ok=True)
    handler = partial(SimpleHTTPRequestHandler, directory=Path("public").absolute())
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        host = f"127.0.0.1:{server.server_port}"
        Path("firms.csv").write_text(Path("firms.csv").read_text().replace(HOST, host))
        yield host
        server.shutdown()


def steady(printed):
    """Without what differs between runs: the time, the order in which pages are done, and warnings on the machine."""
    lines = re.sub(r"in [\d.]+ s\.", "in a moment.", printed).splitlines()
    return sorted(line for line in lines if not line.startswith("longinus: "))


@pytest.mark.unix
def test_each_command_prints_what_the_guide_shows(host, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    status = 0
    assert len(session()) > 10
    for command, shown in session():
        script = f"(exit {status}); {command.replace(HOST, host)} 2>&1"
        done = subprocess.run(["sh", "-c", script], stdout=subprocess.PIPE, encoding="utf-8-sig", timeout=120)
        assert steady(done.stdout.replace(host, HOST)) == steady(shown), command
        status = done.returncode
    assert Path("gate.xml").read_text("utf-8").count('name="public/contact.html:5: ') == 1
