"""Against a real redis-server."""

import json
import socket
import subprocess
import threading
from contextlib import closing, suppress

import pytest
import redis

from longinus import LonginusError
from tests.command import LONGINUS, hunt, longinus
from tests.servers import free_port, until
from tests.sinks.sending import item, send, zebras


class Server:
    """It writes each entry to disk before it answers, so that what it took outlives kill -9."""

    def __init__(self, program, folder):
        self.port = free_port()
        self.url = f"redis://:hunter2@127.0.0.1:{self.port}/1?stream=hits"
        options = f"--bind 127.0.0.1 --port {self.port} --appendonly yes --appendfsync always --requirepass hunter2"
        self._command = [program, *options.split(), "--dir", folder]
        self.start()

    def client(self):
        return closing(redis.Redis("127.0.0.1", self.port, 1, "hunter2", decode_responses=True, retry=None))

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        until(self._answers)

    def _answers(self):
        with suppress(redis.ConnectionError), self.client() as client:
            return client.ping()

    def kill(self):
        self._process.kill()
        self._process.wait()

    def results(self):
        with self.client() as client:
            return {entry["key"]: json.loads(entry["json"]) for _, entry in client.xrange("hits")}


@pytest.fixture
def server(program, tmp_path):
    running = Server(program("redis-server"), tmp_path)
    yield running
    running.kill()


def test_no_result_is_lost_when_redis_is_killed_midway(serve, server):
    killed, pages = threading.Event(), zebras(40)
    site = serve(pages | {f"/{n}": lambda _: killed.wait(60) and "zebra" for n in range(20, 40)})
    command = [*LONGINUS, "hunt", "zebra", site.url, "--format", "jsonl", "--timeout", "90", "--to", server.url]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        try:
            until(server.results)
            server.kill()
            killed.set()
            with socket.create_server(("127.0.0.1", server.port)) as dead:  # to know that a delivery has failed
                dead.settimeout(60)
                dead.accept()[0].close()
            server.start()
            lines = [json.loads(line) for line in run.communicate(timeout=90)[0].splitlines()]
        finally:
            run.kill()
    hits = {line["id"]: line for line in lines if line["type"] == "hit"}
    assert (run.returncode, len(hits)) == (0, 40)
    assert server.results() == hits


def test_a_long_outage_stops_the_hunt_and_resume_delivers_the_rest(serve, server, monkeypatch):
    monkeypatch.setenv("LONGINUS_SINK_PATIENCE", "0.3")
    site = serve(zebras(10) | {"/9": lambda request: request.hang()})
    server.kill()
    result = hunt("zebra", site.url, "--to", server.url, "--state", "save")
    assert result.status == 2
    assert f"Redis at 127.0.0.1:{server.port}" in result.err
    assert "longinus resume" in result.err
    assert "hunter2" not in result.err
    site.pages = zebras(10)
    server.start()
    assert longinus("resume", "save", "--to", server.url).status == 0
    assert {hit["url"] for hit in server.results().values()} == {site / str(n) for n in range(10)}


def test_refusals_are_not_waited_out(server, monkeypatch):
    monkeypatch.setenv("LONGINUS_SINK_PATIENCE", "inf")
    with pytest.raises(LonginusError, match="Check the user and password") as raised:
        send([server.url.replace("hunter2", "hunter3")], item("a"))
    assert "hunter3" not in str(raised.value)
    with server.client() as client:
        client.set("hits", "no stream")
    with pytest.raises(LonginusError, match="WRONGTYPE"):
        send([server.url], item("a"))
