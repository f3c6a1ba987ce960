import os

from longinus.cli.demo import demo_site
from tests.command import longinus


def test_the_demo_finds_the_name_wherever_it_is_and_says_what_to_try_next():
    result = longinus("demo", "--format", "jsonl")
    assert result.hits == [f"/{name}.html" for name in "about contact delivery news shop wholesale".split()]
    assert (result.status, result.summary["complete"], result.summary["pages"]["read"]) == (0, True, 7)
    assert "$ longinus hunt Beanstalk http://127.0.0.1:" in result.err
    assert "longinus demo --render never" in result.err
    assert os.listdir() == []


def test_without_a_browser_it_finds_one_page_and_owns_up_to_the_others():
    result = longinus("demo", "--format", "jsonl", "--render", "never", "--quiet")
    assert (result.hits, result.summary["reasons"], result.err) == (["/about.html"], {"not-rendered": 5}, "")


def test_the_news_has_the_name_only_once_it_is_scrolled():
    with demo_site() as url:
        assert longinus("hunt", "Beanstalk", f"{url}news.html", "--depth", 0, "--scroll", 0).out == ""


def test_a_proxy_of_the_environment_is_not_asked_for_the_site(serve, monkeypatch):
    proxy = serve({})
    monkeypatch.setenv("http_proxy", proxy.url)
    assert len(longinus("demo", "-l").out.split()) == 6
    assert proxy.requests == []


def test_the_environment_is_left_as_it_was(monkeypatch):
    monkeypatch.setenv("no_proxy", "intranet")
    with demo_site():
        assert os.environ["no_proxy"] == "intranet,127.0.0.1"
    assert os.environ["no_proxy"] == "intranet"
