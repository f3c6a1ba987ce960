"""The real `longinus serve`, and small sites to point it at."""

import json
import os
import re
import subprocess
import threading
import time
from pathlib import Path

import psutil
import urllib3

from tests.command import LONGINUS
from tests.servers import until
from tests.web_server import Answer, links


def gone(processes):
    def is_gone(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))


class Held:
    """A site of `size` pages with a zebra each, and an index. Those from `held` on answer only after `release`."""

    def __init__(self, size, held, index=""):
        self._size, self.held, self._index, self._released = size, held, index, threading.Event()
        self.release = self._released.set

    def __call__(self, request):
        if request.path == "/":
            return self._index + links(*(f"/p{number:03}" for number in range(self._size)))
        if not request.path.startswith("/p"):
            return Answer(status=404)
        if int(request.path[2:]) >= self.held:
            while not (self._released.wait(0.05) or request.site.closed.is_set()):
                pass
        return f"<p>A zebra on {request.path}</p>"


IN_ORDER = {"order": "breadth", "threads": 1, "timeout": 120}


class Server:
    def __init__(self, *flags, **environment):
        self.token = environment.get("LONGINUS_TOKEN")
        self._log = Path(f"server-{time.monotonic_ns()}.log").absolute()
        with self._log.open("w") as log:
            command = [*LONGINUS, "serve", "--port", "0", *flags]
            self.process = subprocess.Popen(command, stderr=log, env=os.environ | environment)
        until(lambda: "Ctrl-C" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.url = re.search(r"(http://\S+)/ ", self.log)[1]

    @property
    def log(self):
        return self._log.read_text()

    def ask(self, method, path, headers=None, **more):
        own = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        headers = own if headers is None else headers
        return urllib3.PoolManager().request(
            method, self.url + path, headers=headers, retries=False, timeout=60, **more
        )

    def start(self, **order):
        reply = self.ask("POST", "/jobs", json=order)
        assert reply.status == 202, reply.data
        return reply.json()["id"]

    def hunt(self, url, keyword="zebra", **options):
        return self.start(kind="hunt", keywords=[keyword], urls=[url], options=options)

    def job(self, job_id):
        return self.ask("GET", f"/jobs/{job_id}").json()

    def ended(self, job_id):
        until(lambda: self.job(job_id)["state"] not in ("queued", "running"))
        return self.job(job_id)

    def lines(self, job_id, after=0):
        return list(map(json.loads, self.ask("GET", f"/jobs/{job_id}/results?after={after}").data.splitlines()))

    def wait_for_hits(self, job_id, hits):
        until(lambda: (self.job(job_id)["summary"] or {}).get("hits") == hits)

    def kill(self):
        self.process.kill()
        self.process.wait()
