"""Run a pipeline over annotated notes, and score what it finds."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from spacy.language import Language

from rxvigil.errors import RxvigilError
from rxvigil.evaluation.gold import Gold
from rxvigil.evaluation.matching import MATCHES, count, precision_recall_f1, reviewed
from rxvigil.intervals import Interval, bootstrap_intervals
from rxvigil.pipes.facts import KINDS, doc_facts


class Score(NamedTuple):
    kind: str
    match: str
    right: int
    predicted: int
    annotated: int
    precision: Interval
    recall: Interval
    f1: Interval


def tally(nlp: Language, notes: Sequence[Gold]) -> np.ndarray:
    """The counts of `matching.count` for each note."""
    counts = []
    for note in notes:
        if len(note.text) > nlp.max_length:
            raise RxvigilError(f"{note.name}: a note may have up to {nlp.max_length:,} characters.")
        try:
            doc = nlp(note.text)
        except Exception as error:  # its message could quote the note
            raise RxvigilError(f"{note.name}: the pipeline failed on this note with {type(error).__name__}.") from None
        found = doc_facts(doc, note.offset)
        counts.append(
            count(found if note.rejected is None else reviewed(found, note.facts | note.rejected), note.facts)
        )
    return np.array(counts)


def score(nlp: Language, notes: Sequence[Gold]) -> list[Score]:
    """Micro-averaged scores, with intervals over the notes, for each kind of fact that the notes annotate."""
    pooled: dict[tuple[str, str, int], np.ndarray] = {}
    for note, own in zip(notes, tally(nlp, notes), strict=True):  # a second annotator is no second sample
        pooled[note.identity] = own + pooled.get(note.identity, 0)
    counts = np.array(list(pooled.values()))
    intervals = bootstrap_intervals(counts, lambda rows: precision_recall_f1(rows.sum(axis=0)))
    totals = counts.sum(axis=0).reshape(-1, 3).tolist()
    scores = [
        Score(kind, match, *totals[at], *intervals[3 * at : 3 * at + 3])
        for at, (kind, match) in enumerate(product(KINDS, MATCHES))
    ]
    return [each for each in scores if each.annotated]
