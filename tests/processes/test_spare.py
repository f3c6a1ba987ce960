import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from longinus.extract.html import read_html
from longinus.processes import spare as module
from longinus.processes.spare import SpareCores
from tests.servers import until


@pytest.fixture
def spare(monkeypatch):
    """With a helper that is ready."""
    monkeypatch.setattr(module, "_BUSY", 0)
    with closing(SpareCores(1)) as spare:
        until(lambda: spare.run(os.getpid) != os.getpid())
        yield spare


def test_each_thread_gets_its_own_answer(spare):
    pages = [f"<p>päge {n}</p>" * (1 + n % 7 * 2000) for n in range(60)]  # some are more than a pipe holds
    with ThreadPoolExecutor(12) as threads:
        read = list(threads.map(lambda page: spare.run(read_html, page, "http://a.test/"), pages))
    assert read == [read_html(page, "http://a.test/") for page in pages]
    assert spare.run(os.getpid) != os.getpid()


def test_an_error_is_the_functions_own(spare):
    with pytest.raises(ValueError, match="invalid literal"):
        spare.run(int, "x")
    assert spare.run(os.getpid) != os.getpid()


def test_no_call_is_lost_with_its_helper(spare):
    helper = psutil.Process(spare.run(os.getpid))
    helper.suspend()
    with ThreadPoolExecutor(8) as threads:
        answers = threads.map(lambda n: spare.run(len, "x" * n), range(0, 400_000, 50_000))
        time.sleep(0.2)
        helper.send_signal(signal.SIGTERM)
        helper.resume()
        assert list(answers) == list(range(0, 400_000, 50_000))
    assert spare.run(os.getpid) == os.getpid()


def test_closing_ends_the_helper(spare):
    helper = psutil.Process(spare.run(os.getpid))
    spare.close()
    assert not helper.is_running()
    assert spare.run(os.getpid) == os.getpid()


def test_a_hunt_that_mostly_waits_starts_none():
    with closing(SpareCores(1)) as spare:
        before = set(psutil.Process().children())
        for _ in range(4):
            time.sleep(0.11)
            spare.run(os.getpid)
        assert set(psutil.Process().children()) <= before
