"""What a control is for, and which of its requests only read."""

import pytest

from longinus.rules import reads
from longinus.rules.controls import Facts, Purpose, purpose_of, says_it_acts

ACTING = (
    "Buy now|Add to basket|Jetzt kaufen|S’abonner|Отправить|カートに入れる|点赞|Like (12)|OK|Yes, I am 18|Order now"
)
HARMLESS = "Deleted scenes|Postcode|Order history|Annual report|Book reviews|Sender details|Can I cancel?|Likely costs"


@pytest.mark.parametrize("label", [*ACTING.split("|"), *HARMLESS.split("|")])
def test_words_that_act_count_only_as_commands(label):
    assert says_it_acts(label) == (label in ACTING.split("|"))


@pytest.mark.parametrize(
    ("facts", "purpose"),
    [
        (Facts("button", "Mehr laden"), Purpose.MORE),
        (Facts("button", "Lisää", names="btn load-more"), Purpose.MORE),
        (Facts("button", "More", popup=True), Purpose.OPENER),
        (Facts("button", "Buy more"), Purpose.ACTS),
        (Facts("button", "Delete", expanded=False), Purpose.OPENER),
        (Facts("button", "Next", around="pagination"), Purpose.NEXT_PAGE),
        (Facts("button", "Next", beside="Previous Page 1 of 9 Next"), Purpose.NEXT_PAGE),
        (Facts("button", "Next", beside="Back Step 1 of 3 Next"), Purpose.STEP),
        (Facts("button", "Next", submits="typing", around="pager"), Purpose.ACTS),
        (Facts("button", "3", around="pagination"), Purpose.PAGE),
        (Facts("button", "3", around="star-rating"), Purpose.ACTS),
        (Facts("button", "Reject", box="cookie-banner"), Purpose.DISMISS),
        (Facts("button", "Reject"), Purpose.ACTS),
        (Facts("button", "Elfogadom", box="cookie-banner"), Purpose.ACTS),
        (Facts("button", "Accept and close", names="close", box="We use cookies"), Purpose.ACTS),
        (Facts("button", "Elfogadom"), Purpose.UNKNOWN),
        (Facts("button", "Accept necessary", box="cookie-banner"), Purpose.DISMISS),
        (Facts("button", "Accept essential and optional", box="cookie-banner"), Purpose.ACTS),
        (Facts("button", "Igen", box="alertdialog\nBiztos?"), Purpose.ACTS),
        (Facts("button", "Kosárba", names="btn add-to-cart"), Purpose.ACTS),
        (Facts("button", "Weiter", around="page"), Purpose.STEP),
        (Facts("button", "3", around="page-numbers"), Purpose.PAGE),
        (Facts("a", "3", around="datepicker pages"), Purpose.UNKNOWN),
        (Facts("button", "+", "plus"), Purpose.UNKNOWN),
        (Facts("button", "Mehr Infos anfordern"), Purpose.ACTS),
        (Facts("button", "Tetszik", expanded=False, toggles=True), Purpose.OPENER),
        (Facts("button", "Viestit", names="dropdown-toggle", expanded=False), Purpose.OPENER),
        (Facts("span", "", names="rate-item"), Purpose.ACTS),
        (Facts("select", "Euro", names="exchange-rate", option=1), Purpose.CHOICE),
        (Facts("button", "2", around="ratings pagination"), Purpose.PAGE),
        (Facts("button", "", names="copybtn"), Purpose.IDLE),
    ],
)
def test_purposes(facts, purpose):
    assert purpose_of(facts) is purpose


@pytest.mark.parametrize(
    ("query", "body", "is_query"),
    [
        ("", b'{"query": "query Notes { notes { mutation } }"}', True),
        ("", b'{"query": "{ notes(of: \\"} mutation {\\") }"}', True),
        ("", b"{ notes }", True),
        ("", b'{"query": "fragment F on N { id } mutation { vote }"}', False),
        ("", b'[{"query": "{ notes }"}, {"query": "mutation { vote }"}]', False),
        ("?query=mutation%7Bvote%7D", None, False),
        ("", b'{"query": "oak chairs"}', None),
        ("", b'{"operationName": "Vote"}', None),
        ("", b"{}", None),
    ],
)
def test_graphql(query, body, is_query):
    assert reads.graphql(f"http://example.test/graphql{query}", body) is is_query


@pytest.mark.parametrize(
    ("path", "body", "loads"),
    [
        ("/wp-admin/admin-ajax.php", b"action=load_more_posts&page=2&nonce=1", True),
        ("/wp-admin/admin-ajax.php", b"action=add_like&id=2", False),
        ("/events/search", b'{"page": 2}', True),
        ("/api/likes", b"{}", False),
        ("/api/likes/7", b"{}", False),
        ("/api/cart/items", b"{}", False),
        ("/notifications/read", b"", False),
        ("/api/reviews/7", b"", True),
        ("/items/7", b"_method=DELETE", False),
        ("/matomo.php", b"", False),
    ],
)
def test_a_post_that_may_load(path, body, loads):
    assert reads.may_load(f"http://example.test{path}", {}, body) is loads
