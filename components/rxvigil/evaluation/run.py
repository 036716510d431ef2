"""One run of `rxvigil evaluate`."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rxvigil.annotations.scheme import RENAME
from rxvigil.annotations.sources import read_annotations
from rxvigil.annotations.standoff import Reading
from rxvigil.errors import RxvigilError
from rxvigil.evaluation.gold import to_gold
from rxvigil.evaluation.report import as_json, as_table
from rxvigil.evaluation.scores import score
from rxvigil.pipeline import open_model
from rxvigil.record import DRUG, FINDING

SHIPPED = "rxvigil"


def evaluate(source: Path, models: Sequence[Path] = (), *, passages: bool = False) -> tuple[str, str]:
    """The scores of each saved pipeline, or else of the shipped one: as tables, and as JSON."""
    reading = Reading()
    annotated = read_annotations(source, reading)
    notes = [gold for note in annotated for gold in to_gold(*note, passages=passages)]
    labels = Counter(span["label"] for _, standoff in annotated for span in standoff["spans"])
    others = ", ".join(f"{n} {label}" for label, n in labels.most_common() if label.upper() not in (DRUG, FINDING))
    if not any(note.facts for note in notes):
        found = f" The spans are: {others}. {RENAME}" if others else ""
        raise RxvigilError(f"{source}: no span is labelled Drug or Finding, so there is nothing to score.{found}")

    pipelines = {path.as_posix(): open_model(path) for path in models} or {SHIPPED: open_model(None)}
    scores = {name: score(nlp, notes) for name, nlp in pipelines.items()}
    unit = "passage" if passages else "note"
    count = len({note.identity for note in notes})
    extent = f"1 {unit}" if count == 1 else f"{count} {unit}s, with 95% bootstrap intervals"
    reading.notices["further annotators' versions are scored too"] += len(notes) - count
    tables = [f"{name} on {extent}\n{as_table(own)}" for name, own in scores.items()]
    tables += [f"{n} {notice}" for notice, n in (+reading.notices).items()]
    if others:
        tables.append(f"Spans with other labels were left out: {others}.")
    return "\n\n".join(tables), json.dumps({name: as_json(own) for name, own in scores.items()}, indent=2)
