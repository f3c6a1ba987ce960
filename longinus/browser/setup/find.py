"""Find a browser and the driver that goes with it, fetching what is missing."""

from __future__ import annotations

import json
import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from longinus.model import LonginusError

log = logging.getLogger("longinus")

DRIVER_SECONDS = 120
BOTH_SECONDS = 300

ADVICE = "Run `longinus doctor --install`, or name a browser and its driver with --browser and --driver."
NEEDS_A_WINDOW = "To sign in you need one with a window: install Chrome, Chromium or Edge, or name it with --browser."

# Best first. The headless shell is about twice as fast as a full browser.
_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
# For each: its commands, its macOS application, and its place under one of Windows's program folders.
_BROWSERS = (
    (("google-chrome", "google-chrome-stable", "chrome"), "Google Chrome", "Google/Chrome/Application/chrome.exe"),
    (("chromium", "chromium-browser"), "Chromium", "Chromium/Application/chrome.exe"),
    (("microsoft-edge", "microsoft-edge-stable", "msedge"), "Microsoft Edge", "Microsoft/Edge/Application/msedge.exe"),
)
# Searched after PATH, which is short under cron and in programs started from a desktop.
_FOLDERS = (
    "/usr/bin",
    "/usr/local/bin",
    "/opt/homebrew/bin",
    "/opt/google/chrome",
    "/opt/microsoft/msedge",
    "/usr/lib/chromium",
    "/snap/bin",
)
_APPLICATIONS = ("/Applications", "~/Applications")
_SNAP = "/snap"
_VERSION = re.compile(r"\d+\.\d+\.\d+\.\d+")

# This runs in a process of its own, because webdriver-manager has no timeout, and its import loads any `.env` file
# into the environment. Left to itself it would also look for another browser than ours, so it is told the version.
_FETCH_DRIVER = """
import sys
from webdriver_manager.chrome import ChromeDriverManager
from webdriver_manager.core.driver_cache import DriverCacheManager
from webdriver_manager.core.os_manager import OperationSystemManager
from webdriver_manager.microsoft import EdgeChromiumDriverManager

kind, version, folder = sys.argv[1:]
system = OperationSystemManager()
system.get_browser_version_from_os = lambda browser_type=None: version
manager = EdgeChromiumDriverManager if kind == "edge" else ChromeDriverManager
cache = DriverCacheManager(root_dir=folder, os_system_manager=system)
print(manager(cache_manager=cache, os_system_manager=system).install())
"""


@dataclass(frozen=True)
class Installation:
    """The paths of a browser and of its driver."""

    browser: str
    driver: str

    @property
    def is_edge(self) -> bool:
        return _is_edge(self.browser) or _is_edge(self.driver)


def find_browser(browser: str | None = None, driver: str | None = None) -> Installation:
    """The pair that was given, else an installed one, else a downloaded one.

    An installed pair is taken on trust, since asking for versions would slow every start. If it does not launch,
    try `matching_driver`.
    """
    if found := find_installed(browser, driver):
        return found
    browser, driver = given_paths(browser, driver)
    if driver:
        raise LonginusError(f"Found no browser for the driver {driver}. {ADVICE}")
    if browser:
        return _fetch_driver(browser)
    if browser := next(_browsers(), None):
        try:
            return _fetch_driver(browser)
        except LonginusError as error:
            log.info("%s", error)
    return fetch_both()


def find_installed(browser: str | None = None, driver: str | None = None) -> Installation | None:
    """As `find_browser`, but it runs no program and downloads nothing."""
    browser, driver = given_paths(browser, driver)
    if browser and driver:
        return Installation(browser, driver)
    if driver:
        fitting = (found for found in _browsers(os.path.dirname(driver)) if _is_edge(found) == _is_edge(driver))
        return next((Installation(found, driver) for found in fitting), None)
    for candidate in [browser] if browser else _browsers():
        if found := next(_drivers(candidate), None):
            return Installation(candidate, found)
    return None


def find_with_window(browser: str | None = None) -> str:
    """The browser that was given, or else an installed one that is no headless shell."""
    if given := _given("browser", browser):
        return given
    whole = (found for found in _browsers() if not os.path.basename(found).startswith(_SHELLS))
    if not (found := next(whole, None)):
        raise LonginusError(f"Found no browser, or only a headless shell. {NEEDS_A_WINDOW}")
    return found


def given_paths(browser: str | None = None, driver: str | None = None) -> tuple[str | None, str | None]:
    """The browser and driver that the user named, as arguments or in the environment, once they are checked."""
    return _given("browser", browser), _given("driver", driver)


def matching_driver(installation: Installation) -> Installation | None:
    """The same browser with another driver, of its own version: installed, else downloaded. Later runs get it too."""
    if not version_of(installation.browser):
        return None
    try:
        return installed_match(installation) or _fetch_driver(installation.browser)
    except LonginusError as error:
        log.warning("%s", error)
        return None


def installed_match(installation: Installation) -> Installation | None:
    """As `matching_driver`, but it downloads nothing."""
    browser = installation.browser
    wanted = _major(version_of(browser))
    for driver in dict.fromkeys(_drivers(browser)) if wanted else ():
        if driver != installation.driver and _major(version_of(driver)) == wanted:
            _remember({browser: driver})
            return Installation(browser, driver)
    return None


def works(installation: Installation) -> bool:
    """Whether both programs run, and are of one major version."""
    major = _major(version_of(installation.browser))
    return major is not None and major == _major(version_of(installation.driver))


def version_of(path: str) -> str | None:
    """The version of a browser or driver, such as `131.0.6778.85`. None if it does not run or does not say."""
    program = Path(path)
    if program.name.lower() in ("chrome.exe", "msedge.exe"):
        # On Windows `--version` opens a window and prints nothing, but a folder or manifest beside it is named so.
        versions = [match[0] for near in program.parent.glob("*.*.*.*") if (match := _VERSION.match(near.name))]
        # While an update waits for a restart, its folder is there too, and its program has a name of its own.
        pick = min if program.with_name(f"new_{program.name}").exists() else max
        return pick(versions, key=lambda version: [int(part) for part in version.split(".")], default=None)
    try:
        match = _VERSION.search(_run([path, "--version"], 15).stdout)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return match[0] if match else None


def fetch_both() -> Installation:
    """Have Selenium Manager download Chrome for Testing and its driver."""
    from selenium.common import WebDriverException
    from selenium.webdriver.common.selenium_manager import SeleniumManager

    log.warning("Downloading Chrome and its driver. This is done once, and may take a few minutes.")
    options = ["--browser", "chrome", "--force-browser-download", "--skip-driver-in-path", "--output", "json"]
    try:
        # Selenium's own way to run it has no deadline.
        done = _run([str(SeleniumManager._get_binary()), *options], BOTH_SECONDS, SE_AVOID_STATS="true")
        result = json.loads(done.stdout)["result"] if done.stdout.strip() else {}
        found = Installation(result.get("browser_path") or "", result.get("driver_path") or "")
        if not done.returncode and _runnable(found.browser) and _runnable(found.driver):
            _remember({"downloaded": found.browser, found.browser: found.driver})
            return found
        why = _last_line(result.get("message") or done.stderr)
    except subprocess.TimeoutExpired:
        why = f"not done after {BOTH_SECONDS} s"
    except (OSError, ValueError, KeyError, WebDriverException) as error:
        why = _last_line(str(error))
    raise LonginusError(f"Found no browser with a driver, and could not download them ({why}). {ADVICE}")


def _fetch_driver(browser: str) -> Installation:
    """Have webdriver-manager download the driver for this browser's version."""
    if not (version := version_of(browser)):
        raise LonginusError(f"{browser} has no driver, and does not tell its version as Chrome or Edge would. {ADVICE}")
    log.warning("Downloading the driver for %s %s.", browser, version)
    folder = None
    try:
        _cache().mkdir(parents=True, exist_ok=True)
        # A new folder each time: an interrupted download leaves a lock behind, which would stop every later one.
        folder = tempfile.mkdtemp(prefix=f"driver-{version}-", dir=_cache())
        command = [sys.executable, "-c", _FETCH_DRIVER, "edge" if _is_edge(browser) else "chrome", version, folder]
        done = _run(command, DRIVER_SECONDS, folder, WDM_LOCAL="false")
        driver = _last_line(done.stdout)
        if not done.returncode and _major(version_of(driver)) == _major(version):
            _remember({browser: driver})
            return Installation(browser, driver)
        why = _last_line(done.stderr) if done.returncode else "what came does not run here, or is another version"
    except subprocess.TimeoutExpired:
        why = f"not done after {DRIVER_SECONDS} s"
    except OSError as error:
        why = str(error)
    if folder:
        shutil.rmtree(folder, ignore_errors=True)
    raise LonginusError(f"Could not download the driver for {browser} {version} ({why}). {ADVICE}")


def _given(kind: str, argument: str | None) -> str | None:
    variable = f"LONGINUS_{kind.upper()}"
    if not (given := argument or os.environ.get(variable)):
        return None
    path = os.path.expanduser(given)
    if path.rstrip("/").endswith(".app"):
        path = _inside_app(path)
    if found := path if _runnable(path) else shutil.which(path):
        return os.path.abspath(found)  # not resolved: a snap's symlink works only under its own name
    fault = "is a folder" if os.path.isdir(path) else "is not executable" if os.path.exists(path) else "does not exist"
    source = f"--{kind}" if argument else variable
    raise LonginusError(
        f"The {kind} {given} (from {source}) {fault}. "
        f"Give the path of the program, or leave {source} out and run `longinus doctor --install`."
    )


def _browsers(*first: str) -> Iterator[str]:
    """The browsers on this machine, best first, and those in the `first` folders before all."""
    for folder in first:
        for name in (*_SHELLS, *(name for names, _, _ in _BROWSERS for name in names)):
            yield from _programs(name, [folder])
    folders = _folders()
    for name in _SHELLS:
        yield from _programs(name, folders)
    # It was downloaded because the full browsers below were missing or did not work.
    if _runnable(downloaded := _remembered().get("downloaded", "")):
        yield downloaded
    for names, app, windows in _BROWSERS:
        for name in names:
            yield from map(_inside_snap, _programs(name, folders))
        places = [_inside_app(os.path.expanduser(f"{folder}/{app}.app")) for folder in _APPLICATIONS]
        roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
        yield from filter(_runnable, places + [str(Path(root, windows)) for root in roots])


def _drivers(browser: str) -> Iterator[str]:
    """The drivers that may fit a browser, likeliest first."""
    if browser.startswith(f"{_SNAP}/"):  # confined: no other driver can work with it
        yield from _programs("chromium.chromedriver", [f"{_SNAP}/bin"])
        return
    if _runnable(remembered := _remembered().get(browser, "")):
        yield remembered
    beside = [os.path.dirname(browser), os.path.dirname(os.path.realpath(browser))]
    yield from _programs("msedgedriver" if _is_edge(browser) else "chromedriver", beside + _folders())


def _folders() -> list[str]:
    return [os.path.abspath(folder) for folder in dict.fromkeys([*os.get_exec_path(), *_FOLDERS]) if folder]


def _programs(name: str, folders: list[str]) -> Iterator[str]:
    for folder in folders:
        path = os.path.join(folder, f"{name}.exe" if os.name == "nt" else name)
        if _runnable(path) and not _is_snap_stub(path):
            yield path


def _runnable(path: str) -> bool:
    return os.access(path, os.X_OK) and os.path.isfile(path)


def _is_snap_stub(path: str) -> bool:
    """Ubuntu's `chromium-browser` and `chromedriver` are scripts that start the snap, or ask for it to be installed."""
    try:
        with open(path, "rb") as file:
            start = file.read(4096)
    except OSError:
        return False
    return start.startswith(b"#!") and b"/snap/bin/chromium" in start


def _inside_snap(path: str) -> str:
    """The snap's driver runs inside the snap, from where the launcher in /snap/bin cannot be started."""
    inner = f"{_SNAP}/chromium/current/usr/lib/chromium-browser/chrome"
    return inner if path == f"{_SNAP}/bin/chromium" and _runnable(inner) else path


def _inside_app(path: str) -> str:
    return str(Path(path, "Contents", "MacOS", Path(path).stem))


def _is_edge(path: str) -> bool:
    return "edge" in os.path.basename(path).lower()


def _major(version: str | None) -> str | None:
    return version and version.partition(".")[0]


def _run(
    command: list[str], seconds: float, folder: str | None = None, **variables: str
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=seconds,
        cwd=folder,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"} | variables,
    )


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2][:1000] or "no reason given"


def _cache() -> Path:
    root = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return Path(os.path.abspath(root), "longinus")


def _remembered() -> dict[str, str]:
    """The driver that was found to fit each browser, and under "downloaded" the browser that we downloaded."""
    try:
        record = json.loads((_cache() / "browsers.json").read_bytes())
        return {name: path for name, path in record.items() if isinstance(path, str)}
    except (OSError, ValueError, AttributeError):
        return {}


def _remember(news: dict[str, str]) -> None:
    with suppress(OSError):  # without the record, the next run only has to look again
        _cache().mkdir(parents=True, exist_ok=True)
        draft = _cache() / f"browsers.{os.getpid()}.tmp"
        draft.write_text(json.dumps(_remembered() | news, indent=1))
        draft.replace(_cache() / "browsers.json")
