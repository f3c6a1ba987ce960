"""Which pages are spared a step, by what it has brought on others."""

import pytest

from longinus.browser.sparing import IdleStep

IDLE, FRUITFUL = True, False


def after(*pages):
    """Each letter is a part of an outline."""
    step = IdleStep("scrolling")
    for parts, is_idle in pages:
        step.learn(frozenset(parts), is_idle)
    return step


@pytest.mark.parametrize(
    ("earlier", "page", "is_spared"),
    [
        ([("ab", IDLE)] * 3, "ab", True),
        ([("ab", IDLE)] * 3, "a", True),
        ([("ab", IDLE)] * 2, "ab", False),
        ([("ab", IDLE)] * 3, "abc", False),
        ([("ab", IDLE)] * 3 + [("abc", IDLE)] * 2, "abc", False),
        ([("ab", IDLE)] * 3 + [("ac", IDLE)] * 3, "abc", True),
        # A home page that counts up as it is scrolled says nothing of the articles.
        ([("abc", FRUITFUL)] + [("ab", IDLE)] * 3, "ab", True),
        ([("abc", FRUITFUL)] + [("ab", IDLE)] * 3, "abc", False),
        # Nor do short lists say anything of long ones.
        ([("abc", FRUITFUL)] + [("ab", IDLE)] * 3 + [("abc", IDLE)] * 9, "abc", False),
        ([("ab", FRUITFUL)] + [("ab", IDLE)] * 9, "ab", False),
        ([("ab", IDLE)] * 3 + [("ab", FRUITFUL)], "ab", False),
    ],
)
def test_a_page_is_spared_if_all_its_parts_have_brought_nothing(earlier, page, is_spared):
    assert after(*earlier).spares(frozenset(page)) == is_spared


def test_one_page_in_twenty_is_a_check():
    step = after(*[("ab", IDLE)] * 3)
    assert [number for number in range(1, 41) if not step.spares(frozenset("ab"))] == [20, 40]


@pytest.mark.parametrize(
    ("spared", "fruitful", "is_refuted"), [("ab", "ab", True), ("ab", "abc", False), ("x", "ab", False)]
)
def test_a_step_is_refuted_by_a_page_like_those_that_were_spared(spared, fruitful, is_refuted):
    step = after(*[("ab", IDLE)] * 3)
    step.spares(frozenset(spared))
    step.learn(frozenset(fruitful), FRUITFUL)
    assert step.is_refuted == is_refuted
