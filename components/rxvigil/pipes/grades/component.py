"""Give each FINDING its CTCAE term, its stated grade and its outcome."""

import re
from typing import Any

from spacy.tokens import Doc, Span

from rxvigil.pipes.grades.findings import Finding, Findings
from rxvigil.pipes.grades.outcomes import OutcomeReader
from rxvigil.pipes.grades.stated import GradeReader
from rxvigil.pipes.rule_pipe import RulePipe, builtin_rules
from rxvigil.pipes.wordings import Note, Wordings, add_cue
from rxvigil.record import FINDING, FLAGS
from rxvigil.terminology.ctcae import Ctcae, builtin_ctcae

JOINT = re.compile(r"\s*(?:[/&+,]|\band\b|\bor\b)\s*")
LONGEST_MENTION = 120
LONGEST_ABBREVIATION = 3
INHERITED = ("cues", "scores", *(f"is_{flag}" for flag in FLAGS))


class Grader(RulePipe):
    def __init__(self) -> None:
        self.set_rules({**builtin_rules("grades"), "ctcae": builtin_ctcae()})

    def get_rules(self) -> dict[str, Any]:
        return self._rules

    def set_rules(self, rules: dict[str, Any]) -> None:
        self._rules, self.ctcae = rules, Ctcae(rules["ctcae"])
        self._words, self._links = Wordings(rules, "terms"), Wordings(rules, "links")
        self._grades, self._outcomes = GradeReader(rules, self.ctcae), OutcomeReader(rules)

    def _widened_term(self, note: Note, start: int, end: int, free: tuple[int, int]) -> str | None:
        """The term of a mention with the site or direction that stands beside it, within the `free` characters."""
        text = note.text
        after = self._words["completed_by"].match(text, end, free[1])
        if after and (term := self.ctcae.term(text[start : after.end()], qualified=False)):
            return term
        before = self._words["begun_by"].search(text, max(free[0], start - 24), start)
        if before and (term := self.ctcae.term(text[before.start() : end], qualified=False)):
            return term
        # Pain in a place that CTCAE has no term for is not the general term `pain`.
        term = self.ctcae.term(text[start:end])
        return None if after and term == "pain" else term

    def _term(self, note: Note, start: int, end: int, free: tuple[int, int]) -> str | None:
        words = note.text[start:end]
        if len(words) > LONGEST_MENTION:
            return None
        if len(words) <= LONGEST_ABBREVIATION:
            sentence = note.marked(start, end)
            if words in self._rules["letters"]:
                return self._rules["letters"][words] if self._words["letter_list"].search(sentence) else None
            if self.ctcae.means_other(words, sentence):
                return None
        return self._widened_term(note, start, end, free)

    def _parts(self, note: Note, span: Span) -> list[Span]:
        """A mention that names several terms, such as `N/V`, as one span for each."""
        start, end = span.start_char, span.end_char
        joints = list(JOINT.finditer(note.text, start, min(end, start + LONGEST_MENTION)))
        if not joints or self.ctcae.term(note.text[start:end], qualified=False):
            return [span]
        places = list(zip([start, *(j.end() for j in joints)], [*(j.start() for j in joints), end], strict=True))
        terms = {self._term(note, *place, place) if place[0] < place[1] else None for place in places}
        if None in terms or len(terms) < len(places):
            return [span]
        parts = [part for place in places if (part := span.doc.char_span(*place, label=FINDING))]
        return parts if len(parts) == len(places) else [span]

    def _split(self, doc: Doc, note: Note, spans: list[Span]) -> list[Span]:
        """Part the mentions that are lists. Each part keeps the flags and the links of the whole."""
        parted = {span.start: (span, parts) for span in spans if len(parts := self._parts(note, span)) > 1}
        if not parted:
            return spans
        for whole, parts in parted.values():
            for part in parts:
                for name in INHERITED:
                    part._.set(name, whole._.get(name))
        doc.set_ents([part for _, parts in parted.values() for part in parts], default="unmodified")
        if doc._.links:
            starts = {start: [part.start for part in parts] for start, (_, parts) in parted.items()}
            doc._.links = [[drug, at, *rest] for drug, start, *rest in doc._.links for at in starts.get(start, [start])]
        return [span for span in doc.ents if span.label_ == FINDING]

    def __call__(self, doc: Doc) -> Doc:
        spans = [span for span in doc.ents if span.label_ == FINDING]
        if not spans:
            return doc
        note = Note(doc)
        spans = self._split(doc, note, spans)
        places = [(0, 0), *((span.start_char, span.end_char) for span in spans), (len(note.text), 0)]
        found = []
        for (_, earliest), (start, end), (latest, _) in zip(places, places[1:], places[2:], strict=False):
            first, last = note.near(start, end)
            found.append(Finding(start, end, self._term(note, start, end, (max(first, earliest), min(last, latest)))))
        findings = Findings(found, note, self._links)
        grades, outcomes = self._grades(findings), self._outcomes(findings)
        for i, (span, (start, end, term)) in enumerate(zip(spans, findings, strict=True)):
            if grade := grades.get(i):
                span._.grade = grade.value
                add_cue(span, "grade", grade.cue)
                term = term or self.ctcae.graded_term(note.text[start:end])
            if (outcome := outcomes.get(i)) and not span._.is_hypothetical:
                span._.outcome, span._.is_resolved = outcome.kind, outcome.kind == "resolved"
                add_cue(span, "outcome", outcome.cue)
            if term:
                span._.term = term
        return doc
