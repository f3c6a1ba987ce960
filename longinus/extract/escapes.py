"""What source code says, once the escapes of JavaScript, JSON, CSS, HTML and URLs are spelled out."""

from __future__ import annotations

import html
import re
from urllib.parse import unquote_to_bytes

from longinus.late_pattern import late_pattern

# JSON that holds JSON has each backslash twice.
_IN_A_STRING = late_pattern(r"""\\\\{0,7}(?:u([\da-fA-F]{4})|u\{([\da-fA-F]{1,6})\}|x([\da-fA-F]{2})|([nrt"'/]))""")
_IN_CSS = late_pattern(r"\\([\da-fA-F]{1,6}) ?")
_SURROGATE = late_pattern("[\ud800-\udfff]")
_ENTITY = late_pattern(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,31});")
_PERCENT = late_pattern(r"%[\da-fA-F]{2}(?:%[\da-fA-F]{2})*")
_FORM_VALUE = late_pattern(r"=(?<=\w=)[\w%.-]+\+[\w%.+-]+")
_IN_A_QUERY = late_pattern(r"[?&][\w.-]+$")
_LONGEST_NAME = 40  # of a query's parameter
_SPACES = {"n": "\n", "r": "\n", "t": " "}
_LAST_CHARACTER = 0x10FFFF


def unescaped(source: str) -> str:
    """The kinds nest, as in a link inside HTML inside JSON, so the outermost comes first."""
    if "\\" in source:
        source = _IN_A_STRING.sub(_from_string, source)
        if _SURROGATE.search(source):
            source = source.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    source = _ENTITY.sub(lambda found: html.unescape(found[0]), source)
    if "+" in source:
        source = _FORM_VALUE.sub(_from_form, source)
    return _PERCENT.sub(_from_percent, source)


def unescaped_css(source: str) -> str:
    return unescaped(_IN_CSS.sub(lambda found: _character(found[1]), source))


def _from_string(found: re.Match[str]) -> str:
    if found[4]:
        return _SPACES.get(found[4], found[4])
    return _character(found[1] or found[2] or found[3])


def _character(digits: str) -> str:
    return chr(min(int(digits, 16), _LAST_CHARACTER))


def _from_form(found: re.Match[str]) -> str:
    """A plus is a space only in an address's query."""
    is_in_a_query = _IN_A_QUERY.search(found.string, max(found.start() - _LONGEST_NAME, 0), found.start())
    return found[0].replace("+", " ") if is_in_a_query else found[0]


def _from_percent(found: re.Match[str]) -> str:
    """What spells no text is left alone, since it is a script's arithmetic."""
    try:
        text = unquote_to_bytes(found[0]).decode()
    except UnicodeDecodeError:
        return found[0]
    return text if "".join(text.split()).isprintable() else found[0]
