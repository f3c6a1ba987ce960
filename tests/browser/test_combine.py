from longinus.extract.combine import combine
from longinus.model import PASSING, Content


def joined(shown, scrolled=(), passing=()):
    return combine(*([Content(text=text) for text in texts] for texts in (shown, scrolled, passing))).text


def test_what_stays_is_kept_as_often_as_it_stands():
    assert joined(["a\na", "a"], ["a"], ["a"]) == "a\na\na"


def test_rows_that_scrolled_away_are_kept_once_each():
    assert joined(["row 70"], ["row 7\nrow 8", "row 8\nrow 9"]) == "row 70\nrow 7\nrow 8\nrow 9"


def test_what_left_by_itself_is_set_apart():
    assert joined(["a"], ["b"], ["b\nc", "c"]) == f"a\nb\n{PASSING}c"


def test_the_opening_of_a_longer_text_is_set_apart():
    assert joined(["a long story"], ["a lo…", "a long"]) == f"a long story\n{PASSING}a lo…\na long"
