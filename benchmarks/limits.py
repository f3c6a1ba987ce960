"""Pages at and past each limit, hunted one at a time under a cap of 4 GB of memory for each process, and 120 s."""

from __future__ import annotations

import gzip
import resource
from collections import Counter
from collections.abc import Iterator
from typing import Any

from benchmarks.measure import longinus
from tests.extract.documents import docx, paragraph
from tests.web_server import Answer, Site, links, moved

MB = 2**20
_PROSE = "<p>" + "Rivers carry silt to the sea. " * 34 + "</p>"


def _cases() -> Iterator[tuple[str, Any, tuple[object, ...]]]:
    yield "A page of 48 MB", {"/": Answer(_PROSE * (48 * MB // len(_PROSE)) + "zebra")}, ()
    yield "A page of 52 MB", {"/": Answer(_PROSE * (52 * MB // len(_PROSE)) + "zebra")}, ()
    yield "1 GB in gzip", {"/": Answer(gzip.compress(b" " * 64 * MB) * 16, headers={"Content-Encoding": "gzip"})}, ()
    yield "HTML 20,000 deep", {"/": "<div>" * 20_000 + "zebra"}, ()
    yield "HTML 2,000,000 deep", {"/": "<div>" * 2_000_000 + "zebra"}, ("--timeout", 10)
    yield "200,000 links on a page", {"/": links(*range(200_000)) + "zebra"}, ("--max-pages", 1)
    table, script = "<table>" + ("<tr>" + "<td>A cell" * 8) * 30_000, "<script>%s</script>"
    yield "A table of 30,000 rows, and a script", {"/": table + script % "document.body.append('zeb' + 'ra')"}, ()
    endless = "for (const kept = []; ; ) kept.push(new Uint8Array(1e7).fill(1))"
    yield "A script that allocates without end", {"/": "zebra" + script % endless}, ()
    yield "A DOCX of 200,000 paragraphs", {"/": Answer(docx(paragraph("silt") * 200_000 + paragraph("zebra")))}, ()
    yield "A DOCX that inflates to 450 MB", {"/": Answer(docx(" " * 450_000_000))}, ()
    yield "A regular expression that backtracks", {"/": "a" * 80 + "!"}, ("-E", "-e", "^(a|aa)+$", "--timeout", 10)
    yield "A server that never answers", {"/": lambda request: request.hang()}, ("--timeout", 10, "--retries", 0)
    yield "Redirects without end", lambda request: moved(f"/{len(request.site.requests)}"), ()
    yield "Links without end", lambda request: links(f"/{len(request.site.requests)}"), ()
    yield "10,100 queries of one path", {"/": links(*(f"p?{n}" for n in range(10_100))), "/p": ""}, ()


def main() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (4096 * MB, 4096 * MB))
    print("| Input | Ends as | Hits | Seconds | Peak memory, MB |\n|---|---|---|---|---|")
    for name, pages, flags in _cases():
        site = Site(pages)
        result = longinus("hunt", "-e", "zebra", site.url, "--no-robots", *flags, limit=120)
        site.close()
        ends = Counter("/".join(filter(None, (page["state"], page["reason"]))) for page in result.lines("page"))
        shown = ", ".join(f"{count:,} `{end}`".removeprefix("1 ") for end, count in ends.items())
        memory = f"{result.peak_mb:.0f}" if result.peak_mb else "not sampled"
        print(f"| {name} | {shown} | {len(result.lines('hit'))} | {result.seconds:.1f} | {memory} |", flush=True)


if __name__ == "__main__":
    main()
