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

from longinus.server.runner import Limits, Runner
from longinus.server.tools import make_server
from longinus.settings import Settings
from longinus.store.jobs import Jobs
from tests.command import LONGINUS
from tests.server.running import IN_ORDER, Held, gone
from tests.servers import until
from tests.web_server import Answer, moved, scripted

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


async def test_the_five_tools_over_stdio(serve):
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
        assert list(tools) == ["hunt", "results", "grep", "read_page", "scrape"]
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
