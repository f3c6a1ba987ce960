import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from longinus.model import LonginusError
from longinus.seeds import brave
from longinus.seeds.search import search
from tests.web_server import Answer, Request, moved

KEY = "BSA-secret"
URLS = [f"https://a.example/{n}" for n in range(250)]


def page(urls, more=False, **answer):
    web = {"web": {"results": [{"url": url} for url in urls]}} if urls else {}
    return Answer(json.dumps({"query": {"more_results_available": more}} | web), "application/json", **answer)


def limits(remaining, reset, limit="1, 2000"):
    return {"X-RateLimit-Limit": limit, "X-RateLimit-Remaining": remaining, "X-RateLimit-Reset": reset}


def find(results=10):
    return search(["C++ & más"], "brave", results, timeout=20, proxy=None, user_agent="Longinus")


@pytest.fixture
def engine(serve, monkeypatch):
    """Gives its answers in turn, and the last one again and again. `site.waits` has the pauses."""

    def start(*answers):
        site = serve(lambda _: answers[min(len(site.requests), len(answers)) - 1])
        site.waits = []
        monkeypatch.setattr(brave, "sleep", site.waits.append)
        monkeypatch.setenv("LONGINUS_BRAVE_URL", site / "search")
        monkeypatch.setenv("BRAVE_API_KEY", KEY + "\n")
        return site

    return start


def test_pages_until_there_are_no_more(engine):
    site = engine(page(URLS[:20], True, headers=limits("0, 0", "1, 99999", "1, 0")), page(URLS[20:25]))
    assert find(100) == URLS[:25]
    assert [dict(parse_qsl(urlsplit(seen.path).query)) for seen in site.requests] == [
        {"q": "C++ & más", "count": "20", "offset": offset, "spellcheck": "false"} for offset in "01"
    ]
    assert site.requests[0].headers["X-Subscription-Token"] == KEY
    assert site.waits == [0, 1]


def test_never_asks_past_the_tenth_page(engine):
    engine(*(page(URLS[n : n + 20], True) for n in range(0, 250, 20)))
    assert find(1000) == URLS[:200]


def test_waits_out_429_and_503(engine):
    site = engine(Answer(status=429, headers=limits("0, 9", "3, 99999")), Answer(status=503), page(URLS[:20], True))
    assert find() == URLS[:10]
    assert site.waits == [0, 3, 2]


@pytest.mark.parametrize(
    ("answer", "message", "requests"),
    [
        (page([]), "No search results", 1),
        (Answer(status=503), "503.*later", 4),
        (Answer(status=429), "429.*later", 4),
        (Answer(status=429, headers=limits("1, 0", "1, 7200")), "quota .* 2.0 hours", 1),
        (Answer(KEY, status=401), "401.*BRAVE_API_KEY", 1),
        (Answer(f"SUBSCRIPTION_TOKEN_INVALID {KEY}", status=422), "422.*refuses the key:", 1),
        (Answer("<html>"), "JSON", 1),
        (Request.reset, "Could not reach Brave", 1),
    ],
)
def test_failures_say_what_to_do_and_hide_the_key(engine, answer, message, requests):
    site = engine(None)
    site.pages = {"/search": answer}
    with pytest.raises(LonginusError, match=message) as raised:
        find()
    assert KEY not in str(raised.value)
    assert len(site.requests) == requests


@pytest.mark.parametrize("key", ["", f"{KEY}\nx"])
def test_no_usable_key(engine, monkeypatch, key):
    site = engine(page(URLS))
    monkeypatch.setenv("BRAVE_API_KEY", key)
    with pytest.raises(ValueError, match="BRAVE_API_KEY") as raised:
        find()
    assert KEY not in str(raised.value) and not site.requests


@pytest.mark.addresses
def test_the_key_does_not_follow_a_redirect_to_another_host(engine, serve):
    other = serve(lambda _: page(URLS[:1]), host="127.0.0.2")
    engine(moved(other.url))
    assert find() == URLS[:1]
    assert "X-Subscription-Token" not in other.requests[0].headers
