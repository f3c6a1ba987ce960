"""Seeds as people type them."""

from __future__ import annotations

import logging
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from longinus import urls
from longinus.model import UsageError
from longinus.task import Origin, Seed

_OTHER_SCHEME = re.compile(r"[a-z][a-z\d+.-]*:(//|(?!\d+(?:[/?#]|$))[^@]*$)|mailto:|[/.~\\]", re.I)
_PATH = re.compile(r"[/.~\\]|[a-z]:[\\/](?!/)", re.I)

log = logging.getLogger("longinus")


def local_path(given: Any) -> str | None:
    """The folder or file that `given` names, if it names one."""
    if isinstance(given, str) and given.startswith("file:"):
        from urllib.request import url2pathname

        with suppress(ValueError):  # it is then refused as no address
            host, path = urlsplit(given)[1:3]
            top = (
                "" if host in ("", "localhost") else host if host.endswith(":") else f"//{host}"
            )  # a drive, or a share
            given = Path(top + url2pathname(path))
    if not isinstance(given, str | os.PathLike) or not os.fspath(given):
        return None
    path = os.path.abspath(os.path.expanduser(given))
    if not os.path.exists(path):
        if isinstance(given, os.PathLike) or _PATH.match(given):
            raise UsageError(f"There is no folder or file {os.fspath(given)}. Check the path, or give a web address.")
        return None
    # As after `wget -r example.com`.
    if isinstance(given, str) and os.path.isdir(path) and re.fullmatch(r"[\w-]+(\.[\w-]+)+/?", given):
        log.warning("%s is taken as the folder of that name. For the site, give https://%s", given, given)
    return path


def typed_seed(given: Any) -> Seed:
    """Its URL still has any password that was typed in it."""
    text = given.strip() if isinstance(given, str) else ""
    bare = not re.match(r"https?:", text, re.I)
    url = None if bare and _OTHER_SCHEME.match(text) else urls.resolve(f"https://{text}" if bare else text)
    if not url or not re.fullmatch(r"[\w-]+(\.[\w-]+)*\.?|\[.*\]", urls.split(url).host):
        shown = re.sub(r"[^/]*@", "", given) if isinstance(given, str) else given
        raise UsageError(f"{shown!r} is not a web address. Give one such as https://example.com/ or example.com.")
    return Seed(url, Origin.BARE if bare else Origin.TYPED)
