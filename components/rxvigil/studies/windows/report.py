"""The tables and plots of scores."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import nan
from pathlib import Path

from sklearn.metrics import precision_recall_curve

from rxvigil.studies.metrics import binary_scores
from rxvigil.studies.reports import Row, plot, plot_bars, write_table
from rxvigil.studies.runs import Result
from rxvigil.studies.statistics import Spread, mean_sd, wilcoxon

Entry = tuple[str, str]  # a method and a segmenter
Results = Mapping[Entry, Sequence[Sequence[Result]]]  # for each fold, each seed's result
MAIN = {"AUPRC": "auprc", "micro F1": "micro_f1", "macro F1": "macro_f1"}
SCORES = MAIN | {"macro precision": "macro_precision", "macro recall": "macro_recall"}
SCORES |= {"ADE precision": "precision", "ADE recall": "recall", "ADE F1": "f1"}


def write_report(folder: Path, results: Results) -> str:
    folds = {entry: [_fold_scores(runs) for runs in own] for entry, own in results.items()}
    spreads = {entry: {name: mean_sd([fold[name] for fold in own]) for name in SCORES} for entry, own in folds.items()}
    write_table(folder, "folds", list(_fold_rows(results, folds)))
    write_table(folder, "all-scores", [_named(entry) | spreads[entry] for entry in results])
    write_table(folder, "wilcoxon", list(_wilcoxon_rows(folds)))
    for name, key in MAIN.items():
        series: defaultdict[str, dict[str, Spread]] = defaultdict(dict)
        for method, segmenter in results:
            series[method][segmenter] = spreads[method, segmenter][name]
        plot_bars(folder / f"{key.replace('_', '-')}.png", series, name)
    _plot_curves(folder / "precision-recall.png", results)
    rows = []
    for entry, own in results.items():
        gold = _pooled(own)[0]
        sizes = {"segments": len(gold), "positive": sum(gold) / len(gold) if gold else nan}
        rows.append(_named(entry) | sizes | {name: spreads[entry][name] for name in MAIN})
    return write_table(folder, "scores", rows)


def _named(entry: Entry) -> dict[str, object]:
    return {"method": entry[0], "segmenter": entry[1]}


def _fold_scores(runs: Sequence[Result]) -> dict[str, float]:
    """The mean of a fold's runs, which share their test notes and so are one observation."""
    scores = [binary_scores(*list(zip(*run["predictions"], strict=True))[3:]) for run in runs if run["predictions"]]
    return {name: mean_sd([run[key] for run in scores]).mean for name, key in SCORES.items()}


def _pooled(folds: Sequence[Sequence[Result]]) -> tuple[list[bool], list[float]]:
    """The labels and scores of each fold's first run. A test set that the folds share is counted once."""
    pooled = {tuple(row[:3]): row for runs in reversed(folds) for row in runs[0]["predictions"]}.values()
    return [row[3] for row in pooled], [row[5] for row in pooled]


def _fold_rows(results: Results, folds: Mapping[Entry, Sequence[dict[str, float]]]) -> Iterator[Row]:
    for entry, own in results.items():
        for number, runs in enumerate(own):
            seconds = mean_sd([run["seconds"] for run in runs]).mean
            yield _named(entry) | {"fold": number} | folds[entry][number] | {"seconds": seconds}


def _wilcoxon_rows(folds: Mapping[Entry, Sequence[dict[str, float]]]) -> Iterator[Row]:
    for first, second in combinations(folds, 2):
        for name in MAIN:
            a, b = ([fold[name] for fold in folds[entry]] for entry in (first, second))
            difference = mean_sd([x - y for x, y in zip(a, b, strict=True)]).mean
            statistic, p = wilcoxon(a, b)
            pair = {"first": " ".join(first), "second": " ".join(second)}
            yield pair | {"score": name, "difference": difference, "W": statistic, "p": p}


def _plot_curves(path: Path, results: Results) -> None:
    with plot(path, width=9, height=max(4.5, 0.24 * len(results))) as axes:
        lines = {}
        for i, (entry, own) in enumerate(results.items()):
            gold, scores = _pooled(own)
            if any(gold):
                precision, recall, _ = precision_recall_curve(gold, scores)
                style = ("-", "--", ":")[i // 10 % 3]  # the colours repeat after ten
                lines[" ".join(entry)] = axes.step(recall, precision, style, where="post")[0]
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
        axes.legend(lines.values(), lines, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
