import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from longinus.cli.demo import demo_site
from tests.web_server import Answer

EXAMPLES = Path(__file__).parents[1] / "examples"
TITLES = ("About us", "Contact", "Delivery", "News", "Shop", "Wholesale")


def run(name, *arguments):
    """The lines that it prints. Hits come in the order in which their pages are done."""
    done = subprocess.run(
        [sys.executable, EXAMPLES / name, *arguments], capture_output=True, encoding="utf-8", timeout=120
    )
    assert done.returncode == 0, done.stderr
    assert os.listdir() == []
    return done.stdout.splitlines()


def test_first_hunt():
    *hits, last = run("first_hunt.py")
    assert sorted(hits) == [
        "About us: Every bag of Beanstalk coffee is still packed by hand.",
        "Contact: Write to Beanstalk Ltd, 4 Slipway Lane.",
        "Delivery: In town, look out for the green Beanstalk van on Fridays.",
        "News: Ask for your Beanstalk loyalty card at the counter.",
        "Shop: Beanstalk Breakfast Blend: toffee and red apple, £8",
        "Wholesale: The smallest order is 6 kg. Invoices are payable to Beanstalk within 30 days.",
    ]
    assert last == "6 hits in 7 pages. Complete: True"


def test_callback_and_filter():
    *hits, last = run("callback_and_filter.py")
    headings = ("About us", "Contact", "Delivery", "Wholesale", "This month's coffees")
    expected = [f"Beanstalk is under the heading {each!r}" for each in headings]
    assert sorted(hits) == sorted([*expected, "popcorn is under the heading 'About us'"])
    assert last == "6 hits. Pages skipped by the filter: 1"


def test_save_and_resume():
    lines = run("save_and_resume.py")
    assert sorted(lines[:-1]) == [
        *(f"  Beanstalk in {title}" for title in TITLES),
        "Stopped after 3 pages, and saved as rebrand.longinus",
    ]
    assert lines[-1] == "6 hits in 7 pages. Complete: True"


def test_long_lived_bot():
    january, february, march = map(str.splitlines, re.split(r"\n[FM]\w+: .*\n", "\n".join(run("long_lived_bot.py"))))
    assert sorted(january[1:]) == [f"  Beanstalk in {title}" for title in TITLES if title != "Shop"]
    assert february == ["  popcorn in About us"]
    assert march[:-2] == ["  Beanstalk in Shop"]
    assert march[-2:] == ["Most about wholesale: Wholesale", "7 hits in 7 pages. Complete: True"]


def test_search_seeds(serve):
    with demo_site() as url:
        engine = serve({"/search": Answer(json.dumps({"results": [{"url": f"{url}about.html"}]}), "application/json")})
        *hits, last = run("search_seeds.py", engine.url, "Beanstalk", "--allow-private")
    near = [f"{title}: one link from a result" for title in TITLES[1:] if title != "Delivery"]
    assert sorted(hits) == ["About us: a search result", *near]
    assert last == "5 hits. Complete: True"
    assert "q=Beanstalk" in engine.requests[0].path


@pytest.mark.parametrize("name", ["first_hunt.py", "callback_and_filter.py", "save_and_resume.py"])
def test_with_a_url(serve, name):
    assert run(name, serve({"/": "Beanstalk"}).url)[-1].startswith("1 hits")
