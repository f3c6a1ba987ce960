"""`longinus doctor`: which browser, driver and recogniser a hunt would use, and whether they work."""

from __future__ import annotations

import platform
import time

from longinus.browser.setup.find import Installation, find_installed, given_paths, installed_match, version_of, works
from longinus.browser.setup.install import diagnosis, install
from longinus.cli.arguments import Arguments
from longinus.cli.demo import OLD_NAME, demo_site
from longinus.cli.ocr_setup import install_ocr, try_ocr
from longinus.cli.office_setup import install_office, office_state
from longinus.model import VERSION, LonginusError
from longinus.run.plan import keywords_of, new_plan
from longinus.run.streams import Hunt
from longinus.settings import Settings

_INSTALL = "Run `longinus doctor --install` to get a pair that works."
_BY_HAND = "Install Chrome, Chromium or Edge, and name it and its driver with --browser and --driver."


def doctor(arguments: Arguments) -> int:
    settings = arguments.settings()
    _show("longinus", f"{VERSION}, on Python {platform.python_version()}, {platform.system()} {platform.machine()}")
    if arguments.own["install"]:
        install(settings.browser, settings.driver)
        install_ocr()
        install_office()
    found = _pair_in_use(settings)
    for role, path in (("browser", found.browser), ("driver", found.driver)):
        _show(role, f"{path} ({version_of(path) or 'version unknown'})")
    started = time.monotonic()
    if problem := _try_rendering(found, settings.sandbox):
        advice = _BY_HAND if arguments.own["install"] else _INSTALL
        raise LonginusError(f"{problem if works(found) else diagnosis(found)}\n{advice}")
    _show("rendering", f"works: a page's script was run and its text found, in {time.monotonic() - started:.1f} s")
    _show("office", office_state())
    _show("ocr", try_ocr())
    return 0


def _show(label: str, value: str) -> None:
    print(f"{label:<11}{value}", flush=True)


def _pair_in_use(settings: Settings) -> Installation:
    browser, driver = given_paths(settings.browser, settings.driver)
    if not (found := find_installed(browser, driver)):
        lack = f"no driver for {browser}" if browser else "no browser" if driver else "no browser with a driver"
        raise LonginusError(f"Found {lack}. {_INSTALL}")
    # A hunt, too, turns to another driver when the first does not fit.
    return found if driver or works(found) else installed_match(found) or found


def _try_rendering(found: Installation, sandbox: bool) -> str | None:
    """What went wrong, if anything. With both programs named, nothing is downloaded."""
    settings = Settings(browser=found.browser, driver=found.driver, sandbox=sandbox, depth=0, retries=1, progress=False)
    with demo_site() as url:
        hunt = Hunt(new_plan(keywords_of(OLD_NAME, settings), f"{url}shop.html", settings))
        try:
            if list(hunt):
                return None
        except LonginusError as error:
            return str(error).partition("\n")[0]  # its second line sends the user here
    why = "; ".join(f"{page.reason}: {page.detail}" for page in hunt.summary.problems)
    return f"The browser did not render the test page ({why or 'what its script adds is missing'})."
