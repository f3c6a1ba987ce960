"""A hunt's summary in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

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
    Reason.MEDIA: ("picture, video or archive", "pictures, videos and archives"),
}


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def why_incomplete(summary: Summary, lost_seeds: Sequence[Page]) -> str:
    reasons = Counter(f"{page.state}/{page.reason}" for page in summary.problems)
    parts = [f"{count:,} {reason}" for reason, count in reasons.most_common()]
    parts += [f"{summary.pages['queued']:,} still queued"] * bool(summary.pages["queued"])
    parts += [f"{counted(len(lost_seeds), 'seed')} with nothing to read"] * bool(lost_seeds)
    return ", ".join(parts) or (OTHER_CAUSES if summary.pages["read"] else "no page was read")


def left_out_kinds(summary: Summary) -> dict[str, str]:
    """For each reason, its count and its flag in words."""
    counts, flags = Counter[str](), {}
    for each in summary.left_out:
        counts[each["reason"]] += each["count"]
        flags[each["reason"]] = f" ({each['flag']})" if each["flag"] else ""
    return {reason: counted(count, *LEFT_OUT[Reason(reason)]) + flags[reason] for reason, count in counts.items()}


def what_was_left_out(summary: Summary) -> str:
    return f"Left out: {', '.join(left_out_kinds(summary).values())}." if summary.left_out else ""


def examples(problems: Sequence[Page]) -> list[Page]:
    """One of each kind comes first, so that a hundred timeouts do not hide the one bot check."""
    kinds: dict[object, Page] = {}
    for page in problems:
        kinds.setdefault((page.state, page.reason), page)
    return list(dict.fromkeys([*kinds.values(), *problems[:_SHOWN]]))[: max(_SHOWN, len(kinds))]


def verdict(summary: Summary, lost_seeds: Sequence[Page]) -> list[str]:
    read = summary.pages["read"] + summary.pages["partial"]
    found = f"{counted(summary.hits, 'hit')} in {counted(read, 'page')} read, in {summary.seconds:.1f} s."
    lines = [
        f"{found} Complete." if summary.complete else f"{found} NOT complete: {why_incomplete(summary, lost_seeds)}."
    ]
    lines[0] = f"{lines[0]} {what_was_left_out(summary)}".rstrip()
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
