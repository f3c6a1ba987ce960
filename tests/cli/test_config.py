from pathlib import Path

import pytest

import longinus
from longinus.cli import main
from longinus.cli.arguments import parse
from tests.web_server import links


def parsed(config, *arguments, encoding="utf-8"):
    Path("c.toml").write_text(config, encoding)
    return parse([*(arguments or ["hunt"]), "--config", "c.toml"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_gives_what_the_flags_give(encoding):
    config = """
        keyword = ["Café", "b"]
        no-robots = true
        no-sitemaps = true
        press = false
        max_pages = 5
        Look-In = "text,attrs"
        exclude = '/a\\d'
        header = {Key = "1"}
    """
    flags = r"hunt -e Café -e b --no-robots --no-sitemaps --no-press --max-pages 5 --look-in text,attrs --exclude /a\d"
    expected = parse([*flags.split(), "-H", "Key: 1"]).settings().changed({"config": "c.toml"})
    assert parsed(config, encoding=encoding).settings() == expected


def test_the_command_line_wins_and_each_command_takes_its_own():
    config = 'depth = 1\nexclude = ["a", "b"]\nsitemaps = true\nby = "site"\nport = 81'
    settings = parsed(config, "hunt", "--depth", "2", "--exclude", "c", "--no-sitemaps").settings()
    assert (settings.depth, settings.exclude, settings.sitemaps, settings.by) == (2, ("c",), False, "site")
    assert parsed(config, "report", "s").options == {"by": "site", "config": "c.toml"}
    assert (parsed(config, "serve").own["port"], parsed(config, "serve", "--port", "82").own["port"]) == ("81", "82")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("dept = 1", "Did you mean depth"),
        ('url = "a.example"', "on the command line"),
        ("depth = -1", "`depth` in the config file c.toml must be a whole number"),
        ('word = "no"', "true or false"),
        ("keyword = [2024]", "in quotes"),
        ("[hunt]\ndepth = 1", r"table \[hunt\]"),
        ("robots = true\nno-robots = true", "twice"),
        ('output = "C:\\Users\\me"', "single quotes"),
        ("keyword = “a”", "curly quotes"),
        ("depth =\xa01", "no-break spaces"),
        ("depth: 1", "not TOML.*line 1"),
    ],
)
def test_a_mistake_is_named(config, message):
    with pytest.raises(ValueError, match=message):
        parsed(config)


def test_a_hunt_by_command_and_in_python(serve):
    site = serve({"/": "zebra" + links("a"), "/a": "zebra"})
    Path("c.toml").write_text('keyword = "zebra"\ndepth = 0\noutput = "out.txt"')
    assert main(["hunt", site.url, "--config", "c.toml"]) == 0
    assert Path("out.txt").read_text().count("\n") == 1
    assert len(list(longinus.hunt(urls=site.url, config=Path("c.toml"), depth=1))) == 2
    bot = longinus.Longinus("bot", when_find=print)
    bot.setup(config="c.toml", bonus_when_match=0)
    bot.set_url(site.url)
    assert bot.start().hits == 1
