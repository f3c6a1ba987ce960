import shutil
from pathlib import Path

import pytest

from tests.command import hunt, longinus
from tests.web_server import Answer, links, moved, scripted

RELEASED = Path(__file__).parents[1] / "store" / "released"


def test_why_gives_the_rule_the_evidence_the_route_and_the_flag(serve, state):
    site = serve(
        {
            "/robots.txt": Answer("User-agent: *\nDisallow: /private", "text/plain"),
            "/": links("news", "old"),
            "/old": moved("/news"),
            "/news": "zebra" + links("private", "drafts/1", "busy", "cart?add-to-cart=7"),
            "/busy": "<h1>Down for maintenance \x1b[2J</h1>",
        }
    )
    hunt("zebra", site.url, "--state", state, "--exclude", "drafts", "--retries", 0)

    def why(address):
        result = longinus("why", address, state)
        assert result.status == 0 and "\x1b" not in result.out
        return " ".join(result.out.split())

    assert why(site / "private").startswith(f"{site / 'private'} state: unread/robots rule: failure evidence:")
    assert why(site / "private").endswith(f"flag: --no-robots route: {site.url} → {site / 'news'} → {site / 'private'}")
    assert "rule: notice evidence: It answered 200, but says only “Down for maint" in why(site / "busy")
    assert all(each in why(site / "drafts/1") for each in ("excluded/filter", "not requested", "--exclude"))
    assert all(each in why(site / "cart?add-to-cart=7") for each in ("excluded/action", "--follow"))
    assert all(each in why(f"127.0.0.1:{site.port}/old#top") for each in ("state: redirect", "hits: zebra (1)"))
    never = longinus("why", site / "lone", state)
    assert never.status == 1 and "never met" in never.out


@pytest.mark.parametrize(("version", "host"), [(1, 77), (2, 78), (3, 80)])
def test_why_reads_an_older_save(version, host):
    shutil.copy(RELEASED / f"format-{version}.longinus", "s")
    said = {page: longinus("why", f"http://127.0.0.{host}:18431/{page}", "s").out for page in (2, 4, 8)}
    assert "zebra (1)" in said[2] and "state:    queued" in said[4] and "a filter refused" in said[8]


def test_read_prints_what_a_hunt_searches_with_each_press(serve):
    tabs = '<p role="tablist"><button role="tab" aria-selected="true">One</button><button role="tab">Two</button>'
    page = scripted("document.querySelectorAll('button')[1].onclick = () => show()", f"<main>Oak</main>{tabs}")
    site = serve({"/": page + links("other"), "/other": "Elm"})
    result = longinus("read", site.url)
    assert result.status == 0 and result.out.startswith("Test\nOak\n")
    assert result.out.endswith("[after pressing Two]\nzebra\n") and not site.asked("/other") and not result.err
    assert longinus("read", site.url, "--within", "main", "--no-press").out == "Oak\n"


def test_read_says_why_it_has_no_text_or_only_some(serve):
    site = serve({"/app": scripted("show()", "Oak"), "/secret": Answer(status=403)})
    refused, partial = longinus("read", site / "secret"), longinus("read", site / "app", "--render", "never")
    assert (refused.status, refused.out) == (2, "") and "unread/blocked" in refused.err
    assert (partial.status, partial.out) == (3, "Test\nOak\n") and "--render auto" in partial.err
    assert "missing" in longinus("read", site / "gone").err
