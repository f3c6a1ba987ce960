"""A fuzz target for the query language."""

import re
import warnings

from longinus.model import PASSING, Section
from longinus.query.keywords import keywords_from
from longinus.query.matcher import Matcher
from longinus.settings import Settings

_TEXT = f"A b\nThe café of Acme™, formerly Acme: a b c d e. Stra\u00ad\nße 手机 한글 10²\n{PASSING}Loading a"
_SWITCHES = ("word", "case_sensitive", "ignore_accents")
_LARGE_REPEAT = re.compile(r"\{\d{3}|(?:\{\d.*){3}", re.S)  # the regex library unrolls these, as its user asked


def fuzz_query(data: bytes) -> None:
    """Any bytes will do. They are read as a query, a text and an --unless phrase, with NUL between them."""
    query, text, unless = [*data.decode(errors="replace").split("\0"), "", ""][:3]
    if not query.strip() or _LARGE_REPEAT.search(query):
        return
    switches = {name: bool(sum(data) >> bit & 1) for bit, name in enumerate(_SWITCHES)}
    forms = {"stem": "english", "fuzzy": 2} if sum(data) & 8 and "/" not in query else {}
    settings = Settings(query=(query,), unless=(unless or "formerly Acme",), **switches, **forms)
    sections = [Section(ocr=True)] if sum(data) & 16 else []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            keywords = keywords_from((), settings)
        except ValueError as error:
            message, _, caret = str(error).split("\n")
            assert message.startswith("Bad query: ") and caret.strip() == "^", error
            return
        matcher = Matcher(keywords, settings)
    for page in (text, _TEXT, query):
        for match in matcher.search(page, 0.1, page.partition("\n")[0], sections)[0]:
            assert match.times > 0 and 0 < len(match.snippets) == len(match.marks), match
            for snippet, marks in zip(match.snippets, match.marks, strict=True):
                assert [0, *marks, len(snippet)] == sorted([0, *marks, len(snippet)]) and "\n" not in snippet, match
