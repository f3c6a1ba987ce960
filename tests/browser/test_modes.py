"""Some of the same pages where the browser works differently: in full Chromium."""

import pytest

from longinus.rules import trackers
from tests.browser import test_exploring, test_hidden, test_scripts
from tests.browser.cases import Case, data, js, run
from tests.command import hunt
from tests.servers import until
from tests.web_server import Answer, javascript, links, scripted

ALL = test_scripts.CASES | test_hidden.CASES | test_exploring.SCROLLING
FULL_BROWSER = """timer request-chain shared-worker closed-root foreign-frame foreign-frame-request nested-frames
sandboxed-scripts passing-in-frame pdf-frame lazy-in-frame recycled-rows feed-by-handler"""


def check(names, **options):
    outcome = run({name: ALL[name] for name in names.split()}, **options)
    for name in outcome.cases:
        outcome.check(name)


@pytest.mark.long
def test_in_a_full_browser(program):
    check(FULL_BROWSER, browser=program("chromium"))


def test_the_wait_starts_again_after_an_image_that_the_page_listens_to():
    code = "setTimeout(() => { i = new Image(); i.onerror = () => setTimeout(show, 400); i.src = 'a' }, 300)"
    run({"image": Case(js(code), {"a": data("", after=0.1)})}).check("image")


def test_pages_with_a_keyword_in_their_source_are_rendered_first_and_fetched_once(serve):
    rendered = []

    def page(request):
        number = int(request.path.partition("=")[2])
        return scripted(f"fetch('/rendered?{number}')", f"<p>{'zebra' if number >= 36 else 'oak'} {'x' * number}</p>")

    def note(request):
        """No tab is freed before all pages are fetched, however slow the machine."""
        until(lambda: sum(seen.path.startswith("/page") for seen in site.requests) == 40)
        rendered.append(int(request.path.partition("?")[2]))
        return Answer("")

    site = serve({"/": links(*(f"/page?id={n}" for n in range(40))), "/page": page, "/rendered": note})
    result = hunt("zebra", site.url, "--threads", 4)
    assert result.hits == [f"/page?id={n}" for n in range(36, 40)]
    assert {36, 37, 38, 39} <= set(list(dict.fromkeys(rendered))[:12])
    assert all(len(site.asked(f"/page?id={n}")) == 1 for n in range(40))

    site.pages["/rendered"], site.requests = Answer(""), []
    assert hunt("zebra", site.url, "--threads", 4, "--max-pages", 7).summary["pages"]["read"] == 7
    assert sum(seen.path.startswith("/page") for seen in site.requests) == 6


@pytest.mark.addresses
@pytest.mark.parametrize("wanted", [False, True])
def test_trackers_are_not_asked(monkeypatch, wanted):
    monkeypatch.setattr(trackers, "_HOSTS", ("127.0.0.2",))
    trackers._is_theirs.cache_clear()
    files = {"count.js": javascript("show()")}
    cases = {
        "tracker": Case(js("") + '<script src="@OTHER@count.js"></script>', files, at="" if wanted else None),
        "look-alike": Case(js("") + '<script src="count.js?from=127.0.0.2"></script>', files),
    }
    try:
        outcome = run(cases, trackers=wanted)
    finally:
        trackers._is_theirs.cache_clear()
    for name in cases:
        outcome.check(name)
