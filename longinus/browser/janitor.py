"""A process of its own that ends the browser and removes its files when we are gone, even by `kill -9`.

It is run as a script, without the package. It makes the folder and prints its path, reads the driver's process id,
and then waits for the end of its input. Meanwhile it ends any tab that outgrows the limit, and adds a byte to a file
for each. The limit in bytes, that file's name and psutil's place are its arguments.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    folder = tempfile.mkdtemp(prefix="longinus-")
    with contextlib.suppress(OSError):
        os.write(1, os.fsencode(folder) + b"\n")
    drivers: list[int] = []
    if len(sys.argv) > 1:
        limit, history, library = sys.argv[1:]
        sys.path.append(library)
        watch = (drivers, int(limit), os.path.join(folder, history))
        with contextlib.suppress(RuntimeError):  # with no thread to spare, no browser will start either
            threading.Thread(target=_watch_memory, args=watch, daemon=True).start()
    while (line := sys.stdin.readline()).strip():
        drivers.append(int(line))
    for pid in drivers:
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
        else:
            with contextlib.suppress(OSError):
                os.killpg(pid, signal.SIGKILL)
    # A dying browser may still write.
    for _ in range(50):
        shutil.rmtree(folder, ignore_errors=True)
        time.sleep(0.02)
        if not os.path.exists(folder):
            break
    if not line:  # an orderly close sends a blank line, and by then has told of every driver
        _end_users_of(folder)


def _watch_memory(drivers: list[int], limit: int, history: str) -> None:
    """The browser's own flags bound only a script's objects: not its buffers, nor a page's layout."""
    import psutil

    known: set[int] = set()
    ours: dict[int, psutil.Process] = {}
    while True:
        time.sleep(0.04)
        if not drivers:
            continue
        present = set(psutil.pids())
        for pid in present - known:
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(pid)
                if any(parent.pid in drivers for parent in process.parents()):
                    ours[pid] = process
        known, ours = present, {pid: process for pid, process in ours.items() if pid in present}
        for pid, process in list(ours.items()):
            with contextlib.suppress(psutil.Error):
                if process.memory_info().rss > limit and "--type=renderer" in " ".join(process.cmdline()):
                    with contextlib.suppress(OSError), open(history, "ab") as file:
                        file.write(b".")
                    ours.pop(pid).kill()


def _end_users_of(folder: str) -> None:
    """We may have been killed between starting the driver and telling its id. On Linux, its environment shows it."""
    for pid in filter(str.isdigit, os.listdir("/proc") if os.path.exists("/proc/self/environ") else ()):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/environ", "rb") as file:
            if b"TMPDIR=" + os.fsencode(folder) in file.read().split(b"\0"):
                os.kill(int(pid), signal.SIGKILL)


if __name__ == "__main__":
    main()
