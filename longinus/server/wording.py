"""A job's answer in sentences for people who have never seen a flag. The page shows them, and its files have them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from longinus.model import IN_TEXT, Reason, State
from longinus.report.coverage import WHY, why
from longinus.report.verdict import counted, time_in_words
from longinus.store import screening
from longinus.store.jobs import Job
from longinus.store.shares import WHOLE_HOST

CLOSE = "You can close this page and come back."
ONLY_A_RECHECK = "It read only the pages that had the words, so other pages may have them now."
_MARKS = {"site_wide": "site-wide", "ocr": "in a picture", "offsite": "on another site"}
_FOUND_IN = {
    "text": "the text",
    "attrs": "a hidden label or property",
    "links": "an address",
    "html": "the source code",
    "data": "a script or its data",
}
_STATUSES = {"open": "to do", "done": "done", "kept": "can stay", "gone": "gone", "unchecked": "not checked"}
_NEWS = {"new": "new", "ticked": "ticked, but still there", "first_seen": "on a page not read before"}
NOT_WHOLE = {
    screening.NEAR_MISS: "it has a near miss: the words stand in something that the site sent",
    screening.OFFSITE: "a document that it links to on another site has the words",
    screening.SHARED_FOLDER: "the words stand in a part that it shares with other sites of your list",
    screening.PAGE_LIMIT: "it has more pages than the limit",
    screening.HIT_LIMIT: "it was read only until the words were found",
    screening.NOT_CHECKED: "a page that had the words last time was not checked",
    State.QUEUED.value: "some of its pages have not been visited yet",
    State.MISSING.value: "there is no page at this address",
    State.EXCLUDED.value: "the address leads to nothing that the hunt may read",
}


def verdict(job: Job, gaps: int, unhunted: str) -> str:
    """How far the hunt saw. `unhunted` tells of the parts of its list that it could not use."""
    if job.state == "queued":
        return f"It starts when another hunt has ended. {CLOSE}"
    pages = Counter(job.summary.pages if job.summary else ())
    count, queued = pages["read"] + pages["partial"], pages["queued"]
    read = f"{counted(count, 'page')} read"
    if not job.ended:
        time_left = f", which will take {time_in_words(job.seconds_left)}" if job.seconds_left and queued else ""
        return f"{read}, {queued:,} known to go{time_left}. {CLOSE}"
    if job.summary and job.summary.complete:
        if job.rechecks:
            return f"{read}. {ONLY_A_RECHECK}"
        exception = ", but for what it left out on purpose" if job.summary.left_out else ""
        return f"{read}: every page that the hunt could reach{exception}."
    parts = (read, gaps and f"{gaps:,} not read in full", queued and f"{queued:,} not yet visited")
    doubt = "There may be more." if count else "This says nothing about your words."
    return " ".join(filter(None, (f"{', '.join(each for each in parts if each)}.", unhunted, doubt)))


def spread(job: Job, sites: Sequence[screening.SiteAnswer]) -> str:
    """How many sites have each answer, if there are several."""
    if len(sites) < 2:
        return ""
    answers = Counter(site.answer for site in sites)
    parts = [f"Found on {answers['yes']:,} of {len(sites):,} sites"]
    if answers["no"]:
        parts.append(f"not there on {answers['no']:,}")
    if answers["unknown"]:
        parts.append(f"{'not' if job.ended else 'not yet'} known for {answers['unknown']:,}")
    if any(site.folder != WHOLE_HOST for site in sites):
        return f"{', '.join(parts)}. Where several are on one host, each counts only what lies under its own address."
    return f"{', '.join(parts)}."


def since(places: Mapping[str, int]) -> str:
    """What has changed since the run before."""
    still = places["open"] + places["done"] + places["kept"] - places["new"] - places["first_seen"]
    said = f"Since last time: {places['gone']:,} gone, {places['new']:,} new, {still:,} still there."
    if places["first_seen"]:
        said += f" {counted(places['first_seen'], 'place is', 'places are')} on pages that were not read before."
    return f"{said} {counted(places['unchecked'], 'place')} could not be checked." if places["unchecked"] else said


def status(place: Mapping[str, Any]) -> str:
    """Of a row of the checklist."""
    words = _STATUSES[place["status"]]
    return f"{words} ({_NEWS[place['news']]})" if place["news"] and place["status"] == "open" else words


def how_to_see(place: Mapping[str, Any]) -> str:
    """What a reader must know to find a place on its page."""
    found_in = tuple(place.get("found_in") or IN_TEXT)
    hidden = "" if found_in == IN_TEXT else f"In {' and in '.join(_FOUND_IN[each] for each in found_in)}"
    presses = place["after"] and "To see it, press " + ", then ".join(f"“{label}”" for label in place["after"])
    return " · ".join(filter(None, (hidden, place["where"], presses)))


def note(place: Mapping[str, Any]) -> str:
    """The same for a file, which has no badges."""
    notes = [*(words for name, words in _MARKS.items() if place.get(name)), how_to_see(place)]
    return " · ".join(filter(None, notes))


def why_not_whole(reason: str | None, pages: int) -> str:
    """Of a site."""
    if reason not in WHY:
        return NOT_WHOLE.get(reason or "", reason or "")
    return f"not all could be read: {why(Reason(reason))}" if pages else why(Reason(reason))
