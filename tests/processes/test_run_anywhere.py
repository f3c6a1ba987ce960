import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from longinus.extract.html import read_html
from longinus.processes import pool as module
from longinus.processes.pool import HelperPool
from tests.processes.test_run import announce_and_hang
from tests.servers import until


@pytest.fixture
def pool(monkeypatch):
    """With a helper that is ready."""
    monkeypatch.setattr(module, "_BUSY", 0)
    with closing(HelperPool(size=2)) as pool:
        until(lambda: pool.run_anywhere(os.getpid) != os.getpid())
        yield pool


def test_each_thread_gets_its_own_answer(pool):
    pages = [f"<p>päge {n}</p>" * (1 + n % 7 * 2000) for n in range(60)]  # some are more than a pipe holds
    with ThreadPoolExecutor(12) as threads:
        read = list(threads.map(lambda page: pool.run_anywhere(read_html, page, "http://a.test/"), pages))
    assert read == [read_html(page, "http://a.test/") for page in pages]
    assert pool.run_anywhere(os.getpid) != os.getpid()


def test_an_error_is_the_functions_own(pool):
    with pytest.raises(ValueError, match="invalid literal"):
        pool.run_anywhere(int, "x")
    assert pool.run_anywhere(os.getpid) != os.getpid()


def test_a_helper_that_dies_loses_no_call_and_is_replaced(pool):
    helper = psutil.Process(pool.run_anywhere(os.getpid))
    helper.suspend()
    with ThreadPoolExecutor(8) as threads:
        answers = threads.map(lambda n: pool.run_anywhere(len, "x" * n), range(0, 400_000, 50_000))
        time.sleep(0.2)
        helper.send_signal(signal.SIGTERM)
        helper.resume()
        assert list(answers) == list(range(0, 400_000, 50_000))
    until(lambda: pool.run_anywhere(os.getpid) not in (os.getpid(), helper.pid))


def test_both_kinds_of_call_share_the_helpers_and_a_short_one_never_waits_for_a_long_one(pool, tmp_path):
    shared = pool.run_anywhere(os.getpid)
    markers = [tmp_path / "first", tmp_path / "second"]
    with ThreadPoolExecutor(2) as threads, closing(pool):
        threads.submit(pool.run, announce_and_hang, markers[0], seconds=100)
        until(markers[0].exists)
        assert pool.run_anywhere(os.getpid) == shared
        threads.submit(pool.run, announce_and_hang, markers[1], seconds=100)
        until(markers[1].exists)
        assert int(markers[1].read_text()) == shared
        assert pool.run_anywhere(os.getpid) == os.getpid()


def test_a_helper_that_cannot_start_is_not_tried_for_ever(monkeypatch):
    monkeypatch.setattr(module, "_BUSY", 0)
    monkeypatch.setattr("longinus.processes.helper._import_path", list)
    with closing(HelperPool(size=2)) as pool:
        until(lambda: pool.run_anywhere(os.getpid) == os.getpid() and not pool._spare_cores)


def test_closing_ends_the_helper(pool):
    helper = psutil.Process(pool.run_anywhere(os.getpid))
    pool.close()
    assert not helper.is_running()
    assert pool.run_anywhere(os.getpid) == os.getpid()


def test_a_hunt_that_mostly_waits_starts_none():
    with closing(HelperPool(size=2)) as pool:
        before = set(psutil.Process().children())
        for _ in range(4):
            time.sleep(0.11)
            pool.run_anywhere(os.getpid)
        assert set(psutil.Process().children()) <= before


def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass
    return os.getpid()


def test_a_hunt_that_is_busy_with_other_work_starts_none():
    with closing(HelperPool(size=2)) as pool:
        before = set(psutil.Process().children())
        for _ in range(4):
            spin(0.11)
            pool.run_anywhere(os.getpid)
        assert set(psutil.Process().children()) <= before


def test_a_hunt_that_is_busy_with_short_calls_gets_a_helper():
    with closing(HelperPool(size=2)) as pool:
        until(lambda: pool.run_anywhere(spin, 0.3) != os.getpid())
