"""Annotated notes, with each fine-grained concept mapped to its label."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from rxvigil.annotations.labels import span_concepts
from rxvigil.annotations.sources import read_annotations
from rxvigil.annotations.standoff import Annotated, Reading, extent
from rxvigil.errors import RxvigilError
from rxvigil.studies.config import Section
from rxvigil.studies.metrics import LabelledSpan
from rxvigil.terminology.snomed import DECIMAL, UPPER, UnknownConceptError, UpperConcepts

UNKNOWNS_SHOWN = 20


class Data(Section):
    path: Path
    layer: str | None = None
    feature: str | None = None
    annotator: str | None = None
    release: Path | None = None
    overrides: Path | None = None
    labels: list[str] = Field(["SUB", "ROU", "TIM", "UNI", "MEAS", "DEC"], min_length=1)


class Note(NamedTuple):
    group: str
    text: str
    spans: list[LabelledSpan]


def read_notes(data: Data) -> list[Note]:
    """The spans that have text and a studied label. What is left out is counted on standard error."""
    annotators, layers, features = ((name,) if name else () for name in (data.annotator, data.layer, data.feature))
    reading = Reading(annotators=annotators, layers=layers, features=features)
    versions = read_annotations(data.path, reading)
    # A second annotator's copy would count each test span twice, and so overstate significance.
    documents = list({(standoff["name"], text): (text, standoff) for text, standoff in reversed(versions)}.values())
    reading.notices["further annotators' versions left out"] += len(versions) - len(documents)
    concepts = UpperConcepts.load(data.release, data.overrides)
    unknown: dict[str, str] = {}
    notes = []
    for text, standoff in sorted(documents, key=lambda document: document[1]["name"]):
        spans = list(_mapped((text, standoff), concepts, data.labels, unknown, reading.notices))
        reading.notices["stacked spans merged, having the same label"] += len(spans) - len(set(spans))
        notes.append(Note(standoff.get("patient") or standoff["name"], text, sorted(set(spans))))
    if unknown:
        raise RxvigilError(
            f"{data.path}: {len(unknown)} values have no label: {'; '.join(list(unknown.values())[:UNKNOWNS_SHOWN])}. "
            "Name a SNOMED CT release in [data] release, or a table of concepts and labels in [data] overrides."
        )
    if not any(note.spans for note in notes):
        raise RxvigilError(f"{data.path}: no span is labelled {', '.join(data.labels)}. Check [data] layer and labels.")
    for notice, count in (+reading.notices).items():
        print(f"{data.path}: {count} {notice}", file=sys.stderr)
    return notes


def _mapped(
    document: Annotated, concepts: UpperConcepts, labels: list[str], unknown: dict[str, str], notices: Counter[str]
) -> Iterator[LabelledSpan]:
    text, standoff = document
    values = span_concepts(standoff)
    for span in standoff["spans"]:
        (start, end), label, value = extent(span), span["label"], values[span["id"]]
        if not (words := text[start:end].strip()):
            notices["zero-width spans left out"] += 1
            continue
        try:
            label = label if label in (*labels, *UPPER.values(), DECIMAL) else concepts.label(value)
        except UnknownConceptError as error:
            # A value that is no id may be words of the note, so only its place is told.
            what = f"{error.concept} ({error.reason})" if error.concept else "no concept or number"
            unknown.setdefault(value, f"{what} at {standoff['name']}, character {start}")
            continue
        if label in labels:
            start = text.index(words, start)
            yield start, start + len(words), label
        else:
            notices[f"{label} spans left out, not being in [data] labels"] += 1
