"""A hunt's summary in words."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from longinus.model import Page, Reason, Summary
from longinus.report.lines import printable

OTHER_CAUSES = "a part of its seeds file or archive could not be used, or it stopped before its last hit"
_SHOWN = 10
# For one address, and for several.
LEFT_OUT = {
    Reason.VIEW: ("history, edit or other view", "history, edit and other views"),
    Reason.REPEAT: ("address that only repeats others", "addresses that only repeat others"),
    Reason.ACTION: ("link that acts", "links that act"),
    Reason.LOGOUT: ("link that signs out", "links that sign out"),
    Reason.DEPTH: ("link that is too deep", "links that are too deep"),
    Reason.SCOPE: ("link to another part of the site", "links to other parts of the site"),
    Reason.NOFOLLOW: ("nofollow link", "nofollow links"),
    Reason.FILTER: ("link that a filter refused", "links that a filter refused"),
    Reason.MEDIA: ("video or other file without text", "videos and other files without text"),
    Reason.PRESS: ("press whose request was held back", "presses whose requests were held back"),
    Reason.CONTROL: ("control that might act", "controls that might act"),
    Reason.LANGUAGE: ("language that only a cookie leads to", "languages that only a cookie leads to"),
}
_BY_FLAG = {"--unpack": ("zip or tar file", "zip and tar files"), "--ocr images": ("picture", "pictures")}
_NEARLY = {
    "attrs": "in an attribute, such as a picture's description",
    "links": "in a link's address",
    "--ignore-accents": "with other accents",
    "without -s": "in other letter case",
    "without -w": "inside a longer word",
}


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def why_incomplete(summary: Summary, lost_seeds: Sequence[Page]) -> str:
    reasons = Counter(f"{page.state}/{page.reason}" for page in summary.problems)
    parts = [f"{count:,} {reason}" for reason, count in reasons.most_common()]
    if queued := summary.pages["queued"]:
        parts.append(f"{queued:,} still queued")
    if lost_seeds:
        parts.append(f"{counted(len(lost_seeds), 'seed')} with nothing to read")
    return ", ".join(parts) or (OTHER_CAUSES if summary.pages["read"] else "no page was read")


def left_out_words(entry: Mapping[str, Any]) -> str:
    """An entry of `left_out`, without its flag."""
    return counted(entry["count"], *_nouns(entry))


def _nouns(entry: Mapping[str, Any]) -> tuple[str, str]:
    return _BY_FLAG.get(entry["flag"]) or LEFT_OUT[Reason(entry["reason"])]


def left_out_kinds(summary: Summary) -> dict[str, list[dict[str, Any]]]:
    """The entries of each kind, by their count and flag in words. Where their flags differ, it is the first."""
    kinds = defaultdict(list)
    for entry in summary.left_out:
        kinds[_nouns(entry)].append(entry)
    worded = {}
    for nouns, entries in kinds.items():
        flags = list(dict.fromkeys(each["flag"] for each in entries if each["flag"]))
        advice = f" ({'such as ' if len(flags) > 1 else ''}{flags[0]})" if flags else ""
        worded[printable(counted(sum(each["count"] for each in entries), *nouns) + advice)] = entries
    return worded


def what_was_left_out(summary: Summary) -> str:
    return f"Left out: {', '.join(left_out_kinds(summary))}." if summary.left_out else ""


def near_words(entry: Mapping[str, Any]) -> str:
    """An entry of `near`, without its flag."""
    ways = (flag.rpartition(",")[2] for flag in entry["flag"].split(", "))
    how = " and ".join(_NEARLY.get(way, "in another form") for way in ways)
    return printable(f"“{entry['keyword'][:100]}” has no hit, but is there {how}")


def near_advice(entry: Mapping[str, Any]) -> str:
    flags = (flag if flag.startswith("without") else f"with {flag}" for flag in entry["flag"].split(", "))
    return f"Hunt {' and '.join(flags)}"


def examples(problems: Sequence[Page]) -> list[Page]:
    """One of each kind comes first, so that a hundred timeouts do not hide the one bot check."""
    kinds: dict[object, Page] = {}
    for page in problems:
        kinds.setdefault((page.state, page.reason), page)
    return list(dict.fromkeys([*kinds.values(), *problems[:_SHOWN]]))[: max(_SHOWN, len(kinds))]


def verdict(
    summary: Summary, lost_seeds: Sequence[Page], found: str | None = None, remarks: Sequence[str] = ()
) -> list[str]:
    """`found` counts the results, if they are not hits."""
    found = counted(summary.hits, "hit") if found is None else found
    read = counted(summary.pages["read"] + summary.pages["partial"], "page")
    whole = "Complete." if summary.complete else f"NOT complete: {why_incomplete(summary, lost_seeds)}."
    first = f"{found and found + ' in '}{read} read, in {summary.seconds:.1f} s. {whole} {what_was_left_out(summary)}"
    lines = [first.rstrip(), *remarks]
    for each in summary.near[:_SHOWN]:
        lines.append(f"{near_words(each)}, at {printable(each['example'][:200])}. {near_advice(each)}.")
    if len(summary.near) > _SHOWN:
        lines.append(f"…and so are {len(summary.near) - _SHOWN:,} more keywords. --format jsonl lists them all.")
    problems = [*lost_seeds, *summary.problems]
    if summary.complete and problems:
        lines.append("These pages on other sites could not be read whole:")
    shown = examples(problems)
    for page in shown:
        what = f"{page.state}/{page.reason}" if page.reason else f"{page.state} ({page.http_status})"
        lines.append(printable(f"  {what}  {page.url[:200]}" + (f"  {page.detail}" if page.detail else "")))
    if len(problems) > len(shown):
        lines.append(f"  …and {len(problems) - len(shown):,} more. --format jsonl lists every page.")
    return lines
