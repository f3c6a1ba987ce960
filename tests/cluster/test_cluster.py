"""Against a real scheduler and real workers."""

import itertools
import json
import signal
import subprocess
import threading
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import longinus
from longinus.store.open import read_save
from tests.command import LONGINUS, hunt, path_of
from tests.command import longinus as command
from tests.extract import documents
from tests.servers import Dask, Postgres, free_port, until
from tests.web_server import Answer, html, links, moved, scripted, tree

FILES = Path(__file__).parents[1] / "extract" / "files"


@pytest.fixture(scope="module")
def cluster():
    with closing(Dask()) as dask:
        dask.add_worker(nanny=True)
        dask.add_worker()
        yield dask


@pytest.fixture
def empty_cluster():
    with closing(Dask()) as dask:
        yield dask


def slowly(pages, seconds=0.05):
    return lambda request: (request.site.closed.wait(seconds), pages(request))[1]


def test_workers_find_numbers_and_name_places(serve, cluster):
    site = serve({"/": '<img src="/acme-corp.png"><a href="tel:+442079460958">Call</a> AcmeCorp'})
    options = {"phone": "020 7946 0958", "loose": True, "look_in": "text,links", "cluster": cluster.address}
    assert [hit.found_in for hit in longinus.hunt("Acme Corp", site.url, **options)] == [["text", "links"], ["links"]]


def test_the_answer_is_that_of_a_local_hunt(serve, cluster):
    pages = {
        "/": links("script", "frame", "old", "new", "secret", "gone", "bad", "birds.pdf", "away"),
        "/robots.txt": Answer("User-agent: *\nDisallow: /secret", "text/plain"),
        "/script": scripted("setTimeout(show, 200)"),
        "/frame": '<iframe src="/inner"></iframe><iframe src="/secret2"></iframe>',
        "/inner": "zebra",
        "/old": moved("/new"),
        "/new": "zebra",
        "/bad": Answer(status=500),
        "/birds.pdf": Answer((FILES / "birds.pdf").read_bytes(), "application/pdf"),
        "/away": moved("/excluded"),
    }
    site = serve(pages)
    flags = ("zebra", site.url, "--retries", 1, "--exclude", "excluded", "--threads", 2)
    remote = hunt(*flags, "--cluster", cluster.address, "--screenshots", "shots", "--warc", "a.warc.gz")
    assert len(site.asked("/robots.txt")) == 1 and not site.asked("/secret") + site.asked("/secret2")
    assert len(list(Path("shots").iterdir())) == 3 and "/new" in hunt("zebra", "--from-warc", "a.warc.gz").hits
    local = hunt(*flags)
    assert "Traceback" not in cluster.workers[1].log.read_text()
    assert remote.hits == local.hits == ["/frame", "/new", "/script"]
    assert (remote.ends, remote.summary["reasons"]) == (local.ends, local.summary["reasons"])
    until(lambda: not any("chrom" in each.name() for each in psutil.Process(cluster.workers[1].pid).children()))


def test_sections_forms_and_near_misses_come_from_the_workers(serve, cluster):
    paper = Answer(documents.pdf(*map(documents.lines, ["A fox.", "Two hens."])), "application/pdf")
    site = serve({"/": '<img alt="owl">' + links("a.pdf"), "/a.pdf": paper})
    result = hunt("-e", "two hen", "-e", "owl", site.url, "--stem", "english", "--cluster", cluster.address)
    assert [hit["where"] for hit in result.lines("hit")] == ["page 2"]
    assert [each["keyword"] for each in result.summary["near"]] == ["owl"]


def test_callbacks_and_filters_run_here(serve, cluster):
    site, asked, threads = serve({"/": "zebra" + links("old"), "/old": moved("/new"), "/new": "zebra"}), [], []
    bot = longinus.Longinus(
        "scout", when_find=lambda hit: threads.append((threading.current_thread(), hit.soup.title.text))
    )
    bot.setup(cluster=cluster.address)
    bot.set_url(site.url)
    bot.set_filter(lambda url: asked.append(path_of(url)) or url.endswith("/new"))
    assert bot.start("zebra").reasons == {"filter": 1}
    assert threads == [(threading.current_thread(), "Test")] and "/new" in asked and not site.asked("/new")
    bot.set_filter(lambda url: url.endswith("/new") and 1 / 0)
    with pytest.raises(ZeroDivisionError):
        bot.start("zebra")


@pytest.mark.long
def test_a_hosts_limits_hold_across_workers(serve, cluster):
    inside, most, pages = [], [], tree(30)

    def counted(request):
        inside.append(request)
        most.append(len(inside))
        if request.path in ("/1", "/2", "/3"):  # the links of the first page
            until(lambda: max(most) >= 3)
        request.site.closed.wait(0.1)
        inside.remove(request)
        return pages(request)

    assert len(hunt("zebra", serve(counted) / "0", "--cluster", cluster.address, "--per-host", 3).hits) == 15
    assert max(most) == 3
    site = serve(tree(8))
    hunt("zebra", site / "0", "--cluster", cluster.address, "--delay", 0.3, "--no-robots")
    assert site.requests[-1].at - site.requests[1].at > 5 * 0.3


def test_threads_count_for_each_worker(serve, cluster):
    together = threading.Barrier(6, timeout=20)
    site = serve({"/": Answer(html(links(*"abcdef")), after=1)})
    site.pages |= {f"/{name}": lambda _: (together.wait(), "zebra")[1] for name in "abcdef"}
    assert len(hunt("zebra", site.url, "--cluster", cluster.address, "--threads", 3, "--per-host", 9).hits) == 6


def test_cookies_and_passwords_reach_every_worker(serve, cluster):
    def public_only(request):
        cookies = set(request.headers.get("Cookie", "").split("; "))
        return Answer("zebra" * (cookies == {"a=1", "b=2"} and "Authorization" in request.headers), after=0.1)

    site = serve(dict.fromkeys([f"/{number}" for number in range(12)], public_only))
    site.pages["/"] = Answer(links("next"), headers={"Set-Cookie": "a=1"})
    site.pages["/next"] = scripted("document.cookie = 'b=2'", links(*range(12)))
    assert len(hunt("zebra", site.url, "--cluster", cluster.address, "--threads", 1, "--auth", "me:pw").hits) == 12


def test_a_pasted_cookie_gives_way_on_every_worker(serve, cluster):
    def only_with(cookie, body, **headers):
        return lambda request: Answer(
            body if request.headers.get("Cookie") == cookie else "", after=0.1, headers=headers
        )

    site = serve({f"/{number}": only_with("sid=new; a=1", "zebra") for number in range(8)})
    site.pages["/"] = only_with("sid=old; a=1", links(*range(8)), **{"Set-Cookie": "sid=new"})
    flags = ("--cluster", cluster.address, "--threads", 1, "-H", "Cookie: sid=old; a=1")
    assert len(hunt("zebra", site.url, *flags).hits) == 8


@pytest.mark.long
def test_a_watch(serve, cluster):
    site = serve(
        lambda request: Answer(
            "zebra", status=304 if "If-None-Match" in request.headers else 200, headers={"ETag": "1"}
        )
    )
    rounds = [hunt("zebra", site.url, "--watch", "w", "--cluster", cluster.address, "--no-robots") for _ in range(2)]
    assert [(each.hits, each.page("/")["via"]) for each in rounds] == [(["/"], "http"), ([], "cache")]


@pytest.mark.long
def test_workers_join_leave_and_die(serve, empty_cluster, caplog):
    first, found = empty_cluster.add_worker(), []
    with longinus.hunt("zebra", serve(slowly(tree(80))) / "0", cluster=empty_cluster.address) as hits:
        for hit in hits:
            found.append(hit.url)
            if len(found) == 5:
                first.kill()
                second = empty_cluster.add_worker()
            elif len(found) == 20:
                empty_cluster.add_worker()
                second.terminate()
    assert len(found) == len(set(found)) == 40 and hits.summary.complete


@pytest.mark.long
def test_killing_a_worker_the_database_and_the_coordinator(serve, empty_cluster, postgres):
    pages, out = tree(300), Path("out.jsonl")
    site = serve(slowly(lambda request: scripted("show()") if request.path == "/299" else pages(request)))
    doomed, _ = empty_cluster.add_worker(), empty_cluster.add_worker()
    with closing(Postgres()) as server:
        flags = ["--cluster", empty_cluster.address, "-o", out]
        with subprocess.Popen([*LONGINUS, "hunt", "zebra", site / "0", "--state", server.url(), *flags]) as process:
            blows = [doomed.kill, lambda: (server.crash(), server.start()), process.kill]
            for lines, blow in zip(itertools.count(90, 90), blows, strict=False):
                until(lambda: out.exists() and out.read_text().count("\n") > lines)  # noqa: B023
                blow()
        assert process.returncode == -9
        assert command("resume", server.url(), *flags).status == 0
    lines = list(map(json.loads, out.read_text().splitlines()))
    assert {path_of(line["url"]) for line in lines if line["type"] == "hit"} == {
        f"/{n}" for n in (*range(0, 300, 2), 299)
    }
    assert (lines[-1]["hits"], lines[-1]["pages"]["read"], lines[-1]["complete"]) == (151, 300, True)


@pytest.mark.unix
@pytest.mark.long
def test_ctrl_c_and_a_scheduler_that_dies(serve, empty_cluster):
    empty_cluster.add_worker()
    site, flags = serve(slowly(tree(400))), ("--cluster", empty_cluster.address)
    with subprocess.Popen([*LONGINUS, "hunt", "zebra", site / "0", "--state", "s", *flags]) as process:
        until(lambda: site.asked("/9"))
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    asked = len(site.requests)
    threading.Thread(
        target=lambda: (until(lambda: len(site.requests) > asked + 9), empty_cluster.scheduler.kill())
    ).start()
    broken = command("resume", "s", *flags)
    assert broken.status == 2 and "is gone" in broken.err.splitlines()[-1]
    site.pages = tree(400)
    assert command("resume", "s", "--format", "jsonl").summary["hits"] == 200


def test_no_scheduler(serve):
    result = hunt("zebra", serve({}).url, "--cluster", f"127.0.0.1:{free_port()}")
    assert result.status == 2 and "dask scheduler" in result.err and len(result.err.splitlines()) == 1


def test_a_port_that_is_no_scheduler(serve):
    site = serve({})
    result = hunt("zebra", site.url, "--cluster", f"tls://127.0.0.1:{site.port}")
    assert result.status == 2 and "dask scheduler" in result.err and len(result.err.splitlines()) == 1


def test_time_spent_suspended_is_no_wait_for_workers(serve, cluster, monkeypatch):
    jumps = itertools.chain([0], itertools.repeat(1000))
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + next(jumps))
    monkeypatch.setattr("longinus.cluster.workers.time", clock)
    assert len(list(longinus.hunt("zebra", serve({"/": "zebra"}).url, cluster=cluster.address))) == 1


@pytest.mark.long
def test_a_seed_whose_workers_die_stays_guarded_and_is_resumed(serve, empty_cluster, monkeypatch):
    monkeypatch.setattr("longinus.cluster.workers._MOST_DEATHS", 1)
    monkeypatch.setattr("longinus.cluster.workers._FIRST_WORKER_SECONDS", 60)
    worker = empty_cluster.add_worker()
    site = serve({"/": lambda request: (worker.kill(), empty_cluster.add_worker(), request.hang())[2]})
    with longinus.hunt("zebra", site.url, cluster=empty_cluster.address, state="s") as hits:
        assert not list(hits) and hits.summary.reasons == {"crash": 1}
    with read_save(Path("s")) as database:
        assert database.one("SELECT min(guarded) FROM scopes") == 1
    site.pages = {"/": links("a"), "/a": "zebra"}
    resumed = command("resume", "s", "--format", "jsonl")
    assert resumed.hits == ["/a"] and resumed.summary["complete"]


def test_no_workers(serve, empty_cluster, monkeypatch):
    monkeypatch.setattr("longinus.cluster.workers._FIRST_WORKER_SECONDS", 1)
    with pytest.raises(longinus.LonginusError, match=f"dask worker {empty_cluster.address}"):
        list(longinus.hunt("zebra", serve({}).url, cluster=empty_cluster.address))


@pytest.mark.long
def test_unfit_workers_are_named_and_left_out(serve, empty_cluster, tmp_path):
    site = serve({"/": scripted("show()")})
    flags = ("zebra", site.url, "--cluster", empty_cluster.address)
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "longinus.py").write_text("VERSION = '1.1'")
    old = empty_cluster.add_worker(PYTHONPATH=str(tmp_path / "old"))
    result = hunt(*flags)
    assert result.status == 2 and f"It has Longinus 1.1, and this is {longinus.VERSION}" in result.err
    old.terminate()
    old.wait()
    empty_cluster.add_worker(LONGINUS_BROWSER="/no/browser")
    result = hunt(*flags)
    assert result.status == 2 and "No worker" in result.err and "/no/browser" in result.err
    empty_cluster.add_worker()
    site.pages = {"/": Answer(links(*"abcd"), after=1)} | {f"/{name}": scripted("show()") for name in "abcd"}
    result = hunt(*flags)
    assert len(result.hits) == 4 and result.summary["complete"] and "Going on without the worker" in result.err


@pytest.mark.parametrize(("seed", "address"), [(".", "127.0.0.1:1"), ("http://127.0.0.1:1/", "somewhere")])
def test_bad_usage(seed, address):
    result = hunt("zebra", seed, "--cluster", address)
    assert result.status == 2 and "--cluster" in result.err


def test_workers_share_what_a_sample_has_shown(serve, cluster):
    pages = {f"/{n}": f"<p>Page {n}</p>{links(*range(12))}<script>start = 1</script>" for n in range(12)}
    site = serve(pages | {"/9": scripted("show()", "<p>Page 9</p>")})
    result = hunt("zebra", site / "0", "--render", "sample", "--cluster", cluster.address)
    assert (result.hits, [each["count"] for each in result.summary["left_out"]]) == (["/9"], [8])


def test_harm_views_repeats_and_sitemaps_are_as_in_a_local_hunt(serve, cluster):
    def answer(request):
        if request.path == "/sitemap.xml":
            return Answer(f"{site / 'orphan'}\n", "text/plain")
        number = int(request.path.partition("?page=")[2] or 0)
        tools = '<a href="/orphan?action=edit">Edit</a>' + links("/admin/", "/x?csrf=1")
        return "zebra" * (request.path == "/orphan") + tools + links(f"/?page={number + 1}")

    site = serve(answer)
    local, remote = (hunt("zebra", site.url, "--auth", "a:b", *more) for more in ((), ("--cluster", cluster.address)))
    assert (remote.hits, remote.summary["reasons"]) == (["/orphan"], {"action": 3, "repeat": 1})
    assert remote.summary["left_out"] == local.summary["left_out"]
