"""Tells which part of a page a place in its text belongs to, such as a PDF's page or what a press has shown."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from longinus.model import PASSING, Section
from longinus.settings import PLACES

_START = itemgetter(0)


class SectionedText(NamedTuple):
    """A text with its sections."""

    text: str
    sections: Sequence[Section] = ()

    def section_at(self, place: int) -> Section:
        """Without its start, so that two of one kind are equal."""
        count = bisect_right(self.sections, place, key=_START)
        return Section(0, *self.sections[count - 1][1:]) if count else Section()

    def stretch_at(self, place: int) -> tuple[int, int]:
        """The start and the end of its section."""
        count = bisect_right(self.sections, place, key=_START)
        start = self.sections[count - 1].start if count else 0
        return start, self.sections[count].start if count < len(self.sections) else len(self.text)

    def recognised(self) -> Iterator[tuple[int, str]]:
        """The stretches that were recognised in pictures, each with its start."""
        ends = [each.start for each in self.sections[1:]]
        for section, end in zip(self.sections, [*ends, None], strict=False):
            if section.ocr and (stretch := self.text[section.start : end]):
                yield section.start, stretch

    def after(self, place: int) -> SectionedText:
        moved = [each._replace(start=max(each.start - place, 0)) for each in self.sections]
        return SectionedText(self.text[place:], moved)


def places_of(sections: Iterable[Section]) -> tuple[str, ...]:
    """Each once, in the order of --look-in."""
    places = {place for section in sections for place in section.found_in}
    return tuple(place for place in PLACES if place in places)


def joined(by_place: Mapping[str, str], whole: SectionedText = SectionedText("")) -> SectionedText:  # noqa: B008
    """One text of what is searched in each place of a page, whose text is `whole`. What came and went stays last."""
    lasting, passing = [], []
    for place, text in by_place.items():
        own = carried(whole.sections, whole.text, text) if place == "text" else ()
        its, end = SectionedText(text, [Section(found_in=(place,)), *own]), text.find(PASSING)
        if end < 0:
            lasting.append(its)
        else:
            kept = [each for each in its.sections if each.start < end]
            lasting.append(SectionedText(text[:end].removesuffix("\n"), kept))
            passing += [its.after(end + 1)] if text[end + 1 :] else []
    lines, sections, start = [], [], 0
    for part in (*lasting, *passing):
        if part.text:
            lines.append(PASSING + part.text if passing and part is passing[0] else part.text)
            shift = start + len(lines[-1]) - len(part.text)
            sections += [each._replace(start=each.start + shift) for each in part.sections]
            start += len(lines[-1]) + 1
    return SectionedText("\n".join(lines), sections)


def carried(sections: Sequence[Section], whole: str, selected: str) -> Sequence[Section]:
    """The sections of the text that --within and its kin have `selected`: a line keeps the one that it had."""
    if not sections or selected == whole:
        return sections
    source = SectionedText(whole, sections)
    had: dict[str, deque[Section]] = defaultdict(deque)
    for start, line in _lines(whole):
        had[line].append(source.section_at(start))
    found = [Section()]
    for start, line in _lines(selected):
        its = had.get(line)
        section = Section() if not its else its.popleft() if len(its) > 1 else its[0]
        if section[1:] != found[-1][1:]:
            found.append(section._replace(start=start))
    return found[1:]


def _lines(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for line in text.split("\n"):
        yield start, line.removeprefix(PASSING)
        start += len(line) + 1
