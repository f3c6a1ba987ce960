"""A list of sites that a client has uploaded. It is read as a `--seeds` file is."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel, Field

from longinus import urls
from longinus.model import UsageError
from longinus.report.lines import printable
from longinus.seeds.sheet import Sheet, read_sheet
from longinus.server.heard import hearing
from longinus.store.jobs import Jobs

MOST_SITES = 10_000
_SHOWN = 5


class SiteList(BaseModel):
    id: str = Field(description="for the `site_list` of a hunt")
    name: str = Field(description="empty for one that is no file")
    sites: int = Field(description="how many of its rows have an address")
    first: list[str] = Field(description="the first few addresses")
    warnings: list[str] = Field(description="such as the rows that cannot be hunted")
    unusable: list[str] = Field(description="what the first few of those rows say")


def read_list(name: str, content: bytes) -> Sheet:
    called = f"list {name}".strip()
    with TemporaryDirectory(prefix="longinus-") as folder:
        path = Path(folder, "list.csv" if name.lower().endswith((".csv", ".tsv")) else "list")
        path.write_bytes(content)
        sheet = read_sheet(str(path), called)
    if len(sheet.rows) > MOST_SITES:
        raise UsageError(f"The {called} has {len(sheet.rows):,} rows, and a hunt takes {MOST_SITES:,}. Split the list.")
    if any(row.seed and urls.split(row.seed.url).userinfo for row in sheet.rows):
        raise UsageError(f"An address in the {called} holds a password, which the server would keep. Take it out.")
    return sheet


def add_list(jobs: Jobs, name: str, content: bytes) -> SiteList:
    """A list that cannot be read is not kept."""
    name, warnings = printable(name), list[str]()
    with hearing(warnings.append):
        rows = read_list(name, content).rows
    found = [row.seed.url for row in rows if row.seed]
    unusable = [" · ".join(filter(None, row.cells)) for row in rows if not row.seed]
    return SiteList(
        id=jobs.add_list(name, content),
        name=name,
        sites=len(found),
        first=found[:_SHOWN],
        warnings=[printable(each[:600]) for each in warnings],
        unusable=[printable(each[:200]) for each in unusable[:_SHOWN]],
    )


def kept_list(jobs: Jobs, list_id: str) -> tuple[str, bytes]:
    if not (kept := jobs.get_list(list_id)):
        raise UsageError("The server no longer has that list of sites. Upload it again.")
    return kept
