import json
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longinus.model import PASSING, Reason
from longinus.query.fold import fold
from longinus.query.keywords import Keyword, keywords_from, looks_like_regex
from longinus.settings import Settings
from tests.query.asking import find, marked, matcher, times

SLOW, SLOW_TEXT = "(a|aa)+$", "a" * 80 + "!"


@pytest.mark.parametrize(
    ("keyword", "text", "options", "expected"),
    [
        ("C++", "C++ and c++, not C", {}, 2),
        ("a.c", "abc", {}, 0),
        ("aa", "aaaaa", {}, 2),
        (" two words ", "two\nwords", {}, 1),
        ("Acme", "Acme acme", {"case_sensitive": True}, 1),
        ("cat", "cat cats bobcat cat_ cat5 (cat)", {"word": True}, 2),
        ("Acme", "Acme™", {"word": True}, 1),
        ("$5", "$5, $50", {"word": True}, 1),
        ("कम", "कमी", {"word": True}, 0),
        ("手机", "新的手机壳 iPhone手机X", {"word": True}, 2),
        ("手.", "新的手机壳 iPhone手机X", {"word": True, "regex": True}, 2),
        ("cat|dog", "cats dog hotdog", {"word": True, "regex": True}, 1),
        ("(?x) cat # a pet", "cats cat", {"word": True, "regex": True}, 1),
        ("^b$", "a\nB\nc", {"regex": True}, 1),
        (re.compile("B"), "b B", {}, 1),
        (re.compile("B", re.I), "b B", {"case_sensitive": True}, 2),
        ("Acme", f"Acme\n{PASSING}Acme 1\nAcme 2", {}, 1),
        ("tick", f"Acme\n{PASSING}tick 1\ntick 2", {}, 1),
        ("database", "data\u00ad\nbase", {}, 1),
        ("well-known", "well\u00ad\nknown", {}, 1),
        ("pre- and", "pre\u00ad\nand post-war", {}, 1),
        ("cafe", "café cafe\u0301 CAFE", {"ignore_accents": True}, 3),
        ("Łódź", "Lodz lodz", {"ignore_accents": True, "case_sensitive": True}, 1),
        ("かき", "がき", {"ignore_accents": True}, 0),
        ("하", "한", {"ignore_accents": True}, 0),
    ],
)
def test_counts(keyword, text, options, expected):
    assert times(find(keyword, text, **options)) == expected


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"cafes?\b", "e\u0301e\u0301 cafe\u0301s", ["cafe\u0301s"]),
        ("caf[éè]", "cafe", ["cafe"]),
        ("Sø+ren", "Sooren", ["Sooren"]),
        ("cœ?ur", "cur", ["cur"]),
        (r"caf\xe9", "café", ["café"]),
        ("caf[à-ÿ]", "cafb café", ["café"]),
        ("caf.", "café", ["café"]),
    ],
)
def test_regexes_ignore_accents_too(pattern, text, expected):
    match = find(pattern, text, regex=True, ignore_accents=True)
    assert (match.times, marked(match)) == (1, expected)


@pytest.mark.parametrize("regex", [False, True])
@pytest.mark.parametrize(
    ("text", "unless", "options", "expected"),
    [
        ("Zeta, formerly Acme", "formerly Acme", {}, 0),
        ("Straße  ﬁ FORMERLY\n Acme sold Acme", "formerly Acme", {}, 1),
        ("ex-Acme, Acme Street, Acme", ["ex–Acme", "acme street"], {}, 1),
        ("formerly Acme", "formerly Ac", {}, 1),
        ("Formerly Acme", "formerly Acme", {"case_sensitive": True}, 1),
        ("Acme Corp, Acme Corporation", "Acme Corp", {}, 0),
        ("Acme Corp, Acme Corporation", "Acme Corp", {"word": True}, 1),
        ("née Acme", "nee Acme", {"ignore_accents": True}, 0),
        ("for\u00ad\nmerly Acme", "formerly Acme", {}, 0),
        ("ex\u00ad\nAcme", "ex-Acme", {}, 0),
        (f"Zeta\n{PASSING}formerly Acme", "formerly Acme", {}, 0),
        ("Acme", "\u200b", {}, 1),
    ],
)
def test_unless(text, unless, options, expected, regex):
    assert times(find("Acme", text, unless=unless, regex=regex, **options)) == expected


def test_each_keyword_has_its_own_match_in_order():
    matches, _ = matcher("vacuum", "absent", "auto", "VACUUM", re.compile("u+m")).search("autovacuum vacuum")
    assert [(match.keyword, match.times) for match in matches] == [(0, 2), (2, 1), (3, 2), (4, 2)]


@pytest.mark.parametrize("found", [unicodedata.normalize("NFD", "한글"), "ｶｶﾞ", "cafe\u0301"])
def test_a_mark_holds_whole_letters(found):
    assert marked(find(fold(found), f"x {found} y")) == [found]


@pytest.mark.parametrize("shift", range(-7, 2))
def test_a_match_at_the_edge_of_a_window_counts_once(shift):
    match = find("needle", "x" * (2**20 + shift) + "needle x")
    assert (match.times, marked(match)) == (1, ["needle"])


def test_a_slow_regex_is_a_gap_and_hides_no_other():
    matches, gap = matcher(SLOW, "a!", regex=True).search(SLOW_TEXT, 0.05)
    assert [match.keyword for match in matches] == [1]
    assert gap.reason == Reason.TIMEOUT and SLOW in gap.detail


def test_a_regex_that_ran_out_of_time_is_not_known_to_be_absent():
    matches, gap = matcher(query=[f"NOT /{SLOW}/", f"aa OR /{SLOW}/"]).search(SLOW_TEXT, 0.05)
    assert [match.keyword for match in matches] == [1] and gap


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.text("ab \n\t’ßﬁİé한த\u0301\u00ad\u200b", max_size=30), st.integers(0, 80), st.text("xyẞÑＱ’ǆ", min_size=1))
def test_marks_point_at_the_match(filler, repeats, word):
    word = word[:20]
    match = find(f"<{fold(word)}>", f"{filler * repeats} <{word}> {filler}")
    assert (match.times, marked(match)) == (1, [f"<{word}>"])


@pytest.mark.parametrize(
    ("given", "options", "why"),
    [
        ([], {}, "no keyword"),
        (["\u200b "], {}, "empty"),
        (["\u0301"], {"ignore_accents": True}, "empty"),
        ([5], {}, "must be a string"),
        (["a\udc80"], {}, "not valid Unicode"),
        (["a("], {"regex": True}, "not a regular expression"),
    ],
)
def test_bad_keywords(given, options, why):
    with pytest.raises(ValueError, match=why):
        keywords_from(given, Settings().changed(options))


def test_keywords_and_queries_survive_a_save():
    keywords = keywords_from(["a b", "a b"], Settings(query=("a b", "/a.*/")))
    assert keywords == (Keyword("a b"), Keyword("a b", None, True), Keyword("/a.*/", None, True))
    assert tuple(Keyword(*each) for each in json.loads(json.dumps(keywords))) == keywords
    assert looks_like_regex(Keyword("a.*"), Settings()) and not looks_like_regex(keywords[2], Settings())
