"""--phone: finds a telephone number however it is written.

A text is searched for the number's last digits. What leads up to them is then read by phonenumbers, which knows each
country's prefixes. Its own search would take far longer, and passes over many spellings that people use.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

import phonenumbers
from phonenumbers import PhoneMetadata, PhoneNumber, PhoneNumberFormat, ValidationResult

from longinus.model import UsageError
from longinus.query.fold import fold, plain_digits

_FEWEST, _MOST = 5, 20  # digits, with all prefixes
_TAIL = 6  # digits that every spelling of a number ends with
_REACH = 50  # characters from a number's start to those
_KEYS = ("0", "1", "2abc", "3def", "4ghi", "5jkl", "6mno", "7pqrs", "8tuv", "9wxyz")
_BETWEEN = r"[-. /()\[\]_~·•・ー]"  # the last is a long vowel, which Japanese is often typed with for a dash
_AS_DIGITS = bytes.maketrans("".join(_KEYS).encode(), "".join(key[0] * len(key) for key in _KEYS).encode())
_NO_KEYS = bytes(code for code in range(256) if chr(code) not in "".join(_KEYS))
_KANJI = "〇一二三四五六七八九"
_FROM_KANJI = str.maketrans(_KANJI, "0123456789")
_KANJI_RUN = re.compile(f"[{_KANJI}]{{2,}}")  # one alone is a part of a word, which may stand right beside a number
_WRITTEN = re.compile(rf"(?:[+(\[]|\d)(?:[+\da-z]|{_BETWEEN})*")
_START = re.compile(r"\(?\+|(?<!\d)\(?\d")
_EXIT_CODE = re.compile(r"^\(?(?:\+|0011(?=\D)|00|011|810)")
_SURELY_INTERNATIONAL = re.compile(r"\(?(?:\+|00[1-9])")  # not the minutes of 17:00, with a number after them
_EXTENSION = re.compile(r"(?<=\d)[ ,;]*(?:x|ext\.?=?|#) ?\d{1,6}$")
# A code or a sum goes on where a number would end: 978-0-20-794609-58, 3.02079460958.
_JOINED_BEFORE, _JOINED_AFTER = re.compile(r"\d[-._]$"), re.compile(r"\d|[-._]\d")
_YEAR, _DAY = r"(?:19|20)\d\d", r"[0-3]\d"
_NO_NUMBER = re.compile(rf"0\.\d+|{_YEAR}([-./]){_DAY}\1{_DAY}|{_DAY}([-./]){_DAY}\2{_YEAR}")  # a fraction, or a date
_LETTER = re.compile("[a-wyz]")  # not the x of an extension


class Phone:
    """A number that was given without its country is found in any country that writes it so."""

    def __init__(self, given: str) -> None:
        written = _EXTENSION.sub("", keyed(fold(given))[0].strip().removeprefix("tel:"))
        self._digits = _digits(written)
        if not _WRITTEN.fullmatch(written) or not _FEWEST <= len(self._digits) <= _MOST:
            raise UsageError(f"--phone {given!r} is not a telephone number. Give one such as '+44 20 7946 0958'.")
        self._number = _international(written) or _with_bare_code(written)
        if "+" in written and not self._number:
            raise UsageError(f"--phone {given!r} is no number of any country. Check its country code and its length.")
        own = phonenumbers.national_significant_number(self._number) if self._number else self._digits
        # Its first digits may be a prefix, and Argentina dials a 15 in the middle of the rest.
        self._in_every_spelling, tail = own[2:], own[-_TAIL:]
        self._tail = tail.encode()
        self._ending = re.compile(f"{_BETWEEN}{{0,4}}".join(f"[{_KEYS[int(digit)]}]" for digit in tail))
        self._start_in = lru_cache(1000)(self._start)  # each page has the same footer

    def spans(self, text: str, keys: bytes) -> Iterator[tuple[int, int]]:
        """`text` and `keys` are from `keyed`."""
        at = 0 if self._tail in keys else len(text)
        while ending := self._ending.search(text, at):
            at, first, end = ending.start() + 1, max(ending.start() - _REACH, 0), ending.end()
            if (start := self._start_in(text[first : end + 2], ending.start() - first, end - first)) is not None:
                yield first + start, end

    def _start(self, text: str, tail: int, end: int) -> int | None:
        """The longest spelling comes first, so that the same digits under another country's code are not taken."""
        digits = iter(_digits(text[:end]))
        if _JOINED_AFTER.match(text, end) or not all(digit in digits for digit in self._in_every_spelling):
            return None
        for found in _START.finditer(text, 0, tail + 1):
            start, written = found.start(), text[found.start() : end]
            if len(_digits(written)) > _MOST or not _WRITTEN.fullmatch(written):
                continue
            if _is_part_of_a_code(text, start, end):
                continue
            if self._is_written_as(written):
                return start + 1 if written[0] == "(" and ")" not in written else start
            if _SURELY_INTERNATIONAL.match(written) and _international(written):
                return None
        return None

    def _is_written_as(self, written: str) -> bool:
        digits, number = _digits(written), self._number
        if not number:
            return self._is_dialled_so(_international(written) or _international(f"+{digits}"), digits)
        if number in (_international(written), _international(f"+{digits}")):
            return True
        if "+" in written or number != _parsed(digits, _region(number)):
            return False
        # Without the prefix that its country dials, only their grouping tells these digits from any others.
        return digits != phonenumbers.national_significant_number(number) or _may_go_bare(number, written)

    def _is_dialled_so(self, number: PhoneNumber | None, digits: str) -> bool:
        return digits == self._digits or bool(number and number == _parsed(self._digits, _region(number)))


def keyed(folded: str) -> tuple[str, bytes]:
    """A folded text with the digits 0 to 9 for those of other scripts, and the keys that would dial all of it."""
    text = _KANJI_RUN.sub(lambda run: run[0].translate(_FROM_KANJI), plain_digits(folded))
    return text, text.encode(errors="replace").translate(_AS_DIGITS, _NO_KEYS)


def _digits(written: str) -> str:
    return keyed(written)[1].decode()


def _is_part_of_a_code(text: str, start: int, end: int) -> bool:
    """Such as an article's number or a hash. A number with spaces or dashes may touch a word, as in Tel020 7946."""
    written, before = text[start:end], text[max(start - 2, 0) : start]
    if _NO_NUMBER.fullmatch(written) or (written[0].isdecimal() and _JOINED_BEFORE.search(before)):
        return True
    if _LETTER.match(text, end) and not written[-1].isdecimal():
        return True
    return written.isdecimal() and bool(_LETTER.match(before[-1:]) or _LETTER.match(text, end))


def _parsed(digits: str, region: str | None) -> PhoneNumber | None:
    try:
        return phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return None


@lru_cache(1000)
def _international(written: str) -> PhoneNumber | None:
    """If it starts with a plus, or with what is dialled for one."""
    rest, has_code = _EXIT_CODE.subn("", written)
    number = _parsed(f"+{_digits(rest)}", None) if has_code else None
    is_whole = number and phonenumbers.is_possible_number_with_reason(number) == ValidationResult.IS_POSSIBLE
    return number if is_whole else None


def _with_bare_code(written: str) -> PhoneNumber | None:
    """As 1-800-555-0199 has it."""
    number = _international(f"+{written}")
    has_code = number and re.match(rf"{number.country_code}\D", written) and phonenumbers.is_valid_number(number)
    return number if has_code else None


def _region(number: PhoneNumber) -> str:
    return phonenumbers.region_code_for_country_code(number.country_code or 0)


def _may_go_bare(number: PhoneNumber, written: str) -> bool:
    """Whether its country writes it with no prefix, or else `written` has its usual groups."""
    national = phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL)
    if _digits(national) == _digits(written):
        return True
    usual = phonenumbers.format_number(number, PhoneNumberFormat.INTERNATIONAL).partition(" ")[2]
    if _cuts(usual)[0] in _cuts(written)[:-1]:
        return True
    metadata = PhoneMetadata.metadata_for_region(_region(number))
    formats = metadata.number_format if metadata else ()
    patterns = (each.pattern for each in formats if each.national_prefix_optional_when_formatting)
    return any(re.fullmatch(each or "", _digits(written)) for each in patterns)


def _cuts(written: str) -> list[int]:
    """After how many digits each of its groups ends."""
    return list(accumulate(map(len, re.findall(r"[\da-z]+", written))))
