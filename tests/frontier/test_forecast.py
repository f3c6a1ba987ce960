"""Pages and time left, by a hunt's pace and limits."""

import math

import pytest

from longinus.frontier.forecast import Done, forecast
from longinus.model import Progress
from longinus.report.verdict import time_in_words

START = Done(0, 0, 0, 0)


@pytest.mark.parametrize(
    ("then", "now", "pages", "most_seconds", "left"),
    [
        (START, START, 5, math.inf, Progress(5, None, 5, None, 0, None)),
        (START, Done(0.2, 3, 3, 3), 5, 60, Progress(5, None, 5, None, 5, None)),  # too early to know
        (START, Done(10, 100, 100, 0), 600, math.inf, Progress(600, 60, 600, 60, 0, 0)),  # static
        (START, Done(10, 500, 100, 100), 600, math.inf, Progress(600, 60, 200, 4, 600, 60)),  # fetched ahead
        (START, Done(10, 100, 100, 10), 600, math.inf, Progress(600, 60, 600, 60, 60, 60)),  # sampled
        (START, Done(10, 100, 100, 100), 600, 20, Progress(200, 20, 200, 20, 200, 20)),  # under --max-seconds
        (Done(50, 900, 900, 0), Done(60, 910, 910, 10), 30, math.inf, Progress(30, 30, 30, 30, 30, 30)),  # slower now
        (START, Done(10, 100, 100, 100), 0, math.inf, Progress(0, 0, 0, 0, 0, 0)),
    ],
)
def test_forecasts(then, now, pages, most_seconds, left):
    assert forecast(then, now, pages, most_seconds) == left


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(1, "5 s"), (43, "45 s"), (58, "1 min"), (200, "3 min"), (3590, "1 h"), (5500, "1 h 30 min"), (90_000, "25 h")],
)
def test_a_time_is_no_more_exact_than_a_forecast(seconds, words):
    assert time_in_words(seconds) == f"about {words}"
