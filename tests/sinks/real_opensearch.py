"""Against a real OpenSearch. pytest collects this file only by name, as opensearch.sh gives it."""

import os
import uuid

import pytest
import urllib3

from longinus import LonginusError
from tests.command import hunt, longinus
from tests.sinks.sending import item, send, zebras


class Index:
    def __init__(self):
        self.url = f"{os.environ['LONGINUS_TEST_OPENSEARCH']}/test-{uuid.uuid4().hex}"
        self.to = f"opensearch+{self.url}"

    def ask(self, method, path="", body=None):
        reply = urllib3.request(method, self.url + path, json=body, timeout=60)
        assert reply.status == 200, reply.data
        return reply.json()

    def documents(self, query=""):
        self.ask("POST", "/_refresh")
        return {each["_id"]: each["_source"] for each in self.ask("GET", f"/_search?size=2000{query}")["hits"]["hits"]}


@pytest.fixture
def index():
    return Index()


def test_hits_can_be_searched_and_are_there_once(serve, index):
    site = serve(zebras(30))
    for _ in range(2):
        result = hunt("zebra", site.url, "--to", index.to)
        assert index.documents() == {hit["id"]: hit for hit in result.lines("hit")}
    assert len(index.documents()) == 30
    assert [hit["url"] for hit in index.documents("&q=snippets:17").values()] == [site / "17"]


def test_many_items_of_which_the_first_looks_like_a_date(index):
    send([index.to], item("first", name="2024-01-01"), *(item(str(n), name="Théière", tags=[]) for n in range(1200)))
    assert len(index.documents()) == 1201


def test_a_lost_hit_stands_beside_its_hit(serve, index):
    site = serve({"/": "zebra"})
    [hit] = hunt("zebra", site.url, "--watch", "watch", "--to", index.to).lines("hit")
    site.pages["/"] = "horse"
    hunt("zebra", site.url, "--watch", "watch", "--to", index.to)
    assert {key: each["type"] for key, each in index.documents().items()} == {
        hit["id"]: "hit",
        f"gone-{hit['id']}": "gone",
    }


def test_an_item_that_the_mapping_refuses(index):
    index.ask("PUT", body={"mappings": {"properties": {"fields.price": {"type": "float"}}}})
    with pytest.raises(LonginusError, match=r"result b got 400 \(mapper_parsing_exception"):
        send([index.to], item("a", price="1.5"), item("b", price="ask"), item("c", price="2"))
    assert sorted(index.documents()) == ["a", "c"]


def test_resume_delivers_once_the_index_may_be_written(serve, index):
    index.ask("PUT", body={"settings": {"index.blocks.write": True}})
    result = hunt("zebra", serve(zebras(5)).url, "--to", index.to, "--state", "save")
    assert (result.status, "cluster_block_exception" in result.err) == (2, True)
    index.ask("PUT", "/_settings", {"index.blocks.write": False})
    longinus("resume", "save")
    assert len(index.documents()) == 5
