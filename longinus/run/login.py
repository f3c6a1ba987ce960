"""The user signs in to a site in a browser that they can see, and what that leaves is saved for `--cookies`."""

from __future__ import annotations

import logging
import os
import select
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

from longinus import urls
from longinus.browser.window import VisibleBrowser, Window
from longinus.model import LonginusError, UsageError
from longinus.report.files import replacing
from longinus.run.files import check_files
from longinus.seeds.typed import typed_seed
from longinus.settings import Settings
from longinus.visit.login import way_out
from longinus.web.client import Client
from longinus.web.cookie_files import SignIn, storage_state
from longinus.web.cookies import Jar, from_devtools, same_registration

log = logging.getLogger("longinus")


def save_sign_in(url: str, path: Path, settings: Settings) -> SignIn:
    """All that could fail is tried before the user takes the trouble."""
    url = typed_seed(url).url
    check_files(replace(settings, output=(str(path),)), None, (), ())
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} is no plain file, and a sign-in must be kept from other users. Name a file.")
    with _explained(path):
        TemporaryFile(dir=path.resolve().parent).close()
    sign_in = _from_the_user(url, settings)
    hosts = {cookie.domain for cookie in sign_in.cookies} | {urls.split(each).host for each in sign_in.origins}
    if not hosts:
        raise LonginusError(
            f"The browser got no cookie and no storage, so {path} was not written. Sign in before you end it. "
            "If it asked for a password in a box of its own, hunt with LONGINUS_AUTH=USER:PASSWORD."
        )
    with _explained(path), replacing(path, is_private=True) as file:
        file.write(storage_state(sign_in).encode())
    if not any(same_registration(host, urls.split(url).host) for host in hosts):
        log.warning("%s itself has left no cookie and no storage. Was the sign-in finished?", urls.split(url).host)
    return sign_in


def _from_the_user(url: str, settings: Settings) -> SignIn:
    with ExitStack() as stack:
        client = stack.enter_context(closing(Client(settings, Jar(), {})))
        arguments = way_out(client, stack)
        browser = stack.enter_context(closing(VisibleBrowser(settings.max_memory)))
        browser.open(settings, arguments)
        window = Window(browser)
        print("Sign in, in the browser that has opened. Then press Enter here, or close it.", file=sys.stderr)
        window.show(url, _has_pressed_enter)
    local, session = (
        {origin: items for origin, items in each.items() if items and origin.startswith("http")}
        for each in (window.local_storage, window.session_storage)
    )
    cookies = {cookie.key: cookie for cookie in map(from_devtools, window.cookies)}
    return SignIn(list(cookies.values()), local, session)


def _has_pressed_enter() -> bool:
    """It never waits, since a read that is left waiting would take the next line of the user's own program."""
    if sys.platform == "win32":
        import msvcrt

        return msvcrt.kbhit() and msvcrt.getwch() in "\r\n"
    with suppress(OSError, ValueError, TypeError):  # there is no standard input, as in a notebook
        return bool(select.select([sys.stdin], [], [], 0)[0]) and b"\n" in os.read(sys.stdin.fileno(), 4096)
    return False


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LonginusError(f"Cannot write {path}: {error.strerror}. Name another file.") from None
