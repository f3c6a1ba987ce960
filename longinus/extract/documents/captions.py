"""Read the captions of a video, in WebVTT or SubRip, as a player shows them."""

from __future__ import annotations

import html
import re

from longinus.extract.documents.blocks import RUNS_ON, Blocks, one_line
from longinus.extract.formats import decode
from longinus.extract.text import runs_on

_TIMING = re.compile(r"^[ \t]*(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[.,]\d+)?[ \t]*-->.*", re.M)
# Between two cues stand comments, styles, and the name or number of the second.
_NO_CUE = re.compile(r"\n\n(?:NOTE|STYLE|REGION)\b.*?(?=\n\n|\Z)", re.S)
_NAME_OF_NEXT = re.compile(r"\n[ \t]*\n[^\n]*\n\Z|\n\d+[ \t]*\n\Z")
_MARKUP = re.compile(r"<r[tp]>[^<]*|</?[A-Za-z\d][^<>\n]*>|\{\\[^{}\n]*\}")


def read_captions(body: bytes, blocks: Blocks) -> None:
    source = re.sub(r"\r\n?", "\n", decode(body, markup=False)[0])
    timings = list(_TIMING.finditer(source))
    shown: list[str] = []
    for timing, following in zip(timings, [*timings[1:], None], strict=False):
        cue = source[timing.end() : following.start() if following else None]
        cue = _NO_CUE.sub("", _NAME_OF_NEXT.sub("", cue) if following else cue)
        lines = [line for each in _MARKUP.sub("", cue).split("\n") if (line := one_line(html.unescape(each)))]
        hours, minutes, seconds = (int(each or 0) for each in timing.groups())
        blocks.enter(f"at {hours}:{minutes:02}:{seconds:02}" if hours else f"at {minutes}:{seconds:02}")
        # Captions that roll upwards show each line in several cues.
        for line in (line for line in lines if line not in shown):
            if blocks.lines and runs_on(blocks.lines[-1], line):
                blocks.lines[-1] += RUNS_ON
            blocks.add(line)
        shown = lines
