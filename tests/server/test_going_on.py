"""What a client does with a job after its start: resume it, run it again, download it and delete it."""

import csv
import json
import shutil
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from io import BytesIO
from pathlib import Path

import openpyxl
import pytest

from tests.command import longinus
from tests.server.running import IN_ORDER, Held
from tests.servers import until
from tests.web_server import Answer, links, moved


def rows(server, job_id, query):
    reply = server.ask("GET", f"/jobs/{job_id}/results?{query}")
    assert reply.status == 200, reply.data
    if "xlsx" not in query:
        return list(csv.DictReader(reply.data.decode("utf-8-sig").splitlines()))
    names, *values = openpyxl.load_workbook(BytesIO(reply.data)).worksheets[0].values
    return [dict(zip(names, each, strict=True)) for each in values]


def post(server, job_id, action, **more):
    return server.ask("POST", f"/jobs/{job_id}/{action}", **more)


def places(server, job_id):
    found = server.ask("GET", f"/jobs/{job_id}/places").json()["rows"]
    return {"".join(place["pieces"]): place["status"] for place in found}


def test_resume_keeps_the_lines_and_lifts_a_spent_limit(start, serve):
    pages = Held(8, held=2)
    site, server = serve(pages), start("--allow-private")
    job_id = server.hunt(site.url, max_hits=4, by="passage", **IN_ORDER)
    server.wait_for_hits(job_id, 2)
    assert post(server, job_id, "resume").json()["state"] == "running"
    assert [post(server, job_id, action).status for action in ("again", "forget")] == [409, 409]
    server.ask("DELETE", f"/jobs/{job_id}")
    server.ended(job_id)
    before = server.lines(job_id)
    assert [line["type"] for line in before[-4:]] == ["hit", "passage", "passage", "summary"]
    pages.release()

    assert post(server, job_id, "resume").status == 202
    assert server.ended(job_id)["summary"]["hits"] == 4
    assert "higher" in post(server, job_id, "resume", json={"options": {"max_hits": 3}}).json()["detail"]
    assert "no option 'word'" in post(server, job_id, "resume", json={"options": {"word": True}}).json()["detail"]
    post(server, job_id, "resume", json={"options": {"max_hits": 6}})
    assert server.ended(job_id)["summary"]["hits"] == 6
    post(server, job_id, "resume")
    assert server.ended(job_id)["summary"]["complete"] and post(server, job_id, "resume").status == 409

    lines = server.lines(job_id)
    assert lines[: len(before)] == [*before[:-3], *[{"type": "superseded"}] * 3]
    kinds = [line["type"] for line in lines]
    assert [kinds.count(kind) for kind in ("hit", "passage", "summary")] == [8, 8, 1] and kinds[-1] == "summary"
    assert len(site.asked("/p000")) == 1

    Path("longinus-data", job_id, "hunt.longinus").write_text("not a database" * 100)
    for reply in (
        post(server, job_id, "resume", json={"options": {"views": True}}),
        server.ask("GET", f"/jobs/{job_id}/results?format=csv"),
    ):
        assert reply.status == 409 and "damaged" in reply.json()["detail"]
    later = server.ended(post(server, job_id, "again").json()["id"])
    assert list(places(server, later["id"]).values()) == ["open"] * 8


def test_an_order_that_comes_twice_makes_one_job(start, serve):
    pages = Held(1, held=0)
    site, server = serve(pages), start("--allow-private")

    def hunt(key, keyword="zebra"):
        order = {"kind": "hunt", "keywords": [keyword], "urls": [site.url]}
        return server.ask("POST", "/jobs", {"Idempotency-Key": key}, json=order).json()["id"]

    with ThreadPoolExecutor(4) as threads:
        (first,) = set(threads.map(hunt, "kkkk"))
        server.ask("DELETE", f"/jobs/{first}")
        server.ended(first)
        (later,) = set(threads.map(lambda _: post(server, first, "again").json()["id"], range(4)))
    assert server.job(later)["earlier"] == first
    assert len({first, later, hunt("other"), hunt("k", "horse")}) == len(server.ask("GET", "/jobs").json()) == 4


def test_a_place_is_gone_only_if_its_page_was_seen(start, serve):
    names = "mended deleted moved broken unlinked".split()
    pages = {"/": links(*names), "/new": "Mended there"} | {f"/{name}": f"A {name} zebra" for name in names}
    site, server = serve(pages), start("--allow-private")
    first = server.ended(server.hunt(site.url, retries=0))["id"]
    pages |= {"/": links(*names[:-1]), "/mended": "Mended", "/deleted": Answer(status=404), "/moved": moved("/new")}
    pages |= {"/broken": Answer(status=403), "/unlinked": Answer(status=403)}
    second = post(server, first, "again").json()["id"]
    assert post(server, first, "forget").status == 204 and not Path("longinus-data", first).exists()
    server.ended(second)
    assert places(server, second) == {
        **{f"A {name} zebra": "gone" for name in ("mended", "deleted", "moved")},
        **{f"A {name} zebra": "unchecked" for name in ("broken", "unlinked")},
    }
    pages |= {"/broken": "A broken zebra", "/unlinked": "A unlinked zebra"}
    third = server.ended(post(server, second, "again").json()["id"])
    assert third["summary"]["complete"]
    assert places(server, third["id"]) == {"A broken zebra": "open", "A unlinked zebra": "open"}
    assert server.ask("GET", f"/jobs/{third['id']}/overview").json()["places"]["new"] == 0


def test_downloads_are_what_the_command_writes(start, serve):
    footer = "<footer>=A zebra’s shop</footer>"
    site = serve({"/": links("a", "b") + footer, "/a": f"<li>Zebra <b>one</b></li>{footer}", "/b": footer})
    server = start("--allow-private")
    job_id = server.ended(server.hunt(site.url))["id"]
    for by in ("passage", "site", None):
        flags = ["--by", by] if by else []
        longinus("report", f"longinus-data/{job_id}/hunt.longinus", "-o", "theirs.csv", *flags)
        reply = server.ask("GET", f"/jobs/{job_id}/results?format=csv" + f"&by={by}" * bool(by))
        assert reply.data == Path("theirs.csv").read_bytes()
    found = [(row["passage"], row["pages"]) for row in rows(server, job_id, "format=xlsx&by=passage")]
    assert found == [("=A zebra’s shop", 3), ("Zebra one", 1)]
    assert site.url in server.ask("GET", f"/jobs/{job_id}/report?by=site").data.decode()
    assert server.ask("GET", f"/jobs/{job_id}/results?format=pdf").status == 422

    scrape = server.start(kind="scrape", recipe={"url": site / "a", "item": "li", "fields": {"name": "b"}})
    server.ended(scrape)
    for format in ("csv", "xlsx"):
        assert rows(server, scrape, f"format={format}") == [{"name": "one", "url": site / "a"}]
    assert [row["fields"] for row in server.ask("GET", f"/jobs/{scrape}/items").json()["rows"]] == [{"name": "one"}]
    assert server.ask("GET", f"/jobs/{scrape}/results?format=csv&by=site").status == 422


def test_a_list_is_checked_and_its_private_addresses_are_not_requested(start, serve):
    site, server = serve({"/": "zebra"}), start()

    def upload(content):
        return server.ask("POST", "/lists?name=firms.csv", body=content)

    assert "Split the list" in upload("".join(f"{site.url}{n}\n" for n in range(10_001))).json()["detail"]
    assert upload(b"firm;town\nZoo;Bath\n").json()["detail"].startswith("The list firms.csv has no web addresses")
    assert upload(b" " * (10 * 2**20 + 1)).status == 413
    kept = upload(f"Firm;URL\nCafé;{site.url}\n".encode("cp1252")).json()
    assert (kept["sites"], kept["first"]) == (1, [site.url]) and "not UTF-8" in kept["warnings"][0]
    job_id = server.ended(server.start(kind="hunt", keywords=["zebra"], site_list=kept["id"]))["id"]
    (row,) = rows(server, job_id, "format=csv&by=site")
    assert (row["Firm"], row["reason"]) == ("Café", "private-address") and not site.requests

    unused = [upload(f"{site.url}{n}").json()["id"] for n in range(21)]
    assert [server.ask("GET", f"/lists/{each}").status for each in (kept["id"], *unused[:2])] == [200, 422, 200]


def test_a_data_folder_of_the_first_release_opens(start):
    Path("longinus-data/old").mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "store/released/format-2.longinus", "longinus-data/old/hunt.longinus")
    saved = longinus("report", "longinus-data/old/hunt.longinus", "--format", "jsonl").out.splitlines()
    summary = {name: json.loads(saved[-1])[name] for name in ("hits", "pages", "reasons", "complete", "seconds")}
    job = {"id": "old", "kind": "hunt", "title": "Old", "created": "2026-01-01T00:00:00Z", "state": "cancelled"}
    with closing(sqlite3.connect("longinus-data/jobs.sqlite")) as jobs, jobs:
        jobs.execute(
            "CREATE TABLE jobs (number INTEGER PRIMARY KEY, id UNIQUE, state, job, asked, cancelled DEFAULT 0)"
        )
        jobs.execute(
            "INSERT INTO jobs VALUES (1, 'old', 'cancelled', ?, '{}', 1)", [json.dumps(job | {"summary": summary})]
        )
    server = start()
    assert [each["title"] for each in server.ask("GET", "/jobs").json()] == ["Old"]
    assert len(rows(server, "old", "format=xlsx")) == summary["hits"] > 0
    assert list(places(server, "old")) == list(
        {row["passage"]: 0 for row in rows(server, "old", "format=csv&by=passage")}
    )


@pytest.mark.skipif(sys.platform == "win32", reason="its stand-in for a browser is a shell script")
def test_open_gives_the_browser_the_address(start):
    Path("browser").write_text('#!/bin/sh\necho "$1" > draft && mv draft opened\n')
    Path("browser").chmod(0o755)
    server = start("--open", BROWSER=str(Path("browser").absolute()))
    until(Path("opened").exists)
    assert Path("opened").read_text() == f"{server.url}/\n" and server.ask("GET", "/").status == 200
