import json
import subprocess
import sys
from pathlib import Path

import pytest

from longinus.cli import main
from longinus.run.reporter import Reporter
from tests.command import LONGINUS, hunt, longinus
from tests.web_server import Answer, html, links


@pytest.fixture
def site(serve):
    return serve({"/": "A zebra -x." + links("a", "gone"), "/a": "zebra, Zebras", "/error": Answer(status=500)})


def test_exit_statuses(site):
    def status(keyword, *paths):
        return longinus("hunt", keyword, *(site / path for path in paths), "--retries", 0).status

    assert [status("zebra", "", "error"), status("okapi", ""), status("okapi", "", "error")] == [0, 1, 3]
    assert [status("okapi", "error"), status("okapi", "gone"), status("okapi", "a", "gone")] == [2, 2, 3]


def test_json_lines(site):
    result = hunt("zebra", site / "a")
    hit, page, summary = result.lines("hit")[0], result.lines("page")[0], result.summary
    route = {"hops": 0, "parent": None, "seed": site / "a", "tag": None}
    found = {"keyword": "zebra", "title": "Test", "count": 2, "snippets": ["zebra, Zebras"]}
    found |= {"after": [], "where": None, "ocr": False, "offsite": False, "fetched": hit["fetched"]}
    found |= {"found_in": ["text"], "passages": ["zebra, Zebras"]}
    assert (
        hit == {"type": "hit", "id": hunt("zebra", site / "a").lines("hit")[0]["id"], "url": site / "a"} | found | route
    )
    ending = {"state": "read", "reason": None, "detail": None, "http_status": 200, "redirect_to": None, "via": "http"}
    assert page == {"type": "page", "url": site / "a", "title": "Test"} | ending | route
    pages = dict.fromkeys(["redirect", "missing", "excluded", "partial", "unread", "queued"], 0) | {"read": 1}
    assert summary | {"seconds": 0} == {
        "type": "summary",
        "hits": 1,
        "pages": pages,
        "reasons": {},
        "complete": True,
        "seconds": 0,
        "left_out": [],
        "near": [],
        "notes": [],
        "offsite": 0,
    }


def test_flags_anywhere_and_keywords_in_every_way(site):
    Path("words").write_bytes(b"\xef\xbb\xbfZebras\r\n\r\nokapi\r\n")
    result = longinus("hunt", "-l", "-e", "zebra", site.url, "--quiet", "-f", "words", "-ws")
    assert (sorted(result.out.split()), result.err) == ([site.url, site / "a"], "")
    assert longinus("hunt", "-l", "--", "-x", site.url).out == site.url + "\n"
    longinus("hunt", "-E", "z.bras", site.url, "-o", "out.jsonl")
    assert json.loads(Path("out.jsonl").read_text().splitlines()[-1])["hits"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Start with a command"),
        (["hnut"], "longinus hunt"),
        (["hunt"], "Give a keyword"),
        (["hunt", "http://127.0.0.1:9/"], "Give a keyword before"),
        (["hunt", "a", "two words"], "not a web address"),
        (["hunt", "a", "./nowhere"], "no folder or file"),
        (["hunt", "a", "127.0.0.1:9", "--dept", "1"], "did you mean --depth"),
        (["hunt", "a", "127.0.0.1:9", "--depth", "deep"], "--depth must be a whole number"),
        (["hunt", "a", "127.0.0.1:9", "--auth", "s3cret"], "USER:PASSWORD."),
        (["hunt", "-E", "(", "127.0.0.1:9"], "not a regular expression"),
        (["hunt", "--query", "a AND", "127.0.0.1:9"], "^"),
        (["hunt", "-f", "none", "127.0.0.1:9"], "keywords file"),
        (["hunt", "a", "127.0.0.1:9", "-o", "no/out"], "Cannot write"),
        (["hunt", "a", "127.0.0.1:9", "--state", "no/s"], "Cannot write"),
        (["hunt", "a", "127.0.0.1:9", "--state", "s", "--watch", "w"], "do not go together"),
        (["hunt", "a", "--search", "http://127.0.0.1:9/"], "127.0.0.1:9"),
        (["resume", "none"], "no saved hunt"),
        (["map"], "Give the URL"),
    ],
)
def test_bad_usage_gets_one_message(arguments, message):
    result = longinus(*arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err and result.err.count("longinus:") == 1 and "s3cret" not in result.err
    assert not list(Path().iterdir())


def test_help_has_examples_and_loads_no_crawler():
    script = "import sys, atexit; atexit.register(lambda: print('urllib3' in sys.modules)); import longinus.__main__"
    shown = subprocess.run([sys.executable, "-c", script, "hunt", "--help"], capture_output=True, text=True).stdout
    assert "examples:" in shown and "exit status:" in shown and shown.endswith("False\n")


def test_a_closed_pipe_ends_the_hunt_quietly(serve):
    site = serve(lambda request: "zebra" + links(f"/{len(request.site.requests)}"))
    arguments = [*LONGINUS, "hunt", "zebra", site.url, "--max-hops", "999999"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("format", ["text", "jsonl", "csv"])
def test_a_pages_control_characters_stay_out_of_the_terminal(serve, format):
    evil = "\x1b]0;x\x07\x9b2J"
    site = serve(
        {"/": Answer(html(f"zebra {evil}" + links("bad"), evil)), "/bad": Answer(bytes(range(2, 30)), "x/\x1b[2J")}
    )
    result = longinus("hunt", "zebra", site.url, "--format", format)
    assert "unread/unsupported" in result.err and not set("\x1b\x07\x9b") & set(result.out + result.err)


@pytest.mark.parametrize("where", ["longinus.run.plan.check_clashes", "longinus.store.results.summary"])
def test_an_internal_value_error_is_not_the_users_mistake(where, site, monkeypatch, capsys):
    monkeypatch.setattr(where, lambda *_: int("ours"))
    with pytest.raises(ValueError, match="ours"):
        main(["hunt", "zebra", site.url])
    monkeypatch.delenv("LONGINUS_DEBUG")
    assert main(["hunt", "zebra", site.url]) == 2
    assert "failed with ValueError" in capsys.readouterr().err


@pytest.mark.parametrize("command", [["map"], ["map", "-l"], ["hunt", "okapi", "-L"]])
def test_rows_that_were_printed_are_not_kept(command, serve, monkeypatch):
    site, kept, close = serve(lambda request: links(*range(30))), [], Reporter.close
    monkeypatch.setattr(Reporter, "close", lambda reporter: (kept.append(reporter), close(reporter)))
    assert main([*command, site / "0", "-o", "rows.csv", "--no-robots", "--no-sitemaps"]) == 0
    assert Path("rows.csv").read_text("utf-8").count(site.url) == 30
    (reporter,) = kept
    assert not reporter.rows and len(getattr(reporter._outputs[0][1]._line, "_seen", ())) <= 1
