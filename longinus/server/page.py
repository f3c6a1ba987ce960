"""Puts the files of `web/` together as the one page at `/`."""

from __future__ import annotations

from importlib.resources import files

import Stemmer

from longinus.report.document import csp_hash
from longinus.server.options import SITE_FRAME

# Each may use the names of the others.
_SCRIPTS = ("base", "words", "options", "form", "rows", "listing", "hunt", "main")


def page_and_policy() -> tuple[str, str]:
    """The page, and its Content-Security-Policy."""
    folder = files("longinus.server") / "web"
    page, style = ((folder / name).read_text("utf-8") for name in ("page.html", "page.css"))
    script = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    # A report that the page has fetched with the token opens as a blob, which is held to the page's policy.
    theirs = [(files("longinus.report") / f"report.{each}").read_text("utf-8") for each in ("css", "js")]
    styles, scripts = (" ".join(map(csp_hash, sources)) for sources in zip((style, script), theirs, strict=True))
    policy = (
        f"default-src 'none'; style-src {styles}; script-src {scripts}; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    languages = (each for each in Stemmer.algorithms() if "porter" not in each)
    page = page.replace(
        "<!-- languages -->", "".join(f'<option value="{each}">in {each.title()}' for each in languages)
    )
    page = page.replace("<!-- frame -->", SITE_FRAME)
    return page.replace("/* style */", style).replace("/* script */", script), policy
