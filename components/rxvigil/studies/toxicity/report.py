"""The study's tables and plots, from each method's stored predictions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import nan
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from rxvigil.intervals import Interval
from rxvigil.studies.folds import Fold
from rxvigil.studies.metrics import binary_scores
from rxvigil.studies.reports import plot_bars, write_table
from rxvigil.studies.runs import Result
from rxvigil.studies.statistics import mean_sd, t_interval
from rxvigil.studies.toxicity.sentences import Sentence

POSITIVE = ("precision", "recall", "f1")
SCORES = (*(f"weighted_{name}" for name in POSITIVE), *POSITIVE, "accuracy")
HEADLINES = {"weighted_f1": "Weighted F1", "f1": "Positive-class F1"}
TREATMENT, TOXICITIES, ALL = "drug_of_interest", "mean of toxicities", "mean of all"


@dataclass
class Outcome:
    """One run on one fold. `predicted[category][index of a sentence]` is None where the question failed."""

    predicted: dict[str, dict[int, bool | None]] = field(default_factory=dict)
    seconds: float = 0.0
    failures: Counter[str] = field(default_factory=Counter)

    def add(self, result: Result, test: Sequence[int]) -> None:
        for category, answers in result["predicted"].items():
            self.predicted[category] = dict(zip(test, answers, strict=True))
        self.seconds += result["seconds"]
        self.failures.update(result.get("failures", {}))


Outcomes = Sequence[Sequence[Outcome]]  # by fold, then by run
Scores = dict[str, dict[str, Interval]]  # by category or mean, then by score


class Report(NamedTuple):
    folder: Path
    sentences: Sequence[Sentence]
    categories: Sequence[str]

    def write_data(self, folds: Sequence[Fold]) -> None:
        rows = [
            {
                "fold": number,
                "training": len(fold.train),
                "repeats left out": len(self.sentences) - len(fold.train) - len(fold.test),
                "test": len(fold.test),
                "test groups": len({self.sentences[i].group for i in fold.test}),
                **{name: sum(name in self.sentences[i].labels for i in fold.test) for name in self.categories},
            }
            for number, fold in enumerate(folds)
        ]
        write_table(self.folder, "data", rows)

    def write_scores(self, prefix: str, methods: Mapping[str, Outcomes], folds: Sequence[Fold]) -> str:
        """Scores every method on the test sentences of `folds`, and no others."""
        scores = {method: self._scores(outcomes, folds) for method, outcomes in methods.items()}
        rows = [
            {"method": method, "category": name, **values}
            for method, by_name in scores.items()
            for name, values in by_name.items()
        ]
        write_table(self.folder, f"{prefix}scores", rows)
        tables = []
        for score, title in HEADLINES.items():
            series = {method: {name: each[name][score] for name in each} for method, each in scores.items()}
            plot_bars(self.folder / f"{prefix}{score}.png", series, title)
            table = write_table(self.folder, prefix + score, [{"method": m, **row} for m, row in series.items()])
            tables.append(f"{title} on {sum(len(fold.test) for fold in folds)} sentences:\n\n{table}")
        return "\n\n".join(tables)

    def write_runs(self, methods: Mapping[str, Outcomes]) -> str:
        rows = []
        for method, outcomes in methods.items():
            runs = [outcome for fold in outcomes for outcome in fold]
            failures: Counter[str] = sum((outcome.failures for outcome in runs), Counter())
            rows.append(
                {
                    "method": method,
                    "runs a fold": len(outcomes[0]),
                    "seconds a run": mean_sd([outcome.seconds for outcome in runs]),
                    "answers": sum(len(answers) for outcome in runs for answers in outcome.predicted.values()),
                    "failures": failures.total(),
                    **failures,
                }
            )
        return write_table(self.folder, "runs", rows)

    def _scores(self, outcomes: Outcomes, folds: Sequence[Fold]) -> Scores:
        """As the paper has it: a fold's score is the mean of its runs, and the interval is over the folds."""
        by_fold = {
            name: [self._fold_scores(name, runs, fold) for runs, fold in zip(outcomes, folds, strict=True)]
            for name in self.categories
        }
        means = {TOXICITIES: [name for name in self.categories if name != TREATMENT]} if TREATMENT in by_fold else {}
        for mean, names in (means | {ALL: list(self.categories)}).items():
            if len(names) > 1:
                by_fold[mean] = [
                    {score: mean_sd([by_fold[name][at][score] for name in names]).mean for score in SCORES}
                    for at in range(len(folds))
                ]
        return {
            name: {score: _clipped(t_interval([each[score] for each in values])) for score in SCORES}
            for name, values in by_fold.items()
        }

    def _fold_scores(self, name: str, runs: Sequence[Outcome], fold: Fold) -> dict[str, float]:
        gold = {i: name in self.sentences[i].labels for i in fold.test}
        # A failure is scored as the wrong answer. As a no, it would nearly always be right.
        alike = Counter(
            tuple(not gold[i] if (answer := run.predicted[name][i]) is None else answer for i in gold) for run in runs
        )
        scores = [binary_scores(list(gold.values()), answers) for answers in alike]
        means = {score: fmean([each[score] for each in scores], list(alike.values())) for score in SCORES}
        # With nothing to find, even a perfect method would score 0.
        return means if any(gold.values()) else means | dict.fromkeys(POSITIVE, nan)


def _clipped(interval: Interval) -> Interval:
    return Interval(*(min(max(end, 0.0), 1.0) for end in interval))
