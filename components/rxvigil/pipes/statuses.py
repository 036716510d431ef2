"""Wordings that the reader takes for a drug's status, though they say something else."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Any

from spacy.tokens import Doc, Span

from rxvigil.pipes.dosing import dosing_end
from rxvigil.pipes.wordings import Note, Place, Wordings, add_cue

LINES_BACK = 30
LINE_REACH = 2000


def _settle(span: Span, status: str, cue: Place | None) -> None:
    span._.status, span._.action = status, None
    span._.scores = {name: score for name, score in (span._.scores or {}).items() if name not in ("status", "action")}
    if cue:
        add_cue(span, "status", cue)


class StatusRules:
    def __init__(self, rules: Mapping[str, Any]) -> None:
        self._words = Wordings(rules, "status")

    def _denied_allergy(self, note: Note, span: Span, near: Place) -> re.Match[str] | None:
        text, start, end = note.text, span.start_char, span.end_char
        if "allerg" not in text[slice(*near)] or dosing_end(span) > end or self._words["own_verb"].match(text, end):
            return None
        cue = self._words["no_allergy_to"].search(text, near[0], start) or self._words["allergy_denied"].match(
            text, end
        )
        if not cue and self._words["allergy"].match(text, end):
            return self._words["denial"].search(text, near[0], start)
        return cue

    def _only_allergy(self, note: Note, span: Span, near: Place) -> re.Match[str] | None:
        if "allerg" not in note.text[near[0] : span.start_char] or not self._words["ends"].match(
            note.text, span.end_char
        ):
            return None
        return self._words["only_allergy"].search(note.text, near[0], span.start_char)

    def _mistaken_allergy(self, note: Note, span: Span, near: Place) -> tuple[str, re.Match[str]] | None:
        """The true status of a drug that is a relative's allergy, or that only follows a sentence about allergies."""
        if cue := self._words["relatives_allergy"].search(note.text, near[0], span.start_char):
            return "not_taken", cue
        cue = self._words["moved_on"].search(note.text, near[0], span.start_char)
        return ("active", cue) if cue and not self._words["intolerance"].search(note.text, *near) else None

    def _is_current_line(self, note: Note, span: Span, starts: Sequence[int], *, headed: bool = False) -> bool:
        """Whether a line gives only a name and its dosing, under no heading but one of drugs in use.

        With `headed`, there must be such a heading.
        """
        text, end = note.text, dosing_end(span)
        earliest = max(span.start_char - LINE_REACH, 0)
        *above, opening = text[earliest : span.start_char].split("\n")
        is_bare = self._words["bullet"].fullmatch(opening) and self._words["line_end"].match(text, end)
        if not (above and is_bare and end > span.end_char) or self._words["runs_on"].search(above[-1]):
            return False
        at = span.start_char - len(opening)
        for line in reversed(above[-LINES_BACK:]):
            at -= len(line) + 1
            names_a_drug = bisect_left(starts, at) < bisect_left(starts, at + len(line))
            if ":" in line or (line.strip() and not names_a_drug):
                return bool(self._words["current_heading"].match(line))
        return at == 0 and not headed

    def _is_resting(self, note: Note, span: Span, near: Place) -> bool:
        """Whether the only sign of a stop is the rest in a cycle: `2 weeks on, 1 week off`."""
        has_cycle = any(dosage["cycle_length"] for dosage in (span._.dosing or {}).get("dosages", []))
        if not has_cycle or not self._words["rest"].search(note.text, span.end_char, dosing_end(span)):
            return False
        return not self._words["bygone"].search(note.text, max(near[0] - 40, 0), near[1])

    def _correct(self, note: Note, span: Span, starts: Sequence[int]) -> None:
        text, start, status = note.text, span.start_char, span._.status
        if "action" in (span._.cues or {}):
            return
        near = note.near(start, span.end_char)
        if status in ("active", "allergy") and (cue := self._denied_allergy(note, span, near)):
            _settle(span, "not_taken", cue.span("cue"))
        elif status == "allergy" and (mistake := self._mistaken_allergy(note, span, near)):
            _settle(span, mistake[0], mistake[1].span("cue"))
        elif status == "allergy" and self._is_current_line(note, span, starts, headed=True):
            _settle(span, "active", None)
        elif status in ("active", "not_taken") and (cue := self._only_allergy(note, span, near)):
            _settle(span, "allergy", cue.span("cue"))
        elif status == "not_taken" and (cue := self._words["cleared"].search(text, near[0], start)):
            _settle(span, "active", cue.span("cue"))
        elif status == "past" or span._.action in ("stop", "hold"):
            if self._is_resting(note, span, near) or self._is_current_line(note, span, starts):
                _settle(span, "active", None)
        elif status == "planned":
            following = bisect_left(starts, span.end_char)
            limit = min([note.near(near[1], near[1] + 1)[1], *starts[following : following + 1]])
            if cue := self._words["begun"].search(text, span.end_char, limit):
                span._.status = "active"
                add_cue(span, "status", cue.span())
        is_new = span._.status in ("active", "planned") and not span._.action
        if is_new and (cue := self._words["replaced_by"].search(text, near[0], start)):
            span._.action = "start"
            add_cue(span, "action", cue.span("cue"))

    def __call__(self, doc: Doc, drugs: Sequence[Span]) -> None:
        note, starts = Note(doc), [span.start_char for span in drugs]
        for span in drugs:
            self._correct(note, span, starts)
