"""SARIF and JUnit, held against their own schemas."""

import json
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
import xmlschema

import longinus as api
from longinus.report.ci.sources import SourceFile
from tests.command import longinus
from tests.report.hunts import CONTROLS, MadeUp, split
from tests.web_server import links

SCHEMAS = Path(__file__).with_name("schemas")
BOTH = ("-o", "out.sarif", "-o", "out.xml")


def sarif(name="out.sarif"):
    log = json.loads(Path(name).read_text("utf-8"))
    jsonschema.validate(log, json.loads((SCHEMAS / "sarif-2.1.0-rtm.5.json").read_text("utf-8")))
    (run,) = log["runs"]
    assert {each["ruleId"] for each in run["results"]} == {each["id"] for each in run["tool"]["driver"]["rules"]}
    return run


def results(name="out.sarif"):
    """The rule, level, file and line of each."""
    found = []
    for each in sarif(name)["results"]:
        place = each["locations"][0]["physicalLocation"]
        line = place.get("region", {}).get("startLine")
        found.append((each["ruleId"], each["level"], place["artifactLocation"]["uri"], line))
    return sorted(found, key=str)


def cases():
    """The outcome and the name of each that did not pass."""
    xmlschema.validate("out.xml", SCHEMAS / "junit-10.xsd")
    suite = ElementTree.parse("out.xml").find("testsuite")
    counted = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    assert all(int(suite.get(name)) == len(suite.findall(path)) for name, path in counted.items())
    return sorted((case[0].tag, case.get("name")) for case in suite if case[0].tag != "system-out")


def build(files):
    for name, text in files.items():
        Path("public", name).parent.mkdir(parents=True, exist_ok=True)
        Path("public", name).write_text(text, "utf-8")


@pytest.mark.parametrize(
    ("source", "passage", "lines"),
    [
        ("<p>One\n<p>We were\n  Acme once", "We were «Acme» once", [3]),
        ("<p>One\r\n<p>Two\r<p>Acme", "«Acme»", [3]),
        ("<!-- Acme\n-->\n<a\nhref='/Acme'\n>Acme</a>", "«Acme»", [5]),
        ("<p>Ask <b>Acme</b> now\n<li>Acme</li>\n<li>Acme</li>", "«Acme»", [2, 3]),
        ("<p>formerly Acme\n<p>Buy from Acme", "Buy from «Acme»", [2]),
        ("\n<p>Caf&eacute; <i>Ac</i>&shy;me&nbsp;&amp; Co", "Café «Acme» & Co", [2]),
        ("<p>Acme and\nmore Acme", "«Acme» and more «Acme»", [1, 2]),
        ("<p>A long way\nto Acme\nand back again", "…way to «Acme» and back…", [2]),
        ("<p>Not Acme\n<img title='a > b'\n alt=\"Acme\">", "«Acme»", [3]),
        ("<p>Hello\n<script>\nshow('Call Acme now')</script>", "Call «Acme» now", [3]),
        ("<p>Acme\n<p>It is <span id=now></span> at Acme in Springfield", "It is noon at «Acme» in Springfield", [2]),
        ("# Notes\n\n1 < 2, says Acme\n", "1 < 2, says «Acme»", [3]),
        ("<p>\n弊社は\nアクメです", "弊社は«アクメ»です", [3]),
        ("<p>formerly Acme<script src=news.js></script>", "A script wrote «Acme» here", []),
        ("<p>Nothing", "«»Nothing", []),
    ],
)
def test_the_lines_of_a_passage(source, passage, lines):
    (text,), (marks,) = split([passage])
    assert SourceFile(source).lines_of(text, marks) == lines


@pytest.mark.parametrize("base", [(), ("--base", "https://example.com/docs/")])
def test_a_folder_hunt_names_files_and_lines_and_so_do_report_and_grep(base):
    many = "".join(f"<p>Line {number} has Acme.\n" for number in range(1, 6))
    build({"index.html": f"<html>{many}", "a b/é#.html": "<h1>Globex</h1>\n<p>Acme", "broken.pdf": "%PDF-1.4 cut"})
    expected = [
        ("found/Acme", "error", "public/a%20b/%C3%A9%23.html", 2),
        *(("found/Acme", "error", "public/index.html", line) for line in range(1, 6)),
        ("not-read", "error", "public/broken.pdf", None),
    ]
    assert longinus("hunt", "Acme", "./public", *base, "--state", "s", "--expect-none", *BOTH).status == 1
    assert results() == expected
    assert sarif()["invocations"][0]["executionSuccessful"] is False
    assert [outcome for outcome, _ in cases()] == ["error"] * 2 + ["failure"] * 6
    assert ("failure", "public/index.html:5: Found “Acme”: Line 5 has Acme.") in cases()
    longinus("report", "s", "--by", "passage", "-o", "again.sarif.json")
    assert results("again.sarif.json") == expected
    Path("out.sarif").write_text(longinus("grep", "Globex", "s", "--format", "sarif").out)
    assert results() == [("found/Globex", "error", "public/a%20b/%C3%A9%23.html", 1), expected[-1]]


def test_a_clean_folder_passes_and_may_hold_the_earlier_results():
    build({"index.html": "<p>Acme"})
    inside = ("-o", "public/out.sarif", "-o", "public/out.xml")
    assert longinus("hunt", "Acme", "./public", "--expect-none", *inside).status == 1
    build({"index.html": "<p>Globex"})
    assert longinus("hunt", "Acme", "./public", "--expect-none", *inside, *BOTH).status == 0
    assert results() == cases() == []
    assert sarif()["invocations"][0]["executionSuccessful"] is True


def test_a_watch_has_only_its_news_and_a_report_of_it_has_all():
    for text, lines in [("<p>Old Acme", [1]), ("<p>Old Acme\n<p>New Acme", [2])]:
        build({"index.html": text})
        longinus("hunt", "Acme", "./public", "--watch", "w", *BOTH)
        assert [line for *_, line in results()] == lines
    longinus("report", "w", *BOTH)
    assert [line for *_, line in results()] == [1, 2]


def test_pages_that_lack_the_words_and_near_misses():
    build({"index.html": "<p>Privacy", "bare.html": "<p>Hello <a href='/Acme'>there</a>"})
    longinus("hunt", "Privacy", "./public", "-L", *BOTH)
    assert results() == [("lacking", "error", "public/bare.html", None)]
    assert cases() == [("failure", "public/bare.html: The page does not have “Privacy”")]
    longinus("hunt", "Acme", "./public", *BOTH)
    assert results() == [("near-miss", "warning", "public/bare.html", None)]
    assert [outcome for outcome, _ in cases()] == ["skipped"]


def test_from_python_a_site_is_named_by_address_and_a_stopped_hunt_does_not_pass(serve):
    site = serve({"/": "Acme" + links("a?b[]=|", "c"), "/a?b[]=|": "Acme too", "/c": "Other words"})
    list(api.hunt("Acme", site.url, output="out.sarif"))
    assert [uri for _, _, uri, _ in results()] == [site.url, f"{site.url}a?b%5B%5D=%7C"]
    list(api.hunt("Globex", site.url, max_pages=1, output="out.xml"))
    assert cases() == [("error", "The hunt is complete")]


def test_a_pages_text_stays_text():
    made = MadeUp()
    made.page("", f"]]></failure> [here](http://x/) {{0}} \uffff{CONTROLS[:-1]} «zebra»")
    made.write(output="out.sarif")
    made.write(output="out.xml")
    assert "[here] (http://x/) {{0}}" in sarif()["results"][0]["message"]["text"]
    assert "]]></failure>" in cases()[0][1]


@pytest.mark.parametrize("arguments", [("map", "-o", "out.xml"), ("hunt", "Acme", "-l", "-o", "out.sarif")])
def test_what_they_cannot_hold_is_refused(arguments):
    build({"index.html": "<p>Acme"})
    done = longinus(*arguments, "./public")
    assert (done.status, "ame the output" in done.err) == (2, True)
