"""The order in which controls are pressed, and when pressing ends. A table stands in for the page."""

import pytest

from longinus.browser.presses.control import Outcome, controls_of
from longinus.browser.presses.plan import PressPlan
from longinus.browser.presses.shared_controls import SharedControls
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
        ([Facts("button", "Vertaa", row=f"Chair {n}") for n in range(50)], {}, ["Vertaa"] * (8 + 4)),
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
        "one-in-ten-idle-twins-is-pressed",
        "a-pager-under-each-tab",
    ],
)
def test_order(page, brings, order):
    assert pressed(page, brings) == order


def test_what_loads_comes_first_and_steps_come_before_what_may_set_them_back():
    page = buttons("Tänään") + buttons("Previous|Next") + buttons("Load more")
    assert list(dict.fromkeys(pressed(page, {}))) == ["Load more", "Next", "Previous", "Tänään"]


CELLS = [
    Facts("div", story, widget=f"/div{number}", kind="div.cell", row=story) for number, story in enumerate(STORIES[:90])
]


def test_the_cells_of_a_grid_share_a_budget():
    assert pressed(CELLS, {}) == STORIES[:24] + STORIES[33:90:10]


def test_a_check_that_brings_text_brings_back_what_was_spared():
    assert set(pressed(CELLS, {STORIES[33]: ["Oak"]})) >= set(STORIES[:49])


def test_unlike_controls_share_no_budget():
    unlike = [each._replace(kind=f"div.{each.label}") for each in CELLS]
    assert pressed(unlike, {}) == STORIES[:90]


@pytest.mark.parametrize(
    ("shared", "brings_on", "pressed_on"),
    [
        (True, None, [0, 1, 2, 9, 19]),
        (True, 1, range(25)),
        (True, 9, [0, 1, 2, *range(9, 25)]),
        (False, None, range(25)),
    ],
    ids=["idle", "once-it-brought-something", "a-check-ends-the-sparing", "in-the-page-s-own-part"],
)
def test_a_header_s_control_is_spared_only_while_it_brings_nothing(shared, brings_on, pressed_on):
    site, (control,), pages = SharedControls(), controls_of(buttons("Menu", shared=shared), "0:", 1), []
    for page in range(25):
        if site.checks_among([control]) or not site.spares(control):
            pages.append(page)
            site.learn(f"/{page}", control, is_idle=page != brings_on)
    assert pages == list(pressed_on)


def test_a_check_presses_all_of_a_menu_that_is_untried_and_in_turn_one_of_the_rest():
    site, menu = SharedControls(), controls_of(buttons("A|B|C", shared=True), "0:", 1)
    for page in range(3):
        for control in menu[:2]:
            site.learn(f"/{page}", control, is_idle=True)
    checks = [{key[1] for key in site.checks_among(menu)} for _ in range(20)]
    assert {page: labels for page, labels in enumerate(checks, 1) if labels} == {10: {"B", "C"}, 20: {"A", "C"}}


@pytest.mark.parametrize(("idle_pages", "is_refuted"), [(3, True), (2, False)])
def test_news_from_a_control_that_was_spared_refutes_the_sparing(idle_pages, is_refuted):
    site, (control,) = SharedControls(), controls_of(buttons("Menu", shared=True), "0:", 1)
    for page in range(idle_pages):
        site.learn(f"/{page}", control, is_idle=True)
    site.spares(control)
    site.note_news(control)
    assert site.is_refuted == is_refuted
