"""An export, from the save to the folder."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from longinus.export.assets import AT_ONCE, Assets
from longinus.export.download import Downloader
from longinus.export.mirror import Mirror
from longinus.export.stored import Stored
from longinus.export.target import open_target


def write_texts(stored: Stored, folder: Path, on_page: Callable[[], object]) -> None:
    with open_target(folder) as target:
        for page in stored.pages():
            target.write(target.claim(page.url, stored.file_names(page.url, "txt")), [page.text, "\n"])
            on_page()


def write_mirror(
    stored: Stored, folder: Path, downloader: Downloader | None, on_page: Callable[[], object]
) -> tuple[Path, int]:
    """Gives the index page, and the number of assets that were copied."""
    with open_target(folder) as target, ExitStack() as stack:
        assets = None
        if downloader:
            threads = ThreadPoolExecutor(AT_ONCE)
            stack.callback(threads.shutdown, wait=False, cancel_futures=True)  # closing the downloader ends the rest
            assets = Assets(downloader, threads, stored, target)
            stack.callback(assets.warn)
        index = Mirror(stored, target, assets).write(on_page)
        return folder / index, assets.copied if assets else 0
