from math import isnan

import numpy as np
import pytest

from rxvigil.intervals import bootstrap_intervals


def test_the_interval_of_a_mean_is_that_of_the_normal_approximation():
    values = np.random.default_rng(1).normal(size=400)
    (interval,) = bootstrap_intervals(values, np.mean)
    margin = 1.96 * values.std() / 20
    assert interval == pytest.approx((values.mean(), values.mean() - margin, values.mean() + margin), abs=margin / 10)
    assert bootstrap_intervals(values, np.mean) == [interval]


def test_rows_are_resampled_whole():
    rows = [[n, -n] for n in range(20)]
    first, both = bootstrap_intervals(rows, lambda rows: [rows[:, 0].sum(), rows.sum()])
    assert first.low < 190 < first.high
    assert both == (0, 0, 0)


def test_one_row_gives_no_interval():
    (interval,) = bootstrap_intervals([0.5], np.mean)
    assert isnan(interval.low)
    assert str(interval) == "0.500"
