import random

import pytest
from jellyfish import damerau_levenshtein_distance as distance

from longinus.model import PASSING, Section, UsageError
from tests.query.asking import ask, find, marked, matcher


def forms(match):
    return marked(match) if match else []


@pytest.mark.parametrize(
    ("language", "keyword", "text", "options", "expected"),
    [
        ("english", "recycled battery", "Recycling\nbatteries, recycled old battery", {}, ["Recycling batteries"]),
        ("EN", "recycle", "recycled, unrecycled, cycle", {}, ["recycled", "recycle"]),
        ("english", "recycle", "recycled, unrecycled", {"word": True}, ["recycled"]),
        ("english", "(C++ compilers)", "(C++ compiler) C++ compiler, (C compiler)", {}, ["(C++ compiler)"]),
        ("english", "Battery", "batteries Batteries", {"case_sensitive": True}, ["Batteries"]),
        ("english", "battery", "old batteries, new batteries", {"unless": "old batteries"}, ["batteries"]),
        ("english", "battery", "batte\u00ad\nries", {}, ["batteries"]),
        ("english", "recycled", "recylcing", {"fuzzy": 1}, ["recylcing"]),
        ("english", "++", "C++", {}, ["++"]),
        ("german", "Häuser", "Straße, Haus", {}, ["Haus"]),
        ("french", "recyclées", "recycler", {"ignore_accents": True}, ["recycler"]),
        ("french", "recycler", "recyclées", {"ignore_accents": True}, ["recyclées"]),
        ("russian", "красная книга", "в Красной книге", {}, ["Красной книге"]),
        ("turkish", "kitaplar", "KİTAPLARIN kitabı", {}, ["KİTAPLARIN", "kitabı"]),
        ("hindi", "लड़कियों", "एक लड़की", {}, ["लड़की"]),
    ],
)
def test_stems(language, keyword, text, options, expected):
    assert forms(find(keyword, text, stem=language, **options)) == expected


@pytest.mark.parametrize(
    ("keyword", "most", "found", "not_found"),
    [
        ("Marlowfields", 1, ["Marlowfeilds", "Narlowfields", "Marlowfield", "Marrlowfields"], ["Narlowfeilds"]),
        ("Marlowfields", 2, ["Narlowfeilds"], ["Narlowfeildz"]),
        ("Acme", 1, ["Acme"], ["ache", "acre"]),
        ("Acme Holdings", 1, ["Acme Holdnigs"], ["Acne Holdings"]),
        ("planet", 1, ["plant"], ["explanation"]),
        ("planet", 9, ["plane", "plan"], ["pl", "orange"]),
        ("20261229", 1, ["20261229"], ["20261228"]),
        ("Falcon9", 1, ["Falkon9"], ["Falcon8"]),
        ("中华人民共和国", 1, ["中华人名共和国", "中华民共和国"], ["中华民国"]),
    ],
)
def test_typos(keyword, most, found, not_found):
    assert forms(find(keyword, ", ".join(found + not_found), fuzzy=most)) == found


@pytest.mark.parametrize("most", [1, 2, 3])
def test_no_typo_is_missed_and_none_made_up(most):
    rng = random.Random(most)
    words = list({"".join(rng.choices("abc", k=rng.randrange(7, 11))) for _ in range(400)})
    matches, _ = matcher(*words[:30], fuzzy=most, word=True).search(" ".join(words))
    assert [marked(match) for match in matches] == [[w for w in words if distance(k, w) <= most] for k in words[:30]]


def test_queries_take_forms():
    options = {"stem": "english", "fuzzy": 1}
    assert forms(ask("battery NEAR/1 Marlowfields", "batteries by Marlowfeilds", **options)) == [
        "batteries",
        "Marlowfeilds",
    ]
    assert ask("title:battery", "Batteries\nx", "Batteries", **options)
    assert not ask("x NOT battery", "x batteries", **options) and not ask("/battery/ OR y1", "batteries", **options)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"stem": "klingon"}, "english, esperanto"),
        ({"stem": "français"}, "french"),
        ({"fuzzy": 1, "regex": True}, "regular"),
    ],
)
def test_what_cannot_work_is_refused(options, why):
    with pytest.raises(UsageError, match=why):
        matcher("battery", **options)


def scanned(keyword, text, **options):
    matches, _ = matcher(keyword, **options).search(text, sections=[Section(ocr=True)])
    return forms(matches and matches[0])


@pytest.mark.parametrize(
    ("keyword", "found", "not_found"),
    [
        ("IBM", ["1BM", "lBM", "I8M"], ["1 BM", "IBN"]),
        ("Acme", ["Acrne", "Ac me"], ["mac menu", "Acne", "Acmc"]),
        ("mail", ["mai1", "rnail"], ["mall", "nail"]),
        ("Thornbergate", ["Thombergate", "Th0rnber gate", "Thornbexgate"], ["Thornbergata", "Thunbergate"]),
        ("Gateburn", ["Gateburm", "Gatebum"], ["Gatebury"]),
        ("Quillhampton", ["Quilhampton", "QuiIIharnpton"], ["Southampton"]),
        ("Acme Corp", ["AcmeCorp", "Acme C0rp"], ["Acme Carp"]),
        ("Zürich", ["Zurich", "Ziirich"], ["Munich"]),
        ("invoice 2018", ["invoice 2O18", "lnvoice 20l8"], ["invoice 2019", "invoice 208"]),
        ("modern", ["modem"], ["model"]),
    ],
)
def test_slips(keyword, found, not_found):
    assert scanned(keyword, ", ".join(found + not_found)) == found


def test_slips_obey_the_flags():
    assert scanned("Marlow", "Mar1owfields, byMar1ow", word=True) == ["Mar1ow"]
    assert scanned("Marlow", "Mar1owfields") == ["Mar1ow"]
    assert scanned("Marlowfields", "marlowfields MarloWfields Mar1owfields", case_sensitive=True) == ["Mar1owfields"]


def test_only_recognised_text_is_forgiven():
    text = f"Straße Acrne 1\nAcrne 2\nAcrne 3\n{PASSING}1BM"
    sections = [Section(text.index("Acrne 2"), "2", ocr=True), Section(text.index("Acrne 3"), "3")]
    sections.append(Section(text.index("1BM"), "2", ocr=True))
    matches, _ = matcher("Acme", "IBM").search(text, sections=sections)
    assert [(each.snippets, each.section.ocr) for each in matches] == [(("Acrne 2",), True), (("1BM",), True)]


def test_a_tatweel_makes_no_difference():
    assert forms(find("كتاب", "هذا كتـــاب جديد")) == ["كتـــاب"] and find("كتـاب", "كتاب")
