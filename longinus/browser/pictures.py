"""Pictures of a page with its hits marked."""

from __future__ import annotations

import base64

from longinus.browser.job import Mark
from longinus.browser.load import Load
from longinus.browser.modules import script


def take_picture(load: Load, mark: Mark) -> bytes:
    """A PNG."""
    load.tab.call("Runtime.evaluate", load.deadline, expression=script("mark", mark=mark))
    return base64.b64decode(load.tab.call("Page.captureScreenshot", load.deadline)["data"])
