"""A hunt's summary in words."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from longinus.model import Page, Reason, Summary
from longinus.report.lines import printable

OTHER_CAUSES = "a part of its list of sites or its archive could not be used, or it stopped before its last hit"
_SHOWN = 10
_ADVICE = re.compile(r"(^|[\s(`])--[a-z]|`longinus ")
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
    Reason.RENDER: ("page's scripts", "pages' scripts"),
}
_DOUBTS = {"not_checked": "not checked", "first_seen": "on pages not read before"}
_BY_FLAG = {"--unpack": ("zip or tar file", "zip and tar files"), "--ocr images": ("picture", "pictures")}
_NEARLY = {
    "--ignore-accents": "with other accents",
    "--loose": "with other spaces or punctuation",
    "--phone": "written in another way",
    "without -s": "in other letter case",
    "without -w": "inside a longer word",
}
_PLACES = {
    "text": "in a page's text",
    "attrs": "in an attribute, such as a picture's description or a document's author",
    "links": "in an address, such as that of a link or a picture",
    "html": "in a page's markup",
    "source": "in a page's source, where no reader sees it",
    "data": "in a script, style sheet or data reply",
    "outside": "outside the elements that were searched",
    "removed": "in a part of the page that was to be skipped",
    "view": "in a history, edit or other view, which was left out",
    "missing": "on a page that says it was not found",
    "unread": "on an error page",
    "wall": "on a page that kept us out",
    "redirect": "on a page that only leads to another",
    "sitemap": "in a sitemap",
    "left-out": "in a reply that was left out",
}


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def changes_in_words(changes: Mapping[str, int]) -> str:
    words = [f"{changes[name]:,} {name.replace('_', ' ')}" for name in ("new", "gone", "still_there")]
    words += [f"{changes[name]:,} {said}" for name, said in _DOUBTS.items() if changes[name]]
    return ", ".join(words)


def time_in_words(seconds: float) -> str:
    """No more exactly than a forecast can be."""
    if seconds < 57.5:
        return f"about {max(5 * round(seconds / 5), 5)} s"
    if (minutes := round(seconds / 60)) < 60:
        return f"about {minutes} min"
    hours, minutes = divmod(5 * round(minutes / 5), 60)
    return f"about {hours:,} h" + (f" {minutes} min" if minutes and hours < 10 else "")


def without_advice(message: str) -> str:
    """A message without its later clauses that name a flag, for a reader who has no command line."""
    first, *rest = re.split(r"(?<=[.;]) ", message)
    return " ".join([first, *(clause for clause in rest if not _ADVICE.search(clause))]).removesuffix(";")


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


def left_out_kinds(summary: Summary, with_flags: bool = True) -> dict[str, list[dict[str, Any]]]:
    """The entries of each kind, by their count and flag in words. Where their flags differ, it is the first."""
    kinds = defaultdict(list)
    for entry in summary.left_out:
        kinds[_nouns(entry)].append(entry)
    worded = {}
    for nouns, entries in kinds.items():
        flags = list(dict.fromkeys(each["flag"] for each in entries if each["flag"]))
        advice = f" ({'such as ' if len(flags) > 1 else ''}{flags[0]})" if flags and with_flags else ""
        worded[printable(counted(sum(each["count"] for each in entries), *nouns) + advice)] = entries
    return worded


def what_was_left_out(summary: Summary) -> str:
    return f"Left out: {', '.join(left_out_kinds(summary))}." if summary.left_out else ""


def near_words(entry: Mapping[str, Any]) -> str:
    """An entry of `near` or `notes`, without its flag. One that an older server has kept has no place or site."""
    start = f"“{entry['keyword'][:100]}” has no hit" + (f" on {entry['site']}" if entry.get("site") else "")
    if parts := entry.get("parts"):
        named = " and ".join(f"“{part[:100]}”" for part in parts[:_SHOWN])
        return printable(f"{start}, but {named} {'is' if len(parts) == 1 else 'are'} there")
    flags = (entry["flag"] or "").split(", ")
    place = entry.get("place") or flags[0].rpartition(",")[2]
    forms = " and ".join(words for name, words in _NEARLY.items() if any(flag.startswith(name) for flag in flags))
    where = "" if forms and place == "text" else _PLACES.get(place, "")
    return printable(f"{start}, but is there {', '.join(filter(None, (where, forms)))}")


def near_advice(entry: Mapping[str, Any]) -> str:
    if not entry["flag"]:
        return "No flag makes that a hit"
    flags = [entry["flag"]] if entry.get("parts") else entry["flag"].split(", ")
    return printable("Hunt " + " and ".join(flag if flag.startswith("without") else f"with {flag}" for flag in flags))


def near_lines(summary: Summary, most: int = _SHOWN) -> list[str]:
    """The near misses, the notes, and what is to be said of hits on other sites."""
    lines = [
        f"{near_words(each)}, at {printable(each['example'][:200])}. {near_advice(each)}."
        for each in summary.near[:most]
    ]
    if (more := len(summary.near) - most) > 0:
        lines.append(f"…and {counted(more, 'more near miss', 'more near misses')}. --format jsonl lists them all.")
    lines += [f"Note: {near_words(each)}, at {printable(each['example'][:200])}." for each in summary.notes[:most]]
    if summary.offsite:
        lines.append(f"{counted(summary.offsite, 'hit is', 'hits are')} offsite: in documents on other sites.")
    return lines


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
    lead = f"{changes_in_words(summary.changes)}. " if summary.changes else found and f"{found} in "
    first = f"{lead}{read} read, in {summary.seconds:.1f} s. {whole} {what_was_left_out(summary)}"
    lines = [first.rstrip(), *remarks, *near_lines(summary)]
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
