"""`rxvigil_record`: gathers what the other components found into `doc._.record`."""

from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from rxvigil.pipes.doctext import exact_text
from rxvigil.record import DRUG, FINDING, FLAGS, FORMAT_VERSION, Record, empty_dosing, excerpt


class RecordWriter:
    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp

    def __call__(self, doc: Doc) -> Doc:
        text = exact_text(doc)
        medications: list[Any] = []
        findings: list[Any] = []
        places: dict[int, int] = {}
        for span in doc.ents:
            mention, found = excerpt(text, span.start_char, span.end_char), span._
            evidence = {"cues": found.cues or {}, "scores": found.scores or {}}
            if span.label_ == DRUG:
                places[span.start] = len(medications)
                dosing = found.dosing or empty_dosing()
                own = {
                    "ingredients": found.ingredients or [],
                    **dosing,
                    "status": found.status,
                    "action": found.action,
                }
                medications.append({**mention, **own, **evidence})
            elif span.label_ == FINDING:
                places[span.start] = len(findings)
                flags = {flag: bool(found.get(f"is_{flag}")) for flag in FLAGS}
                findings.append({**mention, "term": None, "grade": None, **flags, **evidence})
        meta = self._nlp.meta
        doc._.record = Record(
            id=None,
            medications=medications,
            findings=findings,
            adverse_events=[
                {
                    "medication": places[e["drug"]],
                    "finding": places[e["finding"]],
                    "score": e["score"],
                    "cue": e["cue"],
                }
                for e in doc._.events or []
            ],
            categories={},
            versions={
                "record": FORMAT_VERSION,
                "pipeline": f"{meta['lang']}_{meta['name']}-{meta['version']}",
            },
        )
        return doc
