"""Starts one browser under Selenium, in such a way that it cannot outlive us."""

from __future__ import annotations

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, ClassVar

import psutil

from longinus import machine
from longinus.browser import ports
from longinus.browser.devtools import Switchboard
from longinus.browser.setup.find import Installation, find_browser, matching_driver
from longinus.browser.wires import Pipes, Port, Wire
from longinus.model import LonginusError
from longinus.settings import DEFAULTS, Settings

if TYPE_CHECKING:
    from selenium.webdriver.remote.webdriver import WebDriver

log = logging.getLogger("longinus")

_FEATURES_OFF = (
    # These would move a tab to a new process or document, which costs more than it saves.
    "BackForwardCache RenderDocument ProactivelySwapBrowsingInstance "
    # Each would cost a process for a frame of the page's own site.
    "IsolateSandboxedIframes OriginKeyedProcessesByDefault "
    # A page that we hand over has no address of its own to be judged by. The relay guards instead.
    "LocalNetworkAccessChecks BlockInsecurePrivateNetworkRequests HttpsUpgrades HttpsFirstBalancedModeAutoEnable "
    # Work on other threads. A script that is compiled as it streams in also misses V8's cache of compiled scripts.
    "ScriptStreaming BackgroundResourceFetch "
    # On macOS it copies its whole application at each start, and leaves the copy behind when it is killed.
    "MacAppCodeSignClone "
    "SpareRendererForSitePerProcess Prerender2 PaintHolding Translate OptimizationHints MediaRouter "
    "AutofillServerCommunication NetworkTimeServiceQuerying WebUIOmniboxPopup WebUIOmniboxAimPopup"
)
_ARGUMENTS = (
    "--headless --disable-gpu --disable-dev-shm-usage --window-size=1280,800 --mute-audio --no-first-run --no-pings "
    "--disable-background-networking --disable-component-update --disable-sync --disable-quic --disable-extensions "
    "--disable-breakpad --disable-crash-reporter --disable-domain-reliability "
    "--disable-background-timer-throttling --disable-renderer-backgrounding --disable-backgrounding-occluded-windows "
    "--disable-ipc-flooding-protection --blink-settings=lazyLoadEnabled=false,dnsPrefetchingEnabled=false "
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp --webrtc-ip-handling-policy=disable_non_proxied_udp "
    "--autoplay-policy=document-user-activation-required --enable-features=NetworkServiceInProcess2 "
    # A page lives for a moment, so only code that is very hot repays being optimised.
    "--js-flags=--invocation-count-for-maglev=10000,--invocation-count-for-maglev-osr=5000,"
    "--invocation-count-for-osr=20000,--invocation-count-for-turbofan=100000"
)
# Tabs name their own way out. The browser's own errands, such as looking for updates, get none.
NO_WAY_OUT = ("--block-new-web-contents", "--proxy-server=127.0.0.1:0")
_ISOLATED, _NOT_ISOLATED = "--site-per-process", "--disable-site-isolation-trials"
_ON_PIPES = "--remote-debugging-pipe"
_SANDBOX_HINT = (
    " Its sandbox may be what cannot start. In a container, pass --no-sandbox or set LONGINUS_NO_SANDBOX=1. "
    "On Debian, install chromium-sandbox. On Ubuntu 24.04 and later, install Google Chrome's own package and pass "
    "--browser google-chrome, since a downloaded Chrome is denied a sandbox."
)
_TALLY = "outgrown"
# Out of the terminal's reach, or Ctrl-C would end them before the hunt has been saved.
_OWN_GROUP: int = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)


def is_sandboxed(settings: Settings) -> bool:
    """As root, Chromium does not start with its sandbox."""
    declined = os.environ.get("LONGINUS_NO_SANDBOX", "").strip().lower() in ("1", "true", "yes", "on")
    return settings.sandbox and not declined and not (hasattr(os, "geteuid") and os.geteuid() == 0)


class Browser:
    """`launch` and `launch_for_tabs` may be cut short by `close` from another thread."""

    driver: WebDriver
    switchboard: Switchboard
    is_shell: bool
    own_arguments = _ARGUMENTS
    preferences: ClassVar[dict[str, object]] = {}

    def __init__(self, tab_megabytes: float = DEFAULTS.max_memory, isolates_sites: bool = True) -> None:
        """`isolates_sites`: another site's frame gets a process of its own, out of reach of the page's cookies."""
        _check_machine()
        self._isolation = _ISOLATED if isolates_sites else _NOT_ISOLATED
        script, library = Path(__file__).with_name("janitor.py"), Path(psutil.__file__).parents[1]
        self._janitor = subprocess.Popen(
            [sys.executable, "-I", "-S", script, str(int(tab_megabytes * 2**20)), _TALLY, library],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
            creationflags=_OWN_GROUP,
        )
        self._folder = ""
        self._drivers: list[subprocess.Popen[bytes]] = []
        self._telling = threading.Lock()

    def launch(self, settings: Settings, arguments: tuple[str, ...] = NO_WAY_OUT) -> None:
        """Starts a browser that is driven through `driver`."""
        self._launch(settings, (*arguments, _ON_PIPES))

    def launch_for_tabs(self, settings: Settings, arguments: tuple[str, ...] = NO_WAY_OUT) -> None:
        """Starts a browser that is driven through `switchboard`."""
        try:
            wire = self._launch_on_pipes(settings, arguments) if ports.CAN_CLOSE else None
            self.switchboard = Switchboard(wire or self._launch_on_port(settings, arguments))
        except (OSError, ValueError, RuntimeError, psutil.Error) as error:
            _check_machine()
            raise LonginusError(f"The browser started, but does not answer: {error}. Run `longinus doctor`.") from None

    def _launch_on_pipes(self, settings: Settings, arguments: tuple[str, ...]) -> Wire | None:
        self.launch(settings, arguments)
        try:
            wire = Pipes(*ports.open_pipes(self._drivers[-1].pid))
        except OSError as error:
            _check_machine()
            log.warning("The browser needs a port, which other users of this machine can reach: %s", error)
            self.driver.quit()
            self._suspend_driver()
            return None
        self._suspend_driver()
        return wire

    def _launch_on_port(self, settings: Settings, arguments: tuple[str, ...]) -> Wire:
        self._launch(settings, arguments)
        options = self.driver.capabilities.get("goog:chromeOptions") or self.driver.capabilities["ms:edgeOptions"]
        self._suspend_driver()
        return Port(options["debuggerAddress"].replace("localhost", "127.0.0.1"))

    def _suspend_driver(self) -> None:
        """So that it answers nobody and reads none of our replies. It stays, since it is the browser's parent."""
        pid = self._drivers[-1].pid
        psutil.Process(pid).suspend()
        if sys.platform == "linux":  # a thread may still read until it has seen the signal
            os.waitid(os.P_PID, pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def _launch(self, settings: Settings, arguments: tuple[str, ...]) -> None:
        from selenium.common import WebDriverException
        from urllib3.exceptions import HTTPError

        installation = find_browser(settings.browser, settings.driver)
        assert self._janitor.stdout
        if not self._janitor.stdout.closed:
            with self._janitor.stdout as output:
                self._folder = os.fsdecode(output.readline().strip())
        if not (folder := self._folder):
            raise LonginusError("The browser needs a temporary folder, and none could be made. Is the disk full?")
        try:
            try:
                self._start(installation, settings, arguments, folder)
            except WebDriverException as error:
                named = settings.driver or os.environ.get("LONGINUS_DRIVER")
                if named or "only supports" not in str(error) or not (other := matching_driver(installation)):
                    raise
                self._start(other, settings, arguments, folder)
        except (WebDriverException, HTTPError, OSError, ValueError) as error:
            _check_machine()
            why = " ".join((getattr(error, "msg", None) or str(error)).split("; For documentation")[0].split())
            raise LonginusError(
                f"The browser {installation.browser} did not start under {installation.driver}: {why[:300]}"
                f"{_SANDBOX_HINT * (sys.platform == 'linux' and is_sandboxed(settings))}\n"
                "Run `longinus doctor`, or name a matching pair with --browser and --driver."
            ) from None

    def _start(self, installation: Installation, settings: Settings, arguments: tuple[str, ...], folder: str) -> None:
        from selenium.webdriver.chrome.options import Options as ChromeOptions
        from selenium.webdriver.chromium.remote_connection import ChromiumRemoteConnection
        from selenium.webdriver.common.proxy import Proxy
        from selenium.webdriver.edge.options import Options as EdgeOptions
        from selenium.webdriver.remote.client_config import ClientConfig
        from selenium.webdriver.remote.webdriver import WebDriver

        options = EdgeOptions() if installation.is_edge else ChromeOptions()
        if not installation.driver.startswith("/snap/"):  # a snap's driver knows its browser, and sees no other
            options.binary_location = installation.browser
        for argument in (*self.own_arguments.split(), self._isolation, *arguments):
            options.add_argument(argument)
        options.add_argument(f"--user-agent={settings.user_agent}")
        options.add_argument("--disable-features=" + ",".join(_FEATURES_OFF.split()))
        options.add_experimental_option("excludeSwitches", ["disable-popup-blocking"])
        options.add_experimental_option("prefs", self.preferences)
        if not is_sandboxed(settings):
            options.add_argument("--no-sandbox")
        if settings.insecure:
            options.add_argument("--ignore-certificate-errors")
        url = self._start_driver(installation.driver, folder)
        direct = ClientConfig(url, proxy=Proxy({"proxyType": "DIRECT"}), timeout=max(settings.timeout, 60))  # type: ignore[arg-type]
        vendor, name = options.KEY.partition(":")[0], options.capabilities["browserName"]
        connection = ChromiumRemoteConnection(url, vendor, name, client_config=direct)
        if ports.CAN_CLOSE:
            # Selenium keeps this connection, so the driver needs no port from here on.
            connection._request("GET", f"{url}/status")
            try:
                ports.stop_listening(self._drivers[-1].pid)
            except (OSError, psutil.Error) as error:  # as in a container, whose ports are its own
                log.debug("The driver's port stays open: %s", error)
        with _ended_with_its_browser(self._drivers[-1]):
            self.driver = WebDriver(connection, options=options)
        self.is_shell = self.driver.capabilities["browserName"] == "chrome-headless-shell"

    def _start_driver(self, path: str, folder: str) -> str:
        from selenium.webdriver.chromium.service import ChromiumService

        drivers, told, telling = self._drivers, self._janitor.stdin, self._telling

        class Service(ChromiumService):
            def _start_process(self, path: str) -> None:
                with telling:  # after `close` we may exit at any moment, and nobody would end a new driver
                    if not told or told.closed:
                        raise OSError("it was closed meanwhile")
                    super()._start_process(path)
                    drivers.append(self.process)
                    _tell(told, self.process)

            def assert_process_still_running(self) -> None:
                if (status := self.process.poll()) is not None:  # Selenium would wait half a minute after status 0
                    raise OSError(f"the driver ended at once, with status {status}")

            def stop(self) -> None:
                """The janitor does it, at once and for the whole process group."""

        # The user's proxies are the relay's business.
        environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        environment |= dict.fromkeys(("TMPDIR", "TEMP", "TMP", "MAC_CHROMIUM_TMPDIR"), folder)
        service = Service(path, env=environment, popen_kw={"start_new_session": True, "creation_flags": _OWN_GROUP})
        service.start()
        return str(service.service_url)

    @property
    def outgrown_tabs(self) -> int:
        """How many have been ended for the memory that they took."""
        try:
            return os.path.getsize(os.path.join(self._folder, _TALLY))
        except OSError:
            return 0

    def close(self) -> None:
        if self._janitor.stdin:
            with self._telling, suppress(OSError, ValueError), self._janitor.stdin as told:
                told.write(b"\n")  # a forked child of the user's may hold the pipe open
        for process in (self._janitor, *self._drivers):
            with suppress(subprocess.TimeoutExpired):
                process.wait(2)
        for process in self._drivers:
            if process.stdin:
                process.stdin.close()


@contextmanager
def _ended_with_its_browser(driver: subprocess.Popen[bytes]) -> Iterator[None]:
    """On pipes, a driver does not notice that its browser has died at the start, and would wait for a minute."""
    started, has_died = threading.Event(), threading.Event()

    def watch() -> None:
        with suppress(psutil.Error):
            while not started.wait(1):
                children = psutil.Process(driver.pid).children()
                if children and all(child.status() == psutil.STATUS_ZOMBIE for child in children):
                    has_died.set()
                    driver.kill()
                    return

    threading.Thread(target=watch, name="longinus-launch", daemon=True).start()
    try:
        yield
    except Exception:
        if has_died.is_set():
            raise OSError("it ended at once.") from None
        raise
    finally:
        started.set()


def _check_machine() -> None:
    if why := machine.shortage(browser_runs=False):
        raise LonginusError(f"The browser cannot start: {why}.")


def _tell(janitor: IO[bytes], driver: Any) -> None:
    try:
        janitor.write(b"%d\n" % driver.pid)
    except OSError:  # somebody has killed it
        driver.kill()
        raise
