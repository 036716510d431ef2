"""`rxvigil_dosing`: puts each DRUG entity's dosing in `span._.dosing`."""

import json
import math
import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from spacy.attrs import IDX
from spacy.language import Language
from spacy.tokens import Doc, Span

from rxvigil.dosing.attach import Drug, Grammar, Sentence
from rxvigil.dosing.lexer import Lexer, builtin_lexer, builtin_words
from rxvigil.dosing.parts import Part, parts
from rxvigil.pipes.doctext import exact_text, sentence_bounds
from rxvigil.pipes.orders import order_tokens
from rxvigil.pipes.rule_pipe import RulePipe
from rxvigil.pipes.sentences import item_marker_end, with_sentences
from rxvigil.record import DRUG, FINDING, Dosing, Excerpt, excerpt
from rxvigil.thai import THAI_RUN

PARTS = "rxvigil:dosing_parts"
GRADE = re.compile(r"(?:grade|gr\.?) ?[1-5](?:[-/][1-5])? ", re.IGNORECASE)
# What may follow a condition's name and still be part of the reason.
MORE_REASON = re.compile(
    r"(?:-| ?/ ?| or | of )\w"
    r"| (?:control|prophylaxis|prevention|relief|management|(?:flare|attack|symptom|episode)s?)\b",
    re.IGNORECASE,
)


def _sentences(doc: Doc, text: str) -> list[Sentence]:
    """Each sentence without its bullet or number."""
    in_order = order_tokens(doc)
    offsets = [*doc.to_array(IDX).tolist(), len(text)]
    headings = {span.start for span in doc.spans.get("headings", [])}
    sentences = []
    for first, last in pairwise(sentence_bounds(doc)):
        start = item_marker_end(text, offsets[first])
        after_blank_line = first > 0 and text.count("\n", offsets[first - 1], offsets[first]) > 1
        opens_item = start > offsets[first] or after_blank_line or first in headings
        sentences.append(Sentence(start, offsets[last], opens_item, bool(in_order[first])))
    return sentences


def dosing_end(span: Span, before: float = math.inf) -> int:
    """The character at which a drug's name and its dosing end, counting only phrases that end `before` a place."""
    evidence = (span._.dosing or {}).get("dosing_evidence", [])
    return int(max([span.end_char, *(end for _, end in evidence if end < before)]))


def dosing_parts(doc: Doc) -> dict[int, list[Part]]:
    """The parts of each drug's dosing, by the character at which its name starts."""
    stored = json.loads(doc.user_data.get(PARTS, "[]"))
    return {start: [Part(*part) for part in own] for start, own in stored}


def pipeline_lexer(nlp: Language) -> Lexer:
    """The lexer of a pipeline's dosing component, which knows the words that a user has added."""
    return next((pipe.lexer for _, pipe in nlp.components if isinstance(pipe, DosingReader)), None) or builtin_lexer()


def with_reason(dosing: Dosing, reason: Excerpt | None) -> Dosing:
    """The dosing with another indication, or none, and evidence to match."""
    old = dosing["indication"]
    evidence = [place for place in dosing["dosing_evidence"] if not old or place[0] != old["start"]]
    evidence += [[reason["start"], reason["end"]]] if reason else []
    return {**dosing, "indication": reason, "dosing_evidence": sorted(evidence)}


def _reason(dosing: Dosing, text: str, findings: Sequence[tuple[int, int]]) -> Excerpt | None:
    """The words after `for`, to the end of the condition that they name, which `for home` does not.

    Thai has words that lead only to a condition, and so does `as needed`.
    """
    words = dosing["indication"]
    if not words or THAI_RUN.match(words["text"]):
        return words
    grade = GRADE.match(text, words["start"])
    limit = grade.end() + 1 if grade else words["end"]
    named = findings[bisect_left(findings, (words["start"],)) : bisect_left(findings, (limit,))]
    if not named:
        return words if not grade and any(dosage["as_needed"] for dosage in dosing["dosages"]) else None
    end = named[-1][1]
    if end < words["end"] and MORE_REASON.match(text, end):
        return words
    return excerpt(text, words["start"], end if grade else min(end, words["end"]))


class DosingReader(RulePipe):
    def __init__(self) -> None:
        self.set_rules(builtin_words())

    def get_rules(self) -> dict[str, Any]:
        return self._words

    def set_rules(self, rules: dict[str, Any]) -> None:
        self._words, self.lexer = rules, Lexer(rules)
        self._grammar = Grammar(self.lexer)

    def __call__(self, doc: Doc) -> Doc:
        spans = [span for span in doc.ents if span.label_ == DRUG]
        if not spans:
            return doc
        text = exact_text(doc)
        drugs = [Drug(span.start_char, span.end_char, span._.ingredients or ()) for span in spans]
        readings = self._grammar(text, drugs, _sentences(with_sentences(doc), text))
        findings = [(span.start_char, span.end_char) for span in doc.ents if span.label_ == FINDING]
        doc.user_data[PARTS] = json.dumps([(d.start, parts(r)) for d, r in zip(drugs, readings, strict=True)])
        for span, (dosing, _) in zip(spans, readings, strict=True):
            reason = _reason(dosing, text, findings)
            span._.dosing = dosing if reason == dosing["indication"] else with_reason(dosing, reason)
        return doc
