"""Scores by label, and the tests of whether methods differ."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np

from rxvigil.intervals import Interval, bootstrap_intervals
from rxvigil.studies.folds import Fold
from rxvigil.studies.medication.notes import Note
from rxvigil.studies.metrics import Counts, span_counts
from rxvigil.studies.reports import Row, plot_bars, write_table
from rxvigil.studies.runs import Result
from rxvigil.studies.statistics import chi_square, pairwise_proportions

Results = dict[str, dict[tuple[int, int], Result]]  # by method, then by fold and seed
Tallies = dict[tuple[str, str, str], np.ndarray]  # by method, match and label: a row of `Counts` for each test group
MATCHES, ALL, ALPHA = ("exact", "partial"), "all", 0.05


def write_data_table(folder: Path, notes: Sequence[Note], folds: Sequence[Fold], labels: Sequence[str]) -> None:
    rows = []
    for number, fold in enumerate(folds):
        for side, items in zip(("training", "validation", "test"), fold, strict=True):
            spans = Counter(span[2] for i in items for span in notes[i].spans)
            rows.append({"fold": number, "set": side, "notes": len(items)} | {label: spans[label] for label in labels})
    write_table(folder, "data", rows)


def write_report(
    folder: Path, notes: Sequence[Note], folds: Sequence[Fold], labels: Sequence[str], results: Results, seed: int
) -> str:
    tallies = _tally(notes, folds, labels, results)
    counts = {key: _total(rows) for key, rows in tallies.items()}
    f1 = {
        key: bootstrap_intervals(rows, lambda rows: _total(rows).scores()["f1"], seed)[0]
        for key, rows in tallies.items()
    }
    scores = [
        dict(zip(("method", "match", "label"), key, strict=True)) | own._asdict() | own.scores() | {"f1": f1[key]}
        for key, own in counts.items()
    ]
    write_table(folder, "scores", scores)
    write_table(folder, "validation", list(_validation_rows(results)))
    _write_tests(folder, counts, list(results), [ALL, *labels])
    series = {name: {label: f1[name, "exact", label] for label in (*labels, ALL)} for name in results}
    plot_bars(folder / "f1.png", series, "Exact F1")
    return write_table(folder, "summary", [_summary(name, counts, f1, labels) for name in results])


def _total(rows: np.ndarray) -> Counts:
    return Counts(*rows.sum(axis=0).tolist())


def _tally(notes: Sequence[Note], folds: Sequence[Fold], labels: Sequence[str], results: Results) -> Tallies:
    """Folds are pooled. Seeds are averaged, since a second run over the same notes is no larger a sample."""
    groups = {group: i for i, group in enumerate(sorted({notes[i].group for fold in folds for i in fold.test}))}
    tallies = {key: np.zeros((len(groups), 3)) for key in product(results, MATCHES, (ALL, *labels))}
    for name, own in results.items():
        for ((fold, _), result), match in product(own.items(), MATCHES):
            for i, spans in zip(folds[fold].test, result["spans"], strict=True):
                found = [(start, end, label) for start, end, label in spans if label in labels]
                for label, counts in span_counts(notes[i].spans, found, match == "partial").items():
                    for row in (label, ALL):
                        tallies[name, match, row][groups[notes[i].group]] += counts
    runs = {name: len(own) // len(folds) for name, own in results.items()}
    return {key: rows / runs[key[0]] if runs[key[0]] > 1 else rows.astype(int) for key, rows in tallies.items()}


def _summary(name: str, counts: Mapping[tuple, Counts], f1: Mapping[tuple, Interval], labels: Sequence[str]) -> Row:
    exact = counts[name, "exact", ALL].scores()
    return (
        {"method": name, "exact P": exact["precision"], "exact R": exact["recall"]}
        | {f"{match} F1": f1[name, match, ALL] for match in MATCHES}
        | {label: f1[name, "exact", label].value for label in labels}
    )


def _validation_rows(results: Results) -> Iterator[Row]:
    for name, own in results.items():
        for (fold, seed), result in own.items():
            best = {"best epoch": result.get("epoch"), "validation F1": max(result.get("validation", []), default=None)}
            yield {"method": name, "fold": fold, "seed": seed, **best, "seconds": result["seconds"]}


def _write_tests(folder: Path, counts: Mapping[tuple, Counts], methods: list[str], labels: list[str]) -> None:
    """Pairs are compared only where the test over all methods finds a difference."""
    overall, pairs = [], []
    for match, label, score in product(MATCHES, labels, ("precision", "recall", "f1")):
        proportions = {name: counts[name, match, label].proportions()[score] for name in methods}
        statistic, p = chi_square(list(proportions.values()))
        place = {"match": match, "label": label, "score": score}
        overall.append(place | {"chi-square": statistic, "p": p})
        if p < ALPHA:
            for pair in pairwise_proportions(proportions):
                pairs.append(place | pair._asdict() | {"significant": pair.p_bonferroni < ALPHA})
    write_table(folder, "chi-square", overall)
    write_table(folder, "pairwise", pairs)
