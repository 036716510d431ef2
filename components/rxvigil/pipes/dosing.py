"""`rxvigil_dosing`: puts each DRUG entity's dosing in `span._.dosing`."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from spacy.attrs import IDX
from spacy.tokens import Doc, Span

from rxvigil.dosing.attach import Drug, Grammar
from rxvigil.dosing.lexer import Lexer, builtin_words
from rxvigil.pipes.doctext import exact_text, sentence_bounds
from rxvigil.pipes.rule_pipe import RulePipe
from rxvigil.pipes.sentences import item_marker_end, with_sentences
from rxvigil.record import DRUG, FINDING, Dosing


def _sentences(doc: Doc, text: str) -> list[tuple[int, int, bool]]:
    """Each sentence without its bullet or number, and whether it opens an item, a paragraph or a section."""
    offsets = [*doc.to_array(IDX).tolist(), len(text)]
    headings = {span.start for span in doc.spans.get("headings", [])}
    sentences = []
    for first, last in pairwise(sentence_bounds(doc)):
        start = item_marker_end(text, offsets[first])
        after_blank_line = first > 0 and text.count("\n", offsets[first - 1], offsets[first]) > 1
        sentences.append((start, offsets[last], start > offsets[first] or after_blank_line or first in headings))
    return sentences


def dosing_end(span: Span, before: float = math.inf) -> int:
    """The character at which a drug's name and its dosing end, counting only phrases that end `before` a place."""
    evidence = (span._.dosing or {}).get("dosing_evidence", [])
    return int(max([span.end_char, *(end for _, end in evidence if end < before)]))


def _is_reason(dosing: Dosing, findings: Sequence[int], action: str | None) -> bool:
    """Whether what follows `for` is why the drug is taken: not `for home`, nor `reduced for neuropathy`."""
    words = dosing["indication"]
    if not words or any(dosage["as_needed"] for dosage in dosing["dosages"]):
        return True
    return action != "decrease" and bisect_left(findings, words["start"]) < bisect_left(findings, words["end"])


class DosingReader(RulePipe):
    def __init__(self) -> None:
        self.set_rules(builtin_words())

    def get_rules(self) -> dict[str, Any]:
        return self._words

    def set_rules(self, rules: dict[str, Any]) -> None:
        self._words, self._grammar = rules, Grammar(Lexer(rules))

    def __call__(self, doc: Doc) -> Doc:
        spans = [span for span in doc.ents if span.label_ == DRUG]
        if not spans:
            return doc
        text = exact_text(doc)
        drugs = [Drug(span.start_char, span.end_char, span._.ingredients or ()) for span in spans]
        dosings = self._grammar(text, drugs, _sentences(with_sentences(doc), text))
        findings = [span.start_char for span in doc.ents if span.label_ == FINDING]
        for span, dosing in zip(spans, dosings, strict=True):
            if not _is_reason(dosing, findings, span._.action):
                dosing["indication"] = None
            span._.dosing = dosing
        return doc
