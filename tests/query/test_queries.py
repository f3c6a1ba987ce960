import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longinus.model import PASSING
from longinus.query.syntax import parse
from tests.query.asking import ask, times
from tests.query.fuzz import fuzz_query


@pytest.mark.parametrize(
    ("query", "text", "expected"),
    [
        ('a AND (b OR "c d") NOT e', "a c d", 2),
        ('a AND (b OR "c d") NOT e', "a b e", 0),
        ('a AND (b OR "c d") NOT e', "a d c", 0),
        ("a b", "b a b", 3),
        ("a OR b c", "a", 1),
        ("a OR b NOT c", "a b c", 1),
        ("a b OR c", "a a c", 1),
        ("a AND a", "a", 1),
        ("NOT a b", "b", 1),
        ("a NOT b NEAR/0 c", "a b x c", 1),
        ("a NEAR/2 b", "b x y a", 2),
        ("a NEAR/2 b", "a x y z b", 0),
        ("a NEAR/0 b", "a, — b x a", 2),
        ("a NEAR/1 b", "a don't b", 2),
        ("a NEAR/9 a", "a", 0),
        ("vacuum NEAR/0 full", "vacuuming carefully", 2),
        ('"a b" NEAR/1 (c OR /d+/)', "ß  ﬁ ddd x a\nb", 2),
        ("a NEAR/0 b NEAR/0 c", "a b x b c", 0),
        ("a NEAR/0 b NEAR/0 c", "c b a", 3),
        ("手机 NEAR/2 电池", "手机的新电池", 2),
        ("手机 NEAR/1 电池", "手机的新电池", 0),
        ("database NEAR/0 well-known", "well-known data\u00ad\nbase", 2),
        ("a b", f"a\n{PASSING}b b", 2),
        ("a NOT b", f"a\n{PASSING}b", 0),
        ("a NEAR/5 b", f"a\n{PASSING}b", 0),
        (r"/a\/b c/", "a/b c", 1),
        (r'"say \"OR\"" C++ http://x.test/a', "say “or” c++ http://x.test/a", 3),
        ("“a b”", "b a", 0),
        ("ORACLE NOTE near", "oracle note near", 3),
    ],
)
def test_counts(query, text, expected):
    assert times(ask(query, text)) == expected


@pytest.mark.parametrize(
    ("query", "holds"),
    [
        ("title:red", True),
        ("title:hen", False),
        ("title:red hen", True),
        ('title:"red fox"', True),
        ('title:"fox hen"', False),
        ("title:(fox NOT hen)", True),
        ("title:(fox NEAR/0 red)", True),
        ("title:/^red/", True),
        ("hen NOT title:fox", False),
    ],
)
def test_title(query, holds):
    assert bool(ask(query, "Red fox\nhen", "Red fox")) == holds


def test_terms_obey_the_options():
    assert not ask("cat", "cats", word=True) and not ask("/cat/", "cats", word=True)
    assert not ask("Cat OR /Cat/", "cat", case_sensitive=True)
    assert ask("cafe NEAR/0 /creme/", "café crème", ignore_accents=True)
    assert ask("Zeta NOT Acme", "Zeta, formerly Acme", unless="formerly Acme")
    assert not ask("Zeta NEAR/3 /Acme/", "Zeta, formerly Acme", unless="formerly Acme")
    assert not ask("a.c", "abc", regex=True)


def test_each_term_gets_a_snippet():
    text = "\n".join(["fox 1", "fox 2", "fox 3", "a hen"])
    assert ask("fox hen NOT owl", text).snippets == ("fox 1", "a hen", "fox 2", "fox 3")
    assert ask("fox hen title:fox", "fox and hen", "fox and hen").snippets == ("fox and hen",)


def test_near_shows_only_the_matches_that_meet():
    assert ask("fox NEAR/1 hen", "a fox alone\n" + "hay " * 30 + "\nfox and hen").snippets == ("fox and hen",)


@pytest.mark.parametrize(("text", "snippet"), [("Title\nbody", "Title"), ("", "")])
def test_a_negative_query_shows_how_the_page_begins(text, snippet):
    assert ask("NOT owl", text)[1:4] == (1, (snippet,), ((0, 0),))


@pytest.mark.parametrize(
    ("pointed", "why"),
    [
        ("a AND‸", "missing at the end"),
        ("a AND ‸OR b", 'missing before "OR"'),
        ("a ‸(b OR c", "never closed"),
        ("a‸) b", "closes nothing"),
        ("(‸)", "missing before"),
        ('a ‸"b c', "quote is never closed"),
        ('a ‸""', "empty"),
        ("a ‸/b", "never closed"),
        ("/usr/‸bin", "put a path in quotes"),
        ("a /b‸(c/", "not a regular expression"),
        ("‸//", "empty"),
        ("a ‸NEAR b", "NEAR/5"),
        ("a ‸near/3 b", "capitals"),
        ("a NEAR/2 ‸(b c)", "side of NEAR"),
        ("‸title:a NEAR/2 b", "title:("),
        ("cats ‸or dogs", "Write OR"),
        ("title:‸", "missing"),
    ],
)
def test_an_error_points_at_the_place(pointed, why):
    query = pointed.replace("‸", "")
    with pytest.raises(ValueError) as error:
        parse(query)
    message, shown, caret = str(error.value).split("\n")
    assert why in message
    assert (shown, caret) == (f"  {query}", " " * (2 + pointed.index("‸")) + "^")


def test_the_caret_allows_for_wide_letters_and_long_queries():
    with pytest.raises(ValueError, match=r"\n  手机 \)\n {7}\^$"):
        parse("手机\n)")
    with pytest.raises(ValueError, match=r"\n  …(a ){30}\)\n {63}\^$"):
        parse("a " * 500 + ")")


@pytest.mark.parametrize("opening", ["(", "NOT ", "title:"])
def test_deep_nesting_is_an_error(opening):
    with pytest.raises(ValueError, match="nested more than 40 deep"):
        parse(opening * 5000 + "a")


def test_long_queries_and_the_deepest_allowed_work():
    assert ask(" OR ".join(f"w{number}x" for number in range(3000)), "w2999x")
    assert ask("(x OR a NEAR/1 " * 40 + "a" + ")" * 40, "a a")
    with pytest.raises(ValueError, match="nested too deeply"):
        parse("/" + "(" * 5000 + ")" * 5000 + "/")


BITS = [
    *'ab()"/\\ \0*|[]é^$?',
    " AND ",
    " OR ",
    " NOT ",
    " NEAR/1 ",
    "title:",
    "/a*/",
    "\u0301",
    "\u200b",
    "œ",
    PASSING,
]


@settings(derandomize=True, deadline=None, database=None, max_examples=500)
@given(st.binary() | st.lists(st.sampled_from(BITS), max_size=12).map(lambda bits: "".join(bits).encode()))
def test_any_input_is_an_answer_or_an_error(data):
    fuzz_query(data)
