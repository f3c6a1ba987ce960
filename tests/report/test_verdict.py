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
