import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longinus.query.fold import Folded, fold, folding, unaccented

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
AWKWARD = [*'ab E\n\t"’—ßﬁİıéÅøæＡ™²…한がकिதΣςй', "e\u0301", "\u00ad", "\u200b", "\u00a0", "ｶﾞ", "\u1112\u1161\u11ab"]
texts = st.lists(st.sampled_from(AWKWARD), max_size=40).map("".join)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("VACUUM", "vacuum"),
        ("Straße", "STRASSE"),
        ("İstanbul", "istanbul"),
        ("ΟΔΟΣ", "οδος"),
        ("café", "cafe\u0301"),
        ("ﬁne", "fine"),
        ("Ａｃｍｅ", "acme"),
        ("ｶﾞ", "ガ"),
        ("市\u2f74学校", "市立学校"),
        ("\u2ed1崎県\u2ec4部", "長崎県西部"),
        ("\ufa19戸", "\u795e戸"),
        ("㈱山田 20㎏ 5㎡ 30℃ Ⅲ", "(株)山田 20kg 5m² 30°C III"),
        ("data\u00adba\u200bse", "database"),
        ("“it’s”", '"it\'s"'),
        ("a–b—c−d", "a-b-c-d"),
        ("a \n\t\u00a0b", "a b"),
        ("a \u200b b", "a b"),
    ],
)
def test_no_difference(one, other):
    assert fold(one) == fold(other)


@pytest.mark.parametrize(("one", "other"), [("10²", "102"), ("Acme™", "AcmeTM"), ("café", "cafe"), ("a b", "ab")])
def test_a_difference(one, other):
    assert fold(one) != fold(other)


def test_case_can_be_kept():
    assert fold("ÉCOLE ﬁne", case_sensitive=True) == "ÉCOLE fine"


def test_accents_go():
    assert unaccented("Crème bru\u0302lée Łódź Søren Đà Nẵng œuvre ǣ") == "Creme brulee Lodz Soren Da Nang oeuvre ae"
    assert unaccented("άέ ёж שָׁלוֹם كَتَبَ") == "αε еж שלום كتب"


@pytest.mark.parametrize("text", ["한글", "がぱガパ", "किताब कुत्ता", "தமிழ்", "น้ำ", "мой", "≠", "×÷"])
def test_marks_that_spell_a_word_stay(text):
    assert unaccented(text) == unaccented(unicodedata.normalize("NFD", text)) == text


@seeded
@given(texts, st.booleans(), st.booleans())
def test_folding_is_final_and_blind_to_composition(text, case, accents):
    folded = fold(text, case, accents)
    assert fold(folded, case, accents) == folded == fold(unicodedata.normalize("NFD", text), case, accents)
    assert "  " not in folded


@seeded
@given(texts, texts, st.integers(1, 60), st.booleans(), st.booleans())
def test_places_lead_both_ways(before, after, repeats, case, accents):
    before *= repeats
    folded = Folded(f"{before}<x\u00adyz>{after}", folding(case, accents))
    start = folded.text.index("xyz")
    assert folded.span(start, start + 3) == (len(before) + 1, len(before) + 5)
    assert (folded.position(len(before) + 1), folded.position(len(before) + 5)) == (start, start + 3)
