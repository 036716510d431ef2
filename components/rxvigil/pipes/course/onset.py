"""When an event began: `day 3 of cycle 2`, `two weeks after starting`."""

import re
from collections.abc import Mapping
from typing import Any

from rxvigil.pipes.wordings import Note, Place, Wordings
from rxvigil.record import Onset, Quantity

LOOK_BACK = 60


class OnsetReader:
    def __init__(self, rules: Mapping[str, Any]) -> None:
        self._words = Wordings(rules, "onset")
        self._numbers = {word: value for value, words in enumerate(rules["numbers"]["words"]) for word in words.split()}
        self._units = {word: unit for unit, words in rules["units"].items() for word in words.split()}

    def _number(self, word: str) -> float | None:
        digits = re.match(r"\d+(?:\.\d+)?", word)
        value = float(digits[0]) if digits else self._numbers.get(word)
        return int(value) if value is not None and value == int(value) else value

    def _ordinal(self, name: str, phrase: str) -> int | None:
        found = self._words[name].search(phrase)
        value = found and self._number(next(filter(None, found.groups())))
        return None if value is None else int(value)

    def _after(self, phrase: str) -> Quantity | None:
        if self._words["vague"].search(phrase) or not (found := self._words["after"].search(phrase)):
            return None
        first, second = filter(None, found.groups())
        number, unit = (second, first) if first.removesuffix("s") in self._units else (first, second)
        value, unit = self._number(number), self._units[unit.removesuffix("s")]
        if value is None:
            return None
        return Quantity(value=value * 12, unit="mo") if unit == "year" else Quantity(value=value, unit=unit)

    def _dates_finding(self, note: Note, time: re.Match[str], finding: Place, earliest: int) -> bool:
        """Not when it is the time of a stop or a recovery: `held on day 8 for neutropenia`."""
        start, end = time.span()
        earliest = max(earliest, start - LOOK_BACK, finding[1] if finding[1] <= start else 0)
        if self._words["began"].search(note.text, earliest, start):
            return True
        other = self._words["other_happening"]
        return not (
            self._words["duration"].search(note.text, earliest, start)
            or other.search(note.text, earliest, start)
            or other.search(note.text, end, max(finding[0], end))
            or self._words["after_a_stop"].match(note.text, end)
        )

    def __call__(self, note: Note, finding: Place, passage: Place) -> Onset | None:
        """The time nearest to the finding in its sentence, or in the next if that says when it began."""
        first, last = note.sentence(finding[0])
        first, last = max(first, passage[0]), min(last, passage[1])
        if last < passage[1] and self._words["it_began"].match(note.text, last):
            last = min(note.sentence(last)[1], passage[1])
        times = [
            time
            for time in self._words["time"].finditer(note.text, first, last)
            if self._dates_finding(note, time, finding, first)
        ]
        if not times:
            return None
        time = min(times, key=lambda time: max(time.start() - finding[1], finding[0] - time.end()))
        return Onset(
            text=note.exact[time.start() : time.end()],
            start=time.start(),
            end=time.end(),
            cycle=self._ordinal("cycle", time[0]),
            day=self._ordinal("day", time[0]),
            after=self._after(time[0]),
        )
