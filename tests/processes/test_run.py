import ctypes
import gc
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil
import pytest

from longinus.extract.documents.read import read_document
from longinus.model import Reason, Unreadable
from longinus.processes.pool import HelperPool
from tests.extract.documents import lines, pdf
from tests.servers import until

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits")


def announce_and_hang(path):
    Path(f"{path}.new").write_text(str(os.getpid()))
    os.replace(f"{path}.new", path)
    if sys.platform == "linux":
        ctypes.PyDLL(None).sleep(100)  # holds the GIL, so no other thread can help
    time.sleep(100)


def eat_memory_then_abort():
    held = []
    try:
        while True:
            held.append(b"x" * 20_000_000)
    except MemoryError:
        time.sleep(0.5)
        os.abort()


@pytest.fixture
def pool():
    with closing(HelperPool(size=1)) as pool:
        yield pool


def failure(pool, function, *args, seconds=60):
    with pytest.raises(Unreadable) as caught:
        pool.run(function, *args, seconds=seconds)
    return caught.value


wait_until = partial(until, seconds=30)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_results_and_refusals_come_back_from_one_reused_helper(pool):
    pid = pool.run(os.getpid, seconds=60)
    assert pid != os.getpid()
    assert pool.run(read_document, pdf(lines("hello")), seconds=60).text == "hello"
    assert failure(pool, read_document, b"%PDF-").reason is Reason.UNSUPPORTED
    assert pool.run(bytes.upper, b"a" * 5_000_000, seconds=60) == b"A" * 5_000_000
    assert pool.run(os.getpid, seconds=60) == pid


def test_many_threads_share_few_helpers_and_get_their_own_answers():
    with closing(HelperPool(size=2)) as pool, ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda n: pool.run(abs, -n, seconds=60), range(50))) == list(range(50))
        assert len(set(threads.map(lambda _: pool.run(os.getpid, seconds=60), range(50)))) <= 2


def test_a_helper_outlives_the_thread_that_started_it(pool):
    with ThreadPoolExecutor(1) as threads:
        pid = threads.submit(pool.run, os.getpid, seconds=60).result()
    pool.run(time.sleep, 0.1, seconds=60)
    assert pool.run(os.getpid, seconds=60) == pid


def test_waiting_for_a_helper_does_not_count(pool):
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda _: pool.run(time.sleep, 0.2, seconds=1.2), range(8))) == [None] * 8


@pytest.mark.parametrize(
    ("function", "args", "seconds", "reason"),
    [
        (time.sleep, [100], 0.1, Reason.TIMEOUT),
        (os.abort, [], 60, Reason.CRASH),
        (sys.exit, [], 60, Reason.CRASH),
        (int, ["a bug"], 60, Reason.CRASH),
        pytest.param(bytearray, [3 << 30], 60, Reason.TOO_LARGE, marks=linux),
    ],
)
def test_a_failed_helper_is_ended_and_replaced(pool, function, args, seconds, reason):
    pid = pool.run(os.getpid, seconds=60)
    assert failure(pool, function, *args, seconds=seconds).reason is reason
    wait_until(lambda: is_gone(pid))
    assert pool.run(abs, -1, seconds=60) == 1


@linux
def test_an_abort_for_want_of_memory_is_too_large():
    with closing(HelperPool(memory=600 << 20)) as pool:
        assert failure(pool, eat_memory_then_abort).reason is Reason.TOO_LARGE


def test_a_helper_that_died_idle_costs_no_page(pool):
    pid = pool.run(os.getpid, seconds=60)
    psutil.Process(pid).kill()
    wait_until(lambda: not pool._helpers[0].is_alive())
    assert pool.run(abs, -1, seconds=60) == 1


def test_close_ends_running_waiting_and_later_calls(pool, tmp_path):
    marker = tmp_path / "pid"
    with ThreadPoolExecutor(2) as threads:
        calls = [threads.submit(failure, pool, announce_and_hang, marker) for _ in range(2)]
        wait_until(marker.exists)
        pool.close()
        assert all("stopped" in call.result().detail for call in calls)
    wait_until(lambda: is_gone(int(marker.read_text())))
    assert "stopped" in failure(pool, abs, 1).detail


def test_a_forgotten_pool_ends_its_helpers():
    pid = HelperPool().run(os.getpid, seconds=60)
    gc.collect()
    wait_until(lambda: is_gone(pid))


@linux
def test_helpers_print_nothing_and_ignore_ctrl_c(pool, capfd):
    pid = pool.run(os.getpid, seconds=60)
    os.kill(pid, signal.SIGINT)
    assert [pool.run(os.write, descriptor, b"noise", seconds=60) for descriptor in (1, 2)] == [5, 5]
    assert pool.run(os.getpid, seconds=60) == pid
    assert capfd.readouterr() == ("", "")


@linux
def test_a_stuck_helper_dies_with_a_killed_parent(tmp_path):
    marker = tmp_path / "pid"
    script = f"from {__name__} import *; HelperPool().run(announce_and_hang, sys.argv[1], seconds=100)"
    with subprocess.Popen([sys.executable, "-c", script, marker], cwd=Path(__file__).parents[2]) as parent:
        try:
            wait_until(marker.exists)
        finally:
            parent.kill()
    wait_until(lambda: is_gone(int(marker.read_text())))


def test_nothing_is_imported_from_the_current_directory(pool, tmp_path, monkeypatch):
    (tmp_path / "psutil.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", str(tmp_path), *sys.path])
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert pool.run(abs, -1, seconds=60) == 1


def test_a_python_that_cannot_start_is_a_crash(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert failure(pool, abs, 1).reason is Reason.CRASH
