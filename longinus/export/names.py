"""The file name for a URL: one that Windows, macOS and Linux all take, and that cannot leave its folder."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from urllib.parse import unquote

from longinus import urls

# The only ones that are written. A browser that opens a file knows its type by nothing else.
EXTENSIONS = frozenset("html txt css svg png jpg jpeg gif webp avif bmp ico woff woff2 ttf otf eot bin".split())

_PART_BYTES = 60
_FOLDERS_BYTES = 100  # with a file's name, this leaves about 80 of Windows's 260 characters for the export's own path
_UNSAFE = re.compile(r"[^\w.,+=@-]+")
_DEVICE = re.compile(r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(?=\.|$)", re.I)


def file_names(url: str, extension: str, top: str | None = None) -> tuple[str, ...]:
    """Relative paths, the plainest first. The last is for this URL alone. `top` stands for the host's folder."""
    parts = urls.split(url)
    *above, last = (unquote(each) for each in parts.path.split("/"))
    folders = [_folder(each) for each in (top or parts.authority.replace(":", "_"), *filter(None, above))]
    while len("/".join(folders).encode()) > _FOLDERS_BYTES:
        folders.pop()
    ending = r"\.x?html?$" if extension in ("html", "txt") else rf"\.{extension}$"
    stem = re.sub(ending, "", last, flags=re.I) or "index"
    variant = " ".join(filter(None, (parts.query, parts.fragment)))
    name = _safe(f"{stem} {unquote(variant)}" if variant else stem)
    digest = hashlib.sha256(url.encode(errors="replace")).hexdigest()[:12]
    stems = [name, f"{name}~{digest}"] if name == stem and not variant else [f"{name}~{digest}"]
    return tuple("/".join([*folders, f"{each}.{extension}"]) for each in stems)


def folded(path: str) -> str:
    """Equal for two paths that some file system takes for the same."""
    return unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", path).upper().casefold())


def _folder(segment: str) -> str:
    """Never the name of a file that we write."""
    name = _safe(segment)
    return f"{name}_" if folded(name).rpartition(".")[2] in EXTENSIONS and "." in name else name


def _safe(text: str) -> str:
    # `\w` lacks the marks that scripts such as Devanagari and Thai are written with.
    kept = _UNSAFE.sub(
        lambda run: "".join(each for each in run[0] if unicodedata.category(each)[0] == "M") or "_",
        unicodedata.normalize("NFC", text),
    )
    name = kept.encode()[:_PART_BYTES].decode(errors="ignore").rstrip(".").lstrip(".-")
    return f"_{name}" if _DEVICE.match(name) or not name else name
