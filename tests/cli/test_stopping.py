import os
import signal
import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest

from benchmarks import chaos
from tests.command import LONGINUS, longinus
from tests.servers import until
from tests.web_server import links, scripted


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.unix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_nothing_outlives_a_stopped_hunt_and_it_resumes(serve, name):
    number = getattr(signal, name)
    stuck = {"/silent": lambda request: request.hang(), "/busy": scripted("navigator.sendBeacon('began'); for (;;);")}
    site = serve({"/": scripted("show()", links("silent", "busy"))} | stuck)
    with tempfile.TemporaryDirectory() as scratch:  # short, since the browser puts a socket there
        arguments = [*LONGINUS, "hunt", "zebra", site.url, "--state", "s", "--timeout", "100", "--format", "jsonl"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(arguments, env=os.environ | {"TMPDIR": scratch}, **pipes) as process:
            until(lambda: site.asked("/began") and site.asked("/silent"))
            started = psutil.Process(process.pid).children(recursive=True)
            assert any("chrom" in each.name() for each in started) and os.listdir(scratch)
            process.send_signal(number)
            out, err = process.communicate(timeout=50)  # long before the pages would time out
        until(lambda: not any(map(is_alive, started)) and not os.listdir(scratch))
    if number != signal.SIGKILL:
        assert process.returncode == 130 and '"queued":2' in out and "longinus resume s" in err
    site.pages |= dict.fromkeys(stuck, "zebra")
    summary = longinus("resume", "s", "--format", "jsonl").summary
    assert (summary["hits"], summary["complete"]) == (3, True)


@pytest.mark.unix
def test_a_search_that_hangs_can_be_interrupted(serve):
    engine = serve(lambda request: request.hang())
    arguments = [*LONGINUS, "hunt", "zebra", "--search", engine.url, "--timeout", "100"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE) as process:
        until(lambda: engine.requests)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=50)[1], process.returncode) == (b"", 130)


@pytest.mark.unix
def test_a_full_disk_leaves_a_save_that_resumes(serve):
    site = serve(lambda request: "zebra " + "filler " * 1000 + links(*range(300)))

    def small_disk():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (2_500_000, 2_500_000))

    full = longinus("hunt", "zebra", site / "0", "--state", "s", "--no-robots", preexec_fn=small_disk)
    assert full.status == 2 and "free some disk space" in full.err
    resumed = longinus("resume", "s", "--format", "jsonl")
    assert (resumed.summary["hits"], resumed.summary["complete"]) == (300, True)
    assert len(resumed.hits) < 300


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="only Linux has /dev/full")
def test_a_hit_that_could_not_be_written_comes_again(serve):
    site = serve({"/": "zebra"})
    full = longinus("hunt", "zebra", site.url, "--state", "s", "-o", "/dev/full")
    assert full.status == 2 and "No space" in full.err
    assert longinus("resume", "s", "-l").out == site.url + "\n"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.long
def test_chaos(seed, program):
    program("tesseract")
    outcome = chaos.play(seed)
    assert outcome.kills and (outcome.lost, outcome.wrong) == (0, None)
