"""Drugs that were stopped because they did not work."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Span

from rxvigil.pipes.doctext import in_lists
from rxvigil.pipes.dosing import dosing_end
from rxvigil.pipes.wordings import Note, Place, Wordings

LOOK_BACK = 40


class Failure(NamedTuple):
    drug: Span
    cue: Place
    subject_end: int  # the illness that the drug failed to treat is named between the cue's start and here


def is_stopped(drug: Span) -> bool:
    action = drug._.action
    return bool(action == "stop" or (drug._.status == "past" and not action))


class StopReader:
    def __init__(self, rules: Mapping[str, Any]) -> None:
        self._words = Wordings(rules, "lack_of_effect")

    def is_progression(self, text: str, start: int, end: int) -> bool:
        """Whether a finding is the growth of the disease under treatment."""
        return bool(self._words["progression"].match(text, start, end + LOOK_BACK))

    def _affirmed(self, name: str, text: str, start: int, end: int) -> re.Match[str] | None:
        for cue in self._words[name].finditer(text, start, end):
            if not self._words["denied"].search(text, max(start, cue.start() - LOOK_BACK), cue.start()):
                return cue
        return None

    def _cue(self, note: Note, listed: Sequence[Span], free: Place) -> re.Match[str] | None:
        """`free` runs from the stopped drug before these to the one after."""
        text, start, end = note.text, listed[0].start_char, listed[-1].end_char
        first, last = note.near(start, end)
        before = max(first, free[0]), start
        if cue := self._affirmed("leads", text, *before) or self._affirmed("follows", text, end, min(last, free[1])):
            return cue
        if listed[0]._.action != "stop" or self._words["own_reason"].search(text, end, last):
            return None
        # `CT shows progression. FOLFIRI is therefore discontinued.`
        earliest = max(note.near(first - 1, first)[0] if first else 0, free[0])
        return self._affirmed("precedes", text, earliest, start)

    def __call__(self, note: Note, drugs: Sequence[Span]) -> Iterator[Failure]:
        between = self._words["between"]
        lists = in_lists(
            filter(is_stopped, drugs), lambda a, b: between.fullmatch(note.text, dosing_end(a), b.start_char)
        )
        starts = [drug.start_char for drug in drugs]
        for at, listed in enumerate(lists):
            free = (
                lists[at - 1][-1].end_char if at else 0,
                lists[at + 1][0].start_char if at + 1 < len(lists) else len(note.text),
            )
            if not (cue := self._cue(note, listed, free)):
                continue
            # With another drug in between, only a reason (`to X for progression`) still speaks of these.
            passed = bisect_left(starts, cue.start()) - bisect_left(starts, listed[-1].end_char)
            if passed <= 0 or self._words["reason"].search(note.text, max(cue.start() - LOOK_BACK, 0), cue.end()):
                subject = self._words["subject"].match(note.text, cue.end())
                for drug in listed:
                    yield Failure(drug, cue.span(), subject.end() if subject else cue.end())
