"""Machines with little to spare, and containers."""

import errno
import os
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

import longinus
from longinus import machine
from longinus.browser.traffic import Traffic
from longinus.web import transport
from tests.command import hunt
from tests.web_server import Answer, javascript, links, scripted

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the limit is Linux's")


def file_limit(soft, hard=None):
    resource = pytest.importorskip("resource")
    hard = hard or resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))}


def problems(url, **options):
    with longinus.hunt("zebra", url, **options) as hits:
        count = len(list(hits))
    return count, [(f"{page.state}/{page.reason}", page.detail) for page in hits.summary.problems]


@pytest.mark.parametrize(("soft", "hard"), [(40, None), (160, 160)])
def test_few_open_files_lose_no_text(serve, soft, hard):
    """Each page has its text from another site, by way of the relay."""
    other = serve(lambda _: Answer("zebra", "text/plain", headers={"Access-Control-Allow-Origin": "*"}, after=0.05))
    page = scripted(f"for (let n = 0; n < 6; n++) fetch('{other.url}' + n).then(r => r.text()).then(show)", "A page")
    site = serve({"/": links(*range(10))} | {f"/{n}": page for n in range(10)})
    proxies = {"http_proxy": "http://127.0.0.1:9", "no_proxy": "127.0.0.1"}
    result = hunt("zebra", site.url, "--per-host", 16, env=os.environ | proxies, **file_limit(soft, hard))
    assert ([hit["count"] for hit in result.lines("hit")], result.summary["complete"]) == ([6] * 10, True)


def test_too_few_open_files_are_named(serve):
    site = serve({"/": scripted("show()"), "/static": "zebra"})
    result = hunt("zebra", site.url, **file_limit(64, 64))
    assert result.status == 2 and "ulimit -n" in result.err and "doctor" not in result.err
    assert hunt("zebra", site / "static", **file_limit(64, 64)).hits == ["/static"]


@pytest.mark.parametrize("fails", ["accept", "connect"])
def test_a_page_whose_request_we_could_not_relay_is_not_read(serve, monkeypatch, fails):
    monkeypatch.setattr(transport, "is_private", lambda _: False)
    other = serve({"/a.js": javascript("onload = () => show()")})
    site = serve({"/": scripted("", f'{"A long page. " * 200}<script src="{other / "a.js"}"></script>')})
    real, failures = getattr(socket.socket, fails), []

    def out_of_files(*arguments):
        if threading.current_thread().name == "longinus-relay" and failures and site.asked("/"):
            if fails == "accept":
                real(*arguments)[0].close()  # as macOS does
            raise failures.pop()
        return real(*arguments)

    monkeypatch.setattr(socket.socket, fails, out_of_files)
    failures.append(OSError(errno.EMFILE, "Too many open files"))
    [(end, detail)] = problems(site.url, retries=0)[1]
    assert end == "partial/resource" and "ulimit -n" in detail
    failures.append(OSError(errno.EMFILE, "Too many open files"))
    assert (problems(site.url), failures) == ((1, []), [])


@pytest.mark.parametrize(("error", "fails"), [("INSUFFICIENT_RESOURCES", True), ("CONNECTION_REFUSED", False)])
def test_another_sites_script_that_the_browser_had_no_room_for(error, fails):
    traffic, request = (
        Traffic(lambda url: False, images=False),
        {"url": "http://cdn.example/a.js", "method": "GET"},
    )
    traffic.on_event("Network.requestWillBeSent", {"requestId": "1", "type": "Script", "request": request})
    traffic.on_event("Network.loadingFailed", {"requestId": "1", "errorText": f"net::ERR_{error}"})
    assert bool(traffic.limit) == fails


def test_a_full_temporary_folder_is_named(serve, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=4096)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(longinus.LonginusError, match=r"temporary folder .* is full.*TMPDIR"):
        problems(serve({"/": scripted("show()")}).url)


@on_linux
def test_a_containers_limit_on_processes_is_named_or_kept(serve, monkeypatch):
    monkeypatch.setattr(machine, "_CGROUPS", Path.cwd())
    Path("pids").mkdir()

    def allow(most):
        for folder in (".", "pids"):  # of each version of cgroups
            Path(folder, "pids.max").write_text(f"{most}\n")
            Path(folder, "pids.current").write_text("10\n")

    site = serve({"/": scripted("show()")})
    allow(50)
    with pytest.raises(longinus.LonginusError, match="--pids-limit"):
        problems(site.url)
    allow(130)
    assert (machine.room_for_tabs(), problems(site.url)) == (2, (1, []))
    allow("max")
    assert machine.shortage(browser_runs=False) is None


def test_a_thread_that_cannot_start_is_explained(serve, monkeypatch):
    url = serve({"/": "zebra"}).url

    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    with pytest.raises(longinus.LonginusError, match="ulimit -u"):
        problems(url)


@pytest.mark.parametrize("grow", ["new Array(1e6).fill(1.5)", "new Uint8Array(1e7).fill(1)"])
def test_a_page_that_allocates_without_end_is_stopped_and_its_source_is_read(serve, grow):
    greedy = scripted(f"const kept = []; for (;;) kept.push({grow})", "<p>zebra</p>")
    site = serve({"/": scripted("show()", links("greedy")), "/greedy": greedy})
    count, [(end, detail)] = problems(site.url, max_memory=400)
    assert (count, end) == (2, "partial/too-large") and "only its source" in detail and "--max-memory" in detail


def test_a_page_whose_layout_is_too_large_is_read_without_it(serve):
    site = serve({"/": scripted("show()", f"<table>{('<tr>' + '<td>a' * 8) * 12_000}</table>")})
    count, [(end, detail)] = problems(site.url, max_memory=300, timeout=100)
    assert (count, end) == (1, "partial/too-large") and "not laid out" in detail


@on_linux
@pytest.mark.parametrize("asked_by", [None, "option", "environment"])
def test_the_sandbox_is_left_out_only_when_asked(serve, monkeypatch, asked_by):
    monkeypatch.delenv("LONGINUS_NO_SANDBOX", raising=False)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    if asked_by == "environment":
        monkeypatch.setenv("LONGINUS_NO_SANDBOX", "1")
    flags = set()

    def look(_):
        for process in psutil.Process().children(recursive=True):
            flags.update(process.as_dict(["cmdline"])["cmdline"] or ())
        return "ok"

    site = serve({"/": scripted("fetch('look').then(() => show())"), "/look": look})
    try:
        assert problems(site.url, sandbox=asked_by != "option") == (1, [])
        assert ("--no-sandbox" in flags) == bool(asked_by)
    except longinus.LonginusError as error:  # where no sandbox can start: as root, or in a container
        assert not asked_by and "pass --no-sandbox" in str(error)


def test_the_exit_does_not_abort_under_a_worker():
    """The worker is inside Rust, as it is while it matches, when the program ends."""
    script = """
import threading, time
from ahocorasick_rs import AhoCorasick
from longinus.threads import Threads, on_the_network

class SlowExit:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)

def match():
    began.set()
    for _ in range(300):
        AhoCorasick(["ab"]).find_matches_as_indexes("a" * 10**6)

def look_up():
    with on_the_network():
        time.sleep(1000)

slow, began, threads = SlowExit(), threading.Event(), Threads("test")
threads.run(look_up), threads.run(match), began.wait(), threads.close()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=100)
    assert (done.returncode, done.stderr) == (0, b"")
