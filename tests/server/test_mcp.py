"""Through the SDK's own client."""

import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager, closing
from pathlib import Path

import anyio
import psutil
import pytest
from mcp import Client, StdioServerParameters

from longinus.server.options import HuntOptions
from longinus.server.runner import Limits, Runner
from longinus.server.tools import make_server
from longinus.settings import Settings
from longinus.store.jobs import Jobs
from tests.command import LONGINUS
from tests.server.running import IN_ORDER, Held, gone
from tests.servers import until
from tests.web_server import Answer, links, moved, scripted

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@asynccontextmanager
async def in_process(patience=60, allow_private=True):
    operator = Settings(allow_private=allow_private)
    with (
        closing(Jobs(Path("hunts"))) as hunt_jobs,
        closing(Jobs(Path("pages"))) as page_jobs,
        closing(Runner(hunt_jobs, operator, Limits())) as hunts,
        closing(Runner(page_jobs, operator, Limits())) as pages,
    ):
        async with Client(make_server(hunts, pages, patience)) as client:
            yield client


async def call(client, tool, progress=None, **arguments):
    result = await client.call_tool(tool, arguments, progress_callback=progress)
    assert not result.is_error, result.content
    return result.structured_content


async def error(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def test_the_tools_over_stdio(serve):
    pages, long = Held(60, held=5), " ".join(f"w{number}" for number in range(6000))
    others = {
        "/long": Answer(long, "text/plain"),
        "/old": moved("/long"),
        "/missing": Answer(status=404),
        "/shop": "<li><h2>Hat</h2></li><li><h2>Cap</h2></li>",
    }
    site, told = serve(lambda request: others.get(request.path) or pages(request)), []

    async def progress(done, total, message):
        told.append((done, total))
        if done == 6:
            pages.release()

    environment = dict(os.environ, LONGINUS_AUTH="operator:secret")
    command = StdioServerParameters(
        command=sys.executable, args=[*LONGINUS[1:], "mcp", "--allow-private"], env=environment
    )
    async with Client(command) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == ["hunt", "results", "resume", "recheck", "grep", "why", "read_page", "scrape"]
        assert all(tool.description and tool.output_schema for tool in tools.values())

        hunt = await call(client, "hunt", progress, keywords=["zebra"], urls=[site.url], options=IN_ORDER)
        assert (hunt["state"], len(hunt["hits"]), hunt["next"], hunt["summary"]["hits"]) == ("done", 50, 50, 60)
        assert hunt["summary"]["complete"] and "Complete" in hunt["verdict"] and (6, 61) in told
        rest = await call(client, "results", id=hunt["id"], after=hunt["next"])
        assert rest["next"] is None
        assert [hit["url"] for hit in hunt["hits"] + rest["hits"]] == [site / f"p{each:03}" for each in range(60)]

        asked = len(site.requests)
        found = await call(client, "grep", id=hunt["id"], keywords=["on /p007"])
        assert [hit["url"] for hit in found["hits"]] == [site / "p007"] and found["summary"]["complete"]
        found = await call(client, "grep", id=hunt["id"], keywords=[r"p\d+"], options={"regex": True}, after=5)
        assert (len(found["hits"]), found["next"], found["summary"]["hits"]) == (50, 55, 60)
        read, unmet = [await call(client, "why", id=hunt["id"], url=site / path) for path in ("p007", "nowhere")]
        assert (read["state"], read["hits"], read["route"]) == ("read", {"zebra": 1}, [site.url])
        assert unmet["state"] is None and "never met" in unmet["answer"]
        assert len(site.requests) == asked

        page = await call(client, "read_page", url=site / "old")
        more = await call(client, "read_page", url=site / "old", offset=page["next_offset"])
        assert (page["url"], len(page["text"]), more["next_offset"]) == (site / "long", 20_000, None)
        assert (page["text"] + more["text"]).strip() == long and len(site.asked("/long")) == 1
        assert "404" in await error(client, "read_page", url=site / "missing")

        recipe = {"url": site / "shop", "item": "li", "fields": {"name": "h2"}}
        scrape = await call(client, "scrape", recipe=recipe)
        assert [item["fields"] for item in scrape["items"]] == [{"name": "Hat"}, {"name": "Cap"}]
    assert not any("Authorization" in seen.headers for seen in site.requests)


async def test_a_long_hunt_answers_in_time_and_goes_on(serve):
    pages = Held(5, held=2)
    site = serve(pages)
    async with in_process(patience=0.2) as client:
        answer = await call(client, "hunt", keywords=["zebra"], urls=[site.url], options=IN_ORDER)
        while (answer["summary"] or {}).get("hits") != 2:
            answer = await call(client, "results", id=answer["id"])
        assert (answer["state"], answer["next"], answer["summary"]["complete"]) == ("running", 2, False)
        assert "NOT complete: it is still running" in answer["verdict"] and "after=2" in answer["advice"]
        nothing = await call(client, "grep", id=answer["id"], keywords=["p004"])
        assert nothing["hits"] == [] and "NOT complete" in nothing["verdict"]
        assert "did not answer" in await error(client, "read_page", url=site / "p004")
        pages.release()
        hits = answer["hits"]
        while answer["next"] is not None:
            answer = await call(client, "results", id=answer["id"], after=answer["next"])
            hits += answer["hits"]
        assert [hit["url"] for hit in hits] == [site / f"p00{each}" for each in range(5)]
        assert answer["summary"]["complete"]


async def test_a_cancelled_call_stops_its_hunt(serve):
    site, cancel = serve(Held(2, held=0)), anyio.CancelScope()

    async def progress(done, total, message):
        if done:
            cancel.cancel()

    async with in_process() as client:
        with cancel:
            await call(client, "hunt", progress, keywords=["zebra"], urls=[site.url], options=IN_ORDER)
        (save,) = Path("hunts").glob("*/hunt.longinus")
        answer = await call(client, "results", id=save.parent.name)
        assert answer["state"] == "cancelled" and "NOT complete" in answer["verdict"]


async def test_refusals_say_what_to_do(serve, tmp_path, monkeypatch):
    monkeypatch.setattr("longinus.run.parts._search", lambda *_: pytest.fail("searched the web"))
    site = serve({"/": "zebra"})
    async with in_process(allow_private=False) as client:
        assert "--allow-private" in await error(client, "hunt", keywords=["zebra"], urls=[site.url])
        assert "--allow-private" in await error(client, "read_page", url=site.url)
        assert "--allow-private" in await error(client, "scrape", recipe={"url": site.url, "fields": {"a": "a"}})
        assert "not a web address" in await error(client, "read_page", url=str(tmp_path))
        assert "dictionary" in await error(client, "scrape", recipe="shop.toml")
        assert "no option 'output'" in await error(
            client, "hunt", keywords=["a"], urls=[site.url], options={"output": "a"}
        )
        assert "not permitted" in await error(client, "hunt", keywords=["zebra"], url=site.url)
        assert "no job" in await error(client, "results", id="0")
    assert not site.requests


@pytest.mark.parametrize("end", ["close", "kill"])
def test_nothing_is_left_behind(end, serve, program, tmp_path_factory):
    program("chromedriver")
    site, temporary = serve(Held(2, held=0, index=scripted("show()"))), tmp_path_factory.mktemp("t")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    hunt = {"name": "hunt", "arguments": {"keywords": ["zebra"], "urls": [site.url]}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": hunt},
    ]
    command, environment = [*LONGINUS, "mcp", "--allow-private"], dict(os.environ, TMPDIR=str(temporary))
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, text=True) as server:
        try:
            print(
                *(json.dumps({"jsonrpc": "2.0"} | each) for each in messages), sep="\n", file=server.stdin, flush=True
            )
            until(lambda: site.asked("/p000"))
            children = psutil.Process(server.pid).children(recursive=True)
            assert len(children) > 2 and os.listdir(temporary)
            server.stdin.close() if end == "close" else server.kill()
            assert (server.wait(30) == 0) == (end == "close")
            assert all(json.loads(line)["jsonrpc"] == "2.0" for line in server.stdout)
        finally:
            server.kill()
    until(lambda: gone(children) and not os.listdir(temporary))


async def test_rows_by_passage_and_site_and_what_was_nearly_found(serve):
    footer = "<footer>Zebras for sale</footer>"
    site = serve({"/": f'<a href="/a">More</a><a href="/x?_wpnonce=1">Like</a>{footer}', "/a": f"A café{footer}"})
    async with in_process() as client:

        async def hunt(*keywords, **options):
            return await call(client, "hunt", keywords=list(keywords), urls=[site.url], options=options)

        found = await hunt("zebra sales", "cafe", "sales", stem="english", press=False, ocr="never", unpack=True)
        assert [(hit["keyword"], hit["after"], hit["where"], hit["ocr"]) for hit in found["hits"]] == [
            ("sales", [], None, False)
        ] * 2
        assert [(each["keyword"], each["flag"]) for each in found["summary"]["near"]] == [("cafe", "--ignore-accents")]
        assert "with other accents" in found["verdict"] and found["summary"]["left_out"][0]["reason"] == "action"
        assert len((await call(client, "grep", id=found["id"], keywords=["zerbas"], options={"fuzzy": 1}))["hits"]) == 2
        folded = await hunt("zebra", by="passage")
        assert [(row["passage"], row["pages"]) for row in folded["rows"]] == [("Zebras for sale", 2)]
        assert (folded["hits"], folded["next"]) == ([], None)
        assert [(row["outcome"], row["zebra"]) for row in (await hunt("zebra", by="site"))["rows"]] == [("read", 2)]
        for name in ("notify", "sandbox", "seeds"):
            assert "no option" in await error(client, "hunt", keywords=["a"], urls=[site.url], options={name: False})


async def test_a_saved_hunt_is_asked_about_other_places_and_checked_again(serve):
    pages = {"/": 'A zebra <img alt="Acme_Corp">' + links("/a", "/b"), "/a": "Ring (020) 7946-0958, zebra", "/b": "Hay"}
    site = serve(pages)
    async with in_process() as client:
        hunt = await call(client, "hunt", keywords=["zebra"], urls=[site.url], options={"keep_html": True})
        options = {"look_in": ["text", "attrs"], "loose": True, "phone": ["+44 20 7946 0958"]}
        found = await call(client, "grep", id=hunt["id"], keywords=["Acme Corp"], options=options)
        assert [(hit["url"], hit["found_in"]) for hit in found["hits"]] == [
            (site.url, ["attrs"]),
            (site / "a", ["text"]),
        ]
        pages["/a"] = "Mended"
        checked = await call(client, "recheck", id=hunt["id"])
        assert checked["verdict"].startswith("0 new, 1 gone, 1 still there") and len(site.asked("/b")) == 1
        await call(client, "recheck", id=checked["id"], whole_site=True)
        assert len(site.asked("/b")) == 2


async def test_the_list_of_tools_is_small_and_has_every_option():
    async with in_process() as client:
        listed = await client.list_tools()
    assert len(json.dumps(listed.model_dump(mode="json", by_alias=True))) < 10_000
    options = listed.tools[0].input_schema["properties"]["options"]["properties"]
    assert list(options) == list(HuntOptions.model_fields)
    assert (options["max_pages"], options["by"]["enum"]) == ({"type": "integer"}, ["passage", "site"])


async def test_a_keyword_that_was_meant_as_a_query_gets_a_hint(serve):
    site = serve({"/": "Zephyr is near Quasar. TERMS AND CONDITIONS"})
    async with in_process() as client:

        async def hunt(**arguments):
            return await call(client, "hunt", urls=[site.url], **arguments)

        both = await hunt(keywords=["Zephyr AND Quasar"])
        assert both["summary"]["near"][0]["parts"] == ["Zephyr", "Quasar"] and "“Zephyr” and" in both["verdict"]
        assert 'options={"query": ["Zephyr AND Quasar"]}' in both["advice"]
        assert len((await hunt(options={"query": ["Zephyr AND Quasar"]}))["hits"]) == 1
        assert '"query": ["Yak NOT Gnu"]' in (await hunt(keywords=["Zephyr", "Yak NOT Gnu"]))["advice"]
        assert (await hunt(keywords=["TERMS AND CONDITIONS", "salt and pepper"]))["advice"] is None
        for keyword, advice in (("Yak NEAR Gnu", '["Yak NEAR/10 Gnu"]'), ("Yak, Gnu", 'keywords=["Yak", "Gnu"]')):
            assert advice in (await call(client, "grep", id=both["id"], keywords=[keyword]))["advice"]
        assert (await call(client, "grep", id=both["id"], keywords=["TERMS AND CONDITIONS"]))["advice"] is None
        assert "no keyword" in await error(client, "hunt", urls=[site.url])


async def test_a_stopped_hunt_goes_on_and_its_hits_can_be_sorted(serve):
    pages = {f"/{name}": f"A zebra passed by {name}." for name in "abc"} | {"/": links("a", "b", "c")}
    pages["/c"] += links("d")
    site = serve(pages | {"/d": "<title>Zebra</title>" + "The zebra is a horse with stripes. " * 5})
    async with in_process() as client:
        options = IN_ORDER | {"max_pages": 2, "depth": 1}
        first = await call(client, "hunt", keywords=["zebra"], urls=[site.url], options=options)
        assert f"resume(id={first['id']!r})" in first["advice"]
        second = await call(client, "resume", id=first["id"])
        assert [hit["url"] for hit in first["hits"] + second["hits"]] == [site / name for name in "abc"]
        assert (second["summary"]["complete"], second["advice"]) == (True, None)
        assert "is complete" in await error(client, "resume", id=first["id"])
        deeper = await call(client, "resume", id=first["id"], options={"depth": 2})
        assert [hit["url"] for hit in deeper["hits"]] == [site / "d"] and len(site.asked("/a")) == 1

        best = await call(client, "results", id=first["id"], sort="relevance")
        assert (best["hits"][0]["url"], len(best["hits"]), best["next"]) == (site / "d", 4, None)
        assert (await call(client, "results", id=first["id"], sort="relevance", after=3))["hits"] == best["hits"][3:]
        found = await call(client, "grep", id=first["id"], keywords=["zebra"], options={"sort": "relevance"})
        assert found["hits"] == best["hits"]


async def test_a_page_gives_its_links_and_jumps_to_a_match(serve):
    acting = '<a href="/?action=delete&id=1">Bye</a><a href="/x" data-method="delete">Bin</a>'
    listed = "".join(f'<a href="/{number}">Link {number}</a> ' for number in range(130))
    filler = "<p>" + "Straße und ﬂuss. " * 2000
    site = serve({"/": f"{acting}{listed}{filler}<p>The  Grey Zebra{filler}<p>a grey zebra"})
    async with in_process() as client:
        page = await call(client, "read_page", url=site.url, find="grey zebra")
        assert page["text"][page["matches"][0] - page["offset"] :].startswith("Grey Zebra")
        later = await call(client, "read_page", url=site.url, offset=page["matches"][1])
        assert (later["text"].strip(), later["links"]) == ("grey zebra", [])
        rest = await call(client, "read_page", url=site.url, links_after=page["next_links"])
        assert page["links"] + rest["links"] == [{"url": site / str(n), "text": f"Link {n}"} for n in range(130)]
        assert rest["next_links"] is None and len(site.asked("/")) == 1
        assert (await call(client, "read_page", url=site.url, find="yak"))["matches"] == []
