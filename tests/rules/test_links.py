"""The rules on links, as a table: the link, the options, and the rule that refuses it with the flag that lifts that."""

import pytest

from longinus.frontier.queue import LinkKind, Outlink, outlinks_in
from longinus.gate import Gate
from longinus.model import Link, Sign
from longinus.rules import links
from longinus.rules.harm import Harm
from longinus.settings import Settings
from longinus.task import Scope

SITE = "https://example.com"


@pytest.mark.parametrize(
    ("path", "label", "options", "rule", "flag"),
    [
        ("/shop", "", {"include": ("/blog/", "/news")}, "not-included", "--include '/shop$'"),
        ("/news", "", {"include": ("/blog/", "/news")}, None, None),
        ("/caf%C3%A9", "", {"include": ("café",)}, None, None),
        ("/a/draft", "", {"exclude": ("tmp", "dr.ft")}, "excluded", "without --exclude dr.ft"),
        ("/a/final", "", {"exclude": ("tmp", "dr.ft")}, None, None),
        pytest.param("/" + "a" * 9000, "", {}, "too-long", None, id="too long"),
        pytest.param("/" + "a" * 8000, "", {}, None, None, id="long"),
        ("/a/b/a/b/a/b/a/b", "", {}, "endless-path", None),
        ("/a/b/a/b/a/b", "", {}, None, None),
    ],
)
def test_rules(path, label, options, rule, flag):
    ruling = links.refusal(Link(SITE + path, label=label), Settings(**options))
    assert ((ruling.rule, ruling.flag) if ruling else (None, None)) == (rule, flag)
    assert not ruling or ruling.evidence


@pytest.mark.parametrize(
    ("url", "left", "hops", "answer"),
    [
        (f"{SITE}/docs/a", 0, 500, None),
        (f"{SITE}/shop", 0, 1, ("scope", "--strategy site")),
        ("https://blog.example.com/", 0, 1, ("scope", "--strategy subdomains")),
        ("https://example.org/", 0, 1, ("scope", "--strategy shallow")),
        (f"{SITE}/docs/a", -1, 3, ("depth", "--depth 3")),
        (f"{SITE}/docs/a", 0, 501, ("hops", "--max-hops 501")),
    ],
)
def test_routes(url, left, hops, answer):
    gate = Gate(Settings(), lambda _: False, Harm())
    ruling = gate.route_refusal(url, Scope("example.com", "/docs/", False), left, hops, embedded=False)
    assert (ruling and (ruling.rule, ruling.flag)) == answer


@pytest.mark.parametrize(
    ("path", "label", "sign", "rule"),
    [
        ("/posts/7", "Go live", Sign.POSTS, "posts"),
        ("/posts/7", "Go live", Sign.ACTS, "acts-by-markup"),
        ("/posts/7", "Go live", None, None),
        ("/shop?p=7", "Add to cart", None, "buys"),
        ("/shop/7", "Add to cart", None, None),
    ],
)
def test_what_a_page_shows_of_a_link_that_acts(path, label, sign, rule):
    ruling = links.acts_by_its_page(Link(SITE + path, label=label, sign=sign), Harm())
    assert (ruling and ruling.rule) == rule


def test_a_link_is_saved_whole():
    ruling = links.action("posts", f"{SITE}/a", "it has\ta tab\nand a line")
    saved = [
        Outlink(LinkKind.LINK, f"{SITE}/a", "Two\nlines"),
        Outlink(LinkKind.POSTS, f"{SITE}/a", "", ruling=ruling),
        Outlink(LinkKind.LINK, f"{SITE}/a", "A", f"{SITE}/a?sid=1", "view", 2),
    ]
    assert outlinks_in("\n".join(each.line for each in saved)) == saved


def test_a_link_of_an_older_save_has_no_text_and_keeps_its_reason():
    plain, *others = outlinks_in("\n".join(f"{letter}{SITE}/a" for letter in "lnaopvd"))
    assert plain == Outlink(LinkKind.LINK, f"{SITE}/a")
    assert [each.ruling.reason for each in others] == ["nofollow", "action", "logout", "action", "view", "repeat"]
