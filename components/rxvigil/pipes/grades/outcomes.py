"""What a note says became of each finding: resolved, improving, ongoing, worsening or fatal."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from rxvigil.pipes.grades.findings import Findings
from rxvigil.pipes.wordings import Place, Wordings, compile_wording
from rxvigil.record import OUTCOMES

LOOK_BACK = 70


class Outcome(NamedTuple):
    kind: str
    cue: Place


class OutcomeReader:
    def __init__(self, rules: Mapping[str, Any]) -> None:
        self._words = Wordings(rules, "outcome_links")
        kinds = "|".join(f"(?P<{kind}>{rules['outcomes'][kind]})" for kind in OUTCOMES)
        self._cue = compile_wording(rf"(?<![\w-])(?=[a-z]{{3}}|no )(?:{kinds})\b", rules["parts"])

    def _stretches(self, findings: Findings) -> Iterator[Place]:
        """Each sentence with a finding, and the next where a pronoun may carry it on."""
        note = findings.note
        numbers = {note.sentence_number(finding.start) for finding in findings}
        for number in sorted(numbers):
            yield note.offsets[number], note.offsets[number + 1]
            if number + 1 not in numbers and number + 2 < len(note.offsets):
                place = note.offsets[number + 1], note.offsets[number + 2]
                if self._words["pronoun"].search(note.text, *place):
                    yield place

    def _kind(self, cue: re.Match[str], earliest: int) -> str | None:
        text, kind = cue.string, cue.lastgroup
        if self._words["doubt"].search(text, earliest, cue.start()):
            return None
        if self._words["denied"].search(text, earliest, cue.start()):
            return "ongoing" if kind in ("resolved", "improving", "worsening") else None
        partly = self._words["partly"].search(text, earliest, cue.start())
        if kind == "resolved" and (partly or self._words["partly_after"].match(text, cue.end())):
            return "improving"
        return kind

    def _owners(self, findings: Findings, cue: re.Match[str], earliest: int) -> Iterable[int]:
        text, first, last = cue.string, findings.after(cue.end()), findings.before(cue.start() + 1)
        if last is not None and findings[last].end > cue.start():  # `worsening anemia`, as one mention
            return [last] if findings[last].start == cue.start() else []
        if first is not None and self._words["leads"].fullmatch(text, cue.end(), findings[first].start):
            return findings.list_from(first)
        if self._words["only_leads"].match(text, cue.start()):
            return ()
        if last is None:
            opening = findings.note.sentence(cue.start())[0]
            refers_back = self._words["refers_back"].search(text, earliest, cue.start())
            return findings.topic_before(opening) if refers_back else ()
        gap = text[findings[last].end : cue.start()]
        if self._words["shared"].search(gap):
            return findings.run_to(findings.head(last), "listed")
        if self._words["same_subject"].fullmatch(gap) or self._words["refers_back"].search(gap):
            listed = findings.list_to(findings.head(last))
            start = findings[listed[0]].start
            # In `he has gout and nausea has resolved`, the two are no list.
            is_object = self._words["object"].search(text, max(start - LOOK_BACK, 0), start)
            return listed[-1:] if is_object and self._words["verb"].match(gap) else listed
        return ()

    def __call__(self, findings: Findings) -> dict[int, Outcome]:
        """The last word on each finding stands: `resolved, but then came back`."""
        outcomes: dict[int, Outcome] = {}
        for start, end in self._stretches(findings):
            for cue in self._cue.finditer(findings.note.text, start, end):
                earliest = max(start, cue.start() - LOOK_BACK)
                if kind := self._kind(cue, earliest):
                    outcomes |= dict.fromkeys(self._owners(findings, cue, earliest), Outcome(kind, cue.span()))
        return outcomes
