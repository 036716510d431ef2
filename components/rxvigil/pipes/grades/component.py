"""Give each FINDING its CTCAE term, its stated grade and its outcome."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from rxvigil.pipes.context.borrowed import BorrowedContext
from rxvigil.pipes.grades import edges
from rxvigil.pipes.grades.findings import Finding, Findings
from rxvigil.pipes.grades.outcomes import OutcomeReader
from rxvigil.pipes.grades.stated import GradeReader
from rxvigil.pipes.grades.terms import TermReader
from rxvigil.pipes.rule_pipe import RulePipe, builtin_rules
from rxvigil.pipes.wordings import Note, Wordings, add_cue
from rxvigil.record import FINDING
from rxvigil.terminology.ctcae import builtin_ctcae


def _finding_spans(doc: Doc) -> list[Span]:
    return [span for span in doc.ents if span.label_ == FINDING]


class Grader(RulePipe):
    def __init__(self, nlp: Language) -> None:
        self._context = BorrowedContext(nlp)
        self.set_rules({**builtin_rules("grades"), "ctcae": builtin_ctcae()})

    def get_rules(self) -> dict[str, Any]:
        return self._rules

    def set_rules(self, rules: dict[str, Any]) -> None:
        self._rules, self._terms = rules, TermReader(rules)
        self._unmarked, self._links = Wordings(rules, "unmarked"), Wordings(rules, "links")
        self._grades, self._outcomes = GradeReader(rules, self._terms.ctcae), OutcomeReader(rules)

    def _mark(self, doc: Doc, spans: list[Span]) -> None:
        doc.set_ents(spans, default="unmodified")
        for span, cues in zip(spans, self._context(doc, [(s.start_char, s.end_char) for s in spans]), strict=True):
            for flag, cue in cues.items():
                span._.set(f"is_{flag}", True)
                add_cue(span, flag, cue)

    def _findings(self, note: Note, spans: Sequence[Span]) -> Findings:
        places = [(0, 0), *((span.start_char, span.end_char) for span in spans), (len(note.text), 0)]
        found = []
        for (_, earliest), place, (latest, _) in zip(places, places[1:], places[2:], strict=False):
            first, last = note.near(*place)
            found.append(Finding(*place, self._terms(note, place, (max(first, earliest), min(last, latest)))))
        return Findings(found, note, self._links)

    def __call__(self, doc: Doc) -> Doc:
        note = Note(doc)
        markers = list(self._grades.markers(note.text))
        if missed := edges.missed(doc, note, markers, self._unmarked, self._terms):
            self._mark(doc, missed)
        spans = _finding_spans(doc)
        for mend in (edges.join_pieces, edges.split_lists):
            if mend(doc, note, spans, self._terms):
                spans = _finding_spans(doc)
        findings = self._findings(note, spans)
        grades, outcomes = self._grades(findings, markers), self._outcomes(findings)
        for i, (span, (start, end, term)) in enumerate(zip(spans, findings, strict=True)):
            if grade := grades.get(i):
                span._.grade = grade.value
                add_cue(span, "grade", grade.cue)
                term = term or self._terms.of_graded(note, (start, end))
            if (outcome := outcomes.get(i)) and not span._.is_hypothetical:
                span._.outcome, span._.is_resolved = outcome.kind, outcome.kind == "resolved"
                add_cue(span, "outcome", outcome.cue)
            if term:
                span._.term = term
        return doc
