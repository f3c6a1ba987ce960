import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from longinus.cli.office_setup import REQUIREMENT

ROOT = Path(__file__).parents[1]


def run(*command, **more):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=170, **more)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source distribution, so that a file that either leaves out is missed."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return next(folder.glob("longinus-*-py3-none-any.whl"))


def test_the_wheel_holds_every_file_of_the_package_and_no_other(wheel):
    ours = {
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / "longinus").rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    assert {"longinus/py.typed", "longinus/store/schema.sql", "longinus/cli/demo_site/index.html"} < ours
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {name for name in names if ".dist-info/" not in name} == ours
    assert any(name.endswith(".dist-info/licenses/LICENSE") for name in names)


def test_every_dependency_is_pinned_and_no_pin_names_a_registry(wheel):
    text = (ROOT / "constraints.txt").read_text()
    pins = [Requirement(line) for line in text.splitlines() if not line.startswith("#")]
    with zipfile.ZipFile(wheel) as archive:
        metadata = archive.read(next(name for name in archive.namelist() if name.endswith("/METADATA"))).decode()
    for needed in map(Requirement, re.findall("^Requires-Dist: (.*)", metadata, re.M)):
        versions = [str(pin.specifier).removeprefix("==") for pin in pins if pin.name == canonicalize_name(needed.name)]
        assert any(version in needed.specifier for version in versions), f"{needed} is not pinned. Run: make lock"
    assert Requirement(REQUIREMENT).specifier == next(
        Requirement(line).specifier for line in re.findall("^Requires-Dist: (office-oxide.*)", metadata, re.M)
    )
    assert "://" not in text
    assert '"resolved"' not in (ROOT / "tests/browser/apps/package-lock.json").read_text()


def test_the_demo_runs_from_the_wheel_outside_the_checkout(wheel, tmp_path):
    target = tmp_path / "installed"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", target, wheel)
    environment = os.environ | {"PYTHONPATH": str(target)}
    assert str(target) in run(sys.executable, "-c", "import longinus; print(longinus.__file__)", env=environment)
    assert (
        len(
            run(next(target.glob("*/longinus.exe"), target / "bin" / "longinus"), "demo", "-l", env=environment).split()
        )
        == 6
    )
