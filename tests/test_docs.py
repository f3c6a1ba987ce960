import re
import shlex
from pathlib import Path

import pytest

import longinus
from longinus.cli import main
from longinus.cli.arguments import parse
from longinus.model import Reason
from longinus.settings import Settings
from tests.web_server import links

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("results/*.md"))]
WITH_SNIPPETS = ("guide", "pages", "python", "report", "saves")


def text(name):
    return (ROOT / "docs" / name).read_text("utf-8")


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


@pytest.mark.parametrize("name", ["README.md", *(f"docs/{page}.md" for page in WITH_SNIPPETS)])
def test_the_snippets_run(name, serve, capsys):
    """All that need no outside service, on a site that stands in for example.com."""
    words = "<main>Acme Corp and Globex: a merger. Our privacy notice.</main>"
    site = serve({"/": words + links("docs/"), "/docs/": words})
    Path("public").mkdir()
    Path("public/index.html").write_text(words)
    Path("firms.csv").write_text(f"firm,url\nAcme,{site.url}\n")
    list(longinus.hunt("Acme", site.url, state="scout.longinus"))
    if name == "docs/report.md":
        list(longinus.hunt("Acme", site.url, state="docs.longinus"))
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / name).read_text("utf-8"), re.S)
    ran = 0
    for language, block in blocks:
        block = re.sub(r"(https://)?(\w+\.)?example\.com", site.origin, block)
        if language == "python":
            exec(f"from longinus import *\n{block}", {})
            ran += 1
        elif not re.search("postgresql|longinus login", block):
            for command in re.findall(r"^(?:\w+=\S+ )?longinus (?!serve)(.*)", block, re.M):
                arguments = shlex.split(command, comments=True)
                for flag in {"--state", "--watch"} & set(arguments):
                    Path(arguments[arguments.index(flag) + 1]).unlink(missing_ok=True)
                assert main(arguments) in (0, 1), (command, capsys.readouterr().err)
                ran += 1
    assert ran >= 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}, anchor
