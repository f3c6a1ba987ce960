"""Runs the real `longinus` command, as a user would."""

import json
import subprocess
import sys
from dataclasses import dataclass
from urllib.parse import urlsplit

from tests import forked

LONGINUS = [sys.executable, "-m", "longinus"]


def path_of(url):
    parts = urlsplit(url)
    return parts.path + f"?{parts.query}" * bool(parts.query) + f"#{parts.fragment}" * bool(parts.fragment)


@dataclass
class Result:
    status: int
    out: str
    err: str

    def lines(self, kind):
        return [line for line in map(json.loads, self.out.splitlines()) if line["type"] == kind]

    @property
    def hits(self):
        """The sorted paths, one for each hit."""
        return sorted(path_of(hit["url"]) for hit in self.lines("hit"))

    @property
    def ends(self):
        """For each path, its state and any reason, as in "unread/robots"."""
        pages = self.lines("page")
        assert len({page["url"] for page in pages}) == len(pages), "a page was reported twice"
        return {path_of(page["url"]): "/".join(filter(None, (page["state"], page["reason"]))) for page in pages}

    @property
    def summary(self):
        return self.lines("summary")[-1]

    def page(self, path):
        return next(page for page in self.lines("page") if path_of(page["url"]) == path)


def longinus(*arguments, timeout=120, **popen):
    arguments = list(map(str, arguments))
    if popen or sys.platform != "linux":
        done = subprocess.run([*LONGINUS, *arguments], capture_output=True, encoding="utf-8", timeout=timeout, **popen)
    else:
        done = forked.run(arguments, timeout)
    assert "Traceback" not in done.stderr, done.stderr
    return Result(done.returncode, done.stdout, done.stderr)


def default_state():
    return ()


def hunt(*arguments, **popen):
    """`longinus hunt`, with JSON Lines."""
    state = () if "--state" in arguments or "--watch" in arguments else default_state()
    return longinus("hunt", *arguments, *state, "--format", "jsonl", **popen)
