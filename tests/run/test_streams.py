"""What `hunt()` offers beside a plain loop."""

import asyncio
import os
from pathlib import Path

import pandas
import pytest

import longinus
from tests.web_server import Answer, links, tree


@pytest.fixture
def site(serve):
    return serve({"/": "<p>zebra</p>" + links("a", "b"), "/a": "<p>zebra</p>", "/b": "<p>two zebras</p>"})


def is_b(url):
    return url.endswith("b")


def test_a_filter_refuses_pages_and_goes_into_the_save(site):
    assert [hit.url for hit in longinus.hunt("zebra", site.url, filter=is_b, max_pages=1, state="s")] == [site.url]
    bot, found = longinus.load_bot_from_save("s"), []
    bot.set_callback(found.append)
    bot.start()
    assert ([hit.url for hit in found], site.asked("/b")) == ([site / "a"], [])


def test_a_filters_own_exception_comes_out(site):
    with pytest.raises(ZeroDivisionError):
        list(longinus.hunt("zebra", site.url, filter=lambda url: 1 / 0))


def test_an_async_filter_is_told_so():
    async def refuses(url):
        return False

    with pytest.raises(TypeError, match="cannot be async"):
        longinus.hunt("zebra", "http://127.0.0.1:9/", filter=refuses)
    with pytest.raises(TypeError, match="cannot be async"):
        longinus.Longinus("bot").set_filter(refuses)


@pytest.mark.parametrize("options", [{}, {"state": "s"}])
def test_passages_and_a_dataframe_before_or_after_a_loop(site, options):
    hits = longinus.hunt("zebra", site.url, **options)
    first = next(hits)
    frame = hits.to_dataframe()
    assert list(frame.columns) == list(first.as_dict()) and sorted(frame.url) == [site.url, site / "a", site / "b"]
    rows = [(row["passage"], row["pages"], row["url"]) for row in hits.passages()]
    assert rows == [("zebra", 2, site / "a"), ("two zebras", 1, site / "b")]
    assert list(longinus.hunt("okapi", site.url).to_dataframe().columns) == list(frame.columns)


def test_pandas_sees_nothing_private(site):
    frame = pandas.DataFrame(longinus.hunt("zebra", site.url))
    assert len(frame) == 3 and [name for name in frame.columns if name.startswith("_")] == []


def test_async_for_leaves_the_event_loop_free(serve):
    async def both():
        loop = asyncio.get_running_loop()

        def page(request):  # which only the event loop can answer
            return asyncio.run_coroutine_threadsafe(asyncio.sleep(0, "zebra"), loop).result()

        hits = longinus.hunt("zebra", serve({"/": page}).url)
        return [hit.keyword async for hit in hits], hits.summary.complete

    assert asyncio.run(both()) == (["zebra"], True)


def test_break_and_cancel_end_an_async_hunt_and_save_it(serve):
    async def broken_off():
        async with longinus.hunt("zebra", serve(tree(400)) / "0", state="broken") as hits:
            async for _ in hits:
                break
        return hits.summary.hits

    async def cancelled():
        site = serve(lambda request: request.hang() if request.path == "/" else Answer(status=404))
        hits = longinus.hunt("zebra", site.url, state="cancelled", timeout=150)

        async def loop():
            return [hit async for hit in hits]

        task = asyncio.create_task(loop())
        while not site.asked("/"):
            await asyncio.sleep(0.01)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        return hits.summary.pages["queued"]

    assert (asyncio.run(broken_off()), asyncio.run(cancelled())) == (1, 1)
    assert sorted(os.listdir()) == ["broken", "cancelled"]


@pytest.mark.parametrize("name", ["a.html", "a.xlsx"])
def test_a_change_of_directory_moves_no_output(site, name):
    os.mkdir("elsewhere")
    home = Path.cwd()
    for _ in longinus.hunt("zebra", site.url, output=name):
        os.chdir(home / "elsewhere")
    assert (home / name).exists() and os.listdir() == []


def test_a_warning_points_to_problems_only_if_there_are_any(site, caplog):
    list(longinus.hunt("zebra", site.url, max_pages=1))
    assert "still queued" in caplog.text and "summary.problems" not in caplog.text
    site.pages["/a"] = Answer(status=403)
    list(longinus.hunt("zebra", site.url))
    assert "See summary.problems." in caplog.text


def test_a_hunt_that_is_dropped_half_way_still_writes_its_report(site):
    next(longinus.hunt("zebra", site.url, output="a.html"))
    assert "The hunt was stopped" in Path("a.html").read_text("utf-8")
