import csv
from itertools import product
from math import isnan, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

pytest.importorskip("statsmodels")

from scipy.optimize import linear_sum_assignment
from scipy.stats import chi2_contingency

from rxvigil.studies.metrics import Counts, binary_scores, span_counts, total
from rxvigil.studies.reports import plot_bars, write_table
from rxvigil.studies.statistics import (
    Interval,
    Spread,
    chi_square,
    mean_sd,
    pairwise_proportions,
    t_interval,
    wilcoxon,
)

# The example of R's prop.test, from Fleiss (1981), p. 139: smokers among the patients of four studies.
SMOKERS = {"a": (83, 86), "b": (90, 93), "c": (129, 136), "d": (70, 82)}


def test_t_interval_agrees_with_students_sleep_data():
    gains = [1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4]
    assert t_interval([*gains, nan]) == approx((1.58, 0.7001142, 2.4598858))
    assert mean_sd(gains) == approx((1.58, 1.23), abs=1e-4)
    assert str(t_interval([0.5])) == "0.500"


def test_chi_square_agrees_with_fleiss():
    assert chi_square(list(SMOKERS.values())) == approx((12.6, 0.005585), rel=1e-4)


def test_a_pair_agrees_with_the_uncorrected_chi_square_times_the_number_of_pairs():
    comparisons = pairwise_proportions(SMOKERS | {"nothing": (0, 0)})
    assert len(comparisons) == 6
    for pair in comparisons:
        table = [(hits, trials - hits) for hits, trials in (SMOKERS[pair.first], SMOKERS[pair.second])]
        statistic, p, *_ = chi2_contingency(table, correction=False)
        assert (pair.z**2, pair.p, pair.p_bonferroni) == approx((statistic, p, min(6 * p, 1)))
        assert (
            np.sign(pair.z)
            == np.sign(pair.difference)
            == np.sign(table[0][0] * table[1][1] - table[0][1] * table[1][0])
        )


def test_wilcoxon_agrees_with_hollander_and_wolfe():
    # Depression scores at two visits, the example of R's wilcox.test: V = 40 of 45, one-sided p = 0.01953.
    first = [1.83, 0.50, 1.62, 2.48, 1.68, 1.88, 1.55, 3.06, 1.30]
    second = [0.878, 0.647, 0.598, 2.05, 1.06, 1.29, 1.06, 3.14, 1.29]
    assert wilcoxon(first, second) == approx((5, 2 * 0.01953), rel=1e-3)
    assert wilcoxon([0.9, 0.8, 0.7, 0.6, 0.5], [0.1] * 5).p == 0.0625


def test_equal_methods_do_not_differ_and_one_method_is_no_comparison():
    assert chi_square([(5, 5), (7, 7)]).p == wilcoxon([1, 2], [1, 2]).p == 1
    assert pairwise_proportions({"a": (0, 4), "b": (0, 9)})[0].p_bonferroni == 1
    assert isnan(chi_square([(1, 2), (0, 0)]).p)


def test_binary_scores_by_their_definitions():
    scores = binary_scores([1, 1, 1, 0, 0], [1, 0, 0, 1, 0], [0.9, 0.4, 0.2, 0.6, 0.1])
    expected = {"precision": 1 / 2, "recall": 1 / 3, "weighted_precision": (3 / 2 + 2 / 3) / 5, "macro_recall": 5 / 12}
    expected |= {"f1": 0.4, "accuracy": 0.4, "micro_f1": 0.4, "auprc": (1 + 2 / 3 + 3 / 4) / 3}
    assert {name: scores[name] for name in expected} == approx(expected)
    assert isnan(binary_scores([0, 0], [0, 0], [0.1, 0.2])["auprc"])


def test_a_longer_span_matches_only_partly_and_only_under_its_label():
    gold, predicted = [(0, 10, "SUB"), (12, 13, "DEC")], [(0, 14, "SUB")]
    assert span_counts(gold, predicted, partial=False) == {"DEC": (0, 0, 1), "SUB": (0, 1, 1)}
    counts = total(span_counts(gold, predicted, partial=True).values())
    assert counts.scores() == approx({"precision": 1, "recall": 0.5, "f1": 2 / 3})
    assert total([]) == Counts(0, 0, 0)


SPANS = st.sets(st.tuples(st.integers(0, 15), st.integers(1, 8)).map(lambda s: (s[0], sum(s), "X")), min_size=1)


@given(SPANS, SPANS)
def test_partial_matches_are_a_largest_one_to_one_matching(gold, predicted):
    overlap = np.reshape([a[0] < b[1] and b[0] < a[1] for a, b in product(gold, predicted)], (len(gold), -1))
    assert span_counts(gold, predicted, True)["X"].correct == overlap[linear_sum_assignment(overlap, True)].sum()


def test_a_table_keeps_its_digits_and_its_text_stays_text(tmp_path):
    rows = [
        {"label": "=a|b", "F1": Interval(0.12345, 0.1, 0.2), "p": 0.00002},
        {"label": "ยา", "F1": Interval(*[nan] * 3)},
    ]
    table = write_table(tmp_path, "t", rows)
    assert table.splitlines()[2:] == ["| =a\\|b | 0.123 (0.100–0.200) | 2.0e-05 |", "| ยา |  |  |"]
    assert list(csv.reader((tmp_path / "t.csv").read_text("utf-8").splitlines())) == [
        ["label", "F1", "F1 low", "F1 high", "p"],
        ["'=a|b", "0.12345", "0.1", "0.2", "2e-05"],
        ["ยา", "", "", "", ""],
    ]


def test_a_plot_takes_any_label_and_missing_values(tmp_path):
    plot_bars(tmp_path / "p.png", {"a": {"$\\x$": Spread(0.5, 0.1), "y": 0.2}, "b": {"y": Interval(1, nan, nan)}}, "F1")
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
