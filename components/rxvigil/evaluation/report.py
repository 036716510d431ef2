"""Scores as a table and as JSON."""

from collections.abc import Sequence
from math import isnan
from typing import Any

from wasabi import table

from rxvigil.evaluation.scores import Score
from rxvigil.intervals import Interval
from rxvigil.pipes.facts import KINDS

COUNTS = ("annotated", "predicted", "right")
SHARES = ("precision", "recall", "f1")


def interval_json(interval: Interval) -> dict[str, float | None]:
    return {name: None if isnan(number) else round(number, 4) for name, number in interval._asdict().items()}


def as_json(scores: Sequence[Score]) -> dict[str, Any]:
    report: dict[str, Any] = {}
    for score in scores:
        report.setdefault(score.kind, {})[score.match] = {
            **{name: getattr(score, name) for name in COUNTS},
            **{name: interval_json(getattr(score, name)) for name in SHARES},
        }
    return report


def as_table(scores: Sequence[Score]) -> str:
    rows = [
        (
            score.kind,
            score.match,
            score.annotated,
            *("-" if isnan(share.value) else str(share) for share in (score.precision, score.recall, score.f1)),
        )
        for score in scores
    ]
    header = ("", "Match", "Annotated", "Precision", "Recall", "F1")
    lines = table(rows, header=header, divider=True, aligns=("l", "l", "r", "l", "l", "l"), spacing=2).splitlines()
    if absent := [kind for kind in KINDS if all(score.kind != kind for score in scores)]:
        lines.append(f"Not annotated, so not scored: {', '.join(absent)}.")
    return "\n".join(line.rstrip() for line in lines if line)
