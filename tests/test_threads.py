import os
import subprocess
import sys
from contextlib import closing
from queue import SimpleQueue

import pytest

from longinus.threads import Threads

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the policy")
POLICY = """
import os, queue
from longinus.threads import Threads
os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
seen = queue.SimpleQueue()
Threads("test").run(lambda: seen.put(os.sched_getscheduler(0)))
print(seen.get())
"""


def test_workers_run_in_batches_and_the_callers_thread_is_left_alone():
    before, seen = os.sched_getscheduler(0), SimpleQueue()
    with closing(Threads("test")) as threads:
        threads.run(lambda: seen.put(os.sched_getscheduler(0)))
        assert seen.get(timeout=10) == (os.SCHED_BATCH if before == os.SCHED_OTHER else before)
    assert os.sched_getscheduler(0) == before


def test_a_policy_that_the_user_chose_stays():
    assert int(subprocess.check_output([sys.executable, "-c", POLICY], timeout=120)) == os.SCHED_IDLE
