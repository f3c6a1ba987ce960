import asyncio
import logging
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import longinus
from longinus import ONLY_ORIGIN_DOMAIN, Longinus, LonginusError, hunt
from tests.web_server import Answer, html, links, scripted


@pytest.fixture
def site(serve):
    return serve({"/": Answer(html("<p>A zebra.</p>" + links("a", "b"), "Home")), "/a": "zebra, giraffe", "/b": "none"})


def bot_for(site, *, setup=None, **arguments):
    bot = Longinus("scout", **arguments)
    bot.setup(**setup or {})
    bot.set_url(site.url)
    return bot


def test_the_names():
    names = {}
    exec("from longinus import *", names)
    strategies = "ONLY_ORIGIN_DOMAIN ONLY_SUBDOMAINS FOLLOW_ALL_LINKS SHALLOW_LINKS ONLY_FOLDER".split()
    frequencies = "ULTRA_FREQUENT VERY_FREQUENT FREQUENT NORMAL SOMETIMES RARELY".split()
    assert [names[name] for name in strategies + frequencies] == [0, 2, 3, 4, 5, 1, 10, 25, 50, 100, 500]
    assert names["VERSION"].startswith("2.") and names["default_filter"]("http://webcache.googleusercontent.com/")


def test_a_script_for_version_1(site):
    bot = Longinus("scout", 2, 100)
    bot.set_url([site.url])
    bot.setup(0, ONLY_ORIGIN_DOMAIN, 0, longinus.RARELY)
    summary = bot.start(search_for=["zebra"])
    assert Path("results.txt").read_text("utf-8") == f"Home ({site.url}): zebra \nHome\nA zebra.\nlink link\n\n"
    assert (summary.hits, summary.complete, bot.save_path) == (1, True, None)


def test_write_to_file_leaves_out_only_googles_results():
    longinus.write_to_file("https://www.google.co.uk/search?q=x", "k", "text")
    longinus.write_to_file("https://blog.example/google.com/search", "k", "é")
    assert Path("results.txt").read_text("utf-8") == " (https://blog.example/google.com/search): k \né\n\n"


def test_the_three_forms_of_a_callback_run_on_the_callers_thread(site):
    calls = []
    for callback in (
        lambda url, keyword, text, title="": calls.append((url, keyword, title)),
        lambda url, keyword, text: calls.append((threading.current_thread(), text)),
        calls.append,
    ):
        bot_for(site, when_find=callback).start("giraffe")
    assert calls[:2] == [(site / "a", "giraffe", "Test"), (threading.current_thread(), "Test\nzebra, giraffe")]
    assert (calls[2].snippets, calls[2].soup.body.text) == (["zebra, giraffe"], "zebra, giraffe")
    fields = "id url keyword title count snippets hops parent seed tag after where ocr offsite fetched found_in"
    assert list(calls[2].as_dict()) == [*fields.split(), "passages"]


@pytest.mark.parametrize("callback", [lambda a, b: None, lambda: None, "print", asyncio.sleep])
def test_a_callback_that_cannot_be_called(callback):
    with pytest.raises(TypeError, match="callback"):
        Longinus("scout", when_find=callback)


def test_soup_is_the_rendered_page(serve):
    (hit,) = hunt("zebra", serve({"/": scripted("show()")}).url)
    assert hit.soup.p.text == "zebra"


def test_start_before_setup_even_with_assertions_off():
    script = "from longinus import *; Longinus('x').start(['a'])"
    assert (
        "AssertionError" in subprocess.run([sys.executable, "-O", "-c", script], capture_output=True, text=True).stderr
    )


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"max_page": 3}, TypeError, "max_pages"),
        ({"threads": 3}, TypeError, "threads="),
        ({"depth": -1}, ValueError, "depth"),
        ({"strategy": 1}, ValueError, "strategy"),
        ({"bonus_when_match": 1.5}, ValueError, "bonus_when_match"),
        ({"saving_frequency": 0}, ValueError, "saving_frequency"),
        ({"timeout": float("nan")}, ValueError, "timeout"),
        ({"include": ["("]}, ValueError, "regular expression"),
        ({"click": "a["}, ValueError, "CSS"),
        ({"header": "X: a\r\nY: b"}, ValueError, "header"),
    ],
)
def test_bad_settings(options, error, message):
    with pytest.raises(error, match=message):
        Longinus("scout").setup(**options)


@pytest.mark.parametrize("keywords", [[], "", [" \u200b"], [3]])
def test_bad_keywords_make_no_request(site, keywords):
    with pytest.raises(ValueError, match="keyword"):
        hunt(keywords, site.url)
    assert not site.requests


def test_the_filter(site):
    bot = bot_for(site, when_find=lambda hit: None)
    bot.set_filter(lambda url: not url.endswith("b"))
    assert bot.start("zebra").reasons == {"filter": 1}
    assert not site.asked("/a")


@pytest.mark.parametrize("role", ["callback", "filter"])
def test_an_exception_comes_out_and_the_hunt_is_saved(site, role):
    def fails(_):
        raise StopIteration("mine")  # even this one, which a generator would turn into another

    bot = bot_for(site, when_find=lambda hit: None, save_bot=True)
    getattr(bot, f"set_{role}")(fails)
    with pytest.raises(StopIteration, match="mine"):
        bot.start("zebra")
    hits, again = [], longinus.load_bot_from_save(bot.save_path)
    again.set_callback(hits.append)
    again.set_filter(lambda url: False)
    assert again.start().complete
    assert sorted(hit.url for hit in hits) == [site.url, site / "a"]
    assert hits[0].soup.title.text == "Home"


def test_stop_from_a_callback_and_from_a_thread(site, serve, caplog):
    bot = bot_for(site, when_find=lambda hit: bot.stop())
    summary = bot.start("zebra")
    assert (summary.hits, summary.pages["queued"], summary.complete) == (1, 2, False)
    assert [(record.name, record.levelno) for record in caplog.records] == [("longinus", logging.WARNING)]
    bot.set_url(serve(lambda request: (bot.stop(), request.hang())[1]).url)
    assert bot.start("zebra").pages["queued"] == 1


def test_break_ends_a_stream(serve):
    site = serve(lambda request: "zebra" + links(int(request.path[1:]) + 1))
    hits = hunt("zebra", site / "0", robots=False)
    with pytest.raises(LonginusError, match="once it has ended"):
        _ = hits.summary
    for _ in hits:
        break
    assert (hits.summary.hits, hits.summary.complete, list(hits)) == (1, False, [])


def test_inside_a_running_event_loop(serve):
    site = serve({"/": scripted("show()")})

    async def main():
        return [hit.url for hit in hunt("zebra", site.url)]

    assert asyncio.run(main()) == [site.url]


def test_a_keyword_that_looks_like_a_regular_expression(site, caplog):
    assert not list(hunt(["z.*a", "C++"], site.url))
    (warning,) = caplog.messages
    assert "z.*a" in warning and "regex=True" in warning and "C++" not in warning
    assert len(list(hunt("z.*a", site.url, regex=True))) == 2
    assert {hit.keyword for hit in hunt(re.compile(r"gir\w+"), site.url)} == {r"gir\w+"}


@pytest.fixture
def default_sigterm():
    before = signal.signal(signal.SIGTERM, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGTERM, before)


@pytest.mark.usefixtures("default_sigterm")
@pytest.mark.parametrize("first_to_end", [0, 1])
def test_sigterm_saves_until_the_last_of_two_hunts_has_ended(site, first_to_end):
    hunts = [hunt("zebra", site.url), hunt("zebra", site.url)]
    assert all(map(next, hunts))
    hunts.pop(first_to_end).close()
    with pytest.raises(SystemExit):
        signal.getsignal(signal.SIGTERM)(signal.SIGTERM, None)
    hunts.pop().close()
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@pytest.mark.usefixtures("default_sigterm")
def test_a_sigterm_handler_that_is_set_during_a_hunt_stays(site):
    for _ in hunt("zebra", site.url):
        signal.signal(signal.SIGTERM, print)
    assert signal.getsignal(signal.SIGTERM) is print


@pytest.mark.unix
def test_sigterm_ends_the_program_again_after_another_thread_has_closed_the_hunt(site):
    script = f"""
import signal, threading, longinus
next(hits := longinus.hunt("zebra", "{site.url}"))
(closer := threading.Thread(target=hits.close)).start()
closer.join()
signal.raise_signal(signal.SIGTERM)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGTERM


def test_rows_are_the_results_that_are_not_hits(site):
    with hunt("zebra", site.url, pages_without=True) as hits:
        assert len(list(hits)) == 2
    assert hits.rows == [{"url": site / "b"}]
