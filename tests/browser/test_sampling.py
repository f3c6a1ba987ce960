"""--render sample finds what only a script brings, wherever a page's source gives a sign of it."""

import base64
import json
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import longinus
from longinus import crawl
from longinus.cli import main
from tests.command import Result, hunt, path_of
from tests.command import longinus as command
from tests.web_server import Answer, html, javascript

SCRIPT = """
const add = (text, to = document.body) => to.insertAdjacentHTML("beforeend", `<p>${text}`);
const fill = async (place) => add(await (await fetch(`/data${location.pathname}`)).json(), place);
add("We use cookies. <a href=/0>Our terms</a>");
document.querySelectorAll("#reviews, .stock, [data-more], site-note").forEach(fill);
document.querySelector("main button")?.addEventListener("click", () => fill());
if (window.page?.late) add(atob(page.late));
if (window.page?.note) add(page.note);
"""
# What a page's source has, where only a script brings its word.
SIGNS = (
    lambda word: '<div id="reviews"></div>',
    lambda word: '<p>In stock: <span class="stock">ask us</span></p>',
    lambda word: '<p data-more="yes">The story begins here.</p>',
    lambda word: "<site-note></site-note>",
    lambda word: "<button>Show details</button>",
    lambda word: f'<iframe srcdoc="<script>document.write(atob(`{coded(word)}`))</script>"></iframe>',
    lambda word: f"<script>document.write(atob('{coded(word)}'))</script>",
)
TEMPLATES = (
    "<article><h1>Story {0}</h1><p>It tells of {1}.</p></article>",
    '<h1>Item {0}</h1><table class="facts"><tr><td>{1}</table><ul><li>It is in blue.</ul>',
)
IN_ORDER = {"threads": 1, "order": "breadth", "sitemaps": False}


def coded(word):
    return base64.b64encode(word.encode()).decode()


def made_of_templates(serve, size, inside=None, data=None, brought=None, templates=TEMPLATES[:1]):
    """Each of these three is by a page's number: more markup, its inline data, and the text that a script may fetch."""
    menu = "".join(f'<a href="/{number}">{number}</a> ' for number in range(size))
    pages = {"/app.js": javascript(SCRIPT)}
    for number in range(size):
        main = templates[number % len(templates)].format(number, "a giraffe" if number % 10 == 5 else "a horse")
        own = json.dumps({"id": number, **(data or {}).get(number, {})})
        scripts = f'<script nonce="n{number}">page = {own}</script><script src="/app.js"></script>'
        body = f"<nav>{menu}</nav><main>{main}{(inside or {}).get(number, '')}</main>{scripts}"
        pages[f"/{number}"] = html(body, f"Page {number}")
        pages[f"/data/{number}"] = Answer(json.dumps((brought or {}).get(number, "")), "application/json")
    return serve(pages)


def rendered(result):
    return sorted(int(path_of(page["url"])[1:]) for page in result.lines("page") if page["via"] == "browser")


def unrendered(summary):
    return sum(each["count"] for each in summary["left_out"] if each["reason"] == "render")


def flags(options):
    return [f"--{name}={value}" if value else f"--no-{name}" for name, value in options.items()]


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(1, 6))])
def test_each_page_with_a_sign_is_found(serve, seed):
    chance = random.Random(seed)
    quoted, *signed = chance.sample(range(90), len(SIGNS) + 3)
    inside = {number: sign("zebra") for number, sign in zip(signed, [*SIGNS, *chance.sample(SIGNS, 2)], strict=True)}
    brought = {number: f"Mind the zebra, says reader {number}." for number in signed}
    site = made_of_templates(serve, 90, inside, {quoted: {"note": "A zebra."}}, brought, TEMPLATES)
    result = hunt("-e", "zebra", "-e", "giraffe", site / "0", "--render", "sample")
    assert result.hits == sorted(f"/{number}" for number in (quoted, *signed, *range(5, 90, 10)))
    assert len(rendered(result)) <= 25
    assert result.summary["complete"] and unrendered(result.summary) == 90 - len(rendered(result))
    assert max(len(site.asked(f"/{number}")) for number in range(90)) == 1


def test_what_was_left_is_explained_and_rendered_on_request(serve, state):
    site = made_of_templates(serve, 8, data={6: {"late": coded("zebra")}})
    first = hunt("zebra", site / "0", "--render", "sample", "--state", state, *flags(IN_ORDER), "--max-pages", 5)
    assert rendered(first) == [0, 1, 2]
    rest = command("resume", state, "--format", "jsonl", "--max-pages", 100)
    assert (rest.hits, rendered(rest), rest.summary["complete"]) == ([], [], True)
    [entry] = rest.summary["left_out"]
    assert (entry["reason"], entry["count"], entry["flag"]) == ("render", 5, "--render auto")
    why = command("why", site / "6", state).out
    assert "added nothing to 3 pages" in why and "flag:     --render auto" in why
    assert "among the first pages" in command("why", site / "1", state).out
    after = command("resume", state, "--render", "auto", "--format", "jsonl")
    assert (after.hits, rendered(after), after.summary["left_out"]) == (["/6"], [3, 4, 5, 6, 7], [])


@pytest.mark.parametrize("pages_at_first", [5, 100])
def test_a_check_that_gains_has_its_kind_rendered_after_all(serve, state, monkeypatch, capsys, pages_at_first):
    monkeypatch.setattr("longinus.rules.sampling.CHECK_EVERY", 4)
    site = made_of_templates(serve, 8, data={4: {"late": coded("zebra")}, 6: {"late": coded("Any news.")}})
    words, options = ["-e", "zebra", "-e", "giraffe"], ["--render", "sample", "--state", state, *flags(IN_ORDER)]
    main(["hunt", *words, site / "0", *options, "--format", "jsonl", "--max-pages", str(pages_at_first)])
    main(["resume", state, "--format", "jsonl", "--max-pages", "100"])
    result = Result(0, capsys.readouterr().out, "")
    assert result.hits == ["/4", "/5"]
    assert result.ends == {f"/{number}": "read" for number in range(8)}
    assert (result.summary["complete"], result.summary["left_out"]) == (True, [])


def test_a_passage_that_a_script_brought_is_not_called_gone(serve):
    site = made_of_templates(serve, 5, data={4: {"late": coded("A zebra.")}})
    earlier = {"type": "hit", "url": site / "4", "keyword": "zebra", "passages": ["A zebra."], "snippets": ["A zebra."]}
    Path("earlier.jsonl").write_text(json.dumps(earlier))
    result = hunt("zebra", site / "0", "--render", "sample", "--baseline", "earlier.jsonl", *flags(IN_ORDER))
    assert (result.summary["changes"]["gone"], result.summary["changes"]["still_there"]) == (0, 1)


def test_the_same_words_from_each_pages_own_data_are_no_block_of_the_site(serve):
    brought = dict.fromkeys(range(5), "No reviews yet.") | {5: "A zebra."}
    site = made_of_templates(serve, 6, dict.fromkeys(range(6), SIGNS[0]("")), brought=brought)
    assert hunt("zebra", site / "0", "--render", "sample", *flags(IN_ORDER)).hits == ["/5"]


def test_a_keyword_in_the_sites_own_block_is_a_hit_on_each_page(serve):
    assert len(hunt("cookies", made_of_templates(serve, 5) / "0", "--render", "sample").hits) == 5


def test_a_scripts_copy_of_a_hit_needs_no_browser_but_another_passage_does(serve):
    data = {5: {"copy": "It tells of a giraffe."}, 15: {"note": "The giraffe is tall."}}
    result = hunt("giraffe", made_of_templates(serve, 16, data=data) / "0", "--render", "sample", *flags(IN_ORDER))
    assert ([hit["count"] for hit in result.lines("hit")], rendered(result)) == ([1, 2], [0, 1, 2, 15])


@pytest.mark.parametrize("gains", [False, True])
def test_a_long_hunt_says_once_that_sampling_would_pay(serve, monkeypatch, caplog, gains):
    monkeypatch.setattr(crawl, "_LONG_HUNT", -1)
    monkeypatch.setattr("longinus.frontier.forecast._INTERVAL", 0)
    monkeypatch.setattr("longinus.frontier.forecast._SHARE_OF_TIME", float("inf"))
    monkeypatch.setattr("longinus.rules.sampling.SURVEYED", 5)
    monkeypatch.setattr("longinus.visit.sampling._is_slow_to_fetch", lambda *_: False)
    site = made_of_templates(serve, 8, data={n: {"note": f"Note {n}"} for n in range(8) if gains})
    with longinus.hunt("zebra", site / "0", **IN_ORDER) as hits:
        assert list(hits) == []
    assert caplog.text.count("--render sample") == (0 if gains else 1)


@pytest.mark.parametrize("limit", ["--max-pages", "--max-pages-per-seed"])
def test_the_save_says_what_is_left_under_the_limits(serve, limit):
    hunt("zebra", made_of_templates(serve, 30) / "0", "--render", "never", limit, 4, "--state", "s")
    with closing(sqlite3.connect("s")) as save:
        left = json.loads(save.execute("SELECT value FROM meta WHERE key = 'progress'").fetchone()[0])
    assert left["pages_left"] <= 4 and left["pages_to_render"] == 0
