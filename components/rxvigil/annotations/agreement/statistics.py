"""Agreement on nominal values. A coefficient is None where it is undefined: no data, or only one value in use."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence


def _unlike_pairs(counts: Counter[Hashable]) -> int:
    return counts.total() ** 2 - sum(count * count for count in counts.values())


def krippendorff_alpha(units: Iterable[Sequence[Hashable]]) -> float | None:
    """Each unit lists the values that it was given, by however many annotators saw it.

    This works from counts: the `krippendorff` package, which the tests compare it with, needs memory for
    units × values × values, and fine-grained concepts are hundreds of values.
    """
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for unit in units:
        if len(unit) > 1:
            totals.update(unit)
            observed += _unlike_pairs(Counter(unit)) / (len(unit) - 1)
    expected = _unlike_pairs(totals)
    return 1 - observed * (totals.total() - 1) / expected if expected else None


def cohen_kappa(pairs: Sequence[Sequence[Hashable]]) -> float | None:
    """Each pair holds the first annotator's value and the second's."""
    first, second = Counter(pair[0] for pair in pairs), Counter(pair[1] for pair in pairs)
    by_chance = sum(count * second[value] for value, count in first.items())
    agreed, n = sum(pair[0] == pair[1] for pair in pairs), len(pairs)
    return (agreed * n - by_chance) / (n * n - by_chance) if by_chance < n * n else None


def f1(shared: int, marked: int) -> float | None:
    """`marked` counts the annotations of both annotators, so neither has to be the reference."""
    return 2 * shared / marked if marked else None
