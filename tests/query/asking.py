"""Short ways to ask the matcher."""

from longinus.query.keywords import keywords_from
from longinus.query.matcher import Matcher
from longinus.settings import Settings


def matcher(*keywords, **options):
    settings = Settings().changed(options)
    return Matcher(keywords_from(keywords, settings), settings)


def find(keyword, text, **options):
    """The match of one keyword, or None."""
    return _only(matcher(keyword, **options).search(text))


def ask(query, text, title="", **options):
    """The match of one query, or None."""
    return _only(matcher(query=query, **options).search(text, title=title))


def times(match):
    return match.times if match else 0


def marked(match):
    each = zip(match.snippets, match.marks, strict=True)
    return [text[start:end] for text, marks in each for start, end in zip(marks[::2], marks[1::2], strict=True)]


def _only(answer):
    matches, gap = answer
    assert gap is None
    return matches[0] if matches else None
