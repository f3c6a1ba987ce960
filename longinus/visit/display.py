"""What a reader would see of a page's source. It goes to the browser only if it has anything to run."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from longinus.extract import styled, walls
from longinus.frozen import replace
from longinus.gate import Gate
from longinus.model import Gap, Reason, Unreadable
from longinus.task import Task
from longinus.visit.config import Config, Hop
from longinus.visit.fetch import Fetcher
from longinus.visit.match import Searcher
from longinus.visit.read import Reader, Reading
from longinus.visit.styles import StyleSheets
from longinus.web.client import Response

if TYPE_CHECKING:
    from longinus.visit.render import Renderer

_NEVER = Gap(Reason.NOT_RENDERED, "it has scripts or frames, and --render is never")
_ARCHIVED = Gap(
    Reason.NOT_RENDERED, "it has scripts or frames, and the archive does not have it as a browser showed it"
)


class Display:
    def __init__(self, config: Config, fetcher: Fetcher, reader: Reader, gate: Gate, searcher: Searcher) -> None:
        self._config, self._settings, self._searcher = config, config.settings, searcher
        self._fetcher, self._reader, self._gate = fetcher, reader, gate
        self._styles = StyleSheets(fetcher, gate, searcher, takes_all="data" in config.settings.look_in)
        self._no_scripts = _ARCHIVED if config.archive else _NEVER if config.settings.render == "never" else None
        self._renderer: Renderer | None = None
        self._lock, self._closed = threading.Lock(), False

    def shown(self, reading: Reading, response: Response, hop: Hop, task: Task) -> Reading:
        # To run a bot check's script would be to try to pass it.
        if not reading.pieces or reading.wall == walls.BOT_CHECK or response.cut:
            return reading
        if self._no_scripts and reading.needs_browser:
            return replace(reading, content=replace(reading.content, gap=self._no_scripts))
        if self._no_scripts or not (reading.needs_browser or self._is_worth_rendering(reading, hop.seconds)):
            return self._awaited(self._styled(reading, hop), hop.seconds)
        return self.browser().render(reading, response, hop, task)

    def _is_worth_rendering(self, reading: Reading, seconds: float) -> bool:
        """For a page that runs nothing by itself."""
        settings = self._settings
        if settings.render == "always" or (settings.press and reading.has_handlers):
            return True
        return bool(settings.click and self._reader.selects(reading.pieces[0], settings.click, seconds))

    def _awaited(self, reading: Reading, seconds: float) -> Reading:
        """With no script to run, what --wait-for names is there or will never be."""
        selector = self._settings.wait_for
        if not selector or reading.content.gap or self._reader.selects(reading.pieces[0], selector, seconds):
            return reading
        gap = Gap(Reason.TIMEOUT, f"no element matched --wait-for {selector}")
        return replace(reading, content=replace(reading.content, gap=gap))

    def _styled(self, reading: Reading, hop: Hop) -> Reading:
        """With what its style sheets do to its words."""
        styles = reading.styles._replace(linked=()) if self._settings.from_common_crawl else reading.styles
        if not (self._config.keywords and (styles.linked or styles.inline)):
            return reading
        piece = reading.pieces[0]
        rules, files = self._styles.of_page(styles, piece.html, hop.request, hop.seconds)
        if rules and (html := self._reader.bounded(piece.html, hop.seconds, styled.with_styles, piece.html, rules)):
            reading = self._reader.page(piece._replace(html=html), hop.seconds, reading.encoding)
        return replace(reading, files=files) if files else reading

    def browser(self) -> Renderer:
        from longinus.visit.render import Renderer  # a hunt of static pages never pays for it

        with self._lock:
            if self._closed:
                raise Unreadable(Reason.CRASH, "the hunt has stopped")
            config = self._config
            self._renderer = self._renderer or Renderer(
                config.settings, self._fetcher, self._reader, self._gate, config.sign_in, self._searcher
            )
            return self._renderer

    def stop(self) -> None:
        """No browser is started from now on."""
        with self._lock:
            self._closed = True

    def close(self) -> None:
        if self._renderer:
            self._renderer.close()
