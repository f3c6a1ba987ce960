"""Serves a site that a framework built, and prints its address and its words. With no site, builds them all.

python -m benchmarks.frameworks [SITE [-- COMMAND...]]
"""

from __future__ import annotations

import argparse
import signal
import subprocess
import sys
from contextlib import suppress

from benchmarks.frameworks.build import built
from benchmarks.frameworks.content import planted
from benchmarks.frameworks.serve import FRAMEWORKS, served
from benchmarks.sites import Absent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("site", nargs="?", choices=list(FRAMEWORKS))
    parser.add_argument("command", nargs="*", help="run this with `-e WORD ... URL` added, and then stop serving")
    arguments = parser.parse_args()
    if not arguments.site:
        for framework in FRAMEWORKS.values():
            built(framework.project)
        return 0
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), served(FRAMEWORKS[arguments.site]) as origin:
        if arguments.command:
            keywords = [part for word, _, _ in planted() for part in ("-e", word)]
            return subprocess.call([*arguments.command, *keywords, f"{origin}/"])
        print(f"{origin}/", *(f"{word:10} {how:6} {path}" for word, path, how in planted()), sep="\n", flush=True)
        signal.pause()
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Absent as error:
        sys.exit(str(error))
