"""Some of the same pages where the browser works differently: in real time, and in full Chromium."""

from tests.browser import test_exploring, test_hidden, test_scripts
from tests.browser.cases import run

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
