"""Pictures of a page with its hits marked."""

from __future__ import annotations

import base64
import json
from importlib.resources import files

from longinus.browser.job import Mark
from longinus.browser.load import Load


def take_picture(load: Load, mark: Mark) -> bytes:
    """A PNG."""
    script = (files("longinus.browser") / "scripts" / "mark.js").read_text("utf-8")
    load.tab.call("Runtime.evaluate", load.deadline, expression=f"(\n{script})(...{json.dumps(mark)})")
    return base64.b64decode(load.tab.call("Page.captureScreenshot", load.deadline)["data"])
