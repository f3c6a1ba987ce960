"""Saves and jobs that hold an option which is gone."""

from contextlib import closing
from pathlib import Path

from longinus.server.orders import ORDERS
from longinus.store.jobs import Jobs
from longinus.store.location import parse_location
from longinus.store.open import resume_save
from tests.command import hunt, longinus


def test_a_save_by_seed_is_one_by_site(serve, state):
    hunt("zebra", serve({"/": "zebra"}).url, "--by", "site", "--state", state)
    with closing(resume_save(parse_location(state))) as database:
        database.set("settings", database.get("settings") | {"by": "seed"})
        database.save()
    assert longinus("report", state, "--format", "jsonl").hits == ["/"]
    assert [row["outcome"] for row in longinus("resume", state, "--format", "jsonl").lines("seed")] == ["read"]


def test_a_job_by_seed_is_one_by_site():
    with closing(Jobs(Path("data"))) as jobs:
        for by in ("seed", "passage"):
            jobs.add("hunt", "", {"kind": "hunt", "keywords": ["zebra"], "options": {"by": by}}, by, None)
    with closing(Jobs(Path("data"))) as jobs:
        assert [ORDERS.validate_python(jobs.asked(by)).options.by for by in ("seed", "passage")] == ["site", "passage"]
