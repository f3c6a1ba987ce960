"""What the answers cost as they grow: python -m benchmarks.answers NAME, where NAME is one of the functions here."""

from __future__ import annotations

import csv
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.measure import LONGINUS
from benchmarks.sites import WORD, Server
from longinus.model import Match
from longinus.query.keywords import Keyword
from longinus.settings import Settings
from longinus.store import matches
from longinus.store.database import Database
from longinus.store.metadata import Metadata
from longinus.store.open import create_save

SITE = "https://blog.example/"
LISTED = 9  # posts to a list
# A child's peak memory starts at its parent's, so a small process starts the command.
_TIMER = """import os, sys
usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2]
print(f"{usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss / 1024:.0f}")"""


def _cost(*arguments: object) -> str:
    """Of the command's own process, so that other work on the machine hardly counts."""
    command = [sys.executable, "-c", _TIMER, *LONGINUS, *map(str, arguments), "--quiet"]
    return subprocess.check_output(command, text=True).strip()


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _blog(database: Database, pages: int) -> None:
    """Every page has the word in its title and footer. A post has a passage of its own, which one list quotes."""
    Metadata("blog", Settings(), (Keyword(WORD),), (), (), None).write(database)
    database.execute("INSERT INTO seeds (id, given, url, origin, links_left) VALUES (1, ?1, ?1, 0, 9)", (SITE,))
    menu = [f"l{SITE}menu-{number}" for number in range(40)]

    def own(post: int) -> str:
        return f"On day {post} of our trip we saw a {WORD} by the river, and it saw us too."

    for number in range(pages):
        posts = [] if number % (LISTED + 1) else range(number + 1, number + 1 + LISTED)
        url, title = f"{SITE}{'tag/' if posts else 'day-'}{number}", f"Day {number} | The {WORD} blog"
        texts = [title, *([f"We left early. {own(post)[:-8]} […]" for post in posts] or [own(number)]), f"© {WORD} Ltd"]
        database.execute(
            "INSERT INTO urls (id, url, host, state, title, hops, depth, seed_id, rank, admitted, inside, found_at) "
            "VALUES (?, ?, 'blog.example', 'read', ?, 1, 1, 1, 0, 1, 1, 0)",
            (number + 1, url, title),
        )
        database.put("links", number + 1, "\n".join([*menu, *(f"l{SITE}day-{post}" for post in posts)]), True)
        marks = tuple((text.index(WORD), text.index(WORD) + len(WORD)) for text in texts)
        matches.add_hit(database, number + 1, Match(0, len(texts), tuple(texts), marks), delivered=1)


def passages(sizes: tuple[int, ...] = (10_000, 100_000)) -> None:
    """`longinus report --by passage` on the save of a made-up blog. Every row must be right."""
    print("| Hits | Rows | Output | CPU, s | Peak MB |\n|---|---|---|---|---|")
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            save = Path(folder, "save")
            with closing(create_save(save, lambda database, size=size: _blog(database, size))):
                pass
            for name in ("out.csv", "out.xlsx", "out.html"):
                cost = _cost("report", save, "--by", "passage", "-o", Path(folder, name))
                rows = _rows(Path(folder, "out.csv"))
                print(f"| {size:,} | {len(rows):,} | {Path(name).suffix} | {cost} |", flush=True)
            wide, own = rows[:2], rows[2:]
            right = all(
                row["pages"] == "2" and f"day {row['url'].partition('day-')[2]} " in row["passage"] for row in own
            )
            if not right or len(own) != size * LISTED // (LISTED + 1) or {row["pages"] for row in wide} != {str(size)}:
                sys.exit("Some rows are wrong.")


def sites(sizes: tuple[int, ...] = (1_000, 10_000)) -> None:
    """`--by site` on a list of sites of one page. Each name under .localhost is a site of its own."""
    print("| Sites | CPU, s | Peak MB |\n|---|---|---|")
    with Server("static", 10) as server, tempfile.TemporaryDirectory() as folder:
        seeds, out = Path(folder, "seeds.txt"), Path(folder, "out.csv")
        for size in sizes:
            seeds.write_text("".join(f"http://firm{number}.localhost:{server.port}/0\n" for number in range(size)))
            cost = _cost("hunt", WORD, "--seeds", seeds, "--depth", 0, "--by", "site", "-o", out)
            print(f"| {size:,} | {cost} |", flush=True)
            if [row["outcome"] for row in _rows(out)] != ["read"] * size:
                sys.exit("Some rows are wrong.")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        {each.__name__: each for each in (passages, sites)}[name]()
