"""Jobs that read few of a site's pages, and what they may say of its places."""

import pytest

from longinus.server import wording
from longinus.server.options import SITE_FRAME
from longinus.server.runner import Conflict
from longinus.store.jobs import Job
from tests.command import path_of
from tests.server.jobs import Chain, running
from tests.web_server import links


def fates(chain):
    return {path_of(row["url"]): (row["fate"], row["news"]) for row in chain.rows()}


def test_a_recheck_reads_only_the_pages_with_places_and_the_next_run_reads_all(serve):
    pages = {"/": links("/a", "/b", "/c"), "/a": "A zebra", "/b": "One more zebra", "/c": "Hay"}
    site = serve(pages)
    with running() as runner:
        chain = Chain(runner)
        chain.run(site.url)
        pages |= {"/a": "Mended", "/c": "A young zebra"}
        job = chain.recheck()
        assert fates(chain) == {"/a": ("gone", None), "/b": ("there", None)} and len(site.asked("/c")) == 1
        assert job.summary.complete and not job.summary.left_out and "only the pages" in job.verdict
        chain.run()
        assert fates(chain) == {"/b": ("there", None), "/c": ("there", "new")}
        pages |= {"/b": "Mended", "/c": "Mended"}
        chain.recheck()
        with pytest.raises(Conflict, match="no places"):
            chain.recheck()


def test_what_a_stopped_run_had_not_read_is_not_new_after_a_recheck(serve):
    site = serve({"/": "A zebra" + links("/a"), "/a": "An old zebra"})
    with running() as runner:
        chain = Chain(runner)
        chain.run(site.url, max_pages=1, threads=1)
        chain.recheck()
        chain.run()
        assert fates(chain)["/a"] == ("there", "first_seen")


def test_a_place_on_all_the_pages_of_a_recheck_is_not_taken_for_a_footer(serve):
    pages = {f"/{number}": "<p>A zebra</p>" if number < 5 else "Hay" for number in range(10)}
    site = serve(pages | {"/": links(*pages)})
    with running() as runner:
        chain = Chain(runner)
        chain.run(site.url, without=SITE_FRAME)
        chain.recheck()
        assert [(row["fate"], row["pages"]) for row in chain.rows()] == [("there", 5)]


def test_a_skipped_footer_is_not_new_in_a_recheck_of_few_pages(serve):
    texts = {"/": links("/a", "/b", "/c"), "/a": "A zebra", "/b": "Hay", "/c": "Straw"}
    site = serve({path: f'<p>{text}</p><div class="footer">© Zebra</div>' for path, text in texts.items()})
    with running() as runner:
        chain = Chain(runner)
        chain.run(site.url, without=SITE_FRAME)
        for _ in range(2):
            chain.recheck()
            assert fates(chain) == {"/a": ("there", None)}


@pytest.mark.parametrize(("seconds", "said"), [(None, "40 known to go. You"), (170, "which will take about 3 min. ")])
def test_a_running_job_says_how_long_it_has_to_go(seconds, said):
    summary = {"hits": 0, "pages": {"read": 2, "queued": 40}, "reasons": {}, "complete": False, "seconds": 9}
    job = Job(id="a", kind="hunt", title="", created="", state="running", summary=summary, seconds_left=seconds)
    assert said in wording.verdict(job, 0, "")
