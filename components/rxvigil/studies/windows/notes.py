"""Annotated notes as drugs, each of which did or did not cause an adverse event."""

import random
import re
import sys
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from rxvigil.annotations.passages import BLANK_LINE
from rxvigil.annotations.sources import read_annotations
from rxvigil.annotations.splits import patients_from_table
from rxvigil.annotations.standoff import Reading, Standoff, extent
from rxvigil.errors import RxvigilError
from rxvigil.limits import check_note
from rxvigil.pipes.segments.segmenters import Place, Words
from rxvigil.studies.config import Section


class Data(Section):
    path: Path
    test: Path | None = None
    patients: Path | None = None
    positive: list[str] = ["AEpositive", "AEpositiveNoJustification", "AEconditional"]  # noqa: RUF012
    negative: list[str] = ["AEnegative", "NoResponse"]  # noqa: RUF012
    drugs: list[str] = ["Drug"]  # noqa: RUF012
    relations: list[str] = ["ADE-Drug", "Causes"]  # noqa: RUF012
    passages_per_note: int | None = Field(None, ge=1)
    sample: int | None = Field(None, ge=2)

    @model_validator(mode="after")
    def _labels_differ(self) -> Self:
        if both := _keys(self.positive) & _keys(self.negative):
            raise ValueError(f"{min(both)} is both positive and negative")
        return self


class Drug(NamedTuple):
    place: Place
    positive: bool
    events: list[Place]


class Note(NamedTuple):
    name: str
    patient: str | None
    text: str
    drugs: list[Drug]  # in order
    offset: int = 0  # in its file


def _key(label: str) -> str:
    return re.sub(r"[\s_-]", "", label).casefold()


def _keys(labels: Sequence[str]) -> set[str]:
    return set(map(_key, labels))


def read_notes(path: Path, data: Data) -> list[Note]:
    """Drug labels decide where the corpus has any, and else relations do. What is left out is counted on stderr."""
    reading = Reading()
    documents = sorted(read_annotations(path, reading), key=lambda document: document[1]["name"])
    if data.patients:
        patients_from_table([standoff for _, standoff in documents], data.patients)
    verdicts = [_verdicts(standoff, data) for _, standoff in documents]
    labelled = any(verdicts)
    notes: list[Note] = []
    for (text, standoff), own in zip(documents, verdicts, strict=True):
        check_note(text, f"{path}: {standoff['name']}")
        drugs = _drugs(Words(text), standoff, own if labelled else None, data, reading.notices)
        note = Note(standoff["name"], standoff.get("patient"), text, drugs)
        notes += _in_passages(note, data.passages_per_note) if data.passages_per_note else [note]
    for notice, count in (+reading.notices).items():
        print(f"{path}: {count} {notice}", file=sys.stderr)
    if not any(drug.positive for note in notes for drug in note.drugs):
        raise RxvigilError(
            f"{path}: no drug has an adverse event. Label drugs {' or '.join(data.positive)}, or link "
            f"{' or '.join(data.drugs)} spans to events with {' or '.join(data.relations)}. "
            "[data] positive, negative, drugs and relations set these names."
        )
    return notes


def sampled(notes: list[Note], size: int | None, seed: int) -> list[Note]:
    return [notes[i] for i in sorted(random.Random(seed).sample(range(len(notes)), len(notes))[:size])]


def _verdicts(standoff: Standoff, data: Data) -> dict[str, bool]:
    """By span id. One of the drug labels may be a span's type, or the name or value of its attribute."""
    meanings = dict.fromkeys(_keys(data.positive), True) | dict.fromkeys(_keys(data.negative), False)
    spans = {span["id"]: span for span in standoff["spans"]}
    labels = [(id_, span["label"]) for id_, span in spans.items()]
    for attribute in standoff["attributes"]:
        value = attribute["value"] or "true"
        labels.append((attribute["target"], attribute["label"] if value.lower() == "true" else value))
    verdicts: dict[str, bool] = {}
    by_place: dict[Place, bool] = {}
    for id_, label in labels:
        if id_ in spans and (verdict := meanings.get(_key(label))) is not None:
            if by_place.setdefault(extent(spans[id_]), verdict) != verdict:
                raise RxvigilError(f"{standoff['name']}: the drug {id_} is labelled both positive and negative.")
            verdicts[id_] = verdict
    return verdicts


def _drugs(
    words: Words, standoff: Standoff, verdicts: dict[str, bool] | None, data: Data, notices: Counter[str]
) -> list[Drug]:
    places = {span["id"]: place for span in standoff["spans"] if (place := words.trimmed(extent(span)))}
    drug_labels, relations = _keys(data.drugs), _keys(data.relations)
    plain = {span["id"] for span in standoff["spans"] if _key(span["label"]) in drug_labels}
    drugs = (plain if verdicts is None else verdicts.keys()) & places.keys()
    events: defaultdict[Place, set[Place]] = defaultdict(set)
    used = {places[id_] for id_ in drugs}
    for relation in standoff["relations"]:
        # n2c2's relations run from the event to the drug, and the project's own the other way.
        drug, event = sorted((id_ for _, id_ in relation["arguments"]), key=lambda id_: id_ not in drugs)
        if _key(relation["label"]) not in relations:
            notices[f"{relation['label']} relations are not used"] += 1
        elif drug not in drugs or event in drugs or event not in places:
            notices[f"{relation['label']} relations are left out, not being between a drug and an event"] += 1
        else:
            events[places[drug]].add(places[event])
            used.add(places[event])
    for span in standoff["spans"]:
        if places.get(span["id"]) not in used:
            notices[f"{span['label']} spans are not used"] += 1
    positive = {places[id_]: bool(events[places[id_]]) if verdicts is None else verdicts[id_] for id_ in drugs}
    return [
        Drug(place, verdict, sorted(events[place]) if verdict else []) for place, verdict in sorted(positive.items())
    ]


def _in_passages(note: Note, size: int) -> Iterator[Note]:
    """Notes of `size` consecutive passages. Passages end at each blank line that parts no drug from its event."""
    gaps = [gap.end() for gap in BLANK_LINE.finditer(note.text, len(note.text) - len(note.text.lstrip()))]
    crossed = set()
    for drug in note.drugs:
        starts, ends = zip(drug.place, *drug.events, strict=True)
        crossed.update(gaps[bisect_right(gaps, min(starts)) : bisect_right(gaps, max(ends) - 1)])
    cuts = [0, *(gap for gap in gaps if gap not in crossed and gap < len(note.text))][::size]
    members = defaultdict(list)
    for drug in note.drugs:
        at = cuts[bisect_right(cuts, drug.place[0]) - 1]
        place, *events = ((start - at, end - at) for start, end in (drug.place, *drug.events))
        members[at].append(Drug(place, drug.positive, events))
    for start, end in pairwise([*cuts, len(note.text)]):
        yield note._replace(text=note.text[start:end], drugs=members[start], offset=start)
