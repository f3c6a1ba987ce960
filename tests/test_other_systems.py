"""What differs on macOS and Windows, as far as it can be tried anywhere."""

import urllib.request
from pathlib import Path, PurePosixPath, PureWindowsPath

import psutil
import pytest

import longinus
from longinus.browser.setup.find import version_of
from longinus.model import UsageError
from longinus.seeds.typed import local_path
from longinus.web import access
from longinus.web.folder import file_url
from tests.web_server import scripted


@pytest.mark.parametrize(
    ("folder", "url"),
    [
        (PureWindowsPath(r"\\server\share\my site"), "file://server/share/my%20site/"),
        (PureWindowsPath(r"\\server\share"), "file://server/share/"),
        (PureWindowsPath(r"C:\site"), "file:///C:/site/"),
        (PureWindowsPath("C:\\"), "file:///C:/"),
        (PurePosixPath("/srv/site"), "file:///srv/site/"),
        (PurePosixPath("/"), "file:///"),
    ],
)
def test_a_folders_url(folder, url):
    assert file_url(folder) == url


def test_the_server_in_a_file_url_is_not_dropped(monkeypatch):
    here = Path.cwd()
    assert local_path(here.as_uri().replace("file://", "file://localhost")) == str(here)
    monkeypatch.setattr("os.path.exists", lambda _: False)
    with pytest.raises(UsageError, match=r"no folder or file [/\\]{2}server[/\\]share"):
        local_path("file://server/share/site")


@pytest.mark.parametrize("name", ["chrome.exe", "msedge.exe"])
def test_a_pending_update_is_not_yet_the_version_that_runs(name):
    for version in ("99.0.1.2", "100.0.1.2"):
        Path(version).mkdir()
    Path(f"new_{name}").touch()
    assert version_of(name) == "99.0.1.2"
    Path(f"new_{name}").rename(name)
    assert version_of(name) == "100.0.1.2"


def test_the_systems_proxy_and_its_exceptions(monkeypatch, caplog):
    monkeypatch.setattr(access, "_HAS_SYSTEM_PROXY", True)
    settings = {"http": "http://office.example:3128", "https": "socks://office.example:1080"}
    monkeypatch.setattr(urllib.request, "getproxies", lambda: settings)
    monkeypatch.setattr(urllib.request, "proxy_bypass", lambda host: host == "intranet")

    def way(authority, scheme="http", given=()):
        proxy = access.Proxies(given).pick(scheme, authority)
        return proxy and proxy.url

    assert way("firm.example") == "http://office.example:3128/"
    assert [way("intranet"), way("127.0.0.1:8000"), way("localhost"), way("firm.example", "https")] == [None] * 4
    assert "no HTTP proxy" in caplog.text
    assert way("firm.example", given=["http://own.example:1"]) == "http://own.example:1/"
    monkeypatch.setenv("no_proxy", "*")
    assert way("firm.example") is None


def test_chrome_makes_no_clone_of_itself_and_keeps_its_files_in_our_folder(serve):
    flags, folders = [], set()

    def look(_):
        for process in psutil.Process().children(recursive=True):
            seen = process.as_dict(["cmdline", "environ", "name"])
            flags.extend(seen["cmdline"] or ())
            if "driver" in seen["name"]:
                folders.update(seen["environ"].get(name) for name in ("TMPDIR", "MAC_CHROMIUM_TMPDIR"))
        return "ok"

    assert list(longinus.hunt("zebra", serve({"/": scripted("fetch('a').then(() => show())"), "/a": look}).url))
    assert any("--disable-features=" in each and "MacAppCodeSignClone" in each for each in flags)
    assert ["longinus-" in str(each) for each in folders] == [True]
