"""`rxvigil_record`: gathers what the other components found into `doc._.record`."""

from bisect import bisect_right
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from rxvigil.pipes.doctext import exact_text, sentence_characters
from rxvigil.record import DRUG, FINDING, FLAGS, FORMAT_VERSION, Record, empty_course, empty_dosing, excerpt


class RecordWriter:
    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp

    def __call__(self, doc: Doc) -> Doc:
        text, offsets = exact_text(doc), sentence_characters(doc)
        medications: list[Any] = []
        findings: list[Any] = []
        places: dict[int, int] = {}
        for span in doc.ents:
            mention, found = excerpt(text, span.start_char, span.end_char), span._
            at = bisect_right(offsets, span.start_char)
            evidence = {
                "codes": found.codes or [],
                "sentence": offsets[at - 1 : at + 1],
                "cues": found.cues or {},
                "scores": found.scores or {},
            }
            if span.label_ == DRUG:
                places[span.start] = len(medications)
                dosing = found.dosing or empty_dosing()
                own = {
                    "ingredients": found.ingredients or [],
                    **dosing,
                    "status": found.status,
                    "action": found.action,
                    "stop_reason": found.stop_reason,
                    "graph": found.graph,
                }
                medications.append({**mention, **own, **evidence})
            elif span.label_ == FINDING:
                places[span.start] = len(findings)
                flags = {flag: bool(found.get(f"is_{flag}")) for flag in (*FLAGS, "resolved")}
                findings.append({**mention, "term": found.term, "grade": found.grade, **flags, **evidence})
        meta = self._nlp.meta
        doc._.record = Record(
            id=None,
            medications=medications,
            findings=findings,
            adverse_events=[
                {  # type: ignore[typeddict-item]
                    "medication": places[e["drug"]],
                    "finding": places[e["finding"]],
                    "score": e["score"],
                    "cue": e["cue"],
                    **e.get("course", empty_course()),
                }
                for e in doc._.events or []
            ],
            categories=dict(doc.cats),
            category_evidence=doc._.category_evidence or [],
            versions={
                "record": FORMAT_VERSION,
                "pipeline": f"{meta['lang']}_{meta['name']}-{meta['version']}",
            },
        )
        return doc
