import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longinus.model import PASSING, Section
from longinus.query.finder import MOST_PLACES
from longinus.query.passages import sentence, sentences
from longinus.query.sections import carried
from tests.query.asking import ask, find, marked, matcher


def test_passages_are_short_and_within_a_block():
    match = find("needle", "above\na needle\x1b here\nbelow\n" + "".join(f"{'hay ' * 50}needle {n} " for n in range(5)))
    assert (match.times, marked(match)) == (6, ["needle"] * 6)
    assert match.snippets[0] == "a needle here"
    assert re.fullmatch("…(hay )+needle 0( hay)+…", match.snippets[1])


def test_close_matches_share_a_passage_only_within_a_block():
    match = find("acme", "© Acme Ltd, an ACME company\nAcme Street 1\n© Acme Ltd, an ACME company")
    assert match.snippets == ("© Acme Ltd, an ACME company", "Acme Street 1")
    assert (match.times, match.marks) == (5, ((2, 6, 15, 19), (0, 4)))


def test_terms_that_overlap_have_one_mark():
    assert marked(ask('"red fox" "fox hole" den', "a red fox hole or den")) == ["red fox hole", "den"]


WORDS = st.lists(st.sampled_from(["@", "@", "hay", "Straße", "stack.", "x" * 40, "ﬁ", "…", "é"]), max_size=120)


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.lists(WORDS, min_size=1, max_size=3))
def test_every_match_is_marked_in_one_passage_that_only_its_block_decides(blocks):
    numbers = iter(range(999))
    lines = [re.sub("@", lambda _: f"{next(numbers)}needle", " ".join(words)) for words in [*blocks, ["@"]]]
    text = "\n".join(lines)
    match = find("needle", text)
    assert marked(match) == ["needle"] * text.count("needle") == re.findall("needle", " ".join(match.snippets))
    assert max(map(len, match.snippets)) < 800
    alone = [snippet for line in lines if "needle" in line for snippet in find("needle", line).snippets]
    assert list(match.snippets) == alone


def test_a_flood_of_one_keyword_is_counted_whole_and_takes_no_passage_from_another():
    flood, rare = matcher("a", "needle").search("a" * 3 * MOST_PLACES + "".join(f"\nneedle {n}" for n in range(9)))[0]
    assert (flood.times, len(rare.snippets)) == (3 * MOST_PLACES, 9)


def test_a_sentence_is_the_same_in_an_excerpt_that_glues_blocks_together():
    post, excerpt = (find("acme", f"It rained.{gap}We’re Acme now.{gap}Come by.") for gap in "\n ")
    assert {sentence(each.snippets[0], each.marks[0]) for each in (post, excerpt)} == {"we're acme now"}


@pytest.mark.parametrize("shift", range(1, 7))
def test_a_match_has_the_same_sentence_whether_or_not_it_shares_its_passage(shift):
    text = f"{'hay ' * 30}{'x' * shift} fox and {'also ' * 9}hen {'y' * shift}{' hay' * 30}"
    alone = [sentences(*(each[0] for each in find(word, text)[2:4]))[0] for word in ("fox", "hen")]
    assert sentences(*(each[0] for each in ask("fox hen", text)[2:4])) == alone


def sectioned(*parts):
    """Each part is a text, and what its section says of it."""
    text, sections = "", []
    for part, said in parts:
        sections.append(Section(len(text), **said))
        text += part + "\n"
    return text, sections


def test_the_passage_that_takes_the_fewest_presses_is_first():
    far, near = {"after": ("Specs", "Page 3")}, {"after": ("Reviews",)}
    text, sections = sectioned(("hen", {}), ("fox 1, hen", far), ("fox 2", near))
    (fox, hen), _ = matcher("fox", "hen").search(text, sections=sections)
    assert (fox.snippets, fox.sections) == (("fox 2", "fox 1, hen"), (Section(**near), Section(**far)))
    assert hen.section == Section()


@pytest.mark.parametrize("options", [{}, {"regex": True}])
def test_sections_keep_their_places_past_hyphens_folding_and_what_came_and_went(options):
    pages = ["Straße ﬁ a\u00ad\nb " * 40 + "fox", "fox", f"{PASSING}x", "hen"]
    text, sections = sectioned(*((page, {"where": f"page {number}"}) for number, page in enumerate(pages, 1)))
    matches, _ = matcher("fox", "hen", **options).search(text, sections=sections)
    assert [[each.where for each in match.sections] for match in matches] == [["page 1", "page 2"], ["page 4"]]


def test_selected_lines_keep_their_sections():
    whole, sections = sectioned(("menu\nfox", {"where": "1"}), ("menu\nfox", {"where": "2"}))
    assert carried(sections, whole, "fox\nfox\nalt") == [Section(0, "1"), Section(4, "2"), Section(8)]
