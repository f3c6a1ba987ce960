import json
import re
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from longinus.server import orders
from longinus.server.capped import clipped, first, size
from longinus.server.job_routes import start_job
from longinus.server.listen import access_for
from longinus.server.options import RANGES, HuntOptions
from longinus.server.orders import HuntOrder
from longinus.server.runner import Busy
from longinus.settings import OPTIONS, Settings
from longinus.store.jobs import Jobs
from tests.server.jobs import running
from tests.server.running import IN_ORDER, Held
from tests.servers import until


def order(site, **options):
    return HuntOrder(kind="hunt", keywords=["zebra"], urls=[site.url], options=options)


def lines(runner, job):
    return list(map(json.loads, runner.jobs.lines(job.id, 0, 1000, 10**6)))


def test_the_allow_list_names_nothing_of_this_machine_and_is_published():
    allowed = set(HuntOptions.model_fields)
    assert not allowed & {"allow_private", "insecure", "search", "from_common_crawl", "base", "notify", "sandbox"}
    assert not [name for name in allowed if OPTIONS[name].metavar in ("F", "DIR", "PATH", "URL", "ADDRESS")]
    assert not [name for name in allowed if OPTIONS[name].life == "secret"]
    docs = (Path(__file__).parents[2] / "docs/servers.md").read_text("utf-8")
    table = "".join(re.findall(r"^\|.*", docs.partition("## Options")[2].partition("\n## ")[0], re.M))
    assert set(re.findall(r"`(\w+)`", table)) == allowed
    for name, (least, most) in RANGES.items():
        assert f"`{name}` ({least:,} to {most:,})" in table
        Settings().changed({name: least}).changed({name: most})
    assert Settings().changed(HuntOptions().model_dump()) == Settings()


def test_what_a_resumed_hunt_repeats_is_not_added_again(serve):
    pages = Held(8, held=3)
    site = serve(pages)
    with running() as runner:
        job = runner.submit(order(site, **IN_ORDER))
        until(lambda: site.asked("/p003"))
    save = runner.jobs.save_of(job.id)
    shutil.copy(save, "early")
    pages.held = 6
    with running() as runner:
        until(lambda: site.asked("/p006"))
        before = lines(runner, job)
    shutil.copy("early", save)
    pages.release()
    with running() as runner:
        assert runner.wait(job.id, 60)
        after = lines(runner, job)
    assert len(site.asked("/p004")) == 2
    assert after[: len(before)] == before
    assert [line["type"] for line in after] == ["page", *["page", "hit"] * 8, "summary"]


@pytest.mark.parametrize("resumed", [False, True])
def test_a_seed_that_looked_public_at_first_is_still_not_requested(resumed, serve, monkeypatch):
    pages = Held(2, held=0)
    site = serve(pages)
    monkeypatch.setattr(orders, "is_private_host", lambda host: False)
    if resumed:
        with running() as runner:
            job = runner.submit(order(site, **IN_ORDER))
            until(lambda: site.asked("/p000"))
    asked = len(site.requests)
    pages.release()
    with running(allow_private=False) as runner:
        job = job if resumed else runner.submit(order(site))
        assert runner.wait(job.id, 60)
        assert runner.jobs.get(job.id).summary.reasons == {"private-address": 2 if resumed else 1}
    assert len(site.requests) == asked


def test_the_queue_and_the_kept_jobs_are_bounded(serve):
    site = serve({})
    with running(running=0, queued=2, kept=1) as runner:
        old, newer = runner.submit(order(site)), runner.submit(order(site))
        with pytest.raises(Busy):
            runner.submit(order(site))
        runner.cancel(old.id)
        runner.cancel(newer.id)
        newest = runner.submit(order(site))
        assert [job.id for job in runner.jobs.newest(10, 0)] == [newest.id, newer.id]


def test_a_damaged_save_fails_its_job_and_no_other(serve):
    site = serve({"/": "zebra"})
    with running(running=0) as runner:
        damaged, sound = runner.submit(order(site)), runner.submit(order(site))
    runner.jobs.save_of(damaged.id).parent.mkdir()
    runner.jobs.save_of(damaged.id).write_text("not a database" * 100)
    with running(running=1) as runner:
        assert runner.wait(sound.id, 60)
        assert "damaged" in runner.jobs.get(damaged.id).error and runner.jobs.get(sound.id).summary.complete


def test_replies_are_capped():
    item = {"url": "u", "fields": {"text": "x" * 10**6, "labels": ["y"] * 10**5, "name": "kept"}}
    cut = clipped(item, 1000)
    assert size(cut) <= 1000 and cut["truncated"] and cut["fields"]["name"] == "kept"
    assert size(first([item] * 20, 50, 20_000)) < 20_100 and len(first([{"a": 1}] * 99, 50, 20_000)) == 50
    with closing(Jobs(Path("data"))) as jobs:
        for number in range(120):
            jobs.add_line("job", "hit" if number % 2 else "page", str(number), f"{number}\n")
        assert jobs.lines("job", 10, 2, 100) == jobs.lines("job", 10, 50, 7) == [b"10\n", b"11\n"]
        assert list(jobs.of_kind("job", "hit", 2)) == list(range(5, 120, 2))


def test_a_public_server_answers_to_addresses_and_its_own_names():
    public, local = access_for("0.0.0.0", "secret", ["Hunts.test"]), access_for("127.0.0.1", None, [])
    hosts = ("192.0.2.1:80", "hunts.test", "[::1]:80", "other.test")
    assert [public.knows(host) for host in hosts] == [True, True, True, False]
    assert [local.knows(host) for host in hosts] == [False, False, True, False]


def test_an_internal_value_error_is_not_the_clients_mistake(serve, monkeypatch):
    site = serve({"/": "zebra"})
    monkeypatch.setattr("longinus.crawl.Crawl.events", lambda *_: int("ours"))
    with running() as runner:
        job = runner.submit(order(site))
        assert runner.wait(job.id, 60)
        assert runner.jobs.get(job.id).error.startswith("The job failed with ValueError")
        monkeypatch.setattr(orders, "checked", lambda _: int("ours"))
        with pytest.raises(ValueError, match="ours"):  # which is a 500, not a 422
            start_job(order(site), runner, None)


def test_only_the_verdict_is_kept_out_of_a_jobs_warnings(serve):
    site = serve({"/": "zebra"})
    with running() as runner:
        job = runner.submit(HuntOrder(kind="hunt", keywords=["it is not complete, .*"], urls=[site.url, site / "gone"]))
        assert runner.wait(job.id, 60)
        job = runner.jobs.get(job.id)
    assert not job.summary.complete and [each[:10] for each in job.warnings] == ["No hit for"]
