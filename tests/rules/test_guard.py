"""Which requests may leave once we scroll or press, and which of the others asked for something to show."""

import pytest

from longinus.browser.job import Navigation
from longinus.browser.presses.guard import CLICK, PAGE, SCROLL, SEND, RequestGuard, Trigger
from longinus.rules import reads
from longinus.rules.controls import Purpose
from longinus.rules.harm import Harm

SITE = "http://site.test"
TAB, MORE, PAGER, NUMBER, CHOICE, UNKNOWN, DISMISS = (
    Trigger(Purpose[name], "2") for name in ("TAB", "MORE", "PAGE", "NUMBER", "CHOICE", "UNKNOWN", "DISMISS")
)


def request(line):
    method, path, body = [*line.split(" ", 2), ""][:3]
    return Navigation(SITE + path, method, body.encode() or None)


def guard_of(trigger, signed_in=False, loaded=()):
    guard = RequestGuard(f"{SITE}/list", Harm(signed_in).ruling, signed_in)
    guard.loaded(map(request, loaded))
    guard.begin(trigger)
    return guard


def rule(guard, line, kind="Fetch"):
    """The name of the rule that holds the request back."""
    hold = guard.check(request(line), kind)
    return hold and hold.ruling.rule


@pytest.mark.parametrize(
    ("trigger", "line", "held_by"),
    [
        (MORE, "POST /wp-admin/admin-ajax.php action=load_more_posts&page=2&nonce=1", None),
        (MORE, "POST /wp-admin/admin-ajax.php action=add_like&id=2", "calls-a-change"),
        (MORE, 'POST /events/search {"page": 2}', None),
        (MORE, "POST /api/likes {}", "calls-a-write"),
        (MORE, "POST /api/likes/7 {}", "calls-a-write"),
        (MORE, "POST /api/cart/items {}", "calls-a-write"),
        (MORE, "POST /notifications/read", "calls-a-write"),
        (MORE, "POST /items/7 _method=DELETE", "calls-a-write"),
        (MORE, "PUT /items/7", "other-method"),
        (TAB, "POST /api/reviews/7", None),
        (TAB, "POST /matomo.php", "may-be-a-beacon"),
        (SCROLL, "POST /feed after=x7", None),
        (SCROLL, "POST /messages/7/mark-read", "acts-by-address"),
        (SCROLL, "POST /messages/7/read", "calls-a-write"),
        (SCROLL, "DELETE /messages/7", "other-method"),
        (CHOICE, "POST /list year=2024", "post-of-no-loader"),
        (UNKNOWN, "GET /notes/7", None),
        (UNKNOWN, "GET /like/7", "calls-a-change"),
        (UNKNOWN, "GET /buy.html", None),
        (UNKNOWN, "GET /notes?id=7&token=8f3a9c1d2e7b", "guarded-address"),
        (UNKNOWN, 'POST /graphql {"query": "query Cart { cart }", "operationName": "Cart"}', None),
        (TAB, 'POST /graphql {"query": "mutation { x }"}', "graphql-mutation"),
        (TAB, "GET /graphql?query=mutation%7Bx%7D", "graphql-mutation"),
        (NUMBER, 'POST /api/r {"v": "2"}', "post-of-no-loader"),
        (NUMBER, 'POST /api/r {"page": 7, "v": 2}', "post-of-no-loader"),
        (NUMBER, 'POST /api/rows {"page": 2}', None),
        (NUMBER, "GET /api/r?v=2", "number-of-no-pager"),
        (NUMBER, "GET /api/rows?offset=20", None),
        (NUMBER, "GET /blog/page/2", None),
        (CLICK, "DELETE /items/7", None),
    ],
)
def test_in_a_hunt_that_is_not_signed_in(trigger, line, held_by):
    assert rule(guard_of(trigger), line) == held_by


@pytest.mark.parametrize(
    ("trigger", "at_load", "now", "passes"),
    [
        (PAGER, '/rows {"page": 1}', '/rows {"page": 2}', True),
        (SCROLL, '/rows {"q": "oak"}', '/rows {"q": "oak", "nextPageToken": "Zm9v=="}', True),
        (SCROLL, '/rows {"v": {"paging": {"after": null}}}', '/rows {"v": {"paging": {"after": "c2"}}}', True),
        (MORE, '/rows {"v": {"pagination": {"current": 1}}}', '/rows {"v": {"pagination": {"current": 2}}}', True),
        (MORE, '/rows {"search_after": [1, "a"]}', '/rows {"search_after": [9, "f"]}', True),
        (MORE, '/rows {"r": [{"params": "query=&page=0"}]}', '/rows {"r": [{"params": "query=&page=1"}]}', True),
        (MORE, "/rows draw=1&start=0&length=10", "/rows draw=2&start=10&length=10", True),
        (MORE, "/rows f%5Bseite%5D=1&t[]=a&t[]=b", "/rows f%5Bseite%5D=2&t[]=a&t[]=b", True),
        (MORE, "/rows page[number]=1", "/rows page[number]=2", True),
        (MORE, '/rows variables={"cursor":"a"}&doc=7', '/rows variables={"cursor":"b"}&doc=7', True),
        (MORE, '/rows --b\r\nname="last_id"\r\n\r\n1\r\n', '/rows --b\r\nname="last_id"\r\n\r\n9\r\n', True),
        (MORE, "/rows/page/1", "/rows/page/2", True),
        (MORE, "/wp-admin/admin-ajax.php action=posts&paged=1", "/wp-admin/admin-ajax.php action=posts&paged=2", True),
        (PAGER, "/rows lap=1", "/rows lap=2", True),
        (MORE, "/rows lap=1", "/rows lap=2", False),
        (NUMBER, '/r {"page": 1, "v": 0}', '/r {"page": 1, "v": 2}', False),
        (MORE, '/rows {"page": 1}', '/feed/pref {"page": 2}', False),
        (MORE, '/rows {"page": 1}', '/rows {"page": 2, "topic": 7}', False),
        (MORE, "/rows page=1&t[]=a&t[]=b", "/rows page=2&t[]=c&t[]=b", False),
        (SCROLL, "/messages/7/open", "/messages/8/open", False),
        (SCROLL, '/seen {"page": 1}', '/seen {"page": 2}', False),
        (SCROLL, '/visit {"pageId": 1}', '/visit {"pageId": 2}', False),
        (TAB, "/visit page=inbox", "/visit page=outbox", False),
        (TAB, "/rows tab=1", "/rows tab=2", False),
        (SCROLL, "/ping a=1", "/ping a=1", False),
    ],
)
def test_signed_in_a_post_must_be_the_page_s_own_for_another_part(trigger, at_load, now, passes):
    guard = guard_of(trigger, signed_in=True, loaded=[f"POST {at_load}"])
    assert (rule(guard, f"POST {now}") is None) == passes


@pytest.mark.parametrize(
    ("trigger", "line", "kind", "for_anyone", "signed_in"),
    [
        (PAGER, "POST /list to=2", PAGE, True, True),
        (TAB, "POST /list to=2", PAGE, True, True),
        (TAB, "POST /list __VIEWSTATE=x&__ASYNCPOST=true", "XHR", True, True),
        (TAB, "POST /list to=2", "XHR", True, False),
        (MORE, "POST /list to=2", PAGE, True, False),
        (NUMBER, "POST /list page=2", PAGE, True, True),
        (NUMBER, "POST /list mark=2", PAGE, False, False),
        (CHOICE, "POST /list year=2", PAGE, False, False),
        (SCROLL, "POST /list to=2", PAGE, False, False),
        (PAGER, "POST /elsewhere to=2", PAGE, False, False),
    ],
)
def test_postbacks(trigger, line, kind, for_anyone, signed_in):
    assert [rule(guard_of(trigger, each), line, kind) is None for each in (False, True)] == [for_anyone, signed_in]


@pytest.mark.parametrize(
    ("trigger", "line", "is_read", "asks_to_show"),
    [
        (CHOICE, "POST /rows year=2024", True, True),
        (CHOICE, "POST /rows year=2024", False, False),
        (SCROLL, "POST /api/event after=7", True, True),
        (MORE, "GET /rows?_wpnonce=1", True, True),
        (PAGER, "POST /notifications page=2", True, True),
        (SCROLL, "GET /feed?action=new_posts&page=2", True, True),
        (DISMISS, "POST /banner closed=1", True, False),
        (UNKNOWN, "POST /api/likes id=7", True, False),
        (UNKNOWN, "DELETE /rows/7", True, False),
        (SCROLL, "POST /messages/7/mark-read", True, False),
        (SCROLL, "POST /heartbeat a=1", True, False),
        (MORE, "POST /heartbeat a=1", True, True),
    ],
)
def test_what_was_held_back_asks_to_show_if_its_answer_is_used(trigger, line, is_read, asks_to_show):
    guard = guard_of(trigger, signed_in=True, loaded=["POST /heartbeat a=1"])
    guard.check(request(line), "Fetch")
    guard.note_stand_in(0, is_read)
    assert [each.asks_to_show for each in guard.report(lambda url: True)] == [asks_to_show]


@pytest.mark.parametrize(("trigger", "line"), [(TAB, "POST /api/event id=7"), (NUMBER, "GET /days/2")])
def test_a_request_whose_stand_in_is_used_is_let_out_next_time(trigger, line):
    guard = guard_of(trigger)
    hold = guard.check(request(line), "Fetch")
    assert not guard.would_pass_afresh(hold)
    guard.note_stand_in(hold.stand_in, True)
    assert guard.would_pass_afresh(hold) and rule(guard, line) is None


def test_a_post_after_another_kind_of_press_waits_for_a_fresh_load():
    guard = guard_of(UNKNOWN)
    assert rule(guard, "POST /wave") == "post-of-no-loader"
    with guard.scrolling():
        assert rule(guard, "POST /rows") == "may-be-an-earlier-press"
    guard.begin(MORE)
    assert guard.would_pass_afresh(guard.check(request("POST /rows"), "Fetch"))
    guard.loaded([])
    guard.begin(MORE)
    assert (rule(guard, "POST /rows"), rule(guard, "POST /wave")) == (None, "post-of-no-loader")


def test_what_the_user_names_is_no_cover_for_an_earlier_press():
    guard = guard_of(UNKNOWN)
    guard.begin(CLICK)
    assert rule(guard, "DELETE /rows/7") == "may-be-an-earlier-press"


def test_a_method_in_a_header_counts():
    asked = request("POST /rows/7")._replace(headers={"X-Http-Method-Override": "delete"})
    assert guard_of(MORE).check(asked, "Fetch").ruling.rule == "other-method"


@pytest.mark.parametrize(
    ("query", "body", "operations"),
    [
        ("", b'{"query": "query Notes { notes { mutation } }"}', {"query"}),
        ("", b'{"query": "{ notes(of: \\"} mutation {\\") }"}', {"query"}),
        ("", b"{ notes }", {"query"}),
        ("", b'{"query": "fragment F on N { id } query { ...F }"}', {"query"}),
        ("", b'{"query": "fragment F on N { id } mutation { vote }"}', {"mutation"}),
        ("", b'[{"query": "{ notes }"}, {"query": "mutation { vote }"}]', {"query", "mutation"}),
        ("?query=mutation%7Bvote%7D", None, {"mutation"}),
        ("", b'{"query": "oak chairs"}', set()),
        ("", b'{"action": "x", "filter": {"query": "{ notes }"}}', set()),
        ("", b'{"operationName": "Vote"}', set()),
        ("", b"{}", set()),
    ],
)
def test_graphql(query, body, operations):
    assert reads.graphql_operations(f"http://example.test/graphql{query}", body) == operations


@pytest.mark.parametrize(
    ("trigger", "signed_in", "line", "passes"),
    [
        (TAB, False, 'POST /update-view {"tab": "b"}', True),
        (TAB, True, 'POST /update-view {"tab": "b"}', False),
        (MORE, False, 'POST /update-view {"tab": "b"}', False),
        (UNKNOWN, False, 'POST /update-view {"tab": "b"}', False),
        (TAB, False, 'POST /update-profile {"tab": "b"}', False),
        (TAB, False, 'POST /update-view {"action": "delete"}', False),
    ],
)
def test_the_endpoint_that_gave_the_first_view_serves_a_tab_whatever_its_name(trigger, signed_in, line, passes):
    guard = guard_of(trigger, signed_in, loaded=['POST /update-view {"tab": "a"}'])
    assert (rule(guard, line) is None) == passes


def message(text="tab"):
    return Navigation(f"{SITE}/live", SEND, text.encode())


@pytest.mark.parametrize(
    ("trigger", "signed_in", "is_own", "text", "passes", "asks_to_show"),
    [
        (TAB, False, True, '{"event": "tab"}', True, None),
        (TAB, False, True, '{"method": "update", "data": {"tab": 2}}', True, None),
        (Trigger(Purpose.MORE, "Load more"), False, True, '{"method": "update"}', True, None),
        (Trigger(Purpose.MORE, "One more"), False, True, '{"method": "update"}', False, False),
        (TAB, False, True, '{"method": "update", "event": "delete"}', False, True),
        (SCROLL, False, True, "", True, None),
        (CLICK, True, True, '{"event": "delete"}', True, None),
        (TAB, True, True, '{"event": "tab"}', False, True),
        (TAB, False, False, '{"event": "tab"}', False, True),
        (UNKNOWN, False, True, '{"event": "tab"}', False, False),
        (MORE, False, True, '42[{"event": "add_to_cart"}]', False, False),
    ],
)
def test_a_message_on_a_socket(trigger, signed_in, is_own, text, passes, asks_to_show):
    guard = guard_of(trigger, signed_in)
    assert guard.passes_message(message(text), is_own, is_provoked=True) == passes
    assert [(each.method, each.asks_to_show) for each in guard.report(bool)] == (
        [] if passes else [(SEND, asks_to_show)]
    )


def test_after_another_kind_of_press_a_message_needs_a_fresh_load():
    guard = guard_of(UNKNOWN)
    guard.begin(TAB)
    assert not guard.passes_message(message(), is_own=True, is_provoked=True)
    assert guard.would_pass_afresh(guard.holds[0])
    guard.loaded([])
    guard.begin(UNKNOWN)
    for trusted in (True, False):
        guard.begin(TAB, trusted)
        assert guard.passes_message(message(), is_own=True, is_provoked=True)


def test_after_a_held_message_no_other_passes_in_that_load():
    """The page may send the held one again along with its next."""
    guard = guard_of(UNKNOWN)
    assert not guard.passes_message(message("restock"), is_own=True, is_provoked=True)
    guard.begin(TAB, trusted=True)
    assert not guard.passes_message(message(), is_own=True, is_provoked=True)
    guard.loaded([])
    guard.begin(TAB, trusted=True)
    assert guard.passes_message(message(), is_own=True, is_provoked=True)


def test_a_dropped_heartbeat_holds_no_later_message():
    guard = guard_of(UNKNOWN)
    assert not guard.passes_message(message("ping"), is_own=True, is_provoked=False)
    guard.begin(TAB, trusted=True)
    assert guard.passes_message(message(), is_own=True, is_provoked=True)
