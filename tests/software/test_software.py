"""Hunts on real site software, as its packages ship it."""

import threading

import pytest

import longinus
from tests.command import hunt
from tests.command import longinus as command
from tests.conftest import do_without
from tests.software.base import OLD, SECRET, paragraph
from tests.software.gitea import Gitea
from tests.software.mediawiki import MediaWiki
from tests.software.wordpress import WordPress


@pytest.mark.parametrize("software", [WordPress, MediaWiki])
def test_a_hunt_ends_finds_all_and_does_no_harm(software):
    if not software.is_installed():
        do_without(software.name)
    with software(articles=8) as site:
        words = [part for word in (*site.words.values(), OLD, SECRET) for part in ("-e", word)]
        result = hunt(*words, site.url, "--state", "s", "--no-offsite-documents")
        assert {hit["keyword"] for hit in result.lines("hit")} == set(site.words.values())
        assert result.summary["pages"]["read"] <= 1.5 * site.size
        gaps = {path: end for path, end in result.ends.items() if end.startswith(("partial", "unread"))}
        assert gaps == ({"/the-dipper/": "partial/login"} if software is WordPress else {})
        assert result.summary["complete"] == (not gaps)
        if software is WordPress:  # whose lists quote the start of each post, in words of their own
            quoted = " ".join(paragraph(site.articles[5]).split()[20:26])
            rows = command("grep", quoted, "s", "--by", "passage", "--format", "jsonl").lines("passage")
            assert [(row["url"], row["pages"]) for row in rows] == [(f"{site.url}the-{site.articles[5]}/", 4)]

        cookies = site.cookies()
        before = site.content()
        result = hunt(*words, site.url, "--cookies", cookies, "--no-robots", "--no-offsite-documents")
        assert {hit["keyword"] for hit in result.lines("hit")} == {*site.words.values(), SECRET}
        assert site.content() == before
        assert hunt(SECRET, site.url, "--cookies", cookies, "-m", 1, "--no-offsite-documents").hits, (
            "it is still signed in"
        )


@pytest.mark.long
def test_a_hunt_of_gitea_ends_and_finds_files_documents_issues_and_wikis():
    if not Gitea.is_installed():
        pytest.skip("Gitea is not installed. conda-forge has it.")
    with Gitea(articles=2) as site:
        words = [part for word in (*site.words.values(), OLD) for part in ("-e", word)]
        result = hunt(*words, site.url, "--no-press", "--max-pages", 2 * site.size)
        assert {hit["keyword"] for hit in result.lines("hit")} == set(site.words.values())
        assert result.summary["complete"] and result.summary["pages"]["read"] <= 1.5 * site.size


def test_a_hunt_outlasts_the_loss_of_the_site_s_database():
    if not WordPress.is_installed():
        do_without(WordPress.name)
    with WordPress(articles=8) as site:
        found, restart = set(), threading.Timer(6, site.start_database)
        with longinus.hunt(
            list(site.words.values()), site.url, threads=2, offsite_documents=False, progress=False
        ) as hits:
            for hit in hits:
                if not found:
                    site.database.terminate()
                    site.database.wait()
                    restart.start()
                found.add(hit.keyword)
        assert restart.finished.is_set(), "the hunt was over before the database was back"
        assert found == set(site.words.values())
        assert [page.reason for page in hits.summary.problems] == ["login"]
