"""Agreement on nominal values. A coefficient is None where it is undefined: no data, or only one value in use."""

from collections import Counter

Values = tuple[str | None, ...]  # what each annotator who saw a unit gave it
Tally = Counter[Values]


def _unlike_pairs(counts: Counter[str | None]) -> int:
    return counts.total() ** 2 - sum(count * count for count in counts.values())


def krippendorff_alpha(units: Tally) -> float | None:
    """Units may have been seen by different numbers of annotators.

    This works from counts: the `krippendorff` package, which the tests compare it with, needs memory for
    units × values × values, and fine-grained concepts are hundreds of values.
    """
    totals: Counter[str | None] = Counter()
    observed = 0.0
    for unit, count in units.items():
        if len(unit) > 1:
            for value in unit:
                totals[value] += count
            observed += count * _unlike_pairs(Counter(unit)) / (len(unit) - 1)
    expected = _unlike_pairs(totals)
    return 1 - observed * (totals.total() - 1) / expected if expected else None


def cohen_kappa(pairs: Tally) -> float | None:
    """Each pair holds the first annotator's value and the second's."""
    first: Counter[str | None] = Counter()
    second: Counter[str | None] = Counter()
    for (one, other), count in pairs.items():
        first[one] += count
        second[other] += count
    by_chance = sum(count * second[value] for value, count in first.items())
    agreed, n = sum(count for (one, other), count in pairs.items() if one == other), pairs.total()
    return (agreed * n - by_chance) / (n * n - by_chance) if by_chance < n * n else None


def f1(shared: int, marked: int) -> float | None:
    """`marked` counts the annotations of both annotators, so neither has to be the reference."""
    return 2 * shared / marked if marked else None
