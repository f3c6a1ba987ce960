"""The query language: from its text to a tree, or to an error that points at the place."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from longinus.model import UsageError
from longinus.query import patterns
from longinus.query.fold import fold

MAX_DEPTH = 40
_SHOWN = 60  # characters on each side of an error


@dataclass(frozen=True)
class Term:
    text: str
    regex: bool = False
    flags: int | None = None  # those of a compiled pattern
    phone: bool = False


@dataclass(frozen=True)
class Proximity:
    parts: tuple[Node, ...]
    distances: tuple[int, ...]  # the most words between each part and the next


@dataclass(frozen=True)
class And:
    parts: tuple[Node, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Node, ...]


@dataclass(frozen=True)
class Not:
    part: Node


@dataclass(frozen=True)
class Title:
    part: Node


Node = Term | Proximity | And | Or | Not | Title

_TOKEN = re.compile(
    r"""(?P<bracket>[()])
      | (?P<title>(?i:title):)
      | "(?P<phrase>(?:\\.|[^"\\])*)"
      | [“„](?P<typeset>[^“”"]*)[“”"]
      | /(?P<regex>(?:\\.|[^/\\])*)/
      | (?P<word>[^\s()"“„/][^\s()"]*)
      | (?P<unclosed>\S)""",
    re.X | re.S,
)
# Taken as words, these would quietly ask another question than the one that was meant.
_MEANT = {"and": "AND", "&": "AND", "&&": "AND", "or": "OR", "|": "OR", "||": "OR", "not": "NOT", "!": "NOT"}


class _Token(NamedTuple):
    kind: str  # term, title:, NEAR, end, or as it is written: ( ) AND OR NOT
    at: int
    term: Term = Term("")
    distance: int = 0


def parse(query: str, ignore_accents: bool = False) -> Node:
    return _QueryParser(query, ignore_accents).whole()


def leaves(node: Node, above: tuple[type, ...] = ()) -> Iterator[tuple[Term | Proximity, tuple[type, ...]]]:
    """What is looked for in a text, each with the kinds of node that it stands under."""
    if isinstance(node, Term | Proximity):
        yield node, above
    else:
        for part in (node.part,) if isinstance(node, Not | Title) else node.parts:
            yield from leaves(part, (*above, type(node)))


def terms(node: Node) -> Iterator[Term]:
    for leaf, _ in leaves(node):
        yield from [leaf] if isinstance(leaf, Term) else (term for part in leaf.parts for term in terms(part))


class _QueryParser:
    """NEAR binds tightest, then NOT, then AND, then OR."""

    def __init__(self, query: str, ignore_accents: bool) -> None:
        self._query, self._ignore_accents = query, ignore_accents
        self._tokens = [_Token("end", len(query.rstrip())), *reversed(list(map(self._token, _TOKEN.finditer(query))))]
        self._depth = 0

    def whole(self) -> Node:
        node = self._any()
        if self._next.kind != "end":
            self._fail(self._next.at, 'this ")" closes nothing. Remove it, or put it in quotes')
        return node

    @property
    def _next(self) -> _Token:
        return self._tokens[-1]

    def _take(self, kind: str) -> _Token | None:
        return self._tokens.pop() if self._next.kind == kind else None

    def _any(self) -> Node:
        parts = [self._all()]
        while self._take("OR"):
            parts.append(self._all())
        return Or(tuple(parts)) if parts[1:] else parts[0]

    def _all(self) -> Node:
        parts = [self._negated()]
        while self._take("AND") or self._next.kind not in ("OR", ")", "end"):
            parts.append(self._negated())
        return And(tuple(parts)) if parts[1:] else parts[0]

    def _negated(self) -> Node:
        if token := self._take("NOT"):
            return Not(self._deeper(token, self._negated))
        operands, distances = [(self._next.at, self._operand())], []
        while token := self._take("NEAR"):
            distances.append(token.distance)
            operands.append((self._next.at, self._operand()))
        if not distances:
            return operands[0][1]
        for at, node in operands:
            if isinstance(node, Title):
                self._fail(at, "title: cannot be one side of NEAR. Write title:(a NEAR/5 b)")
            if not _has_a_place(node):
                self._fail(at, "a side of NEAR cannot hold AND, NOT or title:. Join words by OR, or quote a phrase")
        return Proximity(tuple(node for _, node in operands), tuple(distances))

    def _operand(self) -> Node:
        if token := self._take("term"):
            return token.term
        if token := self._take("title:"):
            return Title(self._deeper(token, self._operand))
        if token := self._take("("):
            node = self._deeper(token, self._any)
            if not self._take(")"):
                self._fail(token.at, 'this "(" is never closed. Add a ")", or put it in quotes')
            return node
        if self._next.kind == "end":
            self._fail(self._next.at, "a word or phrase is missing at the end. Add one")
        kind = self._next.kind
        self._fail(self._next.at, f'a word or phrase is missing before "{kind}". Add one, or put "{kind}" in quotes')

    def _deeper(self, token: _Token, rule: Callable[[], Node]) -> Node:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            self._fail(token.at, f"it is nested more than {MAX_DEPTH} deep. Simplify it")
        node = rule()
        self._depth -= 1
        return node

    def _token(self, found: re.Match[str]) -> _Token:
        kind, at = found.lastgroup or "", found.start()
        text = found[kind]
        if kind == "unclosed":
            if text == "/":
                self._fail(at, 'this regular expression is never closed. Add a "/", or put a path in quotes')
            self._fail(at, "this quote is never closed. Add another at the end of the phrase")
        if kind == "title":
            return _Token("title:", at)
        if kind == "regex":
            return _Token("term", at, self._regex(text, at, found.end()))
        if kind == "bracket" or (kind == "word" and text in ("AND", "OR", "NOT")):
            return _Token(text, at)
        if kind == "word":
            if near := re.fullmatch(r"NEAR/([0-9]{1,9})", text):
                return _Token("NEAR", at, distance=int(near[1]))
            if text == "NEAR" or text.upper().startswith("NEAR/"):
                self._fail(at, "NEAR is written in capitals, with the most words between. Write it as in a NEAR/5 b")
            if meant := _MEANT.get(text.lower()):
                self._fail(at, f'"{text}" may or may not be an operator. Write {meant}, or put it in quotes')
        elif kind == "phrase":
            text = re.sub(r'\\(["\\])', r"\1", text)
        if not fold(text, ignore_accents=self._ignore_accents).strip():
            self._fail(at, "this term is empty, and would match every page. Leave it out")
        return _Token("term", at, Term(text))

    def _regex(self, source: str, at: int, end: int) -> Term:
        if self._query[end : end + 1].strip() not in ("", "(", ")"):
            self._fail(end, r'the regular expression ended at the "/" before this. Write \/, or put a path in quotes')
        if not source:
            self._fail(at, "this regular expression is empty, and would match every page. Leave it out")
        if fault := patterns.fault(source):
            self._fail(at + 1 + fault[0], f"this is not a regular expression ({fault[1]}). Mend it")
        return Term(source, regex=True)

    def _fail(self, at: int, problem: str) -> NoReturn:
        start, end = max(at - _SHOWN, 0), at + _SHOWN
        before, after = "…" * (start > 0) + self._query[start:at], self._query[at:end] + "…" * (end < len(self._query))
        before, after = ("".join(char if char.isprintable() else " " for char in part) for part in (before, after))
        caret = " " * sum(map(_columns, before)) + "^"
        raise UsageError(f"Bad query: {problem}.\n  {before}{after}\n  {caret}")


def _has_a_place(node: Node) -> bool:
    return isinstance(node, Term | Proximity) or (isinstance(node, Or) and all(map(_has_a_place, node.parts)))


def _columns(char: str) -> int:
    return 0 if unicodedata.category(char) in ("Mn", "Me") else 2 if unicodedata.east_asian_width(char) in "WF" else 1
