import csv
import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from longinus import scrape
from tests.command import LONGINUS, longinus
from tests.web_server import Answer, moved, scripted

EXAMPLES = Path(__file__).parents[2] / "examples"
DETAIL = {"follow": "a", "fields": {"sku": "#sku"}}


def cards(*names, next=None):
    items = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in names)
    return f'<ul>{items}</ul><a href="/other">other</a>' + (f'<a class="next" href="{next}">on</a>' if next else "")


def sku(text):
    return f'<p id="sku">{text}</p>'


def recipe(site, **more):
    return {"url": site.url, "item": "li", "fields": {"name": "a"}} | more


def written(table):
    Path("recipe.json").write_text(json.dumps(table))
    return "recipe.json"


def skus(items):
    return sorted((item.fields["name"], item.fields["sku"] or "-") for item in items)


@pytest.fixture
def shop():
    with subprocess.Popen([sys.executable, EXAMPLES / "shop.py", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.kill()


def test_the_example(shop):
    Path("shop.toml").write_text((EXAMPLES / "shop.toml").read_text().replace("http://127.0.0.1:8808/", shop))
    result = longinus("scrape", "shop.toml")
    items = {item["fields"]["name"]: item for item in result.lines("item")}
    assert (result.status, result.summary["complete"], result.summary["pages"]["read"]) == (0, True, 10)
    assert sorted(items) == ["Bread knife", "Colander", "Kettle", "Teapot", "Whisk"]
    assert items["Whisk"]["url"] == f"{shop}list?page=3"
    assert items["Kettle"]["fields"] == {
        "name": "Kettle",
        "price": "£24.00",
        "link": f"{shop}product/1",
        "labels": ["new", "steel"],
        "sku": "KW-001",
        "stock": "12 in stock",
        "maker": "Alder & Sons",
        "town": "Sheffield",
    }
    assert "matched" not in result.err


def test_csv(serve):
    site = serve({"/": cards("a"), "/a": sku("=1")})
    fields = {"name": "a", "url": "a @href", "all": ["a, li"]}
    longinus("scrape", written(recipe(site, fields=fields, detail=DETAIL)), "-o", "items.csv")
    header, row = csv.reader(Path("items.csv").read_text("utf-8-sig").splitlines())
    assert header == ["id", "url", "name", "fields.url", "all", "sku"]
    assert row[1:] == [site.url, "a", site / "a", "a", "'=1"]


def test_a_report_counts_items(serve):
    longinus("scrape", written(recipe(serve({"/": cards("a", "b")}))), "-o", "items.html")
    assert "<h2>2 items</h2>" in Path("items.html").read_text("utf-8")


def test_numbered_pages_and_ids(serve):
    site = serve({"/1": cards("a", "a"), "/2": cards("a", "b"), "/3": moved("/1")})
    first, second = (list(scrape(recipe(site, url=site / "{page}", pages=[1, 3]))) for _ in range(2))
    assert sorted(item.fields["name"] for item in first) == ["a", "a", "a", "b"]
    assert len({item.id for item in first}) == 4
    assert set(first) == set(second)
    assert not site.asked("/other")


def test_a_long_chain_of_next_links_that_loops(serve, state):
    site = serve({f"/{n}": cards(f"p{n}", next=f"/{(n + 1) % 520}") for n in range(520)} | {"/": moved("/0")})
    items = scrape(recipe(site, next=".next"))
    assert [item.fields["name"] for item in items] == [f"p{n}" for n in range(520)]
    assert items.summary.complete


def test_a_rendered_list(serve):
    site = serve({"/": scripted("document.body.innerHTML = `<li><a href=/a>${WORD}</a>`"), "/a": sku("1")})
    assert skus(scrape(recipe(site, detail=DETAIL))) == [("zebra", "1")]


@pytest.mark.parametrize("threads", [1, 8])
def test_details_that_are_shared_moved_or_elsewhere(serve, threads, state):
    other = serve({"/": sku("far")}, host="127.0.0.2")
    site = serve(
        {
            "/": cards("a", "a", "far", "home", next="/2") + sku("list"),
            "/2": cards("a", "old"),
            "/a": sku("1"),
            "/old": moved("/a"),
            "/home": moved("/"),
            "/far": moved(other.url),
        }
    )
    items = scrape(recipe(site, next=".next", detail=DETAIL), threads=threads)
    assert skus(items) == [*[("a", "1")] * 3, ("far", "far"), ("home", "list"), ("old", "1")]
    assert (len(site.asked("/a")), len(site.asked("/")), items.summary.complete) == (1, 1, True)


def test_a_page_that_is_a_detail_first_and_a_list_later(serve):
    site = serve({"/": cards("b", next="/2"), "/2": Answer(cards(next="/b"), after=0.3), "/b": cards("c") + sku("B")})
    assert skus(scrape(recipe(site, next=".next", detail=DETAIL))) == [("b", "B"), ("c", "-")]


def test_an_item_comes_out_whatever_becomes_of_its_detail(serve, state):
    names = ["down", "gone", "hidden", "loop", "ok", "sent", "skip", "text"]
    site = serve(
        {
            "/": cards(*names) + "<li><a>unlinked</a>",
            "/robots.txt": Answer("User-agent: *\nDisallow: /hidden", "text/plain"),
            "/down": Answer(status=500),
            "/loop": moved("/loop"),
            "/ok": sku("1"),
            "/sent": moved("/skip"),
            "/text": Answer("plain", "text/plain"),
        }
    )
    items = scrape(recipe(site, detail=DETAIL), retries=0, exclude="skip")
    assert skus(items) == [(name, "1" if name == "ok" else "-") for name in [*names, "unlinked"]]
    assert not items.summary.complete
    assert not site.asked("/skip")


def test_selectors_that_match_nothing_are_named(serve, caplog, state):
    site = serve({"/": cards("a", "b"), "/a": sku("1"), "/b": "none"})
    detail = {"follow": "a", "fields": {"sku": "#sku", "size": [".size"]}}
    list(scrape(recipe(site, next=".on", fields={"name": "a", "cost": ".cost"}, detail=detail)))
    assert [message.split("`")[1] for message in caplog.messages] == ["fields.cost", "detail.fields.size", "next"]
    result = longinus("scrape", written(recipe(site, item=".card")))
    assert (result.status, result.err.count("matched nothing")) == (1, 1)
    assert "'.card'" in result.err


def test_nothing_is_requested_for_a_bad_recipe(serve):
    site = serve({})
    Path("broken.toml").write_text("url = ")
    for name, told in [(written(recipe(site, item="li[")), "li["), ("broken.toml", "not TOML"), ("no.toml", "no.toml")]:
        result = longinus("scrape", name)
        assert (result.status, told in result.err) == (2, True)
    with pytest.raises(ValueError, match="--watch"):
        scrape(recipe(site), watch="w")
    assert not site.requests


def test_break_loses_no_item_and_the_save_has_no_password(serve):
    site = serve({"/": cards("a", "b", "c")})
    items = scrape(recipe(site, url=site.url.replace("//", "//me:hunter2@")), state="save")
    for item in items:
        assert item.as_dict() == {"id": item.id, "url": site.url, "fields": {"name": "a"}}
        break
    assert items.summary.pages["read"] == 1
    assert "Authorization" in site.asked("/")[0].headers
    assert b"hunter2" not in Path("save").read_bytes()
    rest = longinus("resume", "save", "--auth", "me:hunter2").lines("item")
    assert [item["fields"]["name"] for item in rest] == ["b", "c"]


def test_stop_and_with(serve):
    site = serve({"/": cards("a", "b", next="/2")})
    with scrape(recipe(site, next=".next")) as items:
        assert next(items).fields == {"name": "a"}
        items.stop()
        assert list(items) == []
    assert not items.summary.complete
    with scrape(recipe(site)) as unstarted:
        pass
    assert unstarted.summary.pages["queued"] == 1


def test_a_resume_fills_in_a_detail_that_had_failed(serve, state):
    site = serve({"/": cards("a", "b", "c"), "/a": Answer(status=500), "/b": sku("2"), "/c": Answer(status=500)})
    before = {item.fields["name"]: item for item in scrape(recipe(site, detail=DETAIL), state=state, retries=0)}
    site.pages["/a"] = sku("1")
    [again] = longinus("resume", state).lines("item")
    assert (again["id"], again["fields"]) == (before["a"].id, {"name": "a", "sku": "1"})


def test_kill_and_resume(serve, state):
    reached = threading.Event()
    pages = {f"/{n}": cards(*(f"p{n}-{k}" for k in range(20)), next=f"/{n + 1}" * (n < 5)) for n in range(6)}
    pages |= {f"/p{n}-{k}": sku(f"p{n}-{k}") for n in range(6) for k in range(20)}
    site = serve(pages | {"/p4-9": lambda request: reached.set() or request.hang()})
    name = written(recipe(site, url=site / "0", next=".next", detail=DETAIL))
    with subprocess.Popen([*LONGINUS, "scrape", name, "--state", state, "-o", "out.jsonl", "--threads", "2"]) as run:
        reached.wait(60)
        run.kill()
    site.pages = pages
    longinus("resume", state, "-o", "out.jsonl")
    lines = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines() if line.endswith("}}")]
    items = {line["id"]: line["fields"] for line in lines if line["type"] == "item"}
    assert items == {item.id: item.fields for item in scrape(name)}
    assert len(items) == 120
    assert len(site.asked("/0")) == 2  # the resume did not start afresh


@pytest.mark.addresses
def test_a_public_shop_cannot_lead_to_a_private_address(serve, monkeypatch):
    monkeypatch.setattr("longinus.web.transport.is_private", lambda address: address != "127.0.0.1")
    inner = serve({"/": sku("secret"), "/2": cards("x")}, host="127.0.0.2")
    site = serve({"/": cards("a", next=inner / "2") + f'<li><a href="{inner.url}">b</a>', "/a": moved(inner.url)})
    items = scrape(recipe(site, next=".next", detail=DETAIL))
    assert skus(items) == [("a", "-"), ("b", "-")]
    assert (inner.requests, items.summary.reasons) == ([], {"private-address": 2})


def test_an_option_counts_even_if_it_is_a_hunts_default(serve):
    elsewhere = serve({"/a": sku("A")}, host="127.0.0.2")
    site = serve({"/": f'<li><a href="{elsewhere / "a"}">a</a></li>'})
    assert skus(scrape(recipe(site, detail=DETAIL), strategy="site")) == [("a", "-")]
    assert skus(scrape(recipe(site, detail=DETAIL))) == [("a", "A")]
