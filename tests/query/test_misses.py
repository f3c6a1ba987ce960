import pytest

from longinus.extract.selection import searched_text
from longinus.model import Piece
from longinus.query.keywords import keywords_from
from longinus.query.matcher import Matcher
from longinus.query.misses import NearMisses
from longinus.settings import Settings

ATTRS, LINKS = "--look-in text,attrs", "--look-in text,links"


class Asking:
    def __init__(self, *keywords, **options):
        self.settings, self.parsed = Settings().changed(options), 0
        keywords = keywords_from(keywords, self.settings)
        self.matcher, self.misses = Matcher(keywords, self.settings), NearMisses(keywords, self.settings)

    def flags(self, html):
        def text_in(look_in):
            return searched_text([Piece("shown", "http://x.test/", html)], [], look_in, None, self.settings.without)

        def select(look_in):
            self.parsed += 1
            return text_in(look_in)

        text = text_in(self.settings.look_in)
        return [flag for _, flag in self.misses.on_page(self.matcher.search(text)[0], text, "", lambda: html, select)]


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
        ("Acme", '<footer><img alt="Acme"></footer>', {"without": "footer"}, []),
        ("Acme", '<img alt="Acme">Acme', {}, []),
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


def test_a_word_in_every_pages_code_costs_no_parsing_and_hides_no_later_miss():
    asking, code = Asking("Acme"), '<link href="/acme.css"><p class="acme"><script>acme.start()</script>'
    assert [flag for _ in range(50) for flag in asking.flags(code)] == [] and asking.parsed == 0
    assert asking.flags(code + '<img alt="Acme">') == [ATTRS]


@pytest.mark.parametrize(
    ("first", "alt", "parsed"), [("Acme Corp", "Acme Corp", 0), ("", "Acme Corp", 5), ("", "Acme", 30)]
)
def test_the_looking_ends(first, alt, parsed):
    asking = Asking("Acme Corp")
    asking.flags(first)
    for _ in range(50):
        asking.flags(f'<img alt="{alt}">')
    assert asking.parsed == parsed
