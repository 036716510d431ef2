"""`rxvigil_upper_concepts`: labels spans that carry a SNOMED CT concept with its upper concept."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

from spacy.tokens import Doc, Span

from rxvigil.errors import RxvigilError
from rxvigil.pipes.rule_pipe import RulePipe
from rxvigil.terminology.snomed import Overrides, UnknownConceptError, UpperConcepts, concept_id

MAPPED, UNMAPPED = "upper_concepts", "unknown_concepts"


class UpperConceptMapper(RulePipe):
    def __init__(self, *, spans_key: str | None, release: str | None, overrides: Overrides | None) -> None:
        self._spans_key, self._release, self._overrides = spans_key, release, overrides

    @cached_property
    def concepts(self) -> UpperConcepts:
        """Loaded on first use, so that a saved pipeline opens without the release."""
        return UpperConcepts.load(self._release, self._overrides)

    def __call__(self, doc: Doc) -> Doc:
        if self._spans_key and self._spans_key not in doc.spans:
            raise RxvigilError(f'rxvigil_upper_concepts: the Doc has no spans["{self._spans_key}"] to map.')
        mapped: list[Span] = []
        unmapped: list[Span] = []
        for span in doc.spans[self._spans_key] if self._spans_key else doc.ents:
            value = span.kb_id_ or span.label_
            try:
                label, group = self.concepts.label(value), mapped
            except UnknownConceptError as error:
                if not (span.kb_id_ or error.concept):
                    continue  # an ordinary label, such as FINDING
                label, group = error.reason, unmapped
            kb_id = concept_id(value) or span.kb_id_
            group.append(Span(doc, span.start, span.end, label=label, kb_id=kb_id, span_id=span.id_))
        doc.spans[MAPPED], doc.spans[UNMAPPED] = mapped, unmapped
        return doc

    def get_rules(self) -> Any:
        return asdict(self.concepts)

    def set_rules(self, rules: Any) -> None:
        self.concepts = UpperConcepts(**rules)
