"""Which links of a family wait, as a table: the page, its link, the evidence, and the rule that holds the link."""

import pytest

from longinus.rules.families import AddressEcho, in_family, step_between
from longinus.rules.repeats import MOST_STEPS, FamilyLink, held_by

SITE = "https://example.com"
NEW = {"has_new_value": True}


@pytest.mark.parametrize(
    ("page", "link", "evidence", "rule"),
    [
        ("/", "/shop?colour=red", {"fruitless": 3}, None),
        ("/list?team=1", "/person?id=x", {}, None),
        ("/list?team=1", "/person?id=x", NEW | {"fruitless": 1}, "new-value"),
        ("/shop?colour=red", "/shop?colour=red&cut=slim", NEW, None),
        ("/shop?colour=red", "/shop?colour=red&cut=slim", NEW | {"fruitless": 1}, "new-value"),
        ("/shop?colour=red", "/shop?colour=red&cut=slim", {}, "mix"),
        ("/product/7", "/product/7?tab=reviews", {}, None),
        ("/list?page=7", "/list?page=8", NEW | {"fruitless": MOST_STEPS, "along": "page"}, None),
        ("/list?page=7", "/list?page=8", NEW | {"fruitless": MOST_STEPS + 1, "along": "page"}, "spent-counter"),
        ("/list?by=a&page=7", "/list?by=a&page=8", {"along": "page"}, None),
        ("/list?by=a", "/list?by=a&page=2", {}, "same-list"),
        ("/list/?by=a", "/list/page/2/?by=a", {}, "same-list"),
        ("/list?by=a&page=7", "/list?by=a&page=8", {"fruitless": 7, "is_new_step": True}, "same-list"),
        ("/list?by=a&page=7", "/list?by=a&page=8", {"fruitless": 7}, "mix"),
        ("/events?on=2026-06", "/events?on=2026-07", NEW | {"fruitless": 1}, None),
        ("/events?on=2026-06", "/events?on=2026-06-14", NEW | {"fruitless": 1}, "date"),
        ("/shop/red/", "/shop/red/wool/", {"mixes_paths": True, "fruitless": 1}, "path-mix"),
        ("/staff/ann/", "/staff/ann/cv/", {"fruitless": 1}, None),
    ],
)
def test_rules(page, link, evidence, rule):
    here, there = in_family(SITE + page), in_family(SITE + link)
    held = held_by(FamilyLink(here, there, step=step_between(here, there), has_query="?" in link, **evidence))
    assert (held and held.name) == rule


@pytest.mark.parametrize(
    ("path", "one", "other", "is_news"),
    [
        ("/issues?sort=a", "Page: 7ms Template: 4ms", "Page: 12ms Template: 9ms", False),
        ("/shop?size=s", "312 results, in 0.031 s", "77 results, in 0.2 s", False),
        ("/events?on=2026-06", "June 2026", "July 2026", False),
        ("/parts?id=3", "Serial 71234", "Serial 81234", True),
    ],
)
def test_which_numbers_are_news(path, one, other, is_news):
    echo = AddressEcho(SITE + path, [])
    assert (echo.removed(one) != echo.removed(other)) is is_news
