"""What only a server can do to a save. The tests that take the `state` fixture run on it too."""

import json
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import longinus
from longinus import Longinus, LonginusError, load_bot_from_save
from longinus.store.location import parse_location, taken
from longinus.store.open import create_save, read_save, resume_save
from longinus.store.postgres import dialect, session
from tests.command import LONGINUS, hunt
from tests.command import longinus as command
from tests.servers import PASSWORD, Postgres, free_port, until
from tests.web_server import Answer, links, tree

EVEN = sorted(f"/{number}" for number in range(0, 40, 2))


@pytest.fixture
def own_postgres(postgres):
    with closing(Postgres()) as server:
        yield server


def test_it_makes_its_database_and_every_command_reads_it(serve, postgres):
    site, save = serve(tree()), postgres.url("made_by_us")
    stopped = hunt("zebra", site / "0", "--state", save, "--keep-html", "--max-pages", 9)
    assert f"longinus resume postgresql://owner@127.0.0.1:{postgres.port}/made_by_us" in stopped.err
    assert "exists already" in hunt("zebra", site / "0", "--state", save).err
    assert sorted(stopped.hits + command("resume", save, "--format", "jsonl").hits) == EVEN
    assert command("report", save, "--format", "jsonl").hits == EVEN
    assert command("grep", "giraffe", save, "--format", "jsonl").hits == EVEN
    assert command("grep", "giraffe", save, "-m", 2, "--format", "jsonl").summary["complete"] is False
    assert command("grep", "giraffe", save, "-o", "report.html").status == command("export", save, "mirror").status == 0
    assert "20 hits on 20 pages" in Path("report.html").read_text("utf-8")
    assert len(list(Path("mirror").rglob("*.html"))) == 41
    assert postgres.sql("SELECT count(fetched) FROM pages", save) == [(40,)]
    assert PASSWORD not in str(postgres.sql("SELECT * FROM meta", save)) + Path("report.html").read_text("utf-8")


def test_a_bot_and_its_code(serve, postgres):
    bot = Longinus("scout")
    bot.setup(depth=9, state=(save := postgres.new_save()), max_pages=5)
    bot.set_url(serve(tree()) / "0")
    bot.set_filter(lambda url: url.endswith("/38"))
    bot.start("zebra")
    assert bot.save_path is None and PASSWORD not in repr(vars(bot))
    assert load_bot_from_save(save).start().hits == 19


def test_nul_and_long_urls(serve, postgres):
    long = "/p?" + "".join(f"{number * 7919 % 10007:x}" for number in range(2000))
    site, save = (
        serve({"/": links(long), "/p": Answer('["a\\u0000b \u2400 zebra"]', "application/json")}),
        postgres.new_save(),
    )
    site.pages["/"] += '<a href="http://' + long[3:] + '.test/">far</a>'
    assert hunt("zebra", site.url, "--watch", save, "--strategy", "all").hits == [long]
    with closing(resume_save(parse_location(save))) as database:
        database.put("texts", 99, text := "a\0b \u2400 \ufdd0\u2400", None, None)
        assert database.one("SELECT text FROM texts WHERE url_id = 99") == text


@settings(derandomize=True, database=None)
@given(st.text("\0\u2400\ufdd0\na"))
def test_any_text_comes_back(text):
    assert "\0" not in dialect.stored([text])[0] and dialect.loaded(dialect.stored([text])) == (text,)


def test_a_hunt_outlives_crashes_of_the_server(serve, own_postgres, caplog):
    found = []
    with longinus.hunt("zebra", serve(tree()) / "0", state=own_postgres.url(), saving_frequency=7) as hits:
        for hit in hits:
            found.append(hit.url)
            if len(found) in (2, 11):
                own_postgres.crash()
                threading.Timer(0.3, own_postgres.start).start()
    assert len(found) == len(set(found)) == hits.summary.hits == 20 and hits.summary.complete
    assert own_postgres.sql("SELECT count(*), count(DISTINCT url), count(plaintext) FROM pages") == [(40, 40, 40)]
    assert caplog.text.count("Lost the connection") == 2 and PASSWORD not in caplog.text


def test_a_long_outage_ends_the_hunt_and_it_resumes(serve, own_postgres, monkeypatch):
    monkeypatch.setenv("LONGINUS_DATABASE_PATIENCE", "0.5")
    save, found = own_postgres.url(), set()
    with pytest.raises(LonginusError, match="longinus resume postgresql://owner@"):
        for hit in longinus.hunt("zebra", serve(tree()) / "0", state=save, saving_frequency=3):
            found.add(hit.url)
            if len(found) == 5:
                own_postgres.crash()
    own_postgres.start()
    resumed = command("resume", save, "--format", "jsonl")
    assert len(found | {hit["url"] for hit in resumed.lines("hit")}) == resumed.summary["hits"] == 20


def test_a_hunt_goes_on_while_a_save_is_on_its_way_but_tells_no_hit(serve, postgres, monkeypatch):
    site, save, commit, found, seen = serve(tree(60)), postgres.new_save(), session.Writer.save, [], []

    def slowly(writer):
        if site.requests and not seen:  # the first save with pages has 20, and the next is due at 40
            until(lambda: len(site.requests) >= 38)
            seen.append(set(found))
        commit(writer)

    monkeypatch.setattr(session.Writer, "save", slowly)
    monkeypatch.setattr("longinus.crawl._SAVE_SECONDS", 9999)
    for hit in longinus.hunt("zebra", site / "0", state=save, saving_frequency=20, threads=1):
        found.append(hit.url)
    assert seen[0] <= {site / request.path[1:] for request in site.requests[:24]}
    assert len(found) == len(set(found)) == 30
    assert postgres.sql("SELECT count(plaintext) FROM pages", save) == [(60,)]


def test_a_hunt_that_was_cut_off_does_not_write_over_another(postgres):
    place = parse_location(postgres.new_save())
    with closing(create_save(place, lambda _: None)) as first:
        first.set("by", "first")
        postgres.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'longinus'")
        with closing(resume_save(place)) as second:
            second.save()
        with pytest.raises(LonginusError, match="changed while"):
            first.save()


def test_closing_does_not_wait_for_a_thread_that_waits_for_the_server(postgres, monkeypatch, caplog):
    def refuse(_):
        raise session.Unreachable("down")

    monkeypatch.setenv("LONGINUS_DATABASE_PATIENCE", "1000")  # far past the time that a test has
    database = create_save(parse_location(postgres.new_save()), lambda _: None)
    monkeypatch.setattr(session, "connect", refuse)
    postgres.sql("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'longinus'")
    with ThreadPoolExecutor() as threads:
        saving = threads.submit(database.save)
        until(lambda: "Lost the connection" in caplog.text)
        database.close()
        assert isinstance(saving.exception(), LonginusError)


def test_a_suggested_command_can_be_pasted():
    place = parse_location("postgresql://me:pw@127.0.0.1/a?sslmode=require&schema=b")
    assert "resume 'postgresql://me@127.0.0.1/a?sslmode=require&schema=b'" in str(taken(place))


def test_half_a_page_is_not_saved(postgres):
    with closing(create_save(parse_location(postgres.new_save()), lambda _: None)) as database:
        database.set("whole", 1)
        with pytest.raises(KeyboardInterrupt), database.whole_or_nothing():
            database.set("half", 1)
            raise KeyboardInterrupt
        database.save()
        assert (database.get("whole"), database.get("half")) == (1, None)


def test_the_server_gets_every_change_of_the_working_copy_and_gives_it_back(postgres):
    place, odd = parse_location(postgres.new_save()), 'a\0 \\u0000 \\\0 \u2400\ufdd0 "é😀'
    tables = {
        "code": [("filter", b"\0\xff", None)],
        "earlier_passages": [(odd, "b", number, odd, 2**62) for number in range(4500)],
        "variants": [("moved", 1), ("put", 2)],
    }

    def held(database):
        return {table: sorted(database.execute(f"SELECT * FROM {table}")) for table in tables}

    with closing(create_save(place, lambda _: None)) as database:
        database.execute_many("INSERT INTO variants VALUES (?, 1)", [("gone",), ("old",), ("put",)])
        database.save()
        database.execute("DELETE FROM variants WHERE path = 'gone'")
        database.execute("UPDATE variants SET path = 'moved' WHERE path = 'old'")
        for table, rows in tables.items():
            for row in rows if table != "variants" else rows[1:]:
                database.put(table, *row)
        database.save()
        database.put("variants", "unsaved", 1)
    expected = {table: sorted(rows) for table, rows in tables.items()}
    with read_save(place) as saved, closing(resume_save(place)) as resumed:
        assert held(saved) == held(resumed) == expected


def test_half_a_page_is_not_saved_though_it_has_reached_the_server(postgres):
    place = parse_location(postgres.new_save())
    with closing(create_save(place, lambda _: None)) as database:
        database.put("texts", 1, "whole", None, None)
        with pytest.raises(KeyboardInterrupt), database.whole_or_nothing():
            database.put("texts", 2, "half", None, None)
            assert database.one("SELECT count(*) FROM texts") == 2
            raise KeyboardInterrupt
        database.save()
    with read_save(place) as saved:
        assert saved.execute("SELECT text FROM texts").fetchall() == [("whole",)]


def test_a_page_costs_less_than_one_round_trip(serve, postgres, monkeypatch):
    sent, send = [], session.Writer._surely
    monkeypatch.setattr(session.Writer, "_surely", lambda self, what: sent.append(what) or send(self, what))
    monkeypatch.setattr("longinus.crawl._SAVE_SECONDS", 9999)
    assert len(list(longinus.hunt("zebra", serve(tree(300)) / "0", state=postgres.new_save()))) == 150
    assert len(sent) < 300


@pytest.mark.unix
def test_ctrl_c_while_the_server_is_frozen(serve, own_postgres):
    site = serve(lambda request: request.hang() if request.path == "/1" else tree()(request))
    arguments = [*LONGINUS, "hunt", "zebra", site / "0", "--state", own_postgres.url()]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        until(lambda: site.asked("/1"))
        [(pid,)] = own_postgres.sql("SELECT pid FROM pg_stat_activity WHERE application_name = 'longinus'")
        os.kill(pid, signal.SIGSTOP)
        try:
            process.send_signal(signal.SIGINT)
            assert "longinus resume" in process.communicate(timeout=30)[1] and process.returncode == 130
        finally:
            os.kill(pid, signal.SIGCONT)


def test_kill_9(serve, postgres):
    pages, save = tree(120), postgres.new_save()
    site = serve(lambda request: request.hang() if request.path == "/119" else pages(request))
    with subprocess.Popen([*LONGINUS, "hunt", "zebra", site / "0", "--state", save, "-o", "out.jsonl"]) as process:
        until(lambda: site.asked("/119"))
        process.kill()
    site.pages = pages
    command("resume", save, "-o", "out.jsonl")
    lines = list(map(json.loads, Path("out.jsonl").read_text().splitlines()))
    assert len({line["id"] for line in lines if line["type"] == "hit"}) == lines[-1]["hits"] == 60


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgresql://owner:hunter2@127.0.0.1:{closed}/a", "Check that the server runs"),
        ("postgresql://owner:hunter22@127.0.0.1:{port}/a", "password authentication failed"),
        ("postgresql://127.0.0.1:{port}/a?user=nobody&password=hunter2", "password authentication failed"),
        ("postgresql://owner:a@hunter2@127.0.0.1:{port}/a", "%40"),
        ("postgresql://owner:hunter2/a@127.0.0.1:{port}/a", "%2F"),
        ("postgresql://owner:hunter2%zz@127.0.0.1:{port}/a", "%25"),
        ("postgresql://owner:hunter2@127.0.0.1:{port}/a?colour=red", "Check its parameters"),
        ("postgresql://127.0.0.1:{port}/a?password=a&hunter2", "Check its parameters"),
        ("mysql://owner:hunter2@127.0.0.1:{port}/a", "postgresql://user@host/database"),
    ],
)
def test_errors_say_what_to_do_and_never_the_password(serve, postgres, url, message):
    site, url = serve({}), url.format(port=postgres.port, closed=free_port())
    for result in (hunt("zebra", site.url, "--state", url), command("report", url)):
        assert (result.status, message in result.err, PASSWORD in result.err) == (2, True, False), result.err
    assert not site.requests


def test_what_is_not_ours_is_left_alone(serve, postgres):
    url = serve(tree(3)) / "0"
    postgres.sql(f"CREATE USER guest PASSWORD '{PASSWORD}'; CREATE SCHEMA shop; CREATE TABLE shop.items (a int)")
    assert "createdb" in hunt("zebra", url, "--state", postgres.url("new", "guest")).err
    assert "Ask for that right" in hunt("zebra", url, "--state", postgres.url(user="guest") + "?schema=mine").err
    assert "has a table items already" in hunt("zebra", url, "--state", postgres.url() + "?schema=shop").err
    for missing in (postgres.url("new"), postgres.url() + "?schema=shop"):
        assert "There is no saved hunt" in command("resume", missing).err
