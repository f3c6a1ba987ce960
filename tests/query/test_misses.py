import pytest

from longinus.extract.escapes import unescaped, unescaped_css
from longinus.extract.selection import by_place
from longinus.model import Piece
from longinus.query.keywords import keywords_from
from longinus.query.matcher import Matcher
from longinus.query.misses import NearMisses, Received
from longinus.query.pasted import meanings, meanings_of_query
from longinus.query.sections import joined
from longinus.settings import Settings

URL = "http://x.test/"
ATTRS, LINKS, HTML = "--look-in text,attrs", "--look-in text,links", "--look-in text,html"


class Asking:
    def __init__(self, *keywords, **options):
        self.settings, self.parsed = Settings().changed(options), 0
        keywords = keywords_from(keywords, self.settings)
        self.matcher = Matcher(keywords, self.settings)
        self.misses = NearMisses(keywords, self.settings, self.matcher, unescaped)

    def flags(self, html, site="x.test"):
        """A near miss that has no flag is given as its place."""

        def text_in(look_in, within):
            return by_place(URL, [Piece("shown", URL, html)], [], look_in, within, self.settings.without)

        def select(look_in, within):
            self.parsed += 1
            return text_in(look_in, within)

        text = joined(text_in(self.settings.look_in, self.settings.within)).text
        near = self.misses.in_reply(site, self.matcher.search(text)[0], Received(text, "", html, select))
        return sorted(each.flag or each.place for each in near)


@pytest.mark.parametrize(
    ("keyword", "html", "options", "expected"),
    [
        ("Acme Corp", '<img class="a" ALT = "a > b, by ACME  corp">', {}, [ATTRS]),
        ("Acme", "<a title=Acme href='//acme.test'>us</a>", {}, [ATTRS, LINKS]),
        ("Müller", '<meta content="M&uuml;ller">', {}, [ATTRS]),
        ("москва", '<a href="/%D0%9C%D0%BE%D1%81%D0%BA%D0%B2%D0%B0">x</a>', {}, [LINKS]),
        ("Ac.e", '<img alt="Acme">', {"regex": True}, [ATTRS]),
        ("Acme", '<a href="/acme">x</a>', {"look_in": "attrs"}, ["--look-in attrs,links"]),
        ("Acme Corp", '<img alt="Acme Street">', {}, []),
        ("Acme", '<footer><img alt="Acme"></footer>', {"without": "footer"}, ["removed"]),
        ("Acme", '<img alt="Acme"><footer>Acme</footer>', {"without": "footer"}, [ATTRS]),
        ("Acme", "<p>Hello</p><footer>Acme</footer>", {"within": "p"}, ["without --within"]),
        ("Acme", "Acme", {"look_in": "attrs"}, [ATTRS]),
        ("Acme", '<p class="acme"><!-- Acme -->', {}, [HTML]),
        ("Müller & Co", r'<script>["M\u00fcller \u0026 Co"]</script>', {}, ["source"]),
        ("東京", r'<script>"\u6771\u4EAC"</script>', {}, ["source"]),
        ("Москва", "<!-- &#1052;&#1054;&#1057;&#1050;&#1042;&#1040; -->", {}, ["source"]),
        ("Öl", "<!-- &Ouml;l -->", {}, ["source"]),
        ("cafe", "<!-- café -->", {"ignore_accents": True}, [HTML]),
        ("Acme Corp", "<!-- Corp and Acme -->", {}, []),
        ("Acme", '<img alt="Acme">Acme', {}, []),
        ("Acme Corp", "Mail acme-corp", {}, ["--loose"]),
        ("AcmeCorp", "Acme Corp", {}, ["--loose"]),
        ("Café Noir", "CafeNoir", {}, ["--ignore-accents, --loose"]),
        ("Acme Corp", '<img src="acme_corp.png">', {}, [f"{LINKS}, --loose"]),
        ("Acme Corp", '<p class="acme-corp">', {}, [f"{HTML}, --loose"]),
        ("Acme Corp", '<img src="acme_corp.png">', {"loose": True}, [LINKS]),
        ("Acme Corp", '<footer><img src="acme_corp.png"></footer>', {"without": "footer"}, []),
        ("Shell", "she'll come", {}, []),
        ("1.5", "15 rooms", {}, []),
        ("+44 20 7946 0958", "Call (020) 7946-0958", {}, ["--phone '+44 20 7946 0958'"]),
        ("+44 20 7946 0958", "Call (020) 7946-0959", {}, []),
        ("2024-01-15", "20240115", {}, []),
        ("Acme", '<script type="application/ld+json">{"name": "Acme"}</script>', {}, [ATTRS]),
        ("cafe", "café", {}, ["--ignore-accents"]),
        ("café", "cafe", {}, ["--ignore-accents"]),
        ("\u0301", "e", {}, []),
        ("Acme", "ACME", {"case_sensitive": True, "word": True}, ["without -s"]),
        ("Acme", "ACME Acmes", {"case_sensitive": True, "word": True}, ["without -s", "without -w"]),
        ("Acme", "ACMÉ", {"case_sensitive": True, "word": True}, ["--ignore-accents, without -s"]),
        ("Acme", "formerly ACME", {"case_sensitive": True, "unless": "formerly Acme"}, []),
    ],
)
def test_the_flags_that_would_find_a_keyword(keyword, html, options, expected):
    assert Asking(keyword, **options).flags(html) == expected


def test_a_query_nearly_holds_only_as_a_whole():
    asking = Asking(query="Acme AND Zeta")
    assert (asking.flags('<img alt="Acme">'), asking.flags('<img alt="Acme">Zeta')) == ([], [ATTRS])


def test_a_query_that_holds_by_absence_is_no_near_miss_in_code():
    assert not Asking(query="NOT Acme").misses.in_code("start()", unescaped)


def test_a_hit_on_one_site_hides_no_near_miss_on_another():
    asking, picture = Asking("Acme"), '<img alt="Acme">'
    asking.flags("Acme", "a.test")
    assert (asking.flags(picture, "a.test"), asking.flags(picture, "b.test")) == ([], [ATTRS])


def test_what_without_removes_on_every_page_hides_no_later_miss():
    asking, footer = Asking("Acme", without="footer"), "<footer>Acme</footer>"
    assert {flag for _ in range(10) for flag in asking.flags(footer)} == {"removed"}
    assert asking.flags(f'<img alt="Acme">{footer}') == [ATTRS]


@pytest.mark.parametrize(
    ("first", "alt", "parsed"), [("Acme Corp", "Acme Corp", 0), ("", "Acme Corp", 6), ("", "Corp of Acme", 0)]
)
def test_the_parsing_ends(first, alt, parsed):
    asking = Asking("Acme Corp")
    asking.flags(first)
    for _ in range(50):
        asking.flags(f'<img alt="{alt}">')
    assert asking.parsed == parsed


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"M\u00fcller \xe9 \u{1F600} \ud83d\ude00", "Müller é 😀 😀"),
        (r"{\"a\":\"M\\u00fcller\"}", '{"a":"Müller"}'),
        (r"https:\/\/a.test\/x\ny", "https://a.test/x\ny"),
        (r"AT\u0026amp;T &#233; &nosuch; a&&b", "AT&T é &nosuch; a&&b"),
        ("/caf%C3%A9%20x?q=Acme+Corp", "/café x?q=Acme Corp"),
        ("i%10;j%ff;x=a+b", "i%10;j%ff;x=a+b"),
        (r"\ud83d \u{FFFFFF}", "\ufffd \U0010ffff"),
    ],
)
def test_escapes_are_spelled_out(source, expected):
    assert unescaped(source) == expected


def test_a_style_sheet_has_escapes_of_its_own():
    assert unescaped_css(r'content: "Caf\e9  noir"') == 'content: "Café noir"'


@pytest.mark.parametrize(
    ("keyword", "expected"),
    [
        ('"Acme Corp, Initech', [("Acme Corp, Initech",), ("Acme Corp", "Initech")]),
        ("'Acme' 'Globex'", [("Acme' 'Globex",), ("Acme", "Globex")]),
        ("Acme OR", [("Acme",)]),
        *((f"{mark}Acme", [("Acme",)]) for mark in "1. |12.|3)|(b) |iv. |[2] |#3 |4: |5 - |6、".split("|")),
        *((plain, []) for plain in ("3M", "7-Eleven", "24 hours", "Mr. Bean", "10:30 train", "123.com")),
        ("• “Acme”,", [("Acme",)]),
        ("Zephyr AND Quasar", [("Zephyr", "Quasar")]),
        *((plain, []) for plain in ("Acme Corp", "O'Brien", "1,000 rooms", "1.5 kg", "-5", "ORACLE and co", "OR", '"')),
    ],
)
def test_what_a_pasted_keyword_may_mean(keyword, expected):
    assert meanings(keyword) == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"Acme, Globex" AND "Springfield"', [("Acme", "Globex", "Springfield")]),
        ('("1. Acme" OR Globex) NOT Initech', [("Acme", "Globex")]),
        *((sound, []) for sound in ("Acme AND Globex", 'Acme NOT "Globex, Initech"', "/a,b/", '"left open, so')),
    ],
)
def test_what_the_phrases_of_a_query_may_mean(query, expected):
    assert meanings_of_query(query) == expected


def test_a_long_list_of_keywords_has_the_same_near_misses():
    asking = Asking("Acme Corp", *(f"firm {number}x" for number in range(600)))
    assert (asking.flags("<p>Chairs</p>"), asking.flags('<img alt="Acme Corp">')) == ([], [ATTRS])
