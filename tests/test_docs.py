import re
import shlex
from pathlib import Path

import pytest

from longinus.cli.arguments import parse, parser_for
from longinus.model import Reason
from longinus.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("results/*.md"))]


def text(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def test_the_documented_flags_are_those_of_help():
    documented = re.findall(r"^\| `(?:-\w, )?(--[\w-]+)", text("commands.md"), re.M)
    in_help = re.findall(r"^  (?:-\w(?: \w+)?, )?(--[\w-]+)", parser_for("hunt").format_help(), re.M)
    assert ["--help", *documented] == in_help


def test_every_reason_is_documented():
    assert [reason for reason in Reason if f"`{reason}`" not in text("pages.md")] == []


def test_the_commands_in_the_docs_are_valid():
    blocks = [block for page in PAGES for block in re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.S)]
    commands = [
        found
        for block in blocks
        for found in re.findall(r"^(?:\w+=\S+ )?longinus (.*)", block.replace("\\\n", ""), re.M)
    ]
    assert len(commands) > 20
    for command in commands:
        Settings().changed(parse(shlex.split(re.split(r" [|>] ", command)[0], comments=True)).options)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}, anchor
