"""What a spreadsheet's cell shows and links to. XLSX stores 15% as 0.15, and a date as a count of days."""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import NamedTuple

# As Excel shows them in the United States. Elsewhere the dates differ, so every date is also given as ISO 8601.
BUILT_IN_FORMATS = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%"},
    **dict.fromkeys((5, 6, 42), "$#,##0;($#,##0)"),
    **dict.fromkeys((7, 8, 44), "$#,##0.00;($#,##0.00)"),
    **dict.fromkeys((37, 38, 41), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40, 43), "#,##0.00;(#,##0.00)"),
    **{14: "m/d/yyyy", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 22: "m/d/yyyy h:mm"},
    **{18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 45: "mm:ss"},
    **dict.fromkeys((*range(27, 32), 36, *range(50, 59)), "yyyy/m/d"),
}

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE)
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_DIGITS = ("0", "#", "?")
_HYPERLINK_FORMULA = re.compile(r'HYPERLINK\(\s*"((?:[^"]|"")*)"\s*[,;)]', re.IGNORECASE)
_MAX_FORMAT = 255  # Excel's own limit


class CellNumber(NamedTuple):
    shown: str
    plain: str  # with no format, or as ISO 8601

    @property
    def in_both_forms(self) -> str:
        return self.shown if self.plain in self.shown else f"{self.shown} {self.plain}"


def formula_links(formula: str) -> list[str]:
    """The addresses that a spreadsheet formula spells out in calls of HYPERLINK()."""
    return [url.replace('""', '"') for url in _HYPERLINK_FORMULA.findall(formula)]


def show_number(stored: str, code: str, from_1904: bool = False) -> CellNumber:
    """The number in the format `code`."""
    try:
        number = float(stored)
    except ValueError:
        return CellNumber(stored, stored)
    plain = f"{number:.15g}"  # a spreadsheet shows 15 digits, so 0.30000000000000004 is 0.3
    sections = _sections(code)
    if not sections:
        return CellNumber(plain, plain)
    has_own_sign = number < 0 and len(sections) > 1
    tokens = sections[has_own_sign]
    try:
        if any(token[0] in "ymdhsYMDHS" for token in tokens):
            shown, plain = _date(number, [t if t[0] in '"\\[' else t.lower() for t in tokens], from_1904)
        else:
            shown = ("-" if number < 0 and not has_own_sign else "") + _decimal(abs(Decimal(plain)), tokens)
    except (ArithmeticError, ValueError):
        return CellNumber(plain, plain)
    return CellNumber(shown, plain)


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[list[str]]:
    """The tokens for positive numbers, then for negative ones. Nothing for a format that is best left plain."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:_MAX_FORMAT]):
        if token.lower() in ("general", "e+", "e-", "[h]", "[hh]", "[m]", "[mm]", "[s]", "[ss]"):
            return []
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    is_fraction = "/" in sections[0] and "?" in sections[0]
    return [] if is_fraction or sections[0] in ([], ["@"]) else sections


def _literal(token: str) -> str:
    if token[0] == '"':
        return token.strip('"')
    if token.startswith("[$"):  # a currency and its locale, such as [$€-407]
        return token[2:-1].partition("-")[0]
    if token[0] == "\\":
        return token[1:]
    return "" if token[0] in "[_*" else token


def _decimal(number: Decimal, tokens: list[str]) -> str:
    point = tokens.index(".") if "." in tokens else len(tokens)
    places = [n for n, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(map(_literal, tokens))
    whole_places = [n for n in places if n < point]
    fraction_places = [n for n in places if n > point]
    # A comma between digits groups thousands; one after them all divides by a thousand.
    grouped = "," in tokens[places[0] : places[-1]]
    number = number.scaleb(2 * tokens.count("%") - 3 * tokens[places[-1] :].count(","))
    rounded = number.quantize(Decimal(1).scaleb(-len(fraction_places)), ROUND_HALF_UP)
    whole, _, fraction = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill(sum(tokens[n] == "0" for n in whole_places))
    if grouped and whole:
        whole = f"{int(whole):,}"

    shown = ["" if token == "," or token in _DIGITS else _literal(token) for token in tokens]
    # Digits fill their places from the right, so 000-0000 spells a telephone number.
    for n in reversed(whole_places[1:]):
        shown[n], whole = whole[-1:], whole[:-1]
    first = whole_places[0] if whole_places else point
    shown[first] = whole + shown[first]
    fraction = fraction.rstrip("0").ljust(sum(tokens[n] == "0" for n in fraction_places), "0")
    for n, digit in zip(fraction_places, fraction, strict=False):
        shown[n] = digit
    return "".join(shown)


def _date(days: float, tokens: list[str], from_1904: bool) -> tuple[str, str]:
    """A date or time as it is shown, and as ISO 8601."""
    # Excel counts a 29 February 1900 that never was.
    epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 if days >= 60 else 31)
    moment = epoch + timedelta(seconds=round(days * 86400))
    month, weekday = _MONTHS.split()[moment.month - 1], _DAYS.split()[moment.weekday()]
    words = {"mmm": month[:3], "mmmm": month, "mmmmm": month[0], "ddd": weekday[:3], "dddd": weekday}
    words |= {"am/pm": "AM" if moment.hour < 12 else "PM", "yyy": str(moment.year), "yyyy": str(moment.year)}
    hour = (moment.hour % 12 or 12) if "am/pm" in tokens else moment.hour
    numbers = {"y": moment.year % 100, "m": moment.month, "d": moment.day, "h": hour, "s": moment.second}

    units = "".join(token[0] for token in tokens if token[0] in numbers)
    shown, n = [], 0
    for token in tokens:
        if token in words or token[0] not in numbers:
            shown.append(words.get(token) or _literal(token))
        else:
            is_minute = token[0] == "m" and (units[:n].endswith("h") or units[n + 1 :].startswith("s"))
            shown.append(str(moment.minute if is_minute else numbers[token[0]]).zfill(min(len(token), 2)))
        n += token[0] in numbers
    return "".join(shown), moment.date().isoformat() if days >= 1 else ""
