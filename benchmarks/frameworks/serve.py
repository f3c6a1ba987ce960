"""Serves the frameworks' sites on loopback, each from a process of its own."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.frameworks.build import ENVIRONMENT, built
from benchmarks.sites import Server


class Framework(NamedTuple):
    title: str
    project: str
    output: str | None = "site"  # the folder of its files, or None for the framework's own server
    has_router: bool = True
    is_server_rendered: bool = True


FRAMEWORKS = {
    "mkdocs": Framework("MkDocs Material", "mkdocs"),
    "vitepress": Framework("VitePress", "vitepress"),
    "next": Framework("Next.js", "next", output=None),
    "react-router": Framework("React Router", "react-router", is_server_rendered=False),
    "mkdocs-plain": Framework("MkDocs Material without instant navigation", "mkdocs", "site-plain", has_router=False),
}


@contextmanager
def served(framework: Framework) -> Iterator[str]:
    """Gives the site's origin."""
    folder = built(framework.project)
    if framework.output is None:
        with _next_server(folder) as origin:
            yield origin
    else:
        with Server("built" if framework.is_server_rendered else "shell", str(folder / framework.output)) as server:
            yield f"http://127.0.0.1:{server.port}"


@contextmanager
def _next_server(folder: Path) -> Iterator[str]:
    command = ["node", "node_modules/next/dist/bin/next", "start", "--hostname", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as process:
        try:
            for line in process.stdout:
                if address := re.search(r"http://127\.0\.0\.1:\d+", line):
                    yield address[0]
                    return
            raise RuntimeError(f"Next.js did not start in {folder}. Delete that folder to have it built again.")
        finally:
            process.kill()
