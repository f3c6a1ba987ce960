"""How many planted names a hunt finds in generated scans, and how two engines compare.

python -m benchmarks.ocr hunt [SEED]        100 scans; another seed gives other scans and other names
python -m benchmarks.ocr engines [PAGES]    needs `pip install rapidocr onnxruntime`
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from benchmarks.measure import LONGINUS
from benchmarks.scans import PLANTED, names, scan
from longinus.extract.documents.blocks import Picture
from longinus.extract.ocr import prepare, tesseract


def planted(page, every):
    return every[page * PLANTED : (page + 1) * PLANTED]


def cpu():
    """Seconds of this process, and of all that it has started and seen end."""
    return sum(os.times()[:4])


def hunt(seed=0, pages=100):
    every = names(2 * pages * PLANTED, int(seed))  # the second half is on no page
    with tempfile.TemporaryDirectory() as folder:
        for page in range(pages):
            Path(folder, f"{page}.pdf").write_bytes(scan(int(seed) * 1000 + page, planted(page, every)).pdf)
        keywords = [part for name in every for part in ("-e", name)]
        command = [*LONGINUS, "hunt", *keywords, folder, "--timeout", "600", "--format", "jsonl", "--quiet"]
        started, before = time.monotonic(), cpu()
        lines = list(map(json.loads, subprocess.run(command, stdout=subprocess.PIPE).stdout.splitlines()))
        seconds, spent = time.monotonic() - started, cpu() - before
    hits = {(int(Path(line["url"]).stem), line["keyword"]) for line in lines if line["type"] == "hit"}
    partial = {int(Path(line["url"]).stem) for line in lines if line["type"] == "page" and line["state"] != "read"}
    wanted = {(page, name) for page in range(pages) for name in planted(page, every)}
    print(f"found {len(hits & wanted)} of {len(wanted)}; {len(partial)} pages are partial: {sorted(partial)}")
    print("missed on a partial page:", sorted(each for each in wanted - hits if each[0] in partial))
    print("missed on a page that was called read:", sorted(each for each in wanted - hits if each[0] not in partial))
    print(
        f"false hits, of {len(every)} keywords on each page:",
        [(*each, planted(each[0], every)) for each in sorted(hits - wanted)],
    )
    print(f"{spent / pages:.1f} CPU seconds a page, {pages / seconds:.2f} pages a second")


def engines(pages=10):
    """Both get the same levelled picture and one thread. No slip is forgiven."""
    from rapidocr import RapidOCR

    pages = int(pages)
    rapid = RapidOCR(params={"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": 1})
    readers = {
        "Tesseract": lambda image: [
            word.text for line in tesseract.lines_in(prepare.as_file(image), ["eng"], False) for word in line
        ],
        "RapidOCR": lambda image: rapid(image.convert("RGB")).txts or (),
    }
    every = names(pages * PLANTED, 0)
    totals = {name: [0, 0, 0, 0.0] for name in readers}
    for page in range(pages):
        made = scan(page, planted(page, every))
        image = prepare.cleaned(next(prepare.pictures_of(Picture(made.pdf, page=0))))
        phrases = [f" {first} {second} " for first, second in pairwise(made.words)]
        for name, read in readers.items():
            before = cpu()
            text = f" {' '.join(read(image))} "
            found = sum(each in text for each in planted(page, every)), sum(each in text for each in phrases)
            totals[name] = [a + b for a, b in zip(totals[name], (*found, len(phrases), cpu() - before), strict=True)]
    for name, (found, pairs, of, spent) in totals.items():
        print(f"| {name} | {found} of {pages * PLANTED} | {pairs / of:.1%} | {spent / pages:.1f} |")


if __name__ == "__main__":
    {"hunt": hunt, "engines": engines}[sys.argv[1]](*sys.argv[2:])
