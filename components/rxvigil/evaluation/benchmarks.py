"""The public benchmarks: their splits, their length of training, and the measure that each is published with."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rxvigil.annotations.standoff import Annotated
from rxvigil.evaluation.matching import MATCHES, precision_recall_f1
from rxvigil.evaluation.splits import Split, ade_split, bc5cdr_split, phee_split, pubmed_id
from rxvigil.intervals import Interval, bootstrap_intervals
from rxvigil.pipes.facts import KINDS


class Measure(NamedTuple):
    """F1 over some kinds of fact. `macro` takes the mean of their F1s, where otherwise their counts are pooled."""

    name: str
    kinds: tuple[str, ...]
    published: float | None = None
    macro: bool = False
    match: str = "exact"

    def __call__(self, counts: np.ndarray) -> float:
        """The mean over the runs, which are the first axis of the counts."""
        own = counts[:, [KINDS.index(kind) for kind in self.kinds], MATCHES.index(self.match)]
        return float(precision_recall_f1(own if self.macro else own.sum(axis=1))[..., -1].mean())


class Benchmark(NamedTuple):
    split: Callable[[Path, int], Split]
    folds: int
    steps: int
    measures: Sequence[Measure]


MENTIONS = ("drug", "finding")
BENCHMARKS = {
    "ade": Benchmark(
        ade_split,
        folds=10,
        steps=1200,
        measures=[Measure("entities", MENTIONS, 0.896, macro=True), Measure("relations", ("event",), 0.800)],
    ),
    "bc5cdr": Benchmark(
        lambda corpora, fold: bc5cdr_split(corpora),
        folds=1,
        steps=4000,
        measures=[
            Measure("chemicals and diseases", MENTIONS, 0.843),
            Measure("chemicals", ("drug",)),
            Measure("diseases", ("finding",)),
        ],
    ),
    "phee": Benchmark(
        lambda corpora, fold: phee_split(corpora),
        folds=1,
        steps=1000,
        measures=[Measure("pairs", ("event",)), Measure("pairs by overlap", ("event",), match="overlap")],
    ),
}


def measure(
    measures: Sequence[Measure], runs: Sequence[tuple[Sequence[Annotated], np.ndarray]]
) -> Mapping[str, Interval]:
    """Each run is its test documents and their counts. Whole abstracts are resampled, as their sentences are alike."""
    abstracts: dict[str, np.ndarray] = {}
    for run, (documents, counts) in enumerate(runs):
        for document, own in zip(documents, counts, strict=True):
            abstracts.setdefault(pubmed_id(document), np.zeros((len(runs), *own.shape), dtype=int))[run] += own

    def statistic(rows: np.ndarray) -> list[float]:
        totals = rows.sum(axis=0)
        return [each(totals) for each in measures]

    intervals = bootstrap_intervals(list(abstracts.values()), statistic)
    return {each.name: interval for each, interval in zip(measures, intervals, strict=True)}
