"""Get a browser and its driver onto this machine, for `longinus doctor --install`."""

from __future__ import annotations

import logging
import os
import platform
import shutil
import subprocess

from longinus.browser.setup.find import (
    Installation,
    fetch_both,
    find_browser,
    find_installed,
    given_paths,
    matching_driver,
    version_of,
    works,
)
from longinus.model import LonginusError

log = logging.getLogger("longinus")

APT_SECONDS = 1800
_DEBIAN_HELPERS = ("chromium-driver", "chromium-sandbox")  # the sandbox is for where user namespaces are denied

# What a downloaded Chrome and its driver link to. Ubuntu 24.04 renamed some of them, adding `t64`.
_RENAMED = ("libasound2", "libatk-bridge2.0-0", "libatk1.0-0", "libatspi2.0-0", "libcups2", "libglib2.0-0")
_LIBRARIES = (
    *(f"{name}t64 | {name}" for name in _RENAMED),
    *("fonts-liberation", "libcairo2", "libdbus-1-3", "libdrm2", "libexpat1", "libgbm1", "libnspr4", "libnss3"),
    *("libpango-1.0-0", "libudev1", "libx11-6", "libxcb1", "libxcomposite1", "libxdamage1", "libxext6"),
    *("libxfixes3", "libxkbcommon0", "libxrandr2"),
)


def install(browser: str | None = None, driver: str | None = None) -> None:
    """Leave a browser and driver that work together, or raise a `LonginusError`. Does nothing if they are there."""
    browser, driver = given_paths(browser, driver)
    if _ready(browser, driver):
        return
    chosen = bool(browser or driver)  # another browser would be no use to someone who has named theirs
    family = "" if chosen else _family()
    if family == "debian":
        apt("update")  # one dead source fails this, while the others serve
        for package in ("chromium-headless-shell", "chromium"):
            if apt("install", "-y", "--no-install-recommends", package, *_DEBIAN_HELPERS) and _ready():
                return
    elif family == "ubuntu":  # its chromium package only installs a snap, which does not run in a container
        apt("update")
        apt("satisfy", "-y", "--no-install-recommends", ", ".join(_LIBRARIES))

    had_pair = find_installed(browser, driver) is not None
    found = find_browser(browser, driver)
    if not works(found) and had_pair and not driver:
        found = matching_driver(found) or (found if chosen else fetch_both())
    if not works(found):
        raise LonginusError(diagnosis(found))


def _ready(browser: str | None = None, driver: str | None = None) -> bool:
    found = find_installed(browser, driver)
    return found is not None and works(found)


def _family() -> str:
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        return ""
    names = f"{release.get('ID', '')} {release.get('ID_LIKE', '')}".split()
    return "ubuntu" if "ubuntu" in names else "debian" if "debian" in names else ""


def apt(*arguments: str) -> bool:
    """Run apt-get where the user can see it, and type a password for sudo."""
    if not (program := shutil.which("apt-get")):
        return False
    command = [program, "-o", "DPkg::Lock::Timeout=120", *arguments]  # a fresh machine is often busy updating itself
    if os.geteuid() != 0:
        if not (sudo := shutil.which("sudo")):
            log.warning("Skipping `apt-get %s`: it needs root, and there is no sudo.", arguments[0])
            return False
        command = [sudo, "DEBIAN_FRONTEND=noninteractive", *command]
    log.warning("Running: %s", " ".join(command))
    try:
        # Its output is progress, which belongs on stderr.
        done = subprocess.run(
            command, stdout=2, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}, timeout=APT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        log.warning("apt-get did not finish: %s", error)
        return False
    return done.returncode == 0


def diagnosis(found: Installation) -> str:
    """Why a pair does not work."""
    versions = {path: version_of(path) for path in (found.browser, found.driver)}
    for path, version in versions.items():
        if not version:
            return (
                f"{path} does not run. Run it with --version to see why: most often a shared library is missing. "
                "Install that, or Chromium and its driver from your system's packages."
            )
    return (
        f"The browser {found.browser} is version {versions[found.browser]}, but the driver {found.driver} is "
        f"{versions[found.driver]}. Set LONGINUS_DRIVER to a driver of the browser's version, "
        "or unset LONGINUS_BROWSER and LONGINUS_DRIVER and try again."
    )
