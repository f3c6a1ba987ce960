"""The same small shop in React, Vue and Lit: routes, a lazy chunk and fetched data."""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from tests.command import hunt, path_of
from tests.web_server import Answer, javascript

APPS = Path(__file__).with_name("apps")
SHELL = '<main></main><script type="module" src="/main.js"></script>'
DATA = {
    "/api/items": [{"id": 1, "name": "Teapot"}, {"id": 2, "name": "Ladder"}],
    "/api/items/1": {"story": "Glazed in celadon."},
    "/api/items/2": {"story": "Made of hornbeam."},
}


@pytest.fixture
def modules(program):
    """The installed packages, which are kept for as long as package-lock.json stays the same."""
    npm, pins = program("npm"), APPS / "package-lock.json"
    folder = APPS / "build" / hashlib.sha1(pins.read_bytes()).hexdigest()[:12]
    if not folder.exists():
        folder.parent.mkdir(exist_ok=True)
        fresh = Path(tempfile.mkdtemp(dir=folder.parent))
        shutil.copy(APPS / "package.json", fresh)
        shutil.copy(pins, fresh)
        subprocess.run([npm, "ci", "--no-audit", "--no-fund"], cwd=fresh, check=True)
        with suppress(OSError):  # a test that runs beside this one was first
            fresh.rename(folder)
        shutil.rmtree(fresh, ignore_errors=True)
    return folder / "node_modules"


@pytest.mark.parametrize(("entry", "prefix"), [("react/main.jsx", ""), ("vue/main.js", "/#"), ("lit/main.js", "")])
def test_an_app_is_read_whole(modules, serve, entry, prefix):
    flags = ["--bundle", "--splitting", "--format=esm", "--minify", "--jsx=automatic", "--outdir=out"]
    esbuild = shutil.which("esbuild", path=modules / ".bin")
    subprocess.run([esbuild, APPS / entry, *flags], env=os.environ | {"NODE_PATH": str(modules)}, check=True)
    files = {f"/{file.name}": javascript(file.read_bytes(), after=0.02) for file in Path("out").iterdir()}
    assert any(name.startswith("/about-") for name in files)
    files |= {path: Answer(json.dumps(value), "application/json", after=0.05) for path, value in DATA.items()}
    site = serve(dict.fromkeys(("/", "/about", "/items/1", "/items/2"), SHELL) | files)

    result = hunt("-e", "teapot", "-e", "celadon", "-e", "hornbeam", "-e", "founded by a quokka.", site.url)

    assert {hit["keyword"]: (path_of(hit["url"]), hit["count"]) for hit in result.lines("hit")} == {
        "teapot": ("/", 1),
        "celadon": (f"{prefix}/items/1", 1),
        "hornbeam": (f"{prefix}/items/2", 1),
        "founded by a quokka.": (f"{prefix}/about", 1),
    }
    assert (result.summary["hits"], result.summary["complete"]) == (4, True)
