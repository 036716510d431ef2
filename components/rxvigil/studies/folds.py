"""Seeded splits that keep a group, such as a note or a patient, on one side."""

import random
import warnings
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from sklearn.model_selection import StratifiedGroupKFold

from rxvigil.errors import RxvigilError
from rxvigil.studies.config import Study


class Fold(NamedTuple):
    """Indexes of items. A method that picks no checkpoint learns from `train`, which is `fit` and `validation`."""

    fit: list[int]
    validation: list[int]
    test: list[int]

    @property
    def train(self) -> list[int]:
        return sorted(self.fit + self.validation)


def grouped_folds(groups: Sequence[Hashable], study: Study, labels: Sequence[Hashable] | None = None) -> list[Fold]:
    """Cross-validation folds, balanced by `labels` as far as the groups allow. `folds = 1` is a single split."""
    numbers, everything = _numbered(groups), range(len(groups))
    if (count := len(set(numbers))) < max(study.folds, 2):
        raise RxvigilError(f"[study] folds: {count} notes or patients are too few for folds = {study.folds}.")
    if study.folds == 1:
        tests = [_hold_out(everything, numbers, study.test, study.seed)]
    else:
        tests = _test_sets(numbers, _numbered([0] * len(groups) if labels is None else labels), study)
    folds = []
    for test in tests:
        train = sorted(set(everything) - set(test))
        validation = _hold_out(train, numbers, study.validation, study.seed + 1)
        folds.append(Fold(sorted(set(train) - set(validation)), validation, test))
    return folds


def _numbered(values: Sequence[Hashable]) -> list[int]:
    """Numbers in sorted order, so that a group's fold does not depend on the order of the rows."""
    numbers = {value: number for number, value in enumerate(sorted(set(values), key=repr))}
    return [numbers[value] for value in values]


def _test_sets(groups: list[int], labels: list[int], study: Study) -> list[list[int]]:
    splitter = StratifiedGroupKFold(study.folds, shuffle=True, random_state=study.seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        try:
            tests = [test.tolist() for _, test in splitter.split(groups, labels, groups)]
        except ValueError:  # every label is rarer than the folds are many
            tests = [[]]
    # Balance gives way where it would leave a fold empty.
    return tests if all(tests) or not any(labels) else _test_sets(groups, [0] * len(groups), study)


def _hold_out(items: Sequence[int], groups: list[int], share: float, seed: int) -> list[int]:
    """The items of a share of the groups: at least one group, but never all."""
    present = sorted({groups[item] for item in items})
    count = min(max(round(share * len(present)), share > 0), len(present) - 1)
    chosen = set(random.Random(seed).sample(present, count))
    return [item for item in items if groups[item] in chosen]
