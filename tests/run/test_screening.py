"""--by site."""

import csv
import io
from pathlib import Path

from longinus.cli import main
from tests.web_server import Answer, html, links

PARKED = "<h1>This domain is for sale!</h1><p>Buy this domain. It is parked free of charge.</p>"


def test_each_site_says_which_it_was_and_why_it_is_not_complete(serve, state, capsys):
    pages = {
        ("read", "", "true"): {"/": "zebra"},
        ("read", "http-error", "false"): {"/": links("a"), "/a": Answer(status=500)},
        ("read", "max-pages-per-seed", "false"): {"/": links("a", "b", "c"), "/a": "a", "/b": "b", "/c": "c"},
        ("parked", "parked", "false"): {"/": Answer(html(PARKED, "Domain for sale"))},
        ("down", "http-error", "false"): {"/": Answer(status=500)},
        ("blocked", "blocked", "false"): {"/": Answer(status=403)},
        ("blocked", "robots", "false"): {"/robots.txt": Answer("User-agent: *\nDisallow: /", "text/plain")},
        ("missing", "missing", "false"): {},
    }
    urls = [f"http://firm{number}.localhost:{serve(each).port}/" for number, each in enumerate(pages.values())]
    Path("a.csv").write_text("\n".join(["url", *urls, "n/a"]))
    flags = f"--seeds a.csv --by site --retries 0 --max-pages-per-seed 2 --state {state}"
    assert main(["hunt", "zebra", "http://127.0.0.1:9/", *flags.split()]) == 0
    out, err = capsys.readouterr()
    assert [(row["outcome"], row["reason"], row["complete"]) for row in csv.DictReader(io.StringIO(out))] == [
        *pages,
        ("no address", "no address", "false"),
        ("down", "network", "false"),
    ]
    assert "Sites: 3 read, 2 down, 2 blocked, 1 parked, 1 missing, 1 no address." in err
