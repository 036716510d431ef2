"""Intervals and tests. Intervals are 95%, tests are two-sided, and what cannot be computed is NaN."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from math import isnan, nan
from typing import NamedTuple

import numpy as np
from scipy import stats
from statsmodels.stats.proportion import proportions_chisquare, proportions_ztest

from rxvigil.intervals import Interval

Proportion = tuple[float, float]  # successes, trials


class Spread(NamedTuple):
    mean: float
    sd: float

    def __str__(self) -> str:
        return f"{self.mean:.3f}" + ("" if isnan(self.sd) else f" ± {self.sd:.3f}")


class Outcome(NamedTuple):
    statistic: float
    p: float


class Comparison(NamedTuple):
    first: str
    second: str
    difference: float
    z: float
    p: float
    p_bonferroni: float


def mean_sd(values: Sequence[float]) -> Spread:
    """The mean and the sample standard deviation of the values that are not NaN."""
    known = _known(values)
    return Spread(float(np.mean(known)) if known else nan, float(np.std(known, ddof=1)) if len(known) > 1 else nan)


def t_interval(values: Sequence[float]) -> Interval:
    """Student's interval for the mean of the values that are not NaN."""
    count, (mean, sd) = len(_known(values)), mean_sd(values)
    margin = float(stats.t.ppf(0.975, count - 1) * sd / count**0.5) if count > 1 else nan
    return Interval(mean, mean - margin, mean + margin)


def _known(values: Sequence[float]) -> list[float]:
    return [value for value in values if not isnan(value)]


def chi_square(proportions: Sequence[Proportion]) -> Outcome:
    """Pearson's test that all proportions are equal, with no continuity correction."""
    return _proportion_test(proportions_chisquare, [each for each in proportions if each[1]])


def pairwise_proportions(proportions: Mapping[str, Proportion]) -> list[Comparison]:
    """The pooled two-sample z test (Stata's prtesti) for each pair that has trials, and Bonferroni's correction."""
    pairs = list(combinations([(name, each) for name, each in proportions.items() if each[1]], 2))
    comparisons = []
    for (first, a), (second, b) in pairs:
        z, p = _proportion_test(proportions_ztest, [a, b])
        comparisons.append(Comparison(first, second, a[0] / a[1] - b[0] / b[1], z, p, min(p * len(pairs), 1.0)))
    return comparisons


def _proportion_test(test: Callable, proportions: Sequence[Proportion]) -> Outcome:
    if len(proportions) < 2:
        return Outcome(nan, nan)
    successes, trials = np.array(proportions, dtype=float).T
    if successes.sum() in (0, trials.sum()):  # all alike, with no variance to divide by
        return Outcome(0.0, 1.0)
    return Outcome(*map(float, test(successes, trials)[:2]))


def wilcoxon(first: Sequence[float], second: Sequence[float]) -> Outcome:
    """The signed-rank test on paired scores, exact for few pairs. Five pairs can give no p under 0.0625."""
    # Rounded, so that differences which are equal but for float error tie.
    differences = _known(np.round(np.subtract(first, second), 12).tolist())
    if not any(differences):
        return Outcome(0.0, 1.0) if differences else Outcome(nan, nan)
    return Outcome(*map(float, stats.wilcoxon([difference for difference in differences if difference])))
