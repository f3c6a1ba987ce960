"""The guide's job, the GitHub Action and the pre-commit hook."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.guide import GUIDE, job

ROOT = Path(__file__).parents[1]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))

pytestmark = pytest.mark.unix


@pytest.fixture(autouse=True)
def _site(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    Path("public").mkdir()
    Path("public/index.html").write_text("<h1>History</h1>\n<p>We began as Acme.</p>\n")


def run(*command, **environment):
    return subprocess.run(command, capture_output=True, text=True, timeout=170, env=os.environ | environment)


def places(name):
    results = json.loads(Path(name).read_text())["runs"][0]["results"]
    found = (each["locations"][0]["physicalLocation"] for each in results)
    return [f"{each['artifactLocation']['uri']}:{each['region']['startLine']}" for each in found]


def action(**inputs):
    """Its last step, as GitHub runs it."""
    step = ACTION["runs"]["steps"][-1]
    given = {name: each.get("default", "") for name, each in ACTION["inputs"].items()}
    given |= {"folder": "public"} | inputs
    variables = {name: given[re.fullmatch(r"\${{ inputs\.(\w+) }}", value)[1]] for name, value in step["env"].items()}
    return run("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"], RUNNER_TEMP="none", **variables)


def test_the_job_lets_known_hits_stay_and_fails_for_a_new_one(monkeypatch, tmp_path_factory):
    adopt, check = job("Fail a build")
    assert run("longinus", *adopt).returncode == 0
    monkeypatch.chdir(shutil.copytree(".", tmp_path_factory.mktemp("another") / "checkout"))
    assert (run("longinus", *check).returncode, places("gate.sarif")) == (0, [])
    with open("public/index.html", "a") as page:
        page.write("<p>Pay to Acme.</p>\n")
    assert (run("longinus", *check).returncode, places("gate.sarif")) == (1, ["public/index.html:3"])
    assert Path("gate.xml").read_text().count("<failure") == 1
    assert action(keywords="Acme", baseline="known.jsonl").returncode == 1
    assert places("longinus.sarif") == ["public/index.html:3"]


def test_the_actions_inputs_stay_text():
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])
    keywords = ["--depth", "Ben & Jerry's $(price) `now`", '* "R&D"; more']
    Path("-my site").mkdir()
    Path("-my site/index.html").write_text("".join(f"<p>{each}\n" for each in keywords))
    done = action(folder="-my site", keywords="\r\n".join([*keywords, "", ""]), junit="all of it.xml")
    assert (done.returncode, places("longinus.sarif")) == (1, [f"-my%20site/index.html:{n}" for n in (1, 2, 3)])
    assert sorted(os.listdir()) == ["-my site", "all of it.xml", "longinus.sarif", "public"]


def test_the_action_passes_a_clean_folder_and_needs_a_folder_and_a_keyword():
    Path("words.toml").write_text('keyword = "Globex"')
    assert action(config="words.toml", base="https://example.com/").returncode == 0
    for inputs, advice in [({"keywords": "Acme", "folder": "dist"}, "names no folder"), ({}, "Give a keyword")]:
        done = action(**inputs)
        assert (done.returncode, advice in done.stderr) == (2, True)


@pytest.mark.long
def test_actionlint_passes_the_example_workflow_with_the_action(program):
    Path(".github/workflows").mkdir(parents=True)
    Path(".git").mkdir()
    shutil.copy(ROOT / "action.yml", ".")
    workflow = (ROOT / "examples" / "workflow.yml").read_text("utf-8").replace("OWNER/longinus@main", "./")
    for text, status in [(workflow, 0), (workflow.replace("baseline:", "base-line:"), 1)]:
        Path(".github/workflows/words.yml").write_text(text)
        done = run(program("actionlint"))
        assert done.returncode == status, done.stdout + done.stderr


@pytest.mark.parametrize("language", ["system", pytest.param("python", marks=pytest.mark.long)])
def test_pre_commit_runs_the_hook(program, monkeypatch, tmp_path, language):
    """With its own language, pre-commit installs Longinus and all that it needs, which takes a while."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    git, source = (program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.com"), tmp_path / "source"
    shutil.copytree(ROOT / "longinus", source / "longinus", ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    for command in ("init", "add .", "commit -qm first", "tag v1"):
        assert run(*git, "-C", source, *command.split()).returncode == 0
    section = GUIDE.partition("# .pre-commit-config.yaml\n")[2]
    config = yaml.safe_load(section.partition("```")[0])
    config["repos"][0] |= {"repo": str(source), "rev": "v1"}
    config["repos"][0]["hooks"][0]["language"] = language
    Path(".pre-commit-config.yaml").write_text(json.dumps(config))
    Path("known.jsonl").write_text(run("longinus", "hunt", "Acme", "./public", "--format", "jsonl").stdout)
    assert run(*git, "init").returncode == 0
    done = run("pre-commit", "run", "--all-files")
    assert done.returncode == 0, done.stdout
    Path("public/pay.html").write_text("<p>Pay to Acme.")
    done = run("pre-commit", "run", "--all-files")
    assert (done.returncode, "Pay to Acme." in done.stdout) == (1, True), done.stdout
