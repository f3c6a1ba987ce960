"""The engine against an evaluator that shares no code with it, and works on lists of words."""

import random
import re

import pytest

from tests.query.asking import ask, marked

WORDS = ["ant", "bee", "cow", "doe", "elk"]
SPELLINGS = [str, str, str.upper, lambda word: f"{word[0]}\u00ad{word[1:]}", lambda word: f"{word[:2]}\u200b{word[2:]}"]
GAPS = [" ", " ", "\n", "  ", "\u00a0"]
BINDING = {"or": 0, "and": 1, "not": 2, "near": 3}


def placed(rng, depth):
    kind = rng.choice(["phrase", "phrase", "regex"] + ["or", "near"] * (depth > 0))
    if kind == "phrase":
        return kind, rng.choices(WORDS, k=rng.choice([1, 1, 2]))
    if kind == "regex":
        return kind, rng.sample(WORDS, 2)
    return kind, placed(rng, depth - 1), placed(rng, depth - 1), rng.randrange(4)


def tree(rng, depth):
    kind = rng.choice(["and", "or", "not", "title", "placed"]) if depth else "placed"
    if kind == "placed":
        return placed(rng, 2)
    return kind, *(tree(rng, depth - 1) for _ in range(2 if kind in ("and", "or") else 1))


def written(node, rng, least=0):
    """With only the brackets that precedence asks for, so that the parser is tested too."""
    kind, first, *rest = node
    if kind == "phrase":
        return '"{}"'.format(" ".join(first)) if first[1:] else first[0]
    if kind == "regex":
        return "/{}/".format("|".join(r"\W?".join(word) for word in first))
    if kind == "title":
        return "title:" + written(first, rng, 4)
    if kind == "not":
        text = "NOT " + written(first, rng, 2)
    else:
        joint = f" NEAR/{rest[1]} " if kind == "near" else " OR " if kind == "or" else rng.choice([" ", " AND "])
        text = joint.join(written(part, rng, BINDING[kind] + (kind == "near")) for part in (first, rest[0]))
    return f"({text})" if BINDING[kind] < least else text


def occurrences(phrase, words):
    return [(at, at + len(phrase)) for at in range(len(words)) if words[at : at + len(phrase)] == phrase]


def spans(node, words, unless):
    kind, first, *rest = node
    if kind in ("phrase", "regex"):
        found = []
        for start, end in sorted(
            span
            for each in ([first] if kind == "phrase" else [[w] for w in first])
            for span in occurrences(each, words)
        ):
            excused = any(left <= start and end <= right for left, right in occurrences(unless, words))
            if not excused and (not found or start >= found[-1][1]):
                found.append((start, end))
        return found
    these, those = spans(first, words, unless), spans(rest[0], words, unless)
    if kind == "or":
        return these + those
    pairs = [(a, b) for a in these for b in those if 0 <= b[0] - a[1] <= rest[1] or 0 <= a[0] - b[1] <= rest[1]]
    return [span for pair in pairs for span in pair]


def holds(node, words, title, unless):
    kind, *parts = node
    if kind == "title":
        return holds(parts[0], title, title, unless)
    if kind == "not":
        return not holds(parts[0], words, title, unless)
    if kind in ("and", "or"):
        return (all if kind == "and" else any)(holds(part, words, title, unless) for part in parts[:2])
    return bool(spans(node, words, unless))


@pytest.mark.parametrize("seed", range(4))
def test_the_engine_agrees(seed):
    rng, answers = random.Random(seed), []
    for _ in range(500):
        node, unless = tree(rng, rng.randrange(4)), rng.choices(WORDS, k=rng.choice([2, 9]))
        title = rng.choices(WORDS, k=rng.randrange(4))
        words = title + rng.choices([*WORDS, "größe", "ﬁx", "it’s"], k=rng.choice([0, 4, 8, 16, 120]))
        text = "".join(rng.choice(SPELLINGS)(word) + rng.choice(GAPS) for word in words)
        query = written(node, rng)
        options = {"word": rng.random() < 0.5, "ignore_accents": rng.random() < 0.5, "unless": " ".join(unless)}
        match = ask(query, text, " ".join(title), **options)
        assert bool(match) == holds(node, words, title, unless), (query, text, title, options)
        for mark in marked(match) if match else ():
            assert set(re.sub("[\u00ad\u200b]", "", mark).lower().split()) <= set(WORDS), (query, text)
        if node[0] in ("phrase", "regex") and match:
            assert match.times == len(spans(node, words, unless))
        answers.append(bool(match))
    assert 100 < sum(answers) < 400
