"""Seeds from a file: a plain list, or a table or a workbook with a column of addresses."""

from __future__ import annotations

import logging
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

from longinus import urls
from longinus.model import UsageError
from longinus.seeds.typed import typed_seed
from longinus.task import Origin, Seed
from longinus.text_file import SEPARATORS, Line, declared_separator, lines_in, read_bytes, split_cells, trim
from longinus.workbook_file import Worksheet, sheets_in

log = logging.getLogger("longinus")

NO_ADDRESS = "no address"
NOT_AN_ADDRESS = "not a web address"

_NOTHING = re.compile(
    r"[\W_]*|#?n[./ ]?a\.?|#[a-z/0]+[!?]|nan|none|null|nil|tb[acd]|unknown|no|(no|not) [a-z ]+|k\.? ?a\.?|0", re.I
)
_FIGURE = re.compile(r"\W*\d[\W\d]*")
_EMAIL = re.compile(r"mailto:.*|(https?://)?[^\s/:@]+@[^\s/]+", re.I)
_PATH = re.compile(r"[a-z]:[\\/]|file:|[/\\~]|\.\.?[/\\]", re.I)
_BARE_ADDRESS = re.compile(r"([^/]*@)?(\d+\.\d+\.\d+\.\d+|\[)")
_PRIVATE_ENDINGS = frozenset("localhost local localdomain internal intranet lan corp home test example invalid".split())
_NAME = r"urls?|uri|web ?(sites?|seite|page|address)?|sites?|site web|sitio web|domains?|home ?page|links?|seeds?|www"
_URL_NAME = re.compile(rf"\W*({_NAME})\W*", re.I)
_URL_HEADING = re.compile(rf"[^.:/]*(?<![a-z])({_NAME})(\W*|\s*\(.*\)|[ _]?\d|[ _](name|address|of .*))", re.I)
_OTHER_HEADING = re.compile(
    r"#|no\.?|nr\.?|id|tags?|notes?|e-?mail|country|city|(\w+[ _])?name|company|firma?|organi[sz]ation|supplier|vendor"
    r"|customer|client|unternehmen|nom|société|entreprise|nombre|empresa|nome|azienda|naam|bedrijf|nazwa|название"
    r"|компания|сайт|名称|名前|会社名|网址|网站|이름",
    re.I,
)
_SEEMS_A_HEADER, _NAMES_THE_ADDRESSES = 1, 2
_SAMPLE = 200  # rows that decide the separator
_TOP = 30  # rows among which the header stands


@dataclass(frozen=True)
class SheetRow:
    cells: list[str]
    seed: Seed | None
    problem: str | None  # why it has no seed
    line: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    rows: list[SheetRow]
    others: tuple[str, ...] = ()  # the titles of its workbook's other sheets with addresses, which are not hunted


def read_sheet(path: str, name: str | None = None) -> Sheet:
    """One row for each of the file's, less its title, header, comments and blank rows. `name` is for messages."""
    name = name or f"seeds file {path}"
    others: tuple[str, ...] = ()
    if (sheets := sheets_in(data := read_bytes(path, name), name)) is not None:
        source, others = _sheet_with_addresses(sheets, name)
    else:
        source = Worksheet(_rows_of_text(data, name, str(path).lower().endswith((".csv", ".tsv"))), {})
    _tell_of_comments(source.rows, name)
    shown = {row.number: row for row in source.rows}
    header, rows = _take_header(_with_links(source))
    if not rows:
        raise UsageError(f"The {name} is empty. Put one web address on each line.")
    names = _padded(header, max(len(header), *(len(row.cells) for row in rows)))
    column = _url_column(names, rows, [shown[row.number] for row in rows], name)
    rows = [row for row in rows if not (column == 0 and _is_commented_out(row))]
    names[column] = names[column] or "url"
    kept = [at for at, each in enumerate(names) if each or any(_cell(row, at) for row in rows)]
    made = []
    for row in rows:
        cells = [_cell(shown[row.number], at) for at in kept]
        seed = _seed_of(row, column, names, len(header) if sheets is None else 0)
        made.append(
            SheetRow(cells, None, seed, row.number)
            if isinstance(seed, str)
            else SheetRow(cells, seed, None, row.number)
        )
    _tell_of_problems(made, name)
    return Sheet(_column_names(names, kept), made, others)


def _rows_of_text(data: bytes, name: str, is_named_as_table: bool) -> list[Line]:
    separator, lines = declared_separator(lines_in(data, name))
    separator = separator or _separator(lines, name, is_named_as_table)
    return split_cells(lines, separator, name) if separator else _plain(lines)


def _seed_of(row: Line, column: int, names: list[str], most_cells: int) -> Seed | str:
    """Or why it has none. If there are `most_cells`, a row with more may have been split inside its address."""
    seed = _read_cell(_cell(row, column))
    if isinstance(seed, str):
        return seed
    if most_cells and any(row.cells[most_cells:]) and urls.split(seed.url).target != "/":
        return "more cells than the header, so the address may be split; put it in quotes"
    tag = next((_cell(row, at) for at, each in enumerate(names) if each.lower() == "tag"), "")
    return seed._replace(tag=tag or None)


def _column_names(names: list[str], kept: list[int]) -> list[str]:
    return _unique([names[at] or f"column {n}" for n, at in enumerate(kept, 1)])


def _tell_of_comments(rows: list[Line], name: str) -> None:
    if comments := [str(row.number) for row in rows if _is_comment(row) and any(map(_is_address, row.cells[1:]))]:
        log.warning(
            "The %s has addresses on lines that start as comments, and are skipped: %s.", name, ", ".join(comments[:9])
        )


def _tell_of_problems(rows: list[SheetRow], name: str) -> None:
    if bad := [row for row in rows if row.problem]:
        shown = ", ".join(f"line {row.line} ({row.problem})" for row in bad[:5])
        shown += f" and {len(bad) - 5} more" if len(bad) > 5 else ""
        log.warning("%d of the %d rows of the %s cannot be hunted: %s.", len(bad), len(rows), name, shown)


def _sheet_with_addresses(sheets: dict[str, Worksheet], name: str) -> tuple[Worksheet, tuple[str, ...]]:
    """Notes on another sheet may cite an address or two, so it is the one with the most. The others' titles follow."""
    counts = Counter({title: sum(map(_has_address, _with_links(sheet))) for title, sheet in sheets.items()})
    if not counts:
        return Worksheet([], {}), ()
    (title, _), *others = counts.most_common()
    if skipped := [f"{other!r} ({count:,})" for other, count in others if count]:
        log.warning(
            "Only the sheet %r of the %s is hunted. These have addresses too: %s.", title, name, ", ".join(skipped)
        )
    return sheets[title], tuple(other for other, count in others if count)


def _with_links(sheet: Worksheet) -> list[Line]:
    """Each label gives way to the address behind it. A shown address stays, since its link may be an older one."""

    def address(cell: str, link: str) -> str:
        return link if link and not _is_address(cell) and _is_address(link) else cell

    return [
        Line(number, [address(cell, sheet.links.get((number, at), "")) for at, cell in enumerate(cells)])
        for number, cells in sheet.rows
    ]


def _cell(row: Line, at: int) -> str:
    return row.cells[at] if at < len(row.cells) else ""


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


def _filled(row: Line) -> int:
    return sum(map(bool, row.cells))


def _is_address(cell: str) -> bool:
    return isinstance(_read_cell(cell), Seed)


def _has_address(row: Line) -> bool:
    return any(map(_is_address, row.cells))


def _is_comment(row: Line) -> bool:
    """Not `#1 Plumbing`, which is a firm, nor the `#` that heads a column of numbers."""
    return bool(re.match(r"(#|//)[\s#]", row.cells[0])) or (row.cells[0] == "#" and _filled(row) == 1)


def _is_commented_out(row: Line) -> bool:
    """For a row that starts with its address. `#N/A` is a spreadsheet's way to have none."""
    return row.cells[0].startswith("#") and _read_cell(row.cells[0]) != NO_ADDRESS


def _plain(lines: list[str]) -> list[Line]:
    rows = []
    for number, line in enumerate(lines, 1):
        text = trim(re.sub(r"\s#(\s.*)?$", "", trim(line)).strip(SEPARATORS + " "))
        if quoted := re.fullmatch(r'"((?:[^"]|"")*)"', text):
            text = trim(quoted[1].replace('""', '"'))
        if text:
            rows.append(Line(number, [text]))
    return rows


def _separator(lines: list[str], name: str, table: bool) -> str | None:
    """The one that shows a header, or the most addresses. None for a plain list, whose URLs may hold any."""
    plain = _plain(lines)
    top, plain = _take_header(plain)
    plain = plain[:_SAMPLE]
    whole = sum(_has_address(row) and not re.search(r"/[;,|]", row.cells[0]) for row in plain)
    fits: dict[str, tuple[bool, int, int]] = {}
    failure = None
    for separator in SEPARATORS:
        try:
            if fit := _fit(split_cells(lines, separator, name), whole):
                fits[separator] = fit
        except ValueError as error:
            failure = failure or error
    if not fits:
        if failure and not whole:
            raise failure
        return None
    best = max(fits, key=fits.__getitem__)
    headed, addresses, alike = fits[best]
    if headed or addresses > whole:
        return best
    if top or alike < addresses:
        return None
    taken = "the end of a column" if table else "part of its address"
    log.warning("Each line of the %s has %r, taken as %s. If it is not, add a header with `url`.", name, best, taken)
    return best if table else None


def _fit(split_rows: list[Line], whole: int) -> tuple[bool, int, int] | None:
    """Whether the rows have a header, how many have an address, and how many of those are equally wide.

    None if they are no table. `whole` is how many have an address when they are not split.
    """
    header, rows = _take_header(split_rows)
    widths = [len(row.cells) for row in rows[:_SAMPLE] if _has_address(row)]
    split = [width for width in widths if width > 1]
    named = len(header) > 1 and any(map(_URL_NAME.fullmatch, header))
    if named or len(split) > len(widths) / 2 or (len(widths) > whole and len(split) == len(widths) / 2):
        return len(header) > 1, len(widths), max(Counter(split).values(), default=0)
    return None


def _take_header(rows: list[Line]) -> tuple[list[str], list[Line]]:
    """The header's cells, if there is one, and the rows of data."""
    at = _header_at(rows[:_TOP])
    header = [] if at is None else rows[at].cells
    below = rows if at is None else rows[at + 1 :]
    return header, [row for row in below if row.cells != header and not _is_comment(row)]


def _header_at(rows: list[Line]) -> int | None:
    """A row that is taken for the header gets no answer, so it must show that it is one."""
    data = [row for row in rows if _has_address(row) and not _is_comment(row)]
    ranks = {}
    for at, row in enumerate(rows):
        # A title may cite an address, but is narrower than the table.
        above = [each for each in data if each.number < row.number]
        if _has_address(row) or any(_filled(each) >= _filled(row) for each in above):
            continue
        below = [each for each in data if each.number > row.number]
        if (signs := _signs_of_a_header(row, below)) and (not above or signs == _NAMES_THE_ADDRESSES):
            ranks[at] = (_filled(row) > 1, signs, _filled(row), at)
    return max(ranks, key=ranks.__getitem__, default=None)


def _signs_of_a_header(row: Line, data: list[Line]) -> int:
    """How sure it is that `row` heads the rows of `data`. Nought for a title, or a row whose address is lacking."""
    columns = {at for each in data for at, cell in enumerate(each.cells) if _is_address(cell)}
    headings = [_cell(row, at) for at in columns] if data else row.cells
    if _filled(row) == 1 and any(_filled(each) > 1 for each in data):
        return 0
    if any(map(_URL_NAME.fullmatch, headings)) or "url" in map(str.lower, row.cells):
        return _NAMES_THE_ADDRESSES
    headings = [each for each in headings if _read_cell(each) == NOT_AN_ADDRESS]
    if _is_comment(row) or not headings:
        return 0
    is_worded = any(map(_URL_HEADING.fullmatch, headings)) or len(headings) == len(columns) > 1
    return _SEEMS_A_HEADER if is_worded or (_filled(row) > 1 and _heads_other_columns(row, data)) else 0


def _heads_other_columns(row: Line, data: list[Line]) -> bool:
    """By a usual name, or by a word above a column of numbers or dates."""

    words = [at for at, cell in enumerate(row.cells) if re.fullmatch(r"\D+", cell) and not _NOTHING.fullmatch(cell)]
    has_figures = len(data) > 1 and any(all(_FIGURE.fullmatch(_cell(each, at)) for each in data) for at in words)
    return has_figures or any(map(_OTHER_HEADING.fullmatch, row.cells))


def _url_column(names: list[str], rows: list[Line], shown: list[Line], name: str) -> int:
    """`shown` are the rows with their labels in place of their links."""
    called_url = [at for at, each in enumerate(names) if each.lower() == "url"]
    counts = {at: sum(_is_address(_cell(row, at)) for row in rows) for at in called_url or range(len(names))}
    if not any(counts.values()):
        where = "Its column `url` has none" if called_url else "If it is a table, name their column `url`"
        raise UsageError(f"The {name} has no web addresses, such as https://example.com/ or example.com. {where}.")
    named = [at for at, count in counts.items() if count and _URL_NAME.fullmatch(names[at])]
    columns = named or [at for at, count in counts.items() if count >= max(counts.values()) / 3]
    columns = _spelled_out(columns, shown) or columns
    if len(columns) > 1:
        listed = ", ".join(repr(names[at]) if names[at] else f"column {at + 1}" for at in columns)
        raise UsageError(
            f"The {name} has web addresses in several columns: {listed}. "
            "In its header, name the one to hunt `url`, and no other."
        )
    return columns[0]


def _spelled_out(columns: list[int], shown: list[Line]) -> list[int]:
    """Those that show addresses. They go before one that only links its words, as a column of names may."""
    return [at for at in columns if any(_is_address(_cell(row, at)) for row in shown)]


def _unique(names: list[str]) -> list[str]:
    unique: list[str] = []
    for name in names:
        forms = (f"{name} {n}" for n in range(2, len(names) + 2))
        unique.append(next(f for f in forms if f not in names and f not in unique) if name in unique else name)
    return unique


@lru_cache(2**16)
def _read_cell(cell: str) -> Seed | str:
    """The seed in a cell, or why it has none. Stricter than for a typed seed, where any word may be a host."""
    text = cell[1:-1] if cell[:1] + cell[-1:] in ("<>", "''", '""', "“”") else cell
    if _NOTHING.fullmatch(text):
        return NO_ADDRESS
    if _EMAIL.fullmatch(text):
        return "an e-mail address"
    if _PATH.match(text):
        return "a local path"
    if not re.search(r"[.:]|localhost", text):
        return NOT_AN_ADDRESS
    if re.search(r"[\s,;|](https?://|www\.)", text, re.I):
        return "more than one address, or other words with it"
    # Only the name of a file has spaces in a URL. Any others start a remark.
    if re.search(r"\s", text) and not re.fullmatch(r"\S+/[^\s/,;|][^\t\n,;|]*\.[a-z]{3,4}", text, re.I):
        return NOT_AN_ADDRESS
    try:
        seed = typed_seed(text)
    except UsageError:
        return NOT_AN_ADDRESS
    return seed if seed.origin != Origin.BARE or _is_host(text, urls.split(seed.url)) else NOT_AN_ADDRESS


def _is_host(text: str, parts: urls.Parts) -> bool:
    if urls.is_address(parts.host):
        return bool(_BARE_ADDRESS.match(text))  # a browser also reads 3.14 and 12:30 as addresses
    host = parts.host.rstrip(".")
    if "." not in host:
        return host == "localhost" or parts.authority != parts.host
    return host.rpartition(".")[2] in _PRIVATE_ENDINGS or bool(_suffixes().publicsuffix(host))


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_unknown=False, only_icann=True)
