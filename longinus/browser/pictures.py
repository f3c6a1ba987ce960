"""Pictures of a page with its hits marked."""

from __future__ import annotations

import base64
import json
from importlib.resources import files

from longinus.browser.load import Load


def take_pictures(load: Load) -> list[bytes]:
    """One PNG for each of the job's marks."""
    if not load.job.marks:
        return []
    mark = (files("longinus.browser") / "scripts" / "mark.js").read_text("utf-8")
    pictures = []
    for arguments in load.job.marks:
        load.tab.call("Runtime.evaluate", load.deadline, expression=f"(\n{mark})(...{json.dumps(arguments)})")
        pictures.append(base64.b64decode(load.tab.call("Page.captureScreenshot", load.deadline)["data"]))
    return pictures
