"""Against a stand-in for the bulk API, which fails items inside a 200 as a busy or strict index does."""

import json

import pytest

from longinus import LonginusError
from tests.sinks.sending import item, send
from tests.web_server import Answer, Request


@pytest.fixture
def index(serve, monkeypatch):
    """`index(a=[429])` answers so for the id `a` before it takes it."""
    monkeypatch.setattr(Request, "do_PUT", Request.do_GET, raising=False)

    def start(**statuses):
        def bulk(request):
            assert request.body.endswith(b"\n")
            lines = [json.loads(line) for line in request.body.splitlines()]
            site.batches.append([action["index"]["_id"] for action in lines[::2]])
            outcomes = [{"_id": key, "status": (statuses.get(key) or [201]).pop(0)} for key in site.batches[-1]]
            for outcome, document in zip(outcomes, lines[1::2], strict=True):
                if outcome["status"] == 201:
                    site.documents[outcome["_id"]] = document
                else:
                    outcome["error"] = {"type": "some_exception", "reason": "no"}
            errors = any("error" in outcome for outcome in outcomes)
            return Answer(json.dumps({"errors": errors, "items": [{"index": each} for each in outcomes]}))

        site = serve({"/shop/_bulk": bulk, "/shop": Answer(status=400), "/web/_bulk": "Welcome"})
        site.batches, site.documents, site.to = [], {}, f"elasticsearch+{site.url}shop"
        return site

    return start


def test_only_what_was_rejected_is_sent_again(index):
    server = index(b=[429, 429], c=[429])
    send([server.to], item("a", name="Tea"), item("b"), item("c"))
    assert server.batches == [["a", "b", "c"], ["b", "c"], ["b"]]
    assert server.documents["a"] == {"type": "item"} | item("a", name="Tea").values


def test_a_refused_item_is_an_error(index):
    server = index(b=[400])
    with pytest.raises(LonginusError, match=r"result b got 400 \(some_exception: no\).*1 result is not delivered"):
        send([server.to], item("a"), item("b"), item("c"))
    assert sorted(server.documents) == ["a", "c"]


def test_an_index_that_stays_busy(index, monkeypatch):
    monkeypatch.setenv("LONGINUS_SINK_PATIENCE", "0.2")
    with pytest.raises(LonginusError, match="too busy"):
        send([index(a=[429] * 100).to], item("a"))


def test_a_200_from_something_else_is_no_delivery(index):
    with pytest.raises(LonginusError, match="not that of a bulk API"):
        send([index().to.replace("shop", "web")], item("a"))


def test_batches_are_bounded(index):
    server = index()
    send([server.to], *(item(str(n)) for n in range(502)), *(item(name, text="x" * 2**20) for name in "ab"))
    assert [len(batch) for batch in server.batches] == [500, 3, 1]


def test_an_api_key(index):
    server = index()
    bulk, key = server.pages["/shop/_bulk"], "aWQ6c2+jcmV0=="
    server.pages["/shop/_bulk"] = lambda r: (
        bulk(r) if r.headers["Authorization"] == f"ApiKey {key}" else Answer(status=401)
    )
    with pytest.raises(LonginusError, match=r"401.*ApiKey:KEY@") as raised:
        send([server.to.replace("//", f"//elastic:{key}@")], item("a"))
    assert key not in str(raised.value)
    send([server.to.replace("//", f"//ApiKey:{key}@")], item("a"))
    assert list(server.documents) == ["a"]
