from dataclasses import replace

from longinus.model import Page, Reason, State, Summary
from longinus.report.verdict import verdict
from tests.report.hunts import CONTROLS


def summary(*problems, hits=0, complete=False, **pages):
    return Summary(hits, {state.value: 0 for state in State} | pages, {}, complete, 2.04, list(problems))


def test_a_complete_hunt_is_one_line():
    assert verdict(summary(hits=1, complete=True, read=1200), []) == ["1 hit in 1,200 pages read, in 2.0 s. Complete."]


def test_each_way_to_be_incomplete_is_named():
    assert verdict(summary(), [])[0].endswith("NOT complete: no page was read.")
    assert verdict(summary(read=1), [])[0].endswith("or it stopped before its last hit.")
    assert verdict(summary(read=1, queued=3), [])[0].endswith("NOT complete: 3 still queued.")
    lines = verdict(summary(), [Page("seed", State.MISSING, http_status=404)])
    assert lines[0].endswith("1 seed with nothing to read.")
    assert lines[1] == "  missing (404)  seed"


def test_a_common_problem_does_not_hide_a_rare_one():
    slow = [Page(f"slow{number}", State.UNREAD, Reason.TIMEOUT) for number in range(100)]
    rare = [Page("half", State.PARTIAL, Reason.TIMEOUT), Page("wall", State.UNREAD, Reason.BLOCKED, "a bot check")]
    lines = verdict(summary(*slow, *rare), [])
    assert lines[0].endswith("100 unread/timeout, 1 partial/timeout, 1 unread/blocked.")
    assert lines[1:4] == ["  unread/timeout  slow0", "  partial/timeout  half", "  unread/blocked  wall  a bot check"]
    assert lines[11:] == ["  …and 92 more. --format jsonl lists every page."]


def test_no_more_is_promised_when_all_are_shown():
    assert "more" not in verdict(summary(*(Page("a", State.UNREAD, reason) for reason in Reason)), [])[-1]


def test_a_servers_words_cannot_steer_the_terminal():
    lines = verdict(summary(Page(CONTROLS, State.UNREAD, Reason.NETWORK, CONTROLS), complete=True), [])
    assert "other sites" in lines[1]
    assert all(line.isprintable() for line in lines)


def test_what_was_left_out_is_worded_by_kind_with_its_flag():
    kinds = [
        ("media", 41, "--ocr images"),
        ("media", 3, "--unpack"),
        ("media", 1, None),
        ("press", 2, None),
        ("control", 2, "--click .a"),
        ("control", 1, "--click .b"),
        ("language", 1, "-H 'Cookie: lang=fr\x1b'"),
    ]
    left_out = [dict(zip(("reason", "count", "flag"), kind, strict=True)) for kind in kinds]
    assert verdict(replace(summary(complete=True), left_out=left_out), [])[0].partition("Left out: ")[2] == (
        "41 pictures (--ocr images), 3 zip and tar files (--unpack), 1 video or other file without text, "
        "2 presses whose requests were held back, 3 controls that might act "
        "(such as --click .a), 1 language that only a cookie leads to (-H 'Cookie: lang=fr ')."
    )


def test_a_near_miss_names_the_flag():
    flags = ("--look-in text,attrs", "--ignore-accents, without -s")
    near = [{"keyword": "Acme", "flag": flag, "example": "u"} for flag in flags]
    assert verdict(replace(summary(), near=near), [])[1:] == [
        "“Acme” has no hit, but is there in an attribute, such as a picture's description or a document's author, "
        "at u. Hunt with --look-in text,attrs.",
        "“Acme” has no hit, but is there with other accents and in other letter case, at u. "
        "Hunt with --ignore-accents and without -s.",
    ]
