import json
import signal
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from longinus.cli import main
from tests.command import longinus
from tests.server.running import IN_ORDER, Held, gone
from tests.servers import until
from tests.web_server import Answer, links, scripted


def hit_paths(lines):
    return [urlsplit(line["url"]).path for line in lines if line["type"] == "hit"]


def paths(count):
    return [f"/p{number:03}" for number in range(count)]


def test_a_job_goes_deeper_gains_a_keyword_and_gives_its_best_pages_first(start, serve):
    site = serve({"/": 'A zebra and more. <a href="/zebra">Zebra</a>', "/zebra": "<title>Zebra</title>The zebra."})
    server = start("--allow-private")
    job = server.ended(server.start(kind="hunt", keywords=["zebra"], urls=[site.url], options={"depth": 0}))["id"]
    assert server.ask("POST", f"/jobs/{job}/resume", json={"options": {"depth": 1}}).status == 202
    assert server.ended(job)["summary"]["hits"] == 2
    lines = server.ask("GET", f"/jobs/{job}/results?sort=relevance").data.splitlines()
    assert hit_paths(map(json.loads, lines)) == ["/zebra", "/"]
    assert server.ask("GET", f"/jobs/{job}/report?sort=relevance&by=site").status == 422
    site.requests.clear()
    assert server.ask("POST", f"/jobs/{job}/resume", json={"keywords": ["\u200b"]}).status == 422
    assert server.ask("POST", f"/jobs/{job}/resume", json={"keywords": ["more"]}).status == 202
    assert (server.ended(job)["summary"]["hits"], site.requests) == (3, [])
    assert [line["keyword"] for line in server.lines(job) if line["type"] == "hit"] == ["zebra", "zebra", "more"]


def test_a_hunt_and_a_scrape_from_start_to_report(start, serve):
    site = serve({"/": links("/a", "/b"), "/a": "<li><h2>A &lt;b&gt;zebra</h2></li>", "/b": Answer(status=403)})
    server = start("--allow-private", LONGINUS_AUTH="operator:secret")
    hunt = server.ended(server.hunt(site.url))
    assert (hunt["state"], hunt["summary"]["hits"], hunt["summary"]["complete"]) == ("done", 1, False)
    assert "NOT complete" in hunt["verdict"] and hunt["warnings"] == []
    assert [problem["url"] for problem in hunt["problems"]] == [site / "b"]
    lines = server.lines(hunt["id"])
    assert hit_paths(lines) == ["/a"] and len(lines) == hunt["results"] == 5
    assert lines[-1] == {"type": "summary"} | hunt["summary"]
    assert server.lines(hunt["id"], after=3) == lines[3:] and server.lines(hunt["id"], after=99) == []
    assert "Link" not in server.ask("GET", f"/jobs/{hunt['id']}/results").headers
    report = server.ask("GET", f"/jobs/{hunt['id']}/report").data.decode()
    assert "1 hit on 1 page" in report and "&lt;b&gt;" in report
    assert not any("Authorization" in seen.headers for seen in site.requests)

    recipe = {"url": site / "a", "item": "li", "fields": {"name": "h2", "price": ".price"}}
    scrape = server.ended(server.start(kind="scrape", recipe=recipe))
    items = [line["fields"] for line in server.lines(scrape["id"]) if line["type"] == "item"]
    assert items == [{"name": "A <b>zebra", "price": None}]
    assert scrape["verdict"].startswith("1 item in 1 page") and ".price" in scrape["warnings"][0]
    assert "A &lt;b&gt;zebra" in server.ask("GET", f"/jobs/{scrape['id']}/report").data.decode()
    assert [job["id"] for job in server.ask("GET", "/jobs").json()] == [scrape["id"], hunt["id"]]
    assert server.ask("DELETE", f"/jobs/{hunt['id']}").json()["state"] == "done"
    assert server.ask("GET", "/jobs/nothing").status == 404


def test_running_jobs_are_few_and_can_be_watched_and_cancelled(start, serve):
    site, server = serve(Held(6, held=2)), start("--allow-private")
    first, second, third, fourth = (server.hunt(site.url, **IN_ORDER) for _ in range(4))
    server.wait_for_hits(first, 2)
    server.wait_for_hits(second, 2)
    assert [server.job(each)["state"] for each in (first, second, third)] == ["running", "running", "queued"]
    assert hit_paths(server.lines(first)) == paths(2)
    assert server.ask("GET", f"/jobs/{first}/results").headers["Link"].startswith(f"</jobs/{first}/results?after=5>")
    report = server.ask("GET", f"/jobs/{first}/report").data.decode()
    assert "2 hits on 2 pages" in report and "Not complete" in report
    assert server.ask("GET", f"/jobs/{third}/report").status == 409

    assert server.ask("DELETE", f"/jobs/{third}").json()["state"] == "cancelled"
    assert [line["complete"] for line in server.lines(third)] == [False]
    server.ask("DELETE", f"/jobs/{first}")
    job = server.ended(first)
    assert (job["state"], job["summary"]["hits"], job["summary"]["pages"]["queued"]) == ("cancelled", 2, 4)
    server.wait_for_hits(fourth, 2)


@pytest.mark.long
def test_jobs_survive_kill_9_and_keep_their_numbers_and_limits(start, serve):
    pages = Held(30, held=10)
    site, server = serve(pages), start("--allow-private")
    whole, limited = server.hunt(site.url, **IN_ORDER), server.hunt(site.url, max_hits=15, **IN_ORDER)
    waiting, cancelled = server.hunt(site.url), server.hunt(site.url)
    server.ask("DELETE", f"/jobs/{cancelled}")
    server.wait_for_hits(whole, 10)
    server.wait_for_hits(limited, 10)
    before = server.lines(whole)

    second = longinus("serve", "--port", "0")
    assert second.status == 2 and "Another server is using" in second.err

    server.kill()
    pages.release()
    server = start("--allow-private")
    assert server.ended(whole)["summary"]["complete"]
    assert server.lines(whole) == before + server.lines(whole, after=len(before))
    assert hit_paths(server.lines(whole)) == paths(30)
    assert server.ended(limited)["summary"]["hits"] == 15 and hit_paths(server.lines(limited)) == paths(15)
    assert server.ended(waiting)["summary"]["hits"] == 30
    assert server.job(cancelled)["state"] == "cancelled"
    assert len(site.asked("/p000")) == 3


@pytest.mark.unix
def test_sigterm_leaves_no_browser_and_the_next_server_applies_its_own_flags(start, serve, program):
    program("chromedriver")
    site, server = serve(Held(3, held=0, index=scripted("show()"))), start("--allow-private")
    job_id = server.hunt(site.url, **IN_ORDER)
    server.wait_for_hits(job_id, 1)
    until(lambda: site.asked("/p000"))
    children = psutil.Process(server.process.pid).children(recursive=True)
    assert children
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(30) == 0
    until(lambda: gone(children))

    asked = len(site.requests)
    job = start().ended(job_id)
    assert job["state"] == "failed" and "private address" in job["error"] and job["summary"]["hits"] == 1
    assert len(site.requests) == asked


def test_what_is_refused(start, serve, tmp_path):
    site = serve({"/": "zebra"})
    server = start(LONGINUS_TOKEN="secret", LONGINUS_HOSTS="hunts.test")
    signed = {"Authorization": "Bearer secret"}

    def status(**headers):
        return server.ask("GET", "/jobs", headers).status

    assert [status(), status(Authorization="Bearer secre"), status(Authorization="Basic secret")] == [401] * 3
    assert status(Authorization="Bearer é") == 401
    assert status(**signed) == status(**signed, Origin=server.url) == status(**signed, Host="localhost:1") == 200
    assert status(**signed, Host="hunts.test", Origin="https://hunts.test") == 200
    for host in ("other.test", "localhost.other.test", "localhost@other.test"):
        assert status(**signed, Host=host) == server.ask("GET", "/", {"Host": host}).status == 403
    for origin in ("http://other.test", "null", site.origin):
        assert status(**signed, Origin=origin) == 403
    assert [server.ask("GET", path, {}).status for path in ("/", "/docs", "/openapi.json")] == [200] * 3

    def refusal(**order):
        reply = server.ask("POST", "/jobs", json={"kind": "hunt", "keywords": ["zebra"], "urls": [site.url]} | order)
        assert reply.status == 422
        return reply.json()["detail"]

    assert "--allow-private" in refusal() and "private" in refusal(urls=[f"localhost:{site.port}"])
    assert "not a web address" in refusal(urls=[str(tmp_path)]) and "not a web" in refusal(urls=[tmp_path.as_uri()])
    assert "password" in refusal(urls=[site.url.replace("//", "//me:pw@")])
    assert "no option 'allow_private'" in refusal(options={"allow_private": True})
    assert "Did you mean 'max_pages'?" in refusal(options={"max_page": 1})
    assert refusal(options={"threads": 33}).startswith("options.threads:")
    assert "regular expression" in refusal(keywords=["("], options={"regex": True})
    assert "no keyword" in refusal(keywords=[]) and "empty" in refusal(urls=[]) and "kind" in refusal(kind="page")
    for recipe in ("shop.toml", {"url": str(tmp_path), "fields": {"a": "a"}}, {"url": site.url, "fields": {"a": "a"}}):
        assert server.ask("POST", "/jobs", json={"kind": "scrape", "recipe": recipe}).status == 422

    as_json = signed | {"Content-Type": "application/json"}
    odd = json.dumps({"kind": "hunt", "keywords": ["\ud800"], "urls": [site.url], "options": {"delay": float("nan")}})
    for body in ("{", "[" * 100_000, odd):
        assert server.ask("POST", "/jobs", as_json, body=body).status in (400, 422)
    assert server.ask("POST", "/jobs", as_json, body=b" " * (2**20 + 1)).status == 413
    assert server.ask("POST", "/jobs", as_json, body=iter([b" " * 2**16] * 17), chunked=True).status == 413
    assert server.ask("GET", "/jobs").json() == [] and not site.requests


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--host", "0.0.0.0"], "LONGINUS_TOKEN"), (["--port", "http"], "--port must be"), (["--port=70000"], "--port")],
)
def test_bad_flags(flags, message, capsys):
    assert main(["serve", *flags]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(("command", "module"), [("serve", "fastapi"), ("mcp", "mcp.server.mcpserver")])
def test_a_missing_extra_gives_its_install_command(command, module, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, module, None)
    assert main([command]) == 2
    assert f'pip install ".[{command}]"' in capsys.readouterr().err


@pytest.mark.unix
@pytest.mark.parametrize("exists", [False, True])
def test_the_data_is_for_its_owner_alone(start, serve, exists):
    data = Path("kept")
    if exists:
        data.mkdir(mode=0o755)
    server = start("--allow-private", "--data", "kept")
    server.ended(server.hunt(serve({"/": "zebra"}).url))
    assert [each for each in data.iterdir() if each.stat().st_mode & 0o077] == []
    assert exists or data.stat().st_mode & 0o777 == 0o700
