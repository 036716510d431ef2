"""Bootstrap intervals. They use NumPy alone, since a base install has no SciPy."""

from collections.abc import Callable
from math import isnan, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 2000


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f}" + ("" if isnan(self.low) else f" ({self.low:.3f}–{self.high:.3f})")


def bootstrap_intervals(
    rows: ArrayLike, statistic: Callable[[np.ndarray], ArrayLike], seed: int = 0, resamples: int = RESAMPLES
) -> list[Interval]:
    """The 95% percentile interval of each number that `statistic` gives. Rows, such as notes, are resampled whole.

    A resample in which a number is NaN does not count for it. One row gives no interval.
    """
    table, random = np.asarray(rows), np.random.default_rng(seed)
    values = np.ravel(statistic(table)).tolist()
    if len(table) < 2:
        return [Interval(value, nan, nan) for value in values]
    drawn = [np.ravel(statistic(table[random.integers(len(table), size=len(table))])) for _ in range(resamples)]
    return [
        Interval(value, *((nan, nan) if np.isnan(column).all() else np.nanpercentile(column, [2.5, 97.5]).tolist()))
        for value, column in zip(values, np.transpose(drawn), strict=True)
    ]
