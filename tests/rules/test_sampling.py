"""Which pages --render sample renders, as tables of probes and answers."""

from itertools import count
from zlib import crc32

import pytest

from longinus.evidence import Kind, Probe
from longinus.rules.sampling import Way, choose, lessons_of, new_lines, would_spare_most

NUMBERS = count()


def kind(sorts="", scripts="app"):
    return Kind(scripts, frozenset(["html", "p", *sorts.split()]))


def hashes(words):
    return frozenset(crc32(word.encode()) for word in words.split())


def probe(sorts="", added="", others="", scripts="app", digest=None, has_gained=False):
    number = next(NUMBERS)
    return Probe(f"/{number}", kind(sorts, scripts), digest or number, hashes(added), hashes(others), has_gained)


def three(*arguments, **more):
    return [probe(*arguments, **more) for _ in range(3)]


def gainers(sorts="", how_many=3):
    return [probe(sorts, f"own{next(NUMBERS)}") for _ in range(how_many)]


CHOICES = {
    "the first page": ([], [], kind(), Way.PROBE),
    "the third": ([probe()], [kind()], kind(), Way.PROBE),
    "the fourth, while the third is rendered": ([probe(), probe()], [kind()], kind(), Way.WAIT),
    "the fourth, while a banner is not yet known": ([probe(added="banner")], [kind()] * 2, kind(), Way.WAIT),
    "after three quiet ones": (three(), [], kind(), Way.SOURCE),
    "with fewer sorts than they": (three("table"), [], kind(), Way.SOURCE),
    "with other scripts": (three(), [], kind(scripts="shop"), Way.PROBE),
    "while others with other scripts are rendered": ([], [kind(scripts="shop")] * 3, kind(), Way.PROBE),
    "with a sort that they lacked": (three(), [], kind("iframe"), Way.PROBE),
    "with a sort that two had": ([probe(), probe("iframe"), probe("iframe")], [], kind("iframe"), Way.PROBE),
    "with a class that they lacked": (three(), [], kind("p.note"), Way.PROBE),
    "with a class that one had": ([*three(), probe("p.note")], [], kind("p.note"), Way.SOURCE),
    "with a class, where one has gained": ([*three(), *gainers("p.note", 1)], [], kind("p.note"), Way.PROBE),
    "each gained the site's banner": (three(added="banner"), [], kind(), Way.SOURCE),
    "a menu's link is in the source of two": ([probe(added="a"), *three(others="a")[:2]], [], kind(), Way.SOURCE),
    "another kind's too": ([*three(added="a", scripts="b"), *three()[:2], probe(added="a")], [], kind(), Way.SOURCE),
    "each gained a banner with a keyword": (three(added="banner", has_gained=True), [], kind(), Way.BROWSER),
    "they are one page under three addresses": (three(added="text", digest=-1), [], kind(), Way.BROWSER),
    "each gained its own": (gainers(), [], kind(), Way.BROWSER),
    "one of the three gained": ([probe(), probe(), *gainers("", 1)], [], kind(), Way.BROWSER),
    "a check gained": ([*three("table"), *gainers("table", 1)], [], kind(), Way.BROWSER),
    "a check with other scripts gained": ([*three(scripts="b"), *three(), *gainers()], [], kind("", "b"), Way.SOURCE),
    "with the sign of those that gained": ([*three(), *gainers("aside")], [], kind("aside"), Way.BROWSER),
    "without it": ([*three(), *gainers("aside")], [], kind(), Way.SOURCE),
    "without it, where the first had it": ([probe(), probe(), *gainers("aside", 1)], [], kind(), Way.PROBE),
    "with a sign that may tell": ([*three("nav")[:2], *three(), *gainers("nav", 1)], [], kind("nav"), Way.BROWSER),
    "with what the gainers had by chance": ([*three(), *gainers("aside table")], [], kind("table"), Way.PROBE),
    "when many with its sorts have gained": (gainers("table", 10), [], kind("form"), Way.BROWSER),
}  # fmt: skip


@pytest.mark.parametrize("name", CHOICES)
def test_choices(name):
    probes, under_way, page, way = CHOICES[name]
    assert choose(page, lessons_of(probes)[page.scripts], under_way).way is way


def test_only_a_gain_without_a_sign_refutes():
    gainer = probe(added="news")
    assert lessons_of([*three(), gainer])["app"].refuted_by == gainer.url
    assert lessons_of([*three(), *gainers("aside")])["app"].refuted_by is None


@pytest.mark.parametrize(
    ("source", "shown", "added", "repeated"),
    [
        (["Title", "Text"], ["Title", "Text"], set(), set()),
        (["Title", "Loading"], ["Title"], set(), set()),
        (["Title"], ["Title ¶", ">>>"], set(), {"title"}),
        (["Title", "First steps"], ["Title", "First steps", "First steps"], set(), {"firststeps"}),
        (["Read the manual"], ["Read", "the manual"], set(), {"read", "themanual"}),
        (["print(1)"], ["Copy print(1)"], {"copy"}, set()),
        (["Price:"], ["Price: 34"], {"34"}, set()),
        (["Item 17", "Review of"], ["Item 17", "Review of", "Review of item 17"], {"reviewofitem17"}, set()),
        (["見出し"], ["見出し", "本文です"], {"本文です"}, set()),
    ],
)
def test_what_the_browser_added(source, shown, added, repeated):
    assert new_lines(source, shown) == (added, repeated)


@pytest.mark.parametrize(
    ("probes", "pays"),
    [
        ([probe(added="banner") for _ in range(12)], True),
        ([*(probe() for _ in range(10)), *gainers("aside", 2)], True),
        ([probe() for _ in range(11)], False),
        (gainers("", 12), False),
        ([*(probe() for _ in range(6)), *gainers("aside", 6)], False),
        ([probe(scripts=str(number // 2)) for number in range(12)], False),
    ],
)
def test_whether_sampling_would_pay(probes, pays):
    assert would_spare_most(probes) is pays
