"""Installs each framework at its pinned versions, and builds its site, in the cache."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.frameworks import content
from benchmarks.sites import CACHE, Absent

ENVIRONMENT = os.environ | {"NEXT_TELEMETRY_DISABLED": "1"}
_HERE = Path(__file__).parent


def built(project: str) -> Path:
    """The project's folder in the cache. A step is repeated only if the files that it depends on have changed."""
    source, folder = _HERE / project, CACHE / project
    is_mkdocs = project == "mkdocs"
    pins = _digest(source / ("requirements.txt" if is_mkdocs else "package-lock.json"))
    inputs = _digest(*source.rglob("*"), *(_HERE / "common").iterdir(), _HERE / "content.py")
    if _noted(folder / ".built") == inputs:
        return folder
    if not is_mkdocs and not shutil.which("npm"):
        raise Absent("It needs Node 20.19 or later, and npm.")
    print(f"Building {project} in {folder}", file=sys.stderr)
    shutil.copytree(source, folder, dirs_exist_ok=True)
    if _noted(folder / ".installed") != pins:
        if is_mkdocs:
            _run(folder, sys.executable, "-m", "venv", "venv")
            _run(folder, "venv/bin/pip", "install", "--quiet", "--requirement", "requirements.txt")
        else:
            _run(folder, "npm", "ci", "--no-audit", "--no-fund")
        (folder / ".installed").write_text(pins)
    if is_mkdocs:
        _build_mkdocs(folder)
    else:
        _build_with_npm(folder)
    (folder / ".built").write_text(inputs)
    return folder


def _build_mkdocs(folder: Path) -> None:
    _write_markdown(folder / "docs")
    _write_notes(folder / "docs")
    _write(folder / "docs/assets/site-note.js", (_HERE / "common/site-note.js").read_text())
    for configuration in ("plain.yml", "instant.yml"):
        _run(folder, "venv/bin/mkdocs", "build", "--quiet", "--config-file", configuration)


def _build_with_npm(folder: Path) -> None:
    shutil.copytree(_HERE / "common", folder / "common", dirs_exist_ok=True)
    _write(folder / "menu.json", json.dumps(content.menu()))
    if folder.name == "vitepress":
        _write_markdown(folder / "docs")
        _write_notes(folder / "docs/public")
    else:
        for number in range(content.PAGES):
            _write(folder / f"public/data{content.path(number)}page.json", json.dumps(content.page(number)))
        _write_notes(folder / "public")
    _run(folder, "npm", "run", "build")


def _write_markdown(folder: Path) -> None:
    for number in range(content.PAGES):
        _write(folder / f".{content.path(number)}index.md", content.markdown(number))


def _write_notes(folder: Path) -> None:
    for path, text in content.NOTES.items():
        _write(folder / f".{path}", json.dumps(text))


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def _digest(*paths: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths) if path.is_file())).hexdigest()


def _noted(file: Path) -> str:
    return file.read_text() if file.exists() else ""


def _run(folder: Path, *command: str) -> None:
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"`{' '.join(command)}` failed in {folder}:\n{done.stdout}{done.stderr}")
