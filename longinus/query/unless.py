"""The phrases inside which a match does not count."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from longinus.query.fold import Folded, is_word


class Exclusions:
    """The folded `phrases` in one text. `hyphen` is what its line-end hyphens were read as, if it had any."""

    def __init__(self, phrases: Sequence[str], folded: Folded, word: bool, hyphen: str | None) -> None:
        self._phrases, self._folded, self._word, self._hyphen = phrases, folded, word, hyphen

    @cached_property
    def present(self) -> list[str]:
        return [form for phrase in self._phrases for form in self._forms(phrase) if form in self._folded.text]

    def cover(self, start: int, end: int) -> bool:
        """Whether this span of the folded text lies wholly inside a phrase."""
        text = self._folded.text
        for phrase in self.present:
            at = max(end - len(phrase), 0) - 1
            while (at := text.find(phrase, at + 1, start + len(phrase))) >= 0:
                if not self._word or is_word(text, at, at + len(phrase)):
                    return True
        return False

    def _forms(self, phrase: str) -> Iterator[str]:
        """A match counts if any reading has it, so each must know the phrase however a line's end broke it."""
        yield phrase
        if self._hyphen is not None:
            for at in range(1, len(phrase)):
                rest = phrase[at:].removeprefix("-")
                if phrase[at - 1].isalnum() and rest[:1].isalnum():
                    yield phrase[:at] + self._hyphen + rest
