"""Scores for classes and for spans. A ratio of nothing to nothing is 0."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sklearn.metrics import accuracy_score, average_precision_score, precision_recall_fscore_support

LabelledSpan = tuple[int, int, str]


class Counts(NamedTuple):
    correct: int
    predicted: int
    gold: int

    def proportions(self) -> dict[str, tuple[float, float]]:
        """Each score as successes and trials. F1's trials are the mean of those of precision and recall."""
        trials = {"precision": self.predicted, "recall": self.gold, "f1": (self.predicted + self.gold) / 2}
        return {name: (self.correct, count) for name, count in trials.items()}

    def scores(self) -> dict[str, float]:
        return {name: hits / trials if trials else 0.0 for name, (hits, trials) in self.proportions().items()}


def total(counts: Iterable[Sequence[int]]) -> Counts:
    return Counts(*map(sum, zip((0, 0, 0), *counts, strict=True)))


def span_counts(gold: Iterable[LabelledSpan], predicted: Iterable[LabelledSpan], partial: bool) -> dict[str, Counts]:
    """One text's counts by label. A partial match is an overlap, and each span is matched at most once."""
    gold, predicted = set(gold), set(predicted)
    counts = {}
    for label in sorted({span[2] for span in gold | predicted}):
        wanted, found = ({span for span in spans if span[2] == label} for spans in (gold, predicted))
        counts[label] = Counts(_overlaps(wanted, found) if partial else len(wanted & found), len(found), len(wanted))
    return counts


def _overlaps(*sides: set[LabelledSpan]) -> int:
    """The largest matching: the span that ends first takes, of those that overlap it, the one that ends first."""
    waiting: tuple[list[int], list[int]] = ([], [])
    matches = 0
    edges = sorted(
        (edge, opens, side, span[1])
        for side in (0, 1)
        for span in sides[side]
        for edge, opens in ((span[0], True), (span[1], False))
    )
    for _, opens, side, end in edges:
        if opens:
            waiting[side].append(end)
        elif end in waiting[side]:
            waiting[side].remove(end)
            if others := waiting[1 - side]:
                others.remove(min(others))
                matches += 1
    return matches


def binary_scores(
    gold: Sequence[bool], predicted: Sequence[bool], confidence: Sequence[float] | None = None
) -> dict[str, float]:
    """`precision`, `recall` and `f1` of the positive class; the same after `weighted_`, `macro_` and `micro_`, over
    both classes; `accuracy`; and with confidences `auprc`, which is undefined (NaN) where nothing is positive."""
    wanted, found = [int(value) for value in gold], [int(value) for value in predicted]
    scores = {"accuracy": float(accuracy_score(wanted, found))}
    for average in ("binary", "weighted", "macro", "micro"):
        values = precision_recall_fscore_support(wanted, found, average=average, zero_division=0)
        prefix = "" if average == "binary" else f"{average}_"
        scores |= {prefix + name: float(values[i]) for i, name in enumerate(("precision", "recall", "f1"))}
    if confidence is not None:
        scores["auprc"] = float(average_precision_score(wanted, confidence)) if any(wanted) else float("nan")
    return scores
