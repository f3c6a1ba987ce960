"""The outbox, by way of webhooks."""

import json
import sys
from pathlib import Path

import pytest

from longinus import LonginusError, scrape
from longinus.model import Hit, Row
from longinus.sinks.outbox import check_sinks
from tests.command import hunt, longinus
from tests.sinks.sending import item, send, zebras
from tests.web_server import Answer, moved


@pytest.fixture
def hook(serve):
    """`hook(*answers)` gives those first, and then takes everything into its `taken`."""

    def start(*answers):
        left = list(answers)

        def answer(request):
            if left:
                return left.pop(0)(request) if callable(left[0]) else left.pop(0)
            site.taken.append(json.loads(request.body))
            return Answer(status=204)

        site = serve(answer)
        site.taken = []
        return site

    return start


@pytest.mark.parametrize(
    "url",
    [
        "redis://:hunter2@localhost/first",
        "redis://:hunter2@localhost:port/0",
        "redis://localhost/0?password=hunter2",
        "redis://localhost/0?stream=",
        "elasticsearch+http://me:hunter2@localhost:9200",
        "opensearch+http://me:hunter2@localhost:9200/Upper",
        "http://me:hunter2@local host/",
        "http://localhost:1/hunter2@localhost/",
    ],
)
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(ValueError, match="--to") as raised:
        check_sinks([url])
    assert "hunter2" not in str(raised.value)


def test_a_missing_extra_or_a_bad_patience(monkeypatch):
    monkeypatch.setitem(sys.modules, "redis", None)
    with pytest.raises(ValueError, match=r'pip install "\.\[redis\]"'):
        check_sinks(["redis://localhost"])
    monkeypatch.setenv("LONGINUS_SINK_PATIENCE", "soon")
    with pytest.raises(ValueError, match="LONGINUS_SINK_PATIENCE"):
        check_sinks([])


def test_a_webhook_gets_the_lines_of_json_lines(serve, hook):
    site, sink = serve(zebras(3)), hook()
    result = hunt("zebra", site.url, "--to", sink / "in?token=1")
    assert sink.taken == result.lines("hit")
    assert [seen.headers["Longinus-Key"] for seen in sink.asked("/in?token=1")] == [hit["id"] for hit in sink.taken]
    assert sink.requests[0].headers["Content-Type"] == "application/json"


def test_a_scrape_sends_its_items(serve, hook):
    site, sink = serve(zebras(2)), hook()
    items = list(scrape({"url": site.url, "item": "a", "fields": {"to": "@href"}}, to=sink.url))
    assert sink.taken == [{"type": "item"} | each.as_dict() for each in items]
    assert len(items) == 2


def test_each_result_has_a_key_of_its_own(hook):
    sink, hit = hook(), Hit("https://a.example/", "zebra", "", 1, [], 0, None, "")
    rows = [Row("seed", {"id": "7", "type": "shop", "url": url}) for url in "ab"]
    send([sink.url], hit, Row("gone", {"id": hit.id}), Row("map", {"Title": "", "URL": hit.url}), *rows)
    keys = [seen.headers["Longinus-Key"] for seen in sink.requests]
    assert keys[:2] == [hit.id, f"gone-{hit.id}"]
    assert len(set(keys)) == 5
    assert sink.taken[-1] == {"type": "seed", "id": keys[-1], "id_": "7", "type_": "shop", "url": "b"}


def test_a_short_outage_is_waited_out(hook):
    sink = hook(Answer(status=503), lambda request: request.reset(), Answer(status=429))
    send([sink.url], item("a"), item("b"))
    assert [each["id"] for each in sink.taken] == ["a", "b"]


def test_a_stop_ends_the_wait(hook, monkeypatch, caplog):
    monkeypatch.setenv("LONGINUS_SINK_PATIENCE", "inf")
    sink = hook(*[Answer(status=503)] * 100)
    send([sink.url], item("a"), stopped=lambda: len(sink.requests) > 1)
    assert "1 result is not delivered" in caplog.text


def test_a_redirect_is_not_followed_and_other_sinks_are_served(hook):
    elsewhere, healthy = hook(), hook()
    sink = hook(moved(elsewhere.url, 307))
    with pytest.raises(LonginusError, match="307") as raised:
        send([sink.url.replace("//", "//me:hunter2@") + "token", healthy.url], item("a"))
    assert not any(word in str(raised.value) for word in ("hunter2", "token", "resume"))
    assert sink.requests[0].headers["Authorization"] == "Basic bWU6aHVudGVyMg=="
    assert (elsewhere.requests, len(healthy.taken)) == ([], 1)


def test_a_resume_delivers_to_a_mended_address(serve, hook):
    site, wrong, right = serve(zebras(3)), serve({}), hook()
    result = hunt("zebra", site.url, "--state", "save", "--to", wrong.url.replace("//", "//me:hunter2@"))
    assert (result.status, "404" in result.err, "longinus resume" in result.err) == (2, True, True)
    assert b"hunter2" not in result.err.encode() + Path("save").read_bytes()
    assert "--to" in longinus("resume", "save").err
    for _ in range(2):
        longinus("resume", "save", "--to", right.url)
        assert sorted(hit["url"] for hit in right.taken) == [site / str(n) for n in range(3)]


def test_a_pause_that_a_webhook_asks_for_is_kept_and_is_no_outage(hook, monkeypatch):
    monkeypatch.setenv("LONGINUS_SINK_PATIENCE", "0.5")
    sink = hook(Answer(status=429, headers={"Retry-After": "1"}))
    send([sink.url], item("a"))
    first, second = sink.requests
    assert second.at - first.at >= 1 and len(sink.taken) == 1


@pytest.mark.parametrize(("seconds", "message", "asked"), [("3600", "a pause of 3,600 s", 1), ("0.3", "429", 2)])
def test_a_webhook_that_asks_for_too_long_or_again_and_again(hook, monkeypatch, seconds, message, asked):
    monkeypatch.setenv("LONGINUS_SINK_PATIENCE", "0")
    sink = hook(*[Answer(status=429, headers={"Retry-After": seconds})] * 9)
    with pytest.raises(LonginusError, match=f"{message}.*1 result is not delivered"):
        send([sink.url], item("a"))
    assert len(sink.requests) == asked


def test_a_chat_is_pointed_to_notify(hook):
    with pytest.raises(LonginusError, match=r"400.*Slack.*--notify"):
        send([hook(Answer("no_text", status=400)).url], item("a"))
