import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import longinus
from longinus import Longinus, LonginusError, load_bot_from_save
from longinus.store.database import FORMAT
from longinus.store.location import parse_location
from longinus.store.open import create_save, read_save
from tests.command import hunt
from tests.command import longinus as command
from tests.web_server import Answer, links, scripted, tree, wiki

RELEASED = Path(__file__).parent / "released"


def saved_bot(site, callback=longinus.write_to_file, **options):
    bot = Longinus("scout", when_find=callback, save_bot=True)
    bot.setup(depth=9, **options)
    bot.set_url(site / "0")
    return bot


def test_kill_9_loses_nothing_and_the_callback_comes_back(serve):
    site = serve(tree())
    script = f"""
import os, sys
from longinus import *
LOG = "hits.txt"
def note(hit):
    with open(LOG, "a") as file:
        print(hit.url, file=file)
    if os.environ.get("DIE") and len(open(LOG).readlines()) == 8:
        os.kill(os.getpid(), 9)
bot = Longinus("scout", when_find=note, save_bot=True)
bot.setup(depth=9, saving_frequency=ULTRA_FREQUENT)
bot.set_filter(lambda url: url.endswith("/38"))
bot.set_url("{site / "0"}")
os.environ["DIE"] = "1"
bot.start("zebra")"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    shutil.copy("scout.longinus", "copy.longinus")  # the one file is enough
    refused = command("resume", "copy.longinus")
    assert refused.status == 2 and "callback and filter" in refused.err
    summary = load_bot_from_save("copy.longinus").start()
    hits = Path("hits.txt").read_text().split()
    assert set(hits) == {site / str(number) for number in range(0, 38, 2)}
    assert len(hits) == 20  # only the hit in hand came twice
    assert (summary.hits, summary.pages["read"], summary.complete) == (19, 39, True)


def test_limits_are_exact_and_a_resume_goes_on(serve):
    site, keywords = serve(tree()), ("-e", "zebra", "-e", "giraffe")
    assert hunt(*keywords, site / "0", "--state", "s", "-m", 3, "-o", "out").status == 0
    assert Path("out").read_text().count('"type":"hit"') == 3
    before = command("report", "s", "--format", "jsonl").summary["pages"]["read"]
    command("resume", "s", "--max-pages", 7, "--format", "jsonl", "-o", "out")
    assert command("report", "s", "--format", "jsonl").summary["pages"]["read"] == before + 7
    command("resume", "s", "--format", "jsonl", "-o", "out")
    lines = [json.loads(line) for line in Path("out").read_text().splitlines()]
    ids = [line["id"] for line in lines if line["type"] == "hit"]
    assert len(ids) == len(set(ids)) == lines[-1]["hits"] == 40
    assert sum(line["type"] == "page" for line in lines) == 40
    assert sorted(path.name for path in Path().iterdir()) == ["out", "s"]


def test_a_finished_hunt_tries_its_failures_again_with_its_cookies(serve, state):
    site = serve({"/": Answer(links("a", "b"), headers={"Set-Cookie": "seen=1"}), "/a": Answer(status=500)})
    assert hunt("zebra", site.url, "--state", state, "--retries", 0).status == 3
    site.pages["/a"] = lambda request: "zebra" * (request.headers["Cookie"] == "seen=1")
    result = command("resume", state, "--format", "jsonl")
    assert (result.ends, result.hits, result.summary["complete"]) == ({"/a": "read"}, ["/a"], True)


def test_the_flag_that_an_error_names_helps_on_resuming(serve, state):
    robots = Answer("User-agent: *\nDisallow: /a", "text/plain")
    site = serve({"/": links("a", "b"), "/a": "zebra", "/b": "zebra " * 999, "/robots.txt": robots})
    assert hunt("zebra", site.url, "--state", state, "--max-size", 0.001).summary["pages"]["unread"] == 2
    assert command("resume", state, "--no-robots", "--format", "jsonl").ends == {"/a": "read"}
    assert command("resume", state, "--max-size", 1, "--format", "jsonl").hits == ["/b"]


def test_nothing_is_overwritten(serve, caplog):
    site = serve(tree(3))
    bots = [saved_bot(site), saved_bot(site)]
    for bot in bots:
        bot.start("zebra")
    assert [bot.save_path.name for bot in bots] == ["scout.longinus", "scout-2.longinus"]
    load_bot_from_save("scout.longinus")
    assert "scout-2.longinus" in caplog.text
    before = Path("scout.longinus").read_bytes()
    assert "longinus resume" in hunt("zebra", site.url, "--state", "scout.longinus").err
    assert hunt("zebra", site.url, "-o", "scout.longinus").status == 2
    assert Path("scout.longinus").read_bytes() == before


def test_a_save_keeps_its_keywords_and_how_they_match(serve):
    saved_bot(serve(tree()), max_pages=2).start(["zebra", "giraffe"])
    bot = load_bot_from_save("scout.longinus")
    with pytest.raises(ValueError, match="'zebra'"):
        bot.start("okapi")
    with pytest.raises(ValueError, match="word"):
        bot.setup(word=True)
    bot.setup(per_host=2)
    assert bot.start(["giraffe", "zebra"]).hits == 40


def test_setup_on_a_loaded_bot_takes_a_value_that_equals_its_default(serve):
    saved_bot(serve(tree()), max_pages=2, saving_frequency=1).start("zebra")
    bot = load_bot_from_save("scout.longinus")
    for given_now, saved in (({}, 1), ({"saving_frequency": longinus.NORMAL}, 50)):
        bot.setup(max_pages=1, **given_now)
        bot.start()
        with read_save(bot.save_path) as database:
            assert database.get("settings")["saving_frequency"] == saved


def test_a_callback_that_cannot_be_saved_is_asked_for(serve, caplog):
    hits = []
    saved_bot(serve(tree()), hits.append, max_pages=1).start("zebra")
    assert sum("callback is not saved" in message for message in caplog.messages) == 1
    bot = load_bot_from_save("scout.longinus")
    with pytest.raises(LonginusError, match="set_callback"):
        bot.start()
    bot.set_callback(hits.append)
    bot.start()
    assert len(hits) == 20


def test_only_restore_code_unpickles(serve):
    saved_bot(serve(tree(3)), lambda hit: None).start("zebra")
    with closing(sqlite3.connect("scout.longinus")) as save, save:
        (blob,) = save.execute("SELECT pickle FROM code").fetchone()
        save.execute("UPDATE code SET pickle = ?", (blob[: blob.index(b"\x80")] + b"cos\nmkdir\n(Vran\ntR.",))
    with pytest.raises(LonginusError, match="restore_code"):
        load_bot_from_save("scout.longinus", restore_code=False).start()
    for arguments in (["resume"], ["report"], ["grep", "zebra"]):
        command(*arguments, "scout.longinus")
    assert not Path("ran").exists()
    load_bot_from_save("scout.longinus")
    assert Path("ran").exists()


def test_a_second_process_is_refused_but_may_read(serve, state):
    with longinus.hunt("zebra", serve(tree()) / "0", state=state, saving_frequency=1) as hits:
        next(hits), next(hits)
        refused = command("resume", state)
        assert refused.status == 2 and "in use" in refused.err
        for arguments in (["report"], ["grep", "giraffe"]):
            result = command(*arguments, state, "--format", "jsonl")
            assert "/0" in result.hits and not result.summary["complete"]
        assert len(list(hits)) == 18


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "no saved hunt"),
        (lambda data: b"hello" * 100, "no saved hunt"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data[:-2000], "damaged"),
        (lambda data: data[:-1], "damaged"),
        (lambda data: data[:8192] + bytes(len(data) - 8192), "damaged"),
        (lambda data: data[:63] + b"\x63" + data[64:], "newer Longinus"),
    ],
)
def test_a_damaged_save_is_named_and_left_alone(damage, message):
    data = damage((RELEASED / "format-1.longinus").read_bytes())
    Path("s").write_bytes(data)
    result = command("resume", "s")
    assert result.status == 2 and message in result.err
    assert message in command("grep", "zebra", "s").err
    with pytest.raises(LonginusError, match=message):
        load_bot_from_save("s").start()
    assert Path("s").read_bytes() == data


def test_a_file_that_is_shorter_than_its_save_is_whole_only_if_the_log_has_the_rest():
    shutil.copy(RELEASED / f"format-{FORMAT}.longinus", "s")
    with closing(sqlite3.connect("s")) as running:
        running.executescript("PRAGMA journal_mode = WAL; INSERT INTO meta VALUES ('long', hex(zeroblob(50000)))")
        for name, end in (("whole", None), ("cut", -2000)):
            Path(name).write_bytes(Path("s").read_bytes()[:end])
            shutil.copy("s-wal", f"{name}-wal")
    with read_save(Path("whole")) as database:
        assert database.one("SELECT length(value) FROM meta WHERE key = 'long'") == 100_000
    with pytest.raises(LonginusError, match="its end is missing"), read_save(Path("cut")):
        pass


def test_half_a_character_ends_no_hunt(serve, state):
    half = "'a zebra \\ud83d'"
    site = serve({"/": scripted(f"document.title = document.body.title = {half}; document.body.append({half})")})
    result = hunt("zebra", site.url, "--state", state, "--keep-html")
    assert (result.hits, result.summary["complete"]) == (["/"], True)
    assert command("grep", "zebra \ufffd", state, "--look-in", "attrs", "--format", "jsonl").hits == ["/"]
    assert command("export", state, "copy").status == 0


def test_half_a_character_is_stored_in_any_value_and_finds_its_row_again(state):
    with closing(create_save(parse_location(state), lambda _: None)) as database:
        database.put("meta", "a\ud83d", "\udc80b")
        database.execute_many("INSERT INTO meta VALUES (?, ?)", [("b", "b"), ("c", "\ud83d"), ("d", "d")])
        assert not database.add("meta", "a\ud83d", "")
        values = [value for (value,) in database.execute("SELECT value FROM meta ORDER BY key")]
        assert values == ["\ufffdb", "b", "\ufffd", "d"]


@pytest.mark.addresses
@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_save_of_each_format_opens_whole(serve, version):
    """It was stopped after 4 pages of `tree(10)`. See released/README.md."""
    serve(tree(10), ("127.0.0.77", "127.0.0.78", "127.0.0.80", "127.0.0.84")[version - 1], 18431)
    shutil.copy(RELEASED / f"format-{version}.longinus", "s")
    assert command("grep", "giraffe", "s", "--format", "jsonl").hits == ["/0", "/2"]
    bot, hits = load_bot_from_save("s"), []
    bot.set_callback(hits.append)
    summary = bot.start()
    assert sorted(hit.url[-1] for hit in hits) == ["4", "6"]
    assert (summary.hits, summary.reasons, summary.complete) == (4, {"filter": 1}, True)


def test_a_json_save_of_version_1(serve):
    site = serve(tree())
    queue = [
        {},
        {"link": site / "2", "depth": 1},
        {"link": site / "2#top", "depth": 0},
        {"link": "mailto:a", "depth": 1},
    ]
    old = {
        "name": "../old",
        "threads": 2,
        "wait_for_load": 9,
        "strategy": "0",
        "bonus": 0,
        "saving_frequency": 10,
        "depth": 3,
    }
    seen = {"seen_urls": ["google.com", site / "7", site / "4"], "queue": [*queue, {"link": site / "4", "depth": 3}]}
    Path("old.json").write_text(text := json.dumps(old | seen))
    bot = load_bot_from_save("old.json")
    with pytest.raises(ValueError, match="keyword"):
        bot.start()
    assert bot.start("zebra").hits == 2
    assert {seen.path for seen in site.requests} == {"/robots.txt", "/2", "/8", "/9"}
    assert (Path("old.json").read_text(), bot.save_path) == (text, Path("old.longinus").absolute())
    assert "load_bot_from_save" in command("resume", "old.json").err


@settings(derandomize=True, max_examples=15, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.text(max_size=40), st.lists(st.integers(1, 4), max_size=3))
def test_any_text_and_any_stops_give_the_hits_of_one_run(serve, text, stops):
    site = serve(lambda request: Answer(f"{text} zebra".encode(errors="replace") + links(*"abcde").encode()))
    Path("s").unlink(missing_ok=True)
    whole = {(hit.id, hit.text, *hit.snippets) for hit in longinus.hunt("zebra", site.url, render="never")}
    hits = list(longinus.hunt("zebra", site.url, render="never", state="s", max_pages=1))
    for stop in [*stops, None]:
        bot = load_bot_from_save("s")
        bot.setup(max_hits=stop)
        bot.set_callback(hits.append)
        bot.start()
    assert sorted((hit.id, hit.text, *hit.snippets) for hit in hits) == sorted(whole)


@pytest.mark.addresses
@pytest.mark.parametrize("version", range(2, FORMAT + 1))
def test_a_save_of_each_format_in_postgres_opens_whole(serve, postgres, version):
    serve(tree(10), ("127.0.0.79", "127.0.0.81", "127.0.0.85")[version - 2], 18431)
    postgres.sql((RELEASED / f"format-{version}.sql").read_text())
    save = postgres.url() + f"?schema=format_{version}"
    assert command("grep", "giraffe", save, "--format", "jsonl").hits == ["/0", "/2"]
    resumed = command("resume", save, "--format", "jsonl")
    assert (resumed.hits, resumed.summary["hits"], resumed.summary["complete"]) == (["/4", "/6"], 4, True)


@pytest.mark.addresses
def test_a_save_of_format_2_does_not_follow_the_links_that_act_in_its_queue(serve):
    site = serve(wiki, "127.0.0.82", 18431)
    shutil.copy(RELEASED / "format-2-wiki.longinus", "s")
    resumed = command("resume", "s", "--format", "jsonl")
    assert {seen.path for seen in site.requests} - {"/robots.txt"} == {"/horse", "/listed", "/map.xml"}
    assert (resumed.hits, resumed.summary["hits"], resumed.summary["complete"]) == (["/horse", "/listed"], 3, True)


@pytest.mark.addresses
def test_a_watch_of_format_2_loses_no_hit_to_what_is_now_left_out(serve):
    site = serve(wiki, "127.0.0.83", 18431)
    shutil.copy(RELEASED / "format-2-watch.longinus", "w")
    result = hunt("zebra", site.url, "--watch", "w")
    assert (result.lines("gone"), result.hits, result.summary["reasons"]) == ([], ["/listed"], {"action": 2, "view": 1})
