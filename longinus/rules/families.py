"""Families of addresses: those that differ only in their numbers and their query, as filters and calendars do."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from longinus import urls
from longinus.rules.words import data, listed

DATE, PATH = "(date)", "(path)"  # fields that are no parameter
_NUMBER = re.compile(r"\d+")
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_YEAR = r"(?:1[89]|2[01])\d\d"
_DATES = (  # each gives its parts by name
    re.compile(rf"(?<!\d)(?P<year>{_YEAR})[-/._W]{{1,2}}(?P<month>\d\d?)(?!\d)(?:[-/._](?P<day>\d\d?)(?!\d))?"),
    re.compile(rf"(?<!\d)(?:(?P<day>\d\d?)[-/._])?(?P<month>\d\d?)[-/._](?P<year>{_YEAR})(?!\d)"),
    re.compile(rf"(?<!\d)(?P<year>{_YEAR})(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)?(?!\d)"),
)
_NEAR_A_YEAR = re.compile(rf"{_YEAR}\D|{_YEAR}\d\d|(?:[^/\d]|\w/){_YEAR}|\d{{10}}")
_TIMESTAMP = re.compile(r"(?<!\d)([12]\d{9})(?:000)?(?!\d)")
_DATE_PARTS = {
    "year": "y|yr|.*year|jahr|annee|ano",
    "month": "m|mo|.*month|monat|mois|mes|w|week|kw",
    "day": "d|.*day|tag",
}
# Text that changes from one load to the next, or that only counts a list.
_VOLATILE = re.compile(
    r"\d\d?:\d\d:\d\d(?:\.\d+)?|\d+[.,]\d+ ?(?:m?s|secs?|seconds|sekunden)\b|\d+ ?[mµ]s\b|\(\d[\d,. ]*\)"
    r"|(?:(?<=[:#=] )|(?<=id ))(?=[a-z]*\d)[a-z\d-]{16,}\b|^\d{1,3}[.)] "
)
_SHOWS_A_DATE = re.compile(rf"\d\d?(?:[-./]|\.? [^\W\d]{{3,}} |, ){_YEAR}\b|\b{_YEAR}[-./年]\d|^[^\W\d]{{3,}} {_YEAR}$")
_PAGE_SIZES = (5, 10, 12, 15, 20, 24, 25, 30, 40, 50, 100)
_NEAR = 10  # a pager shows the numbers this close to its own


class FamilyAddress(NamedTuple):
    """An address as one of its family."""

    family: str  # its site and its path, less the numbers
    fields: frozenset[tuple[str, str]]  # its parameters, its date as a number of days, and the numbers in its path

    @property
    def is_dated(self) -> bool:
        return any(name == DATE for name, _ in self.fields)


class CounterStep(NamedTuple):
    """From one member to another, along a counter or a calendar."""

    along: str  # the field, and for a date whether by days or by months
    distance: int


@lru_cache(8192)
def in_family(url: str) -> FamilyAddress:
    parts = urls.split(url)
    path = unquote(parts.path + parts.fragment.partition("?")[0])
    parameters = dict[str, str]()
    for name, value in urls.parameters(url):
        parameters[name] = f"{parameters[name]},{value}" if name in parameters else value
    if paged := re.fullmatch(r"(.*)/(?:page|seite|pagina)[/-](\d+)/?", path):
        path, parameters["(page)"] = paged.groups()
    if re.search(r"\d{4}", url[len(parts.origin) :]):
        path, day = _take_date(path)
        if (day := day or _take_date_of(parameters)) is not None:
            parameters[DATE] = str(day)
    if numbers := _NUMBER.findall(path):
        parameters[PATH] = "/".join(numbers)
    return FamilyAddress(parts.site + _NUMBER.sub("#", path.removesuffix("/")), frozenset(parameters.items()))


def is_dated(url: str) -> bool:
    return bool(_NEAR_A_YEAR.search(urls.split(url).target)) and in_family(url).is_dated


def _take_date(text: str) -> tuple[str, int | None]:
    """The text with a mark for its date, and that date as a number of days."""
    numbered = re.sub(r"[a-z]{3,}", lambda word: str(_months().get(word[0], word[0])), text, flags=re.I)
    for pattern in _DATES:
        if found := pattern.search(numbered):
            mark = "@@@" if found["day"] else "@@"
            return numbered.replace(found[0], mark), _days(found["year"], found["month"], found["day"])
    return text, None


def _take_date_of(parameters: dict[str, str]) -> int | None:
    """Takes a date out of the parameters, whether one of them holds it or several."""
    for name, value in parameters.items():
        if stamp := _TIMESTAMP.fullmatch(value):
            parameters[name] = "@"
            return int(stamp[1]) // 86_400
        parameters[name], day = _take_date(value)
        if day:
            return day
    names = {
        part: name
        for part, pattern in _DATE_PARTS.items()
        for name, value in parameters.items()
        if re.fullmatch(pattern, name, re.I) and re.fullmatch(_YEAR if part == "year" else r"\d\d?", value)
    }
    if "year" not in names or "month" not in names:
        return None
    day = _days(*(parameters[names[part]] if part in names else None for part in _DATE_PARTS))
    parameters.update(dict.fromkeys(names.values(), "@"))
    return day


def _days(year: str | None, month: str | None, day: str | None) -> int:
    """Every month has 31 here, which keeps the order and needs no valid date."""
    return int(year or 0) * 372 + int(month or 0) * 31 + int(day or 0)


def nearest_steps(here: FamilyAddress, along: str | None, targets: Iterable[str]) -> dict[str, CounterStep]:
    """The links that go one step along a counter or a calendar: of those that go one way, the shortest."""
    steps = {url: step for url in targets if (step := step_between(here, in_family(url)))}
    if len(steps) <= 2 and all(step.along.startswith(DATE) for step in steps.values()):
        # "Previous" and "next", even if we take the day for the month.
        along = along if along and along.startswith(DATE) else None
        return {url: step._replace(along=along or step.along) for url, step in steps.items()}
    shortest: dict[tuple[str, bool], str] = {}
    for url, step in sorted(steps.items(), key=lambda each: abs(each[1].distance)):
        shortest.setdefault((step.along, step.distance > 0), url)
    return {url: steps[url] for url in shortest.values()}


def step_between(start: FamilyAddress, end: FamilyAddress) -> CounterStep | None:
    """If the two differ in one number or date alone."""
    if start.family != end.family or len(added := end.fields - start.fields) != 1:
        return None
    ((name, value),), before = added, dict(start.fields - end.fields)
    old = before.pop(name, "0" if is_paging(name) else "")
    if before or _NUMBER.sub("#", old) != _NUMBER.sub("#", value):
        return None
    changed = [(a, b) for a, b in zip(_integers(old), _integers(value), strict=True) if a != b]
    if len(changed) != 1:
        return None
    distance = changed[0][1] - changed[0][0]
    along = f"{name} by {'days' if abs(distance) < 28 else 'months'}" if name == DATE else name
    return CounterStep(along, distance)


def _integers(value: str) -> list[int]:
    return [int(number[:18]) for number in re.findall(r"^-\d+|\d+", value)]


def is_paging(name: str) -> bool:
    return name.lower() in listed("families", "paging") or "page" in name.lower()


class AddressEcho:
    """Takes out of a page's lines what only repeats its address, so that "June 2026" is no news at ?month=2026-06."""

    def __init__(self, url: str, labels: Iterable[str]) -> None:
        """`labels` are those of the page's links, of which it may make a heading or a list, in any order."""
        parts, dated = urls.split(url), in_family(url).is_dated
        self._words = set(_TOKEN.findall(unquote(parts.target + parts.fragment).replace("+", " ").lower()))
        numbers = [int(word) for word in self._words if word.isdecimal() and len(word) < 18]
        self._numbers = {number + step for number in numbers for step in range(-_NEAR, _NEAR + 1)}
        for name, value in urls.parameters(url):
            if is_paging(name) and value.isdecimal():  # "Page 101" and "2001 to 2020" both repeat start=2000
                start = int(value[:18])
                self._numbers.update(n for size in _PAGE_SIZES for n in (start // size + 1, start + size, start * size))
        self._dated = dated
        self._labels = {tuple(self._tokens(line)) for label in labels for line in label.split("\n")}
        self._label_words = {word for label in self._labels if len(label) < 4 for word in label}

    def removed(self, line: str) -> str:
        tokens = self._tokens(line)
        if tuple(tokens) not in self._labels:
            tokens = [token for token in tokens if token not in self._label_words]
        return " ".join(tokens)

    def removed_from_link(self, url: str) -> str:
        other = in_family(url)
        fields = sorted(f"{name}={value}" for name, value in other.fields if not (self._dated and name == DATE))
        return f"{other.family} {' '.join(self._tokens(' '.join(fields)))}"

    def _tokens(self, line: str) -> list[str]:
        tokens = _TOKEN.findall(_VOLATILE.sub(" ", line.lower()))
        tallies = listed("families", "tallies")
        if self._dated or _SHOWS_A_DATE.search(line):
            tokens = [token for token in tokens if not _is_of_a_date(token)]
        return [
            token
            for token, following in zip(tokens, [*tokens[1:], ""], strict=False)
            if token not in self._words
            and not (token.isdecimal() and (following in tallies or int(token[:18]) in self._numbers))
        ]


def _is_of_a_date(token: str) -> bool:
    if token.isdecimal():
        return len(token) <= 2 or bool(re.fullmatch(_YEAR, token))
    return token in _calendar_words() or bool(re.fullmatch("[年月日火水木金土曜星期周一二三四五六七八九十天]+", token))


@cache
def _months() -> dict[str, int]:
    rows = [line.split() for line in data("words")["families"]["months"].split("\n")]
    short = {name[:3]: number for number, name in enumerate(rows[0], 1)}
    return short | {name: number for row in rows for number, name in enumerate(row, 1)}


@cache
def _calendar_words() -> frozenset[str]:
    return frozenset(name[:end] for name in listed("families", "months", "days") for end in (2, 3, 4, None))


def without_numbers(text: str) -> str:
    """Its words, but for numbers and the names of months and days."""
    return " ".join(word for word in _TOKEN.findall(text.lower()) if not (word.isdecimal() or _is_of_a_date(word)))
