import pytest

from tests.query.asking import ask, find, marked, times


@pytest.mark.parametrize(
    ("keyword", "text", "expected"),
    [
        *(("Acme Corp", each, each) for each in "acme-corp Acme_Corp AcmeCorp ACME.CORP acme+corp acmecorp".split()),
        *(("Acme Corp", each, each) for each in ("Acme – Corp", "Acme,\nCorp", "A.C.M.E. Corp", "Ａｃｍｅ・Ｃｏｒｐ")),
        ("Acme Corp", "/img/old_acme_corp_logo.png", "acme_corp"),
        ("Acme Corp", "é…  var myAcmeCorpLogo", "AcmeCorp"),
        ("Acme Corp", "new HTMLAcmeCorp()", "AcmeCorp"),
        ("Acme Corp", "2024acmecorp2x.png", "acmecorp"),
        ("Acme Corp", "Acme Corporation", "Acme Corp"),
        ("AcmeCorp", "by Acme Corp.", "Acme Corp"),
        ("acme-corp", "by Acme Corp.", "Acme Corp"),
        ("Acme, Inc.", "acme-inc/", "acme-inc"),
        ("O'Brien & Sons", "obrien-sons.ie", "obrien-sons"),
        ("Große Straße", "die GROSSE_STRASSE 1", "GROSSE_STRASSE"),
        ("Рога и Копыта", "нашиРогаИКопыта", "РогаИКопыта"),
        ("東京 電力", "は東京・電力の", "東京・電力"),
        ("भारत पे", "भारत-पे से", "भारत-पे"),
        ("Visual C++", "visual-c++ 6", "visual-c++"),
        ("Acme Corp", "acmecorporation", None),
        ("Acme Corp", "macme-corp", None),
        ("Acme Corp", "ACMECORPS", None),
        ("Acme Corp", "Acme .......... Corp", None),
        ("Acme", "the mac menu", None),
        ("Route 66", "route-666", None),
        ("भारत प", "भारत-पे", None),
        ("C++", "vitamin C", None),
        (".NET", "the net", None),
        ("--", "a - b", None),
    ],
)
def test_spaces_and_punctuation_inside_a_keyword_make_no_difference(keyword, text, expected):
    match = find(keyword, text, loose=True)
    assert (marked(match) if match else []) == ([expected.replace("\n", " ")] if expected else [])


def test_it_goes_with_the_other_flags():
    text = "Acme Corp, acme-corp, myAcmeCorp, Ácme_Corp, formerly AcmeCorp"
    assert times(find("Acme Corp", text)) == 1
    assert times(find("Acme Corp", text, loose=True)) == 4
    assert times(find("Acme Corp", text, loose=True, word=True)) == 3
    assert times(find("Acme Corp", text, loose=True, case_sensitive=True)) == 3
    assert times(find("Acme Corp", text, loose=True, ignore_accents=True)) == 5
    assert times(find("Acme Corp", text, loose=True, unless="formerly AcmeCorp")) == 3
    assert marked(ask('"Acme Corp" NEAR/1 merger', "the acme-corp big merger", loose=True)) == ["acme-corp", "merger"]


@pytest.mark.parametrize("before", [2**20 - 6, 2**20 + 2])
def test_a_match_at_the_edge_of_a_window_counts_once(before):
    assert times(find("Acme Corp", "x" * before + " acme-corp", loose=True)) == 1
