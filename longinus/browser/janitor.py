"""A process of its own that ends the browser and removes its files when we are gone, even by `kill -9`.

It is run as a script, without the package. It makes the folder and prints its path, reads the driver's process id,
and then waits for the end of its input.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    folder = tempfile.mkdtemp(prefix="longinus-")
    with contextlib.suppress(OSError):
        os.write(1, os.fsencode(folder) + b"\n")
    drivers = []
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


def _end_users_of(folder: str) -> None:
    """We may have been killed between starting the driver and telling its id. On Linux, its environment shows it."""
    for pid in filter(str.isdigit, os.listdir("/proc") if os.path.exists("/proc/self/environ") else ()):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/environ", "rb") as file:
            if b"TMPDIR=" + os.fsencode(folder) in file.read().split(b"\0"):
                os.kill(int(pid), signal.SIGKILL)


if __name__ == "__main__":
    main()
