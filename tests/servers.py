"""A real PostgreSQL and a real Dask cluster, on loopback."""

import contextlib
import glob
import itertools
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PASSWORD = "hunter2"


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def postgres_programs():
    """Their folder, or None. Debian keeps it off the PATH. It is started and crashed in Unix's ways."""
    if os.name != "posix":
        return None
    found = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Postgres:
    def __init__(self):
        self._programs, self.port, self._names = postgres_programs(), free_port(), itertools.count()
        self._folder = Path(tempfile.mkdtemp(prefix="longinus-postgres-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        options = "-D data -U owner --pwfile password -A scram-sha-256 -E UTF8 --locale C --no-sync"
        assert self._run("initdb", *options.split()).wait() == 0
        self.start()

    def _run(self, program, *arguments):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen([self._programs / program, *arguments], cwd=self._folder, user=self._user, **quiet)

    def url(self, database="postgres", user="owner", password=PASSWORD):
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port}/{database}"

    def new_save(self):
        return f"{self.url()}?schema=hunt_{next(self._names)}"

    def sql(self, statement, url=None):
        import psycopg

        url, _, schema = (url or self.url()).partition("?schema=")
        with psycopg.connect(url, autocommit=True, options=f"-c search_path={schema or 'public'}") as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def start(self):
        self._process = self._run("postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "")
        until(lambda: self._run("pg_isready", "-h", "127.0.0.1", "-p", str(self.port)).wait() == 0)

    def crash(self):
        """Its processes end at once and write nothing more, so the next start recovers from the log."""
        self._process.send_signal(3)
        self._process.wait()

    def close(self):
        self.crash()
        shutil.rmtree(self._folder)


class Dask:
    def __init__(self):
        self.address, self.workers = f"tcp://127.0.0.1:{(port := free_port())}", []
        self._folder = tempfile.TemporaryDirectory(prefix="longinus-dask-")
        self.scheduler = self._run("scheduler", "--port", str(port))

    def _run(self, role, *arguments, **environment):
        log = Path(self._folder.name, f"{role}-{len(self.workers)}.log")
        command = [sys.executable, "-m", "dask", role, *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        inherited = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        with log.open("w") as file:
            process = subprocess.Popen(command, stderr=file, cwd=self._folder.name, env=inherited | environment)
        process.log = log
        if role == "worker":  # before the wait, during which a test may end if it was a site's thread that asked
            self.workers.append(process)
        until(lambda: ("Scheduler at" if role == "scheduler" else "Registered to") in log.read_text())
        return process

    def add_worker(self, nanny=False, **environment):
        flags = ("--nanny" if nanny else "--no-nanny", "--nthreads", "1", "--local-directory", self._folder.name)
        return self._run("worker", self.address, *flags, **environment)

    def close(self):
        import psutil

        for process in (*self.workers, self.scheduler):
            with contextlib.suppress(psutil.Error):
                nursed = psutil.Process(process.pid).children() if "--nanny" in process.args else []
                process.kill()
                for child in nursed:
                    child.kill()
            process.wait()
        self._folder.cleanup()
