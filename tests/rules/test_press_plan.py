"""The order in which controls are pressed, and when pressing ends. A table stands in for the page."""

import pytest

from longinus.browser.presses.control import Outcome, controls_of
from longinus.browser.presses.plan import PressPlan
from longinus.rules.controls import Facts, Purpose

MOST = 100


def buttons(labels, **shared):
    return [Facts("button", label, widget=labels, kind=labels, **shared) for label in labels.split("|")]


def tabs(labels):
    return buttons(labels, role="tab")


def pressed(at_first, brings):
    """The labels as they are pressed. `brings` has what each press of a label brings: text or controls."""
    page, brings, order = list(at_first), {label: iter(each) for label, each in brings.items()}, []

    def controls():
        return controls_of([each._replace(number=number) for number, each in enumerate(page)], "0:", 1)

    plan = PressPlan(controls(), lambda control: control.purpose is not Purpose.ACTS)
    while plan and len(order) < MOST:
        press, before = plan.pop(), controls()
        order.append(press.control.label)
        brought = next(brings.get(press.control.label, iter(())), None)
        page += brought if isinstance(brought, list) else []
        texts = [brought] if isinstance(brought, str) else []
        plan.note(press, Outcome(controls(), before, texts, inserted=bool(brought)))
    return order


DATES = [f"{day}.5.2020" for day in range(MOST)]
STORIES = [f"Story {first}{second}" for first in "abcdefghij" for second in "abcdefghij"]


@pytest.mark.parametrize(
    ("page", "brings", "order"),
    [
        (buttons("Load more"), {"Load more": ["Oak", "Ash"]}, ["Load more"] * 3),
        (buttons("Load more"), {"Load more": STORIES}, ["Load more"] * MOST),
        (buttons("Next"), {"Next": DATES}, ["Next"] * 24),
        (buttons("Next"), {"Next": ["Oak", None, "Elm"]}, ["Next"] * 6),
        (buttons("Buy now") + buttons("Details"), {}, ["Details"]),
        (tabs("A|B") + buttons("Care", expanded=False), {}, ["Care", "A", "B"]),
        (buttons("Care", expanded=True), {}, []),
        (tabs("A|B"), {"A": [buttons("Care", expanded=False)]}, ["A", "Care", "B"]),
        (buttons("1|2|40|›", around="pager"), {}, ["1", "2", "›", "›", "›", "40"]),
        ([Facts("button", "Vertaa", row=f"Chair {n}") for n in range(50)], {}, ["Vertaa"] * 8),
        (
            tabs("A|B") + buttons("1|2", around="pager"),
            {"A": ["Oak"], "B": ["Ash"]},
            ["1", "2", "A", "1", "2", "B", "1", "2"],
        ),
    ],
    ids=[
        "again-while-it-brings-text",
        "news-has-no-end",
        "dates-are-no-news",
        "a-slide-may-be-blank",
        "what-acts-is-left",
        "what-replaces-comes-last",
        "what-is-open-stays-open",
        "depth-first",
        "a-far-page-comes-last",
        "idle-twins-are-dropped",
        "a-pager-under-each-tab",
    ],
)
def test_order(page, brings, order):
    assert pressed(page, brings) == order
