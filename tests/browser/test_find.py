"""Finding and installing a browser, on a pretend machine whose programs and downloaders are small scripts."""

import json
import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

from longinus.browser.setup import find
from longinus.browser.setup.find import Installation, find_browser, matching_driver, version_of
from longinus.browser.setup.install import install
from longinus.model import LonginusError

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the pretend programs are shell scripts")

COPY, SLEEP = shutil.which("cp"), shutil.which("sleep")

MANAGER = """
import os, pathlib
class {name}:
    def __init__(self, cache_manager, os_system_manager):
        self.folder, self.version = cache_manager, os_system_manager.get_browser_version_from_os("any")
    def install(self):
        print("{driver}", self.version, file=open(os.environ["CALLS"], "a"), flush=True)
        if os.environ.get("OFFLINE"):
            raise ConnectionError("Are you offline?")
        path = pathlib.Path(self.folder, "{driver}")
        path.write_text("#!/bin/sh\\necho Driver " + self.version)
        path.chmod(0o755)
        return str(path)
"""

pytestmark = pytest.mark.unix


class Machine:
    def __init__(self, root):
        self.root = root

    def file(self, path, text):
        path = self.root / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return str(path)

    def script(self, path, body):
        path = self.file(path, f"#!/bin/sh\n{body}\n")
        os.chmod(path, 0o755)
        return path

    def program(self, path, major=150):
        return self.script(path, f"echo Something {major}.0.1.2 built on Debian 12.1")

    def apt(self, *packages):
        """An apt-get that has these browsers."""
        driver = self.program("archive/chromedriver")
        cases = "".join(
            f'*" {name} "*) {COPY} {self.program(f"archive/{name}")} {driver} {self.root}/bin;;' for name in packages
        )
        self.script("bin/apt-get", f'shift 2; echo "apt $*" >> $CALLS; case "$*" in {cases} install*) exit 100;; esac')

    @property
    def calls(self):
        return (self.root / "calls").read_text().splitlines()


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    for name in ("LONGINUS_BROWSER", "LONGINUS_DRIVER", "PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", f"{tmp_path}/other{os.pathsep}{tmp_path}/bin")
    monkeypatch.setenv("XDG_CACHE_HOME", f"{tmp_path}/cache")
    monkeypatch.setenv("CALLS", machine.file("calls", ""))
    monkeypatch.setattr(find, "_FOLDERS", (f"{tmp_path}/snap/bin",))
    monkeypatch.setattr(find, "_SNAP", f"{tmp_path}/snap")
    monkeypatch.setattr(find, "_APPLICATIONS", (f"{tmp_path}/Applications",))
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: {"ID": "fedora"})
    monkeypatch.setattr(os, "geteuid", lambda: 0)

    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}/python")
    for module, text in {
        "__init__": "",
        "chrome": MANAGER.format(name="ChromeDriverManager", driver="chromedriver"),
        "microsoft": MANAGER.format(name="EdgeChromiumDriverManager", driver="msedgedriver"),
        "core/driver_cache": "def DriverCacheManager(root_dir, os_system_manager): return root_dir",
        "core/os_manager": "class OperationSystemManager: pass",
    }.items():
        machine.file(f"python/webdriver_manager/{module}.py", text)

    machine.downloaded = Installation(machine.program("selenium/chrome"), machine.program("selenium/d/chromedriver"))
    good = json.dumps(
        {"result": {"browser_path": machine.downloaded.browser, "driver_path": machine.downloaded.driver}}
    )
    bad = json.dumps({"result": {"code": 69, "message": "error sending request"}})
    body = f"echo both $SE_AVOID_STATS >> $CALLS; [ $OFFLINE ] && echo '{bad}' && exit 69; echo '{good}'"
    monkeypatch.setenv("SE_MANAGER_PATH", machine.script("selenium/manager", body))
    return machine


def test_the_best_installed_browser_is_found_without_running_anything(machine, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    machine.program("other/chromedriver")
    drivers = machine.program("bin/chromedriver"), machine.program("bin/msedgedriver")
    for name in ("microsoft-edge", "chromium", "google-chrome", "chrome-headless-shell", "chromium-headless-shell"):
        browser, edge = machine.program(f"bin/{name}"), name == "microsoft-edge"
        assert find_browser(None, None) == Installation(browser, drivers[edge])
        assert find_browser(None, None).is_edge == edge


def test_arguments_come_before_the_environment_and_that_before_the_machine(machine, monkeypatch):
    installed, _ = machine.program("bin/chromium"), machine.program("bin/chromedriver")
    monkeypatch.setenv("LONGINUS_DRIVER", driver := machine.program("env/driver"))
    assert find_browser(None, None) == Installation(installed, driver)
    monkeypatch.setenv("LONGINUS_BROWSER", browser := machine.program("env/browser"))
    assert find_browser(None, None) == Installation(browser, driver)
    assert find_browser("chromium", None) == Installation(installed, driver)


@pytest.mark.parametrize("kind", ["browser", "driver"])
@pytest.mark.parametrize(
    ("path", "fault"), [("nothing", "does not exist"), ("calls", "is not executable"), ("bin", "is a folder")]
)
def test_a_bad_path_never_falls_through(machine, monkeypatch, kind, path, fault):
    machine.program("bin/chromium"), machine.program("bin/chromedriver")
    with pytest.raises(LonginusError, match=rf"from --{kind}\) {fault}.*longinus doctor --install"):
        find_browser(**{kind: str(machine.root / path)})
    monkeypatch.setenv(f"LONGINUS_{kind.upper()}", str(machine.root / path))
    for action in (find_browser, install):
        with pytest.raises(LonginusError, match=f"from LONGINUS_{kind.upper()}"):
            action()
    assert machine.calls == []


def test_macos_and_windows_places(machine, monkeypatch):
    machine.program("bin/chromedriver"), machine.program("bin/msedgedriver")
    monkeypatch.setenv("PROGRAMFILES(X86)", f"{machine.root}/Programs")
    edge = machine.program("Programs/Microsoft/Edge/Application/msedge.exe")
    for version in ("99.0.1.2", "140.0.1.2"):
        Path(edge).with_name(version).mkdir()
    assert (find_browser().browser, version_of(edge)) == (edge, "140.0.1.2")
    chrome = machine.program("Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
    assert find_browser().browser == find_browser(f"{machine.root}/Applications/Google Chrome.app/").browser == chrome


def test_a_snap_gets_its_own_driver_and_its_stubs_are_skipped(machine):
    for stub in ("chromium-browser", "chromedriver"):
        machine.script(f"bin/{stub}", "exec /snap/bin/chromium")
    assert find.find_installed() is None
    driver = Path(machine.program("snap/bin/chromium")).with_name("chromium.chromedriver")
    driver.symlink_to(machine.program("bin/snap"))
    browser = machine.program("snap/chromium/current/usr/lib/chromium-browser/chrome")
    assert find_browser() == Installation(browser, str(driver))


@pytest.mark.parametrize(("name", "driver"), [("chromium", "chromedriver"), ("microsoft-edge", "msedgedriver")])
def test_a_missing_driver_is_fetched_once(machine, name, driver):
    browser = machine.program(f"bin/{name}", 141)
    found = find_browser()
    assert (found.browser, version_of(found.driver)) == (browser, "141.0.1.2")
    assert find_browser() == found
    assert machine.calls == [f"{driver} 141.0.1.2"]


def test_with_nothing_both_are_fetched_once(machine):
    machine.file("cache/longinus/browsers.json", "[damaged")
    assert find_browser() == find_browser() == machine.downloaded
    assert machine.calls == ["both true"]


def test_offline(machine, monkeypatch):
    monkeypatch.setenv("OFFLINE", "1")
    browser = machine.program("bin/chromium")
    with pytest.raises(LonginusError, match=r"Are you offline.*doctor --install"):
        find_browser(browser)
    assert matching_driver(Installation(browser, machine.program("old/chromedriver", 120))) is None
    assert "both true" not in machine.calls
    with pytest.raises(LonginusError, match=r"error sending request.*doctor --install"):
        find_browser()
    assert list(machine.root.glob("cache/longinus/*")) == []


def test_a_download_has_a_deadline(machine, monkeypatch):
    machine.script("selenium/manager", f"exec {SLEEP} 20")
    monkeypatch.setattr(find, "BOTH_SECONDS", 0.1)
    with pytest.raises(LonginusError, match="not done after"):
        find_browser()


@pytest.mark.parametrize("elsewhere", [True, False])
def test_a_driver_of_the_wrong_version_is_replaced_for_good(machine, elsewhere):
    machine.program("bin/google-chrome"), machine.program("bin/chromedriver", 120)
    machine.program("other/chromedriver", 150 if elsewhere else 130)
    better = matching_driver(find_browser())
    assert version_of(better.driver) == "150.0.1.2"
    assert find_browser() == better
    assert machine.calls == ([] if elsewhere else ["chromedriver 150.0.1.2"])


def test_version_of_what_has_none(machine):
    assert version_of(machine.script("silent", "exit 127")) is None
    assert version_of(str(machine.root / "nothing")) is None


def test_install_leaves_a_working_pair_alone(machine, monkeypatch):
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: {"ID": "debian"})
    machine.apt("chromium"), machine.program("bin/chromium"), machine.program("bin/chromedriver")
    install()
    assert machine.calls == []


@pytest.mark.parametrize("package", ["chromium-headless-shell", "chromium"])
def test_install_on_debian(machine, monkeypatch, package):
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: {"ID": "debian"})
    machine.apt(package)
    install()
    assert machine.calls[0] == "apt update"
    assert machine.calls[-1] == f"apt install -y --no-install-recommends {package} chromium-driver chromium-sandbox"
    assert find_browser().browser == f"{machine.root}/bin/{package}"


def test_install_on_ubuntu_through_sudo(machine, monkeypatch):
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: {"ID": "ubuntu", "ID_LIKE": "debian"})
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    machine.apt(), machine.script("bin/sudo", 'echo sudo >> $CALLS; shift; "$@"')
    install()
    assert [call[:11] for call in machine.calls] == ["sudo", "apt update", "sudo", "apt satisfy", "both true"]
    assert "libasound2t64 | libasound2" in machine.calls[3]
    assert find_browser() == machine.downloaded


def test_install_replaces_a_browser_that_does_not_run(machine):
    machine.script("bin/chromium", "exit 127"), machine.program("bin/chromedriver")
    install()
    assert find_browser() == machine.downloaded


def test_install_says_when_the_download_does_not_run(machine):
    machine.script("selenium/chrome", "exit 127")
    with pytest.raises(LonginusError, match=r"chrome does not run.*shared library"):
        install()
