"""Some of the same pages where the browser works differently: in real time, and in full Chromium."""

import pytest

from tests.browser import test_exploring, test_hidden, test_scripts
from tests.browser.cases import Case, data, js, run

ALL = test_scripts.CASES | test_hidden.CASES | test_exploring.SCROLLING
REAL_TIME = """timer-from-load requests-between-timers added-style-sheet sandbox-without-scripts write-after-load
redirect late-frame frame-touched-early removed-frame sandboxed replaced"""
FULL_BROWSER = """timer request-chain shared-worker closed-root foreign-frame foreign-frame-request nested-frames
sandboxed-scripts passing-in-frame pdf-frame lazy-in-frame recycled-rows feed-by-handler"""


def check(names, **options):
    outcome = run({name: ALL[name] for name in names.split()}, **options)
    for name in outcome.cases:
        outcome.check(name)


def test_in_real_time():
    check(REAL_TIME, real_time=True)


def test_in_a_full_browser(program):
    check(FULL_BROWSER, browser=program("chromium"))


@pytest.mark.parametrize("real_time", [False, True])
def test_the_wait_starts_again_after_an_image_that_the_page_listens_to(real_time):
    code = "setTimeout(() => { i = new Image(); i.onerror = () => setTimeout(show, 400); i.src = 'a' }, 300)"
    run({"image": Case(js(code), {"a": data("", after=0.1)})}, real_time=real_time).check("image")
