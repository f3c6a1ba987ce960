"""A recipe says where a site's items are and what to take from each. This checks one, before any request."""

from __future__ import annotations

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from longinus import urls
from longinus.model import UsageError

# Recipes also come from a server's clients.
MOST_PAGES = 10_000
MOST_FIELDS = 100
MOST_DETAILS = 5
_LONGEST_NAME, _LONGEST_SELECTOR, _LONGEST_URL, _MOST_BRACKETS = 100, 500, 2048, 4

SCOPE_MARK = "longinus-scope"  # the attribute that stands in for `:scope`, which lexbor lacks

_ATTRIBUTE = re.compile(r"(?:^|\s)@([^\s\"'<>/=@\[\]()]+)$")
_QUOTED = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\."""
_OURS = {":scope": f"[{SCOPE_MARK}]", ":contains(": ":lexbor-contains("}


@dataclass(frozen=True)
class Item:
    """One thing that a recipe found. `url` is the page that lists it."""

    id: str
    url: str
    fields: dict[str, Any]

    def __hash__(self) -> int:
        return hash(self.id)

    def as_dict(self) -> dict[str, Any]:
        """The fields of the `item` line."""
        return {"id": self.id, "url": self.url, "fields": self.fields}


@dataclass(frozen=True)
class Selector:
    key: str  # where it stands in the recipe, such as detail.fields.sku
    given: str
    css: str  # as lexbor takes it; empty for the item itself
    attribute: str | None
    many: bool


@dataclass(frozen=True)
class Level:
    """What is taken from an item on its list, or from one of its detail pages, and the link to the next of those."""

    fields: dict[str, Selector]
    follow: Selector | None


@dataclass(frozen=True)
class Recipe:
    pages: tuple[str, ...]  # with any password that was typed in them
    next: Selector | None
    item: Selector | None  # None if each page is one item
    levels: tuple[Level, ...]

    @property
    def names(self) -> list[str]:
        return [name for level in self.levels for name in level.fields]


def column(name: str) -> str:
    """A field's column in a table, where the item's own `id` and `url` keep their names."""
    return f"fields.{name}" if re.fullmatch(r"(fields\.)*(id|url)", name) else name


def flat(item: Mapping[str, Any]) -> dict[str, Any]:
    """An `item` line as one row of a table."""
    return {"id": item["id"], "url": item["url"]} | {column(name): value for name, value in item["fields"].items()}


def parse_recipe(given: object) -> Recipe:
    """A `ValueError` names the key that is wrong."""
    table = _table(given, "", ("url", "pages", "next", "item", "fields", "detail"))
    recipe = Recipe(
        _pages(table),
        _selector(table["next"], "next") if "next" in table else None,
        _selector(table["item"], "item") if "item" in table else None,
        _levels(table),
    )
    if recipe.item and (recipe.item.attribute or SCOPE_MARK in recipe.item.css):
        raise _wrong("item", f"must select elements of the page, such as li.product, not {recipe.item.given!r}")
    if len(recipe.names) > MOST_FIELDS:
        raise _wrong("fields", f"must be at most {MOST_FIELDS}, with those of its details")
    return recipe


def _wrong(key: str, problem: str) -> UsageError:
    return UsageError(f"The recipe's `{key}` {problem}." if key else f"A recipe {problem}.")


def _table(given: object, key: str, known: tuple[str, ...]) -> dict[str, Any]:
    """Without its nulls, which JSON has for a key that is not given."""
    if not isinstance(given, Mapping):
        raise _wrong(key, f"must be a table with some of the keys {', '.join(known)}")
    for name in given:
        if name not in known:
            name = str(name)[:_LONGEST_NAME]
            nearest = difflib.get_close_matches(name, known, 1)
            hint = f"Did you mean `{nearest[0]}`?" if nearest else f"The keys there are: {', '.join(known)}."
            raise UsageError(f"The recipe has an unknown key `{key}{'.' * bool(key)}{name}`. {hint}")
    return {name: value for name, value in given.items() if value is not None}


def _pages(table: dict[str, Any]) -> tuple[str, ...]:
    given = table.get("url")
    templates = [given] if isinstance(given, str) else given
    if not (isinstance(templates, list | tuple) and templates and all(isinstance(each, str) for each in templates)):
        raise _wrong("url", 'must be a web address such as "https://shop.example/list", or a list of them')
    if any("{page}" in each for each in templates) != ("pages" in table):
        raise _wrong("pages", 'and {page} in `url` go together: url = "https://…/list?page={page}", pages = [1, 20]')
    numbers = _numbers(table["pages"]) if "pages" in table else range(1)
    if len(templates) * len(numbers[: MOST_PAGES + 1]) > MOST_PAGES:
        raise _wrong("pages" if "pages" in table else "url", f"must come to at most {MOST_PAGES:,} pages")
    if any(len(each) > _LONGEST_URL for each in templates):
        raise _wrong("url", f"must be at most {_LONGEST_URL} characters long")
    pages = (each.strip().replace("{page}", str(number)) for each in templates for number in numbers)
    return tuple(map(_web_address, dict.fromkeys(pages)))


def _numbers(given: object) -> range:
    if isinstance(given, list | tuple) and len(given) in (2, 3) and all(type(each) is int for each in given):
        first, last, step = (*given, 1)[:3]
        if 0 <= first <= last < 10**18 and step > 0:
            return range(first, last + 1, step)
    raise _wrong("pages", "must be the first and the last number and perhaps a step, such as [1, 20] or [0, 500, 25]")


def _web_address(given: str) -> str:
    url = urls.resolve(given)
    if not url or not re.fullmatch(r"[\w.-]+|\[.*\]", urls.split(url).host):
        shown = re.sub(r".*@", "", given, flags=re.S)
        raise _wrong("url", f"must be a web address that starts with https:// or http://, not {shown!r}")
    return url


def _levels(table: dict[str, Any]) -> tuple[Level, ...]:
    levels: list[Level] = []
    prefix = ""
    while "detail" in table:
        if len(levels) == MOST_DETAILS:
            raise _wrong("detail", f"may nest at most {MOST_DETAILS} deep")
        detail = _table(table["detail"], f"{prefix}detail", ("follow", "fields", "detail"))
        follow = _selector(detail.get("follow"), f"{prefix}detail.follow")
        levels.append(Level(_fields(table.get("fields", {}), prefix, levels), follow))
        table, prefix = detail, f"{prefix}detail."
    if not table.get("fields"):
        raise _wrong(f"{prefix}fields", 'must name at least one field, such as name = "h2"')
    return (*levels, Level(_fields(table["fields"], prefix, levels), None))


def _fields(given: object, prefix: str, earlier: list[Level]) -> dict[str, Selector]:
    if not isinstance(given, Mapping) or len(given) > MOST_FIELDS:
        raise _wrong(f"{prefix}fields", f'must be a table of at most {MOST_FIELDS} fields, such as name = "h2"')
    fields = {}
    for name, value in given.items():
        if not (isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= _LONGEST_NAME):
            raise _wrong(f"{prefix}fields", f"must have names of 1 to {_LONGEST_NAME} characters, not {name!r:.120}")
        key = f"{prefix}fields.{name}"
        if any(name in level.fields for level in earlier):
            raise _wrong(key, "has the name of an earlier field. Rename one of them")
        many = isinstance(value, list | tuple) and len(value) == 1
        fields[name] = _selector(value[0] if many else value, key, many)
    return fields


def _selector(given: object, key: str, many: bool = False) -> Selector:
    if not isinstance(given, str) or not given.strip():
        listed = ', or a list of one for all its matches, such as [".label"]' * ("fields." in key)
        raise _wrong(key, f'must be a CSS selector, such as "a.more"{listed}')
    if len(given) > _LONGEST_SELECTOR:
        raise _wrong(key, f"must be at most {_LONGEST_SELECTOR} characters long")
    css, attribute = given.strip(), None
    if found := _ATTRIBUTE.search(css):
        css, attribute = css[: found.start()].strip(), found[1]
    if _nesting(css) > _MOST_BRACKETS:
        raise _wrong(key, f"must nest its brackets at most {_MOST_BRACKETS} deep")
    css = f":scope {css}" if css.startswith((">", "+", "~")) else css
    css = re.sub(rf"{_QUOTED}|:scope\b|:contains\(", lambda part: _OURS.get(part[0], part[0]), css)
    try:
        if css:
            LexborHTMLParser("").css(css)
        given.encode()
    except (SelectolaxError, UnicodeError):
        hint = '. For text give the element alone, and for an attribute "a @href"' * ("::" in css or "@" in css)
        raise _wrong(key, f"must be a CSS selector, not {given!r}{hint}") from None
    return Selector(key, given, css, attribute, many)


def _nesting(css: str) -> int:
    depth = deepest = 0
    for character in re.sub(_QUOTED, "", css):
        depth += (character == "(") - (character == ")")
        deepest = max(deepest, depth)
    return deepest
